"""Which of a file's named arrays holds the samples, how it is laid out, and which give the rate and the centre."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rffactory.core.errors import InputError, no_such
from rffactory.recordings.datatypes import datatype_of
from rffactory.recordings.faults import empty
from rffactory.recordings.formats.arrays import Array, ArraySamples, Index, scalar_of
from rffactory.recordings.formats.names import tuning
from rffactory.recordings.formats.spellings import CENTRE_NAMES, IQ_NAMES, RATE_NAMES, squeeze
from rffactory.recordings.recording import Recording, Stated

# A shorter array beside the samples is a setting, such as a position or a few gains.
_FEW = 16


@dataclass(frozen=True)
class _Pairs:
    """I and Q side by side in each row, fetched together: HDF5 is slow to pick out every other value."""

    array: Array

    def __call__(self, index: Index) -> np.ndarray:
        values = np.ascontiguousarray(self.array.fetch((*index, slice(None))))
        return values.view([("i", values.dtype), ("q", values.dtype)])[..., 0]


def from_arrays(
    path: Path, arrays: Mapping[str, Array], stated: Stated, attributes: Mapping[str, object] | None = None
) -> Recording:
    """Groups and structs nest with `/` in the names. `attributes` are named as if they were members."""
    numeric = {name: array for name, array in arrays.items() if array.numeric}
    names = _choose(path, numeric, stated.variable)
    if not numeric[names[0]].size:
        raise empty(path)
    sources = [source for name in names for source in _lay_out(path, name, numeric[name], stated)]
    first = sources[0][0]
    datatype = datatype_of(scalar_of(first.dtype), real=len(sources) == 1 and not first.is_complex)
    facts = read_facts(numeric, attributes or {})
    rate = None if stated.sample_rate else nearest_fact(path, facts, RATE_NAMES, "sample_rate", names[0])
    centre = None if stated.center_frequency is not None else nearest_fact(path, facts, CENTRE_NAMES, None, names[0])
    layout = str([names, [index for _, index in sources]])
    stored = ArraySamples(path, datatype, tuple(sources))
    return Recording(path, (path,), datatype, *tuning(path, stated, rate, centre), layout, stored)


def _choose(path: Path, arrays: Mapping[str, Array], variable: str | None) -> list[str]:
    """The array that holds the samples, or those of I and Q."""
    if variable is not None and list(arrays) != [""]:
        wanted = [variable] if variable in arrays else [name.strip() for name in variable.split(",", 1)]
        names = [name if name in arrays else name.replace(".", "/").strip("/") for name in wanted]
        if missing := [name for name in names if name not in arrays]:
            raise InputError(f"{path}: `variable`: {no_such('array of numbers', missing[0], arrays)}")
        if len(names) == 2 and not _match(arrays[names[0]], arrays[names[1]]):
            raise InputError(f"{path}: {variable} are not I and Q of one signal. Give two real arrays of one shape.")
        return names
    long = [name for name, array in arrays.items() if array.size >= _FEW]
    names = long or [name for name, array in arrays.items() if array.size != 1]
    if not names:
        raise InputError(f"{path}: it holds no array of samples. Save the samples as an array of numbers.")
    longest = max(arrays[name].size for name in names)
    complex_names = [name for name in names if arrays[name].is_complex]
    if len(names) == 1:
        return names
    if len(complex_names) == 1 and arrays[complex_names[0]].size == longest:
        return complex_names
    leaves = [_leaf(name) for name in names]
    for i, q in IQ_NAMES:
        if not complex_names and leaves.count(i) == leaves.count(q) == 1:
            pair = [names[leaves.index(i)], names[leaves.index(q)]]
            if _match(arrays[pair[0]], arrays[pair[1]]):
                return pair
    listed = ", ".join(f"{name} {arrays[name].shape}" for name in names[:12]) + ", ..." * (len(names) > 12)
    raise InputError(f"{path}: it holds several arrays: {listed}. Give `variable`, the one with the samples.")


def _match(i: Array, q: Array) -> bool:
    return (i.shape, i.dtype) == (q.shape, q.dtype) and not i.is_complex and i.size == max(i.shape, default=1)


def _lay_out(path: Path, name: str, array: Array, stated: Stated) -> list[tuple[Array, tuple[int | None, ...]]]:
    """Time runs along the longest axis. Another holds I and Q if it has two real entries, and channels otherwise."""
    shape = array.shape
    axes = sorted(range(len(shape)), key=lambda axis: -shape[axis])
    if not axes or sum(size > 1 for size in shape) > 2:
        raise InputError(
            f"{path}: {name or 'the array'} has the shape {shape}, which is not one run of samples. "
            "Save each capture as a complex vector, or as two columns of I and Q."
        )

    def index(channel: int) -> tuple[int | None, ...]:
        return tuple(None if axis == axes[0] else channel * (size > 1) for axis, size in enumerate(shape))

    channels = array.size // shape[axes[0]]
    if channels != 2 or array.is_complex or stated.channel is not None:
        return [(array, index(stated.pick_channel(path, channels)))]
    if axes[1] == len(shape) - 1:
        return [(Array(shape[:-1], np.dtype([("i", array.dtype), ("q", array.dtype)]), _Pairs(array)), index(0)[:-1])]
    return [(array, index(0)), (array, index(1))]


def _leaf(name: str) -> str:
    return squeeze(name.rpartition("/")[2])


def read_facts(arrays: Mapping[str, Array], attributes: Mapping[str, object]) -> dict[str, float]:
    """The single positive numbers that are named as a rate or a centre."""
    wanted = RATE_NAMES | CENTRE_NAMES
    values = {name: value for name, value in attributes.items() if _leaf(name) in wanted}
    for name, array in arrays.items():
        if array.size == 1 and _leaf(name) in wanted:
            values[name] = array.fetch((0,) * len(array.shape))
    numbers = {name: np.asarray(value) for name, value in values.items()}
    return {
        name: float(number.item())
        for name, number in numbers.items()
        if number.size == 1 and number.dtype.kind in "iuf" and 0 < number.item() < math.inf
    }


def nearest_fact(
    path: Path, facts: Mapping[str, float], names: set[str], setting: str | None, samples: str
) -> float | None:
    """The value that lies nearest to the array `samples`. Two that differ are an error if `setting` can settle it."""
    found = {name: value for name, value in facts.items() if _leaf(name) in names}
    groups = {name: name[: name.rfind("/") + 1] for name in found}
    if around := [group for group in groups.values() if f"{samples}/".startswith(group)]:
        found = {name: value for name, value in found.items() if groups[name] == max(around, key=len)}
    if len(set(found.values())) > 1:
        if setting is None:
            return None
        listed = ", ".join(f"{name} = {value:g}" for name, value in found.items())
        raise InputError(f"{path}: it gives more than one {setting.replace('_', ' ')}: {listed}. Give `{setting}`.")
    return next(iter(found.values()), None)
