"""Frequency-shift keying of random symbols through a Gaussian filter."""

from numpy.random import Generator

from rffactory.core.clip import Clip
from rffactory.signals.cores.cpm import Bt, CpmParams, Deviation, Tones, send_tones


class Params(CpmParams):
    deviation: Deviation
    order: Tones = 2
    bt: Bt = 0.5

    def occupied(self, sample_rate: float) -> float:
        return 2 * self.deviation + self.symbol_rate  # Carson's rule


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    turns = params.deviation / params.symbol_rate
    return send_tones(params, n_samples, sample_rate, rng, bt=params.bt, order=params.order, turns=turns)
