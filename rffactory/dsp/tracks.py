"""Following what stands over the floor from one column of a spectrogram to the next.

Cells are (columns, bins) in FFT order. A track is a row of `FIELDS` numbers, in columns and in bins, whose bins may
run on past the last or start before the first, since the band is a circle.
"""

import numba
import numpy as np

START, STOP, LOW, HIGH, CORE, LEVEL, ENERGY, POWER, PULSES, FIELDS = range(10)
OVER_FLOOR = 6.0  # noise, smoothed over 3 columns and 3 bins, passes this about once in 10^9 cells
WIDE, WIDE_OVER = 12, 2.4  # the same for 3 columns of this many bins,
LONG, LONG_OVER = 9, 2.2  # and for 2 bins over this many columns, both before and after
CLIP = 5.0  # in those wider sums, so that a strong burst is not smeared
UNDER_STRONGEST = 20.0  # 13 dB: in one run of bins, what is weaker than this is a skirt
MASKED = 300.0  # 25 dB: at one time, what is weaker than this is the receiver's distortion
UNLIKE = 4.0  # a ratio of widths
HOLE = 3  # bins
PAD = 8
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nnan", "nsz"})


@_compiled
def _wrap(padded: np.ndarray) -> None:
    for place in range(PAD):
        padded[place], padded[len(padded) - PAD + place] = padded[len(padded) - 2 * PAD + place], padded[PAD + place]


