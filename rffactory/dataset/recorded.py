"""Drawing windows of a recorded source."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rffactory.core.errors import InputError
from rffactory.core.window import Window
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.example import Drawn
from rffactory.dataset.splits import Deal, pieces, usable
from rffactory.recipe.schema import Recorded
from rffactory.recordings.index import Entry


@dataclass(frozen=True)
class _Stretch:
    """The part of one file that one split has."""

    identity: str
    entry: Entry
    within: tuple[int, int]
    pieces: np.ndarray
    ends: np.ndarray
    """The running sum of the pieces' lengths."""
    bursts: np.ndarray
    """The start and stop of each of the file's bursts."""


class RecordedPool:
    def __init__(self, source: Recorded, catalog: Catalog, deal: Deal, window: Window, *, is_noise: bool) -> None:
        self.source, self.window, self.is_noise = source, window, is_noise
        self._stretches: dict[str, list[_Stretch]] = {}
        for identity, entry in usable(catalog, source, window, is_noise=is_noise).items():
            spans = np.array(pieces(entry, window, is_noise=is_noise))
            bursts = np.array([] if is_noise else [burst[:2] for burst in entry.survey.bursts], int).reshape(-1, 2)
            for split, fractions in deal.get(entry.content, {}).items():
                first, last = (round(fraction * entry.n_samples) for fraction in fractions)
                if len(bursts):
                    middles = spans.mean(axis=1)
                    own = spans[(first <= middles) & (middles < last)].clip(first, last)
                else:
                    own = np.clip(entry.survey.live, first, last)
                    own = own[own[:, 1] - own[:, 0] >= window.length_at(entry.sample_rate)]
                if len(own):
                    stretch = _Stretch(identity, entry, (first, last), own, np.cumsum(own[:, 1] - own[:, 0]), bursts)
                    self._stretches.setdefault(split, []).append(stretch)

    def draw(self, split: str, rng: Generator, *, offset_hz: float = 0.0) -> tuple[Drawn, tuple[float, float]]:
        """A window, and how far it can move in frequency. `offset_hz` is what the channel will add."""
        if split not in self._stretches:
            raise InputError(
                f"{', '.join(self.source.patterns)}: the {split} split's share holds no whole example. "
                "Add recordings, or shorten `length`. To deal them afresh, delete splits.json."
            )
        stretch = self._stretches[split][rng.integers(len(self._stretches[split]))]
        piece = stretch.pieces[np.searchsorted(stretch.ends, rng.integers(stretch.ends[-1]), side="right")].tolist()
        size = self.window.length_at(stretch.entry.sample_rate)
        earliest, latest = sorted([piece[0], piece[1] - size])
        if not self.source.clean:  # a cleaned window may run past the end, where it is silent like the rest
            last_start = max(stretch.within[1] - size, stretch.within[0])
            earliest, latest = (min(max(start, stretch.within[0]), last_start) for start in (earliest, latest))
        start = int(rng.integers(earliest, latest + 1))
        bursts, low, high = self._bursts(
            stretch, piece, max(start, stretch.within[0]), min(start + size, stretch.within[1])
        )
        centre, shift, slack = self._tune(stretch.entry, low, high, offset_hz, rng)
        cut = {
            "start_sample": start,
            "within": stretch.within,
            "bursts": bursts,
            "centre_hz": centre,
            "shift_hz": shift,
        }
        return Drawn(
            stretch.entry.name, cut | {"clean": self.source.clean}, (low + shift, high + shift), stretch.identity
        ), slack

    def _bursts(self, stretch: _Stretch, piece: list[int], start: int, stop: int) -> tuple[list[int], float, float]:
        """The bursts in a window that fit in one example's band with the one that it was placed on, and their band."""
        rate, width = stretch.entry.sample_rate, self.window.band[1] - self.window.band[0]
        if not len(stretch.bursts):
            return [], -min(rate, self.window.sample_rate) / 2, min(rate, self.window.sample_rate) / 2
        starts, stops = stretch.bursts.T
        present = np.flatnonzero((starts < stop) & (stops > start)).tolist()
        bursts = stretch.entry.survey.bursts
        anchor = max(
            (bursts[i] for i in present if starts[i] <= piece[0] and piece[1] <= stops[i]), key=lambda b: b.level
        )
        low, high = anchor.low, anchor.high
        kept = []
        for index in sorted(present, key=lambda index: abs(bursts[index].centre - anchor.centre)):
            wider = min(low, bursts[index].low), max(high, bursts[index].high)
            if rate <= width or wider == (low, high) or (wider[1] - wider[0]) * rate <= width:
                low, high = wider
                kept.append(index)
        return sorted(kept), low * rate, high * rate

    def _tune(
        self, entry: Entry, low: float, high: float, offset_hz: float, rng: Generator
    ) -> tuple[float, float, tuple[float, float]]:
        """The centre of the band to cut, the shift to apply, and the slack that is left."""
        bottom, top = self.window.band
        middle = (low + high) / 2
        wider = entry.sample_rate > self.window.sample_rate
        if not self.source.retune:
            # A burst outside a narrower recipe's band is heard in the tile that it lies in, as `predict` hears it.
            tile = (middle - bottom) // (top - bottom) * (top - bottom) if wider else 0.0
            return (middle if self.source.clean else tile), -tile, (0.0, 0.0)
        least, most = bottom - low - offset_hz, top - high - offset_hz
        if least > most:
            least = most = (least + most) / 2
        shift = rng.uniform(least, most)
        return middle, shift, (least - shift, most - shift)
