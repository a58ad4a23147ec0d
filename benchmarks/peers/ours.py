"""Our side: the recipes that ask for the same work, and the calls that do it."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, product
from pathlib import Path
from typing import Any

import numpy as np
import torch

import rffactory as rf
from peers import work
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.render import SAMPLES_TOGETHER, Renderer
from rffactory.dataset.table import Drawer
from rffactory.recipe.design import parse_design


def _even(bounds: tuple[float, float], scale: float = 1.0) -> dict[str, list[float]]:
    return {"uniform": [scale * bound for bound in bounds]}


# TorchSig's bandwidth is a PSK's or a QAM's symbol rate, and about all that an FSK or an OFDM occupies.
_PULSES = {"symbol_rate": _even(work.BANDWIDTH), "rolloff": _even((0.1, 0.5))}
SIGNALS: dict[str, dict[str, Any]] = {
    "psk": {"order": 4, **_PULSES},
    "qam": {"order": 16, **_PULSES},
    "fsk": {"symbol_rate": _even(work.BANDWIDTH, 0.45), "deviation": _even(work.BANDWIDTH, 0.21)},
    "ofdm": {"subcarriers": 64, "spacing": _even(work.BANDWIDTH, 1 / 64), "order": [4, 16, 64, 256]},
}
_CLOCK = {"kind": "clock_offset", "ppm": _even((1, 10)), "ppm_per_s": _even((1, 10))}
_RIPPLE = {"kind": "ripple", "depth_db": _even((1, 2))}
_IMBALANCE = {"kind": "iq_imbalance", "gain_db": _even((-1, 1)), "phase_deg": _even((-2, 2))}
_DC = {"kind": "dc_offset", "level_db": _even((-40, -30)), "phase_deg": _even((0, 360))}
_PHASE_NOISE = {"kind": "phase_noise", "linewidth": _even((1, 10))}
_DRIFT = {"kind": "carrier_drift", "hz_per_s": _even((1e3, 1e4))}
_AMPLIFIER = {"kind": "amplifier", "backoff_db": _even((5, 20)), "phase_deg": _even((-3, 3))}
_FADING = {"kind": "fading", "profile": "rural_los"}
_QUANTIZE = {"kind": "quantize", "bits": _even((6, 16), 1), "headroom_db": _even((9, 20))}
# Each step of TorchSig's level 2, with the number of examples in four that it is applied to. Clock jitter is matched by
# another resampling, and intermodulation by another amplifier. A step that we allow at one end is done twice there.
LEVEL_2: dict[str, list[tuple[int, dict[str, Any]]]] = {
    "channel": [
        *[(3, _CLOCK)] * 4,
        *[(3, _RIPPLE), (1, _IMBALANCE), (1, _DC), (3, _PHASE_NOISE), (3, _DRIFT), (3, _DRIFT)],
        *[(2, _AMPLIFIER), (3, _AMPLIFIER), (1, {"kind": "spectral_inversion"}), (1, _FADING)],
        (4, {"kind": "frequency_offset", "offset": _even((-1e3, 1e3))}),  # for its second turn of the phase
    ],
    "receiver": [
        *[(2, _AMPLIFIER), (3, _AMPLIFIER), (1, {"kind": "gain_step", "step_db": _even((-20, 20))})],
        *[(2, _IMBALANCE), (2, _DC), (3, _PHASE_NOISE), (3, _RIPPLE), (3, _QUANTIZE), (3, _QUANTIZE)],
        (1, {"kind": "agc"}),
    ],
}


def simulated(families: tuple[str, ...], length: int, examples: int = 1) -> dict[str, Any]:
    classes = {name: {"simulate": name, "frequency": _even(work.CARRIER), **SIGNALS[name]} for name in families}
    shape = {"sample_rate": work.RATE, "length": length, "examples_per_class": examples // len(families)}
    return shape | {"classes": classes, "snr_db": _even(work.SNR_DB)}


def _examples(recipe: dict[str, Any]) -> Iterator[np.ndarray]:
    """As a build makes them: rows are drawn, and then rendered, a group at a time."""
    design, catalog = parse_design(recipe), Catalog.load(None)
    drawer, renderer = Drawer(design, design.conditions, catalog, {}), Renderer(design, catalog, rf.open_recording)
    size = max(SAMPLES_TOGETHER // design.window.length, 1)
    for first in count(0, size):
        examples = [drawer.example(design.labels[0], index, "train") for index in range(first, first + size)]
        renderer.mix(examples, rows := np.array([clip.iq for clip, _ in renderer.raws(examples)]))
        yield from rows


def generate(family: str, length: int, level: int) -> float:
    """Four recipes take turns, since a recipe applies its impairments to every example."""
    recipes = [simulated((family,), length, 100) | {"seed": turn} for turn in range(4)]
    for (turn, recipe), (section, steps) in product(enumerate(recipes), LEVEL_2.items() if level else ()):
        recipe[section] = [step for place, (share, step) in enumerate(steps) if (turn + place) % 4 < share]
    examples = chain.from_iterable(zip(*map(_examples, recipes), strict=True))
    return work.pace(partial(next, examples), partial(work.check_examples, length=length))


def ofdm() -> float:
    grid = {"subcarriers": work.SUBCARRIERS, "spacing": work.RATE / work.N_FFT, "prefix": work.PREFIX / work.N_FFT}
    classes = {"ofdm": {"simulate": "ofdm", "order": 16, **grid}}
    recipe = {"sample_rate": work.RATE, "classes": classes, "snr_db": work.OFDM_SNR_DB, "examples_per_class": 100}
    each = (_examples(recipe | {"length": symbols * (work.N_FFT + work.PREFIX)}) for symbols in work.SYMBOLS)
    return max(work.pace(partial(next, examples), work.check_ofdm) for examples in each)


def recorded(captures: Path, examples: int) -> dict[str, Any]:
    """Windows end to end, neither cleaned nor retuned."""
    classes = {own.name: {"recordings": str(own), "vectors": True} for own in sorted(captures.iterdir())}
    shape = {"sample_rate": work.RATE, "length": work.WINDOW, "examples_per_class": examples // len(classes)}
    return shape | {"classes": classes, "split": {"train": 0.6, "val": 0.2, "test": 0.2}}


def saved(recipe: dict[str, Any], file: Path) -> Path:
    file.write_text(json.dumps(recipe))
    return file


def load(folder: Path, examples: int) -> float:
    rows = rf.open_dataset(folder).torch("mixed", split=None)
    return work.epoch_pace(torch.utils.data.DataLoader(rows, work.BATCH, shuffle=True), examples)
