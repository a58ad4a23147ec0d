"""Cutting bursts free of the receiver that recorded them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from rffactory.core.clip import Box
from rffactory.dsp.arrays import power
from rffactory.dsp.bursts import Burst
from rffactory.dsp.floor import smooth

OVERSUBTRACT = 2.0
GATE = 0.03  # 15 dB under the level of a burst's pulses


def keep_bursts(iq: np.ndarray, bursts: list[Burst], floor: np.ndarray) -> np.ndarray:
    """Silence all outside `bursts`, and inside them each cell as far as the floor, spurs and all, explains it.

    The bursts' times count from the start of `iq`. `floor` is as in `dsp.floor`.
    """
    n_fft, hop = len(floor), len(floor) // 4
    window = np.hanning(n_fft + 1)[:-1].astype(np.float32)
    padded = np.pad(iq, (n_fft, n_fft + -len(iq) % hop))
    spectra = fft.fft(sliding_window_view(padded, n_fft)[::hop] * window, overwrite_x=True)
    middles = np.arange(len(spectra)) * hop - n_fft // 2
    inside = np.zeros(spectra.shape, bool)
    for burst in bursts:
        frames = slice(*np.searchsorted(middles, [burst.start - n_fft // 2, burst.stop + n_fft // 2]))
        inside[frames] |= burst.covers(n_fft)
    noise = OVERSUBTRACT * smooth(floor[None], (1, 3)) * np.sum(window**2)
    spectra *= inside * (1 - noise / np.maximum(smooth(power(spectra), (3, 3)), noise))
    quarters = (fft.ifft(spectra, overwrite_x=True) * (window / 1.5)).reshape(-1, 4, hop)
    out = np.zeros((len(spectra) + 3, hop), np.complex64)
    for quarter in range(4):
        out[quarter : quarter + len(spectra)] += quarters[:, quarter]
    return out.reshape(-1)[n_fft : n_fft + len(iq)]


def keyed(iq: np.ndarray, boxes: tuple[Box, ...], sample_rate: float) -> np.ndarray:
    """The samples of cleaned `iq` in which the transmitter is on: the pulses inside each box."""
    on = np.zeros(len(iq), bool)
    for box in boxes:
        span = slice(round(box.start_s * sample_rate), round(box.end_s * sample_rate))
        # The smoothing, and then the closing, ride over the nulls in a modulated envelope.
        size = max(8, round(2 * sample_rate / (box.high_hz - box.low_hz)))
        envelope = ndimage.uniform_filter1d(power(iq[span]), size)
        level = np.average(envelope, weights=envelope.astype(float)) if envelope.any() else 0
        on[span] |= ndimage.grey_closing(envelope > GATE * level, 2 * size + 1)
    return on
