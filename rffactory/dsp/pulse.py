"""Pulse shaping at any ratio of sample rate to symbol rate.

Between two symbols a pulse is a polynomial in time (Farrow's structure). So is the sum of all the pulses there, and a
sample then costs the same however long they are.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numba
import numpy as np
from scipy import special

from rffactory.dsp.shift import from_phase

TERMS = 10
BLOCK = 128  # symbols
ROW = 2 * BLOCK  # values in a block, at most
_NODES = np.cos(np.pi * (np.arange(TERMS) + 0.5) / TERMS) / 2  # Chebyshev's, about the middle of an interval
_FIT = np.linalg.inv(np.vander(_NODES))
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


def fit_pulse(shape: Callable[[np.ndarray], np.ndarray], half: int) -> np.ndarray:
    """(TERMS, 2·half): an even pulse that reaches `half` symbols each way, and has corners only at whole symbols."""
    return _FIT @ shape(_NODES[:, None] + (half - 0.5 - np.arange(2 * half)))


def _half_span(rolloff: float) -> int:
    """Symbols on each side of a pulse's peak; a sharper filter rings for longer."""
    return min(max(math.ceil(2 / rolloff), 6), 40)


@lru_cache(maxsize=64)
def root_raised_cosine(rolloff: float, stretch: int = 1) -> np.ndarray:
    """With unit energy in a symbol, which is `stretch` of the values that it shapes."""
    return _fit_root_raised_cosine(float(rolloff), stretch, stretch * _half_span(rolloff))


@_compiled
def _fit_root_raised_cosine(rolloff: float, stretch: int, half: int) -> np.ndarray:
    """As `fit_pulse` would, but compiled, since each example may draw a roll-off of its own."""
    pulse = np.zeros((TERMS, 2 * half))
    for tap in range(half):
        for node in range(TERMS):
            t = (_NODES[node] + half - 0.5 - tap) / stretch
            top = np.sin(np.pi * t * (1 - rolloff)) + 4 * rolloff * t * np.cos(np.pi * t * (1 + rolloff))
            value = top / (np.pi * t * (1 - (4 * rolloff * t) ** 2))
            for term in range(TERMS):
                pulse[term, tap] += _FIT[term, node] * value
                pulse[term, 2 * half - 1 - tap] += _FIT[term, TERMS - 1 - node] * value
    return pulse


@lru_cache(maxsize=64)
def low_pass(width: float, half: int) -> np.ndarray:
    """Passes `width` times the symbol rate. Its edge, from flat within 0.1% to 60 dB down, is 2 / `half` wide."""

    def shape(t: np.ndarray) -> np.ndarray:
        return width * np.sinc(width * t) * special.i0(6.3 * np.sqrt(1 - (t / half) ** 2)) / special.i0(6.3)

    return fit_pulse(shape, half)


def gaussian_sigma(bt: float, step: float = 1.0) -> float:
    """The deviation of a Gaussian filter's response, in units of `step` symbols."""
    return math.sqrt(math.log(2)) / (2 * math.pi * bt * step)


@lru_cache(maxsize=64)
def phase_pulse(bt: float | None) -> np.ndarray:
    """The pulse that interpolates a phase between symbols: in straight lines, Gaussian-filtered if there is a `bt`."""
    if bt is None:
        return fit_pulse(lambda t: 1 - np.abs(t), 1)
    sigma = gaussian_sigma(bt)
    half = 1 + math.ceil(5 * sigma)

    def ramp(t: np.ndarray) -> np.ndarray:
        return t * special.ndtr(t / sigma) + sigma * np.exp(-0.5 * (t / sigma) ** 2) / math.sqrt(2 * math.pi)

    def shape(t: np.ndarray) -> np.ndarray:
        pulse = ramp(t + 1) - 2 * ramp(t) + ramp(t - 1)
        return pulse / pulse.sum(axis=1, keepdims=True)  # exactly 1, since a phase may have grown to millions of turns

    return fit_pulse(shape, half)


def symbols_needed(pulse: np.ndarray, n_samples: int, step: float, start: float = 0.0) -> int:
    return int(n_samples * step + start) + pulse.shape[1]


