"""Which of a capture's bursts are a class's own."""

import math
from bisect import bisect
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, compress, pairwise
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from rffactory.core.errors import InputError
from rffactory.core.settings import Settings, fold
from rffactory.core.units import Hertz, Seconds
from rffactory.dsp.arrays import read_padded
from rffactory.dsp.bursts import Burst, Survey
from rffactory.dsp.emitters import less, main_emitter, own_signal
from rffactory.dsp.floor import cell_power
from rffactory.dsp.traffic import Traffic, is_traffic
from rffactory.recordings.recording import Annotation, Recording

Dropped = dict[str, list[Burst]]
OUT_OF_BOUNDS, LIKE_BACKGROUND, WEAKER = REASONS = ("out_of_bounds", "like_background", "weaker")
MEASURED_FRAMES = 32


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


def plain_label(text: str) -> str:
    """The same whatever its letter case and spacing."""
    return " ".join(text.casefold().split())


def same_label(one: str, other: str) -> bool:
    return plain_label(one) == plain_label(other)


def within_time(found: Survey, choice: Choice, recording: Recording, notes: list[Annotation] | None = None) -> Survey:
    """The part of a survey that lies in the choice's time range, and during `notes` if there are any."""
    first, last = choice.span(len(recording), recording.sample_rate)
    spans = sorted(note[:2] for note in notes) if notes else found.live
    live = [(max(start, first), min(stop, last)) for start, stop in spans if start < last and stop > first]
    return replace(
        found, live=live, bursts=[b for own in _during(found.bursts, live if notes else [(first, last)]) for b in own]
    )


def _during(bursts: list[Burst], spans: list[tuple[int, int]]) -> Iterator[list[Burst]]:
    starts, reached = [burst.start for burst in bursts], list(accumulate((burst.stop for burst in bursts), max))
    return (_clipped(bursts[bisect(reached, start) : bisect(starts, stop)], start, stop) for start, stop in spans)


def alone(notes: list[Annotation], others: list[Annotation]) -> list[Annotation]:
    """The parts of `notes` in which none of `others` is on. Noise is taken over the whole band."""
    edges = sorted(
        (at, step, own)
        for own, some in enumerate((notes, others))
        for note in some
        for at, step in ((note.start, 1), (note.stop, -1))
    )
    depths, parts = [0, 0], []
    for (at, step, own), (until, _, _) in pairwise(edges):
        depths[own] += step
        if depths[0] and not depths[1] and at < until:
            parts.append(Annotation(at, until, notes[0].label))
    return parts


def _clipped(bursts: list[Burst], first: int, last: int) -> list[Burst]:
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
        return less(found, kept)

    found = keeping([choice.allows(burst, rate) for burst in found.bursts], OUT_OF_BOUNDS)
    if found.always and not choice.allows(found.always, rate):
        found = replace(found, always=None)
    if choice.drop_background:
        found = keeping((~is_traffic(found, rate, traffic)).tolist(), LIKE_BACKGROUND)
    own = own_signal(found)
    kept = set(own.bursts)
    return own, dropped | {WEAKER: [] if own.steady else [burst for burst in found.bursts if burst not in kept]}


def annotated(found: Survey, recording: Recording, choice: Choice, notes: list[Annotation]) -> tuple[Survey, Dropped]:
    """The survey with what `notes` mark as its bursts. The user has vouched for them, so only bounds drop any."""
    bursts = []
    for note, during in zip(notes, _during(found.bursts, [note[:2] for note in notes]), strict=True):
        inside = main_emitter(during)
        bursts += inside if inside and None in (note.low_hz, note.high_hz) else _marked(note, during, recording, found)
    bursts = sorted(_clipped(bursts, *choice.span(len(recording), recording.sample_rate)))
    allowed = [choice.allows(burst, recording.sample_rate) for burst in bursts]
    kept = list(compress(bursts, allowed))
    # A marked signal that seldom stops is in the floor, which must then not be subtracted from it.
    in_floor = any(found.floor[one.covers(len(found.floor))].max(initial=0) > one.level / 4 for one in kept)
    outside = [burst for burst, keep in zip(bursts, allowed, strict=True) if not keep]
    return replace(found, bursts=kept, has_idle=not in_floor), {OUT_OF_BOUNDS: outside}


def _marked(note: Annotation, during: list[Burst], recording: Recording, found: Survey) -> list[Burst]:
    """An annotation that was drawn loosely is cut to the bursts in its band, if it is idle outside them."""
    whole = _measured(note, recording, found)
    own = [one for one in during if whole.low < one.centre < whole.high and one.core < 2 * whole.core]
    reached = [note.start, *accumulate((one.stop for one in own), max)]
    gaps = zip(reached, [*(one.start for one in own), note.stop], strict=True)
    start, stop = max(gaps, key=lambda gap: gap[1] - gap[0])
    if not own or stop - start < 4 * len(found.floor):
        return [whole]
    parts = [_measured(note._replace(start=one.start, stop=one.stop), recording, found) for one in own]
    idle = _measured(note._replace(start=start, stop=stop), recording, found)
    return parts if idle.power < 0.05 * max(part.power for part in parts) else [whole]


def _measured(note: Annotation, recording: Recording, found: Survey) -> Burst:
    n_fft, rate = len(found.floor), recording.sample_rate
    low, high = (found.always.low, found.always.high) if found.always else (-0.5, 0.5)
    if note.low_hz is not None and note.high_hz is not None:
        low, high = max(note.low_hz / rate, -0.5), min(note.high_hz / rate, 0.5)
        if low > high:
            raise InputError(
                f"{recording.named}: the annotation {note.label!r} at sample {note.start} lies outside the band. "
                "Check its edges, the capture's core:frequency and the sample rate."
            )
    spare = max(3 / n_fft - (high - low), 0) / 2  # a line is three bins wide
    burst = Burst(note.start, note.stop, low - spare, high + spare, high - low + 2 * spare, 0.0, 0.0, 0.0, 1)
    size = max(min(note.stop - note.start, MEASURED_FRAMES * n_fft), n_fft)
    start = (note.start + note.stop - size) // 2
    iq = read_padded(recording, start, start + size, within=(0, len(recording))) - np.complex64(found.dc)
    levels = np.maximum(cell_power(iq, n_fft).mean(axis=0)[burst.covers(n_fft)] - found.noise_power, 1e-30)
    power = float(levels.sum()) / n_fft
    return burst._replace(level=float(levels.max()), energy=power * (note.stop - note.start), power=power)
