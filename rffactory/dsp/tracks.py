"""Following what stands over the floor from one column of a spectrogram to the next.

Cells are (columns, bins) in FFT order. A track is a row of `FIELDS` numbers, in columns and in bins, whose bins may
run on past the last or start before the first, since the band is a circle.
"""

import numba
import numpy as np
from scipy import ndimage

START, STOP, LOW, HIGH, CORE, LEVEL, ENERGY, POWER, PULSES, FIELDS = range(10)
OVER_FLOOR = 6.0  # noise, smoothed over 3 columns and 3 bins, passes this about once in 10^9 cells
WIDE, WIDE_OVER = 12, 2.4  # the same for 3 columns of this many bins,
LONG, LONG_OVER = 9, 2.2  # and for 2 bins over this many columns, both before and after
CLIP = 5.0  # in those wider sums, so that a strong burst is not smeared
UNDER_STRONGEST = 20.0  # 13 dB: in one run of bins, what is weaker than this is a skirt
MASKED = 300.0  # 25 dB: at one time, what is weaker than this is the receiver's distortion
UNLIKE = 4.0  # a ratio of widths
LEAST_ENERGY = 30.0  # in cells of noise: less is only the edge of a neighbour's wider sum
HOLE = 3  # bins
PAD = 8
SKIRT = 1e-3  # a burst's band runs on to 30 dB under its peak,
TAIL = 0.002  # or until this share of its power is left on that side
# These loops do without array expressions, each of which adds a second or so to the first use after installing.
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nnan", "nsz"})


@_compiled
def _wrap(padded: np.ndarray) -> None:
    for place in range(PAD):
        padded[place], padded[len(padded) - PAD + place] = padded[len(padded) - 2 * PAD + place], padded[PAD + place]


@_compiled
def _mark(
    cells: np.ndarray, base: np.ndarray, inverse: np.ndarray, gains: np.ndarray, clipped: np.ndarray, levels: np.ndarray
) -> None:
    """Write each cell's smoothed power over the floor to `levels` if it stands out, and otherwise 0."""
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


