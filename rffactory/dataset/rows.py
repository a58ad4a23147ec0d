"""Reading an array stage, whether it is stored or rendered."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from rffactory.core.documents import damaged

SUMMARY, SUMMARY_TYPE = "summary.npy", np.dtype([("checksum", "<u8"), ("energy", "<f8")])


def checksum(row: np.ndarray) -> int:
    return xxhash.xxh3_64_intdigest(row.data)


@dataclass(frozen=True)
class Rows:
    """An array with one row per example. Index it with a number, a slice, a list of numbers or a mask."""

    shape: tuple[int, ...]
    dtype: np.dtype
    fill: Callable[[Sequence[int], np.ndarray], object] = field(repr=False)
    """Puts those rows in an array."""

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> np.ndarray:
        if isinstance(index, int | np.integer):
            return self[[range(len(self))[index]]][0]
        if isinstance(index, tuple):
            rows = self[index[0]]
            return rows[(*[slice(None)] * (rows.ndim - len(self.shape) + 1), *index[1:])]
        picked = index if _is_numbers(index, len(self)) else np.arange(len(self))[index].tolist()
        out = np.empty((len(picked), *self.shape[1:]), self.dtype)
        self.fill(picked, out)
        return out

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


def _is_numbers(index: object, size: int) -> bool:
    """Whether it is a batch's plain list, which needs no array as long as the dataset."""
    return isinstance(index, list) and all(not isinstance(row, bool | np.bool_) and 0 <= row < size for row in index)


def stored_rows(array: Path, shape: tuple[int, ...], dtype: np.dtype, block_rows: int, checksums: np.ndarray) -> Rows:
    """Read rows straight from a Zarr array's chunks, which are plain C-order arrays with a CRC after them.

    That is hundreds of times faster than Zarr for single rows, and Zarr would read a lost chunk as its fill value.
    """
    size, tail = math.prod(shape[1:]) * dtype.itemsize, "/0" * (len(shape) - 1)

    def fill(rows: Sequence[int], out: np.ndarray) -> None:
        flat = out.view(np.uint8).reshape(len(out), size)
        for block, own in groupby(enumerate(rows), lambda pair: pair[1] // block_rows):
            chunk = f"{array}/c/{block}{tail}"
            try:
                with open(chunk, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as the read)
                    for place, row in own:
                        file.seek(row % block_rows * size)
                        if file.readinto((one := flat[place]).data) != size or checksum(one) != checksums[row]:
                            raise damaged(chunk)
            except FileNotFoundError:
                raise damaged(chunk) from None

    return Rows(shape, dtype, fill)
