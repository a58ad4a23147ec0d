"""Sets of examples that are already mixed and labelled, read as one recording of their rows end to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from rffactory.core.errors import InputError, dotted, no_such
from rffactory.recordings.datatypes import Datatype, datatype_of
from rffactory.recordings.faults import check_samples, empty, reading
from rffactory.recordings.formats.arrays import Array, combine, parts, scalar_of
from rffactory.recordings.recording import Exported, Recording, RowSet, SetCard

SPLITS = ("train", "val", "test")
UNLABELLED = "unlabelled"
"""The class whose rows have no label. They are all for training."""


@dataclass(frozen=True)
class RowSamples:
    path: Path
    datatype: Datatype
    array: Array
    time_axis: int

    def __len__(self) -> int:
        return self.array.shape[0] * self.array.shape[self.time_axis]

    def read(self, start: int, stop: int) -> np.ndarray:
        length = self.array.shape[self.time_axis]
        iq = np.empty(stop - start, np.complex64)
        position = start
        while position < stop:
            # The end of one row, then all the whole rows at once, then the start of one more.
            row, first = divmod(position, length)
            last = min(length, first + stop - position)
            n_rows = (stop - position) // length if last - first == length else 1
            index = [slice(row, row + n_rows), *[slice(None)] * (len(self.array.shape) - 1)]
            index[self.time_axis] = slice(first, last)
            block = iq[position - start :][: n_rows * (last - first)].reshape(n_rows, -1)
            with reading(self.path):
                values = self.array.fetch(tuple(index))
                components = parts(values) if self.array.is_complex else np.moveaxis(values, 3 - self.time_axis, 0)
                combine(components, self.datatype, block)
            position += block.size
        check_samples(iq, str(self.path), first=start)
        return iq


def time_axis(array: Array) -> int | None:
    """For complex (rows, time), or real (rows, time, 2) or (rows, 2, time). Any other shape has none."""
    if array.is_complex:
        return 1 if len(array.shape) == 2 else None
    if not array.numeric or len(array.shape) != 3:
        return None
    return 1 if array.shape[2] == 2 else 2 if array.shape[1] == 2 else None


def from_rows(
    path: Path,
    array: Array,
    *,
    classes: np.ndarray,
    names: Sequence[str],
    snr_db: np.ndarray,
    tuned: tuple[float, float | None],
    exported: Exported | None = None,
) -> Recording:
    """`classes` are each row's index into `names`."""
    if (axis := time_axis(array)) is None:
        raise InputError(f"{path}: its samples have the shape {array.shape}, not rows of I and Q. Download it again.")
    if not array.size:
        raise empty(path)
    if not array.shape[0] == classes.size == snr_db.size:
        counts = f"{array.shape[0]} rows, {classes.size} labels and {snr_db.size} SNRs"
        raise InputError(f"{path}: it has {counts}. Save one label and one SNR for each row.")
    if len(unnamed := classes[~np.isin(classes, np.arange(len(names)))]):
        raise InputError(
            f"{path}: class {unnamed[0]} has no name; only {len(names)} are known. Put the set's class list beside it."
        )
    datatype = datatype_of(scalar_of(array.dtype), real=False)
    rows = row_set(path, array.shape[axis], np.array(names)[classes.ravel().astype(int)], snr_db, exported)
    stored = RowSamples(path, datatype, array, axis)
    return Recording(path, (path,), datatype, *tuned, f"rows {array.shape}", stored, rows=rows)


def row_set(path: Path, length: int, labels: np.ndarray, snr_db: np.ndarray, exported: Exported | None) -> RowSet:
    if not np.isfinite(snr_db).all():
        raise InputError(f"{path}: the SNR of row {np.isfinite(snr_db).argmin()} is not a number. Mend the file.")
    if exported:
        if not labels.shape == exported.splits.shape == exported.groups.shape:
            raise InputError(f"{path}: it does not have one split and one group for each row. Export it again.")
        known = {"split": (exported.splits, SPLITS), "class": (labels, [*exported.card.classes, UNLABELLED])}
        for noun, (values, valid) in known.items():
            if len(odd := values[~np.isin(values, valid)]):
                raise InputError(f"{path}: {no_such(noun, str(odd[0]), valid)}")
    return RowSet(length, labels, snr_db.ravel().astype(float), exported)


def read_card(path: Path, data: object) -> SetCard:
    try:
        card = SetCard.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{path}: its dataset card is damaged, or a newer RF Factory's: {dotted(first['loc'])} {first['msg']}."
        ) from None
    if card.array not in ("mixed", "raw"):
        raise InputError(f"{path}: it holds the feature {card.array!r}, not samples. Export `mixed` to import it.")
    if "emitters" in card.recipe:
        raise InputError(f"{path}: it holds scenes, and an imported row has one class. Build the recipe in its card.")
    return card
