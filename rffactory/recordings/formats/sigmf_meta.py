"""SigMF's metadata: the fields that are read, and its annotations as stretches of one file."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from rffactory.core.errors import InputError, dotted
from rffactory.recordings.faults import cut_off
from rffactory.recordings.recording import Annotation


class Global(BaseModel):
    datatype: str | None = Field(None, alias="core:datatype")
    sample_rate: float | None = Field(None, alias="core:sample_rate", gt=0, allow_inf_nan=False)
    channels: int = Field(1, alias="core:num_channels", ge=1)
    offset: int = Field(0, alias="core:offset", ge=0)
    trailing_bytes: int = Field(0, alias="core:trailing_bytes", ge=0)
    dataset: str | None = Field(None, alias="core:dataset")
    card: Any = Field(None, alias="rffactory:card")


class Capture(BaseModel):
    start: int = Field(0, alias="core:sample_start", ge=0)
    time: Any = Field("", alias="core:datetime")
    header_bytes: int = Field(0, alias="core:header_bytes", ge=0)
    frequency: float | None = Field(None, alias="core:frequency", allow_inf_nan=False)


class _Annotation(BaseModel, coerce_numbers_to_str=True):
    start: int = Field(0, alias="core:sample_start", ge=0)
    count: int | None = Field(None, alias="core:sample_count", ge=0)
    label: str | None = Field(None, alias="core:label")
    description: str | None = Field(None, alias="core:description")
    comment: str | None = Field(None, alias="core:comment")
    low: float | None = Field(None, alias="core:freq_lower_edge", allow_inf_nan=False)
    high: float | None = Field(None, alias="core:freq_upper_edge", allow_inf_nan=False)
    split: str | None = Field(None, alias="rffactory:split")
    group: str = Field("", alias="rffactory:group")
    snr_db: float = Field(np.nan, alias="rffactory:snr_db")


class Metadata(BaseModel):
    overall: Global = Field(alias="global")
    captures: list[Capture] = []
    annotations: list[_Annotation] = []


def parse_metadata(path: Path, content: bytes) -> Metadata:
    """The captures come in order, at least one, and count from the file's first sample."""
    try:
        meta = Metadata.model_validate_json(content.decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{dotted(first['loc'])} {first['msg']}".strip()
        raise InputError(f"{path}: not valid SigMF: {cause}. Mend the file.") from None
    meta.captures = sorted(meta.captures, key=lambda capture: capture.start) or [Capture.model_validate({})]
    for capture in meta.captures:
        capture.start = max(capture.start - meta.overall.offset, 0)
    return meta


def annotations_of(path: Path, meta: Metadata, total: int, rate: float, centre: float | None) -> Iterator[Annotation]:
    starts = [capture.start for capture in meta.captures]
    stops = [*starts[1:], total]
    for note in meta.annotations:
        start = note.start - meta.overall.offset
        if start >= total:
            raise cut_off(path, f"it has {total} samples, but an annotation starts at sample {start}")
        index = max(bisect_right(starts, max(start, 0)) - 1, 0)
        stop = stops[index] if note.count is None else min(start + note.count, total)
        if stop <= max(start, 0):  # It marks an instant, or lies in an earlier file of a split recording.
            continue
        label = next((text.strip() for text in (note.label, note.description, note.comment) if text), "")
        tuned = meta.captures[index].frequency
        edges = [edge for edge in (note.low, note.high) if edge is not None]
        origin = _origin(edges, tuned, centre, rate)
        low, high = (None if edge is None else edge - origin for edge in (note.low, note.high))
        if low is not None and high is not None and low > high:
            low, high = high, low
        yield Annotation(max(start, 0), stop, label, low, high)


def _origin(edges: list[float], tuned: float | None, centre: float | None, rate: float) -> float:
    """What the edges count from: the capture's frequency if it has one, unless only the other reading is in band."""
    origins = (tuned, 0.0) if tuned is not None else (0.0, centre or 0.0)
    middle = sum(edges) / max(len(edges), 1)
    return next((origin for origin in origins if abs(middle - origin) <= rate / 2), origins[0])
