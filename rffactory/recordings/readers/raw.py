"""Interleaved I and Q with no header. This reader also takes every file that no other claims."""

from pathlib import Path

from rffactory.recordings.datatypes import parse_datatype
from rffactory.recordings.recording import Recording, Stated, count_samples, require

_DATATYPES = {
    ".cf32": "cf32",
    ".fc32": "cf32",
    ".cfile": "cf32",
    ".ci16": "ci16",
    ".cs16": "ci16",
    ".sc16": "ci16",
    ".ci8": "ci8",
    ".cs8": "ci8",
    ".cu8": "cu8",
}
SUFFIXES = tuple(_DATATYPES)


def read(path: Path, stated: Stated) -> Recording:
    name = stated.datatype or _DATATYPES.get(path.suffix.lower())
    require(path, sample_rate=stated.sample_rate, datatype=name)
    assert stated.sample_rate
    datatype = parse_datatype(name)
    count = count_samples(path, path.stat().st_size, datatype)
    return Recording(path, path, datatype, stated.sample_rate, stated.center_frequency, ((0, count),))
