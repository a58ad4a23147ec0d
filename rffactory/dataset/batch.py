"""Many rows rendered at once in torch: what training and testing repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from rffactory.core.window import Window
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.example import Example
from rffactory.dsp.mix import at_power, mix_parts
from rffactory.dsp.receiver import through_any_receiver
from rffactory.dsp.shift import analytic, shift_frequency
from rffactory.recipe.schema import CLEAN_DB, Source

REACH = 0.1


@dataclass(frozen=True)
class Unmixed:
    """Signals and noises, each (rows, length), ready to be mixed at their own SNRs or at another."""

    dataset: Dataset
    examples: list[Example]
    signal: torch.Tensor
    noise: torch.Tensor
    signal_power: np.ndarray
    snr_db: np.ndarray
    draws: list[int]
    """For fresh rows: what sets each one's receiver apart from the stored row's."""

    def mixed(self, snr_db: float | None = None) -> torch.Tensor:
        snrs = self.snr_db if snr_db is None else snr_db
        iq = torch.add(*mix_parts(self.signal, self.noise, snr_db=snrs, signal_power=self.signal_power))
        if not self.dataset.conditions.receiver:
            return iq
        self.dataset.renderer.receive(self.examples, rows := iq.cpu().numpy(), self.draws)
        return torch.from_numpy(rows).to(iq.device)


class Variation(NamedTuple):
    """What fresh examples get beyond what the recipe asks for."""

    displace: float = 0.0
    """The share that move in time, phase and frequency."""
    receiver: bool = False
    """Whether half of the noise passes through a random receiver."""
    spurs: bool = False
    ignored: tuple[Source, ...] = ()
    """Signals of no class, one of which half of the silent rows get."""


class Loaded(NamedTuple):
    """All that rows need of the CPU. The rest is done on the device, by `on`."""

    examples: list[Example]
    raw: torch.Tensor
    noise: torch.Tensor
    """Of the rows that are not `white`."""
    white: list[bool]
    seed: int
    facts: torch.Tensor
    """For each row: its signal's power, its SNR, its shift in Hz and its turn in radians."""
    draws: list[int]

    def on(self, dataset: Dataset, device: torch.device | None) -> Unmixed:
        (powers, snrs, shifts, phases), real = self.facts.numpy().T, dataset.design.window.real
        signal, noise = (part.to(device, non_blocking=True) for part in (self.raw, self.noise))
        if any(self.white):
            generator, others = torch.Generator(signal.device).manual_seed(self.seed), noise
            noise = torch.randn(signal.shape, dtype=signal.dtype, device=signal.device, generator=generator)
            if len(others):
                noise[np.flatnonzero(np.logical_not(self.white))] = others
        if len(moved := np.flatnonzero((shifts != 0) | (phases != 0))):
            iq = analytic(signal[moved]) if real else signal[moved]
            iq = shift_frequency(iq, offset_hz=shifts[moved], sample_rate=dataset.sample_rate, phase=phases[moved])
            signal[moved] = iq.real if real else iq
        return Unmixed(dataset, self.examples, signal, noise, powers, snrs, self.draws)


def load_own(dataset: Dataset, rows: Sequence[int]) -> Loaded:
    """The rows as the table has them."""
    renderer, examples = dataset.renderer, [dataset.example(row) for row in rows]
    raw, noise = map(torch.from_numpy, (dataset.raw[list(rows)], np.stack([*map(renderer.own_noise, examples)])))
    facts = np.array([(renderer.signal_power(one), _added(one, one.snr_db), 0.0, 0.0) for one in examples])
    return Loaded(examples, raw, noise, [False] * len(rows), 0, torch.from_numpy(facts), [])


