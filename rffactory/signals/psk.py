"""Phase-shift keying of random symbols, with root-raised-cosine pulses."""

from functools import cache

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.dsp.shift import from_phase
from rffactory.signals.cores.linear import LinearParams, send_points


class Params(LinearParams):
    order: int = Field(2, ge=2, le=256, description="Number of phases: 2 is BPSK, 4 is QPSK.")


@cache
def _points(order: int) -> np.ndarray:
    return from_phase(np.arange(order) / order)


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    return send_points(_points(params.order), params, n_samples, sample_rate, rng)
