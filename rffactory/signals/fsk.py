"""Continuous-phase frequency-shift keying of random symbols, perhaps Gaussian-filtered or spread by a Barker code."""

import math
from functools import cache
from typing import Literal

import numba
import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.units import Rate
from rffactory.dsp.coding import barker
from rffactory.dsp.pulse import gaussian_sigma
from rffactory.dsp.shift import from_phase
from rffactory.signals.base import SignalParams
from rffactory.signals.cores.cpm import Deviation, Tones
from rffactory.signals.cores.symbols import random_symbols


class Params(SignalParams):
    symbol_rate: Rate = Field(description="Symbols per second, or chips if it is spread.")
    deviation: Deviation
    order: Tones = 2
    bt: float | None = Field(
        None, ge=0.1, le=10, description="A Gaussian filter's bandwidth times the symbol's length."
    )
    spreading: Literal[1, 7, 11, 13] = Field(1, description="Chips of a Barker code in each symbol.")
    resting: float = Field(0.0, ge=0, le=1, description="The share of bytes that stay on the lowest tone, unwhitened.")

    def occupied(self, sample_rate: float) -> float:
        return 2 * self.deviation + self.symbol_rate  # Carson's rule


@cache
def _tones(order: int) -> np.ndarray:
    return np.arange(order) * (2 / (order - 1)) - 1


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    step, width = params.symbol_rate / sample_rate, 1
    symbols = random_symbols(params.order, int((n_samples - 1) * step + 1e-9) // params.spreading + 1, rng)
    if params.resting:
        symbols *= (rng.random(len(symbols) // 8 + 1) >= params.resting).repeat(8)[: len(symbols)]
    tones = _tones(params.order).take(symbols) * (params.deviation / sample_rate)
    if params.spreading > 1:
        tones = np.outer(tones, barker(params.spreading)).ravel()
    if params.bt:
        width = min(round(math.sqrt(4 * gaussian_sigma(params.bt, step) ** 2 + 1)), n_samples)
    iq = from_phase(_phases(tones, n_samples, step, width))
    return Clip.one_burst(iq, sample_rate, bandwidth=params.occupied(sample_rate))


@numba.njit(cache=True, nogil=True)
def _phases(tones: np.ndarray, n_samples: int, step: float, width: int) -> np.ndarray:
    """The phase after each sample, in turns. `tones` are in turns a sample, and are smoothed if `width` is over 1."""
    phases, total = np.empty(n_samples), 0.0
    if width == 1:
        for n in range(n_samples):
            phases[n] = total = total + tones[np.uint32(n * step + 1e-9)]
        return phases
    padded, sums, before = np.empty(n_samples + width), np.empty(n_samples + width), width // 2
    steps, later = padded[before : before + n_samples], sums[width:]
    for n in range(n_samples):
        steps[n] = tones[np.uint32(n * step + 1e-9)]
    for _ in range(3):  # three boxes make a Gaussian to within 3%, at a cost that does not grow with its width
        for n in range(before):  # mirrored at each end
            padded[before - 1 - n], padded[before + n_samples + n] = steps[n], steps[n_samples - 1 - n]
        running = 0.0
        for n in range(len(sums)):
            sums[n] = running
            running += padded[n]
        for n in range(n_samples):
            steps[n] = (later[n] - sums[n]) * (1 / width)
    for n in range(n_samples):
        phases[n] = total = total + steps[n]
    return phases
