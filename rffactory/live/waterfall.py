"""A second of the live page's picture."""

import math

import numpy as np
from scipy import fft

from rffactory.dsp.arrays import power
from rffactory.dsp.floor import hann
from rffactory.live.sources import Source, Undecoded

ROWS, BINS = 24, 512
MOST_FRAMES = 256  # for each row


def waterfall(stored: np.ndarray, source: Source) -> np.ndarray:
    """(ROWS, bins) bytes, the oldest row first: the peak in each cell, from its usual level up to 40 dB over that."""
    bins = min(BINS, 2 ** int(math.log2(max(len(stored) // ROWS, 1))))
    if bins < 4:
        return np.zeros((ROWS, 1), np.uint8)
    rows = stored[: len(stored) // (ROWS * bins) * ROWS * bins].reshape(ROWS, -1, bins)
    frames = (Undecoded(row[:: math.ceil(len(row) / MOST_FRAMES)].ravel(), source)[:] for row in rows)
    peaks = [power(fft.fft(iq.reshape(-1, bins) * hann(bins), overwrite_x=True)).max(axis=0) for iq in frames]
    levels = 10 * np.log10(fft.fftshift(peaks, axes=1) + 1e-30)
    return ((levels - np.quantile(levels, 0.1)) / 40 * 255).clip(0, 255).astype(np.uint8)
