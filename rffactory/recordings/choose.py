"""Which of a capture's bursts are a class's own."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import compress
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from rffactory.core.settings import Settings, fold
from rffactory.core.units import Hertz, Seconds
from rffactory.dsp.bursts import Burst, Survey, timeline
from rffactory.dsp.emitters import keep_only, own_signal
from rffactory.dsp.traffic import Traffic, is_traffic
from rffactory.recordings.recording import Annotation, Recording

Dropped = dict[str, list[Burst]]
OUT_OF_BOUNDS, LIKE_BACKGROUND, WEAKER = REASONS = ("out_of_bounds", "like_background", "weaker")


def _pair(given: Any) -> Any:
    names = {fold(name): value for name, value in given.items()} if isinstance(given, Mapping) else {}
    for low, high in (("min", "max"), ("from", "to")):
        if names and names.keys() <= {low, high}:
            return names.get(low), names.get(high)
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise ValueError("give two bounds, as [least, most], or one, as {min: …} or {max: …}")
    return given


def _rising(bounds: Any) -> Any:
    if None not in bounds and bounds[0] >= bounds[1]:
        raise ValueError("the first bound must be under the second")
    return bounds


Frequencies = Annotated[tuple[Hertz | None, Hertz | None], BeforeValidator(_pair), AfterValidator(_rising)]
Times = Annotated[tuple[Seconds | None, Seconds | None], BeforeValidator(_pair), AfterValidator(_rising)]


class Choice(Settings):
    label: Annotated[str, BeforeValidator(str)] | None = Field(
        None, description="Take only what has this label in the CSV, the annotations or the set."
    )
    bandwidth: Frequencies = Field((None, None), description="Bounds on the width that holds 90% of a burst's power.")
    frequency: Frequencies = Field((None, None), description="Bounds on a burst's offset from the capture's centre.")
    duration: Times = Field((None, None), description="Bounds on a burst's length.")
    time: Times = Field((None, None), description="The part of each file to use.")
    drop_background: bool = Field(True, description="Drop bursts like those in the background's and the noise's files.")

    def span(self, n_samples: int, sample_rate: float) -> tuple[int, int]:
        return round((self.time[0] or 0) * sample_rate), round(min((self.time[1] or math.inf) * sample_rate, n_samples))

    def allows(self, burst: Burst, sample_rate: float) -> bool:
        values = burst.core * sample_rate, burst.centre * sample_rate, (burst.stop - burst.start) / sample_rate
        return all(
            (low is None or low <= value) and (high is None or value <= high)
            for value, (low, high) in zip(values, (self.bandwidth, self.frequency, self.duration), strict=True)
        )


def within_time(found: Survey, choice: Choice, recording: Recording, notes: list[Annotation] | None = None) -> Survey:
    """The part of a survey that lies in the choice's time range, and during `notes` if there are any."""
    first, last = choice.span(len(recording), recording.sample_rate)
    spans = sorted(note[:2] for note in notes) if notes else found.live
    live = [(max(start, first), min(stop, last)) for start, stop in spans if start < last and stop > first]
    kept = during(found.bursts, live if notes else [(first, last)])
    return replace(found, live=live, bursts=[burst for own in kept for burst in own])


def during(bursts: list[Burst], spans: list[tuple[int, int]]) -> Iterator[list[Burst]]:
    """For each span of samples, the parts of the bursts that lie in it."""
    near = timeline(bursts)
    return (clipped(near(start, stop), start, stop) for start, stop in spans)


def clipped(bursts: list[Burst], first: int, last: int) -> list[Burst]:
    inside = (burst for burst in bursts if burst.start < last and burst.stop > first)
    return [one if first <= one.start < one.stop <= last else _cut(one, first, last) for one in inside]


def _cut(burst: Burst, first: int, last: int) -> Burst:
    start, stop = max(burst.start, first), min(burst.stop, last)
    return burst._replace(start=start, stop=stop, energy=burst.energy * (stop - start) / (burst.stop - burst.start))


def choose(found: Survey, recording: Recording, choice: Choice, traffic: list[Traffic]) -> tuple[Survey, Dropped]:
    """The survey with the class's own bursts alone, and the others by the reason for dropping them."""
    rate, (first, last) = recording.sample_rate, choice.span(len(recording), recording.sample_rate)
    dropped: Dropped = {OUT_OF_BOUNDS: [one for one in found.bursts if one.stop <= first or one.start >= last]}
    found = within_time(found, choice, recording)

    def keeping(kept: list[bool], reason: str) -> Survey:
        dropped.setdefault(reason, []).extend(compress(found.bursts, (not keep for keep in kept)))
        return keep_only(found, kept)

    found = keeping([choice.allows(burst, rate) for burst in found.bursts], OUT_OF_BOUNDS)
    if found.always and not choice.allows(found.always, rate):
        found = replace(found, always=None)
    if choice.drop_background:
        found = keeping((~is_traffic(found, rate, traffic)).tolist(), LIKE_BACKGROUND)
    own = own_signal(found)
    kept = set(own.bursts)
    return own, dropped | {WEAKER: [] if own.steady else [burst for burst in found.bursts if burst not in kept]}
