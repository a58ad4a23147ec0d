"""Any burst signal as a frequency hopper."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from rffactory.core.clip import Box, Clip, as_clip
from rffactory.core.registry import SIGNALS
from rffactory.core.window import Window
from rffactory.dsp.hopping import hop_cycle
from rffactory.dsp.mix import at_power
from rffactory.dsp.resample import heard_at
from rffactory.dsp.shift import shift_frequency

if TYPE_CHECKING:
    from rffactory.signals.base import SignalParams

Placed = tuple[float, float, float, float]
"""A burst's start and length in seconds, its place in Hz, and its amplitude."""


def check_hopping(params: "SignalParams", carrier: float, window: Window) -> None:
    if not (params.hop_spacing and params.period and params.duration):
        raise ValueError("a hopper needs `hop_spacing`, `period` and `duration`")
    if not (np.abs(_channels(params, carrier)) < window.sample_rate / 2).any():
        raise ValueError(
            "none of its channels is in the band. `frequency` is their middle, as an offset from the centre"
        )
    start = params.start or 0
    if start >= window.duration and not -params.duration < start - params.period < window.duration:
        raise ValueError("with this `start`, no burst falls in an example. Leave it out")
    if params.reply and params.duration + params.reply_after + params.reply > params.period:
        raise ValueError("a burst, the wait and the `reply` are together longer than `period`")


def _channels(params: "SignalParams", carrier: float) -> np.ndarray:
    return carrier + (np.arange(params.hop_channels) - (params.hop_channels - 1) / 2) * (params.hop_spacing or 0)


def hopping_start(duration: float, period: float, window: Window, rng: Generator) -> float:
    """Anywhere in a period, provided that the window holds half a burst, or else is half filled by one."""
    least = min(duration, window.duration) / 2
    return float(rng.uniform(least - duration, min(window.duration - least, period + least - duration)) % period)


def hops_of(params: "SignalParams", window: Window, rng: Generator) -> list[Placed]:
    """The bursts and their replies. The cycle is entered so that the window holds half of a burst that is in band."""
    assert params.period and params.duration and params.start is not None and params.frequency is not None
    starts = np.arange(params.start - params.period, window.duration, params.period)
    held = np.minimum(starts + params.duration, window.duration) - np.maximum(starts, 0)
    halves = np.flatnonzero(held >= min(params.duration / 2, held.max()))
    channels, fitting = _channels(params, params.frequency), np.zeros(0, int)
    while not len(fitting):  # a unit may have picked no channel in the band
        visited = hop_cycle(params.hop_order, params.hop_channels, params.hop_used, rng)
        cycle = channels[visited].repeat(params.hop_every)
        inside = np.flatnonzero(np.abs(cycle) < window.sample_rate / 2)
        fitting = np.unique((inside[:, None] - halves[: len(cycle)]) % len(cycle))
    places = cycle[(rng.choice(fitting) + np.arange(len(starts))) % len(cycle)]
    gains = 10 ** (rng.normal(0, params.hop_level_db, len(starts)) / 20)
    bursts = [(start, params.duration, place, gain) for start, place, gain in zip(starts, places, gains, strict=True)]
    if reply := params.reply:
        later, level = params.duration + params.reply_after, 10 ** (params.reply_db / 20)
        bursts += [(start + later, reply, place, gain * level) for start, _, place, gain in bursts]
    return sorted(bursts)


def add_bursts(kind: str, params: "SignalParams", bursts: list[Placed], clip: Clip, rng: Generator) -> list[Box]:
    """Add to a clip's samples and its `on` whatever of each burst lies in its time and band. Returns their boxes."""
    rate, half, boxes = clip.sample_rate, params.occupied(clip.sample_rate) / 2, []
    for start_s, lasts_s, place, gain in bursts:
        start, stop = round(start_s * rate), min(round((start_s + lasts_s) * rate), len(clip.iq))
        middle = place + params.middle
        if stop <= max(start, 0) or abs(middle) - half >= rate / 2:
            continue
        faster = max(math.ceil(2 * (half + abs(params.middle)) / rate), 1)
        burst = SIGNALS[kind].generate(params, n_samples=(stop - start) * faster, sample_rate=rate * faster, rng=rng)
        burst = as_clip(burst, (stop - start) * faster, kind)
        iq, phase = at_power(burst, gain**2).iq, rng.uniform(0, 2 * np.pi)
        if faster > 1 or abs(middle) + half > rate / 2:
            iq = heard_at(iq, rate * faster, rate, place) * np.complex64(np.exp(1j * phase))
        else:
            iq = shift_frequency(iq, offset_hz=place, sample_rate=rate, phase=phase)
        first = max(start, 0)
        clip.iq[first:stop] += iq[first - start :]
        # A sliver of a burst from beyond the edge does not count towards the power.
        clip.on[first:stop] |= burst.on[::faster][first - start :] & (abs(middle) < rate / 2)
        boxes.append(Box(first / rate, stop / rate, max(middle - half, -rate / 2), min(middle + half, rate / 2)))
    return boxes
