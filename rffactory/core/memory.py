"""How this process gets memory."""

import ctypes
import platform
from functools import cache


@cache
def keep_freed_memory() -> None:
    """By default glibc hands each large array back to the system, and faulting it in again is a fifth of the work."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)
