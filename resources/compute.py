"""The workers: a local pool, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field, PrivateAttr

from rffactory.core.cores import usable_cores
from rffactory.core.errors import InputError
from rffactory.core.memory import keep_freed_memory
from rffactory.core.tasks import packed, run_packed
from rffactory.resources.cluster import AHEAD, Cluster

START_S = 3.0  # about what it costs to start workers and import the library in them


class Compute(dg.ConfigurableResource):
    """Runs a stage's blocks. The results are the same on any number of workers."""

    workers: int = Field(0, description="Worker processes. 0: one per core, for stages long enough to gain by them.")

    scheduler: str = Field(
        "", description="A Dask scheduler, as tcp://HOST:PORT. Default: RFFACTORY_SCHEDULER, or none."
    )

    _cluster: Cluster | None = PrivateAttr(None)
    _shared: Path | None = PrivateAttr(None)
    _pool: ProcessPoolExecutor | None = PrivateAttr(None)

    @property
    def count(self) -> int:
        return self.workers or usable_cores()

    def share(self, folder: Path, files: Iterable[Path]) -> None:
        """Join the cluster, if there is one, for work that writes to `folder` and reads `files`."""
        if (address := self.scheduler or os.environ.get("RFFACTORY_SCHEDULER")) and self._shared != folder:
            self._cluster = self._cluster or Cluster(address)
            self._cluster.share(folder, files)
            self._shared = folder

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        if self._cluster:
            return self._cluster.map(packed(function, item) for item in items)
        return self._map_here(function, items)

    def _map_here(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        keep_freed_memory()
        pending = list(items)[::-1]
        workers = self.count
        fastest = float("inf")
        done = 0
        while pending and not self._gains(workers, len(pending), fastest if done >= 2 else 0.0):
            began = time.monotonic()
            yield function(pending.pop())
            fastest, done = min(fastest, time.monotonic() - began), done + 1
        if pending:
            self._pool = self._pool or ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
            try:
                running: deque[Future[Any]] = deque()
                while pending or running:
                    while pending and len(running) < AHEAD * workers:
                        running.append(self._pool.submit(run_packed, packed(function, pending.pop())))
                    yield running.popleft().result()
            except BrokenProcessPool:
                raise InputError(
                    "A worker died, perhaps out of memory. Run again to resume, with fewer --workers."
                ) from None

    def _gains(self, workers: int, count: int, each_s: float) -> bool:
        if workers == 1 or count == 1:
            return False
        return bool(self.workers) or count * each_s * (1 - 1 / workers) > START_S

    def teardown_after_execution(self, context: dg.InitResourceContext) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if self._cluster:
            self._cluster.close()
        self._pool = self._cluster = self._shared = None


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    keep_freed_memory()

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
