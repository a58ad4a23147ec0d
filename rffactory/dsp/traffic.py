"""Kinds of burst, by which other traffic is known."""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from rffactory.dsp.bursts import LINE_BINS, Burst, Survey, timeline
from rffactory.dsp.emitters import COMMON, SHADOW_COLUMNS, without_shadows
from rffactory.dsp.marking import OVER_FLOOR

WIDTHS, LENGTHS = 1.4, 2.0  # the ratios within which two bursts are alike


class Traffic(NamedTuple):
    """A kind of burst: the range of its pulses' lengths in seconds, at one width in Hz."""

    width: float
    shortest: float
    longest: float
    place: float | None
    """Where it lies, in Hz from the centre, if it is a line, a skirt or rare: shape alone would match too much."""


def _shapes(bursts: list[Burst], sample_rate: float) -> np.ndarray:
    """Widths, lengths of a pulse, and places."""
    table = [(burst.core, (burst.stop - burst.start) / burst.pulses, burst.centre) for burst in bursts]
    return np.reshape(table, (-1, 3)).T * [[sample_rate], [1 / sample_rate], [sample_rate]]


def traffic_in(found: Survey, sample_rate: float, *, anywhere: bool = False) -> list[Traffic]:
    """A few kinds that between them cover a capture's clear bursts."""
    kinds: dict[tuple[int, int | None], Traffic] = {}
    line, own = LINE_BINS * sample_rate / len(found.floor), set(without_shadows(found).bursts)
    clear = [burst for burst in found.bursts if burst.level > OVER_FLOOR * found.noise_power]
    shapes = _shapes(clear, sample_rate)
    ranked = np.sort(shapes[0])
    alike = np.searchsorted(ranked, shapes[0] * WIDTHS) - np.searchsorted(ranked, shapes[0] / WIDTHS)
    for burst, (width, length, place), count in zip(clear, shapes.T.tolist(), alike, strict=True):
        moves = anywhere or (width > line and count >= COMMON and burst in own)
        key = round(8 * np.log2(width)), None if moves else round(place / line)
        old = kinds.get(key, Traffic(width, length, length, None if moves else place))
        kinds[key] = old._replace(shortest=min(old.shortest, length), longest=max(old.longest, length))
    return list(kinds.values())


def is_like(found: Survey, sample_rate: float, kinds: Iterable[Traffic]) -> np.ndarray:
    """Which of a survey's bursts are like one of `kinds`."""
    widths, lengths, places = _shapes(found.bursts, sample_rate)
    short, long, of_kinds = np.zeros(len(widths), bool), np.zeros(len(widths), bool), []
    for kind in kinds:
        alike = np.abs(np.log(widths / kind.width)) < np.log(WIDTHS)
        if kind.place is not None:
            alike &= np.abs(places - kind.place) < max(LINE_BINS * sample_rate / len(found.floor), kind.width / 2)
        of_kinds.append(alike)
        short |= alike & (lengths < kind.longest * LENGTHS)
        long |= alike & (lengths > kind.shortest / LENGTHS)
    like = short & long
    # Where nearly all of a width are alike, the rest are packets that ran together or were cut short.
    return np.any([like, *(alike for alike in of_kinds if like[alike].sum() > 0.8 * alike.sum())], axis=0)


def is_traffic(found: Survey, sample_rate: float, kinds: Iterable[Traffic]) -> np.ndarray:
    """Which of a survey's bursts are like one of `kinds`, or collide with a stronger one that is."""
    like = is_like(found, sample_rate, kinds)
    collided = _collided(found, like)
    return like | (collided if 2 * collided.sum() <= (~like).sum() else False)


def _collided(found: Survey, like: np.ndarray) -> np.ndarray:
    """Which of the other bursts share time and band with one that is `like` traffic, and not far weaker."""
    others, margin = list(compress(found.bursts, like)), SHADOW_COLUMNS * len(found.floor)
    near = timeline(others)
    collided = np.zeros(len(like), bool)
    for place in np.flatnonzero(~like) if others else ():
        own = found.bursts[place]
        during = near(own.start + margin, own.stop - margin)
        collided[place] = any(
            one.stop > own.start + margin and one.shares_band(own) and one.level > own.level / 4 for one in during
        )
    return collided
