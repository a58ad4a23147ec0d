"""What lets one function serve a NumPy row in a build and a torch batch, on any device, in training."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numba
import numpy as np

from rffactory.core.clip import Clip

Array = Any  # np.ndarray or torch.Tensor; naming the second would import torch


class Samples(Protocol):
    """An array, or a recording that is read when sliced."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: slice, /) -> np.ndarray: ...


def like(other: Array, values: np.ndarray) -> Array:
    """`values` in the library, and on the device, of `other`."""
    if isinstance(other, np.ndarray):
        return values
    import torch

    return torch.as_tensor(values, device=other.device)


def power(iq: Array) -> Array:
    """Instantaneous power of real or complex samples."""
    is_complex = iq.dtype.kind == "c" if isinstance(iq, np.ndarray | np.generic) else iq.is_complex()
    return iq.real**2 + iq.imag**2 if is_complex else iq**2


def mean_power(iq: Array) -> Array:
    """Of each row of (..., n), as (..., 1); of one NumPy row in single precision, as a number."""
    if isinstance(iq, np.ndarray) and iq.ndim == 1 and iq.dtype in (np.complex64, np.float32):
        return energy(np.ascontiguousarray(iq).view(np.float32)) / len(iq)
    return power(iq).mean(-1)[..., None]


@numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def energy(values: np.ndarray) -> float:
    """The sum of float32 squares. BLAS would round a long one badly, and differently on more threads."""
    total = 0.0
    for first in range(0, len(values), 1024):
        own, part = values[first : first + 1024], np.float32(0)
        for k in range(len(own)):
            part += own[k] * own[k]
        total += float(part)
    return total


def power_of(clip: Clip) -> float:
    """The mean while it is on, or 0 if it never is."""
    return _keyed_power(np.ascontiguousarray(clip.iq).view(np.float32), np.ascontiguousarray(clip.on).view(np.uint8))


@numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _keyed_power(values: np.ndarray, on: np.ndarray) -> float:
    """`values` has one or two for each sample."""
    total, count, width = 0.0, 0, len(values) // len(on)
    for first in range(0, len(on), 256):
        keyed, own = on[first : first + 256], values[first * width : (first + 256) * width]
        lit: Any = np.int32(0)  # which sums in narrower vectors than an int
        for k in range(len(keyed)):
            lit = np.int32(lit + keyed[k])
        if lit == len(keyed):
            total += energy(own)
        elif lit:
            for k in range(len(own)):
                total += own[k] * own[k] * keyed[k >> (width - 1)]
        count += lit
    return total / max(count, 1)


def read_padded(samples: Samples, start: int, stop: int, *, within: tuple[int, int]) -> np.ndarray:
    """`samples[start:stop]`, with zeros wherever that lies outside `within`."""
    first, last = max(start, within[0]), min(stop, within[1])
    if (first, last) == (start, stop) and not isinstance(samples, np.ndarray):  # a recording's slice is a new array
        return samples[start:stop]
    out = np.zeros(stop - start, np.complex64)
    if first < last:
        out[first - start : last - start] = samples[first:last]
    return out


@contextmanager
def one_thread() -> Iterator[None]:
    """Run torch on one thread, where the order of a sum, and so its last bit, is the same on every run."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
