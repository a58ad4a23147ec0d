"""Random points of a constellation, with root-raised-cosine pulses."""

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.dsp.pulse import root_raised_cosine, shape_symbols, symbols_needed
from rffactory.signals.base import KeyedParams
from rffactory.signals.cores.symbols import random_symbols


class LinearParams(KeyedParams):
    rolloff: float = Field(0.35, ge=0.05, le=1, description="Excess bandwidth of the pulse.")

    def occupied(self, sample_rate: float) -> float:
        return self.symbol_rate * (1 + self.rolloff)


def send_points(points: np.ndarray, params: LinearParams, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    pulse, step = root_raised_cosine(params.rolloff), params.symbol_rate / sample_rate
    symbols = points.take(random_symbols(len(points), symbols_needed(pulse, n_samples, step, params.timing), rng))
    if not (symbols[0] or symbols.any()):  # a short burst of ASK could be silent
        symbols[pulse.shape[1] // 2 - 1] = points[-1]
    iq = shape_symbols(symbols, pulse, n_samples=n_samples, step=step, start=params.timing)
    return Clip.one_burst(iq, sample_rate, bandwidth=params.occupied(sample_rate))


def staggered(chips: np.ndarray) -> np.ndarray:
    """Bits as signs, on I and on Q in turn."""
    symbols = np.zeros(len(chips), np.complex64)
    symbols.real[::2], symbols.imag[1::2] = 2.0 * chips[::2] - 1, 2.0 * chips[1::2] - 1
    return symbols
