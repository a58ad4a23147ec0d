"""Drawing the table of examples. Each choice has a stream of its own, so a view changes only what it overrides."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from rffactory.channel.base import Keying
from rffactory.core.distributions import Varying, fixed
from rffactory.core.registry import IMPAIRMENTS
from rffactory.core.seeds import stream
from rffactory.core.settings import unchecked
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.columns import table_of
from rffactory.dataset.example import PLAIN, Drawn, Example, seed_of
from rffactory.dataset.grid import Grid
from rffactory.dataset.imported import ImportedRows
from rffactory.dataset.recorded import RecordedPool
from rffactory.dataset.splits import Deal, split_counts
from rffactory.recipe.schema import Component, Conditions, Design, Recorded, Source, Step
from rffactory.signals.base import band_of, complete

Slack = tuple[float, float]
Identity = tuple[str | int, ...]
_APART = 104_729  # a prime, so that components from one source get different vectors


class Drawer:
    """Draws a design's examples under some conditions."""

    def __init__(self, design: Design, conditions: Conditions, catalog: Catalog, deal: Deal) -> None:
        self.design, self.conditions, self.catalog, self.deal = design, conditions, catalog, deal
        self._pools: dict[Recorded, RecordedPool] = {}
        self._imported = {
            label: ImportedRows(label, source, catalog, design)
            for label, source in design.recorded()
            if label and source.imported
        }
        self._grids: dict[str, Grid | None] = {}
        self._owns: dict[str, list[dict[str, Any]]] = {}
        self._noise_ends = list(accumulate(noise.weight for noise in conditions.noise))
        is_white = all(noise.source == Varying("white", {}) for noise in conditions.noise)
        edge = design.window.sample_rate / 2
        self._white = Drawn("white", dict(PLAIN), (-edge, edge)) if is_white else None

    def examples_of(self, label: str, indices: range) -> Iterator[Example]:
        counts = split_counts(self.design, label)
        splits, ends = list(counts), list(accumulate(counts.values()))
        return (self.example(label, index, splits[bisect_right(ends, index)]) for index in indices)

    def example(self, label: str, index: int, split: str) -> Example:
        generation = self.design.generation if split == "train" else ""
        identity = (seed_of(self.design.seed, generation), label, index)
        noise = self._white or self.noise(split, stream(*identity, "noise source"))
        if label in self._imported:
            return self._imported[label].example(index, split, noise)
        parts = self._emitter(label, index, split, identity)
        if self.design.emitters:
            parts = self._scene(parts, label, index, split, identity)
        slack = max((low for _, (low, _) in parts), default=0.0), min((high for _, (_, high) in parts), default=0.0)
        receiver = _impairments(self.conditions.receiver, (*identity, "receiver settings"))
        signals = [drawn for drawn, _ in parts]
        for step in receiver:
            if (offset := step["parameters"].get(IMPAIRMENTS[step["kind"]].Params.from_signal)) is not None:
                step["parameters"]["frequency"] = self._carrier(signals, split, identity) + offset
                slack = (0.0, 0.0)
        return Example(label, index, split, self.snr_db(index), signals, noise, receiver, slack, generation)

    def _emitter(self, label: str, index: int, split: str, identity: Identity) -> list[tuple[Drawn, Slack]]:
        components = self.conditions.signals.get(label, self.design.classes[label].components)
        if grid := self._grid(label):
            components = tuple(grid.pin(component, number, index) for number, component in enumerate(components))
        own = self._own(label)
        return [
            self._component(one, own, split, (*identity, number), turn=index + number * _APART)
            for number, one in enumerate(components)
        ]

    def _scene(
        self, first: list[tuple[Drawn, Slack]], label: str, index: int, split: str, identity: Identity
    ) -> list[tuple[Drawn, Slack]]:
        """The others are of any class. Their gains put each at an SNR of its own. Nothing may move off its box."""
        if label not in (names := self.design.transmitters) or not self.design.emitters:
            return [(drawn, (0.0, 0.0)) for drawn, _ in first]
        rng, scene = stream(*identity, "emitters"), [replace(drawn, label=label) for drawn, _ in first]
        for number in range(1, self.design.emitters.draw(rng)):
            name, own = names[rng.integers(len(names))], (*identity, "emitter", number)
            over = self.conditions.snr_db.draw(stream(*own, "snr")) - self.snr_db(index)
            parts = self._emitter(name, int(rng.integers(2**31)), split, own)
            scene += [replace(drawn, label=name, gain_db=drawn.gain_db + over) for drawn, _ in parts]
        return [(drawn, (0.0, 0.0)) for drawn in scene]

    def _grid(self, label: str) -> Grid | None:
        if label not in self._grids:
            spec = self.design.classes[label]
            self._grids[label] = Grid(spec, self.design.seed, label) if spec.grid_points > 1 else None
        return self._grids[label]

    def snr_db(self, index: int) -> float:
        """The same for every class. Listed levels come round in turn, so each split holds them evenly."""
        snr = self.conditions.snr_db
        if snr.shape != "choice":
            return snr.draw(stream(self.design.seed, "snr", index))
        return snr.values[_spread(len(snr.values))[index % len(snr.values)]]

    def noise(self, split: str, rng: Generator) -> Drawn:
        chosen = self.conditions.noise[bisect_left(self._noise_ends, rng.random() * self._noise_ends[-1])]
        return self._source(chosen.source, split, rng, offset_hz=0.0)[0]

    def stranger(self, sources: tuple[Source, ...], split: str, rng: Generator) -> Drawn:
        return self._source(sources[rng.integers(len(sources))], split, rng, offset_hz=0.0)[0]

    def _component(
        self, component: Component, own: list[dict[str, Any]], split: str, identity: Identity, *, turn: int
    ) -> tuple[Drawn, Slack]:
        channel = _impairments(self.conditions.channel, (*identity, "channel settings"))
        sign, offset, (down, up) = _movement(self.conditions.channel, channel, _movement((), own)[1])
        rng = stream(*identity, "settings")
        drawn, slack = self._source(component.source, split, rng, offset_hz=sign * offset, turn=turn)
        drawn.own, drawn.channel, drawn.gain_db = own, channel, component.gain_db.draw(rng)
        drawn.carrier_hz = drawn.parameters.get("frequency", sum(drawn.band) / 2)
        for place, step in enumerate(channel):
            if (model := IMPAIRMENTS[step["kind"]].Params).fades:
                rng = stream(*identity, "fade", place)
                step["parameters"] |= unchecked(model, step["parameters"]).fade(self._keying(drawn), rng)
                drawn.gain_db += step["parameters"]["gain_db"]
        if sign < 0:
            drawn.band, slack = _mirrored(drawn.band), _mirrored(slack)
        drawn.band = drawn.band[0] + offset, drawn.band[1] + offset
        retuned = isinstance(component.source, Recorded) and component.source.retune
        return drawn, slack if retuned else (slack[0] + down, slack[1] + up)

    def _keying(self, drawn: Drawn) -> Keying:
        """Of a recording or a hopper it is known only once that is rendered, so the whole example stands for it."""
        end, given = self.design.window.duration, drawn.parameters
        given = {} if given.get("hop_channels", 1) > 1 else given
        return Keying(given.get("start", 0.0), given.get("duration", end), given.get("period", 2 * end), end)

    def _own(self, label: str) -> list[dict[str, Any]]:
        if label not in self._owns:
            steps = self.design.classes[label].impairments
            self._owns[label] = _impairments(steps, (self.design.seed, label, "own settings"))
        return self._owns[label]

    def _carrier(self, signals: list[Drawn], split: str, identity: Identity) -> float:
        """The first signal's. With no signal it is where one might be, so that what is put beside it tells nothing."""
        if not signals and (names := self.design.transmitters):
            rng = stream(*identity, "absent class")
            absent = self._emitter(names[rng.integers(len(names))], int(rng.integers(2**31)), split, identity)
            signals = [drawn for drawn, _ in absent]
        return sum(signals[0].band if signals else self.design.window.band) / 2

    def _source(
        self, source: Source, split: str, rng: Generator, *, offset_hz: float, turn: int | None = None
    ) -> tuple[Drawn, Slack]:
        window = self.design.window
        if isinstance(source, Recorded):
            if not (pool := self._pools.get(source)):
                pool = self._pools[source] = RecordedPool(source, self.catalog, self.deal, window)
            return pool.draw(split, rng, offset_hz=offset_hz, turn=turn)
        values = complete(source.kind, source.draw(rng), window, rng)
        carrier, half = band_of(source.kind, values, window)
        slack = (
            source.parameters["frequency"].slack(values["frequency"])
            if "frequency" in source.parameters
            else (0.0, 0.0)
        )
        if values.get("hop_channels", 1) > 1:  # its SNR is taken in one channel, and it has no room to be moved
            middle = min(max(carrier, window.band[0] + half), window.band[1] - half)
            return Drawn(source.kind, values, (middle - half, middle + half)), (0.0, 0.0)
        return Drawn(source.kind, values, (carrier - half, carrier + half)), slack


