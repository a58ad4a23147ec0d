"""Hashes of short stretches, chosen by their own content: the same samples give the same ones in any file."""

import numba
import numpy as np

from rffactory.dsp.arrays import Samples

SPAN, CHUNK = 256, 2**18
MOST_REPEATS = 4  # in a chunk; more is a periodic waveform, which two recordings may share by chance
ANCHOR = np.dtype([("hash", "<u8"), ("start", "<i8")])
_BASE = 0x9E3779B97F4A7C15
_STEP, _OLDEST = np.uint64(_BASE), np.uint64(pow(_BASE, SPAN, 2**64))


def anchors(samples: Samples, spacing: int) -> np.ndarray:
    """One for about every `spacing` samples. Silence, and what barely changes, has none."""
    found = [np.empty(0, ANCHOR)]
    for first in range(0, len(samples), CHUNK):
        words = np.ascontiguousarray(samples[first : first + CHUNK + SPAN - 1]).view(np.uint64)
        own = np.empty(4 * CHUNK // spacing + 64, ANCHOR)
        own = own[: _scan(words, np.uint64(2**64 // spacing), own["hash"], own["start"])]
        _, kinds, counts = np.unique(own["hash"], return_inverse=True, return_counts=True)
        own["start"] += first
        found.append(own[counts[kinds] <= MOST_REPEATS])
    return np.concatenate(found)


@numba.njit(cache=True, nogil=True)
def _stirred(word: np.uint64) -> np.uint64:
    """Mix the high bits into the low ones, which are zero in a float that came from an integer."""
    return word ^ (word >> np.uint64(21)) ^ (word >> np.uint64(47))


@numba.njit(cache=True, nogil=True)
def _scan(words: np.ndarray, limit: np.uint64, hashes: np.ndarray, starts: np.ndarray) -> int:
    """Write the stretches whose rolling hash falls under `limit`. Returns their count."""
    rolling, count = np.uint64(0), 0
    for k in range(len(words)):
        leaving = _stirred(words[k - SPAN]) * _OLDEST if k >= SPAN else np.uint64(0)
        rolling = rolling * _STEP + (_stirred(words[k]) - leaving)
        if np.uint64(0) < rolling * _STEP < limit and k >= SPAN - 1 and count < len(hashes):
            changes = 0
            for place in range(k - SPAN + 1, k, 4):
                changes += words[place] != words[place + 1]
            if changes >= SPAN // 16:
                hashes[count], starts[count], count = rolling, k - SPAN + 1, count + 1
    return count
