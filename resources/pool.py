"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from rffactory.core.errors import InputError
from rffactory.core.memory import keep_freed_memory
from rffactory.core.tasks import Packed, run_packed


class Pool:
    def __init__(self, processes: int) -> None:
        self.threads = processes
        self._executor = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)

    def submit(self, call: Packed) -> Future[Any]:
        return self._executor.submit(run_packed, call)

    def result(self, future: Future[Any]) -> Any:
        return future.result()

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        try:
            yield
        except BrokenProcessPool:
            raise InputError(
                "A worker died, perhaps out of memory. Run again to resume, with fewer --workers."
            ) from None

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    keep_freed_memory()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
