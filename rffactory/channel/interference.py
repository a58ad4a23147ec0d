"""Another transmitter, of QPSK, on the signal's channel or beside it. It has no box, and is no part of the SNR."""

from typing import ClassVar

from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams, check_in_band
from rffactory.channel.common.adding import added
from rffactory.channel.common.kernels import as_iq, swept
from rffactory.core.clip import Clip
from rffactory.core.units import Decibels, Hertz, Rate
from rffactory.core.window import Window
from rffactory.dsp.arrays import power_of
from rffactory.signals.psk import Params as Psk
from rffactory.signals.psk import generate as psk

ROLLOFF = 0.25


class Params(ImpairmentParams):
    section: ClassVar[str] = "receiver"
    from_signal: ClassVar[str | None] = "offset"

    level_db: Decibels = Field(-10.0, le=60, description="Its power over the mean power of signal plus noise.")
    frequency: Hertz | None = Field(None, description="Its offset from the centre. Default: the middle of the band.")
    offset: Hertz | None = Field(
        None, description="In place of `frequency`, its offset from the first signal's carrier: 0 is co-channel."
    )
    bandwidth: Rate | None = Field(None, description="From edge to edge. Default: an eighth of the sample rate.")

    def check(self, window: Window, section: str) -> None:
        if self.frequency is not None and self.offset is not None:
            raise ValueError("has both `frequency` and `offset`. Keep one")
        check_in_band(abs(self.frequency or self.offset or 0) + (self.bandwidth or window.sample_rate / 8) / 2, window)


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    """Given an `offset`, the table has worked out its `frequency`."""
    rate = clip.sample_rate
    middle = rate / 4 if clip.iq.dtype.kind == "f" else 0.0
    frequency = middle + (params.offset or 0) if params.frequency is None else params.frequency
    symbol_rate = min(params.bandwidth or rate / 8, rate) / (1 + ROLLOFF)
    sender = Psk.model_construct(symbol_rate=symbol_rate, order=4, rolloff=ROLLOFF)
    other = psk(sender, n_samples=len(clip.iq), sample_rate=rate, rng=rng)
    return added(clip, swept(as_iq(other), rng.random(), frequency / rate, 0.0), params.level_db, power_of(other))
