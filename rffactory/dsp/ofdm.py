"""OFDM symbols from a grid of subcarriers."""

from collections.abc import Sequence

import numba
import numpy as np

from rffactory.dsp.shift import from_phase
from rffactory.dsp.short_fft import copy_into, short_fft, twiddles

_NO_TURNS = np.zeros(0, np.complex64)


def ofdm(
    grid: np.ndarray, *, n_fft: int, prefixes: int | Sequence[int] | np.ndarray, first: float | None = None
) -> np.ndarray:
    """Σₖ grid[l, k]·exp(2πj·(first + k)·n / n_fft) / n_fft for n from -prefixes[l] to n_fft - 1, for each l in turn.

    `grid` is (symbols, subcarriers), and `n_fft` a power of 2 from 16 up. `first` is the lowest subcarrier's place, in
    spacings from the carrier, and by default centres the grid. With a half in it, as in LTE's uplink, each prefix is
    its symbol's tail negated.
    """
    whole, fraction = divmod(-(grid.shape[1] // 2) if first is None else first, 1)
    lengths = np.full(len(grid), prefixes, np.intp) + n_fft
    turns = from_phase(fraction / n_fft * np.arange(n_fft - lengths.max(), n_fft)) if fraction else _NO_TURNS
    return _symbols(np.ascontiguousarray(grid, np.complex64), int(whole), n_fft, twiddles(n_fft), lengths, turns)


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _symbols(
    grid: np.ndarray, first: int, n_fft: int, factors: np.ndarray, lengths: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    """An inverse FFT is the FFT of the bins in reverse. Each symbol is multiplied by the end of `turns`, if any."""
    iq, room, end = np.empty(lengths.sum(), np.complex64), np.zeros((3, n_fft), np.complex64), 0
    bins, scale = room[0], np.float32(1 / n_fft)
    for row in range(len(grid)):
        for k in range(grid.shape[1]):
            bins[np.uint64(-(first + k) & (n_fft - 1))] = complex(grid[row, k].real * scale, grid[row, k].imag * scale)
        useful, symbol = short_fft(bins, factors, room[1], room[2]), iq[end : end + lengths[row]]
        for stop in range(len(symbol), 0, -n_fft):
            copy_into(useful[max(n_fft - stop, 0) :], symbol[max(stop - n_fft, 0) :])
        own = turns[len(turns) - len(symbol) :]
        for n in range(len(own)):
            symbol[n] *= own[n]
        end += len(symbol)
    return iq
