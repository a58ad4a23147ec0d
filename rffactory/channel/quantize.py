"""A converter that rounds and clips I and Q, behind a gain control that follows the mean power."""

import math
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.channel.common.kernels import kernel
from rffactory.core.clip import Clip
from rffactory.core.units import Decibels
from rffactory.dsp.arrays import energy


class Params(ImpairmentParams):
    section: ClassVar[str] = "receiver"

    bits: int = Field(8, ge=1, le=24, description="Bits for each of I and Q.")
    headroom_db: Decibels = Field(12.0, description="Full scale over the RMS of I or Q.")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    values = np.ascontiguousarray(clip.iq).view(np.float32)
    half = 2 ** (params.bits - 1)
    step = np.float32(math.sqrt(energy(values) / len(values)) * 10 ** (params.headroom_db / 20) / half)
    return clip.with_iq(_rounded(values, step, np.float32(half)).view(clip.iq.dtype)) if step else clip


@kernel
def _rounded(values: np.ndarray, step: np.float32, half: np.float32) -> np.ndarray:
    """To the middle of one of 2·`half` steps."""
    out = np.empty_like(values)
    for k in range(len(values)):
        out[k] = (min(max(np.floor(values[k] / step), -half), half - np.float32(1)) + np.float32(0.5)) * step
    return out
