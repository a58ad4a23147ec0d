"""Time every registered part on one core, at a small size and a large one; then one of each kind through `run`."""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
import signals
import torch
from captures import timing
from common import command, fastest
from numba.core.dispatcher import Dispatcher
from scipy.io import wavfile

import rffactory as rf
from rffactory.channel.base import impair
from rffactory.core.memory import keep_freed_memory
from rffactory.core.registry import FEATURES, IMPAIRMENTS, MODELS, READERS, SIGNALS
from rffactory.core.window import Window
from rffactory.dsp.mix import white_noise
from rffactory.features.base import Feature
from rffactory.models.base import Autoencoder, NetworkParams, Task

RATE, SMALL, LARGE = signals.RATE, 256, 2**20
LONGEST = {"imf": 2**16, "hilbert_svd": 2**16}  # sifting a longer one takes many seconds
MODEL_SIZES, FITTED_ROWS = {1024: 16, 2**16: 2}, 128  # an example's length, and a training batch
PREDICTED_ROWS = 16  # as `predict` takes long windows: with fewer, a wide dense layer only waits for its weights
Timed = Iterator[tuple[str, int, float]]
"""What was done, to how many samples, and in how many seconds."""


def _seconds(work: Callable[[], Any]) -> float:
    [first] = fastest([work], 1)
    return fastest([work], min(math.ceil(0.05 / first), 200) + (first < 0.5))[0]


def _noise(*shape: int) -> np.ndarray:
    return white_noise(math.prod(shape), np.random.default_rng(0)).reshape(shape)


def time_signal(kind: str) -> Timed:
    for length in (SMALL, LARGE):
        rf.simulate(kind, sample_rate=RATE, length=length, **signals.settings(kind, length))
        yield "simulate", length, length / signals.samples_per_second(kind, length)


def time_impairment(kind: str) -> Timed:
    for length in (SMALL, LARGE):
        clip, rng = rf.Clip.one_burst(_noise(length), RATE, bandwidth=RATE / 4), np.random.default_rng(0)
        yield "apply", length, _seconds(partial(impair, clip, [{"kind": kind, "parameters": {}}], rng))


def _hdf5(path: Path, iq: np.ndarray, **storage: Any) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("iq", data=iq, **storage)


def _sigmf(path: Path, iq: np.ndarray) -> None:
    _counts(iq).tofile(path.with_suffix(".sigmf-data"))
    path.write_text(json.dumps({"global": {"core:datatype": "ci16_le"}, "captures": [], "annotations": []}))


def _pairs(iq: np.ndarray) -> np.ndarray:
    return iq.view(np.float32).reshape(-1, 2)


def _counts(iq: np.ndarray) -> np.ndarray:
    return (_pairs(iq) * 1000).astype("<i2")


def _drone(path: Path, iq: np.ndarray) -> None:
    rows = torch.from_numpy(_pairs(iq)).view(-1, 2**14, 2).mT.contiguous()
    torch.save({"x_iq": rows, "y": torch.zeros(len(rows), dtype=torch.long), "snr": torch.zeros(len(rows))}, path)


WRITERS: dict[str, Callable[[Path, np.ndarray], Any]] = {
    "iq.cf32": lambda path, iq: iq.tofile(path),
    "iq.ci16": lambda path, iq: _counts(iq).tofile(path),
    "iq.sigmf-meta": _sigmf,
    "iq.wav": lambda path, iq: wavfile.write(path, int(RATE), _counts(iq)),
    "iq.npy": np.save,
    "deflated.npz": np.savez_compressed,
    "iq.mat": lambda path, iq: scipy.io.savemat(path, {"iq": iq}),
    "iq.h5": _hdf5,
    "chunked.h5": partial(_hdf5, chunks=True),
    "iq.csv": lambda path, iq: np.savetxt(path, _counts(iq), "%d", ",", header="I,Q", comments=""),
    "iq.pt": _drone,
}


def time_reader(kind: str) -> Timed:
    names = [name for name in WRITERS if Path(name).suffix in READERS[kind].SUFFIXES]
    assert names, f"Add a way to write what {kind} reads."
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            WRITERS[name](path := Path(folder, name), _noise(LARGE))

            def first_read(path: Path = path) -> None:
                path.touch()  # so that nothing is kept from the last time
                rf.open_recording(path, RATE)[:]

            yield f"{name}, open and read", LARGE, _seconds(first_read)
            yield f"{name}, slice", 4096, _seconds(partial(rf.open_recording(path, RATE).__getitem__, slice(4096)))


def _feature(kind: str, length: int) -> Feature:
    """At the first length from this that it can take."""
    with suppress(ValueError):
        window = Window(sample_rate=RATE, length=length)
        return Feature(kind, FEATURES[kind].Params().resolved(window), window)
    return _feature(kind, 2 * length)


