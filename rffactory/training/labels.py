"""Which rows' labels a model may use."""

import math

import numpy as np

from rffactory.dataset.dataset import Dataset
from rffactory.dataset.splits import split_counts
from rffactory.recipe.schema import Design


def labelled_counts(design: Design, share: float | None) -> dict[str, dict[str, int]]:
    """Class → `train` and `val` → rows. A `share` of all the classes' examples is divided between the two."""
    counts, before = {}, 0
    for label in design.labels:
        size = design.classes[label].count
        held = {"val": 0} | split_counts(design, label)
        train, val = held["train"], held["val"]
        if share is not None:
            # Rounded as a running total, so that the classes together have the share to within one row.
            budget = math.floor(share * (before + size) + 1e-9) - math.floor(share * before + 1e-9)
            val = min(max(round(budget * val / (train + val)), 1), val)
            train = min(max(budget - val, 1), train)
        counts[label], before = {"train": train, "val": val}, before + size
    return counts


def labelled_rows(dataset: Dataset, share: float | None, split: str) -> np.ndarray:
    """The first rows of each class, which are in random order. So a smaller share's are among a larger one's."""
    rows = dataset.rows_of(split) if split in dataset.design.split else np.zeros(0, int)
    counts = labelled_counts(dataset.design, share).values()
    return np.concatenate([rows[dataset.targets[rows] == target][: own[split]] for target, own in enumerate(counts)])
