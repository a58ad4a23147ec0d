"""A check of a MATLAB 5 file. SciPy trusts the types and sizes in it, and crashes the process on bad ones."""

import math
import struct
import zlib
from collections.abc import Iterator

from rffactory.recordings.formats import loaded

_MATRIX, _COMPRESSED = 14, 15
_VALUES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CONTAINERS, _SPARSE, _OPAQUE = {1, 2, 3, 16, 17}, 5, 17


def check_structure(content: bytes) -> None:
    """Raise `ValueError` if it is unsound."""
    order = "<" if content[126:128] == b"IM" else ">"
    for kind, body in _elements(memoryview(content)[128:], order):
        if kind == _COMPRESSED:
            kind, body = next(_elements(memoryview(zlib.decompressobj().decompress(body, loaded.MAX_BYTES)), order))
        if kind == _MATRIX:
            _check_matrix(body, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while len(data) >= 8:
        kind, size = struct.unpack_from(f"{order}II", data)
        start = 8
        if kind >> 16:  # four bytes or fewer share a word with their type
            kind, size, start = kind & 0xFFFF, kind >> 16, 4
        # Some writers overstate the size of a matrix, and SciPy does not rely on it.
        if (start + size > len(data) and kind != _MATRIX) or kind not in {*_VALUES, _MATRIX, _COMPRESSED}:
            raise ValueError("a part of it has an impossible type or size")
        yield kind, data[start : start + size]
        data = data[start + size + (0 if kind == _COMPRESSED else -(start + size) % 8) :]


def _check_matrix(body: memoryview, order: str) -> None:
    """Its parts are flags, a shape, a name, and then values or other matrices."""
    if not body:
        return
    parts = list(_elements(body, order))
    flags, _ = struct.unpack(f"{order}II", parts[0][1])
    kind, is_complex = flags & 0xFF, bool(flags & 0x800)
    shape = () if kind == _OPAQUE else [size for (size,) in struct.iter_unpack(f"{order}I", parts[1][1])]
    if kind in _CONTAINERS:
        sound = math.prod(shape) <= len(body)
    else:
        needed = (6 if kind == _SPARSE else 4) + is_complex
        sound = len(parts) >= needed and bool(shape) and all(one in _VALUES for one, _ in parts)
    if not sound:
        raise ValueError("a variable lacks its values")
    for one, inner in parts:
        if one == _MATRIX:
            _check_matrix(inner, order)
