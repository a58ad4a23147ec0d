"""Cutting bursts free of the receiver that recorded them."""

import numba
import numpy as np
from scipy import fft

from rffactory.core.clip import Box
from rffactory.dsp.arrays import read_padded
from rffactory.dsp.bursts import Burst
from rffactory.dsp.floor import hann

OVERSUBTRACT = 2.0  # times the floor, since a third of the noise's cells are over its mean
GATE = 0.03  # 15 dB under the level of a burst's pulses
OVERLAP = 4  # frames over each sample
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nnan"})


def keep_bursts(iq: np.ndarray, bursts: list[Burst], floor: np.ndarray) -> np.ndarray:
    """Silence all outside `bursts`, and inside them each cell as far as the floor, spurs and all, explains it.

    The bursts' times count from the start of `iq`. `floor` is as in `dsp.floor`.
    """
    n_fft, hop = len(floor), len(floor) // OVERLAP
    window = hann(n_fft)
    padded = read_padded(iq, -n_fft, len(iq) + n_fft + -len(iq) % hop, within=(0, len(iq)))
    middles = np.arange((len(padded) - n_fft) // hop + 1) * hop - n_fft // 2
    spans = [slice(*np.searchsorted(middles, [one.start - n_fft // 2, one.stop + n_fft // 2])) for one in bursts]
    inside, used = np.zeros((len(middles), n_fft), bool), np.zeros(len(middles), bool)
    for burst, frames in zip(bursts, spans, strict=True):
        inside[frames] |= burst.covers(n_fft)
        used[frames] = True
    places, doubled = np.flatnonzero(used), window.repeat(2)
    spectra = fft.fft(_frames(padded.view(np.float32), places, doubled).view(np.complex64), overwrite_x=True)
    smoothed = np.convolve(floor.take(np.arange(-1, n_fft + 1), mode="wrap"), [1 / 3] * 3, "valid")
    noise = OVERSUBTRACT * smoothed * np.sum(window**2)
    _subtract(spectra.view(np.float32), places, inside, noise.astype(np.float32))
    padded.fill(0)
    cleaned = fft.ifft(spectra, overwrite_x=True).view(np.float32)
    _add_frames(cleaned, places, doubled / np.float32(1.5), padded.view(np.float32))  # the squared windows sum to 1.5
    return padded[n_fft : n_fft + len(iq)]


@_compiled
def _frames(values: np.ndarray, places: np.ndarray, window: np.ndarray) -> np.ndarray:
    frames = np.empty((len(places), len(window)), np.float32)
    for number in range(len(places)):
        own, out = values[places[number] * len(window) // OVERLAP :], frames[number]
        for k in range(len(window)):
            out[k] = own[k] * window[k]
    return frames


@_compiled
def _add_frames(frames: np.ndarray, places: np.ndarray, window: np.ndarray, values: np.ndarray) -> None:
    for number in range(len(places)):
        own, out = frames[number], values[places[number] * len(window) // OVERLAP :]
        for k in range(len(window)):
            out[k] += own[k] * window[k]


@_compiled
def _subtract(spectra: np.ndarray, places: np.ndarray, inside: np.ndarray, noise: np.ndarray) -> None:
    """Scale each cell by the share of the power around it, over 3 frames and 3 bins, that is not `noise`."""
    count, bins = len(places), len(noise)
    powers, around = np.empty((count, bins), np.float32), np.empty(bins + 2, np.float32)
    for frame in range(count):
        own, out = spectra[frame], powers[frame]
        for k in range(bins):
            out[k] = own[2 * k] ** 2 + own[2 * k + 1] ** 2
    for frame in range(count):
        before, now, after = powers[max(frame - 1, 0)], powers[frame], powers[min(frame + 1, count - 1)]
        for k in range(bins):
            around[k + 1] = before[k] + now[k] + after[k]
        around[0], around[bins + 1], own, kept = around[bins], around[1], spectra[frame], inside[places[frame]]
        for k in range(bins):
            level = (around[k] + around[k + 1] + around[k + 2]) * np.float32(1 / 9)
            gain = np.float32(kept[k]) * (np.float32(1) - noise[k] / max(level, noise[k]))
            own[2 * k], own[2 * k + 1] = own[2 * k] * gain, own[2 * k + 1] * gain


def keyed(iq: np.ndarray, boxes: tuple[Box, ...], sample_rate: float) -> np.ndarray:
    """The samples of cleaned `iq` in which the transmitter is on: the pulses inside each box."""
    on = np.zeros(len(iq), bool)
    for box in boxes:
        span = box.span(sample_rate)
        _key(iq[span], max(8, round(2 * sample_rate / (box.high_hz - box.low_hz))), on[span])
    return on


@_compiled
def _key(iq: np.ndarray, size: int, on: np.ndarray) -> None:
    """Smoothing over `size` samples, and filling gaps of twice that, ride over a modulated envelope's nulls."""
    sums, squares = np.zeros(len(iq) + size + 1), 0.0
    for k in range(len(iq)):
        sums[k + size // 2 + 1] = sums[k + size // 2] + iq[k].real ** 2 + iq[k].imag ** 2
    sums[len(iq) + size // 2 + 1 :] = total = sums[len(iq) + size // 2]
    for k in range(len(iq)):
        squares += (sums[k + size] - sums[k]) ** 2
    gate, latest = GATE * squares / (total * size) if total else np.inf, -len(sums) - 2 * size
    for k in range(len(iq)):
        if sums[k + size] - sums[k] > gate:
            on[k] = True
            if 1 < k - latest <= 2 * size + 1:
                on[latest:k] = True
            latest = k
