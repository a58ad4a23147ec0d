"""What runs a stage's blocks: this process, a local pool, or a Dask cluster."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field, PrivateAttr

from rffactory.core.cores import usable_cores
from rffactory.core.memory import keep_freed_memory
from rffactory.core.tasks import Packed, packed
from rffactory.resources.cluster import Cluster
from rffactory.resources.pool import Pool

START_S = 3.0  # about what it costs to start a pool and import the library in it
AHEAD = 8  # blocks in flight for each thread


class Compute(dg.ConfigurableResource):
    """Runs a stage's blocks. The results are the same on any number of workers."""

    workers: int = Field(0, description="Worker processes. 0: one per core, for stages long enough to gain by them.")
    scheduler: str = Field(
        "", description="A Dask scheduler, as tcp://HOST:PORT. Default: RFFACTORY_SCHEDULER, or none."
    )

    _pool: Pool | None = PrivateAttr(None)
    _cluster: Cluster | None = PrivateAttr(None)

    @property
    def count(self) -> int:
        """How many processes may work on this machine."""
        return self.workers or usable_cores()

    def share(self, folder: Path, files: Iterable[Path]) -> None:
        """Join the cluster, if there is one, for work that writes to `folder` and reads `files`."""
        if address := self.scheduler or os.environ.get("RFFACTORY_SCHEDULER"):
            self._cluster = self._cluster or Cluster(address)
            self._cluster.share(folder, files)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """`function` of each item, in order."""
        pending = deque(items)
        if not self._cluster:
            keep_freed_memory()
            yield from self._begin_here(function, pending)
        if pending:
            yield from _in_order(self._cluster or self._local_pool(), (packed(function, item) for item in pending))

    def _begin_here(self, function: Callable[[Any], Any], pending: deque[Any]) -> Iterator[Any]:
        """Take items from `pending` and do them in this process, until a pool would gain on the rest."""
        fastest_s, done, workers = math.inf, 0, self.count
        while pending:
            if workers > 1 and len(pending) > 1:
                # The first item may have had to import or compile, so it alone says nothing of the others.
                saved_s = len(pending) * fastest_s * (1 - 1 / workers) if done >= 2 else 0.0
                if self.workers or saved_s > START_S:
                    return
            began = time.monotonic()
            yield function(pending.popleft())
            fastest_s, done = min(fastest_s, time.monotonic() - began), done + 1

    def _local_pool(self) -> Pool:
        self._pool = self._pool or Pool(self.count)
        return self._pool

    def teardown_after_execution(self, context: dg.InitResourceContext) -> None:
        for workers in (self._pool, self._cluster):
            if workers:
                workers.close()
        self._pool = self._cluster = None


def _in_order(workers: Pool | Cluster, calls: Iterable[Packed]) -> Iterator[Any]:
    """Each call's result. Only so many are in flight, since those that finish early wait in memory."""
    running: deque[Any] = deque()
    with workers.naming_faults():
        most = AHEAD * max(workers.threads, 1)
        for call in calls:
            running.append(workers.submit(call))
            if len(running) >= most:
                yield workers.result(running.popleft())
        while running:
            yield workers.result(running.popleft())
