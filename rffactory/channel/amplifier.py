"""An amplifier that compresses its peaks and turns their phase, and so makes intermodulation products."""

from typing import ClassVar

from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.channel.common.kernels import as_iq, compressed
from rffactory.core.clip import Clip
from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.dsp.arrays import power_of

ONE_DB = 10**0.1


class Params(ImpairmentParams):
    in_any_radio: ClassVar[bool] = True

    backoff_db: Decibels = Field(
        0.0, ge=-30, le=100, description="How far the mean input power is under the 1 dB compression point."
    )
    phase_deg: float = Field(0.0, ge=-20, le=20, description="How far the phase has turned at that point (AM to PM).")

    def check(self, window: Window, section: str) -> None:
        if window.real and section == "receiver" and self.phase_deg:
            raise ValueError("the receiver of a `real` recipe has no phase to turn. Take out `phase_deg`")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    """With u the power over that of saturation, the gain is 1/√(1 + u) and the turn goes as u/(1 + u)."""
    if (power := power_of(clip)) < 1e-30:
        return clip
    saturation = power * 10 ** (params.backoff_db / 10) / (ONE_DB - 1)
    return clip.with_iq(compressed(as_iq(clip), saturation, params.phase_deg / 360 / (1 - 1 / ONE_DB)))
