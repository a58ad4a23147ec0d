"""Spectrograms for people to look at, and boxes on them."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from rffactory.core.clip import Box
from rffactory.core.units import engineering
from rffactory.dsp.floor import cell_power
from rffactory.report.canvas import scaled

RANGE_DB, LEAST_RANGE_DB = 45, 15


def shades(iq: np.ndarray, *, most_bins: int = 256, columns: int = 256) -> np.ndarray:
    """A spectrogram, (rising frequency, time), in decibels scaled so that what is worth seeing runs from 0 to 1."""
    n_fft = min(int(2 ** max(np.ceil(np.log2(len(iq)) / 2), 3)), most_bins)
    cells = np.fft.fftshift(cell_power(iq.astype(np.complex64), n_fft), axes=1)
    pooled = max(len(cells) // columns, 1)
    cells = cells[: len(cells) // pooled * pooled].reshape(-1, pooled, n_fft).mean(axis=1)
    decibels = 10 * np.log10(cells.T + cells.max() * 1e-9 + 1e-30)
    low = max(decibels.max() - RANGE_DB, np.quantile(decibels, 0.1))
    return (decibels - low) / max(decibels.max() - low, LEAST_RANGE_DB)


class Spectrogram:
    """`iq`, drawn on `panel` with labelled axes."""

    def __init__(self, panel: Axes, iq: np.ndarray, sample_rate: float, *, real: bool, start_s: float = 0) -> None:
        span, image = start_s + np.array([0, len(iq) / sample_rate]), shades(iq)
        times, time_label = scaled(span, "Time", "s")
        (top,), frequency_label = scaled(np.array([sample_rate / 2]), "Frequency", "Hz")
        self.panel, self.units = panel, np.repeat([engineering(span[1])[0], engineering(sample_rate / 2)[0]], 2)
        panel.locator_params(nbins=2 + round(panel.bbox.height / 70), steps=[1, 2, 5, 10])
        half_bin = top / len(image)
        image = np.vstack([image, image[:1]])  # the bin at the band's edge is half at each end
        panel.imshow(image, origin="lower", extent=(*times, -top - half_bin, top + half_bin), vmin=0, vmax=1)
        panel.set(xlim=times, ylim=(0 if real else -top, top), xlabel=time_label, ylabel=frequency_label)

    def outline(self, boxes: Iterable[Box] | np.ndarray, *, dashed: bool = False) -> None:
        """In white, or dashed in orange. All are one line with gaps, which is far quicker than a patch for each."""
        start, end, low, high = (np.reshape(list(boxes), (-1, 4)) / self.units).T
        gaps = np.full(len(start), np.nan)
        x, y = np.ravel([start, end, end, start, start, gaps], "F"), np.ravel([low, low, high, high, low, gaps], "F")
        self.panel.plot(x, y, marker="", color="#FF9F40" if dashed else "white", ls="--" if dashed else "-", lw=0.9)

    def name(self, box: Box | np.ndarray, text: str) -> None:
        """Write `text` at a corner of `box`, inside the panel, unless it would cover a name that is there already."""
        start, end, low, high = np.divide(box, self.units)
        left, top = self.panel.transLimits.transform((start, high))
        x, side = (start, "left") if left < 0.7 else (end, "right")
        y, level = (high, "bottom") if top < 0.94 else (low, "top")
        backing = {"facecolor": "black", "alpha": 0.55, "pad": 0.5, "lw": 0}
        written = self.panel.text(x, y, text, size=7.5, ha=side, va=level, color="white", bbox=backing, clip_on=True)
        if written.get_window_extent().count_overlaps([other.get_window_extent() for other in self.panel.texts]) > 1:
            written.remove()
