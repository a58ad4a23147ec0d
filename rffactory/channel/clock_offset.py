"""A sample clock that differs between transmitter and receiver, and so stretches the signal in time."""

from dataclasses import replace

import numba
import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.core.clip import Box, Clip

TAPS, PHASES = 32, 1024
_PLACES = np.arange(TAPS) - (TAPS // 2 - 1) - np.arange(PHASES + 1)[:, None] / PHASES
_FILTERS = (np.sinc(_PLACES) * np.i0(7 * np.sqrt(1 - (2 * _PLACES / TAPS) ** 2)) / np.i0(7)).astype(np.float32)


class Params(ImpairmentParams):
    ppm: float = Field(ge=-1e5, le=1e5, description="How fast the transmitter's clock is, in parts per million.")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    """About the middle of the example. Only the baseband scales: for the carrier, add a `frequency_offset`."""
    size, speed = len(clip.iq), 1 + params.ppm * 1e-6
    places, lasts = (np.arange(size) - size // 2) * speed + size // 2, size / clip.sample_rate
    middle = size // 2 / clip.sample_rate
    boxes = [
        Box(
            *(min(max((time - middle) / speed + middle, 0), lasts) for time in box[:2]), *(speed * hz for hz in box[2:])
        )
        for box in clip.boxes
    ]
    nearest = places.round().astype(int)
    on = clip.on[nearest.clip(0, size - 1)] & (nearest >= 0) & (nearest < size)
    iq = _resampled(np.pad(clip.iq, TAPS), places + TAPS, _FILTERS)
    return replace(clip, iq=iq, boxes=tuple(box for box in boxes if box.end_s > box.start_s), on=on)


@numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _resampled(padded: np.ndarray, places: np.ndarray, filters: np.ndarray) -> np.ndarray:
    out = np.zeros(len(places), padded.dtype)
    for k in range(len(places)):
        first = int(np.floor(places[k])) - (TAPS // 2 - 1)
        if 0 <= first <= len(padded) - TAPS:
            taps, own, total = filters[round(places[k] % 1 * PHASES)], padded[first : first + TAPS], out[k]
            for tap in range(TAPS):
                total += own[tap] * taps[tap]
            out[k] = total
    return out