def shape_symbols(
    symbols: np.ndarray, pulse: np.ndarray, *, n_samples: int, step: float, start: float = 0.0
) -> np.ndarray:
    """In steady state: sample n is `start` + n·`step` symbols after the peak of symbol `half - 1`."""
    if len(symbols) < symbols_needed(pulse, n_samples, step, start):
        raise ValueError(f"{len(symbols)} symbols are too few for {n_samples} samples")
    pairs = np.ascontiguousarray(symbols, np.complex64).view(np.float32)
    return _shaped(pairs, pulse.astype(np.float32), n_samples, float(step), float(start)).view(np.complex64)


def continuous_phase(
    turns: np.ndarray, pulse: np.ndarray, *, n_samples: int, step: float, start: float = 0.0
) -> np.ndarray:
    """A carrier that each symbol advances by its `turns`, from `start` into the first. Outside them, it rests."""
    phases, lead = np.zeros(symbols_needed(pulse, n_samples, step, start)), pulse.shape[1] // 2
    phases[lead : lead + len(turns)] = turns[: len(phases) - lead]
    return from_phase(_shaped(phases.cumsum(), pulse, n_samples, float(step), float(start)))


@_compiled
def _shaped(values: np.ndarray, pulse: np.ndarray, n_samples: int, step: float, start: float) -> np.ndarray:
    """A symbol or a sample is 8 bytes: one float64, or I and Q as float32.

    A block of symbols has all its last samples computed at once, and so on back to its first, so that the loops are
    vectorised. Where a symbol has fewer samples than the most, those of the next overwrite its extra ones.
    """
    lanes, most = 8 // values.itemsize, min(math.ceil(1 / step), n_samples)
    n_symbols = int((n_samples - 0.5) * step + start) + 1
    out, starts = np.empty(n_samples + 1), np.empty(BLOCK, np.int32)
    terms, times = np.empty(TERMS * ROW, values.dtype), np.empty(ROW, values.dtype)
    sums = np.empty_like(times)
    samples = sums.view(np.float64)
    for first in range(0, n_symbols, BLOCK):
        count = min(BLOCK, n_symbols - first)
        _sum_pulses(values[first * lanes :], pulse, count * lanes, lanes, terms)
        for k in range(count):
            symbol = float(np.int32(first + k))  # only 32-bit integers are converted a vector at a time
            starts[k] = sample = max(np.ceil((symbol - start) / step - 1e-6), 0.0)
            for lane in range(lanes):
                times[k * lanes + lane] = start + sample * step - symbol - 0.5
        for later in range(most - 1, -1, -1):
            delay = values.dtype.type(later * step)
            for place in range(count * lanes):
                total, time = terms[place], times[place] + delay
                for term in range(1, TERMS):
                    total = total * time + terms[term * ROW + place]
                sums[place] = total
            for k in range(count):
                out[np.uint64(min(starts[k] + later, n_samples))] = samples[k]
    return out[:n_samples]


@_compiled
def _sum_pulses(values: np.ndarray, pulse: np.ndarray, count: int, lanes: int, terms: np.ndarray) -> None:
    """Write a `ROW` of `terms` for each power of time. The pulse is even, so mirrored taps share one product."""
    for place in range(len(terms)):
        terms[place] = 0
    last, half, real = pulse.shape[1] - 1, pulse.shape[1] // 2, values.dtype.type
    for tap in range(0, half, 2):  # two at a time, which halves the stores
        one, one_mirrored = values[tap * lanes :], values[(last - tap) * lanes :]
        other, other_mirrored = values[(tap + 1) * lanes :], values[(last - tap - 1) * lanes :]
        for parity in range(2):  # the odd powers, and then the even
            sign, own = real(2 * parity - 1), terms[parity * ROW :]
            weights = _five(pulse[parity::2, tap], real(1))
            other_weights = _five(pulse[parity::2, tap + 1], real(tap + 1 < half))
            for at in range(count):
                pair, other_pair = one[at] + sign * one_mirrored[at], other[at] + sign * other_mirrored[at]
                for k in range(TERMS // 2):
                    own[2 * k * ROW + at] = own[2 * k * ROW + at] + weights[k] * pair + other_weights[k] * other_pair


@numba.njit(inline="always")
def _five(weights: np.ndarray, gain: float) -> tuple[float, ...]:
    """As a tuple, which stays in registers."""
    return weights[0] * gain, weights[1] * gain, weights[2] * gain, weights[3] * gain, weights[4] * gain
