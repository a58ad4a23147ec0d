"""A free-running oscillator: its phase takes a random walk, which gives a carrier a Lorentzian line."""

import math
from statistics import NormalDist
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams, refuse_real, widened
from rffactory.channel.common.kernels import as_iq, wandered
from rffactory.core.clip import Clip
from rffactory.core.units import Hertz, show
from rffactory.core.window import Window

# Picking among the normal law's quantiles takes a tenth of the time of drawing from it.
# They are whole numbers, since a running sum of those is several times quicker.
_STEPS = np.array([round(NormalDist(0, 1000).inv_cdf((place + 0.5) / 4096)) for place in range(4096)], np.int16)
_DEVIATION = float(_STEPS.std())
REACH = 5  # linewidths on each side hold 94% of the line


class Params(ImpairmentParams):
    in_any_radio: ClassVar[bool] = True
    is_noise: ClassVar[bool] = True

    linewidth: Annotated[Hertz, Field(ge=0)] | None = Field(
        None, description="The line's full width at half power. Default: 1/100,000 of the sample rate."
    )

    def check(self, window: Window, section: str) -> None:
        refuse_real(window, section)
        if section == "receiver" and (self.linewidth or 0) > (most := window.sample_rate / 1000):
            raise ValueError(
                f"a `linewidth` over {show(most, 'Hz')} would spread the bursts out of their boxes. "
                "Move it to `channel`, where the boxes follow"
            )


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    rate = clip.sample_rate
    linewidth = 1e-5 * rate if params.linewidth is None else params.linewidth
    picks = rng.bit_generator.random_raw(len(clip.iq) // 4 + 1).view(np.uint16)
    iq = wandered(as_iq(clip), picks, _STEPS, math.sqrt(linewidth / rate / (2 * math.pi)) / _DEVIATION)
    return Clip(iq, rate, widened(clip.boxes, REACH * linewidth), clip.on)
