"""Finding a capture's bursts, and the receiver's share of it, in one pass of bounded memory."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from rffactory.core.clip import Box
from rffactory.dsp.arrays import Samples, read_padded
from rffactory.dsp.floor import UNDER_STRONGEST, cell_power, has_noise, hot_cells, measure_floor, smooth, strong_level

CHUNK = 2**20
FLOOR_PIECES, FLOOR_PIECE = 64, 2**15
JOIN_FRAMES = 16
SKIRT = 1e-3  # a burst's band runs on to 30 dB under its peak,
TAIL = 0.002  # or until this share of its power is left on that side
PROMINENT = 10.0
LINE_BINS = 5
CLICK_FRAMES = 8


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

    def joined(self, other: "Burst") -> "Burst":
        turns = round(self.centre - other.centre)
        low, high = min(self.low, other.low + turns), max(self.high, other.high + turns)
        span = min(self.start, other.start), max(self.stop, other.stop)
        strength = max(self.core, other.core), max(self.level, other.level), self.energy + other.energy
        return Burst(*span, *_edges(low, high - low), *strength)


def _edges(low: float, width: float) -> tuple[float, float]:
    low = (low + 0.5) % 1 - 0.5
    return (-0.5, 0.5) if width >= 1 else (low, low + width)


@dataclass(frozen=True)
class Survey:
    dc: complex
    floor: np.ndarray
    """Power in each FFT bin of all that is always there."""
    bursts: list[Burst]
    steady: bool
    """Nothing comes and goes, but something stands out of the spectrum: the one burst is that, from end to end."""
    has_idle: bool
    """The floor was measured beside bursts, so it is the receiver's alone."""
    live: list[tuple[int, int]]
    """The stretches that are not digital silence."""

    @property
    def noise_power(self) -> float:
        return _flat_level(self.floor)

    def is_steady_at(self, burst: Burst) -> bool:
        """Whether something is always there in a burst's band."""
        return bool(self.floor[burst.covers(len(self.floor))].max(initial=0) > PROMINENT / 2 * self.noise_power)

    @property
    def receiver_floor(self) -> np.ndarray:
        """The part of the floor that is surely not the signal."""
        return self.floor if self.has_idle else np.minimum(self.floor, np.float32(self.noise_power))


def _flat_level(floor: np.ndarray) -> float:
    return float(np.quantile(floor, 0.25))


