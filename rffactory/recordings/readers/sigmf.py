"""A SigMF pair of one channel, named by either half.

The `sigmf` package is not used here: it misreads files in which several captures have header bytes.
"""

from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from rffactory.core.errors import InputError, dotted
from rffactory.recordings.datatypes import Datatype, parse_datatype
from rffactory.recordings.recording import Recording, Stated, count_samples, require

SUFFIXES = (".sigmf-meta", ".sigmf-data")


class _Global(BaseModel):
    datatype: str | None = Field(None, alias="core:datatype")
    sample_rate: float | None = Field(None, alias="core:sample_rate", gt=0, allow_inf_nan=False)
    channels: int = Field(1, alias="core:num_channels")
    trailing_bytes: int = Field(0, alias="core:trailing_bytes", ge=0)
    dataset: str | None = Field(None, alias="core:dataset")


class _Capture(BaseModel):
    start: int = Field(0, alias="core:sample_start", ge=0)
    header_bytes: int = Field(0, alias="core:header_bytes", ge=0)
    frequency: float | None = Field(None, alias="core:frequency", allow_inf_nan=False)


class _Metadata(BaseModel):
    overall: _Global = Field(alias="global")
    captures: list[_Capture] = []


def read(path: Path, stated: Stated) -> Recording:
    meta_path = _present(_half(path, ".sigmf-meta"), beside=path)
    try:
        meta = _Metadata.model_validate_json(meta_path.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{meta_path}: not valid SigMF: {dotted(first['loc'])} {first['msg']}. Mend the file."
        ) from None
    overall = meta.overall
    named = meta_path.parent / Path(overall.dataset).name if overall.dataset else _half(path, ".sigmf-data")
    data_path = _present(named, beside=path)
    if overall.channels != 1:
        raise InputError(
            f"{meta_path}: it has {overall.channels} channels. Save the one you want as its own recording."
        )
    sample_rate, name = stated.sample_rate or overall.sample_rate, stated.datatype or overall.datatype
    require(meta_path, sample_rate=sample_rate, datatype=name)
    assert sample_rate
    try:
        datatype = parse_datatype(name)
    except InputError as error:
        raise InputError(f"{meta_path}: core:datatype: {error}") from None
    centre = stated.center_frequency
    if centre is None and meta.captures:
        centre = meta.captures[0].frequency
    return Recording(path, data_path, datatype, sample_rate, centre, _segments(data_path, meta, datatype))


def _half(path: Path, suffix: str) -> Path:
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def _present(half: Path, *, beside: Path) -> Path:
    if not half.is_file():
        raise InputError(
            f"{beside}: the other half of this SigMF pair, {half.name}, is missing. Put it beside this one."
        )
    return half


def _segments(path: Path, meta: _Metadata, datatype: Datatype) -> tuple[tuple[int, int], ...]:
    headed = sorted((capture.start, capture.header_bytes) for capture in meta.captures if capture.header_bytes)
    other_bytes = sum(size for _, size in headed) + meta.overall.trailing_bytes
    total = count_samples(path, path.stat().st_size - other_bytes, datatype)
    if headed and headed[-1][0] > total:
        raise InputError(f"{path}: it ends before the capture at sample {headed[-1][0]}. Copy the whole file again.")
    segments, skipped = [], 0
    for (start, header), (stop, _) in pairwise([(0, 0), *headed, (total, 0)]):
        skipped += header
        segments.append((skipped + start * datatype.sample_bytes, stop - start))
    return tuple(segments)
