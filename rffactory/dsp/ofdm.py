"""OFDM symbols from a grid of subcarriers."""

from collections.abc import Sequence

import numpy as np
from scipy import fft


def ofdm(
    grid: np.ndarray, *, n_fft: int, prefixes: Sequence[int] | np.ndarray, first: float | None = None
) -> np.ndarray:
    """Σₖ grid[l, k]·exp(2πj·(first + k)·n / n_fft) / n_fft for n from -prefixes[l] to n_fft - 1, for each l in turn.

    `grid` is (symbols, subcarriers). `first` is the lowest subcarrier's place, in spacings from the carrier, and by
    default centres the grid. With a half in it, as in LTE's uplink, each prefix is its symbol's tail negated.
    """
    whole, fraction = divmod(-(grid.shape[1] // 2) if first is None else first, 1)
    bins = np.zeros((len(grid), n_fft), np.complex64)
    bins[:, np.arange(grid.shape[1]) + int(whole)] = grid
    times = np.arange(-max(prefixes), n_fft)
    symbols = fft.ifft(bins, overwrite_x=True).take(times, axis=1, mode="wrap")
    if fraction:
        symbols *= np.exp(2j * np.pi * fraction / n_fft * times).astype(np.complex64)
    return symbols[times >= -np.array(prefixes)[:, None]]
