"""SigMF: the rows end to end, each a capture with an annotation of its own and one for each of its bursts."""

import hashlib
import json
import math
import tarfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

from rffactory.core.errors import InputError
from rffactory.core.progress import progress
from rffactory.exports.card import dataset_card
from rffactory.exports.files import new_files
from rffactory.exports.selection import NOTE_BYTES, Selection
from rffactory.recordings.readers.sigmf import ARCHIVE, DATA, META, SUFFIXES

_as_json = partial(json.dumps, ensure_ascii=False, allow_nan=False)


def write_sigmf(selection: Selection, path: Path) -> list[Path]:
    """An archive if `path` ends in `.sigmf`, and otherwise a pair."""
    if selection.is_feature:
        raise InputError(f"SigMF holds samples, and {selection.name!r} is a feature. Export it as HDF5.")
    stem = path.stem if path.suffix.lower() in SUFFIXES else path.name
    paths = [path] if path.suffix.lower() == ARCHIVE else [path.with_name(stem + half) for half in (DATA, META)]
    card, n_bytes = dataset_card(selection), len(selection.rows) * selection.row_bytes
    with new_files(paths, n_bytes + 2 * NOTE_BYTES * len(selection.rows)) as scratch:
        meta = scratch / (stem + META)
        with (scratch / paths[0].name).open("xb") as file:
            if path.suffix.lower() != ARCHIVE:
                _write_meta(selection, card, _write_samples(selection, file), meta)
            else:
                with _member(file, f"{stem}/{stem}{DATA}", n_bytes):
                    _write_meta(selection, card, _write_samples(selection, file), meta)
                with _member(file, f"{stem}/{meta.name}", meta.stat().st_size), meta.open("rb") as text:
                    copyfileobj(text, file)
                file.write(bytes(2 * tarfile.BLOCKSIZE))
    return paths


@contextmanager
def _member(archive: IO[bytes], name: str, size: int) -> Iterator[None]:
    """Frame what is written inside as a tar member. `TarFile.addfile` would need a second copy of it on the disk."""
    member = tarfile.TarInfo(name)
    member.size, member.mtime = size, int(time.time())
    archive.write(member.tobuf())
    yield
    archive.write(bytes(-size % tarfile.BLOCKSIZE))


def _write_samples(selection: Selection, file: IO[bytes]) -> str:
    """Returns their SHA-512."""
    digest = hashlib.sha512()
    for _, block in selection.blocks():
        file.write(block.data)
        digest.update(block.data)
    return digest.hexdigest()


def _write_meta(selection: Selection, card: dict[str, Any], sha512: str, path: Path) -> None:
    design = selection.dataset.design
    overall = {
        "core:version": "1.2.0",
        "core:datatype": "rf32_le" if design.window.real else "cf32_le",
        "core:sample_rate": design.window.sample_rate,
        "core:description": card["description"] or card["name"],
        "core:recorder": "RF Factory",
        "core:sha512": sha512,
        "core:extensions": [{"name": "rffactory", "version": "1.0.0", "optional": True}],
        "rffactory:card": card,
    }
    captures = ({"core:sample_start": place * design.window.length} for place in range(len(selection.rows)))
    with path.open("x", encoding="utf-8") as file:
        file.write(f'{{"global": {_as_json(overall, indent=1)}')
        _write_list(file, "captures", captures)
        _write_list(file, "annotations", _annotations(selection))
        file.write("}\n")


def _write_list(file: IO[str], name: str, items: Iterable[dict[str, Any]]) -> None:
    file.write(f',\n"{name}": [')
    file.writelines(f"{',' if place else ''}\n{_as_json(item)}" for place, item in enumerate(items))
    file.write("\n]")


def _annotations(selection: Selection) -> Iterator[dict[str, Any]]:
    """In order of their starts, as SigMF asks."""
    dataset, length = selection.dataset, selection.dataset.design.window.length
    with progress("annotating", len(selection.rows)) as advance:
        for place, row in enumerate(selection.table.itertuples()):
            own = {"rffactory:snr_db": row.snr_db, "rffactory:split": row.split, "rffactory:group": row.group}
            bursts = [] if dataset.design.imported else sorted(dataset.bursts(row.Index))
            is_scene = dataset.design.emitters and bursts
            row_label = "+".join(sorted({one.label for one in bursts})) if is_scene else row.label
            yield _stretch(place * length, length, row_label) | own
            for box, label, snr_db in bursts:
                start = min(max(math.floor(box.start_s * dataset.sample_rate + 1e-6), 0), length - 1)
                stop = min(max(math.ceil(box.end_s * dataset.sample_rate - 1e-6), start + 1), length)
                edges = {"core:freq_lower_edge": float(box.low_hz), "core:freq_upper_edge": float(box.high_hz)}
                level = {"rffactory:emitter_snr_db": snr_db} if is_scene else {}
                yield _stretch(place * length + start, stop - start, label) | edges | level
            advance("")


def _stretch(start: int, count: int, label: str) -> dict[str, Any]:
    return {"core:sample_start": start, "core:sample_count": count, "core:label": label}
