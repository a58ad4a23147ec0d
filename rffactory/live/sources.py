"""Where live samples come from. Each source yields bytes or samples as they come, and `None` when it is quiet."""

import os
import select
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rffactory.core.errors import InputError
from rffactory.core.paths import user_path
from rffactory.recordings.datatypes import Datatype, parse_datatype
from rffactory.recordings.files import open_stated
from rffactory.recordings.recording import Recording, Stated, require

QUIET_S, READ_BYTES, REPLAYED_S = 0.25, 2**20, 0.05
_TAG_HEADER = b"\xf0\x5f\x01"
Chunks = Iterator[np.ndarray | None]


def open_source(name: str, stated: Stated) -> tuple[Chunks, float, bool]:
    """Its samples, their rate, and whether they are real."""
    is_socket, path = name.startswith(("tcp://", "ipc://")), user_path(name)
    if not (is_socket or name == "-" or (path.exists() and stat.S_ISFIFO(path.stat().st_mode))):
        recording = open_stated(path, stated)
        return _replayed(recording), recording.sample_rate, recording.datatype.real
    kind = stated.datatype or ("cf32" if is_socket else None)
    require(Path("standard input" if name == "-" else name), sample_rate=stated.sample_rate, datatype=kind)
    if name == "-" and sys.stdin.isatty():
        raise InputError("nothing is piped in. Write, say, `rtl_sdr -s 250000 - | rffactory live MODEL …`.")
    parts = _messages(name) if is_socket else _read(sys.stdin.fileno()) if name == "-" else _reopened(path)
    datatype = parse_datatype(kind)
    return _decoded(parts, datatype), stated.sample_rate or 0.0, datatype.real


def _replayed(recording: Recording) -> Chunks:
    began, step = time.monotonic(), max(round(REPLAYED_S * recording.sample_rate), 1)
    for first in range(0, len(recording), step):
        iq = recording[first : first + step]
        time.sleep(max(began + (first + len(iq)) / recording.sample_rate - time.monotonic(), 0))
        yield iq


def _read(file: int) -> Iterator[bytes | None]:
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


def _messages(address: str) -> Iterator[bytes | None]:
    try:
        import zmq
    except ImportError:
        raise InputError("a ZeroMQ source needs pyzmq. Install rf-factory[live].") from None
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.subscribe(b"")
        try:
            subscriber.connect(address)
        except zmq.ZMQError as error:
            raise InputError(f"{address}: {error.strerror}. Give the PUB sink's address, as tcp://HOST:PORT.") from None
        is_first = True
        while True:
            message = subscriber.recv_multipart()[-1] if subscriber.poll(round(QUIET_S * 1000)) else None
            if message and is_first and message.startswith(_TAG_HEADER):
                raise InputError(f"{address}: its messages carry tags. Set the sink's `Pass Tags` to No.")
            is_first = is_first and not message
            yield message


def _decoded(parts: Iterator[bytes | None], datatype: Datatype) -> Chunks:
    spare = b""
    for part in parts:
        if not part:
            spare = spare if part is None else b""
            yield None
            continue
        content = spare + part
        whole = len(content) - len(content) % datatype.sample_bytes
        spare = content[whole:]
        yield datatype.decode(datatype.unpack(np.frombuffer(content, np.uint8, whole)))
