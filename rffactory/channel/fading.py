"""Multipath with Doppler: a tapped delay line, with a standard's profile and a mean power gain of 1."""

import math
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import BeforeValidator, Field
from scipy import fft

from rffactory.channel.base import ImpairmentParams
from rffactory.core.clip import Clip
from rffactory.core.settings import fold
from rffactory.core.units import Hertz
from rffactory.dsp.shift import shift_frequency

RAYS = 32
STEP = 0.05  # radians that a ray may turn between two computed gains; a straight line is then right to 3e-4
MARGIN = 64


class Profile(NamedTuple):
    delays_ns: tuple[float, ...]
    powers_db: tuple[float, ...]
    dopplers: tuple[float, ...] | float
    """One figure gives every tap Jakes's spectrum. With one each, a tap has the half of it on that side of 0 Hz."""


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
    profile: Annotated[Name, BeforeValidator(fold)] = Field(description=f"One of {', '.join(PROFILES)}.")
    doppler: Annotated[Hertz, Field(ge=0, le=1e5)] | None = Field(
        None, description="The largest Doppler shift. Default: the profile's; 5, 70 and 300 Hz for epa, eva and etu."
    )


def tap_gains(params: Params, times_s: np.ndarray, rng: Generator) -> np.ndarray:
    """(taps, times): each a sum of rays from random directions."""
    profile = PROFILES[params.profile]
    powers, half = 10 ** (np.array(profile.powers_db) / 10), isinstance(profile.dopplers, tuple)
    shares = np.broadcast_to(profile.dopplers, powers.shape) / np.abs(profile.dopplers).max()
    directions, phases = rng.uniform(-np.pi, np.pi, (2, len(powers), RAYS))
    shifts = _doppler(params) * shares[:, None] * np.cos(directions / 2 if half else directions)
    gains = np.exp(1j * (2 * np.pi * shifts[..., None] * times_s + phases[..., None])).sum(axis=1) / math.sqrt(RAYS)
    if half:
        gains[0] = np.exp(1j * phases[0, 0])
    return gains * np.sqrt(powers / powers.sum())[:, None]


def _doppler(params: Params) -> float:
    return float(np.abs(PROFILES[params.profile].dopplers).max()) if params.doppler is None else params.doppler


def apply(params: Params, clip: Clip, *, rng: Generator) -> Clip:
    n_samples, rate, doppler = len(clip.iq), clip.sample_rate, _doppler(params)
    step = int(np.clip(STEP * rate / (2 * np.pi * doppler + 1e-9), 1, n_samples))
    pieces, ramp = math.ceil(n_samples / step), np.arange(step, dtype=np.float32) / step
    gains = tap_gains(params, np.arange(pieces + 1) * step / rate, rng).astype(np.complex64)
    delays = np.array(PROFILES[params.profile].delays_ns) * 1e-9 * rate
    size = fft.next_fast_len(n_samples + math.ceil(delays[-1]) + MARGIN)
    spectrum, out = fft.fftshift(fft.fft(clip.iq, size)), np.zeros(n_samples, np.complex64)
    for gain, delay in zip(gains, delays.tolist(), strict=True):
        turned = shift_frequency(
            spectrum, offset_hz=-delay, sample_rate=size, phase=2 * np.pi * delay * (size // 2) / size
        )
        between = gain[:-1, None] + np.diff(gain)[:, None] * ramp
        out += fft.ifft(fft.ifftshift(turned), overwrite_x=True)[:n_samples] * between.ravel()[:n_samples]
    boxes = tuple(
        box._replace(
            end_s=min(box.end_s + delays[-1] / rate, n_samples / rate),
            low_hz=box.low_hz - doppler,
            high_hz=box.high_hz + doppler,
        )
        for box in clip.boxes
    )
    return replace(clip, iq=out, boxes=boxes)
