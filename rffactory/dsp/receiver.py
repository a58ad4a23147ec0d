"""Noise as some real receiver might give it, so that a model learns that none of that is a signal."""

import numpy as np
from numpy.random import Generator
from scipy import fft

from rffactory.dsp.mix import unit_power
from rffactory.dsp.shift import shift_frequency

MAX_SPURS = 6


def through_any_receiver(noise: np.ndarray, rng: Generator, *, spurs: bool) -> np.ndarray:
    """`noise` with a random one or more of: an uneven passband, a gain that wanders or steps, and steady lines."""
    n_samples, real = len(noise), not np.iscomplexobj(noise)
    out = unit_power(noise.astype(np.complex64))
    if rng.random() < 0.6:
        out = fft.ifft(fft.fft(out) * _smooth_gain(n_samples, int(rng.integers(3, 16)), rng))
    if spurs and rng.random() < 0.6:
        for line in range(rng.integers(1, MAX_SPURS + 1)):
            frequency = 0.0 if line == 0 and rng.random() < 0.5 else rng.uniform(-0.5, 0.5)
            level = np.full(n_samples, 10 ** (rng.uniform(-28, 0) / 20), np.complex64)
            out += shift_frequency(level, offset_hz=frequency, sample_rate=1, phase=rng.uniform(0, 2 * np.pi))
    if rng.random() < 0.6:
        knots = int(2 ** rng.uniform(1, 9))
        out *= _smooth_gain(n_samples, knots, rng) if rng.random() < 0.5 else _stepped_gain(n_samples, knots, rng)
    return out.real if real else out


def _levels(count: int, rng: Generator) -> np.ndarray:
    return 10 ** (rng.normal(0, rng.uniform(0, 4), count) / 20)


def _smooth_gain(size: int, knots: int, rng: Generator) -> np.ndarray:
    levels = _levels(knots, rng)
    return np.interp(np.arange(size), np.linspace(0, size, knots + 1), [*levels, levels[0]]).astype(np.float32)


def _stepped_gain(size: int, knots: int, rng: Generator) -> np.ndarray:
    edges = np.sort(rng.integers(size, size=knots - 1))
    return np.repeat(_levels(knots, rng).astype(np.float32), np.diff(edges, prepend=0, append=size))
