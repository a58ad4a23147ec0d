"""The dataset under audit, and the means to measure many of its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rffactory.core.progress import Mapper, map_with_progress
from rffactory.dataset.dataset import Dataset, kept_open
from rffactory.dataset.layout import Layout

TASK_SAMPLES = 2**21


@dataclass(frozen=True, eq=False)
class Evidence:
    dataset: Dataset
    cache: Path
    mapper: Mapper

    def measure(self, measurement: Callable[[Dataset, int], dict[str, Any]], rows: np.ndarray) -> pd.DataFrame:
        """A table of what `measurement` says of each of `rows`, with its label."""
        size = max(TASK_SAMPLES // self.dataset.design.window.length, 1)
        tasks = [rows[first : first + size].tolist() for first in range(0, len(rows), size)]
        parts = map_with_progress("audit", self.mapper, partial(_measure, measurement, self.dataset.layout), tasks)
        found = [one for part in parts for one in part]
        return pd.DataFrame(found, rows).assign(label=self.dataset.identities["label"].iloc[rows])


def _measure(measurement: Callable[[Dataset, int], dict[str, Any]], layout: Layout, rows: list[int]) -> list[Any]:
    dataset = kept_open(layout)
    return [measurement(dataset, row) for row in rows]


def spread_rows(dataset: Dataset, rows: np.ndarray, *, most: int, samples: int, least: int) -> np.ndarray:
    """Up to `most` of `rows` from each class; fewer, down to `least`, where that would pass `samples` in all."""
    targets = dataset.targets[rows]
    each = max(min(samples // (dataset.design.window.length * len(dataset.design.classes)), most), least)
    own = (rows[targets == target] for target in np.unique(targets))
    # At random, since a regular step could meet the same SNR each time.
    return np.concatenate([np.sort(np.random.default_rng(0).permutation(one)[:each]) for one in own] or [rows])
