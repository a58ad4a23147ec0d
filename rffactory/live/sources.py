"""Where live samples come from. Each source yields them as they come, and `None` when it is quiet."""

import os
import select
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rffactory.core.errors import InputError
from rffactory.core.paths import user_path
from rffactory.live.zeromq import messages
from rffactory.recordings.datatypes import Datatype, parse_datatype
from rffactory.recordings.faults import MAX_MAGNITUDE
from rffactory.recordings.files import open_stated
from rffactory.recordings.recording import Recording, Stated

QUIET_S, READ_BYTES, REPLAYED_S = 0.25, 2**20, 0.05
Chunks = Iterator[np.ndarray | None]
"""Each item of a chunk is the bytes of one sample."""


@dataclass(frozen=True)
class Source:
    name: str
    chunks: Chunks
    rate: float
    datatype: Datatype
    real: bool
    center_frequency: float | None
    is_socket: bool = False


@dataclass(frozen=True)
class Undecoded:
    """Samples that are decoded when they are sliced: a fast radio's would fill memory, and miss the cache."""

    stored: np.ndarray
    source: Source

    def __len__(self) -> int:
        return len(self.stored)

    def __getitem__(self, index: slice) -> np.ndarray:
        datatype = self.source.datatype
        iq = datatype.decode(datatype.unpack(self.stored[index].view(np.uint8)))
        if datatype.scalar.kind == "f" and not np.abs(iq.view(np.float32)).max(initial=0) <= MAX_MAGNITUDE:
            raise InputError(
                f"{self.source.name}: read as {datatype.name}, it has values that no receiver gives. Give its "
                "--datatype: cf32 for complex floats, ci16 for interleaved shorts, ci8 or cu8 for bytes."
            )
        return iq


def open_source(name: str, stated: Stated) -> Source:
    is_socket, path = name.startswith(("tcp://", "ipc://")), user_path(name)
    if not (is_socket or name == "-" or (path.exists() and stat.S_ISFIFO(path.stat().st_mode))):
        own = open_stated(path, stated)
        rate, real = own.sample_rate, own.datatype.real
        return Source(name, _replayed(own), rate, parse_datatype("cf32"), real, own.center_frequency)
    kind, title = stated.datatype or ("cf32" if is_socket else None), "standard input" if name == "-" else name
    if name == "-" and sys.stdin.isatty():
        raise InputError("nothing is piped in. Write, say, `rtl_sdr -s 250000 - | rffactory live MODEL …`.")
    asks = {"--sample-rate (such as 250k)": stated.sample_rate, "--datatype (cf32, ci16, ci8 or cu8)": kind}
    if missing := [ask for ask, value in asks.items() if value is None]:
        raise InputError(f"{title}: a stream does not say what its samples are. Give {' and '.join(missing)}.")
    parts = messages(name, QUIET_S) if is_socket else _read(sys.stdin.fileno()) if name == "-" else _reopened(path)
    datatype, rate = parse_datatype(kind), stated.sample_rate or 0.0
    chunks = _whole_samples(parts, datatype.sample_bytes)
    return Source(title, chunks, rate, datatype, datatype.real, stated.center_frequency, is_socket)


def _replayed(recording: Recording) -> Chunks:
    began, step = time.monotonic(), max(round(REPLAYED_S * recording.sample_rate), 1)
    for first in range(0, len(recording), step):
        iq = recording[first : first + step]
        time.sleep(max(began + (first + len(iq)) / recording.sample_rate - time.monotonic(), 0))
        yield iq.view("V8")


def _read(file: int) -> Iterator[bytes | None]:
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # not a pipe. The usual 64 kB are half a millisecond of a fast radio.
            fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, READ_BYTES)
    while True:
        if not select.select([file], [], [], QUIET_S)[0]:
            yield None
        elif part := os.read(file, READ_BYTES):
            yield part
        else:
            return


def _reopened(path: Path) -> Iterator[bytes | None]:
    """A named pipe, whose writer may stop and start. Empty bytes mark the end of each."""
    while True:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:  # noqa: PTH123
            yield from _read(file.fileno())
        yield b""


def _whole_samples(parts: Iterator[bytes | memoryview | None], size: int) -> Chunks:
    spare = b""
    for part in parts:
        if not part:
            spare = spare if part is None else b""
            yield None
            continue
        content = spare + part if spare else part
        count = len(content) // size
        spare = bytes(content[count * size :])
        yield np.frombuffer(content, f"V{size}", count)
