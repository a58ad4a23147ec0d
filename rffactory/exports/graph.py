"""Tracing a model into an ONNX graph."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from rffactory.detect.model import Model
from rffactory.features.base import Feature
from rffactory.models.blocks.detector import Detector

OPSET = 18


class _FeatureStep(torch.nn.Module):
    def __init__(self, feature: Feature) -> None:
        super().__init__()
        self.feature = feature

    def forward(self, pairs: torch.Tensor) -> torch.Tensor:
        return self.feature(pairs[..., 0] if self.feature.window.real else torch.view_as_complex(pairs))


class _Graph(torch.nn.Module):
    def __init__(self, step: torch.nn.Module, network: torch.nn.Module) -> None:
        super().__init__()
        self.step, self.network = step, network

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return answers(self.network, self.step(x))


def answers(network: torch.nn.Module, features: torch.Tensor) -> torch.Tensor:
    """Probabilities. A detector has them for each cell, and then its box in shares of the picture's sides."""
    if not isinstance(network, Detector):
        return network(features).softmax(-1)
    logits, boxes, _ = network.cells(features)
    shares = torch.cat([boxes[..., :2] / features.shape[-1], boxes[..., 2:] / features.shape[-2]], dim=-1)
    return torch.cat([logits.softmax(-1), shares.clamp(0, 1)], dim=-1)


def convert(model: Model, name: str, rows: np.ndarray) -> Any:
    """A graph to `probabilities` from the input `name`, which is `iq` or `features` and looks like `rows`."""
    example, shapes = (torch.from_numpy(rows[:2].copy()),), ({0: torch.export.Dim("batch")},)
    trace = partial(torch.export.export, args=example, dynamic_shapes=shapes)
    # Only the lax tracer can pass through the registry, and only the strict one leaves `len(x)` open in a network.
    step = trace(_FeatureStep(model.feature), strict=False).module() if name == "iq" else torch.nn.Identity()
    traced = trace(_Graph(step, model.network.eval()), strict=True)
    program = torch.onnx.export(
        traced.run_decompositions(_rewrites()),
        input_names=[name],
        output_names=["probabilities"],
        dynamic_shapes=shapes,
        opset_version=OPSET,
        dynamo=True,
        verbose=False,
    )
    assert program
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of the user's folders
    return program.model_proto


def _rewrites() -> dict[Any, Any]:
    """For the operators that the converter lacks, mostly on complex values. `NotImplemented` leaves one as it is."""
    aten = torch.ops.aten
    moves = (aten.unfold.default, aten.unsqueeze.default, aten.pad.default)
    others = {aten.fft_fft.default: _padded_fft, aten.hamming_window.periodic: _hamming}
    return {operator: partial(_by_parts, operator) for operator in moves} | others


def _by_parts(operator: Callable[..., torch.Tensor], x: torch.Tensor, *settings: Any) -> Any:
    if not x.is_complex():
        return NotImplemented
    return torch.complex(operator(x.real, *settings), operator(x.imag, *settings))


def _padded_fft(x: torch.Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Any:
    if n is None or dim != -1:
        return NotImplemented
    return torch.fft.fft(torch.nn.functional.pad(x, (0, n - x.shape[-1])), norm=norm)


def _hamming(size: int, periodic: bool, **placement: Any) -> torch.Tensor:
    return 0.54 - 0.46 * torch.cos(torch.arange(size) * (2 * torch.pi / (size - 1 + periodic)))
