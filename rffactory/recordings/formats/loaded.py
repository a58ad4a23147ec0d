"""Files that can only be read whole: how large they may be, and the few that each process keeps."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from pathlib import Path

import numpy as np

from rffactory.core.errors import InputError

# MATLAB 5 cannot hold a larger variable.
MAX_BYTES = 2 << 30
_KEPT_BYTES, _KEPT_FILES = 256 << 20, 256

Arrays = dict[str, np.ndarray]
_kept: OrderedDict[Hashable, tuple[Arrays, int]] = OrderedDict()
_lock = threading.Lock()


def check_size(path: Path, n_bytes: int, instead: str) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"{path}: this format is loaded whole, and {n_bytes / 2**30:.1f} GiB is over the limit of "
            f"{MAX_BYTES / 2**30:g} GiB. Save it {instead}."
        )


def version_of(path: Path) -> tuple[int, ...]:
    """Changes whenever the file is written or replaced."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def loaded(load: Callable[..., Arrays], path: Path, *more: Hashable) -> Arrays:
    """`load(path, *more)`, kept until the file changes or others take its room. The latest is kept at any size."""
    key = (load, path.absolute(), more, version_of(path))
    with _lock:
        if key in _kept:
            _kept.move_to_end(key)
            return _kept[key][0]
    arrays = load(path, *more)
    with _lock:
        _kept[key] = arrays, sum(array.nbytes for array in arrays.values())
        while len(_kept) > _KEPT_FILES or (len(_kept) > 1 and sum(size for _, size in _kept.values()) > _KEPT_BYTES):
            _kept.popitem(last=False)
    return arrays
