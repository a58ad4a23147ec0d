"""Telling the bursts of a capture's own signal from other traffic."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from rffactory.dsp.bursts import LINE_BINS, PROMINENT, Burst, Survey
from rffactory.dsp.floor import strong_level
from rffactory.dsp.marking import OVER_FLOOR
from rffactory.dsp.tracks import UNDER_STRONGEST

CLICK_COLUMNS = 5  # bursts that last no longer in all are clicks
SHADOW_COLUMNS = 3  # how far a shadow's ends may lie from its burst's
COMMON = 3  # fewer bursts than this may be chance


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
    """Drop each burst that comes and goes with a far stronger one: its image, a harmonic, or a step in gain."""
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


def keep_only(found: Survey, kept: Iterable[bool]) -> Survey:
    """The survey with only the `kept` bursts. Where some go, spurs must not be left to pass for the signal."""
    bursts = list(compress(found.bursts, kept))
    spurs_remain = found.has_only_lines and len(bursts) < len(found.bursts)
    return replace(found, bursts=bursts, always=None if spurs_remain else found.always)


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
    passband = abs(always.centre) < 0.05 and always.core > 1 / 3
    if len(bursts) < COMMON and not (passband or found.has_only_lines) and main.power < always.power:
        return True
    under = floor[main.covers(len(floor))].max()
    return bool(under > PROMINENT * found.noise_power and main.level < UNDER_STRONGEST * under)