def load_fresh(
    dataset: Dataset, rows: Sequence[int], draws: Sequence[int], variation: Variation, silent: np.ndarray | None = None
) -> Loaded:
    """The rows with another noise, SNR and carrier for each draw. A scene gets only another noise.

    `silent` rows get their noise alone.
    """
    design, renderer, examples = dataset.design, dataset.renderer, [dataset.example(row) for row in rows]
    raw, facts, noises, white = dataset.raw[list(rows)], np.zeros((len(rows), 4)), [], []
    for place, (example, draw) in enumerate(zip(examples, draws, strict=True)):
        rng = example.stream(design.seed, "fresh", int(draw))
        snr_db = example.snr_db if design.emitters else _added(example, dataset.conditions.snr_db.draw(rng))
        facts[place, :3] = renderer.signal_power(example), snr_db, rng.uniform(*example.slack_hz)
        source, varied = dataset.drawer.noise(example.split, rng), variation.receiver and rng.random() < 0.5
        white.append(source.source == "white" and not (varied or source.file or "duration" in source.parameters))
        if not white[-1]:
            heard = renderer.noise(source, rng)
            noises.append(through_any_receiver(heard, rng, spurs=variation.spurs) if varied else heard)
        if variation.displace and example.components and rng.random() < variation.displace:
            raw[place] = np.roll(raw[place], _delay(raw[place], rng))
            facts[place, 2:] = offset_in_band(example, design.window, rng), rng.uniform(0, 2 * np.pi)
        if silent is not None and silent[place]:
            raw[place], facts[place, 0] = 0, 0
            if variation.ignored and rng.random() < 0.5:
                other = renderer.source(dataset.drawer.stranger(variation.ignored, example.split, rng), rng)
                other = other.with_iq(other.iq.real) if design.window.real else other
                raw[place], facts[place, 0] = at_power(other, 1).iq, 1
    signal, noise, known = map(torch.from_numpy, (raw, np.array(noises, raw.dtype), facts))
    return Loaded(examples, signal, noise, white, int(rng.integers(2**63)), known, [*map(int, draws)])


def own_parts(dataset: Dataset, rows: Sequence[int], device: torch.device | None = None) -> Unmixed:
    return load_own(dataset, rows).on(dataset, device)


def fresh_parts(
    dataset: Dataset,
    rows: Sequence[int],
    draws: Sequence[int],
    device: torch.device | None = None,
    *,
    displace: float = 0.0,
) -> Unmixed:
    return load_fresh(dataset, rows, draws, Variation(displace)).on(dataset, device)


def _added(example: Example, snr_db: float) -> float:
    return CLEAN_DB if example.imported else snr_db


def _delay(iq: np.ndarray, rng: Generator) -> int:
    """In samples, and never so far that a pulse leaves the window."""
    on, most = np.flatnonzero(iq), int(REACH * len(iq))
    return int(rng.integers(-min(on[0], most), min(len(iq) - 1 - on[-1], most) + 1)) if len(on) else 0


def offset_in_band(example: Example, window: Window, rng: Generator) -> float:
    """In Hz, and never so far that a component leaves the band."""
    (bottom, top), edges = window.band, [edge for drawn in example.components for edge in drawn.band]
    most = REACH * (top - bottom)
    return rng.uniform(-np.clip(min(edges) - bottom, 0, most), np.clip(top - max(edges), 0, most))


def load_features(dataset: Dataset, name: str, rows: Sequence[int]) -> Loaded | torch.Tensor:
    """The latest stage that is stored, on the way to a feature."""
    if dataset.is_stored(f"features/{name}"):
        return torch.from_numpy(dataset.features[name][list(rows)])
    return torch.from_numpy(dataset.mixed[list(rows)]) if dataset.is_stored("mixed") else load_own(dataset, rows)


def finish_features(
    dataset: Dataset, name: str, loaded: Loaded | torch.Tensor, device: torch.device | None
) -> torch.Tensor:
    if isinstance(loaded, Loaded):
        return dataset.feature(name)(loaded.on(dataset, device).mixed())
    loaded = loaded.to(device, non_blocking=True)
    return loaded if dataset.is_stored(f"features/{name}") else dataset.feature(name)(loaded)


def batch_features(
    dataset: Dataset, name: str, rows: Sequence[int], device: torch.device | None = None
) -> torch.Tensor:
    """A feature's rows: read if they are stored, or else rendered together, which is equal to within rounding."""
    return finish_features(dataset, name, load_features(dataset, name, rows), device)
