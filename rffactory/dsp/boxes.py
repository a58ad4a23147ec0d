"""The boxes of a spectrogram, of any size, that stand out most: a search for bursts too weak to see cell by cell.

It works on the cells, weights and blocks of `dsp.cells`. A box is a row of `FIELDS` numbers, in frames and bins.
"""

import numpy as np

from rffactory.dsp.cells import BLOCK_FRAMES
from rffactory.dsp.kernels import compiled

STRONG = 3.0  # times the floor. Over this, a box is fitted to its own level:
SKIRT, GAP = 0.15, 0.45  # it ends where the power falls to this share of that, in frequency and in time
LEAST_SCORE = 3.0  # in deviations of noise
SIZE_BONUS = 4.0  # added to a squared score, times the logarithm of a box's cells
MOST_CANDIDATES = 2**14
MOST_CELLS = 2**13  # in a larger box, an error of a few parts in a thousand in the floor would pass for a burst
START, STOP, LOW, HIGH, SCORE, FIELDS = range(6)


@compiled
def _score(total: float, count: float) -> float:
    """The likelihood ratio for a raised mean, in deviations."""
    return np.sqrt(2 * max(total - count - count * np.log(total / count), 0)) if total > count else 0.0


@compiled
def _halved(blocks: np.ndarray, in_time: bool) -> np.ndarray:
    """Neighbours summed in pairs, in time or in frequency."""
    out = np.empty((len(blocks) >> in_time, blocks.shape[1] >> (not in_time)), np.float32)
    for row in range(len(out)):
        own = out[row]
        if in_time:
            one, other = blocks[2 * row], blocks[2 * row + 1]
            for k in range(len(own)):
                own[k] = one[k] + other[k]
        else:
            one = blocks[row]
            for k in range(len(own)):
                own[k] = one[2 * k] + one[2 * k + 1]
    return out


