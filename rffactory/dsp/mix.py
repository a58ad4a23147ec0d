"""Noise, and mixing at an SNR."""

import numpy as np
from numpy.random import Generator

from rffactory.core.clip import Clip
from rffactory.dsp.arrays import Array, like, mean_power


def white_noise(n_samples: int, rng: Generator) -> np.ndarray:
    """Circular Gaussian noise with an expected power of 1."""
    pairs = rng.standard_normal(2 * n_samples, dtype=np.float32)
    pairs *= np.float32(0.5**0.5)
    return pairs.view(np.complex64)


def unit_power(iq: Array) -> Array:
    """Scale each row of (..., n) to a mean power of 1. Silence stays silent."""
    return iq * _unit_gain(iq)


def _unit_gain(iq: Array) -> Array:
    level = mean_power(iq)
    return (level + (level == 0)) ** -0.5


def at_power(clip: Clip, level: float, *, whole_record: bool = False) -> Clip:
    """Scale a clip to a mean power of `level` while it is on, or over the whole record."""
    measured = mean_power(clip.iq if whole_record or clip.on.all() else clip.iq[clip.on]).item()
    return clip.with_iq(clip.iq * np.float32((level / measured) ** 0.5))


def mix_parts(
    signal: Array, noise: Array, *, snr_db: float | np.ndarray, signal_power: float | np.ndarray
) -> tuple[Array, Array]:
    """The two terms of y = (√k·x + n) / √(1 + k·P), with k = 10^(SNR/10) and n scaled to unit measured power.

    `signal`, `noise`: (..., n). P is the summed power of the signal's components: 1 for one, 0 for background.
    """
    k = 10 ** (np.asarray(snr_db, float)[..., None] / 10)
    total = 1 + k * np.asarray(signal_power, float)[..., None]
    signal_gain, noise_gain = (like(signal, np.sqrt(share / total).astype(np.float32)) for share in (k, 1))
    return signal * signal_gain, noise * (_unit_gain(noise) * noise_gain)
