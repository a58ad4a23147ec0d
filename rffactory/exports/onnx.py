"""A model as ONNX: from IQ if its feature step can be expressed, and otherwise from the feature."""

import io
import json
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rffactory.core.errors import InputError
from rffactory.core.progress import progress
from rffactory.core.seeds import stream
from rffactory.core.window import Window
from rffactory.detect.model import WEIGHTS, Model, load_model
from rffactory.detect.result import UNKNOWN
from rffactory.dsp.mix import white_noise
from rffactory.exports.card import feature_card
from rffactory.exports.files import new_files
from rffactory.exports.graph import answers, convert
from rffactory.exports.hdf5 import as_pairs

TOLERANCE = 2e-3
"""The most that a probability may differ from PyTorch's."""
MOST_BYTES = 2**31
"""What one ONNX file can hold."""
PROBE_SAMPLES = 2**22


def write_onnx(folder: Path, path: Path) -> tuple[list[Path], dict[str, Any]]:
    """The files, and what the graph takes and gives. It is kept only if ONNX Runtime agrees with PyTorch."""
    if not all(map(find_spec, ("onnx", "onnxruntime", "onnxscript"))):
        raise InputError("ONNX needs the `onnx` extra. Install it with: pip install 'rf-factory[onnx]'")
    model = load_model(folder)
    if not model.classes:
        raise InputError(f"{folder} is only pre-trained, and has no classes. Export a model that starts from it.")
    if (n_bytes := (folder / WEIGHTS).stat().st_size) >= MOST_BYTES:
        raise InputError(f"{folder}: its weights are over the 2 GB that an ONNX file holds. Copy the folder instead.")
    reference = path.with_suffix(".reference.npz")
    with new_files([reference, path], n_bytes) as scratch:
        iq = _probes(model.card.window)
        features = model.feature(torch.from_numpy(iq))
        with torch.inference_mode():
            expected = answers(model.network.eval(), features).numpy()
        inputs = {"iq": as_pairs(iq), "features": features.numpy()}
        try:
            name, graph, difference = _first_faithful(model, inputs, expected)
        except InputError as error:
            raise InputError(f"{folder}: {error}") from None
        classes = model.classes + [UNKNOWN] * (model.card.task.outputs - len(model.classes))
        for key, value in _metadata(model, classes, name).items():
            graph.metadata_props.add(key=key, value=json.dumps(value, ensure_ascii=False))
        (scratch / path.name).write_bytes(graph.SerializeToString())
        if name == "features":
            axes = {f"axis_{axis}": values for axis, values in model.feature.axes.items()}
            arrays: dict[str, Any] = {key: rows[:2] for key, rows in inputs.items()} | axes
            np.savez(scratch / reference.name, probabilities=expected[:2], **arrays)
    facts = {"input": name, "shape": list(inputs[name].shape[1:]), "classes": classes, "difference": difference}
    return [path] if name == "iq" else [path, reference], facts


def _probes(window: Window) -> np.ndarray:
    """Pulses and sweeps in noise, at many SNRs and gains: a model folder has no examples of its own."""
    rows, time = [], np.arange(window.length)
    for row in range(min(max(PROBE_SAMPLES // window.length, 3), 32)):
        rng = stream(0, "probe", row)
        cycles = rng.uniform(-0.4, 0.4) * time + row % 2 * rng.uniform(-0.1, 0.1) * time**2 / window.length
        on = time % (period := window.length // rng.integers(1, 9)) < period * rng.uniform(0.2, 1.2)
        iq = on * np.exp(2j * np.pi * cycles) * 10 ** rng.uniform(-0.7, 1) + white_noise(window.length, rng)
        rows.append(iq * 10 ** rng.uniform(-2, 0))
    return np.real(rows).astype(np.float32) if window.real else np.array(rows, np.complex64)


def _first_faithful(model: Model, inputs: dict[str, np.ndarray], expected: np.ndarray) -> tuple[str, Any, float]:
    """The first input from which a graph gives what is `expected`; that graph; and its largest difference."""
    with progress("converting", len(inputs)) as advance:
        for name, rows in inputs.items():
            try:
                with _quiet():
                    graph = convert(model, name, rows)
                    difference = _difference(graph, name, rows, expected)
                if difference <= TOLERANCE:
                    return name, graph, difference
                cause = f"its probabilities differ from PyTorch's by {difference:.2g}"
            except Exception as error:  # the tracer, the converter and the runtime each have many kinds
                cause = str(error.__cause__ or error).strip().partition("\n")[0][:120]
            advance("")
    raise InputError(
        f"ONNX cannot express this {model.card.kind} model ({cause}). Copy its folder, and use `rf.load_model`."
    )


def _difference(graph: Any, name: str, rows: np.ndarray, expected: np.ndarray) -> float:
    """In batches of other sizes than the one that was traced."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, torch.get_num_threads()
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options, ["CPUExecutionProvider"])
    found = np.concatenate([session.run(None, {name: batch})[0] for batch in (rows[:1], rows)])
    return float(np.abs(found - np.concatenate([expected[:1], expected])).max())


def _metadata(model: Model, classes: list[str], name: str) -> dict[str, Any]:
    card = model.card
    return {
        "classes": classes,
        "background": card.background,
        **card.window.model_dump(),
        "input": name,
        "temperature": card.temperature,
        "feature": feature_card(model.feature),
        "model": {"kind": card.kind, "settings": card.settings},
        "versions": {package: version(package) for package in ("rf-factory", "torch", "onnx", "onnxruntime")},
    }


@contextmanager
def _quiet() -> Iterator[None]:
    """An attempt that fails is expected, and would print pages about it."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(before)
