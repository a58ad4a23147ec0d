"""Following what stands over the floor from one column of a spectrogram to the next.

Cells are (columns, bins) in FFT order. A track is a row of `FIELDS` numbers, in columns and in bins, whose bins may
run on past the last or start before the first, since the band is a circle. The fields are
those of `dsp.bursts.Burst`.
"""

import numba
import numpy as np
from scipy import ndimage

from rffactory.dsp.kernels import compiled
from rffactory.dsp.marking import WIDE, standing_out

START, STOP, LOW, HIGH, CORE, LEVEL, ENERGY, POWER, PULSES, FIELDS = range(10)
UNDER_STRONGEST = 20.0  # 13 dB: in one run of bins, what is weaker than this is a skirt
MASKED = 300.0  # 25 dB: at one time, what is weaker than this is the receiver's distortion
UNLIKE = 4.0  # the ratio of widths beyond which two pulses are different senders'
LEAST_ENERGY = 30.0  # in cells of noise: less is only the edge of a neighbour's wider sum
HOLE = 3  # quiet bins that a run may have inside it


@compiled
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


@compiled
def _alike(one: float, other: float, bins: int) -> bool:
    """Of two widths. A narrow pulse's says more of its length than of its sender."""
    return max(one, other) <= max(UNLIKE * min(one, other), WIDE, bins / 16)


@compiled
def _turns(low: float, high: float, track: np.ndarray, circle: int) -> float:
    """What to add to a band to bring it nearest to a track's."""
    return circle * np.rint((track[LOW] + track[HIGH] - low - high) / (2 * circle))


def follow(cells: np.ndarray, floor: np.ndarray, gains: np.ndarray, first: int, last: int, real: bool) -> np.ndarray:
    """The tracks in columns `first:last`, in order of time. One ends where its width changes, as at a collision."""
    levels, bins = standing_out(cells, floor, gains), len(floor)
    if real:
        levels[:, bins // 2 :] = 0
    peaks = levels.view(np.int32).max(axis=1).view(np.float32)  # which is quicker, and the same for positive floats
    least = np.where(peaks > 0, ndimage.maximum_filter1d(peaks, 5) / MASKED, -1.0)
    tracks = np.empty((np.count_nonzero(peaks) * (bins // (HOLE + 1) + 1), FIELDS))
    tracks = tracks[: _link(levels, least, first, last, tracks)]
    _weigh(tracks, cells, floor, gains)
    tracks = tracks[tracks[:, ENERGY] > 0]
    return _without_fragments(tracks[np.argsort(tracks[:, START], kind="stable")], bins)


@compiled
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


@compiled
def column_powers(track: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray, out: np.ndarray) -> float:
    """Write the power over the floor in a track's band, in each of its columns. Returns the floor's in one bin."""
    bins, low = len(floor), int(track[LOW]) % len(floor)
    high = low + min(int(track[HIGH] - track[LOW]), bins)
    noise = _sum_round(floor, low, high)
    for column in range(int(track[START]), int(track[STOP])):
        out[column] = max(_sum_round(cells[column], low, high) - noise * gains[column], 0) / bins
    return noise * gains[int(track[START])] / (high - low) / bins


@compiled
def _sum_round(values: np.ndarray, low: int, high: int) -> float:
    """The sum of `values[low:high]`, where `high` may run past the end and round to the start."""
    total = np.float32(0)
    for k in range(numba.uintp(low), numba.uintp(min(high, len(values)))):
        total += values[k]
    for k in range(high - len(values)):
        total += values[k]
    return float(total)


@compiled
def _weigh(tracks: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray) -> None:
    """Measure each track, and take off the columns at its ends that only smoothing gave it."""
    powers = np.empty(len(cells))
    for number in range(len(tracks)):
        track, total, squares = tracks[number], 0.0, 0.0
        noise, start, stop = column_powers(track, cells, floor, gains, powers), int(track[START]), int(track[STOP])
        for column in range(start, stop):
            total, squares = total + powers[column], squares + powers[column] ** 2
        track[ENERGY] = 0
        if total > LEAST_ENERGY * noise:
            while powers[start] < squares / total / UNDER_STRONGEST:
                start += 1
            while powers[stop - 1] < squares / total / UNDER_STRONGEST:
                stop -= 1
            track[START], track[STOP] = start, stop
            track[ENERGY], track[POWER], track[PULSES] = total, squares / total, 1


def _without_fragments(tracks: np.ndarray, bins: int) -> np.ndarray:
    """Drop each track that lies on a larger one and is no brighter: its splatter, or a piece of it."""
    fragments = np.zeros(len(tracks), bool)
    _find_fragments(tracks, bins, fragments)
    return tracks[~fragments]


@compiled
def _find_fragments(tracks: np.ndarray, bins: int, fragments: np.ndarray) -> None:
    for number in range(len(tracks)):
        large, other = tracks[number], number
        while other and tracks[other - 1, START] >= large[START] - 2:
            other -= 1
        while other < len(tracks) and tracks[other, START] <= large[STOP] + 1:
            small = tracks[other]
            turns = _turns(small[LOW], small[HIGH], large, bins)
            touches = small[LOW] + turns <= large[HIGH] + HOLE and large[LOW] <= small[HIGH] + turns + HOLE
            if small[STOP] <= large[STOP] + 2 and small[ENERGY] < large[ENERGY] and small[LEVEL] < 2 * large[LEVEL]:
                fragments[other] |= touches
            other += 1


def join(tracks: np.ndarray, gap: int, bins: int) -> np.ndarray:
    """Make one of tracks that are alike, share a band and are under `gap` apart. They must be in order of time."""
    tracks = tracks.copy()
    _join(tracks, gap, bins)
    return _without_fragments(tracks[tracks[:, ENERGY] > 0], bins)


@compiled
def _join(tracks: np.ndarray, gap: int, bins: int) -> None:
    """Add each track to an earlier one that it continues, and leave it with no energy."""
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
