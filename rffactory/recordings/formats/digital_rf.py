"""A Digital RF channel: a folder of HDF5 files, whose samples are numbered from the epoch.

The `digital_rf` package is not used here: it cannot open one file of a channel, and h5py is enough.
"""

from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rffactory.core.errors import InputError
from rffactory.core.fingerprint import fingerprint
from rffactory.recordings.datatypes import Datatype, datatype_of
from rffactory.recordings.faults import check_samples, cut_off, empty, reading
from rffactory.recordings.formats.arrays import Fetch, combine, parts, scalar_of
from rffactory.recordings.formats.h5 import fetcher, open_h5, read_part
from rffactory.recordings.formats.names import tuning
from rffactory.recordings.recording import Recording, Stated

PROPERTIES = "drf_properties.h5"


class _Run(NamedTuple):
    """Samples with no gap, which lie in a file from a row on."""

    start: int
    stop: int
    file: int
    row: int


class _Form(NamedTuple):
    datatype: Datatype
    channels: int
    sample_rate: float | None


@dataclass(frozen=True)
class ChannelSamples:
    """Gaps between runs, and samples that are marked missing, are zeros."""

    files: tuple[Path, ...]
    fetches: tuple[Fetch, ...]
    """Of each file's samples."""
    datatype: Datatype
    runs: tuple[_Run, ...]
    channel: int

    def __len__(self) -> int:
        return self.runs[-1].stop

    def read(self, start: int, stop: int) -> np.ndarray:
        iq = np.zeros(stop - start, np.complex64)
        for index in range(bisect_right(self.runs, start, key=lambda run: run.stop), len(self.runs)):
            run = self.runs[index]
            first, last = max(start, run.start), min(stop, run.stop)
            if first >= last:
                break
            path, block = self.files[run.file], iq[first - start : last - start]
            row = run.row + first - run.start
            with reading(path, "Digital RF"):
                rows = self.fetches[run.file]((slice(row, row + len(block)),))
                components = parts(rows.reshape(len(block), -1)[:, self.channel])
            combine(components, self.datatype, block)
            block[np.logical_and.reduce([_is_fill(values) for values in components])] = 0
            check_samples(block, str(path), first=first)
        return iq


def _is_fill(values: np.ndarray) -> np.ndarray:
    return np.isnan(values) if values.dtype.kind == "f" else values == np.iinfo(values.dtype).min


def read_channel(named: Path, stated: Stated) -> Recording:
    """`named` is the channel's folder or its properties file."""
    folder = named if named.is_dir() else named.parent
    if not (files := list(folder.glob("*/rf@*.h5"))):
        raise InputError(f"{named}: this Digital RF channel has no rf@*.h5 files. Copy its dated folders too.")
    return _read(named, sorted(files), folder, stated)


def read_file(path: Path, stated: Stated) -> Recording:
    return _read(path, [path], path.absolute().parent.parent, stated)


def _read(named: Path, files: list[Path], folder: Path, stated: Stated) -> Recording:
    forms, fetches, runs = [], [], []
    for number, path in enumerate(files):
        form, fetch, found = _look_into(path, number)
        forms.append(form)
        fetches.append(fetch)
        runs += found
        if form != forms[0]:
            raise InputError(f"{path}: its rate or datatype differs from {files[0].name}'s. Move it to its own folder.")
    if not runs:
        raise empty(named)
    runs.sort()
    for before, run in pairwise(runs):
        if run.start < before.stop:
            raise InputError(f"{files[run.file]}: it overlaps {files[before.file].name} in time. Remove one of them.")
    origin = runs[0].start
    runs = [run._replace(start=run.start - origin, stop=run.stop - origin) for run in runs]
    datatype, channels, rate = forms[0]
    channel = stated.pick_channel(named, channels)
    stored = ChannelSamples(tuple(files), tuple(fetches), datatype, tuple(runs), channel)
    tuned = tuning(named, stated, rate, _centre(folder, channel, origin))
    return Recording(named, stored.files, datatype, *tuned, fingerprint(runs, channel), stored)


def _look_into(path: Path, number: int) -> tuple[_Form, Fetch, list[_Run]]:
    with reading(path, "Digital RF"), open_h5(path) as file:
        data, listed = file["rf_data"], file["rf_data_index"]
        if listed.dtype.kind not in "iu" or listed.shape[1:] != (2,) or data.ndim > 2:
            raise ValueError("its index is not two columns of whole numbers into rows of samples")
        index = read_part(path, listed, ()).tolist()
        rate = float(data.attrs.get("sample_rate_numerator", data.attrs.get("samples_per_second", 0)))
        rate /= float(data.attrs.get("sample_rate_denominator", 1))
        datatype = datatype_of(scalar_of(data.dtype), real=data.dtype.kind in "iuf")
        form = _Form(datatype, data.shape[1] if data.ndim > 1 else 1, rate or None)
        ends, fetch = [*(row for _, row in index[1:]), len(data)], fetcher(path, data)
    runs = [_Run(start, start + end - row, number, row) for (start, row), end in zip(index, ends, strict=False)]
    if any(run.stop < run.start or run.row < 0 for run in runs):
        raise cut_off(path, "its index lists more samples than it holds")
    return form, fetch, [run for run in runs if run.stop > run.start]


def _centre(folder: Path, channel: int, origin: int) -> float | None:
    """The tuning at the first sample. The metadata is optional, so a fault in it costs only the centre."""
    centre = None
    with suppress(InputError), reading(folder):
        for path in sorted(folder.glob("metadata/*/metadata@*.h5")):
            with open_h5(path) as file:
                for sample in sorted(file, key=int):
                    if centre is not None and int(sample) > origin + 1:
                        return centre
                    # A synthesiser's last digits would make equal tunings differ.
                    centre = round(float(np.ravel(read_part(path, file[sample]["center_frequencies"], ()))[channel]), 3)
    return centre
