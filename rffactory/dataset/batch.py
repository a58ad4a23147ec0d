"""Many rows rendered at once in torch: what training and testing repeat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator

from rffactory.core.window import Window
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.example import Example
from rffactory.dsp.mix import mix_parts
from rffactory.dsp.shift import analytic, shift_frequency
from rffactory.recipe.schema import CLEAN_DB

REACH = 0.1
AlterNoise = Callable[[np.ndarray, Generator], np.ndarray]


@dataclass(frozen=True)
class Unmixed:
    """Signals and noises, each (rows, length), ready to be mixed at their own SNRs or at another."""

    dataset: Dataset
    examples: list[Example]
    signal: torch.Tensor
    noise: torch.Tensor
    signal_power: np.ndarray
    snr_db: np.ndarray
    purposes: list[tuple[int, ...]]
    """What sets each row's receiver apart from the stored row's."""

    def mixed(self, snr_db: float | None = None) -> torch.Tensor:
        snrs = self.snr_db if snr_db is None else snr_db
        iq = torch.add(*mix_parts(self.signal, self.noise, snr_db=snrs, signal_power=self.signal_power))
        if not self.dataset.conditions.receiver:
            return iq
        rows = zip(self.examples, iq.cpu().numpy(), self.purposes, strict=True)
        received = [self.dataset.renderer.received(example, row, *purpose) for example, row, purpose in rows]
        return torch.from_numpy(np.stack(received)).to(iq.device)


def own_parts(dataset: Dataset, rows: Sequence[int], device: torch.device | None = None) -> Unmixed:
    """The rows as the table has them."""
    renderer, examples = dataset.renderer, [dataset.example(row) for row in rows]
    noises = np.stack([renderer.own_noise(example) for example in examples])
    signal, noise = (torch.from_numpy(part).to(device) for part in (dataset.raw[list(rows)], noises))
    powers, snrs = np.array(
        [(renderer.signal_power(example), _added(example, example.snr_db)) for example in examples]
    ).T
    return Unmixed(dataset, examples, signal, noise, powers, snrs, [()] * len(rows))


def fresh_parts(
    dataset: Dataset,
    rows: Sequence[int],
    draws: Sequence[int],
    device: torch.device | None = None,
    *,
    silent: np.ndarray | None = None,
    displace: float = 0.0,
    alter_noise: AlterNoise | None = None,
) -> Unmixed:
    """The rows with another noise, SNR and carrier for each draw. `silent` rows get their noise alone.

    A share `displace` of them also move in time, phase and frequency, beyond what the recipe asks for.
    """
    design, renderer = dataset.design, dataset.renderer
    examples = [dataset.example(row) for row in rows]
    raw, powers = dataset.raw[list(rows)], np.array([renderer.signal_power(example) for example in examples])
    shifts, phases, snrs, noises = np.zeros(len(rows)), np.zeros(len(rows)), [], []
    for place, (example, draw) in enumerate(zip(examples, draws, strict=True)):
        rng = example.stream(design.seed, "fresh", int(draw))
        shifts[place] = rng.uniform(*example.slack_hz)
        snrs.append(_added(example, dataset.conditions.snr_db.draw(rng)))
        heard = renderer.noise(dataset.drawer.noise(example.split, rng), rng)
        noises.append(alter_noise(heard, rng) if alter_noise else heard)
        if displace and example.components and rng.random() < displace:
            raw[place] = np.roll(raw[place], _delay(raw[place], rng))
            shifts[place], phases[place] = _offset(example, design.window, rng), rng.uniform(0, 2 * np.pi)
    if silent is not None:
        raw[silent], powers[silent] = 0, 0
    signal, noise = (torch.from_numpy(part).to(device) for part in (raw, np.stack(noises)))
    if len(moved := np.flatnonzero((shifts != 0) | (phases != 0))):
        iq = analytic(signal[moved]) if design.window.real else signal[moved]
        iq = shift_frequency(iq, offset_hz=shifts[moved], sample_rate=dataset.sample_rate, phase=phases[moved])
        signal[moved] = iq.real if design.window.real else iq
    return Unmixed(dataset, examples, signal, noise, powers, np.array(snrs), [(int(draw),) for draw in draws])


def _added(example: Example, snr_db: float) -> float:
    return CLEAN_DB if example.imported else snr_db


def _delay(iq: np.ndarray, rng: Generator) -> int:
    """In samples, and never so far that a pulse leaves the window."""
    on, most = np.flatnonzero(iq), int(REACH * len(iq))
    return int(rng.integers(-min(on[0], most), min(len(iq) - 1 - on[-1], most) + 1)) if len(on) else 0


def _offset(example: Example, window: Window, rng: Generator) -> float:
    """In Hz, and never so far that a component leaves the band."""
    (bottom, top), edges = window.band, [edge for drawn in example.components for edge in drawn.band]
    most = REACH * (top - bottom)
    return rng.uniform(-np.clip(min(edges) - bottom, 0, most), np.clip(top - max(edges), 0, most))


def batch_features(
    dataset: Dataset, name: str, rows: Sequence[int], device: torch.device | None = None
) -> torch.Tensor:
    """A feature's rows: read if they are stored, or else rendered together, which is equal to within rounding."""
    if dataset.is_stored(f"features/{name}"):
        return torch.from_numpy(dataset.features[name][list(rows)]).to(device)
    if dataset.is_stored("mixed"):
        return dataset.feature(name)(torch.from_numpy(dataset.mixed[list(rows)]).to(device))
    return dataset.feature(name)(own_parts(dataset, rows, device).mixed())
