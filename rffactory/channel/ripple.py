"""A passband that is not flat: a gain of random shape that repeats with frequency, and no change of phase."""

from typing import ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from rffactory.channel.base import ImpairmentParams
from rffactory.channel.common.kernels import as_iq, kernel
from rffactory.core.clip import Clip
from rffactory.core.units import Decibels, Rate, show
from rffactory.core.window import Window

HARMONICS = 3
_ANGLES = np.linspace(0, 2 * np.pi, 128, endpoint=False)[:, None] * np.arange(1, HARMONICS + 1)
_WAVES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=-1).reshape(len(_ANGLES), -1)


class Params(ImpairmentParams):
    in_any_radio: ClassVar[bool] = True

    depth_db: Decibels = Field(3.0, ge=0, le=20, description="From its lowest gain to its highest.")
    period: Rate | None = Field(
        None, description="It repeats in the nearest whole fraction of the sample rate to this. Default: a quarter."
    )

    def check(self, window: Window, section: str) -> None:
        if self.period and self.period < 0.999 * (least := 16 / window.duration):
            raise ValueError(f"so fine a ripple smears a burst out of its box. Raise `period` to {show(least, 'Hz')}")


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    spacing = 4 if params.period is None else min(max(round(clip.sample_rate / params.period), 1), len(clip.iq))
    weights = rng.standard_normal(2 * HARMONICS)
    if clip.iq.dtype.kind == "f":  # a real filter has the same gain at -f as at f
        weights[1::2] = 0
    return clip.with_iq(_echoed(as_iq(clip), _taps(weights, _WAVES, 10 ** (params.depth_db / 20)), spacing))


@kernel
def _taps(weights: np.ndarray, waves: np.ndarray, ratio: float) -> np.ndarray:
    """Of a filter whose gain is 1 plus the weighted `waves`, scaled so that its extremes are in that `ratio`."""
    lowest = highest = 0.0
    for wave in waves:
        gain = 0.0
        for k in range(2 * HARMONICS):
            gain += wave[k] * weights[k]
        lowest, highest = min(lowest, gain), max(highest, gain)
    taps, scale = np.ones(2 * HARMONICS + 1, np.complex64), (ratio - 1) / (highest - ratio * lowest) / 2
    for k in range(HARMONICS):
        late = complex(weights[2 * k], weights[2 * k + 1]) * scale
        taps[HARMONICS + 1 + k], taps[HARMONICS - 1 - k] = late, late.conjugate()
    return taps


@kernel
def _echoed(iq: np.ndarray, taps: np.ndarray, spacing: int) -> np.ndarray:
    """Filtered by `taps` that lie `spacing` samples apart, about the middle one. Each is its opposite's conjugate."""
    size, reach, index = 2 * len(iq), 2 * HARMONICS * spacing, np.uint64  # unsigned, so never counted from the end
    x, out, given = np.zeros(size + 2 * reach, np.float32), np.empty(size, np.float32), iq.view(np.float32)
    for k in range(size):
        x[index(reach + k)] = given[k]
    for n in range(len(iq)):
        at = reach + 2 * n
        i, q = x[index(at)], x[index(at + 1)]
        for k in range(1, HARMONICS + 1):
            tap, before, after = taps[HARMONICS + k], at - 2 * k * spacing, at + 2 * k * spacing
            i0, q0, i1, q1 = x[index(before)], x[index(before + 1)], x[index(after)], x[index(after + 1)]
            i += (i0 + i1) * tap.real - (q0 - q1) * tap.imag
            q += (q0 + q1) * tap.real + (i0 - i1) * tap.imag
        out[2 * n], out[2 * n + 1] = i, q
    return out.view(np.complex64)
