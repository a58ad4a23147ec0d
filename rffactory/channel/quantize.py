"""A converter that rounds and clips I and Q, behind a gain control that follows the mean power."""

from typing import ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.core.clip import Clip
from rffactory.core.units import Decibels


class Params(ImpairmentParams):
    section: ClassVar[str] = "receiver"

    bits: int = Field(8, ge=1, le=24, description="Bits for each of I and Q.")
    headroom_db: Decibels = Field(12.0, description="Full scale over the RMS of I or Q.")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    values = np.ascontiguousarray(clip.iq).view(np.float32)
    half = 2 ** (params.bits - 1)
    step = np.float32(np.sqrt(np.mean(values**2)) * 10 ** (params.headroom_db / 20) / half)
    levels = np.clip(np.floor(values / step), -half, half - 1) + np.float32(0.5)
    return clip.with_iq((levels * step).view(clip.iq.dtype))
