"""A train of packets or slots, each made at its standard's own rate, delivered at any other."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.random import Generator
from pydantic import Field
from scipy import fft

from rffactory.core.clip import Box, Clip
from rffactory.dsp.mix import unit_power
from rffactory.dsp.resample import resample
from rffactory.signals.base import SignalParams

MARGIN = 64  # samples at each end, for the ringing of a change of rate to die away in


class FramedParams(SignalParams):
    aligned: bool = Field(False, description="Begin at the start of a frame, and not at a random point in the train.")


@dataclass(frozen=True)
class Frame:
    """`iq` is empty for a slot in which nothing is sent."""

    iq: np.ndarray
    band: tuple[float, float]
    idle: int
    """Samples of silence after it."""

    def __len__(self) -> int:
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
    native = np.zeros(_whole_at(ratio, span + 2 * MARGIN), np.complex64)
    on, boxes = np.zeros(n_samples, bool), []
    for start, frame in sorted(_placed(frame_at, span, None if aligned else rng), key=lambda pair: pair[0]):
        stop = start + len(frame.iq)
        # What comes before the start goes to the far end, since resampling is circular.
        places = np.arange(max(start, -MARGIN), min(stop, span + MARGIN))
        if len(places):
            native[places] = unit_power(frame.iq)[places - start]
        first, last = (min(max(round(edge * ratio), 0), n_samples) for edge in (start, stop))
        if first < last:
            on[first:last] = True
            boxes.append(Box(first / sample_rate, last / sample_rate, *frame.band))
    return Clip(resample(native, round(len(native) * ratio))[:n_samples] * on, sample_rate, tuple(boxes), on)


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
    number, end = 0, start + len(sure)
    while end < span + MARGIN:
        yield end, (frame := frame_at(number := number + 1))
        end += len(frame)
    number = 0
    while rng and start > -MARGIN:
        frame = frame_at(number := number - 1)
        yield (start := start - len(frame)), frame
