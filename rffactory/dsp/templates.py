"""How well boxes of a few fixed sizes fit at one place in a spectrogram.

A box whose edges were fitted follows the noise, and so scores well on noise alone. One of a fixed size cannot.
"""

import numpy as np

from rffactory.dsp.boxes import HIGH, LOW, START, STOP
from rffactory.dsp.cells import BLOCK_FRAMES
from rffactory.dsp.kernels import compiled

SIZES = np.array([3, 4, 6, 8, 12, 16, 24, 32])  # in tiles, in time and in frequency alike
TILE_BINS = 3  # and a tile is one block long
SIDE = 48
# Where a box of each size may begin: in the middle of `SIDE` tiles, or moved by up to a quarter of its size.
FIRSTS = np.floor((SIDE - SIZES[:, None] * (1 + np.arange(-2, 3) / 4)) / 2 + 0.5).astype(np.uint32)
LASTS = (FIRSTS + SIZES[:, None]).astype(np.uint32)


@compiled
def _running_sums(blocks: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Of the power over the floor in the tiles about a box's middle, from their corner. Beyond the record is floor."""
    first = round((box[START] + box[STOP]) / (2 * BLOCK_FRAMES)) - SIDE // 2
    low = round((box[LOW] + box[HIGH] - SIDE * TILE_BINS) / 2)
    skipped, sums = max(-low, 0), np.zeros((SIDE + 1, SIDE + 1))
    bins = np.zeros(SIDE * TILE_BINS, np.float32)
    inside = bins[skipped : blocks.shape[1] - low]
    for row in range(SIDE):
        if 0 <= first + row < len(blocks):
            own = blocks[first + row, low + skipped :]
            for k in range(len(inside)):
                inside[k] += own[k] - np.float32(BLOCK_FRAMES)
        total = 0.0
        for tile in range(SIDE):
            part = np.float32(0)
            for k in range(TILE_BINS):
                part += bins[tile * TILE_BINS + k]
            total += float(part)
            sums[row + 1, tile + 1] = total
    return sums


@compiled
def template_scores(blocks: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The best score near `box` for each length and width in `SIZES`, in deviations of noise. None is under 0."""
    sums, scores = _running_sums(blocks, box), np.zeros((len(SIZES), len(SIZES)))
    for length in range(len(SIZES)):
        for width in range(len(SIZES)):
            best = 0.0
            for when in range(FIRSTS.shape[1]):
                start, stop = FIRSTS[length, when], LASTS[length, when]
                for where in range(FIRSTS.shape[1]):
                    low, high = FIRSTS[width, where], LASTS[width, where]
                    best = max(best, sums[stop, high] - sums[stop, low] - sums[start, high] + sums[start, low])
            scores[length, width] = best / np.sqrt(SIZES[length] * SIZES[width] * BLOCK_FRAMES * TILE_BINS)
    return scores
