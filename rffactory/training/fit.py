"""A fit: the rows and the conditions on which one network is trained and tested. A model has one or more."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rffactory.core.distributions import fixed
from rffactory.core.documents import read_document
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import Model
from rffactory.recipe.schema import Conditions, ModelSpec, level_name
from rffactory.training.folds import folds_of
from rffactory.training.labels import labelled_rows
from rffactory.training.predictions import predict_rows

HISTORY, PREDICTIONS = "history.json", "predictions.parquet"


@dataclass(frozen=True)
class Fit:
    spec: ModelSpec
    dataset: Dataset
    train: np.ndarray
    val: np.ndarray
    test: np.ndarray
    snr_db: float | None = None
    """The one level that it trains and is tested at, if the model has a fit for each."""
    fold: int | None = None

    @property
    def name(self) -> str:
        """Its folder inside the model's; a model's only fit has none."""
        if self.fold:
            return f"fold_{self.fold}"
        return "" if self.snr_db is None else f"snr_{level_name(self.snr_db)}"

    def history(self, model_folder: Path) -> dict[str, Any]:
        return {"name": self.name} | read_document(model_folder / self.name / HISTORY)

    def predictions(self, model_folder: Path) -> pd.DataFrame:
        return pd.read_parquet(model_folder / self.name / PREDICTIONS)

    def under(self, conditions: Conditions) -> Dataset:
        """The dataset in those conditions, at this fit's SNR if it has one."""
        # Rows that have this SNR already are read as they are stored; fresh noise would give them any other.
        fresh = getattr(self.spec.params, "fresh_noise", False)
        stored = self.spec.per_snr == "own_rows" and (self.dataset.design.imported or not fresh)
        as_it_is = self.snr_db is None or (stored and conditions == self.spec.test_on)
        return self.dataset.under(conditions if as_it_is else conditions.at(fixed(self.snr_db)))

    def at(self, level: float, snrs: np.ndarray) -> "Fit":
        if self.spec.per_snr != "own_rows":
            return replace(self, snr_db=level)
        train, val, test = (rows[snrs[rows] == level] for rows in (self.train, self.val, self.test))
        return Fit(self.spec, self.dataset, train, val, test, level)

    def tested(self, model: Model, conditions: Conditions) -> pd.DataFrame:
        each_snr = self.spec.test_each_snr and not self.spec.per_snr
        table = predict_rows(model, self.under(conditions), self.spec.features, self.test, each_snr=each_snr)
        return table.assign(split="test")


def fits_of(spec: ModelSpec, dataset: Dataset) -> list[Fit]:
    if spec.pretrains:
        return [Fit(spec, dataset, dataset.rows_of("train"), np.zeros(0, int), np.zeros(0, int))]
    if spec.folds:
        return [Fit(spec, dataset, *rows, fold=place + 1) for place, rows in enumerate(folds_of(dataset, spec.folds))]
    train, val = (labelled_rows(dataset, spec.labelled, split) for split in ("train", "val"))
    fit = Fit(spec, dataset, train, val, dataset.rows_of("test"))
    if not spec.per_snr:
        return [fit]
    snrs = dataset.under(spec.test_on).snrs
    return [fit.at(level, snrs) for level in spec.test_on.levels]
