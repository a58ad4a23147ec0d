"""WAV and RF64, with I on the left and Q on the right.

Libraries are not used here: SciPy returns only the last of a KiwiSDR file's data chunks, and `wave` only the first.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from rffactory.core.errors import InputError
from rffactory.recordings.datatypes import Datatype, parse_datatype
from rffactory.recordings.faults import cut_off, empty, reading
from rffactory.recordings.formats.names import read_name, tuning
from rffactory.recordings.formats.stored import Interleaved
from rffactory.recordings.recording import Recording, Stated

SUFFIXES = (".wav", ".wave", ".rf64", ".bw64")
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_NUMBERS = {(_PCM, 1): "u8", (_PCM, 2): "i16", (_PCM, 3): "i24", (_PCM, 4): "i32"}
_NUMBERS |= {(_FLOAT, 4): "f32", (_FLOAT, 8): "f64"}
# What recorders put for a size that they mean to fill in when they stop.
_UNFINISHED = {0, 0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x80000000}


def read(path: Path, stated: Stated) -> Recording:
    notes: dict[bytes, bytes] = {}
    data = []
    with reading(path, "WAV"), path.open("rb") as file:
        for name, offset, size in _chunks(path, file):
            if name == b"data":
                data.append((offset, size))
            elif name in (b"fmt ", b"auxi"):
                notes[name] = file.read(min(size, 64))
        if len(notes.get(b"fmt ", b"")) < 16 or not data:
            raise cut_off(path, "it ends within its header")
        datatype, channels, rate = _form(path, notes[b"fmt "])
    if channels == 2 and stated.channel is None:
        datatype, channels = datatype.as_complex(), 1
    runs = [(offset, size // (datatype.sample_bytes * channels)) for offset, size in data]
    stored = Interleaved(path, datatype, runs, channels, stated.pick_channel(path, channels))
    if not len(stored):
        raise empty(path)
    tuned = tuning(path, stated, rate, _centre(path, notes.get(b"auxi", b"")))
    return Recording(path, (path,), datatype, *tuned, stored.layout, stored)


def _chunks(path: Path, file: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """The name, offset and size of each chunk, with `file` at that offset."""
    end, start = path.stat().st_size, file.read(12)
    if start[:4] not in (b"RIFF", b"RF64", b"BW64") or start[8:] != b"WAVE":
        raise InputError(f"{path}: cannot be read as WAV: it has no WAV header. If it is raw IQ, rename it to .iq.")
    declared = int.from_bytes(start[4:8], "little") + 8
    position, long_size, n_data = 12, None, 0
    while position + 8 <= end:
        file.seek(position)
        name, size = struct.unpack("<4sI", file.read(8))
        if not all(32 <= letter < 127 for letter in name):
            break
        position += 8
        left = end - position
        if name == b"ds64" and left >= 16:
            declared, long_size = struct.unpack("<QQ", file.read(16))
            declared += 8
        elif name == b"data":
            n_data += 1
            if size == 0xFFFFFFFF and long_size:
                size = long_size
            elif n_data == 1 and size in _UNFINISHED and (size > left or not (size or _chunk_at(file, position))):
                size = left
            elif n_data == 1 and long_size is None and left - size >= 1 << 32 and not _chunk_at(file, position + size):
                size += (left - size) >> 32 << 32  # A recorder that writes past 4 GiB lets the size wrap around.
            if size > left:
                raise cut_off(path, f"it is {size - left} bytes shorter than its header says")
        yield name, position, size
        position += size + size % 2
    # Some writers count the first eight bytes too.
    if n_data > 1 and declared - 8 not in _UNFINISHED and declared > end + 8:
        raise cut_off(path, f"it is {declared - end} bytes shorter than its header says")


def _chunk_at(file: BinaryIO, position: int) -> bool:
    file.seek(position)
    return file.read(4) in (b"LIST", b"auxi", b"id3 ", b"kiwi", b"data")


def _form(path: Path, chunk: bytes) -> tuple[Datatype, int, int]:
    """The datatype of one channel, the number of channels, and the rate."""
    code, channels, rate, _, frame_bytes, bits = struct.unpack_from("<HHIIHH", chunk)
    if code == _EXTENSIBLE:
        (code,) = struct.unpack_from("<H", chunk, 24)
    number = _NUMBERS.get((code, max(frame_bytes // channels, (bits + 7) // 8))) if channels else None
    if number is None:
        raise InputError(f"{path}: its samples are compressed or of an unknown kind. Save it as PCM or float WAV.")
    return parse_datatype("r" + number), channels, rate


def _centre(path: Path, auxi: bytes) -> float | None:
    """`auxi` holds the start and stop times, each beginning with its year, and then the centre in 32 bits."""
    if len(auxi) < 36 or (read_name(path).center_frequency or 0) >= 1 << 32:
        return None
    year, centre = struct.unpack_from("<H30xI", auxi)
    # Some programs put XML in a chunk of this name.
    return centre if centre and (year == 0 or 1970 <= year <= 2200) else None
