"""A lock between processes, which the system frees when its holder dies."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def taking_turns(path: Path, other: str) -> Iterator[None]:
    """`other` says who is waited for. Any user may take it."""
    lock = FileLock(path, mode=0o666, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for {other} to finish.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
