"""SigMF: a pair named by either half, or an archive, read in place.

The `sigmf` package is not used here: it misreads files in which several captures have header bytes.
"""

import tarfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath

import numpy as np

from rffactory.core.errors import InputError
from rffactory.recordings.datatypes import Datatype, parse_datatype
from rffactory.recordings.faults import count_samples, cut_off, reading, require
from rffactory.recordings.formats.names import read_name, tuning
from rffactory.recordings.formats.rows import read_card, row_set
from rffactory.recordings.formats.sigmf_meta import Capture, Global, Metadata, annotations_of, parse_metadata
from rffactory.recordings.formats.stored import Interleaved
from rffactory.recordings.recording import Exported, Recording, RowSet, Stated

META, DATA, ARCHIVE = ".sigmf-meta", ".sigmf-data", ".sigmf"
SUFFIXES = (META, DATA, ARCHIVE)


def read(path: Path, stated: Stated) -> Recording:
    if path.suffix.lower() == ARCHIVE:
        meta_path = data_path = path
        meta, first_byte, n_bytes = _open_archive(path, stated)
    else:
        meta_path = _present(_half(path, META), beside=path)
        meta = _read_metadata(meta_path)
        data_path = _present(_data_file(meta_path, meta), beside=path)
        with reading(data_path):
            first_byte, n_bytes = 0, data_path.stat().st_size
    overall = meta.overall
    require(
        meta_path,
        sample_rate=stated.sample_rate or overall.sample_rate or read_name(meta_path).sample_rate,
        datatype=stated.datatype or overall.datatype,
    )
    datatype, channels = _form(meta_path, overall, stated)
    channel = stated.pick_channel(meta_path, channels)
    other_bytes = sum(capture.header_bytes for capture in meta.captures) + overall.trailing_bytes
    total = count_samples(data_path, n_bytes - other_bytes, datatype, channels)
    if (last := meta.captures[-1].start) >= total:
        raise cut_off(data_path, f"it has {total} samples, but a capture starts at sample {last}")
    runs = _runs(meta.captures, total, first_byte, datatype.sample_bytes * channels)
    stored = Interleaved(data_path, datatype, runs, channels, channel)
    rate, centre = tuning(meta_path, stated, overall.sample_rate, meta.captures[0].frequency)
    annotations = tuple(annotations_of(data_path, meta, total, rate, centre))
    rows = None if overall.card is None else _rows(meta_path, meta, total)
    day = str(meta.captures[0].time or "")[:10]
    return Recording(path, (data_path,), datatype, rate, centre, stored.layout, stored, annotations, rows, day)


def _rows(path: Path, meta: Metadata, total: int) -> RowSet:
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
        return _data_file(meta_path, _read_metadata(meta_path))
    except InputError:
        return usual


def _read_metadata(path: Path) -> Metadata:
    with reading(path):
        return parse_metadata(path, path.read_bytes())


def _half(path: Path, suffix: str) -> Path:
    """The half of a pair that has `suffix`, in whichever letter case it exists."""
    spellings = [path, *(path.with_suffix(one) for one in (suffix, suffix.upper(), suffix.replace("sigmf", "SigMF")))]
    return next((half for half in spellings if half.suffix.lower() == suffix and half.exists()), spellings[1])


def _data_file(meta_path: Path, meta: Metadata) -> Path:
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


def _open_archive(path: Path, stated: Stated) -> tuple[Metadata, int, int]:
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
        meta = parse_metadata(path, file.read())
    data = members.get(name.with_suffix(DATA)) or members.get(name.parent / (meta.overall.dataset or ""))
    if data is None:
        raise cut_off(path, f"{name.with_suffix(DATA).name} is missing from the archive")
    if data.issparse():
        raise InputError(f"{path}: the archive stores its samples as a sparse file. Unpack it.")
    return meta, data.offset_data, data.size


def _form(path: Path, overall: Global, stated: Stated) -> tuple[Datatype, int]:
    """The datatype and the number of channels. Two real channels are I and Q, as in a WAV, unless one is asked for."""
    try:
        datatype = parse_datatype(stated.datatype or overall.datatype)
    except InputError as error:
        raise InputError(f"{path}: core:datatype: {error}") from None
    real = datatype.real or (overall.datatype or "").startswith("r")
    if real and overall.channels == 2 and stated.channel is None:
        return datatype.as_complex(), 1
    return datatype, overall.channels


def _runs(captures: list[Capture], total: int, skipped: int, size: int) -> Iterator[tuple[int, int]]:
    """The byte offset and count of the samples between headers. `size` is a sample's bytes."""
    headed = [(capture.start, capture.header_bytes) for capture in captures if capture.header_bytes]
    for (start, header), (stop, _) in pairwise([(0, 0), *headed, (total, 0)]):
        skipped += header
        yield skipped + start * size, stop - start
