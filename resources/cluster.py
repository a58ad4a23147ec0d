"""Blocks spread over a Dask cluster."""

import logging
import secrets
import time
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from rffactory.core.documents import PARTIAL
from rffactory.core.errors import InputError
from rffactory.core.tasks import Packed, check_machine, run_checked, versions

CONNECT_S, FIRST_WORKER_S, NO_WORKER_S = 5, 5, 60
AHEAD = 8  # blocks in flight for each thread


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("a scheduler needs Dask. Install rf-factory[cluster].") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address, self._dask, self._token = address, distributed, Path()
        try:
            with warnings.catch_warnings(action="ignore"):  # of versions, which `share` checks
                self._client: Any = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError):
            raise self._fault("nothing answers there. Start `dask scheduler`, and give tcp://HOST:PORT.") from None

    def share(self, folder: Path, files: Iterable[Path]) -> None:
        """Check that every worker has our code, and sees `folder` and `files`."""
        try:
            self._client.wait_for_workers(1, timeout=FIRST_WORKER_S)
        except TimeoutError:
            raise self._fault(f"it has no workers. Start some with `dask worker {self.address}`.") from None
        self._drop_token()
        self._token = folder / f".{secrets.token_hex(8)}{PARTIAL}"
        self._token.touch()
        try:
            self._client.run_on_scheduler(check_machine, versions())
        except Exception as error:
            raise self._unfit("the scheduler", error) from None
        answers = self._client.run(
            check_machine, versions(), str(self._token), tuple(map(str, files)), on_error="return"
        )
        for worker, answer in answers.items():
            if answer is not None:
                raise self._unfit(f"the worker {worker}", answer)

    def map(self, calls: Iterable[Packed]) -> Iterator[Any]:
        running: deque[Any] = deque()
        most = AHEAD * max(sum(self._client.nthreads().values()), 1)
        for call in calls:
            running.append(self._client.submit(run_checked, versions(), str(self._token), call, pure=False))
            if len(running) > most:
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def _result(self, future: Any) -> Any:
        """Dask gives a dead worker's blocks to the others, but with none left it would wait for ever."""
        staffed = time.monotonic()
        try:
            while time.monotonic() - staffed < NO_WORKER_S:
                try:
                    return future.result(timeout=2)
                except TimeoutError:
                    staffed = time.monotonic() if self._client.nthreads() else staffed
        except self._dask.KilledWorker:
            raise self._fault("a block keeps killing its workers. Raise their --memory-limit, and run again.") from None
        except (CancelledError, self._dask.comm.CommClosedError, self._dask.client.ClosedClientError):
            raise self._fault("the connection is lost. Start it again, and run again to resume.") from None
        raise self._fault("all its workers are gone. Start some, and run again to resume.")

    def close(self) -> None:
        self._drop_token()
        self._client.close()

    def _drop_token(self) -> None:
        if self._token.name:
            self._token.unlink(missing_ok=True)

    def _unfit(self, machine: str, error: BaseException) -> InputError:
        cause = error if isinstance(error, InputError) else f"{error!r}. Install this version of RF Factory there."
        return self._fault(f"{machine} cannot be used: {cause}")

    def _fault(self, cause: str) -> InputError:
        return InputError(f"scheduler {self.address}: {cause}")
