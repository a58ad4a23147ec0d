"""Finding a capture's bursts, and the receiver's share of it, in one pass of bounded memory."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from rffactory.core.clip import Box
from rffactory.dsp.arrays import Samples, read_padded
from rffactory.dsp.bands import band, measure_bands
from rffactory.dsp.columns import STEADY_COLUMNS, column_power, receiver_gains
from rffactory.dsp.floor import cell_power, has_noise, measure_floor
from rffactory.dsp.tracks import FIELDS, START, STOP, UNDER_STRONGEST, follow, join

CHUNK_COLUMNS = 4096
FLOOR_PIECES, FLOOR_PIECE = 32, 2**14  # the floor is measured in this many pieces, of this many samples
JOIN_COLUMNS = 12  # the longest gap between two pulses of one burst
PROMINENT, WIDE_PROMINENT = 10.0, 4.0  # times the flat noise, for a signal that is always on, and for a wide one
LINE_BINS = 5  # what is no wider may be a spur


class Burst(NamedTuple):
    """Frequencies are in cycles per sample. A burst across the band's edge has `high` above 0.5."""

    start: int
    stop: int
    low: float
    high: float
    core: float
    """The width that holds nine tenths of the power."""
    level: float
    """Peak power density over the floor."""
    energy: float
    power: float
    """While it is on."""
    pulses: int
    """How many were joined to make it."""

    def box(self, sample_rate: float) -> Box:
        return Box(self.start / sample_rate, self.stop / sample_rate, self.low * sample_rate, self.high * sample_rate)

    @property
    def centre(self) -> float:
        return (self.low + self.high) / 2

    def covers(self, n_fft: int) -> np.ndarray:
        """Which bins of an FFT lie in the burst's band."""
        return (np.fft.fftfreq(n_fft) - self.low) % 1 <= self.high - self.low

    def shares_band(self, other: "Burst") -> bool:
        apart = abs((self.centre - other.centre + 0.5) % 1 - 0.5)
        return apart < (self.high - self.low + other.high - other.low) / 2


def timeline(bursts: list[Burst]) -> Callable[[int, int], list[Burst]]:
    """A quick way to narrow `bursts`, in order of time, to a run that holds all those on between two samples."""
    starts, reached = [burst.start for burst in bursts], list(accumulate((burst.stop for burst in bursts), max))
    return lambda start, stop: bursts[bisect(reached, start) : bisect(starts, stop)]


def _edges(first: float, last: float, n_fft: int) -> tuple[float, float]:
    """Bins `first:last` as a burst's `low` and `high`."""
    low, width = (first - 0.5) / n_fft, (last - first) / n_fft
    low = (low + 0.5) % 1 - 0.5
    return (-0.5, 0.5) if width >= 1 else (low, low + width)


@dataclass(frozen=True)
class Survey:
    dc: complex
    floor: np.ndarray
    """Power in each FFT bin of all that is always there."""
    bursts: list[Burst]
    always: Burst | None
    """What stands out of the floor's own spectrum: a signal that never stops, or a spur."""
    has_idle: bool
    """The floor was measured beside bursts, so it is the receiver's alone."""
    live: list[tuple[int, int]]
    """The stretches that are not digital silence."""
    looked_at: float = 1.0
    """The share of the capture in which bursts were looked for."""
    steady: bool = False
    """Whether `bursts` have been replaced by `always`, as the capture's own signal."""

    @property
    def noise_power(self) -> float:
        return _flat_level(self.floor)

    @property
    def has_only_lines(self) -> bool:
        """Whether all that is always there could be spurs."""
        return bool(_without_lines(self.floor).max() < WIDE_PROMINENT * self.noise_power)

    def is_steady_at(self, burst: Burst) -> bool:
        """Whether something is always there in a burst's band."""
        return bool(self.floor[burst.covers(len(self.floor))].max(initial=0) > PROMINENT / 2 * self.noise_power)

    @property
    def receiver_floor(self) -> np.ndarray:
        """The part of the floor that is surely not the signal."""
        return self.floor if self.has_idle else np.minimum(self.floor, np.float32(self.noise_power))


def _without_lines(floor: np.ndarray) -> np.ndarray:
    return ndimage.median_filter(floor, 2 * LINE_BINS + 1, mode="wrap")


def _flat_level(floor: np.ndarray) -> float:
    return float(np.quantile(floor, 0.125))


