"""The rows and the array that are exported."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rffactory.core.errors import InputError, no_such
from rffactory.core.progress import progress
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.rows import Rows
from rffactory.exports.paths import path_hider
from rffactory.recipe.schema import CLEAN_DB

BLOCK_BYTES = 2**23
NOTE_BYTES = 500
"""A generous guess at what is written about a row, beside its samples."""


@dataclass(frozen=True)
class Selection:
    dataset: Dataset
    name: str
    """`mixed`, `raw` or a feature's."""
    split: str | None

    @cached_property
    def array(self) -> Rows:
        if self.name not in (names := ["mixed", "raw", *self.dataset.features]):
            raise InputError(no_such("array", self.name, names))
        return self.dataset.features[self.name] if self.is_feature else getattr(self.dataset, self.name)

    @property
    def is_feature(self) -> bool:
        return self.name in self.dataset.features

    @cached_property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.dataset)) if self.split is None else self.dataset.rows_of(self.split)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each row's label, split, group and snr_db. Its index is the row's place in the dataset."""
        dataset = self.dataset
        noiseless = self.name == "raw" and not dataset.design.imported
        table = dataset.identities.assign(snr_db=CLEAN_DB if noiseless else dataset.snrs).iloc[self.rows]
        return table.assign(group=table["group"].map(path_hider(dataset)))

    @property
    def row_bytes(self) -> int:
        return math.prod(self.array.shape[1:]) * self.array.dtype.itemsize

    def blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """A few rows at a time, with their places in the export."""
        size = max(BLOCK_BYTES // self.row_bytes, 1)
        starts = range(0, len(self.rows), size)
        with progress("exporting", len(starts)) as advance:
            for start in starts:
                yield slice(start, start + size), self.array[self.rows[start : start + size]]
                advance("")
