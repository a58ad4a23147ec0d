"""The drone paper's way with a recording: vectors end to end, kept and scaled by their smoothed energy."""

import numba
import numpy as np

from rffactory.dsp.arrays import Samples

SMOOTHED = 256
OF_MEAN, OF_PEAK = 0.001, 0.1


@numba.njit(cache=True, nogil=True)
def smoothed_energy(iq: np.ndarray) -> np.ndarray:
    """A centred moving mean of the power, with zeros beyond the ends."""
    out, total = np.empty(len(iq), np.float32), 0.0
    for k in range(len(iq) + SMOOTHED // 2 - 1):
        new = iq[k].real ** 2 + iq[k].imag ** 2 if k < len(iq) else np.float32(0)
        old = iq[k - SMOOTHED].real ** 2 + iq[k - SMOOTHED].imag ** 2 if k >= SMOOTHED else np.float32(0)
        total += np.float64(new) - old
        if k >= SMOOTHED // 2 - 1:
            out[k - SMOOTHED // 2 + 1] = total / SMOOTHED
    return out


def in_burst(iq: np.ndarray) -> np.ndarray:
    energy = smoothed_energy(iq)
    return energy > OF_PEAK * energy.max()


def busy_vectors(samples: Samples, size: int) -> list[tuple[int, int]]:
    """Those in which the energy somewhere passes a thousandth of the whole recording's mean."""
    starts = range(0, len(samples) - size + 1, size)
    energies = (smoothed_energy(samples[start : start + size]) for start in starts)
    peaks, means = np.reshape([(energy.max(), energy.mean()) for energy in energies], (-1, 2)).T
    return [(start, start + size) for start, peak in zip(starts, peaks, strict=True) if peak > OF_MEAN * means.mean()]