def survey(samples: Samples, *, window: int, zoom: float = 1.0, real: bool = False) -> Survey:
    """Survey a capture that will be cut into windows of `window` samples, each `zoom` times narrower in band."""
    n_samples = len(samples)
    # Frames are short beside the window, so that a burst's edges are known well enough to place one on it.
    n_fft = int(2 ** np.floor(np.log2(np.clip(min(256 * max(zoom, 1), n_samples / 64, window / 8), 32, 8192))))
    size = max(FLOOR_PIECE, 64 * n_fft)
    whole = n_samples <= FLOOR_PIECES * size
    starts = np.linspace(0, n_samples - size, FLOOR_PIECES).astype(int)
    pieces = [samples[0:n_samples]] if whole else [samples[start : start + size] for start in starts]
    pieces = _without_dropouts(pieces, n_fft)
    dc = _dc(pieces, n_fft)
    floor, idle = measure_floor(np.concatenate([_cells(piece, dc, n_fft) for piece in pieces]))

    join = int(np.clip(window // (2 * n_fft), 1, JOIN_FRAMES))
    reach = round(n_fft / 16 / max(zoom, 1))
    bursts: list[Burst] = []
    live: list[tuple[int, int]] = []
    for first in range(0, n_samples, CHUNK):
        iq = samples[first : min(first + CHUNK + n_fft // 2, n_samples)]
        _extend_live(live, iq, first, n_fft)
        if len(iq) >= 4 * n_fft:
            found = _find(_cells(iq, dc, n_fft), floor, join=join, reach=reach, real=real)
            bursts += [burst._replace(start=burst.start + first, stop=burst.stop + first) for burst in found]
    bursts = _merged(_main_emitter(bursts), gap=(join - 2) * n_fft // 2)
    always = _steady_signal(floor, n_samples, reach=reach, real=real)
    if always and _are_its_ripples(bursts, always, floor):
        return Survey(dc, floor, [always._replace(start=a, stop=b) for a, b in live], True, False, live)
    return Survey(dc, floor, bursts, False, bool(bursts) and bool(idle.any()), live)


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
    heard = np.logical_or.reduceat(iq != 0, np.arange(0, len(iq), size))
    for start, stop in np.flatnonzero(np.diff(heard, prepend=False, append=False)).reshape(-1, 2).tolist():
        start, stop = first + start * size, first + min(stop * size, len(iq))
        live.append((live.pop()[0] if live and live[-1][1] >= start else start, stop))


def _find(cells: np.ndarray, floor: np.ndarray, *, join: int, reach: int, real: bool) -> list[Burst]:
    """The bursts in one chunk. Pulses under `join` frames apart, at one frequency, are one burst."""
    hot, level = hot_cells(cells, floor)
    n_fft = len(floor)
    if real:
        hot[:, n_fft // 2 :] = False
    if not hot.any():
        return []
    # Cut the circle of frequencies at the band's edge, unless a signal lies across it.
    counts = np.roll(hot.sum(axis=0), n_fft // 2)
    quiet = ndimage.uniform_filter1d(counts.astype(float), 9, mode="wrap")
    seam = (n_fft // 2 + (int(quiet.argmin()) if counts[0] and counts[-1] else 0)) % n_fft
    hot, level = np.roll(hot, -seam, axis=1), np.roll(level, -seam, axis=1)
    labels, _ = ndimage.label(ndimage.maximum_filter(hot, size=(join, 3)))
    labels *= hot
    bursts = []
    for label, (frames, bins) in enumerate(ndimage.find_objects(labels), start=1):
        own = labels[frames, bins] == label
        keyed = own.any(axis=1)
        spectrum = cells[frames][keyed].mean(axis=0) - floor
        low, high, core = _band(spectrum, floor, seam + bins.start, seam + bins.stop, reach=reach, real=real)
        levels = level[frames, bins][own]
        start, stop = frames.start * n_fft // 2, (frames.stop + 1) * n_fft // 2
        bursts.append(Burst(start, stop, low, high, core, float(levels.max()), float(levels.sum()) / 2))
    return bursts


def _band(
    spectrum: np.ndarray, floor: np.ndarray, first: int, last: int, *, reach: int, real: bool
) -> tuple[float, float, float]:
    """Widen bins `first:last` of a burst's `spectrum` down its skirts. Returns its edges and its core width."""
    n_fft, hot = len(floor), (first, last)
    spread = smooth(spectrum[None], (1, 5))[0]
    peak = spread.take(range(first, last), mode="wrap").max()
    above = spread > np.maximum(peak * SKIRT, floor)
    if real:
        above[n_fft // 2 :] = False
    # A clipping receiver splatters over the whole band, so a skirt is followed for its own width or `reach` bins.
    for _ in range(min(max(last - first, reach), (n_fft - last + first) // 2)):
        first -= bool(above[(first - 1) % n_fft])
        last += bool(above[last % n_fft])
    share = np.cumsum(np.maximum(spectrum.take(range(first, last), mode="wrap"), 0))
    core = np.ptp(np.searchsorted(share, [0.05 * share[-1], 0.95 * share[-1]])) + 1
    low, high = np.searchsorted(share, [TAIL * share[-1], (1 - TAIL) * share[-1]]).tolist()
    first, last = min(first + low, hot[0]), max(first + high + 1, hot[1])
    return *_edges((first - 0.5) / n_fft, (last - first) / n_fft), float(core / n_fft)


def _main_emitter(bursts: list[Burst]) -> list[Burst]:
    """Drop what is far weaker than the strongest emitter and, unless that one hops, what is weaker and elsewhere."""
    if not bursts:
        return []
    levels, energies = np.array([(burst.level, burst.energy) for burst in bursts]).T
    strong = strong_level(levels, energies)
    main = bursts[energies.argmax()]
    beside = np.array([burst.shares_band(main) for burst in bursts])
    hops = energies[beside].sum() < 0.8 * energies.sum()
    kept = levels >= strong / np.where(beside | hops, UNDER_STRONGEST, 4)
    return [burst for burst, keep in zip(bursts, kept, strict=True) if keep]


def _merged(bursts: list[Burst], *, gap: int) -> list[Burst]:
    """In order of time, with those that touch made one: FSK's two tones, or the two sides of a chunk's end."""
    done: list[Burst] = []
    running: list[Burst] = []
    for new in sorted(bursts):
        done += [old for old in running if old.stop + gap < new.start]
        running = [old for old in running if old.stop + gap >= new.start]
        for old in [old for old in running if old.shares_band(new)]:
            running.remove(old)
            new = new.joined(old)
        running.append(new)
    return sorted(done + running)


def _steady_signal(floor: np.ndarray, n_samples: int, *, reach: int, real: bool) -> Burst | None:
    """What stands out of the floor's own spectrum: a signal that is always on, or a spur."""
    n_fft, flat = len(floor), _flat_level(floor)
    spectrum = floor - flat
    if real:
        spectrum[n_fft // 2 :] = 0
    if spectrum.max() < PROMINENT * flat:
        return None
    runs, _ = ndimage.label(spectrum > max(spectrum.max() / UNDER_STRONGEST, PROMINENT * flat / 2))
    shares = np.bincount(runs, spectrum * (runs > 0))
    strong = np.flatnonzero(shares[runs] > shares.max() / 4)  # a weaker run is a spur
    # The shortest arc of the band that holds every strong bin lies opposite the widest gap between them.
    gaps = np.diff(strong, append=strong[0] + n_fft)
    first = int(strong[(gaps.argmax() + 1) % len(strong)])
    band = _band(spectrum, np.full(n_fft, flat), first, first + n_fft - int(gaps.max()) + 1, reach=reach, real=real)
    return Burst(0, n_samples, *band, float(spectrum.max()), float(np.maximum(spectrum, 0).mean()) * n_samples)


def _are_its_ripples(bursts: list[Burst], always: Burst, floor: np.ndarray) -> bool:
    """Whether `bursts` are only the modulation of a signal that is always on, or trifles beside it."""
    if not bursts:
        return True
    main = max(bursts, key=lambda burst: burst.energy)
    if main.energy / (main.stop - main.start) < always.energy / always.stop / 30:
        return True
    if always.core * len(floor) <= LINE_BINS:  # a spur, unless all else is a click
        return sum(burst.stop - burst.start for burst in bursts) <= CLICK_FRAMES * len(floor) // 2
    under = floor[main.covers(len(floor))].max()
    return bool(under > PROMINENT * _flat_level(floor) and main.level < UNDER_STRONGEST * under)
