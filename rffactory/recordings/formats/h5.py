"""The arrays and attributes of an HDF5 file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rffactory.recordings.formats.arrays import Array, Index
from rffactory.recordings.formats.spellings import CENTRE_NAMES, RATE_NAMES, squeeze
from rffactory.recordings.recording import cut_off
from rffactory.recordings.stored import fetch_in_place

_NOT_NUMBERS = (b"char", b"logical", b"string", b"cell")
_MOST_UNSTORED_BYTES = 1 << 26
_BEST_COMPRESSION = 1100  # deflate's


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
            arrays[name] = Array(item.shape, item.dtype, _in_place(path, item) or partial(_fetch, path, name))

    with open_h5(path) as file:
        visit("", file)
        file.visititems(visit)
    return arrays, attributes


def _in_place(path: Path, dataset: Any) -> Callable[[Index], np.ndarray] | None:
    """If its bytes are one plain array, a way to read them without opening the file as HDF5 each time."""
    import h5py

    offset, size = dataset.id.get_offset(), dataset.id.get_storage_size()
    if offset is None or dataset.dtype.hasobject or dataset.dtype.kind not in "iufcV" or dataset.dtype.subdtype:
        return None
    is_plain = size == dataset.nbytes and dataset.id.get_type() == h5py.h5t.py_create(dataset.dtype)
    if not is_plain or offset + size > path.stat().st_size:
        return None
    return partial(fetch_in_place, path, offset, dataset.shape, False, dataset.dtype)


def _fetch(path: Path, name: str, index: Index) -> np.ndarray:
    with open_h5(path) as file:
        return read_part(path, file[name], index)


def read_part(path: Path, dataset: Any, index: Index) -> np.ndarray:
    """An array may declare any shape and store nothing, so a large part is read only if the file could hold it."""
    n_bytes = np.broadcast_to(False, dataset.shape)[index].size * dataset.dtype.itemsize
    if n_bytes > max(_MOST_UNSTORED_BYTES, _BEST_COMPRESSION * path.stat().st_size) and not dataset.is_virtual:
        raise cut_off(path, f"{dataset.name} has the shape {dataset.shape}, but the file is far too small for that")
    return dataset[index]
