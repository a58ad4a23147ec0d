"""A receiver's noise floor, and which cells of a spectrogram stand above it.

Cells are (frames, bins) in FFT order, scaled so that white noise of power P has a mean of P in each.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from rffactory.dsp.arrays import power
from rffactory.dsp.marking import OVER_FLOOR
from rffactory.dsp.tracks import UNDER_STRONGEST

SMOOTHING = (5, 3)  # frames and bins: about seven independent cells
MIN_IDLE_FRAMES = 16


@cache
def hann(n_fft: int) -> np.ndarray:
    return np.hanning(n_fft + 1)[:-1].astype(np.float32)


def cell_power(iq: np.ndarray, n_fft: int) -> np.ndarray:
    """Half-overlapping Hann frames. Frame t starts at sample t·n_fft/2."""
    window = hann(n_fft) / np.linalg.norm(hann(n_fft))
    return power(fft.fft(sliding_window_view(iq, n_fft)[:: n_fft // 2] * window, overwrite_x=True))


def smooth(cells: np.ndarray, size: tuple[int, int] = SMOOTHING) -> np.ndarray:
    """A moving mean that wraps in frequency. Summed outright: a running sum would smear a loud burst's rounding."""
    padded = np.pad(cells, [(size[0] // 2,) * 2, (0, 0)], mode="symmetric")
    total = sum(padded[shift : shift + len(cells)] for shift in range(size[0]))
    padded = np.pad(total, [(0, 0), (size[1] // 2,) * 2], mode="wrap")
    total = sum(padded[:, shift : shift + cells.shape[1]] for shift in range(size[1]))
    return np.divide(total, np.float32(size[0] * size[1]))


def strong_level(levels: np.ndarray, energies: np.ndarray) -> float:
    """The level above which a quarter of the energy lies: the main emitter's, whatever short clicks are louder."""
    return float(np.quantile(levels, 0.75, weights=energies, method="inverted_cdf"))


def _busy(cells: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """The frames in which the strongest emitter is on."""
    level, base = smooth(cells), smooth(floor[None])
    hot = level > OVER_FLOOR * base
    level -= base
    if hot.any():
        found = level[hot]
        found = found[:: len(found) // 100_000 + 1]
        hot &= level > strong_level(found, found) / UNDER_STRONGEST
    return hot.any(axis=1)


def measure_floor(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Noise power in each bin, steady lines included, and which frames are idle (none, if too few to measure in)."""
    least = np.float32(max(cells.mean() * 1e-7, 1e-36))
    # First a bound that holds in a busy capture: a low quantile sees between pulses, and the quietest block finds
    # a short lead-in. Both are scaled to give noise its mean or more.
    usual = np.maximum(_low_quantile(cells), least)
    quietest = np.maximum(2.5 * _block_means(cells, 32).min(axis=0), least)
    # A block that is quieter across the whole band had less gain, and not less signal.
    quietest *= max(np.quantile(usual / quietest, 0.1), 1)
    bound = _no_dips(np.minimum(usual, quietest), least)
    idle = ~ndimage.maximum_filter1d(_busy(cells, bound), 5)
    if idle.sum() < MIN_IDLE_FRAMES:
        return bound, np.zeros_like(idle)
    return _no_dips(np.median(_block_means(cells[idle], 8), axis=0) / 0.95, least), idle


def _low_quantile(cells: np.ndarray) -> np.ndarray:
    ranked = np.sort(np.ascontiguousarray(cells.T))  # several times faster than a quantile down the columns
    return ranked[:, len(cells) // 5] / -np.log(0.8)


def has_noise(cells: np.ndarray) -> bool:
    """Whether there is a floor within 40 dB of the mean, as in any capture, and unlike a simulated signal."""
    return bool(np.quantile(_low_quantile(cells), 0.25) > 1e-4 * cells.mean())


def _block_means(cells: np.ndarray, size: int) -> np.ndarray:
    size = min(size, len(cells))
    return cells[: len(cells) // size * size].reshape(-1, size, cells.shape[1]).mean(axis=1)


def _no_dips(floor: np.ndarray, least: np.float32) -> np.ndarray:
    """A bin that reads low by chance would raise false alarms."""
    return np.maximum(np.maximum(floor, ndimage.median_filter(floor, 9, mode="wrap")), least).astype(np.float32)


def whitening_gain(floor: np.ndarray) -> np.ndarray | None:
    """The amplitude gain per bin that flattens `floor` and sinks its spurs into it; `None` if it is flat already."""
    trend = ndimage.uniform_filter1d(ndimage.median_filter(floor.astype(float), 15, mode="wrap"), 9, mode="wrap")
    shape = np.where(floor > 2 * trend, floor, trend) / np.median(trend)
    if shape.min() > 0.5 and shape.max() < 2:
        return None
    return (np.maximum(shape, 0.1) ** -0.5).astype(np.float32)
