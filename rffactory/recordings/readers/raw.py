"""Samples with no header. This reader also takes every file that no other claims."""

from pathlib import Path

from rffactory.recordings.datatypes import parse_datatype
from rffactory.recordings.faults import count_samples, require
from rffactory.recordings.formats.names import DATATYPES, read_name, tuning
from rffactory.recordings.formats.stored import Interleaved
from rffactory.recordings.recording import Recording, Stated

SUFFIXES = tuple(DATATYPES)


def read(path: Path, stated: Stated) -> Recording:
    named = read_name(path)
    name = stated.datatype or named.datatype
    require(path, sample_rate=stated.sample_rate or named.sample_rate, datatype=name)
    datatype = parse_datatype(name)
    stored = Interleaved(path, datatype, [(0, count_samples(path, path.stat().st_size, datatype))])
    return Recording(path, (path,), datatype, *tuning(path, stated), stored.layout, stored)
