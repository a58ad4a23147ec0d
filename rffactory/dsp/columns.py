"""The spectrogram that bursts are looked for in, made about as fast as a disk can supply it."""

import numba
import numpy as np
from scipy import ndimage

from rffactory.dsp.arrays import one_thread
from rffactory.dsp.floor import hann

AT_ONCE = 2**16  # samples, so that the frames stay in the cache
STEADY_COLUMNS = 65
BLOCK, PARTS = 5, 16  # columns, and parts of the band
LOW_READING = 0.72  # of the least of many such means, in noise
MOST_GAIN = 1000.0
_compiled = numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})


def column_power(iq: np.ndarray, dc: complex, n_fft: int) -> np.ndarray:
    """Column t is the mean of the Hann frames at samples t·n_fft and (t + ½)·n_fft, scaled as in `dsp.floor`."""
    import torch  # its FFT is twice as fast as SciPy's

    window = hann(n_fft).repeat(2)
    window /= np.linalg.norm(window)
    offset = np.tile(np.array([dc.real, dc.imag], np.float32), n_fft)
    cells, step = np.empty(((len(iq) - n_fft // 2) // n_fft, n_fft), np.float32), max(AT_ONCE // n_fft, 1)
    values, frames = iq.view(np.float32), np.empty((2 * step, 2 * n_fft), np.float32)
    frames_in = torch.from_numpy(frames.view(np.complex64))
    with one_thread():
        for first in range(0, len(cells), step):
            own = cells[first : first + step]
            _cut_frames(values[2 * first * n_fft :], offset, window, frames[: 2 * len(own)])
            _add_pairs(torch.fft.fft(frames_in[: 2 * len(own)]).numpy().view(np.float32), own)
    return cells


@_compiled
def _cut_frames(values: np.ndarray, offset: np.ndarray, window: np.ndarray, frames: np.ndarray) -> None:
    for number in range(len(frames)):
        own, out, heard = values[number * len(window) // 2 :], frames[number], False
        for k in range(len(window)):
            out[k] = (own[k] - offset[k]) * window[k]
        # Digital silence has no DC to take out. Either end of the window weighs nothing, so its middle decides.
        for k in range(len(window) // 2 - 16, len(window) // 2 + 16):
            heard |= own[k] != 0
        if not heard:
            for k in range(len(window)):
                out[k] = own[k] * window[k]


@_compiled
def _add_pairs(spectra: np.ndarray, cells: np.ndarray) -> None:
    for column in range(len(cells)):
        one, other, out = spectra[2 * column], spectra[2 * column + 1], cells[column]
        for k in range(len(out)):
            out[k] = one[2 * k] ** 2 + one[2 * k + 1] ** 2 + other[2 * k] ** 2 + other[2 * k + 1] ** 2


def receiver_gains(cells: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """How far the floor is raised in each column: by what lifts every part of the band, and for long."""
    lowest = _quietest_parts(cells, 1 / floor)
    lasting = ndimage.maximum_filter1d(ndimage.grey_opening(lowest, STEADY_COLUMNS // BLOCK), 3) / LOW_READING
    return np.clip(lasting, 1, MOST_GAIN).astype(np.float32).repeat(BLOCK)[: len(cells)]


@_compiled
def _quietest_parts(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each block of columns, the least weighted mean over any part of the band."""
    width = max(len(weights) // PARTS, 16)
    lowest, sums = np.full(-(-len(cells) // BLOCK), np.inf), np.empty(len(weights), np.float32)
    for block in range(len(lowest)):
        own = cells[block * BLOCK : (block + 1) * BLOCK]
        sums[:] = 0
        for column in range(len(own)):
            for k in range(len(sums)):
                sums[k] += own[column, k] * weights[k]
        for first in range(0, len(sums), width):
            lowest[block] = min(lowest[block], sums[first : first + width].sum() / (width * len(own)))
    return lowest
