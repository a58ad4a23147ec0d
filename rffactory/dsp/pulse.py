"""Pulse shaping at any ratio of sample rate to symbol rate."""

import math
from functools import lru_cache

import numba
import numpy as np

PHASES = 256


def half_span(rolloff: float) -> int:
    """Symbols on each side of a pulse's peak; a sharper filter rings for longer."""
    return min(max(math.ceil(2 / rolloff), 6), 40)


@lru_cache(maxsize=64)
def _root_raised_cosine(rolloff: float) -> np.ndarray:
    """Taps (PHASES + 1, 2·half_span) of unit energy per symbol, for each fraction of a symbol."""
    half = half_span(rolloff)
    # The tiny offset steps over the formula's removable singularities at 0 and ±1/(4·rolloff).
    t = np.linspace(0, 1, PHASES + 1)[:, None] + half - 1 - np.arange(2 * half) + 1e-7
    top = np.sin(np.pi * t * (1 - rolloff)) + 4 * rolloff * t * np.cos(np.pi * t * (1 + rolloff))
    return (top / (np.pi * t * (1 - (4 * rolloff * t) ** 2))).astype(np.float32)


def shape_symbols(symbols: np.ndarray, *, n_samples: int, symbols_per_sample: float, rolloff: float) -> np.ndarray:
    """Root-raised-cosine shaping, in steady state from the start: sample 0 is the peak of symbol `half_span - 1`."""
    taps = _root_raised_cosine(rolloff)
    if len(symbols) < int(n_samples * symbols_per_sample) + taps.shape[1]:
        raise ValueError(f"{len(symbols)} symbols are too few for {n_samples} samples")
    real, imag = (np.ascontiguousarray(part, np.float32) for part in (symbols.real, symbols.imag))
    return _filter(real, imag, taps, n_samples, symbols_per_sample)


@numba.njit(cache=True, nogil=True)
def _filter(real: np.ndarray, imag: np.ndarray, taps: np.ndarray, n_samples: int, step: float) -> np.ndarray:
    out = np.empty(n_samples, np.complex64)
    for n in range(n_samples):
        first = int(n * step)
        position = (n * step - first) * PHASES
        phase = int(position)
        fraction = np.float32(position - phase)
        i = q = np.float32(0)
        for k in range(taps.shape[1]):
            tap = taps[phase, k] + fraction * (taps[phase + 1, k] - taps[phase, k])
            i += tap * real[first + k]
            q += tap * imag[first + k]
        out[n] = complex(i, q)
    return out
