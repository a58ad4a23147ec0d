"""Cropping a wider capture to a recipe's own band."""

from dataclasses import replace
from fractions import Fraction
from typing import Literal

from rffactory.core.errors import InputError
from rffactory.core.settings import Settings
from rffactory.core.units import Hertz, show
from rffactory.dsp.narrow import Narrowed
from rffactory.recordings.datatypes import parse_datatype
from rffactory.recordings.recording import Annotation, Recording


class Crop(Settings):
    center_frequency: Hertz
    decimator: Literal["flat", "chebyshev"] = "flat"

    def offset_in(self, recording: Recording, sample_rate: float) -> float | None:
        """Where the band lies in a capture, or `None` if the capture is not known to hold all of it."""
        if recording.center_frequency is None:
            return None
        offset = self.center_frequency - recording.center_frequency
        return offset if abs(offset) <= (recording.sample_rate - 0.99 * sample_rate) / 2 else None


def cropped(recording: Recording, crop: Crop | None, sample_rate: float) -> Recording:
    """A capture that is no wider than `sample_rate` stays as it is."""
    if crop is None or recording.sample_rate <= sample_rate * (1 + 1e-9):
        return recording
    if recording.center_frequency is None:
        raise InputError(
            f"{recording.named}: it does not say where it was tuned, so it cannot be cropped to the recipe's "
            "`center_frequency`. Give its own `center_frequency` beside `recordings`."
        )
    if (offset := crop.offset_in(recording, sample_rate)) is None:
        raise InputError(
            f"{recording.named}: it holds {show(recording.sample_rate, 'Hz')} about "
            f"{show(recording.center_frequency, 'Hz')}, and so not all of the recipe's band. "
            "Change the recipe's `center_frequency`, or leave it out to use the whole capture."
        )
    ratio = Fraction(sample_rate / recording.sample_rate).limit_denominator(2**14)
    if not ratio or (crop.decimator == "chebyshev" and ratio.numerator != 1):
        raise InputError(
            f"{recording.named}: its rate is {recording.sample_rate / sample_rate:g} times the recipe's. The chebyshev "
            "decimator needs a whole number, and either needs one under 16,384. Change `sample_rate` or `decimator`."
        )
    moved = (_moved(note, ratio, offset, sample_rate / 2) for note in recording.annotations)
    return replace(
        recording,
        stored=Narrowed(recording, ratio, offset / recording.sample_rate, crop.decimator == "chebyshev"),
        datatype=parse_datatype("cf32"),
        sample_rate=sample_rate,
        center_frequency=crop.center_frequency,
        layout=f"{recording.layout} {recording.datatype.name} {ratio} {offset} {crop.decimator}",
        annotations=tuple(note for note in moved if note),
    )


def _moved(note: Annotation, ratio: Fraction, offset: float, edge: float) -> Annotation | None:
    note = note._replace(start=int(note.start * ratio), stop=int(note.stop * ratio))
    if note.low_hz is None or note.high_hz is None:
        return note
    low, high = max(note.low_hz - offset, -edge), min(note.high_hz - offset, edge)
    return note._replace(low_hz=low, high_hz=high) if low < high else None
