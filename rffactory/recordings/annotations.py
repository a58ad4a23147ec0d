"""Taking a class's bursts from a capture's annotations."""

from dataclasses import replace
from itertools import accumulate, compress, pairwise

import numpy as np

from rffactory.core.errors import InputError
from rffactory.dsp.arrays import read_padded
from rffactory.dsp.bursts import Burst, Survey
from rffactory.dsp.emitters import main_emitter
from rffactory.dsp.floor import cell_power
from rffactory.recordings.choose import OUT_OF_BOUNDS, Choice, Dropped, clipped, during
from rffactory.recordings.recording import Annotation, Recording

MEASURED_FRAMES = 32


def plain_label(text: str) -> str:
    """The same whatever its letter case and spacing."""
    return " ".join(text.casefold().split())


def same_label(one: str, other: str) -> bool:
    return plain_label(one) == plain_label(other)


def alone(notes: list[Annotation], others: list[Annotation]) -> list[Annotation]:
    """The parts of `notes` in which none of `others` is on. Noise is taken over the whole band."""
    edges = sorted(
        (at, step, is_other)
        for is_other, some in enumerate((notes, others))
        for note in some
        for at, step in ((note.start, 1), (note.stop, -1))
    )
    running, parts = [0, 0], []  # how many of `notes` are on, and of `others`
    for (at, step, is_other), (until, _, _) in pairwise(edges):
        running[is_other] += step
        if running[0] and not running[1] and at < until:
            parts.append(Annotation(at, until, notes[0].label))
    return parts


def annotated(found: Survey, recording: Recording, choice: Choice, notes: list[Annotation]) -> tuple[Survey, Dropped]:
    """The survey with what `notes` mark as its bursts. The user has vouched for them, so only bounds drop any."""
    bursts = []
    for note, heard in zip(notes, during(found.bursts, [note[:2] for note in notes]), strict=True):
        inside = main_emitter(heard)
        bursts += inside if inside and None in (note.low_hz, note.high_hz) else _marked(note, heard, recording, found)
    bursts = sorted(clipped(bursts, *choice.span(len(recording), recording.sample_rate)))
    allowed = [choice.allows(burst, recording.sample_rate) for burst in bursts]
    kept = list(compress(bursts, allowed))
    # A marked signal that seldom stops is in the floor, which must then not be subtracted from it.
    in_floor = any(found.floor[one.covers(len(found.floor))].max(initial=0) > one.level / 4 for one in kept)
    outside = [burst for burst, keep in zip(bursts, allowed, strict=True) if not keep]
    return replace(found, bursts=kept, has_idle=not in_floor), {OUT_OF_BOUNDS: outside}


def _marked(note: Annotation, heard: list[Burst], recording: Recording, found: Survey) -> list[Burst]:
    """An annotation that was drawn loosely is cut to the bursts in its band, if it is idle outside them."""
    whole = _measured(note, recording, found)
    own = [one for one in heard if whole.low < one.centre < whole.high and one.core < 2 * whole.core]
    reached = [note.start, *accumulate((one.stop for one in own), max)]
    gaps = zip(reached, [*(one.start for one in own), note.stop], strict=True)
    start, stop = max(gaps, key=lambda gap: gap[1] - gap[0])
    if not own or stop - start < 4 * len(found.floor):
        return [whole]
    parts = [_measured(note._replace(start=one.start, stop=one.stop), recording, found) for one in own]
    idle = _measured(note._replace(start=start, stop=stop), recording, found)
    return parts if idle.power < 0.05 * max(part.power for part in parts) else [whole]


def _measured(note: Annotation, recording: Recording, found: Survey) -> Burst:
    """The whole of an annotation as one burst, with the levels in its middle."""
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
