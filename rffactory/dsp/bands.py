"""Where a burst's band ends, from its own mean spectrum."""

import numpy as np

from rffactory.dsp.kernels import compiled
from rffactory.dsp.tracks import CORE, HIGH, LOW, POWER, START, STOP, UNDER_STRONGEST, column_powers

SKIRT = 1e-3  # a burst's band runs on to 30 dB under its peak,
TAIL = 0.002  # or until this share of its power is left on that side


@compiled
def measure_bands(
    tracks: np.ndarray, cells: np.ndarray, floor: np.ndarray, gains: np.ndarray, reach: int, real: bool
) -> None:
    """Set each track's edges and core from the columns in which it is on."""
    spectrum, noise, powers = np.empty_like(floor), np.empty_like(floor), np.empty(len(cells))
    for number in range(len(tracks)):
        track, count, gain = tracks[number], 0, 0.0
        column_powers(track, cells, floor, gains, powers)
        for k in range(len(floor)):
            spectrum[k] = 0
        for column in range(int(track[START]), int(track[STOP])):
            if powers[column] >= track[POWER] / UNDER_STRONGEST:
                own, count, gain = cells[column], count + 1, gain + gains[column]
                for k in range(len(own)):
                    spectrum[k] += own[k]
        if not count:
            continue
        for k in range(len(floor)):
            noise[k] = floor[k] * gain / count
            spectrum[k] = spectrum[k] / count - noise[k]
        track[LOW], track[HIGH], track[CORE] = band(spectrum, noise, int(track[LOW]), int(track[HIGH]), reach, real)


@compiled
def _smoothed(spectrum: np.ndarray, k: int) -> float:
    total = 0.0
    for near in range(k - 2, k + 3):
        total += spectrum[near & (len(spectrum) - 1)]
    return total / 5


@compiled
def band(spectrum: np.ndarray, floor: np.ndarray, low: int, high: int, reach: int, real: bool) -> tuple[int, int, int]:
    """Widen bins `low:high` of a burst's `spectrum` down its skirts. Returns them, and the width that holds 90%."""
    bins, mask = len(floor), len(floor) - 1
    first, last, peak, total = low, min(high, low + bins), 0.0, 0.0
    for k in range(first, last):
        peak = max(peak, _smoothed(spectrum, k))
    # A clipping receiver splatters over the whole band, so a skirt is followed for its own width or `reach` bins.
    for _ in range(min(max(last - first, reach), (bins - last + first) // 2)):
        for k in (first - 1, last):
            if _smoothed(spectrum, k) > max(peak * SKIRT, floor[k & mask]) and not (real and k & mask >= bins // 2):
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
