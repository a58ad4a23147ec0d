"""A train of packets or slots, each made at its standard's own rate, delivered at any other."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import fft

from rffactory.core.clip import Box, Clip
from rffactory.dsp.pulse import low_pass, shape_symbols
from rffactory.dsp.resample import resample
from rffactory.signals.base import SignalParams

MARGIN = 64  # samples at each end, for the ringing of a change of rate to die away in
LONG = 200_000  # samples, past which an FFT outgrows the cache
DENOMINATORS = 2**12 * 3**2 * 5**3 * 7  # those of the ratios between usual rates all divide this


class FramedParams(SignalParams):
    aligned: bool = Field(False, description="Begin at the start of a frame, and not at a random point in the train.")


class Frame(NamedTuple):
    """`iq` is empty for a slot in which nothing is sent."""

    iq: np.ndarray
    band: tuple[float, float]
    idle: int
    """Samples of silence after it."""

    @property
    def length(self) -> int:
        return len(self.iq) + self.idle


def send(
    frame_at: Callable[[int], Frame],
    native_rate: float,
    *,
    aligned: bool,
    n_samples: int,
    sample_rate: float,
    rng: Generator,
) -> Clip:
    """Frames of equal power, numbered in order of time. Number 0 must not be empty: it is the one surely heard."""
    ratio = sample_rate / native_rate
    span = math.ceil(n_samples / ratio)
    native, on = np.zeros(span + 2 * MARGIN, np.complex64), np.zeros(n_samples, bool)
    boxes, n_on, reach = [], 0, 0.0
    for start, frame in _placed(frame_at, span, None if aligned else rng):
        stop, reach = start + len(frame.iq), max(reach, abs(frame.band[0]), abs(frame.band[1]))
        if (first := max(start, -MARGIN)) < (last := min(stop, span + MARGIN)):
            gain = (len(frame.iq) / float(np.vdot(frame.iq, frame.iq).real)) ** 0.5
            np.multiply(frame.iq[first - start : last - start], gain, out=native[MARGIN + first : MARGIN + last])
        if (first := max(round(start * ratio), 0)) < (last := min(round(stop * ratio), n_samples)):
            on[first:last], n_on = True, n_on + last - first
            boxes.append(Box(first / sample_rate, last / sample_rate, *frame.band))
    iq = native[MARGIN : MARGIN + span] if ratio == 1 else _at_rate(native, ratio, n_samples, reach / native_rate)
    if n_on < n_samples:
        iq[~on] = 0
    return Clip(iq, sample_rate, tuple(sorted(boxes)), on)


def _at_rate(native: np.ndarray, ratio: float, n_samples: int, reach: float) -> np.ndarray:
    """What lies between the margins. By FFT, unless that would be slow and there is room for a filter's edge."""
    room = min(ratio, 1) - 2 * reach
    if room > 0.1 and not _suits_fft(ratio, len(native)):
        half = max(math.ceil(2.1 / room), 4)
        return shape_symbols(
            native[MARGIN + 1 - half :], low_pass(min(ratio, 1), half), n_samples=n_samples, step=1 / ratio
        )
    circle = np.zeros(size := _whole_at(ratio, len(native)), np.complex64)
    circle[: len(native) - MARGIN], circle[-MARGIN:] = native[MARGIN:], native[:MARGIN]
    return resample(circle, round(size * ratio))[:n_samples]


def _suits_fft(ratio: float, least: int) -> bool:
    if abs(math.remainder(ratio * DENOMINATORS, 1)) > 1e-4:
        return False
    size = _whole_at(ratio, least)
    return (n_out := round(size * ratio)) <= LONG and fft.next_fast_len(n_out) == n_out


@lru_cache(maxsize=64)
def _whole_at(ratio: float, least: int) -> int:
    """A length of `least` or more that is whole at both rates, or as nearly so as twice that length allows."""
    step = Fraction(ratio).limit_denominator(least).denominator
    return step * fft.next_fast_len(math.ceil(least / step))


def _placed(frame_at: Callable[[int], Frame], span: int, rng: Generator | None) -> Iterator[tuple[int, Frame]]:
    """Each frame with its first sample. With `rng`, frame 0 lies anywhere if it is short, or else over the middle."""
    sure, start = frame_at(0), 0
    if rng:
        room = min(len(sure.iq), span // 2)
        start = int(rng.integers(room, span - room + 1) - rng.integers(len(sure.iq)))
    yield start, sure
    after, end = 1, start + sure.length
    while end < span + MARGIN:
        frame = frame_at(after)
        yield end, frame
        after, end = after + 1, end + frame.length
    before = -1
    while rng and start > -MARGIN:
        frame = frame_at(before)
        before, start = before - 1, start - frame.length
        yield start, frame