def time_feature(kind: str) -> Timed:
    for length in (SMALL, LONGEST.get(kind, LARGE)):
        feature = _feature(kind, length)
        iq = torch.from_numpy(_noise(1, feature.window.length))
        yield "compute", iq.shape[1], _seconds(partial(feature, iq))


def _taken_by(params: Any, length: int) -> tuple[Feature, dict[str, int]]:
    for kind in ("spectrogram", *FEATURES.kinds()):
        feature = _feature(kind, length)
        with suppress(ValueError):
            params.check(axes := dict(zip(feature.axes, feature.shape, strict=True)))
            return feature, axes
    raise AssertionError(f"No feature suits {params}.")


def _step(network: torch.nn.Module, x: torch.Tensor) -> None:
    network.zero_grad()
    (network.loss(x) if isinstance(network, Autoencoder) else network(x).sum()).backward()


def time_model(kind: str) -> Timed:
    """For each example. A network's products a second show whether its arithmetic is what takes the time."""
    module, params = MODELS[kind], MODELS[kind].Params()
    for length, batch in MODEL_SIZES.items():
        feature, axes = _taken_by(params, length)
        network = module.build(params, Task(axes=axes, outputs=4, wraps=True, uses_carrier=False))
        x, of = torch.rand(FITTED_ROWS, *feature.shape), f"{feature.kind} {'x'.join(map(str, feature.shape))}"
        if isinstance(params, NetworkParams):
            yield f"step, {of}", length, _seconds(partial(_step, network, x[:batch])) / batch
        else:
            yield (
                f"fit, {of}",
                length,
                _seconds(partial(module.fit, params, network, x, torch.arange(len(x)) % 4)) / len(x),
            )
        if not isinstance(network, Autoencoder):
            with torch.inference_mode():
                each = _seconds(partial(network.eval(), x[:PREDICTED_ROWS])) / PREDICTED_ROWS
            products = params.size(axes).products
            yield "predict" + f", {products / each / 1e9:.2g} G products/s" * bool(products), length, each


def time_command(length: str) -> Timed:
    count = 2**21 // int(length) // 2
    recipe = {"sample_rate": 1e6, "length": int(length), "examples_per_class": count}
    recipe |= {"channel": [{"kind": "phase_noise"}], "models": {"best": {"kind": "compact_cnn", "epochs": 1}}}
    recipe["classes"] = {
        "heard": {"recordings": "*.npy", "sample_rate": 1e6},
        "made": {"simulate": "qam", "symbol_rate": 1e5},
    }
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(3):
            np.save(Path(folder, f"{seed}.npy"), timing(2**19, seed)["quick"])
        (file := Path(folder, "parts.yaml")).write_text(json.dumps(recipe))
        outcome, seconds = command("run", file, "--data", folder, "--workers", 1)
        layout, samples = rf.open_dataset(outcome["folder"]).layout, 2 * count * int(length)
        yield from ((stage, samples, layout.manifest(stage)["seconds"]) for stage in layout.stages)
        yield "the whole command", samples, seconds


def compiled_now() -> list[str]:
    """The kernels that were not in Numba's cache."""
    modules = [module for name, module in sys.modules.items() if name.startswith("rffactory.")]
    kernels = {one for module in modules for one in vars(module).values() if isinstance(one, Dispatcher)}
    return sorted(one.__name__ for one in kernels if one.stats.cache_misses)


SECTIONS: dict[str, tuple[Callable[[str], Timed], Callable[[], tuple[str, ...]]]] = {
    "signals": (time_signal, SIGNALS.kinds),
    "impairments": (time_impairment, IMPAIRMENTS.kinds),
    "readers": (time_reader, READERS.kinds),
    "features": (time_feature, FEATURES.kinds),
    "models": (time_model, MODELS.kinds),
    "run": (time_command, lambda: ("1024", "65536")),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"Some kinds, or some of {', '.join(SECTIONS)}.")
    only = set(parser.parse_args().only)
    torch.set_num_threads(1)
    keep_freed_memory()
    print(f"{'':70}{'samples':>10}{'ms':>10}{'MS/s':>9}")
    for section, (time_part, kinds) in SECTIONS.items():
        for kind in (kind for kind in kinds() if not only or only & {section, kind}):
            for what, samples, seconds in time_part(kind):
                print(f"{kind:21}{what:49}{samples:10,}{seconds * 1e3:10.3f}{samples / seconds / 1e6:9.3g}", flush=True)
    print("Compiled in this run, as happens once after an install:", ", ".join(compiled_now()) or "nothing")
