"""The spectrogram that bursts are looked for in, made about as fast as a disk can supply it."""

import numba
import numpy as np
from scipy import ndimage

from rffactory.dsp.arrays import one_thread

AT_ONCE = 2**15  # samples, so that the frames stay in the cache
STEADY_COLUMNS = 65
PARTS = 16
MOST_GAIN = 1000.0
_compiled = numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})


def column_power(iq: np.ndarray, dc: complex, n_fft: int) -> np.ndarray:
    """Column t is the mean of the Hann frames at samples t·n_fft and (t + ½)·n_fft, scaled as in `dsp.floor`."""
    import torch  # its FFT is twice as fast as SciPy's

    window = np.hanning(n_fft + 1)[:-1].repeat(2).astype(np.float32)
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
            out[:] = own[: len(window)] * window


@_compiled
def _add_pairs(spectra: np.ndarray, cells: np.ndarray) -> None:
    for column in range(len(cells)):
        one, other, out = spectra[2 * column], spectra[2 * column + 1], cells[column]
        for k in range(len(out)):
            out[k] = one[2 * k] ** 2 + one[2 * k + 1] ** 2 + other[2 * k] ** 2 + other[2 * k + 1] ** 2


def receiver_gains(cells: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """How far the floor is raised in each column: by what lifts every part of the band, and for long."""
    parts = _part_means(cells, 1 / floor)
    lowest = ndimage.uniform_filter1d(parts, 5, axis=1).min(axis=0)
    # The least of many noisy means reads low, by this much.
    lasting = ndimage.maximum_filter1d(ndimage.grey_opening(lowest, STEADY_COLUMNS), 7) / 0.72
    return np.clip(lasting, 1, MOST_GAIN).astype(np.float32)


@_compiled
def _part_means(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    parts = min(PARTS, len(weights) // 16)
    means, width = np.empty((parts, len(cells))), len(weights) // parts
    for column in range(len(cells)):
        own = cells[column]
        for part in range(parts):
            total = np.float32(0)
            for k in range(numba.uintp(part * width), numba.uintp(part * width + width)):
                total += own[k] * weights[k]
            means[part, column] = total / width
    return means
