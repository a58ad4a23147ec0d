"""Telling the bursts of a capture's own signal from other traffic."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, compress
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from rffactory.dsp.bursts import PROMINENT, Burst, Survey
from rffactory.dsp.floor import strong_level
from rffactory.dsp.tracks import OVER_FLOOR, UNDER_STRONGEST

LINE_BINS = 5
CLICK_COLUMNS = 5
SHADOW_COLUMNS = 3
WIDTHS, LENGTHS = 1.4, 2.0  # the ratios within which two bursts are alike


def own_signal(found: Survey) -> Survey:
    """The survey with only its main emitter's bursts, or else with the signal that is always on as its bursts."""
    bursts = main_emitter(found.bursts)
    if found.always and _are_its_ripples(bursts, found.always, found):
        whole = [found.always._replace(start=start, stop=stop) for start, stop in found.live]
        return replace(found, bursts=whole, steady=True, has_idle=False)
    return replace(found, bursts=bursts, has_idle=found.has_idle and bool(bursts))


def main_emitter(bursts: list[Burst]) -> list[Burst]:
    """Drop what is far weaker than the strongest emitter and, unless that one hops, what is weaker and elsewhere."""
    if not bursts:
        return []
    levels, energies = np.array([(burst.level, burst.energy) for burst in bursts]).T
    strong = strong_level(levels, energies)
    near = levels >= strong / UNDER_STRONGEST
    main = bursts[(energies * near).argmax()]
    beside = np.array([burst.shares_band(main) for burst in bursts])
    hops = energies[near & beside].sum() < 0.8 * energies[near].sum()
    kept = near & (beside | hops | (levels >= strong / 4))
    return [burst for burst, keep in zip(bursts, kept, strict=True) if keep]


def without_shadows(found: Survey) -> Survey:
    """Less each burst that comes and goes with a far stronger one: its image, a harmonic, or a step in gain."""
    kept: list[Burst] = []
    running: list[Burst] = []
    margin, waiting = SHADOW_COLUMNS * len(found.floor), found.bursts[::-1]
    for burst in found.bursts:
        while waiting and waiting[-1].start <= burst.start + margin:
            running.append(waiting.pop())
        running = [other for other in running if other.stop + margin > burst.start]
        if not any(_shades(one, burst, margin) for one in running):
            kept.append(burst)
    return replace(found, bursts=kept)


def _shades(strong: Burst, weak: Burst, margin: int) -> bool:
    together = strong.start + margin >= weak.start and weak.stop + margin >= strong.stop
    return strong.stop + margin >= weak.stop and strong.level > (4 if together else UNDER_STRONGEST) * weak.level


def less(found: Survey, kept: Iterable[bool]) -> Survey:
    """The survey with only the `kept` bursts. Where some go, spurs must not be left to pass for the signal."""
    bursts = list(compress(found.bursts, kept))
    spurs = ndimage.median_filter(found.floor, 2 * LINE_BINS + 1, mode="wrap").max() < PROMINENT * found.noise_power
    return replace(found, bursts=bursts, always=None if spurs and len(bursts) < len(found.bursts) else found.always)


def is_faint(burst: Burst, found: Survey) -> bool:
    """Whether it shows only when averaged over many cells."""
    return burst.level < OVER_FLOOR * found.floor[burst.covers(len(found.floor))].min(initial=np.inf)


def _are_its_ripples(bursts: list[Burst], always: Burst, found: Survey) -> bool:
    """Whether `bursts` are only the modulation of a signal that is always on, or trifles beside it."""
    if not bursts:
        return True
    main, floor = max(bursts, key=lambda burst: burst.energy), found.floor
    if main.energy / (main.stop - main.start) < always.power / 30:
        return True
    if always.core * len(floor) <= LINE_BINS:  # a spur, unless all else is a click
        brief = sum(burst.stop - burst.start for burst in bursts) <= CLICK_COLUMNS * len(floor)
        return brief and main.energy < always.energy / 10
    under = floor[main.covers(len(floor))].max()
    return bool(under > PROMINENT * found.noise_power and main.level < UNDER_STRONGEST * under)


class Traffic(NamedTuple):
    """A kind of burst: the range of its pulses' lengths in seconds, at one width in Hz."""

    width: float
    shortest: float
    longest: float
    place: float | None
    """Where it lies, in Hz from the centre, if it is too narrow for its width to be measured."""


def _shapes(bursts: list[Burst], sample_rate: float) -> np.ndarray:
    """Widths, lengths of a pulse, and places."""
    table = [(burst.core, (burst.stop - burst.start) / burst.pulses, burst.centre) for burst in bursts]
    return np.reshape(table, (-1, 3)).T * [[sample_rate], [1 / sample_rate], [sample_rate]]


def traffic_in(found: Survey, sample_rate: float) -> list[Traffic]:
    """A few kinds that between them cover a capture's clear bursts."""
    kinds: dict[tuple[int, int | None], Traffic] = {}
    line = LINE_BINS * sample_rate / len(found.floor)
    clear = [burst for burst in found.bursts if burst.level > OVER_FLOOR * found.noise_power]
    for width, length, place in _shapes(clear, sample_rate).T.tolist():
        key = round(8 * np.log2(width)), round(place / line) if width <= line else None
        old = kinds.get(key, Traffic(width, length, length, None if key[1] is None else place))
        kinds[key] = old._replace(shortest=min(old.shortest, length), longest=max(old.longest, length))
    return list(kinds.values())


def is_traffic(found: Survey, sample_rate: float, kinds: Iterable[Traffic]) -> np.ndarray:
    """Which of a survey's bursts are like one of `kinds`, or collide with a stronger one that is."""
    widths, lengths, places = _shapes(found.bursts, sample_rate)
    short, long, of_kinds = np.zeros(len(widths), bool), np.zeros(len(widths), bool), []
    for kind in kinds:
        of_kinds.append(alike := np.abs(np.log(widths / kind.width)) < np.log(WIDTHS))
        if kind.place is not None:
            alike &= np.abs(places - kind.place) < LINE_BINS * sample_rate / len(found.floor)
        short |= alike & (lengths < kind.longest * LENGTHS)
        long |= alike & (lengths > kind.shortest / LENGTHS)
    like = short & long
    # Where nearly all of a width are traffic, the rest are packets that ran together or were cut short.
    like = np.any([like, *(alike for alike in of_kinds if like[alike].sum() > 0.8 * alike.sum())], axis=0)
    collided = _collided(found, like)
    return like | (collided if 2 * collided.sum() <= (~like).sum() else False)


def _collided(found: Survey, like: np.ndarray) -> np.ndarray:
    others, margin = list(compress(found.bursts, like)), SHADOW_COLUMNS * len(found.floor)
    starts, reached = [one.start for one in others], list(accumulate((one.stop for one in others), max))
    collided = np.zeros(len(like), bool)
    for place in np.flatnonzero(~like) if others else ():
        own = found.bursts[place]
        during = others[bisect(reached, own.start + margin) : bisect(starts, own.stop - margin)]
        collided[place] = any(
            one.stop > own.start + margin and one.shares_band(own) and one.level > own.level / 4 for one in during
        )
    return collided
