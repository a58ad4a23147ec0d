"""ITS-G5: IEEE 802.11p packets of random bytes in a 10 MHz channel, fully coded."""

from typing import Annotated

from numpy.random import Generator
from pydantic import Field

from rffactory.core.clip import Clip
from rffactory.core.units import Seconds, among
from rffactory.signals.standards.frames import FramedParams, send
from rffactory.signals.standards.ieee80211 import OCCUPIED, modes_by_rate, random_frame

CHANNEL = 10e6
MODES = modes_by_rate(CHANNEL)


class Params(FramedParams):
    data_rate: Annotated[float, among(MODES)] = Field(6.0, description="In Mb/s: 3, 4.5, 6, 9, 12, 18, 24 or 27.")
    payload: int = Field(300, ge=1, le=4095, description="Bytes in a packet.")
    gap: Seconds = Field(100e-6, description="The mean silence between packets. Each is from none to twice that.")

    def occupied(self, sample_rate: float) -> float:
        return OCCUPIED * CHANNEL


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    mode = MODES[params.data_rate]
    return send(
        lambda _: random_frame(mode, payload=params.payload, gap_s=params.gap, channel_width=CHANNEL, rng=rng),
        CHANNEL,
        aligned=params.aligned,
        n_samples=n_samples,
        sample_rate=sample_rate,
        rng=rng,
    )
