"""Phase-shift keying of random symbols, with root-raised-cosine pulses."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.units import Rate
from rffactory.dsp.pulse import half_span, shape_symbols
from rffactory.signals.base import SignalParams, from_phase


class Params(SignalParams):
    symbol_rate: Rate = Field(description="Symbols per second.")
    order: int = Field(2, ge=2, le=256, description="Number of phases: 2 is BPSK, 4 is QPSK.")
    rolloff: float = Field(0.35, ge=0.05, le=1, description="Excess bandwidth of the pulse.")

    def occupied(self, sample_rate: float) -> float:
        return self.symbol_rate * (1 + self.rolloff)


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    step = params.symbol_rate / sample_rate
    count = int(n_samples * step) + 2 * half_span(params.rolloff)
    symbols = from_phase(np.arange(params.order) / params.order)[rng.integers(params.order, size=count)]
    iq = shape_symbols(symbols, n_samples=n_samples, symbols_per_sample=step, rolloff=params.rolloff)
    return Clip.one_burst(iq, sample_rate, bandwidth=params.occupied(sample_rate))
