"""A spectrogram with its floor brought to 1, under traffic and steady lines too, for `dsp.boxes` to search.

Cells are linear power, (frames, bins) in order of frequency, since a sum of that is the best test for a faint signal.
Blocks are their weighted sums over a few frames.
"""

import numpy as np

from rffactory.dsp.kernels import compiled
from rffactory.dsp.short_fft import prefetch, short_fft

PARTS = 8  # of the band or the record, over which a median is taken
BLOCK_FRAMES = 4  # in a block
RAISED = 1.25  # times the usual floor, over which a frame is under traffic or a bin is on a line
TRUST = 0.3  # the weight of such a frame


@compiled
def power_cells(frames: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's power in order of frequency, and its median over parts of the band. `factors` are `twiddles`."""
    cells, levels = np.empty(frames.shape, np.float32), np.empty(len(frames), np.float32)
    width, parts = frames.shape[1] // PARTS, np.empty(PARTS, np.float32)
    one, other = np.empty_like(frames[0]), np.empty_like(frames[0])
    for frame in range(len(frames)):
        pairs = short_fft(frames[frame], factors, one, other).view(np.float32)
        for part in range(PARTS):
            for k in range(0, width, 8):  # the next frame, a cache line at a time: this saves over a quarter
                prefetch(frames, ((frame + 1) * PARTS + part) * width + k)  # type: ignore[call-arg]
            source, total = (part + PARTS // 2) % PARTS * width, np.float32(0)
            for k in range(width):
                cell = pairs[2 * (source + k)] ** 2 + pairs[2 * (source + k) + 1] ** 2
                cells[frame, part * width + k] = cell
                total += cell
            for place in range(part):  # keeps the parts sorted, with no branch
                parts[place], total = min(parts[place], total), max(parts[place], total)
            parts[part] = total
        levels[frame] = (parts[PARTS // 2 - 1] + parts[PARTS // 2]) / (2 * width)
    return cells, levels


def frame_weights(levels: np.ndarray) -> tuple[np.ndarray, float]:
    """The weight that brings each frame's floor to 1, and the usual floor. Wide traffic counts as floor."""
    low = np.partition(levels, len(levels) // 5)[len(levels) // 5]
    floor = max(float(levels[levels <= RAISED * low].mean()), float(levels.max()) * 1e-7, 1e-20)
    return 1 / np.where(levels > RAISED * floor, levels, np.float32(floor)), floor


@compiled
def pool_frames(cells: np.ndarray, weights: np.ndarray, floor: float) -> np.ndarray:
    """Sums of a few frames. Those under traffic are drawn towards 1, or the traffic's ripple would pass for bursts."""
    blocks = np.zeros((len(cells) // BLOCK_FRAMES, cells.shape[1]), np.float32)
    for frame in range(len(blocks) * BLOCK_FRAMES):
        own, out = cells[frame], blocks[frame // BLOCK_FRAMES]
        trust = TRUST if weights[frame] * floor < 0.99 else 1.0
        weight, rest = np.float32(trust * weights[frame]), np.float32(1 - trust)
        for k in range(len(own)):
            out[k] += own[k] * weight + rest
    return blocks


def bin_weights(blocks: np.ndarray) -> np.ndarray:
    """The weight of each bin that brings a steady line down to the floor."""
    parts = min(PARTS, len(blocks))
    means = blocks[: len(blocks) // parts * parts].reshape(parts, -1, blocks.shape[1]).mean(axis=1) / BLOCK_FRAMES
    steady = np.sort(means, axis=0)[(parts - 1) // 2]
    chance = 4 / np.sqrt(len(blocks) * BLOCK_FRAMES / 2)
    return 1 / np.where(steady > RAISED + chance, steady, np.float32(1))
