"""NumPy's .npy and .npz. Pickled arrays are never loaded."""

import math
import struct
import zipfile
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from rffactory.core.errors import InputError
from rffactory.recordings.faults import cut_off, reading
from rffactory.recordings.formats.arrays import Array, Index
from rffactory.recordings.formats.loaded import Arrays, check_size, loaded
from rffactory.recordings.formats.stored import fetch_in_place
from rffactory.recordings.formats.variables import from_arrays
from rffactory.recordings.recording import Recording, Stated

SUFFIXES = (".npy", ".npz")


def read(path: Path, stated: Stated) -> Recording:
    with reading(path, "NumPy"), path.open("rb") as file:
        if file.read(2) == b"PK":
            arrays = _members(path, file)
        else:
            file.seek(0)
            arrays = {"": _in_place(path, file, path.stat().st_size)}
        if arrays and all(array.dtype.hasobject for array in arrays.values()):
            raise InputError(
                f"{path}: it holds pickled objects, and loading those could run code. Save a plain array of numbers."
            )
        return from_arrays(path, arrays, stated)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    first = np.lib.format.read_magic(file) == (1, 0)
    return (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)


def _in_place(path: Path, file: IO[bytes], end: int) -> Array:
    shape, fortran, dtype = _header(file)
    if (missing := file.tell() + math.prod(shape) * dtype.itemsize - end) > 0 and not dtype.hasobject:
        raise cut_off(path, f"it is {missing} bytes shorter than its header says")
    return Array(shape, dtype, partial(fetch_in_place, path, file.tell(), shape, fortran, dtype))


def _members(path: Path, file: IO[bytes]) -> dict[str, Array]:
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            if name == member.filename:
                continue
            if member.compress_type == zipfile.ZIP_STORED:
                # A member's own header is 30 bytes, the last four being the lengths of two fields that follow it.
                file.seek(member.header_offset + 26)
                start = file.seek(sum(struct.unpack("<HH", file.read(4))), 1)
                arrays[name] = _in_place(path, file, start + member.file_size)
            else:
                with archive.open(member) as packed:
                    shape, _, dtype = _header(packed)
                arrays[name] = Array(shape, dtype, partial(_fetch_packed, path, member.filename))
    return arrays


def _fetch_packed(path: Path, member: str, index: Index) -> np.ndarray:
    return loaded(_unpack, path, member)[member][index]


def _unpack(path: Path, member: str) -> Arrays:
    with zipfile.ZipFile(path) as archive, archive.open(member) as file:
        check_size(path, archive.getinfo(member).file_size, "uncompressed, with numpy.save or numpy.savez")
        return {member: np.lib.format.read_array(file, allow_pickle=False)}
