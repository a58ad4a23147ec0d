"""What `predict` is given, checked, and cropped to the model's band if its recipe was."""

from dataclasses import dataclass, replace

import numpy as np

from rffactory.core.errors import InputError
from rffactory.core.settings import validate
from rffactory.detect.card import Card
from rffactory.dsp.arrays import Samples
from rffactory.recordings.crop import cropped
from rffactory.recordings.faults import check_samples
from rffactory.recordings.recording import Recording, Stated


@dataclass(frozen=True)
class Capture:
    samples: Samples
    sample_rate: float
    real: bool
    offset_hz: float | None = None
    """If it has been cropped: where its centre lies in what the user gave."""


def as_capture(iq: np.ndarray | Recording, sample_rate: float | str | None, card: Card) -> Capture:
    rate = validate(Stated, {"sample_rate": sample_rate}).sample_rate
    if isinstance(iq, Recording):
        return _of_recording(replace(iq, sample_rate=rate or iq.sample_rate), card)
    if rate is None:
        raise InputError("predict needs the samples' rate. Give sample_rate, such as sample_rate=250e3.")
    samples = np.asarray(iq)
    if samples.ndim != 1 or not samples.size or samples.dtype.kind not in "fc":
        raise InputError(
            f"predict takes one row of complex or real floats, but got {samples.dtype} of shape {samples.shape}. "
            "Open a file with open_recording."
        )
    narrowed = np.ascontiguousarray(samples, np.complex64)
    check_samples(narrowed, "the capture")
    return Capture(narrowed, rate, not narrowed.imag.any())


def _of_recording(recording: Recording, card: Card) -> Capture:
    crop, rate = card.crop, card.window.sample_rate
    if not crop or recording.sample_rate <= rate or (offset := crop.offset_in(recording, rate)) is None:
        return Capture(recording, recording.sample_rate, recording.datatype.real)
    if not (recording.sample_rate / rate).is_integer():
        crop = crop.model_copy(update={"decimator": "flat"})
    return Capture(cropped(recording, crop, rate), rate, False, offset)
