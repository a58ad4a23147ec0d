"""On-off keying of random bits, with square pulses. It counts as on only during its ones."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.units import Rate
from rffactory.signals.base import SignalParams, symbol_indices


class Params(SignalParams):
    symbol_rate: Rate = Field(description="Bits per second.")

    def occupied(self, sample_rate: float) -> float:
        return 2 * self.symbol_rate  # the main lobe


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    index = symbol_indices(n_samples, params.symbol_rate / sample_rate)
    bits = rng.random(index[-1] + 1) < 0.5
    bits[0] = True  # a start bit, so that no burst is silent
    on = bits[index]
    return replace(Clip.one_burst(on.astype(np.complex64), sample_rate, bandwidth=params.occupied(sample_rate)), on=on)
