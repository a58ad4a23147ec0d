"""SigMF: a pair named by either half, or an archive, read in place.

The `sigmf` package is not used here: it misreads files in which several captures have header bytes.
"""

import tarfile
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from rffactory.core.errors import InputError, dotted
from rffactory.recordings.datatypes import Datatype, parse_datatype
from rffactory.recordings.formats.names import read_name, tuning
from rffactory.recordings.formats.rows import read_card, row_set
from rffactory.recordings.recording import (
    Annotation,
    Exported,
    Recording,
    RowSet,
    Stated,
    count_samples,
    cut_off,
    pick_channel,
    reading,
    require,
)
from rffactory.recordings.stored import Interleaved

META, DATA, ARCHIVE = ".sigmf-meta", ".sigmf-data", ".sigmf"
SUFFIXES = (META, DATA, ARCHIVE)


class _Global(BaseModel):
    datatype: str | None = Field(None, alias="core:datatype")
    sample_rate: float | None = Field(None, alias="core:sample_rate", gt=0, allow_inf_nan=False)
    channels: int = Field(1, alias="core:num_channels", ge=1)
    offset: int = Field(0, alias="core:offset", ge=0)
    trailing_bytes: int = Field(0, alias="core:trailing_bytes", ge=0)
    dataset: str | None = Field(None, alias="core:dataset")
    card: Any = Field(None, alias="rffactory:card")


class _Capture(BaseModel):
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


class _Metadata(BaseModel):
    overall: _Global = Field(alias="global")
    captures: list[_Capture] = []
    annotations: list[_Annotation] = []


def read(path: Path, stated: Stated) -> Recording:
    if path.suffix.lower() == ARCHIVE:
        meta_path = data_path = path
        meta, first_byte, n_bytes = _open_archive(path, stated)
    else:
        meta_path = _present(_half(path, META), beside=path)
        meta = _read_metadata(meta_path)
        data_path = _present(_dataset(meta_path, meta), beside=path)
        with reading(data_path):
            first_byte, n_bytes = 0, data_path.stat().st_size
    overall = meta.overall
    require(
        meta_path,
        sample_rate=stated.sample_rate or overall.sample_rate or read_name(meta_path).sample_rate,
        datatype=stated.datatype or overall.datatype,
    )
    datatype, channels = _form(meta_path, overall, stated)
    channel = pick_channel(meta_path, channels, stated)
    other_bytes = sum(capture.header_bytes for capture in meta.captures) + overall.trailing_bytes
    total = count_samples(data_path, n_bytes - other_bytes, datatype, channels)
    if (last := meta.captures[-1].start) >= total:
        raise cut_off(data_path, f"it has {total} samples, but a capture starts at sample {last}")
    runs = _runs(meta.captures, total, first_byte, datatype.sample_bytes * channels)
    stored = Interleaved(data_path, datatype, runs, channels, channel)
    rate, centre = tuning(meta_path, stated, overall.sample_rate, meta.captures[0].frequency)
    annotations = tuple(_annotations(data_path, meta, total, rate, centre))
    rows = None if overall.card is None else _rows(meta_path, meta, total)
    day = str(meta.captures[0].time or "")[:10]
    return Recording(path, (data_path,), datatype, rate, centre, stored.layout, stored, annotations, rows, day)


def _rows(path: Path, meta: _Metadata, total: int) -> RowSet:
    """In an export, each annotation that has a split is a row. The others are its bursts."""
    card = read_card(path, meta.overall.card)
    notes = sorted((note for note in meta.annotations if note.split), key=lambda note: note.start)
    spans = [(place * card.length, card.length) for place in range(len(notes))]
    if total != len(notes) * card.length or spans != [(note.start, note.count) for note in notes]:
        raise InputError(f"{path}: its annotations are not rows that cover its {total:,} samples. Export it again.")
    labels, splits, groups, snr_db = (
        np.array([getattr(note, name) for note in notes]) for name in ("label", "split", "group", "snr_db")
    )
    return row_set(path, card.length, labels, snr_db, Exported(card, splits, groups))