@_compiled
def _mark(cells: np.ndarray, floor: np.ndarray, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's smoothed power over the floor if it stands out, or else 0; and each column's peak."""
    columns, bins = cells.shape
    base = (np.roll(floor, 1) + floor + np.roll(floor, -1)) / np.float32(3)
    inverse = np.float32(1) / np.maximum(np.maximum(np.roll(floor, 1), floor), np.roll(floor, -1))
    clipped = np.zeros((columns + 2 * LONG, bins), np.float32)
    for column in range(columns):
        row, own, scale = clipped[column + LONG], cells[column], np.float32(1) / gains[column]
        for k in range(bins):
            row[k] = min(own[k] * inverse[k] * scale, np.float32(CLIP))
    levels, peaks = np.empty((columns, bins), np.float32), np.zeros(columns, np.float32)
    sums = np.zeros((5, bins + 2 * PAD), np.float32)
    loud, faint, threes, past, future = sums[0], sums[1], sums[2], sums[3], sums[4]
    for column in range(LONG - 1):
        future[PAD:-PAD] += clipped[column + LONG]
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
        whole, peak = out.view(np.int32), np.int32(0)  # positive floats order as their bits do, and those vectorise
        for k in range(bins):
            peak = max(peak, whole[k])
        peaks.view(np.int32)[column] = peak
    return levels, peaks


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
def _alike(one: float, other: float, narrow: float) -> bool:
    return max(one, other) <= max(UNLIKE * min(one, other), narrow)


@_compiled
def _turns(low: float, high: float, track: np.ndarray, circle: float) -> float:
    """What to add to a band to bring it nearest to a track's."""
    return circle * np.rint((track[LOW] + track[HIGH] - low - high) / (2 * circle))


@_compiled
def follow(cells: np.ndarray, floor: np.ndarray, gains: np.ndarray, first: int, last: int, real: bool) -> np.ndarray:
    """The tracks in columns `first:last`, in order of time. One ends where its width changes, as at a collision."""
    (levels, peaks), bins = _mark(cells, floor, gains), len(floor)
    tracks, count, runs = np.zeros((64, FIELDS)), 0, np.empty((bins, 3))
    running, n_running = np.empty((4 * bins, 3), np.intp), 0  # each open track's number, and its latest band
    for column in range(first, last):
        if not peaks[column]:
            continue
        kept = 0
        for place in range(n_running):
            if tracks[running[place, 0], STOP] >= column - 1:
                running[kept], kept = running[place], kept + 1
        n_running = kept
        if real:
            levels[column, bins // 2 :] = 0
        for run in range(_runs(levels[column], peaks[max(column - 2, 0) : column + 3].max() / MASKED, runs)):
            low, high, place = runs[run, 0], runs[run, 1], 0
            while place < n_running:
                turns, was = _turns(low, high, tracks[running[place, 0]], bins), running[place]
                touches = low + turns <= was[2] + HOLE and was[1] <= high + turns + HOLE
                if touches and _alike(high - low, was[2] - was[1], max(WIDE, bins / 16)):
                    low, high = low + turns, high + turns
                    break
                place += 1
            if place == n_running:
                tracks = tracks if count < len(tracks) else np.concatenate((tracks, np.zeros_like(tracks)))
                tracks[count, START], tracks[count, LOW], tracks[count, HIGH] = column, low, high
                running[place, 0], count, n_running = count, count + 1, n_running + 1
            track, running[place, 1], running[place, 2] = tracks[running[place, 0]], low, high
            track[STOP], track[LOW], track[HIGH] = column + 1, min(track[LOW], low), max(track[HIGH], high)
            track[LEVEL], track[CORE] = max(track[LEVEL], runs[run, 2]), max(track[CORE], high - low)
    for track in tracks[:count]:
        _weigh(track, cells, floor, gains)
    tracks = tracks[:count][tracks[:count, ENERGY] > 0]
    return _without_fragments(tracks[np.argsort(tracks[:, START], kind="mergesort")], bins)


@_compiled
def _powers(track: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The power over the floor in a track's band, in each of its columns."""
    bins, start = len(floor), int(track[START])
    low = int(track[LOW]) % bins
    high = low + min(int(track[HIGH] - track[LOW]), bins)
    noise, powers = floor[low:high].sum() + floor[: max(high - bins, 0)].sum(), np.empty(int(track[STOP]) - start)
    for place in range(len(powers)):
        own, total = cells[start + place], np.float32(0)
        for piece in (own[low:high], own[: max(high - bins, 0)]):
            for k in range(len(piece)):
                total += piece[k]
        powers[place] = max(total - noise * gains[start + place], 0) / bins
    return powers


@_compiled
def _weigh(track: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray) -> None:
    """Measure a track, and take off the columns at its ends that only smoothing gave it."""
    powers = _powers(track, cells, floor, gains)
    total = powers.sum()
    if total > 0:
        track[ENERGY], track[POWER], track[PULSES] = total, (powers**2).sum() / total, 1
        on = np.flatnonzero(powers > track[POWER] / UNDER_STRONGEST)
        track[START], track[STOP] = track[START] + on[0], track[START] + on[-1] + 1


@_compiled
def _without_fragments(tracks: np.ndarray, bins: float) -> np.ndarray:
    """Drop each track that lies on a larger one and is no brighter: its splatter, or a piece of it."""
    kept = np.ones(len(tracks), np.bool_)
    for number, large in enumerate(tracks):
        other = number
        while other and tracks[other - 1, START] >= large[START] - 2:
            other -= 1
        while other < len(tracks) and tracks[other, START] <= large[STOP] + 1:
            small = tracks[other]
            turns = _turns(small[LOW], small[HIGH], large, bins)
            if small[STOP] <= large[STOP] + 2 and small[ENERGY] < large[ENERGY] and small[LEVEL] < 2 * large[LEVEL]:
                kept[other] &= small[LOW] + turns > large[HIGH] + HOLE or large[LOW] > small[HIGH] + turns + HOLE
            other += 1
    return tracks[kept]


@_compiled
def join(tracks: np.ndarray, gap: float, circle: float, narrow: float) -> np.ndarray:
    """Make one of tracks that are alike, share a band and are under `gap` apart. They must be in order of time."""
    out, count = tracks.copy(), 0
    running, n_running = np.empty(len(tracks), np.intp), 0
    for new in tracks:
        kept, joined = 0, False
        for place in range(n_running):
            old = out[running[place]]
            if old[STOP] + gap < new[START]:
                continue
            running[kept], kept, turns = running[place], kept + 1, _turns(new[LOW], new[HIGH], old, circle)
            shares = new[LOW] + turns < old[HIGH] and old[LOW] < new[HIGH] + turns
            level = max(old[LEVEL], new[LEVEL]) < UNDER_STRONGEST * min(old[LEVEL], new[LEVEL])
            if not joined and shares and level and _alike(old[CORE], new[CORE], narrow):
                old[POWER] = (old[POWER] * old[ENERGY] + new[POWER] * new[ENERGY]) / (old[ENERGY] + new[ENERGY])
                old[LOW], old[HIGH] = min(old[LOW], new[LOW] + turns), max(old[HIGH], new[HIGH] + turns)
                old[PULSES], joined = old[PULSES] + new[PULSES] - (new[START] <= old[STOP]), True
                old[ENERGY] += new[ENERGY]
                for field in (STOP, CORE, LEVEL):
                    old[field] = max(old[field], new[field])
        n_running = kept
        if not joined:
            out[count], running[n_running], count, n_running = new, count, count + 1, n_running + 1
    return _without_fragments(out[:count], circle)


@_compiled
def measure_bands(
    tracks: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray, reach: int, real: bool
) -> None:
    """Set each track's edges and core from its own mean spectrum."""
    spectrum = np.empty(len(floor), np.float32)
    for track in tracks:
        powers, start, count, gain = _powers(track, cells, floor, gains), int(track[START]), 0, 0.0
        spectrum[:] = 0
        for place in np.flatnonzero(powers >= powers.max() / UNDER_STRONGEST):
            own, count, gain = cells[start + place], count + 1, gain + gains[start + place]
            for k in range(len(own)):
                spectrum[k] += own[k]
        noise = floor * np.float32(gain / count)
        found = band(spectrum / np.float32(count) - noise, noise, int(track[LOW]), int(track[HIGH]), reach, real)
        track[LOW], track[HIGH], track[CORE] = found


SKIRT = 1e-3  # a burst's band runs on to 30 dB under its peak,
TAIL = 0.002  # or until this share of its power is left on that side


@_compiled
def band(spectrum: np.ndarray, floor: np.ndarray, low: int, high: int, reach: int, real: bool) -> tuple[int, int, int]:
    """Widen bins `low:high` of a burst's `spectrum` down its skirts. Returns them, and the width that holds 90%."""
    bins, mask = len(floor), len(floor) - 1
    first, last, peak = low, min(high, low + bins), 0.0

    def spread(k: int) -> float:
        total = 0.0
        for near in range(k - 2, k + 3):
            total += spectrum[near & mask]
        return total / 5

    def above(k: int) -> bool:
        return spread(k) > max(peak * SKIRT, floor[k & mask]) and not (real and k & mask >= bins // 2)

    for k in range(first, last):
        peak = max(peak, spread(k))
    # A clipping receiver splatters over the whole band, so a skirt is followed for its own width or `reach` bins.
    for _ in range(min(max(last - first, reach), (bins - last + first) // 2)):
        first, last = first - above(first - 1), last + above(last)
    share = np.cumsum(np.maximum(spectrum[np.arange(first, last) & mask], 0).astype(np.float64))
    places = np.searchsorted(share, np.array([0.05, 0.95, TAIL, 1 - TAIL]) * share[-1])
    return min(first + places[2], low), max(first + places[3] + 1, high), places[1] - places[0] + 1
