"""I and Q each cut off at a full scale, which follows the mean power."""

import math
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.core.clip import Clip
from rffactory.core.units import Decibels
from rffactory.dsp.arrays import power_of


class Params(ImpairmentParams):
    in_any_radio: ClassVar[bool] = True

    headroom_db: Decibels = Field(3.0, ge=-60, le=100, description="Full scale over the RMS of I or Q.")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    values = np.ascontiguousarray(clip.iq).view(np.float32)
    full = math.sqrt(power_of(clip) * len(clip.iq) / len(values)) * 10 ** (params.headroom_db / 20)
    return clip.with_iq(values.clip(-full, full).view(clip.iq.dtype))
