"""An example's samples, as a pure function of its row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rffactory.channel.base import apply_step
from rffactory.core.clip import Clip
from rffactory.core.errors import InputError
from rffactory.core.registry import IMPAIRMENTS
from rffactory.core.seeds import stream
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.example import PLAIN, Drawn, Example
from rffactory.dsp.mix import at_power, mix_parts, white_noise
from rffactory.dsp.shift import shift_clip
from rffactory.dsp.vectors import in_burst
from rffactory.recipe.schema import Design
from rffactory.recordings.cut import Cut, cut_clip
from rffactory.recordings.recording import Recording
from rffactory.signals.base import render

SAMPLES_TOGETHER = 2**16
"""How many are best rendered in one call."""
Change = Callable[[Clip], Clip]
Journey = tuple[Clip, list[Change]]
"""A clip, and all that is still to happen to it."""


class Raw(NamedTuple):
    clip: Clip
    owners: list[int]
    """The number of each box's component."""


@dataclass(frozen=True)
class Renderer:
    """Its methods that take several examples give the same bits as for each alone, and for short ones far sooner."""

    design: Design
    catalog: Catalog
    open_file: Callable[[str], Recording]
    """From a recording's identity."""

    def raw(self, example: Example) -> Clip:
        return self.raws([example])[0].clip

    def raws(self, examples: list[Example]) -> list[Raw]:
        """The sum of the components, each through its channel and scaled so that √k times it has an SNR of k."""
        if self.design.imported:
            return [Raw(self._imported(*example.components), []) for example in examples]
        return [*map(self._summed, examples, self._components(examples))]

    def _imported(self, drawn: Drawn) -> Clip:
        window, iq = self.design.window, self.open_file(str(drawn.file))[slice(*drawn.parameters["within"])]
        return Clip.always_on(iq.real.copy() if window.real else iq, window.sample_rate)

    def _summed(self, example: Example, clips: list[Clip]) -> Raw:
        window, definition, boxes, owners = self.design.window, self.design.snr_definition, [], list[int]()
        if not clips:
            silence = np.zeros(window.length, np.float32 if window.real else np.complex64)
            return Raw(Clip(silence, window.sample_rate, (), np.zeros(window.length, bool)), [])
        for number, clip in enumerate(clips):
            boxes += [piece for box in clip.boxes for piece in box.in_band(window.sample_rate, real=window.real)]
            owners += [number] * (len(boxes) - len(owners))
        iq, on = reduce(np.add, [clip.iq for clip in clips]), reduce(np.logical_or, [clip.on for clip in clips])
        clip = Clip(iq, window.sample_rate, tuple(boxes), on)
        if definition.per == "sum" and iq.any():
            clip = at_power(clip, self.signal_power(example), whole_record=definition.over == "record")
        return Raw(clip, owners)

    def components(self, example: Example) -> list[Clip]:
        """As they arrive, before they are summed."""
        return self._components([example])[0]

    def _components(self, examples: list[Example]) -> list[list[Clip]]:
        sent = [self._sent(example, number) for example in examples for number in range(len(example.components))]
        arrived = iter(_travel(sent))
        return [[self._at_gain(next(arrived), drawn, one.label) for drawn in one.components] for one in examples]

    def _sent(self, example: Example, number: int) -> Journey:
        """A component goes through its transmitter, up to its carrier, and through the rest of the channel."""
        drawn, seed = example.components[number], self.design.seed
        samples = example.stream(seed, number, "samples")
        if not (drawn.own or drawn.channel):
            return self.source(drawn, samples), []
        fresh = example.stream(seed, number, "channel")
        radio, path = _radio_and_rest(drawn.channel, fresh, fresh)
        if not (drawn.own or radio):
            return self.source(drawn, samples), path
        lasting = stream(seed, drawn.label or example.label, "own") if drawn.own else fresh
        own_radio, own_rest = _radio_and_rest(drawn.own, lasting, fresh)
        clip, phase = self._at_baseband(drawn, samples)
        to_carrier = partial(shift_clip, offset_hz=drawn.carrier_hz, phase=phase)
        return clip, [*own_radio, *radio, *own_rest, to_carrier, *path]

    def _at_gain(self, clip: Clip, drawn: Drawn, label: str) -> Clip:
        clip, definition = clip.with_iq(clip.iq.real) if self.design.window.real else clip, self.design.snr_definition
        gain = 10 ** (drawn.gain_db / 10)
        try:
            if definition.per == "sum":  # gains are then ratios of amplitude, however long each component lasts
                return at_power(clip, gain)
            return at_power(clip, gain * self.band_share([drawn]), whole_record=definition.over == "record")
        except ZeroDivisionError:
            cause = f"gives only zeros with {drawn.parameters}"
            if drawn.file:
                cause = f"is silent for a whole example, in a burst at sample {drawn.parameters['start_sample']:,}"
            raise InputError(f"classes.{label}: {drawn.source} {cause}. Raise `length` over its gaps.") from None

    def _at_baseband(self, drawn: Drawn, rng: Generator) -> tuple[Clip, float]:
        """A source as its transmitter's I and Q have it, and its carrier's phase at the start of the example."""
        given, window = drawn.parameters, self.design.window
        if drawn.file or given.get("hop_channels", 1) > 1:
            return shift_clip(self.source(drawn, rng), -drawn.carrier_hz), 0.0
        turns = drawn.carrier_hz * round(given["start"] * window.sample_rate) / window.sample_rate
        clip = render(drawn.source, given | {"frequency": 0.0, "phase": 0.0}, window, rng)
        return clip, given["phase"] - 2 * np.pi * turns

    def signal_power(self, example: Example) -> float:
        """The power that `raw` gives the components, summed."""
        if example.imported:
            return 1.0
        if self.design.snr_definition.per == "sum" and example.components:
            return self.band_share(example.components)
        return sum(self.band_share([drawn]) * 10 ** (drawn.gain_db / 10) for drawn in example.components)

    def band_share(self, components: list[Drawn]) -> float:
        """The share of the noise that counts against these components. A bare carrier occupies 1/duration."""
        window = self.design.window
        if self.design.snr_definition.band == "sampled":
            return 1.0
        occupied, reached = 0.0, -np.inf
        for drawn in sorted(components, key=lambda drawn: drawn.band[0]):
            low, high = drawn.band
            high = max(high, low + 1 / min(drawn.parameters.get("duration", np.inf), window.duration))
            occupied, reached = occupied + max(high - max(low, reached), 0), max(high, reached)
        return min(occupied / window.width, 1.0)

    def noise(self, drawn: Drawn, rng: Generator) -> np.ndarray:
        is_plain = drawn.source == "white" and drawn.parameters == PLAIN
        iq = white_noise(self.design.window.length, rng) if is_plain else self.source(drawn, rng).iq
        return iq.real if self.design.window.real else iq

    def own_noise(self, example: Example) -> np.ndarray:
        return self.noise(example.noise, example.stream(self.design.seed, "noise"))

    def parts(self, example: Example, raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if example.imported:
            return raw, np.zeros_like(raw)
        return mix_parts(raw, self.own_noise(example), snr_db=example.snr_db, signal_power=self.signal_power(example))

    def mixed(self, example: Example, raw: np.ndarray) -> np.ndarray:
        self.mix([example], rows := raw[None].copy())
        return rows[0]

    def mix(self, examples: list[Example], rows: np.ndarray) -> None:
        """Turn the examples' raw `rows` into their mixed ones."""
        for example, row in zip(examples, rows, strict=True):
            np.add(*self.parts(example, row), out=row)
        self.receive(examples, rows)

    def receive(self, examples: list[Example], rows: np.ndarray, draws: Sequence[int] = ()) -> None:
        """Pass `rows` through the examples' receivers. With `draws`, the receivers' own randomness is new."""
        if not examples[0].receiver:
            return
        journeys: list[Journey] = []
        for place, example in enumerate(examples):
            rng = example.stream(self.design.seed, "receiver", *draws[place : place + 1])
            changes: list[Change] = [partial(apply_step, step, rng) for step in example.receiver]
            journeys.append((Clip.always_on(rows[place], self.design.window.sample_rate), changes))
        for row, clip in zip(rows, _travel(journeys), strict=True):
            row[:] = clip.iq

    def source(self, drawn: Drawn, rng: Generator) -> Clip:
        if drawn.file is None:
            return render(drawn.source, drawn.parameters, self.design.window, rng)
        found, given = self.catalog.files[drawn.file].survey, drawn.parameters
        bursts = [found.bursts[index] for index in given["bursts"]]
        cut = Cut(given["start_sample"], given["within"], bursts, given["centre_hz"], given["shift_hz"], given["clean"])
        clip = cut_clip(self.open_file(drawn.file), found, cut, self.design.window, rng)
        return Clip(clip.iq, clip.sample_rate, clip.boxes, in_burst(clip.iq)) if "vector" in given else clip


def _radio_and_rest(
    steps: list[dict[str, Any]], rng: Generator, for_noise: Generator
) -> tuple[list[Change], list[Change]]:
    """The steps that happen in the transmitter, and the others."""
    radio, rest = list[Change](), list[Change]()
    for step in steps:
        model = IMPAIRMENTS[step["kind"]].Params
        (radio if model.in_any_radio else rest).append(partial(apply_step, step, for_noise if model.is_noise else rng))
    return radio, rest


def _travel(journeys: list[Journey]) -> list[Clip]:
    """Each change is made to all the clips before the next, which keeps its code in the processor's cache."""
    clips = [clip for clip, _ in journeys]
    for turn in zip_longest(*(changes for _, changes in journeys)):
        clips = [change(clip) if change else clip for change, clip in zip(turn, clips, strict=True)]
    return clips
