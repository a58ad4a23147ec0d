"""A radar pulse whose phase follows a Barker code, once per burst."""

from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.units import Duration
from rffactory.dsp.coding import barker
from rffactory.signals.base import SignalParams, symbol_indices


class Params(SignalParams):
    duration: Duration = Field(description="Length of the pulse.")
    chips: Literal[2, 3, 4, 5, 7, 11, 13] = Field(13, description="Length of the code.")

    def occupied(self, sample_rate: float) -> float:
        return 2 * self.chips / self.duration  # the main lobe


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    code = barker(params.chips).astype(np.complex64)
    iq = code[symbol_indices(n_samples, params.chips / round(params.duration * sample_rate))]
    # The main lobe holds only 90% of the energy; with two more on each side the box holds 96%.
    return Clip.one_burst(iq, sample_rate, bandwidth=3 * params.occupied(sample_rate))
