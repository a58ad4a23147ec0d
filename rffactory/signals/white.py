"""White Gaussian noise over the whole band."""

from numpy.random import Generator

from rffactory.core.clip import Clip
from rffactory.dsp.mix import white_noise
from rffactory.signals.base import SignalParams


class Params(SignalParams):
    def occupied(self, sample_rate: float) -> float:
        return sample_rate


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    return Clip.one_burst(white_noise(n_samples, rng), sample_rate, bandwidth=sample_rate)
