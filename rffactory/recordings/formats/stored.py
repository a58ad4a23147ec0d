"""Samples that lie in a file as runs of bytes: interleaved, or as an array."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from io import FileIO
from itertools import accumulate
from pathlib import Path

import numpy as np

from rffactory.core.fingerprint import fingerprint
from rffactory.recordings.datatypes import Datatype
from rffactory.recordings.faults import check_samples, cut_off, reading

# Samples decoded at a time: few enough that each pass over them stays in the processor's cache.
_BLOCK = 1 << 16


class Interleaved:
    """`runs` are the (byte offset, sample count) of each stretch. A sample holds every channel in turn."""

    def __init__(
        self, path: Path, datatype: Datatype, runs: Iterable[tuple[int, int]], channels: int = 1, channel: int = 0
    ) -> None:
        filled = [run for run in runs if run[1]]
        self.path, self.datatype, self.channels, self.channel = path, datatype, channels, channel
        self.offsets = [offset for offset, _ in filled]
        self.starts = [0, *accumulate(count for _, count in filled)]

    def __len__(self) -> int:
        return self.starts[-1]

    @property
    def layout(self) -> str:
        return fingerprint(self.offsets, self.starts, self.channels, self.channel)

    def read(self, start: int, stop: int) -> np.ndarray:
        datatype = self.datatype
        iq = (np.zeros if datatype.real else np.empty)(stop - start, np.complex64)
        as_stored = datatype.scalar == np.float32 and not datatype.real and self.channels == 1
        size = datatype.sample_bytes * self.channels
        scratch = np.empty(0 if as_stored else min(len(iq), _BLOCK) * size, np.uint8)
        with reading(self.path), FileIO(str(self.path)) as file:
            for offset, first, last in self._blocks(start, stop, size):
                block = iq[first - start : last - start]
                stored = block.view(np.uint8) if as_stored else scratch[: len(block) * size]
                file.seek(offset)
                _fill(stored, file, self.path)
                if not as_stored:
                    values = datatype.unpack(stored).reshape(len(block), self.channels, -1)[:, self.channel]
                    datatype.scale(values, block.view(np.float32).reshape(-1, 2)[:, : values.shape[1]])
                if datatype.scalar.kind == "f":
                    check_samples(block, str(self.path), first=first)
        return iq

    def _blocks(self, start: int, stop: int, size: int) -> Iterator[tuple[int, int, int]]:
        while start < stop:
            run = bisect_right(self.starts, start) - 1
            last = min(stop, self.starts[run + 1], start + _BLOCK)
            yield self.offsets[run] + (start - self.starts[run]) * size, start, last
            start = last


def _fill(stored: np.ndarray, file: FileIO, path: Path) -> None:
    while len(stored):
        if not (count := file.readinto(stored.data)):
            raise cut_off(path, "it has shrunk since it was opened")
        stored = stored[count:]


def fetch_in_place(
    path: Path, offset: int, shape: tuple[int, ...], fortran: bool, dtype: np.dtype, index: tuple[int | slice, ...]
) -> np.ndarray:
    """Part of an array that lies whole in a file. Mapping costs more than reading, unless the part is sparse."""
    first, sizes, strides = offset, [], []
    for axis, size in enumerate(shape):
        at = index[axis] if axis < len(index) else slice(None)
        stride, picked = dtype.itemsize * math.prod(shape[:axis] if fortran else shape[axis + 1 :]), range(size)[at]
        if isinstance(picked, range):
            sizes.append(len(picked))
            strides.append(picked.step * stride)
        first += stride * (picked.start if isinstance(picked, range) else picked)
    span = dtype.itemsize + sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))
    if not 0 < span <= 2 * math.prod(sizes) * dtype.itemsize:
        return np.asarray(np.memmap(path, dtype, "r", offset, shape, "F" if fortran else "C")[index])
    with FileIO(str(path)) as file:
        file.seek(first)
        _fill(stored := np.empty(span, np.uint8), file, path)
    return np.ndarray(sizes, dtype, stored.data, 0, strides)
