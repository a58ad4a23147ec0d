"""Multipath with Doppler: a tapped delay line, with a standard's profile and a mean power gain of 1."""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import BeforeValidator, Field
from scipy import fft

from rffactory.channel.base import ImpairmentParams, widened
from rffactory.channel.common.kernels import as_iq, ramped, rays_at, swept
from rffactory.core.clip import Clip
from rffactory.core.settings import fold
from rffactory.core.units import Hertz

RAYS = 32
STEP = 0.05  # radians that a ray may turn between two computed gains; a straight line is then right to 3e-4
MARGIN = 64
MOST_DELAY = 2**16  # samples; an echo that is later than this and than the whole example is left out
TOGETHER = 4  # transforms that SciPy does in one pass


@dataclass(frozen=True)
class Profile:
    delays_ns: tuple[float, ...]
    powers_db: tuple[float, ...]
    dopplers: tuple[float, ...] | float
    """One figure gives every tap Jakes's spectrum. With one each, a tap has the half of it on that side of 0 Hz."""

    @cached_property
    def doppler(self) -> float:
        return float(np.abs(self.dopplers).max())

    @cached_property
    def shares(self) -> np.ndarray:
        """(taps, 1): each one's part of the largest Doppler shift."""
        return np.broadcast_to(self.dopplers, len(self.delays_ns))[:, None] / self.doppler

    @cached_property
    def amplitudes(self) -> np.ndarray:
        """(taps, 1), for a power of 1 in all."""
        powers = 10 ** (np.array(self.powers_db) / 10)
        return np.sqrt(powers / powers.sum(), dtype=np.float32)[:, None]


PROFILES = {
    # The vehicle-to-vehicle models of IEEE 802.11 and ETSI, whose first tap is steady.
    "rural_los": Profile((0, 83, 183), (0, -14, -17), (0, 492, -295)),
    "urban_approaching_los": Profile((0, 117, 183, 333), (0, -8, -10, -15), (0, 236, -157, 492)),
    "street_crossing_nlos": Profile((0, 267, 400, 533), (0, -3, -5, -10), (0, 295, -98, 591)),
    "highway_los": Profile((0, 100, 167, 500), (0, -10, -15, -20), (0, 689, -492, 886)),
    "highway_nlos": Profile((0, 200, 433, 700), (0, -2, -5, -7), (0, 689, -492, 886)),
    # TS 36.104 annex B.2.
    "epa": Profile((0, 30, 70, 90, 110, 190, 410), (0, -1, -2, -3, -8, -17.2, -20.8), 5),
    "eva": Profile(
        (0, 30, 150, 310, 370, 710, 1090, 1730, 2510), (0, -1.5, -1.4, -3.6, -0.6, -9.1, -7, -12, -16.9), 70
    ),
    "etu": Profile((0, 50, 120, 200, 230, 500, 1600, 2300, 5000), (-1, -1, -1, 0, 0, 0, -3, -5, -7), 300),
}
Name = Literal[
    "rural_los", "urban_approaching_los", "street_crossing_nlos", "highway_los", "highway_nlos", "epa", "eva", "etu"
]


class Params(ImpairmentParams):
    profile: Annotated[Name, BeforeValidator(fold)] = Field("eva", description=f"One of {', '.join(PROFILES)}.")
    doppler: Annotated[Hertz, Field(ge=0, le=1e5)] | None = Field(
        None, description="The largest Doppler shift. Default: the profile's; 5, 70 and 300 Hz for epa, eva and etu."
    )


def tap_gains(params: Params, times_s: np.ndarray, rng: Generator) -> np.ndarray:
    """(taps, times): each a sum of rays from random directions."""
    profile = PROFILES[params.profile]
    one_sided = isinstance(profile.dopplers, tuple)
    directions, phases = rng.random((2, len(profile.delays_ns), RAYS))
    shifts = np.cos(directions * (np.pi / 2 if one_sided else np.pi)) * (_doppler(params) * profile.shares)
    gains = np.array([rays_at(times_s, *rays) for rays in zip(shifts, phases, strict=True)])
    if one_sided:
        gains[0] = cmath.rect(math.sqrt(RAYS), 2 * math.pi * phases[0, 0])
    return gains * (profile.amplitudes / math.sqrt(RAYS))


def _doppler(params: Params) -> float:
    return PROFILES[params.profile].doppler if params.doppler is None else params.doppler


def samples_between_gains(doppler: float, sample_rate: float, n_samples: int) -> int:
    return int(min(max(STEP * sample_rate / (2 * np.pi * doppler + 1e-9), 1), n_samples))


def _delayed(spectrum: np.ndarray, delay: float) -> np.ndarray:
    size, above = len(spectrum), (len(spectrum) + 1) // 2
    turned = swept(spectrum, 0.0, -delay / size, 0.0)
    turned[above:] *= cmath.rect(1, 2 * math.pi * delay)  # these are the frequencies under 0 Hz
    return turned


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    n_samples, rate, doppler = len(clip.iq), clip.sample_rate, _doppler(params)
    step = samples_between_gains(doppler, rate, n_samples)
    gains = tap_gains(params, np.arange(math.ceil(n_samples / step) + 1) * step / rate, rng)
    delays = [delay_ns * 1e-9 * rate for delay_ns in PROFILES[params.profile].delays_ns]
    # With no factor over 5, as a real transform's length has, it is quicker.
    size = fft.next_fast_len(n_samples + min(math.ceil(delays[-1]), max(n_samples, MOST_DELAY)) + MARGIN, real=True)
    out, spectrum = ramped(as_iq(clip), gains[0], step), fft.fft(as_iq(clip), size)  # the first tap has no delay
    echoes = [tap for tap in range(1, len(delays)) if delays[tap] < size - n_samples]
    for first in range(0, len(echoes), TOGETHER):
        taps = echoes[first : first + TOGETHER]
        turned = np.array([_delayed(spectrum, delays[tap]) for tap in taps])
        for tap, iq in zip(taps, fft.ifft(turned, overwrite_x=True), strict=True):
            out += ramped(iq[:n_samples], gains[tap], step)
    boxes = tuple(box._replace(end_s=min(box.end_s + delays[-1] / rate, n_samples / rate)) for box in clip.boxes)
    return Clip(out, rate, widened(boxes, doppler), clip.on)
