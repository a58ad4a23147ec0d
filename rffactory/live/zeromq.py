"""The samples that one of GNU Radio's ZeroMQ sinks sends."""

import struct
from collections.abc import Iterator

from rffactory.core.errors import InputError

WAITING_MESSAGES = 8192  # of about 32 kB. Past this, ZeroMQ drops them without a word.
LONG_SILENCE = 4  # of `quiet_s`
HEADER = struct.Struct("<3sQQ")  # a magic number and version, the first sample's number, and how many tags follow
MAGIC = b"\xf0\x5f\x01"
# A tag holds three values in GNU Radio's own format, PMT. Each starts with a byte that gives its type.
FIXED_BYTES = {0: 0, 1: 0, 3: 4, 4: 8, 5: 16, 6: 0, 11: 8, 13: 8}
SYMBOL, PAIRS, LISTS, ARRAY = 2, (7, 9), (8, 12), 10
ITEM_BYTES = (1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16)


def messages(address: str, quiet_s: float) -> Iterator[memoryview | None]:
    """From a PUB or a PUSH sink, with or without tags; `None` after each `quiet_s` without one."""
    try:
        import zmq
    except ImportError:
        raise InputError("a ZeroMQ source needs pyzmq. Install rf-factory[live].") from None

    def connected(kind: int) -> zmq.Socket:
        socket = context.socket(kind)
        socket.rcvhwm = WAITING_MESSAGES
        if kind == zmq.SUB:
            socket.subscribe(b"")
        try:
            socket.connect(address)
        except zmq.ZMQError as error:
            socket.close()
            raise InputError(f"{address}: {error.strerror}. Write it like tcp://127.0.0.1:5555.") from None
        return socket

    # A sink talks only to the socket of its own kind. The other gives up for good, so a long silence replaces it.
    context = zmq.Context()
    sockets = {kind: connected(kind) for kind in (zmq.SUB, zmq.PULL)}
    heard, may_have_tags, silences = None, True, 0
    try:
        while True:
            if not (ready := zmq.select(list(sockets.values()), [], [], quiet_s)[0]):
                silences += 1
                for kind, socket in sockets.items():
                    if socket is not heard and silences % LONG_SILENCE == 0:
                        socket.close(linger=0)
                        sockets[kind] = connected(kind)
                may_have_tags = True  # the flowgraph may start again with other settings
                yield None
            for heard in ready:
                message = heard.recv_multipart()[-1]  # a PUB sink's key comes first
                may_have_tags = may_have_tags and message.startswith(MAGIC)  # in time, samples would start so too
                if samples := memoryview(message)[_after_tags(message, address) if may_have_tags else 0 :]:
                    yield samples
    finally:
        context.destroy(linger=0)


def _after_tags(message: bytes, address: str) -> int:
    try:
        at = HEADER.size
        for _ in range(HEADER.unpack_from(message)[2]):
            at = _after_values(message, at + 8, 3)
    except (struct.error, LookupError):
        raise InputError(f"{address}: a message's tags cannot be read. Set the sink's `Pass Tags` to No.") from None
    return at


def _after_values(message: bytes, at: int, count: int) -> int:
    while count:
        kind, at, count = message[at], at + 1, count - 1
        if kind in PAIRS:
            count += 2
        elif kind in LISTS:
            count, at = count + struct.unpack_from(">I", message, at)[0], at + 4
        elif kind == SYMBOL:
            at += 2 + struct.unpack_from(">H", message, at)[0]
        elif kind == ARRAY:
            item, length, padding = struct.unpack_from(">BIB", message, at)
            at += 6 + padding + length * ITEM_BYTES[item]
        else:
            at += FIXED_BYTES[kind]
    return at
