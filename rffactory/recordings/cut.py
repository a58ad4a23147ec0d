"""One window of a recording, as a clip at the recipe's rate."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rffactory.core.clip import Clip
from rffactory.core.window import Window
from rffactory.dsp.arrays import read_padded
from rffactory.dsp.bursts import Burst, Survey
from rffactory.dsp.clean import keep_bursts, keyed
from rffactory.dsp.resample import fill_band, resample
from rffactory.dsp.shift import shift_clip, shift_frequency
from rffactory.recordings.recording import Recording


@dataclass(frozen=True)
class Cut:
    """Samples count from the start of the recording, and frequencies from its centre."""

    start: int
    within: tuple[int, int]
    """The stretch of the recording that may be read; the rest is another split's."""
    bursts: list[Burst]
    centre_hz: float
    """The middle of the band that is kept, if the recording is wider than the recipe."""
    shift_hz: float
    """How far the recording's frequencies move in all."""
    clean: bool


def cut_clip(recording: Recording, found: Survey, cut: Cut, window: Window, rng: Generator) -> Clip:
    size = window.length_at(recording.sample_rate)
    stop = cut.start + size
    recorded = read_padded(recording, cut.start, stop, within=cut.within)

    def at_recipe_rate(iq: np.ndarray) -> np.ndarray:
        return resample(shift_frequency(iq, offset_hz=-cut.centre_hz, sample_rate=recording.sample_rate), window.length)

    first, last = max(cut.start, cut.within[0]), min(stop, cut.within[1])
    bursts = [b._replace(start=max(b.start, first) - cut.start, stop=min(b.stop, last) - cut.start) for b in cut.bursts]
    boxes = tuple(burst.box(recording.sample_rate).moved(by_hz=-cut.centre_hz) for burst in bursts)
    iq, on = None, np.ones(window.length, bool)
    if bursts:
        without_dc = recorded.copy()
        without_dc[first - cut.start : last - cut.start] -= np.complex64(found.dc)
        iq = at_recipe_rate(keep_bursts(without_dc, bursts, found.receiver_floor))
        on = keyed(iq, boxes, window.sample_rate)
        iq *= on
    if iq is None or not cut.clean:
        iq = at_recipe_rate(recorded)
        if size < window.length:
            iq += fill_band(size, window.length, noise_power=found.noise_power, rng=rng)
    return shift_clip(Clip(iq, window.sample_rate, boxes, on), cut.centre_hz + cut.shift_hz)
