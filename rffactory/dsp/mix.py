"""Noise, and mixing at an SNR."""

import math

import numba
import numpy as np
from numpy.random import Generator

from rffactory.core.clip import Clip
from rffactory.dsp.arrays import Array, like, mean_power, power_of
from rffactory.dsp.shift import phasor

AT_ONCE = 2**13  # samples, whose random bits stay in the processor's cache


def white_noise(n_samples: int, rng: Generator) -> np.ndarray:
    """Circular Gaussian noise with an expected power of 1."""
    noise = np.empty(n_samples, np.complex64)
    for first in range(0, n_samples, AT_ONCE):
        own = noise[first : first + AT_ONCE]
        _gaussian(rng.bit_generator.random_raw(len(own)).view(np.int32), own.view(np.float32))
    return noise


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _gaussian(words: np.ndarray, pairs: np.ndarray) -> None:
    """Box and Muller's transform, of random int32 to I and Q. It reaches 22 times the mean power.

    The logarithm is its series, to float32's precision, since a call would not be vectorised.
    """
    f, count = np.float32, len(words) // 2
    angles = words[count:]
    for k in range(count):
        uniform = f(f(np.int32(words[k] & 0x7FFFFFFF)) + f(0.5)).view(np.int32)  # times 2³¹
        octave = np.int32(uniform - 0x3F3504F3) >> 23  # leaves a mantissa from 1/√2 to √2
        mantissa = np.int32(uniform - (octave << 23)).view(np.float32)
        t = (mantissa - f(1)) / (mantissa + f(1))
        q = t * t
        log = t * (f(2) + q * (f(2 / 3) + q * (f(2 / 5) + q * f(2 / 7)))) + f(np.int32(octave - 31)) * f(math.log(2))
        radius = np.sqrt(f(1e-8) - log)  # never zero, which would read as a lost sample
        cosine, sine = phasor(f(angles[k]) * f(2.0**-32))
        pairs[2 * k], pairs[2 * k + 1] = radius * cosine, radius * sine


def unit_power(iq: Array) -> Array:
    """Scale each row of (..., n) to a mean power of 1. Silence stays silent."""
    return iq * _unit_gain(iq)


def _unit_gain(iq: Array) -> Array:
    level = mean_power(iq)
    return (level + (level == 0)) ** -0.5


def at_power(clip: Clip, level: float, *, whole_record: bool = False) -> Clip:
    """Scale a clip to a mean power of `level` while it is on, or over the whole record."""
    measured = mean_power(clip.iq) if whole_record else power_of(clip)
    return clip.with_iq(clip.iq * math.sqrt(level / measured))


def mix_parts(
    signal: Array, noise: Array, *, snr_db: float | np.ndarray, signal_power: float | np.ndarray
) -> tuple[Array, Array]:
    """The two terms of y = (√k·x + n) / √(1 + k·P), with k = 10^(SNR/10) and n scaled to unit measured power.

    `signal`, `noise`: (..., n). P is the summed power of the signal's components: 1 for one, 0 for background.
    """
    k = 10 ** (snr_db / 10)
    total = 1 + k * signal_power
    signal_gain, noise_gain = _for_rows(signal, (k / total) ** 0.5), _for_rows(signal, total**-0.5)
    return signal * signal_gain, noise * (_unit_gain(noise) * noise_gain)


def _for_rows(iq: Array, gains: float | np.ndarray) -> Array:
    return like(iq, gains[..., None].astype(np.float32)) if isinstance(gains, np.ndarray) else float(gains)
