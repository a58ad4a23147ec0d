"""Sifting, by the rules and default limits of PyEMD's `EMD`."""

import numba
import numpy as np

from rffactory.dsp.spline import MARGIN, trace_spline, workspace

MAX_SIFTS = 999
MIRRORED = 2  # extrema of each kind, reflected beyond each end
Knots = tuple[np.ndarray, np.ndarray]
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


@_compiled
def _find_turns(h: np.ndarray, turns: np.ndarray, flags: np.ndarray) -> tuple[int, bool]:
    """Write the places of the extrema, which alternate in kind. Returns their count, and whether a maximum is first."""
    flat = h[0] == h[1]
    for i in range(len(h) - 2):
        flags[i] = (h[i + 1] > h[i]) != (h[i + 2] > h[i + 1])
        flat |= h[i + 1] == h[i + 2]
    if flat:
        return _find_turns_among_ties(h, turns)
    count = numba.uintp(0)
    for first in range(0, len(h) - 2, 8):  # without a branch, which noise would defeat
        for i in range(8):
            turns[count] = first + i + 1
            count += flags[numba.uintp(first + i)]
    return int(numba.intp(count)), h[1] > h[0]


@_compiled
def _find_turns_among_ties(h: np.ndarray, turns: np.ndarray) -> tuple[int, bool]:
    """A flat top counts once, at its middle. As in PyEMD, one from sample 1 is ignored and one from 0 wraps round."""
    count, peak_first, start = 0, False, 0
    for end in range(len(h) - 1):
        if h[end + 1] != h[end]:
            incoming = h[start] - h[start - 1] if start else h[-1] - h[-2]
            if incoming * (h[end + 1] - h[end]) < 0 and (start != 1 if end > start else start > 0):
                peak_first = peak_first if count else incoming > 0
                turns[count] = round((start + end) / 2)
                count += 1
            start = end + 1
    return count, peak_first


@_compiled
def _mirror(h: np.ndarray, near: np.ndarray, peak_first: bool) -> tuple[int, np.ndarray, np.ndarray]:
    """How the record goes on to the left of `near`, its first few extrema.

    Returns the place to reflect about, and the samples to reflect for the envelope of the first kind and of the other.
    """
    first, other = near[0::2], near[1::2][:MIRRORED].copy()
    if (h[0] > h[near[1]]) if peak_first else (h[0] < h[near[1]]):
        inner = first[1 : MIRRORED + 1] if len(first) > 1 else first
        if 2 * first[0] <= min(inner[-1], other[-1]):
            return first[0], inner.copy(), other
    else:
        other = np.append(np.zeros(1, near.dtype), other[: MIRRORED - 1])
    return 0, first[:MIRRORED].copy(), other


@_compiled
def _envelopes(
    h: np.ndarray, turns: np.ndarray, peak_first: bool, knots: Knots, work: np.ndarray, out: np.ndarray
) -> bool:
    """Trace both envelopes into `out`. Returns whether no maximum is negative and no minimum positive."""
    (places, values), end, crossed = knots, len(h) - 1, False
    left = _mirror(h, turns[: 2 * MIRRORED + 1], peak_first)
    right = _mirror(h[::-1], end - turns[::-1][: 2 * MIRRORED + 1], peak_first == (len(turns) % 2 == 1))
    for kind in range(2):
        count, n_own = 0, (len(turns) + 1 - kind) // 2
        for source in (left[2] if kind else left[1])[::-1]:
            places[count], values[count] = 2 * left[0] - source, h[source]
            count += count == 0 or places[count] != places[count - 1]
        count -= places[count - 1] == turns[kind]
        own, own_places, own_values = turns[kind:], places[count:], values[count:]
        for knot in range(n_own):
            place = own[numba.uintp(2 * knot)]
            own_places[knot], own_values[knot] = place, h[numba.uintp(place)]
        count += n_own
        for source in right[2] if (len(turns) + kind) % 2 == 0 else right[1]:
            places[count], values[count] = end - 2 * right[0] + source, h[end - source]
            count += places[count] != places[count - 1]
        sign = 1.0 if peak_first == (kind == 0) else -1.0
        for knot in range(count):
            crossed |= sign * values[knot] < 0
        trace_spline(places[:count], values, work, out[kind])
    return not crossed


@_compiled
def _remove_mean(h: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    for i in range(len(h)):
        h[i] -= 0.5 * (first[i] + second[i])


@_compiled
def _zero_crossings(h: np.ndarray) -> int:
    count = int(h[0] == 0)
    for i in range(len(h) - 1):
        count += (h[i] * h[i + 1] < 0) | ((h[i + 1] == 0) & (h[i] != 0))
    return count


@_compiled
def _has_settled(h: np.ndarray, removed: np.ndarray) -> bool:
    change, old = np.sum(removed**2), h + removed
    if np.sum(h**2) < 1e-10:
        return False
    return change / np.sum(old**2) < 0.2 or change / np.ptp(old) < 0.001 or np.sum((removed / h) ** 2) < 0.2


@_compiled
def sift(x: np.ndarray, imfs: np.ndarray) -> None:
    """Fill the rows of `imfs`, which start as zeros, for as long as `x` has modes left. The limits are absolute."""
    n = len(x)
    turns, flags = np.empty(n + 1, np.int32), np.zeros(n + 8, np.uint8)
    knots = np.empty(n + 8, np.intp), np.empty(n + 8)
    work, envelopes = workspace(n), np.empty((2, MARGIN + n))
    first, second = envelopes[0, MARGIN:], envelopes[1, MARGIN:]
    rest = x.copy()
    for row in range(len(imfs)):
        h = imfs[row]  # Numba knows this to be contiguous, as it does not the rows of a loop
        h[:] = rest
        count, peak_first = _find_turns(h, turns, flags)
        for _ in range(MAX_SIFTS):
            if count <= 2:
                h[:] = 0
                return
            apart = _envelopes(h, turns[:count], peak_first, knots, work, envelopes)
            _remove_mean(h, first, second)
            count, peak_first = _find_turns(h, turns, flags)
            if apart and abs(count - _zero_crossings(h)) < 2 and _has_settled(h, 0.5 * (first + second)):
                break
        rest -= h
        if row == len(imfs) - 1 or np.ptp(rest) < 0.001 or np.sum(np.abs(rest)) < 0.005:
            if count <= 2:  # a trend, which stays in the residue
                h[:] = 0
            return
