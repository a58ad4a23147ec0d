"""Workers on a Dask cluster."""

import logging
import secrets
import time
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rffactory.core.documents import PARTIAL
from rffactory.core.errors import InputError
from rffactory.core.tasks import Packed, check_machine, run_checked, versions

CONNECT_S = 5  # how long the scheduler is waited for
FIRST_WORKER_S = 5  # and its first worker
NO_WORKER_S = 60  # and another, once all have gone


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("a scheduler needs Dask. Install rf-factory[cluster].") from None
        for name in ("distributed", "distributed.client"):  # each would print a traceback beside our message
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._address, self._dask = address, distributed
        self._token: Path | None = None  # a file of ours, by which a worker knows that it sees the same folder
        try:
            with warnings.catch_warnings(action="ignore"):  # of versions, which `share` checks
                self._client: Any = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError):
            raise self._fault("nothing answers there. Start `dask scheduler`, and give tcp://HOST:PORT.") from None

    def share(self, folder: Path, files: Iterable[Path]) -> None:
        """Check, once for each folder, that every worker has our code and sees `folder` and `files`."""
        if self._token and self._token.parent == folder:
            return
        try:
            self._client.wait_for_workers(1, timeout=FIRST_WORKER_S)
        except TimeoutError:
            raise self._fault(f"it has no workers. Start some with `dask worker {self._address}`.") from None
        self._drop_token()
        self._token = folder / f".{secrets.token_hex(8)}{PARTIAL}"
        self._token.touch()
        try:
            self._check_machines(tuple(map(str, files)))
        except InputError:
            self._drop_token()
            raise

    def _check_machines(self, files: tuple[str, ...]) -> None:
        try:
            self._client.run_on_scheduler(check_machine, versions())
        except Exception as error:
            raise self._unfit("the scheduler", error) from None
        faults = self._client.run(check_machine, versions(), str(self._token), files, on_error="return")
        for worker, fault in faults.items():
            if fault is not None:
                raise self._unfit(f"the worker {worker}", fault)

    @property
    def threads(self) -> int:
        return sum(self._client.nthreads().values())

    def submit(self, call: Packed) -> Any:
        return self._client.submit(run_checked, versions(), str(self._token), call, pure=False)

    def result(self, future: Any) -> Any:
        """Dask gives a dead worker's blocks to the others, but with none left it would wait for ever."""
        deadline = time.monotonic() + NO_WORKER_S
        while time.monotonic() < deadline:
            try:
                return future.result(timeout=2)
            except TimeoutError:
                if self.threads:
                    deadline = time.monotonic() + NO_WORKER_S
        raise self._fault("all its workers are gone. Start some, and run again to resume.")

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        try:
            yield
        except self._dask.KilledWorker:
            raise self._fault("a block keeps killing its workers. Raise their --memory-limit, and run again.") from None
        except (CancelledError, self._dask.comm.CommClosedError, self._dask.client.ClosedClientError):
            raise self._fault("the connection is lost. Start it again, and run again to resume.") from None

    def close(self) -> None:
        self._drop_token()
        self._client.close()

    def _drop_token(self) -> None:
        if self._token:
            self._token.unlink(missing_ok=True)
        self._token = None

    def _unfit(self, machine: str, error: BaseException) -> InputError:
        cause = error if isinstance(error, InputError) else f"{error!r}. Install this version of RF Factory there."
        return self._fault(f"{machine} cannot be used: {cause}")

    def _fault(self, cause: str) -> InputError:
        return InputError(f"scheduler {self._address}: {cause}")
