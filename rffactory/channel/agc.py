"""Automatic gain control: a burst overshoots as it starts, and the noise swells after it."""

import math
from typing import ClassVar

from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.channel.common.kernels import as_iq, levelled
from rffactory.core.clip import Clip
from rffactory.core.units import Decibels, Duration
from rffactory.dsp.arrays import power_of


class Params(ImpairmentParams):
    section: ClassVar[str] = "receiver"

    time_constant: Duration | None = Field(None, description="Of its power detector. Default: 256 samples.")
    max_gain_db: Decibels = Field(20.0, ge=0, le=60, description="The most by which it lifts a quiet stretch.")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    """It aims at the example's mean power, and starts settled on the example's first time constant."""
    if (target := power_of(clip)) < 1e-30:
        return clip
    samples = 256 if params.time_constant is None else max(params.time_constant * clip.sample_rate, 1e-3)
    head = slice(min(math.ceil(samples), len(clip.iq)))
    first = power_of(Clip(clip.iq[head], clip.sample_rate, (), clip.on[head]))
    least = target / 10 ** (params.max_gain_db / 10)
    return clip.with_iq(levelled(as_iq(clip), -math.expm1(-1 / samples), first, target, least))
