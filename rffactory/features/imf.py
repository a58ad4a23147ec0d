"""The first intrinsic mode functions of I and then of Q, from the samples at unit power."""

from typing import Literal, Self

import numpy as np
import torch
from pydantic import Field

from rffactory.core.window import Window
from rffactory.dsp.emd import Decomposition, decompose
from rffactory.dsp.mix import unit_power
from rffactory.features.base import ExcerptParams

MAX_SIFTED = 2**24


class Params(ExcerptParams, Decomposition):
    parts: Literal["iq", "i"] = Field("iq", description="Decompose both I and Q, each apart, or I alone.")

    def resolved(self, window: Window) -> Self:
        params = super().resolved(window)
        if (sifted := params.samples * self.max_imfs * (1 if self.method == "emd" else self.trials)) > MAX_SIFTED:
            raise ValueError(
                f"`samples` times `max_imfs` times any `trials` is {sifted:,}, over the limit of {MAX_SIFTED:,}. "
                "Lower one"
            )
        return params

    def decomposed(self, window: Window) -> str:
        """`parts`, of which a real signal has only I."""
        return "i" if window.real else self.parts


def axes(params: Params, window: Window) -> dict[str, np.ndarray]:
    channels = [f"{part}{number + 1}" for part in params.decomposed(window) for number in range(params.max_imfs)]
    return {"channel": np.array(channels), "time": np.arange(params.samples) / window.sample_rate}


def modes(params: Params, iq: torch.Tensor, window: Window) -> np.ndarray:
    """(batch, parts, IMFs, samples), in float64."""
    rows = unit_power(params.excerpt(iq).cpu().numpy().astype(complex))
    parts = [rows.real, rows.imag][: len(params.decomposed(window))]
    return np.stack([[decompose(row, params)[0] for row in part] for part in parts], axis=1)


def compute(params: Params, iq: torch.Tensor, window: Window) -> torch.Tensor:
    return torch.from_numpy(modes(params, iq, window)).flatten(1, 2).to(iq.device, torch.float32)
