"""The arrays and attributes of an HDF5 file."""

import atexit
import os
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from rffactory.recordings.faults import cut_off
from rffactory.recordings.formats.arrays import Array, Fetch, Index
from rffactory.recordings.formats.loaded import version_of
from rffactory.recordings.formats.spellings import CENTRE_NAMES, RATE_NAMES, squeeze
from rffactory.recordings.formats.stored import fetch_in_place

_NOT_NUMBERS = (b"char", b"logical", b"string", b"cell")
_MOST_UNSTORED_BYTES = 1 << 26
_BEST_COMPRESSION = 1100  # deflate's
_KEPT_DATASETS, _CHUNK_CACHE_BYTES = 32, 1 << 22
_SMALL_BYTES = 1 << 19  # past this, opening the file as HDF5 costs less than opening it for each chunk


def open_h5(path: Path) -> Any:
    import h5py

    return h5py.File(path, "r")


def contents(path: Path) -> tuple[dict[str, Array], dict[str, object]]:
    """Every array, and the attributes that may be a rate or a centre."""
    arrays: dict[str, Array] = {}
    attributes: dict[str, object] = {}

    def visit(name: str, item: Any) -> None:
        # MATLAB keeps the members of cells and objects under `#refs#` and `#subsystem#`, and text as integers.
        if name.startswith("#") or item.attrs.get("MATLAB_class") in _NOT_NUMBERS or "MATLAB_empty" in item.attrs:
            return
        for key in item.attrs:
            if squeeze(key) in RATE_NAMES | CENTRE_NAMES:
                attributes[f"{name}/{key}".lstrip("/")] = item.attrs[key]
        if getattr(item, "shape", None) is not None:
            arrays[name] = Array(item.shape, item.dtype, fetcher(path, item))

    with open_h5(path) as file:
        visit("", file)
        file.visititems(visit)
    return arrays, attributes


def fetcher(path: Path, dataset: Any) -> Fetch:
    """The quickest way to read parts of a dataset later. Opening a file as HDF5 takes far longer than a small read."""
    if (offset := _plain_offset(path, dataset)) is not None:
        return partial(fetch_in_place, path, offset, dataset.shape, False, dataset.dtype)
    # HDF5 can follow a dataset into other files only if it opened this one itself.
    return partial(_fetch_afresh if dataset.is_virtual or dataset.external else _fetch_kept, path, dataset.name)


def _plain_offset(path: Path, dataset: Any) -> int | None:
    """Where its bytes start, if they are one plain array."""
    import h5py

    offset, size = dataset.id.get_offset(), dataset.id.get_storage_size()
    if offset is None or dataset.dtype.hasobject or dataset.dtype.kind not in "iufcV" or dataset.dtype.subdtype:
        return None
    is_plain = size == dataset.nbytes and dataset.id.get_type() == h5py.h5t.py_create(dataset.dtype)
    return offset if is_plain and offset + size <= path.stat().st_size else None


def _fetch_afresh(path: Path, name: str, index: Index) -> np.ndarray:
    with open_h5(path) as file:
        return read_part(path, file[name], index)


def _fetch_kept(path: Path, name: str, index: Index) -> np.ndarray:
    dataset = _kept_dataset(path.absolute(), name, version_of(path))
    return dataset[index] if _bytes_in(dataset, index) <= _SMALL_BYTES else _fetch_afresh(path, name, index)


@lru_cache(maxsize=_KEPT_DATASETS)
def _kept_dataset(path: Path, name: str, version: tuple[int, ...]) -> Any:
    import h5py

    return h5py.File(_Unopened(path), "r", rdcc_nbytes=_CHUNK_CACHE_BYTES)[name]


atexit.register(_kept_dataset.cache_clear)  # HDF5 would close them itself, through a Python that is gone


class _Unopened:
    """A file that is open only during each read. So it locks out no writer, and a fork shares no position in it."""

    def __init__(self, path: Path) -> None:
        self.path, self.position, self.size = path, 0, path.stat().st_size

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def tell(self) -> int:
        return self.position

    def readinto(self, buffer: Any) -> int:
        with self.path.open("rb") as file:
            file.seek(self.position)
            count = file.readinto(buffer)
        self.position += count
        return count

    read = None  # h5py knows a file by this name, but calls `readinto`


def _bytes_in(dataset: Any, index: Index) -> int:
    return np.broadcast_to(False, dataset.shape)[index].size * dataset.dtype.itemsize


def read_part(path: Path, dataset: Any, index: Index) -> np.ndarray:
    """An array may declare any shape and store nothing, so a large part is read only if the file could hold it."""
    most = max(_MOST_UNSTORED_BYTES, _BEST_COMPRESSION * path.stat().st_size)
    if _bytes_in(dataset, index) > most and not dataset.is_virtual:
        raise cut_off(path, f"{dataset.name} has the shape {dataset.shape}, but the file is far too small for that")
    return dataset[index]
