"""Gaussian noise whose power falls as 1/|f|^exponent, perhaps within a band, with nothing at 0 Hz."""

from functools import lru_cache
from typing import Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator
from scipy import fft

from rffactory.core.clip import Clip
from rffactory.core.units import Rate
from rffactory.dsp.mix import white_noise
from rffactory.signals.base import SignalParams

ORDER = 8


class Params(SignalParams):
    exponent: float = Field(1.0, ge=-4, le=4, description="1 is pink, 2 is brown, 0 is flat and -1 is blue.")
    low: Rate | None = Field(
        None, description="Cut off nearer to 0 Hz than this, like an 8th-order Butterworth filter."
    )
    high: Rate | None = Field(None, description="Cut off further from 0 Hz than this, likewise.")

    @model_validator(mode="after")
    def _band_is_open(self) -> Self:
        if self.low and self.high and self.low >= self.high:
            raise ValueError("`low` must be under `high`")
        return self

    def occupied(self, sample_rate: float) -> float:
        return sample_rate


@lru_cache(maxsize=8)
def _gains(n_samples: int, sample_rate: float, exponent: float, low: float | None, high: float | None) -> np.ndarray:
    frequency = np.abs(fft.fftfreq(n_samples, 1 / sample_rate))[1:]
    density = frequency**-exponent
    if low:
        density /= 1 + (low / frequency) ** (2 * ORDER)
    if high:
        density /= 1 + (frequency / high) ** (2 * ORDER)
    return np.sqrt(np.r_[0, density / density.mean()]).astype(np.float32)


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    size = max(n_samples, 2)
    spectrum = white_noise(size, rng) * _gains(size, sample_rate, params.exponent, params.low, params.high)
    return Clip.one_burst(fft.ifft(spectrum, norm="ortho")[:n_samples], sample_rate, bandwidth=sample_rate)