def _impairments(steps: tuple[Step, ...], identity: Identity) -> list[dict[str, Any]]:
    if not steps:
        return []
    rng = stream(*identity)
    return [{"kind": step.kind, "parameters": step.draw(rng)} for step in steps]


def _movement(steps: tuple[Step, ...], drawn: list[dict[str, Any]], offset: float = 0.0) -> tuple[int, float, Slack]:
    """What was at f + `offset` ends at sign·f + offset. The slack is that which `steps` leave, if they are given."""
    sign, slack = 1, (0.0, 0.0)
    for place, step in enumerate(drawn):
        model = IMPAIRMENTS[step["kind"]].Params
        if not (name := model.carrier or model.mirror):
            continue
        value = given if (given := step["parameters"].get(name)) is not None else model.model_fields[name].default
        if model.carrier:
            low, high = steps[place].parameters.get(name, fixed(0)).slack(value) if steps else (0.0, 0.0)
            offset, slack = offset + value, (slack[0] + low, slack[1] + high)
        elif value:
            sign, offset, slack = -sign, -offset, _mirrored(slack)
    return sign, offset, slack


def _mirrored(span: tuple[float, float]) -> tuple[float, float]:
    return -span[1], -span[0]


@cache
def _spread(count: int) -> list[int]:
    """An order of `count` levels in which any few neighbours cover the whole range."""
    return np.argsort(np.argsort((np.arange(count) * 0.6180339887 + 0.5) % 1)).tolist()


def make_table(drawer: Drawer) -> pd.DataFrame:
    """The whole table, in memory."""
    classes = drawer.design.classes
    examples = (one for label, spec in classes.items() for one in drawer.examples_of(label, range(spec.count)))
    return table_of(examples, drawer.design, drawer.catalog).drop(columns="example")
