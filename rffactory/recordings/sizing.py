"""Choosing a rate and a length for the examples of some captures."""

import math
from dataclasses import dataclass

import numpy as np

from rffactory.dsp.bursts import Survey

LEAST_LENGTH, USUAL_LENGTH, MOST_LENGTH = 2**12, 2**15, 2**17
SEVERAL = 3  # regular bursts that an example should hold
REGULAR = 6  # bursts in a file, from which their spacing is worth showing to a model
TRAIN = 8  # pulses in a burst, from which it has a rhythm of its own
ROOM = 2  # the rate over the span, so that a signal has somewhere to be moved to


@dataclass(frozen=True)
class Needs:
    """What a class's examples must hold: a band in Hz, and a time in seconds."""

    span: float
    burst: float
    several: float
    """The time in which a few bursts come, or 0 if they do not come regularly."""
    sample_rate: float
    count: int


def needs_of(files: list[tuple[Survey, float]]) -> Needs:
    """From each file's own bursts and rate. One odd file does not decide."""
    spans, lengths, periods = [], [], []
    for found, rate in files:
        starts, stops, lows, highs, cores = np.array([burst[:5] for burst in found.bursts]).T
        wander = np.ptp(np.quantile((lows + highs) / 2, [0.05, 0.95]))
        spans.append(min(wander + np.median(np.minimum(highs - lows, 2 * cores)), 1) * rate)
        lengths.append(np.quantile(stops - starts, 0.9) / rate)
        regular = len(starts) >= REGULAR and np.median([burst.pulses for burst in found.bursts]) < TRAIN
        gaps = np.sort(np.diff(starts))[: math.ceil(0.9 * (len(starts) - 1))]  # the longest are pauses, or went unread
        periods.append(gaps.mean() / rate if regular and not found.steady else 0)
    span, burst, period = np.quantile(spans, 0.9), np.median(lengths), np.median(periods)
    return Needs(
        float(span),
        float(burst),
        float(SEVERAL * period + burst) if period else 0.0,
        max(rate for _, rate in files),
        sum(len(found.bursts) for found, _ in files),
    )


def rate_and_length(classes: list[Needs]) -> tuple[float, int]:
    """The captures' own rate, halved for as long as the bursts fit and a usual length is too short for them."""
    rate, span = max(own.sample_rate for own in classes), max(own.span for own in classes)
    several = max(own.several for own in classes)
    wanted = max(several, 1.5 * max(own.burst for own in classes))
    # A lone long burst needs no more than a look at its inside, so only regular ones justify a longer example.
    while rate / 2 >= (ROOM if several else 4 * ROOM) * span and rate * wanted > 2**0.5 * USUAL_LENGTH:
        rate /= 2
    length = max(min(rate * wanted, USUAL_LENGTH), min(rate * several, MOST_LENGTH), LEAST_LENGTH)
    return rate, 2 ** round(math.log2(length))
