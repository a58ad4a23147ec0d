"""DJI's OFDM bursts at 15 kHz, with their Zadoff-Chu symbols: DroneID, and OcuSync 2's video and control links."""

from typing import Annotated, Literal, NamedTuple

from numpy.random import Generator
from pydantic import BeforeValidator, Field

from rffactory.core.clip import Clip
from rffactory.core.settings import fold
from rffactory.dsp.coding import zadoff_chu
from rffactory.dsp.ofdm import ofdm
from rffactory.signals.base import SignalParams
from rffactory.signals.cores.symbols import random_qam
from rffactory.signals.standards.frames import Frame, send

SPACING = 15e3


class Layout(NamedTuple):
    subcarriers: int
    """With the empty one at the carrier."""
    n_fft: int
    prefixes: tuple[int, ...]
    roots: dict[int, int]
    """Of each Zadoff-Chu symbol. Only DroneID's are known; the others are stand-ins."""


_VIDEO = (80, *[72] * 6, 80, *[72] * 6, 80)
LAYOUTS = {
    "droneid": Layout(601, 1024, (80, *[72] * 7, 80), {3: 600, 5: 147}),
    "video_10": Layout(601, 1024, _VIDEO, {0: 29, 7: 29, 14: 29}),
    "video_20": Layout(1201, 2048, tuple(2 * prefix for prefix in _VIDEO), {0: 29, 7: 29, 14: 29}),
    "control": Layout(73, 1024, (80, *[72] * 5, 80), {0: 29, 6: 29}),
}


class Params(SignalParams):
    link: Annotated[Literal["droneid", "video_10", "video_20", "control"], BeforeValidator(fold)] = Field(
        "droneid", description="droneid (a frame is 643 µs), video_10, video_20 (1.07 ms) or control (501 µs)."
    )

    def occupied(self, sample_rate: float) -> float:
        return LAYOUTS[self.link].subcarriers * SPACING


def generate(params: Params, *, n_samples: int, sample_rate: float, rng: Generator) -> Clip:
    layout, half = LAYOUTS[params.link], params.occupied(sample_rate) / 2

    def frame_at(number: int) -> Frame:
        grid = random_qam(4, (len(layout.prefixes), layout.subcarriers), rng)
        for symbol, root in layout.roots.items():
            grid[symbol] = zadoff_chu(root, layout.subcarriers)
        grid[:, layout.subcarriers // 2] = 0
        return Frame(ofdm(grid, n_fft=layout.n_fft, prefixes=layout.prefixes), (-half, half), 0)

    return send(frame_at, layout.n_fft * SPACING, aligned=True, n_samples=n_samples, sample_rate=sample_rate, rng=rng)
