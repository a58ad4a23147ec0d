"""Spectrograms for people to look at."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from rffactory.core.clip import Box
from rffactory.dsp.floor import cell_power
from rffactory.report.canvas import scaled

RANGE_DB, LEAST_RANGE_DB = 45, 15


def shades(iq: np.ndarray, *, most_bins: int = 256, columns: int = 256) -> np.ndarray:
    """A spectrogram, (rising frequency, time), in decibels scaled so that what is worth seeing runs from 0 to 1."""
    n_fft = min(int(2 ** max(np.log2(len(iq)) // 2, 3)), most_bins)
    cells = np.fft.fftshift(cell_power(iq.astype(np.complex64), n_fft), axes=1)
    pooled = max(len(cells) // columns, 1)
    cells = cells[: len(cells) // pooled * pooled].reshape(-1, pooled, n_fft).mean(axis=1)
    decibels = 10 * np.log10(cells.T + cells.max() * 1e-9 + 1e-30)
    low = max(decibels.max() - RANGE_DB, np.quantile(decibels, 0.1))
    return (decibels - low) / max(decibels.max() - low, LEAST_RANGE_DB)


def draw_spectrogram(
    panel: Axes,
    iq: np.ndarray,
    sample_rate: float,
    boxes: Iterable[Box],
    *,
    real: bool,
    start_s: float = 0,
    dropped: Iterable[Box] = (),
) -> tuple[str, str]:
    """Draw `iq` with its boxes, and return the labels of the axes."""
    n_fft = len(image := shades(iq))
    lasts, edge = len(iq) / sample_rate, sample_rate / 2
    times, time_label = scaled(start_s + np.array([0, lasts]), "Time", "s")
    (top,), frequency_label = scaled(np.array([edge]), "Frequency", "Hz")
    per_s, per_hz = np.ptp(times) / lasts, top / edge
    extent = (times[0], times[1], -top - top / n_fft, top - top / n_fft)
    panel.imshow(image, origin="lower", aspect="auto", extent=extent, vmin=0, vmax=1)
    for box, colour in [*((box, "red") for box in dropped), *((box, "white") for box in boxes)]:
        size = (box.end_s - box.start_s) * per_s, (box.high_hz - box.low_hz) * per_hz
        panel.add_patch(Rectangle((box.start_s * per_s, box.low_hz * per_hz), *size, fill=False, color=colour, lw=0.7))
    panel.set(xlim=times, ylim=(0 if real else -top, top))
    return time_label, frequency_label
