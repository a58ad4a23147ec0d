"""Stratified folds that keep each group whole."""

import numpy as np
import pandas as pd

from rffactory.core.errors import InputError
from rffactory.core.seeds import stream
from rffactory.dataset.dataset import Dataset


def folds_of(dataset: Dataset, count: int) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each fold's training, validation and test rows. Every labelled row is tested once.

    Validation, if the recipe has any, is a fifth of what a fold does not test on.
    """
    table = dataset.identities.assign(snr_db=dataset.snrs)[dataset.targets >= 0]
    table = table.iloc[stream(dataset.design.seed, "folds").permutation(len(table))]
    tested, folds = _dealt(table, count), []
    for fold in range(count):
        rest = table[tested != fold]
        judged = _dealt(rest, 5, least=2) == 0 if "val" in dataset.design.split else np.zeros(len(rest), bool)
        train, val, test = (np.sort(own.index) for own in (rest[~judged], rest[judged], table[tested == fold]))
        folds.append((train, val, test))
    return folds


def _dealt(table: pd.DataFrame, count: int, least: int | None = None) -> np.ndarray:
    """Each row's part. A group goes to the part with the fewest rows of its classes, the largest groups first."""
    groups = table.groupby("label")["group"].nunique()
    if groups.min() < (least or count):
        raise InputError(
            f"folds: {groups.idxmin()} has {groups.min()} recordings or groups to divide, and needs {least or count}. "
            "Add recordings, lower `folds`, or leave it out to use `split`."
        )
    # In order of SNR, so that parts which take turns hold each level evenly.
    table = table.assign(place=np.arange(len(table))).sort_values("snr_db", kind="stable")
    labels, members = pd.factorize(table["label"])[0], table.groupby("group", sort=False).indices
    held, parts = np.zeros((count, len(groups))), np.empty(len(table), int)
    for rows in sorted(members.values(), key=len, reverse=True):
        own = np.bincount(labels[rows], minlength=len(groups))
        parts[table["place"].to_numpy()[rows]] = part = (held @ own).argmin()
        held[part] += own
    return parts
