"""Which cells of a spectrogram stand out of the floor: the loud, the wide and the long.

Cells are (columns, bins) in FFT order.
"""

import numpy as np

from rffactory.dsp.kernels import compiled

OVER_FLOOR = 6.0  # noise, smoothed over 3 columns and 3 bins, passes this about once in 10^9 cells
WIDE, WIDE_OVER = 12, 2.4  # the same for 3 columns of this many bins,
LONG, LONG_OVER = 9, 2.2  # and for 2 bins over this many columns, both before and after
CLIP = 5.0  # in those wider sums, so that a strong burst is not smeared
PAD = 8  # bins from the other end of the band, at each end of a row of sums


def standing_out(cells: np.ndarray, floor: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Each cell's smoothed power over the floor if it stands out, and otherwise 0. `gains` are per column."""
    near, levels = np.array([np.roll(floor, 1), floor, np.roll(floor, -1)]), np.empty_like(cells)
    clipped = np.empty((len(cells) + 2 * LONG, len(floor)), np.float32)
    clipped[:LONG] = clipped[-LONG:] = 0
    _mark(cells, near.mean(axis=0), 1 / near.max(axis=0), gains, clipped, levels)
    return levels


@compiled
def _wrap(padded: np.ndarray) -> None:
    for place in range(PAD):
        padded[place], padded[len(padded) - PAD + place] = padded[len(padded) - 2 * PAD + place], padded[PAD + place]


@compiled
def _mark(
    cells: np.ndarray, base: np.ndarray, inverse: np.ndarray, gains: np.ndarray, clipped: np.ndarray, levels: np.ndarray
) -> None:
    """Write `levels`. `clipped` is room for the cells in units of the floor, with `LONG` rows of zeros at each end."""
    columns, bins = cells.shape
    for column in range(columns):
        row, own, scale = clipped[column + LONG], cells[column], np.float32(1) / gains[column]
        for k in range(bins):
            row[k] = min(own[k] * inverse[k] * scale, np.float32(CLIP))
    sums = np.zeros((5, bins + 2 * PAD), np.float32)
    loud, faint, threes, past, future = sums[0], sums[1], sums[2], sums[3], sums[4]
    for column in range(LONG - 1):
        for k in range(bins):
            future[k + PAD] += clipped[column + LONG, k]
    for column in range(columns):
        before, own, after = cells[max(column - 1, 0)], cells[column], cells[min(column + 1, columns - 1)]
        for k in range(bins):
            loud[k + PAD] = before[k] + own[k] + after[k]
        before, own, after = clipped[column + LONG - 1], clipped[column + LONG], clipped[column + LONG + 1]
        for k in range(bins):
            faint[k + PAD] = before[k] + own[k] + after[k]
        oldest, newest = clipped[column], clipped[column + 2 * LONG - 1]
        for k in range(bins):
            past[k + PAD] += own[k] - oldest[k]
        for k in range(bins):
            future[k + PAD] += newest[k] - before[k]
        for padded in (loud, faint, past, future):
            _wrap(padded)
        for k in range(bins + 2 * PAD - 2):
            threes[k] = faint[k] + faint[k + 1] + faint[k + 2]
        out, gain = levels[column], gains[column]
        for k in range(bins):
            level = (loud[k + PAD - 1] + loud[k + PAD] + loud[k + PAD + 1]) * np.float32(1 / 9) - base[k] * gain
            wide = threes[k + PAD - 6] + threes[k + PAD - 3] + threes[k + PAD] + threes[k + PAD + 3]
            long = min(past[k + PAD] + past[k + PAD + 1], future[k + PAD] + future[k + PAD + 1])
            hot = (level > np.float32(OVER_FLOOR - 1) * base[k] * gain) | (wide > np.float32(3 * WIDE * WIDE_OVER))
            hot |= long > np.float32(2 * LONG * LONG_OVER)
            out[k] = max(level, base[k] * gain) if hot else np.float32(0)
