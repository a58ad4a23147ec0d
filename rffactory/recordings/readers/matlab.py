"""MATLAB's files. Version 7.3 is HDF5 and is read in place; the earlier ones are loaded whole."""

import math
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from rffactory.recordings.faults import reading
from rffactory.recordings.formats.arrays import Array, Index
from rffactory.recordings.formats.h5 import contents
from rffactory.recordings.formats.loaded import Arrays, check_size, loaded
from rffactory.recordings.formats.mat5 import check_structure
from rffactory.recordings.formats.variables import from_arrays
from rffactory.recordings.recording import Recording, Stated

SUFFIXES = (".mat",)
_HDF5 = b"\x89HDF"
_INSTEAD = "with save(..., '-v7.3')"
_INTEGERS = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32)}


def read(path: Path, stated: Stated) -> Recording:
    with reading(path, "a MATLAB file"):
        with path.open("rb") as file:
            start = file.read(516)
        if _HDF5 in (start[:4], start[512:]):
            arrays, attributes = contents(path)
            return from_arrays(path, arrays, stated, attributes)
        whole = loaded(_load, path)
        arrays = {name: Array(one.shape, one.dtype, partial(_fetch, path, name)) for name, one in whole.items()}
        return from_arrays(path, arrays, stated)


def _fetch(path: Path, name: str, index: Index) -> np.ndarray:
    return loaded(_load, path)[name][index]


def _load(path: Path) -> Arrays:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import matfile_version

    check_size(path, path.stat().st_size, _INSTEAD)
    with path.open("rb") as file, warnings.catch_warnings():
        # SciPy only warns of a variable that it cannot read, and goes on without it.
        warnings.filterwarnings("error", "Unreadable variable")
        listed = whosmat(file)
        check_size(path, sum(8 * math.prod(shape) for _, shape, _ in listed), _INSTEAD)
        if matfile_version(file)[0] == 1:
            check_structure(path.read_bytes())
        classes = {name: kind for name, _, kind in listed if kind not in ("char", "logical", "cell", "sparse")}
        variables = loadmat(file, variable_names=list(classes))
    return dict(pair for name, kind in classes.items() for pair in _flatten(name, variables.get(name), kind))


def _flatten(name: str, value: object, kind: str) -> Iterator[tuple[str, np.ndarray]]:
    """The arrays of numbers in a variable, in the class that MATLAB gives them."""
    if not isinstance(value, np.ndarray):
        return
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _flatten(f"{name}/{field}", value[field].item(), "")
    elif value.dtype.kind == "c" and kind in _INTEGERS:
        pairs = np.empty(value.shape, [("real", kind), ("imag", kind)])
        pairs["real"], pairs["imag"] = value.real, value.imag
        yield name, pairs
    elif value.dtype.kind in "iu":
        # MATLAB packs doubles that are whole numbers into the smallest integers that hold them.
        yield name, value.astype(kind if kind in _INTEGERS else float)
    elif value.dtype.kind in "fc":
        yield name, value