@compiled
def _scan(blocks: np.ndarray, frames: int, bins: int, found: np.ndarray, count: int) -> int:
    """Add to `found` the boxes of two blocks by two that outscore their neighbours. Returns the new `count`."""
    cells, most = 4 * frames * bins, min(count + MOST_CANDIDATES // 16, len(found))
    least = np.float32(cells + LEAST_SCORE * np.sqrt(cells) + LEAST_SCORE**2 * (1 + 8 / np.sqrt(cells)))
    width, sums = blocks.shape[1] - 1, np.zeros((3, blocks.shape[1] + 1), np.float32)
    waiting = False
    for row in range(len(blocks)):
        before, now, after, passed = sums[(row + 1) % 3], sums[(row + 2) % 3], sums[row % 3], False
        one, other, inside = blocks[row], blocks[min(row + 1, len(blocks) - 1)], np.float32(row + 1 < len(blocks))
        for k in range(width):
            after[k + 1] = (one[k] + one[k + 1] + other[k] + other[k + 1]) * inside
            passed |= after[k + 1] > least
        for k in range(1, width + 1) if waiting else range(0, 0):
            if now[k] > least and now[k] >= max(now[k - 1], now[k + 1], before[k], after[k]) and count < most:
                box, count = found[count], count + 1
                box[START], box[STOP] = (row - 1) * frames, (row + 1) * frames
                box[LOW], box[HIGH] = (k - 1) * bins, (k + 1) * bins
                box[SCORE] = _score(now[k], cells)
        waiting = passed
    return count


@compiled
def candidates(blocks: np.ndarray) -> np.ndarray:
    """Boxes of every size that is a power of 2, up to a quarter of the band, half a box apart."""
    found, count, frames, bins = np.empty((MOST_CANDIDATES, FIELDS)), 0, BLOCK_FRAMES, 1
    longest = max(len(blocks) // 32, 32)
    while blocks.shape[1] >= 8 or bins == 1:
        own, frames = blocks, BLOCK_FRAMES
        while len(own) > 1 and frames <= BLOCK_FRAMES * longest and 4 * frames * bins <= MOST_CELLS:
            # Smaller boxes are most of the work, and find little.
            if frames * bins >= 4 * BLOCK_FRAMES or len(own) < 32:
                count = _scan(own, frames, bins, found, count)
            own, frames = _halved(own, True), 2 * frames
        blocks, bins = _halved(blocks, False), 2 * bins
    return found[:count]


def ranked(found: np.ndarray) -> np.ndarray:
    """Likeliest first. Noise has many more tries at a small box, so a large one means more at the same score."""
    cells = (found[:, STOP] - found[:, START]) * (found[:, HIGH] - found[:, LOW])
    return found[np.argsort(-(found[:, SCORE] ** 2) - SIZE_BONUS * np.log(cells), kind="stable")]


@compiled
def over_time(
    cells: np.ndarray, by_frame: np.ndarray, by_bin: np.ndarray, box: np.ndarray, first: int, out: np.ndarray
) -> None:
    """The mean in a box's band, in each frame from `first`. It is 1 beyond the record."""
    low, high = int(box[LOW]), int(box[HIGH])
    weights = by_bin[low:high]
    for place in range(len(out)):
        out[place] = 1
        if 0 <= first + place < len(cells):
            own, total = cells[first + place, low:high], np.float32(0)
            for k in range(len(own)):
                total += own[k] * weights[k]
            out[place] = total * by_frame[first + place] / len(own)


@compiled
def over_band(
    cells: np.ndarray, by_frame: np.ndarray, by_bin: np.ndarray, box: np.ndarray, first: int, out: np.ndarray
) -> None:
    """The mean in a box's time, in each bin from `first`. It is 1 beyond the band."""
    low, high = max(first, 0), min(first + len(out), len(by_bin))
    inside = out[low - first : high - first]
    out[:] = 1
    inside[:] = 0
    for frame in range(int(box[START]), int(box[STOP])):
        own, weight = cells[frame, low:high], by_frame[frame]
        for k in range(len(own)):
            inside[k] += own[k] * weight
    for k in range(len(inside)):
        inside[k] *= by_bin[low + k] / (box[STOP] - box[START])


@compiled
def _best_run(means: np.ndarray, start: int, stop: int, cells: float, in_time: bool) -> tuple[int, int, float]:
    """Move `start:stop` to the likeliest run at its present mean level, three times. Returns it, with its score."""
    for _ in range(3):
        level = max(means[start:stop].mean(), 1.001)
        even = np.log(level) * level / (level - 1)  # a step adds to the likelihood if its mean is over this
        if level > STRONG:  # that would take in its skirts, and the gap to the next burst
            squares = 0.0
            for place in range(start, stop):
                squares += means[place] ** 2
            even = max(even, GAP * squares / (stop - start) / level if in_time else SKIRT * level)
        gain, best, first = 0.0, 0.0, 0
        for place in range(len(means)):
            if gain <= 0:
                gain, first = 0.0, place
            gain += means[place] - even
            if gain > best:
                start, stop, best = first, place + 1, gain
    return start, stop, _score(means[start:stop].sum() * cells, (stop - start) * cells)


@compiled
def _fit(cells: np.ndarray, by_frame: np.ndarray, by_bin: np.ndarray, box: np.ndarray, taken: np.ndarray) -> bool:
    """Move a box's edges to the very frame and bin. Gives up, with `False`, once it touches one that is `taken`."""
    for edge in (START, LOW, START, LOW):
        start, stop = int(box[edge]), int(box[edge + 1])
        first = max(2 * start - stop, 0)
        means = np.empty(min(2 * stop - start, len(by_frame) if edge == START else len(by_bin)) - first, np.float32)
        if edge == START:
            over_time(cells, by_frame, by_bin, box, first, means)
        else:
            over_band(cells, by_frame, by_bin, box, first, means)
        across = box[LOW - edge + 1] - box[LOW - edge]
        start, stop, box[SCORE] = _best_run(means, start - first, stop - first, across, edge == START)
        box[edge], box[edge + 1] = first + start, first + stop
        if not _is_free(box, taken):
            return False
    return True


@compiled
def _is_free(box: np.ndarray, taken: np.ndarray) -> bool:
    for place in range(len(taken)):
        other = taken[place]
        skirt, during = (other[HIGH] - other[LOW]) / 4, box[START] < other[STOP] and other[START] < box[STOP]
        if during and box[LOW] < other[HIGH] + skirt and other[LOW] - skirt < box[HIGH]:
            return False
    return True


@compiled
def strongest(cells: np.ndarray, by_frame: np.ndarray, by_bin: np.ndarray, found: np.ndarray, most: int) -> np.ndarray:
    """Of `ranked` candidates, those that touch no stronger one, each fitted."""
    count = 0
    for number in range(len(found)):
        box = found[number]
        if count < most and _is_free(box, found[:count]):
            for field in range(FIELDS):
                found[count, field] = box[field]
            count += _fit(cells, by_frame, by_bin, found[count], found[:count])
    return found[:count]