def survey(samples: Samples, *, window: int, zoom: float = 1.0, real: bool = False, most: float = math.inf) -> Survey:
    """Survey a capture that will be cut into windows of `window` samples, each `zoom` times narrower in band.

    Of a capture that is longer than `most`, only that many samples are read, in chunks spread evenly over it.
    """
    n_samples = len(samples)
    # Frames are short beside the window, so that a burst's edges are known well enough to place one on it.
    n_fft = int(2 ** np.floor(np.log2(np.clip(min(256 * max(zoom, 1), n_samples / 64, window / 8), 32, 2048))))
    dc, floor, idle = _measure_receiver(samples, n_fft)
    gap = int(np.clip(window // (4 * n_fft), 1, JOIN_COLUMNS))
    reach, chunk, margin = round(n_fft / 16 / max(zoom, 1)), CHUNK_COLUMNS * n_fft, STEADY_COLUMNS * n_fft
    firsts = range(0, n_samples, chunk)
    read = firsts[:: max(math.ceil(n_samples / most), 1)] if most else range(0)
    found, live = [np.zeros((0, FIELDS))], list[tuple[int, int]]()
    for first in read:
        before = min(first, margin)
        iq = samples[first - before : min(first + chunk + margin, n_samples)]
        _extend_live(live, iq[before : before + chunk], first, n_fft)
        if len(iq) >= 4 * n_fft:
            own = _find(column_power(iq, dc, n_fft), floor, before // n_fft, gap=gap, reach=reach, real=real)
            own[:, [START, STOP]] += (first - before) // n_fft
            found.append(own)
    joined = join(np.concatenate(found), gap, n_fft)
    bursts = [_as_burst(track, n_fft) for track in joined.tolist()]
    always = _steady_signal(floor, n_samples, reach=reach, real=real)
    return Survey(dc, floor, bursts, always, bool(bursts) and bool(idle.any()), live, len(read) / len(firsts))


def _measure_receiver(samples: Samples, n_fft: int) -> tuple[complex, np.ndarray, np.ndarray]:
    """The DC, the floor, and which frames were idle, from pieces spread over the capture."""
    n_samples, size = len(samples), max(FLOOR_PIECE, 32 * n_fft)
    if n_samples <= FLOOR_PIECES * size:
        pieces = [samples[0:n_samples]]
    else:
        pieces = [samples[start : start + size] for start in np.linspace(0, n_samples - size, FLOOR_PIECES).astype(int)]
    pieces = _without_dropouts(pieces, n_fft)
    dc = _dc(pieces, n_fft)
    return dc, *measure_floor(np.concatenate([_cells(piece, dc, n_fft) for piece in pieces]))


def _find(cells: np.ndarray, floor: np.ndarray, first: int, *, gap: int, reach: int, real: bool) -> np.ndarray:
    """The tracks in one chunk, which starts at column `first`. Like pulses under `gap` columns apart are one."""
    gains, n_fft = receiver_gains(cells, floor), len(floor)
    found = follow(cells, floor, gains, first, min(first + CHUNK_COLUMNS, len(cells)), real)
    found = join(found, gap, n_fft)
    measure_bands(found, cells, floor, gains, reach, real)
    return found


def _as_burst(track: list[float], n_fft: int) -> Burst:
    start, stop, low, high, core, level, energy, power, pulses = track
    span = int(start) * n_fft, int(stop) * n_fft + n_fft // 2
    edges = _edges(low, high, n_fft)
    return Burst(*span, *edges, core / n_fft, level, energy * n_fft, power, int(pulses))


def _cells(iq: np.ndarray, dc: complex, n_fft: int) -> np.ndarray:
    if len(iq) < n_fft:
        iq = read_padded(iq, 0, n_fft, within=(0, len(iq)))
    return cell_power(iq - np.complex64(dc) * (iq != 0), n_fft)


def _without_dropouts(pieces: list[np.ndarray], n_fft: int) -> list[np.ndarray]:
    """Zeros among noise are padding or lost samples, and no floor. Between simulated bursts they are the floor."""
    blocks = np.concatenate([piece[: len(piece) // n_fft * n_fft] for piece in pieces]).reshape(-1, n_fft)
    heard = blocks.any(axis=1)
    if heard.all() or not heard.any():
        return pieces
    rest = blocks[heard].ravel()
    return [rest] if has_noise(cell_power(rest, n_fft)) else pieces


def _dc(pieces: list[np.ndarray], n_fft: int) -> complex:
    """The mean of the quieter half of the capture, where no carrier near 0 Hz pulls it."""
    size = min(n_fft, *map(len, pieces))
    blocks = np.concatenate([piece[: len(piece) // size * size].reshape(-1, size) for piece in pieces])
    levels = np.abs(blocks).mean(axis=1)
    return complex(blocks[levels <= 1.25 * np.quantile(levels, 0.25)].mean())


def _extend_live(live: list[tuple[int, int]], iq: np.ndarray, first: int, size: int) -> None:
    """Add the stretches of `iq`, which starts at sample `first`, whose blocks of `size` are not all zeros."""
    heard = iq[::size] != 0
    if not heard.all():
        heard = np.logical_or.reduceat(iq.view(np.float32) != 0, np.arange(0, 2 * len(iq), 2 * size))
    for start, stop in np.flatnonzero(np.diff(heard, prepend=False, append=False)).reshape(-1, 2).tolist():
        start, stop = first + start * size, first + min(stop * size, len(iq))
        live.append((live.pop()[0] if live and live[-1][1] >= start else start, stop))


def _steady_signal(floor: np.ndarray, n_samples: int, *, reach: int, real: bool) -> Burst | None:
    """What stands out of the floor's own spectrum, as a burst that lasts the whole capture."""
    n_fft, flat = len(floor), _flat_level(floor)
    spectrum, wide, least = floor - flat, _without_lines(floor) - flat, PROMINENT * flat
    if real:
        spectrum[n_fft // 2 :] = wide[n_fft // 2 :] = 0
    if (WIDE_PROMINENT - 1) * flat < wide.max() < least and 2 * wide.sum() > spectrum.sum():
        spectrum, least = wide, (WIDE_PROMINENT - 1) * flat  # a weak wide signal, which outweighs any spurs
    if spectrum.max() < least:
        return None
    runs, _ = ndimage.label(spectrum > max(spectrum.max() / UNDER_STRONGEST, least / 2))
    shares = np.bincount(runs, spectrum * (runs > 0))
    strong = np.flatnonzero(shares[runs] > shares.max() / 4)  # a weaker run is a spur
    # The shortest arc of the band that holds every strong bin lies opposite the widest gap between them.
    gaps = np.diff(strong, append=strong[0] + n_fft)
    first = int(strong[(gaps.argmax() + 1) % len(strong)])
    level, last = np.full(n_fft, flat, np.float32), first + n_fft - int(gaps.max()) + 1
    low, high, core = band(spectrum, level, first, last, reach, real)
    power = float(np.maximum(spectrum, 0).mean())
    edges = _edges(low, high, n_fft)
    return Burst(0, n_samples, *edges, core / n_fft, float(spectrum.max()), power * n_samples, power, 1)
