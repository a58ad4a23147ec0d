"""An unmodulated carrier."""

import numpy as np
from numpy.random import Generator

from rffactory.core.clip import Clip
from rffactory.signals.base import SignalParams


class Params(SignalParams):
    def occupied(self, sample_rate: float) -> float:
        return 0.0


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    return Clip.one_burst(np.ones(n_samples, np.complex64), sample_rate, bandwidth=0.0)
