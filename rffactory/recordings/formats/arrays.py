"""Arrays that are read only where they are indexed, as NumPy, MATLAB and HDF5 keep them, and their values as IQ."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided

from rffactory.recordings.datatypes import Datatype
from rffactory.recordings.faults import check_samples, reading
from rffactory.recordings.formats.spellings import IQ_NAMES, squeeze

Index = tuple[int | slice, ...]
Fetch = Callable[[Index], np.ndarray]


@dataclass(frozen=True)
class Array:
    """An array that is not yet read. `fetch` is a partial of a top-level function, so that it can be pickled."""

    shape: tuple[int, ...]
    dtype: np.dtype
    fetch: Fetch

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def numeric(self) -> bool:
        return self.dtype.kind in "iuf" or self.is_complex

    @property
    def is_complex(self) -> bool:
        return self.dtype.kind == "c" or _fields(self.dtype) is not None


def _fields(dtype: np.dtype) -> tuple[str, str] | None:
    """The real and imaginary members of a compound type."""
    names = {squeeze(name): name for name in dtype.names or () if dtype[name].kind in "iuf"}
    return next(((names[i], names[q]) for i, q in IQ_NAMES if i in names and q in names), None)


def parts(values: np.ndarray) -> list[np.ndarray]:
    """I and Q, or the real values alone."""
    if fields := _fields(values.dtype):
        return [values[name] for name in fields]
    return [values.real, values.imag] if values.dtype.kind == "c" else [values]


def scalar_of(dtype: np.dtype) -> np.dtype:
    return parts(np.zeros(1, dtype))[0].dtype


def combine(components: Iterable[np.ndarray], datatype: Datatype, iq: np.ndarray) -> None:
    """Scale I, and Q if there is one, into `iq`."""
    i, *rest = components
    if rest and _side_by_side(i, rest[0]):  # one pass takes both
        shape, strides = (*i.shape[:-1], 2 * i.shape[-1]), (*i.strides[:-1], i.itemsize)
        datatype.scale(as_strided(i, shape, strides), iq.view(np.float32))
    else:
        for values, out in zip((i, *rest), (iq.real, iq.imag), strict=False):
            datatype.scale(values, out)


def _side_by_side(i: np.ndarray, q: np.ndarray) -> bool:
    alike = (i.dtype, i.strides, i.strides[-1]) == (q.dtype, q.strides, 2 * i.itemsize)
    return alike and q.ctypes.data == i.ctypes.data + i.itemsize


@dataclass(frozen=True)
class ArraySamples:
    """`sources` are one complex or real array, or I and then Q. In an index, `None` stands for time."""

    path: Path
    datatype: Datatype
    sources: tuple[tuple[Array, tuple[int | None, ...]], ...]

    def __len__(self) -> int:
        array, index = self.sources[0]
        return array.shape[index.index(None)]

    def read(self, start: int, stop: int) -> np.ndarray:
        iq = (np.zeros if self.datatype.real else np.empty)(stop - start, np.complex64)
        with reading(self.path):
            fetched = [
                array.fetch(tuple(slice(start, stop) if at is None else at for at in index))
                for array, index in self.sources
            ]
            combine([part for values in fetched for part in parts(values)], self.datatype, iq)
        check_samples(iq, str(self.path), first=start)
        return iq
