"""A sample clock that differs between transmitter and receiver, and may drift, and so stretches the signal in time."""

import math

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.channel.common.kernels import as_iq, kernel
from rffactory.core.clip import Box, Clip
from rffactory.core.window import Window

TAPS, PHASES = 32, 1024
MAX_PPM = 1e5
_PLACES = np.arange(TAPS) - (TAPS // 2 - 1) - np.arange(PHASES + 1)[:, None] / PHASES
_FILTERS = (np.sinc(_PLACES) * np.i0(7 * np.sqrt(1 - (2 * _PLACES / TAPS) ** 2)) / np.i0(7)).astype(np.float32)


class Params(ImpairmentParams):
    ppm: float = Field(
        20.0, ge=-MAX_PPM, le=MAX_PPM, description="How fast the transmitter's clock is, in parts per million."
    )
    ppm_per_s: float = Field(
        0.0, ge=-1e12, le=1e12, description="How fast that rises, through its value at the middle."
    )

    def check(self, window: Window, section: str) -> None:
        if abs(self.ppm_per_s) > (most := MAX_PPM / window.duration):
            raise ValueError(f"the clock would drift by over 10% in an example. Keep `ppm_per_s` within ±{most:.3g}")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    """About the middle of the example. Only the baseband scales: for the carrier, add a `frequency_offset`."""
    size, rate, speed, drift = len(clip.iq), clip.sample_rate, 1 + params.ppm * 1e-6, params.ppm_per_s * 1e-6
    middle, boxes = size // 2 / rate, []

    def heard_at(sent: float) -> float:
        time = 2 * (sent - middle) / (speed + math.sqrt(max(speed**2 + 2 * drift * (sent - middle), 0))) + middle
        return min(max(time, 0), size / rate)

    for box in clip.boxes:
        if (start := heard_at(box.start_s)) < (end := heard_at(box.end_s)):
            first, last = speed + drift * (start - middle), speed + drift * (end - middle)
            low, high = min(first * box.low_hz, last * box.low_hz), max(first * box.high_hz, last * box.high_hz)
            boxes.append(Box(start, end, low, high))
    iq, on = _resampled(as_iq(clip), np.ascontiguousarray(clip.on), speed, drift / rate, _FILTERS)
    return Clip(iq, rate, tuple(boxes), on)


@kernel
def _resampled(
    iq: np.ndarray, on: np.ndarray, speed: float, drift: float, filters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A clock is nearly right, so long runs of samples share a filter, and are filtered in vectors of 8 floats."""
    size, middle, index = len(iq), len(iq) // 2, np.uint64  # an unsigned index is never counted from the end
    padded, out = np.empty(2 * size + 5 * TAPS, np.float32), np.empty(2 * size + 8, np.float32)
    padded[: 2 * TAPS] = padded[2 * (TAPS + size) :] = 0
    given, inside, leads = iq.view(np.float32), padded[2 * TAPS :], np.empty(size)
    for k in range(2 * size):
        inside[k] = given[k]
    for k in range(size):
        time = np.float64(np.int32(k - middle))
        leads[k] = np.rint(time * (speed - 1 + time * (drift / 2)) * PHASES)
    keyed, start = np.zeros(size, np.bool_), 0
    while start < size:
        lead, stop = leads[index(start)], start + 1
        # The leads lie on a parabola, so three that are equal have no others between them.
        while stop + 32 < size and leads[index(stop + 15)] == lead == leads[index(stop + 31)]:
            stop += 32
        while stop < size and leads[index(stop)] == lead:
            stop += 1
        whole, phase = divmod(int(lead), PHASES)
        first, last = max(start, -whole - TAPS // 2 - 1), min(stop, size - whole + TAPS // 2)
        source, target = index(2 * (first + whole) + TAPS + 2), index(2 * first)
        for eight in range(0, TAPS, 8):  # as many taps as stay in the processor's registers
            taps, at = filters[phase, eight : eight + 8], source + index(2 * eight)
            for k in range((2 * (last - first) + 7) // 8 * 8):  # the next run overwrites what is over
                total = out[target + index(k)] if eight else np.float32(0)
                for tap in range(8):
                    total += padded[at + index(k) + index(2 * tap)] * taps[tap]
                out[target + index(k)] = total
        for k in range(2 * start, 2 * min(first, stop)):
            out[index(k)] = 0
        for k in range(2 * max(last, start), 2 * stop):
            out[index(k)] = 0
        nearest = whole + (2 * phase > PHASES)
        for k in range(max(start, -nearest), min(stop, size - nearest)):
            keyed[index(k)] = on[index(k + nearest)]
        start = stop
    return out[: 2 * size].view(np.complex64), keyed
