"""Continuous-phase frequency-shift keying of random symbols."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.units import Rate
from rffactory.signals.base import SignalParams, from_phase, symbol_indices


class Params(SignalParams):
    symbol_rate: Rate = Field(description="Symbols per second.")
    deviation: Rate = Field(description="From the carrier to the outermost tone, not from tone to tone.")
    order: int = Field(2, ge=2, le=256, description="Number of tones, evenly spaced.")

    def occupied(self, sample_rate: float) -> float:
        return 2 * self.deviation + self.symbol_rate  # Carson's rule


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    index = symbol_indices(n_samples, params.symbol_rate / sample_rate)
    tones = np.linspace(-1, 1, params.order) * params.deviation / sample_rate
    cycles = np.cumsum(tones[rng.integers(params.order, size=index[-1] + 1)][index])
    return Clip.one_burst(from_phase(cycles), sample_rate, bandwidth=params.occupied(sample_rate))