def samples_file(meta_path: Path) -> Path:
    """The file that this metadata describes, which need not exist."""
    if (usual := _half(meta_path, DATA)).exists():
        return usual
    try:
        return _dataset(meta_path, _read_metadata(meta_path))
    except InputError:
        return usual


def _read_metadata(path: Path) -> _Metadata:
    with reading(path):
        return _parse(path, path.read_bytes())


def _parse(path: Path, content: bytes) -> _Metadata:
    """The captures come in order, at least one, and count from the file's first sample."""
    try:
        meta = _Metadata.model_validate_json(content.decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{dotted(first['loc'])} {first['msg']}".strip()
        raise InputError(f"{path}: not valid SigMF: {cause}. Mend the file.") from None
    meta.captures = sorted(meta.captures, key=lambda capture: capture.start) or [_Capture.model_validate({})]
    for capture in meta.captures:
        capture.start = max(capture.start - meta.overall.offset, 0)
    return meta


def _half(path: Path, suffix: str) -> Path:
    spellings = [path, *(path.with_suffix(one) for one in (suffix, suffix.upper(), suffix.replace("sigmf", "SigMF")))]
    return next((half for half in spellings if half.suffix.lower() == suffix and half.exists()), spellings[1])


def _dataset(meta_path: Path, meta: _Metadata) -> Path:
    usual = _half(meta_path, DATA)
    named = meta_path.parent / Path(meta.overall.dataset or usual).name
    # A renamed pair still holds its old name.
    return usual if not named.exists() and usual.exists() else named


def _present(half: Path, *, beside: Path) -> Path:
    if not half.is_file():
        raise InputError(
            f"{beside}: the other half of this SigMF pair, {half.name}, is missing. Put it beside this one."
        )
    return half


def _open_archive(path: Path, stated: Stated) -> tuple[_Metadata, int, int]:
    """The metadata, and the offset and size of the samples."""
    with reading(path, "an uncompressed SigMF archive"), tarfile.open(path, "r:") as archive:
        members = {PurePosixPath(member.name): member for member in archive if member.isfile()}
        metas = {name.stem: name for name in members if name.suffix == META and not name.name.startswith(".")}
        if not metas:
            raise InputError(f"{path}: the archive holds no {META} file. Copy or save it again.")
        if len(metas) > 1 and stated.variable not in metas:
            raise InputError(f"{path}: it holds several recordings. Unpack it, or give `variable`: {', '.join(metas)}.")
        name = metas.get(stated.variable or "") or next(iter(metas.values()))
        file = archive.extractfile(members[name])
        assert file
        meta = _parse(path, file.read())
    data = members.get(name.with_suffix(DATA)) or members.get(name.parent / (meta.overall.dataset or ""))
    if data is None:
        raise cut_off(path, f"{name.with_suffix(DATA).name} is missing from the archive")
    if data.issparse():
        raise InputError(f"{path}: the archive stores its samples as a sparse file. Unpack it.")
    return meta, data.offset_data, data.size


def _form(path: Path, overall: _Global, stated: Stated) -> tuple[Datatype, int]:
    """The datatype and the number of channels. Two real channels are I and Q, as in a WAV, unless one is asked for."""
    try:
        datatype = parse_datatype(stated.datatype or overall.datatype)
    except InputError as error:
        raise InputError(f"{path}: core:datatype: {error}") from None
    real = datatype.real or (overall.datatype or "").startswith("r")
    if real and overall.channels == 2 and stated.channel is None:
        return datatype.as_complex(), 1
    return datatype, overall.channels


def _runs(captures: list[_Capture], total: int, skipped: int, size: int) -> Iterator[tuple[int, int]]:
    headed = [(capture.start, capture.header_bytes) for capture in captures if capture.header_bytes]
    for (start, header), (stop, _) in pairwise([(0, 0), *headed, (total, 0)]):
        skipped += header
        yield skipped + start * size, stop - start


def _annotations(path: Path, meta: _Metadata, total: int, rate: float, centre: float | None) -> Iterator[Annotation]:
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
