"""Offset QPSK of random bits, with root-raised-cosine pulses: Q is half a symbol behind I."""

from numpy.random import Generator

from rffactory.core.clip import Clip
from rffactory.dsp.pulse import root_raised_cosine, shape_symbols, symbols_needed
from rffactory.signals.cores.linear import LinearParams, staggered
from rffactory.signals.cores.symbols import random_symbols


class Params(LinearParams):
    pass


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    pulse, step = root_raised_cosine(params.rolloff, 2), 2 * params.symbol_rate / sample_rate
    start = 1 + 2 * params.timing  # the first peak is one of Q
    bits = random_symbols(2, symbols_needed(pulse, n_samples, step, start), rng)
    iq = shape_symbols(staggered(bits), pulse, n_samples=n_samples, step=step, start=start)
    return Clip.one_burst(iq, sample_rate, bandwidth=params.occupied(sample_rate))
