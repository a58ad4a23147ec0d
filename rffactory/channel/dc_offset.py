"""A constant added to the samples: a receiver's line at 0 Hz, or the carrier that a transmitter leaks while on."""

import cmath
import math
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.core.clip import Clip
from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.dsp.arrays import power_of

MOST_LEAK_DB = -3


class Params(ImpairmentParams):
    in_any_radio: ClassVar[bool] = True

    level_db: Decibels = Field(-20.0, le=60, description="Its power over the mean power of what it is added to.")
    phase_deg: float = Field(0.0, ge=-360, le=360, description="Its direction: 0 is along I, and 90 along Q.")

    def check(self, window: Window, section: str) -> None:
        if section != "receiver" and self.level_db > MOST_LEAK_DB:
            raise ValueError(f"a transmitter's leak counts as its signal. Keep `level_db` to {MOST_LEAK_DB} or under")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    dc = cmath.rect(math.sqrt(power_of(clip) * 10 ** (params.level_db / 10)), math.radians(params.phase_deg))
    if clip.iq.dtype.kind == "f":
        return clip.with_iq(clip.iq + math.copysign(abs(dc), dc.real))
    return clip.with_iq(clip.iq + dc if clip.on.all() else np.where(clip.on, clip.iq + dc, clip.iq))