@_compiled
def _runs(levels: np.ndarray, least: float, out: np.ndarray) -> int:
    """Write the (low, high, peak) of each run of bins over `least`, less its skirts. Returns their count."""
    bins, count, mask = len(levels), 0, len(levels) - 1
    seam, quiet = bins // 2, 0
    for k in range(bins // 2 - HOLE, bins // 2 + bins):  # cut the circle at the band's edge, or at the next gap
        quiet = quiet + 1 if levels[k & mask] <= least else 0
        if quiet > HOLE:
            seam = k
            break
    k, end = seam - bins, seam
    while k < end:
        if levels[k & mask] > least:
            low, high, peak = k, k, levels[k & mask]
            while k < end and k - high <= HOLE:
                if levels[k & mask] > least:
                    high, peak = k, max(peak, levels[k & mask])
                k += 1
            while levels[low & mask] < peak / UNDER_STRONGEST:
                low += 1
            while levels[high & mask] < peak / UNDER_STRONGEST:
                high -= 1
            out[count, 0], out[count, 1], out[count, 2], count = low, high + 1, peak, count + 1
        else:
            k += 1
    return count


@_compiled
def _alike(one: float, other: float, bins: int) -> bool:
    """Of two widths. A narrow pulse's says more of its length than of its sender."""
    return max(one, other) <= max(UNLIKE * min(one, other), WIDE, bins / 16)


@_compiled
def _turns(low: float, high: float, track: np.ndarray, circle: int) -> float:
    """What to add to a band to bring it nearest to a track's."""
    return circle * np.rint((track[LOW] + track[HIGH] - low - high) / (2 * circle))


def follow(cells: np.ndarray, floor: np.ndarray, gains: np.ndarray, first: int, last: int, real: bool) -> np.ndarray:
    """The tracks in columns `first:last`, in order of time. One ends where its width changes, as at a collision."""
    near, levels, bins = np.array([np.roll(floor, 1), floor, np.roll(floor, -1)]), np.empty_like(cells), len(floor)
    clipped = np.empty((len(cells) + 2 * LONG, bins), np.float32)
    clipped[:LONG] = clipped[-LONG:] = 0
    _mark(cells, near.mean(axis=0), 1 / near.max(axis=0), gains, clipped, levels)
    if real:
        levels[:, bins // 2 :] = 0
    peaks = levels.view(np.int32).max(axis=1).view(np.float32)  # which is quicker, and the same for positive floats
    least = np.where(peaks > 0, ndimage.maximum_filter1d(peaks, 5) / MASKED, -1.0)
    tracks = np.empty((np.count_nonzero(peaks) * (bins // (HOLE + 1) + 1), FIELDS))
    tracks = tracks[: _link(levels, least, first, last, tracks)]
    _weigh(tracks, cells, floor, gains)
    tracks = tracks[tracks[:, ENERGY] > 0]
    return _without_fragments(tracks[np.argsort(tracks[:, START], kind="stable")], bins)


@_compiled
def _link(levels: np.ndarray, least: np.ndarray, first: int, last: int, tracks: np.ndarray) -> int:
    """Write the tracks that the runs in each column make. Returns their count."""
    bins, count = levels.shape[1], 0
    runs, running, n_running = np.empty((bins, 3)), np.empty((4 * bins, 3), np.intp), 0  # a track, and its latest band
    for column in range(first, last):
        if least[column] < 0:
            continue
        kept = 0
        for place in range(n_running):
            if tracks[running[place, 0], STOP] >= column - 1:
                for field in range(3):
                    running[kept, field] = running[place, field]
                kept += 1
        n_running = kept
        for run in range(_runs(levels[column], least[column], runs)):
            low, high, place = runs[run, 0], runs[run, 1], 0
            while place < n_running:
                turns, was = _turns(low, high, tracks[running[place, 0]], bins), running[place]
                touches = low + turns <= was[2] + HOLE and was[1] <= high + turns + HOLE
                if touches and _alike(high - low, float(was[2] - was[1]), bins):
                    low, high = low + turns, high + turns
                    break
                place += 1
            if place == n_running:
                tracks[count, LEVEL] = tracks[count, CORE] = 0
                tracks[count, START], tracks[count, LOW], tracks[count, HIGH] = column, low, high
                running[place, 0], count, n_running = count, count + 1, n_running + 1
            track, running[place, 1], running[place, 2] = tracks[running[place, 0]], low, high
            track[STOP], track[LOW], track[HIGH] = column + 1, min(track[LOW], low), max(track[HIGH], high)
            track[LEVEL], track[CORE] = max(track[LEVEL], runs[run, 2]), max(track[CORE], high - low)
    return count


@_compiled
def _powers(track: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray, out: np.ndarray) -> float:
    """Write the power over the floor in a track's band, in each of its columns. Returns the floor's in one bin."""
    bins, low = len(floor), int(track[LOW]) % len(floor)
    high = low + min(int(track[HIGH] - track[LOW]), bins)
    noise = _sum_round(floor, low, high)
    for column in range(int(track[START]), int(track[STOP])):
        out[column] = max(_sum_round(cells[column], low, high) - noise * gains[column], 0) / bins
    return noise * gains[int(track[START])] / (high - low) / bins


@_compiled
def _sum_round(values: np.ndarray, low: int, high: int) -> float:
    total = np.float32(0)
    for k in range(numba.uintp(low), numba.uintp(min(high, len(values)))):
        total += values[k]
    for k in range(high - len(values)):
        total += values[k]
    return float(total)


@_compiled
def _weigh(tracks: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray) -> None:
    """Measure each track, and take off the columns at its ends that only smoothing gave it."""
    powers = np.empty(len(cells))
    for number in range(len(tracks)):
        track, total, squares = tracks[number], 0.0, 0.0
        noise, start, stop = _powers(track, cells, floor, gains, powers), int(track[START]), int(track[STOP])
        for column in range(start, stop):
            total, squares = total + powers[column], squares + powers[column] ** 2
        track[ENERGY] = 0
        if total > LEAST_ENERGY * noise:
            while powers[start] < squares / total / UNDER_STRONGEST:
                start += 1
            while powers[stop - 1] < squares / total / UNDER_STRONGEST:
                stop -= 1
            track[START], track[STOP], track[ENERGY], track[POWER], track[PULSES] = (
                start,
                stop,
                total,
                squares / total,
                1,
            )


def _without_fragments(tracks: np.ndarray, bins: int) -> np.ndarray:
    """Drop each track that lies on a larger one and is no brighter: its splatter, or a piece of it."""
    _find_fragments(tracks, bins, fragments := np.zeros(len(tracks), bool))
    return tracks[~fragments]


@_compiled
def _find_fragments(tracks: np.ndarray, bins: int, fragments: np.ndarray) -> None:
    for number in range(len(tracks)):
        large, other = tracks[number], number
        while other and tracks[other - 1, START] >= large[START] - 2:
            other -= 1
        while other < len(tracks) and tracks[other, START] <= large[STOP] + 1:
            small = tracks[other]
            turns = _turns(small[LOW], small[HIGH], large, bins)
            if small[STOP] <= large[STOP] + 2 and small[ENERGY] < large[ENERGY] and small[LEVEL] < 2 * large[LEVEL]:
                fragments[other] |= (
                    small[LOW] + turns <= large[HIGH] + HOLE and large[LOW] <= small[HIGH] + turns + HOLE
                )
            other += 1


def join(tracks: np.ndarray, gap: int, bins: int) -> np.ndarray:
    """Make one of tracks that are alike, share a band and are under `gap` apart. They must be in order of time."""
    tracks = tracks.copy()
    _join(tracks, gap, bins)
    return _without_fragments(tracks[tracks[:, ENERGY] > 0], bins)


@_compiled
def _join(tracks: np.ndarray, gap: int, bins: int) -> None:
    running, n_running = np.empty(len(tracks), np.intp), 0
    for number in range(len(tracks)):
        new, kept = tracks[number], 0
        for place in range(n_running):
            old = tracks[running[place]]
            if old[STOP] + gap < new[START]:
                continue
            running[kept], kept, turns = running[place], kept + 1, _turns(new[LOW], new[HIGH], old, bins)
            shares = new[LOW] + turns < old[HIGH] and old[LOW] < new[HIGH] + turns
            level = max(old[LEVEL], new[LEVEL]) < UNDER_STRONGEST * min(old[LEVEL], new[LEVEL])
            if new[ENERGY] and shares and level and _alike(old[CORE], new[CORE], bins):
                old[POWER] = (old[POWER] * old[ENERGY] + new[POWER] * new[ENERGY]) / (old[ENERGY] + new[ENERGY])
                old[LOW], old[HIGH] = min(old[LOW], new[LOW] + turns), max(old[HIGH], new[HIGH] + turns)
                old[PULSES] += new[PULSES] - (new[START] <= old[STOP])
                old[ENERGY], new[ENERGY] = old[ENERGY] + new[ENERGY], 0
                for field in (STOP, CORE, LEVEL):
                    old[field] = max(old[field], new[field])
        running[kept], n_running = number, kept + (new[ENERGY] > 0)


@_compiled
def measure_bands(
    tracks: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray, reach: int, real: bool
) -> None:
    """Set each track's edges and core from its own mean spectrum."""
    spectrum, noise, powers = np.empty_like(floor), np.empty_like(floor), np.empty(len(cells))
    for number in range(len(tracks)):
        track, count, gain = tracks[number], 0, 0.0
        _powers(track, cells, floor, gains, powers)
        for k in range(len(floor)):
            spectrum[k] = 0
        for column in range(int(track[START]), int(track[STOP])):
            if powers[column] >= track[POWER] / UNDER_STRONGEST:
                own, count, gain = cells[column], count + 1, gain + gains[column]
                for k in range(len(own)):
                    spectrum[k] += own[k]
        for k in range(len(floor) if count else 0):
            noise[k] = floor[k] * gain / count
            spectrum[k] = spectrum[k] / count - noise[k]
        if count:
            track[LOW], track[HIGH], track[CORE] = band(spectrum, noise, int(track[LOW]), int(track[HIGH]), reach, real)


@_compiled
def _spread(spectrum: np.ndarray, k: int) -> float:
    total = 0.0
    for near in range(k - 2, k + 3):
        total += spectrum[near & (len(spectrum) - 1)]
    return total / 5


@_compiled
def band(spectrum: np.ndarray, floor: np.ndarray, low: int, high: int, reach: int, real: bool) -> tuple[int, int, int]:
    """Widen bins `low:high` of a burst's `spectrum` down its skirts. Returns them, and the width that holds 90%."""
    bins, mask = len(floor), len(floor) - 1
    first, last, peak, total = low, min(high, low + bins), 0.0, 0.0
    for k in range(first, last):
        peak = max(peak, _spread(spectrum, k))
    # A clipping receiver splatters over the whole band, so a skirt is followed for its own width or `reach` bins.
    for _ in range(min(max(last - first, reach), (bins - last + first) // 2)):
        for k in (first - 1, last):
            if _spread(spectrum, k) > max(peak * SKIRT, floor[k & mask]) and not (real and k & mask >= bins // 2):
                first, last = min(first, k), max(last, k + 1)
    for k in range(first, last):
        total += max(spectrum[k & mask], 0)
    below, core = 0.0, 0
    for k in range(first, last):
        above, below = total - below, below + max(spectrum[k & mask], 0)
        core += below > 0.05 * total and above > 0.05 * total
        if below > TAIL * total and above > TAIL * total:
            low, high = min(low, k), max(high, k + 1)
    return low, high, max(core, 1)
