"""A fit: one network trained on some rows under some conditions, and its predictions. A model has one or more."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from rffactory.core.distributions import fixed
from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError
from rffactory.core.registry import MODELS
from rffactory.core.seeds import stream
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.layout import SCRATCH
from rffactory.detect.model import Model, load_model
from rffactory.models.base import NetworkParams, Primed
from rffactory.recipe.schema import CLEAN_DB, Conditions, ModelSpec, level_name
from rffactory.training.batches import Batches
from rffactory.training.calibrate import calibrated
from rffactory.training.card import card_of
from rffactory.training.checkpoint import Checkpoint
from rffactory.training.folds import folds_of
from rffactory.training.labels import labelled_rows
from rffactory.training.loop import History, train
from rffactory.training.predictions import features_of, guess_rows, predict_rows

SURE = 0.9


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
        return {"name": self.name} | read_document(model_folder / self.name / "history.json")

    def under(self, conditions: Conditions) -> Dataset:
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
        return predict_rows(model, self.under(conditions), self.spec.features, self.test, each_snr=each_snr).assign(
            split="test"
        )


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


def run_fits(
    name: str, spec: ModelSpec, dataset: Dataset, folder: Path, device: torch.device, loaders: int = 0
) -> None:
    """Write each fit's network, history and predictions, going on from where an interrupted run got to."""
    for fit in fits_of(spec, dataset):
        if not (folder / fit.name / "history.json").exists():
            (folder / fit.name).mkdir(exist_ok=True)
            checkpoint = Checkpoint(folder / SCRATCH / f"{fit.name}.checkpoint")
            _run_fit(fit, folder / fit.name, checkpoint, device, loaders, title=f"models/{name} {fit.name}".strip())
            checkpoint.path.unlink(missing_ok=True)


def _run_fit(fit: Fit, folder: Path, checkpoint: Checkpoint, device: torch.device, loaders: int, *, title: str) -> None:
    spec, rng, began = fit.spec, stream(fit.dataset.design.seed, "fit"), time.monotonic()
    train_on, test_on = fit.under(spec.train_on), fit.under(spec.test_on)
    with torch.random.fork_rng():
        torch.manual_seed(rng.integers(2**32))
        model = Model.untrained(card_of(spec, fit.dataset))
        if spec.kind in MODELS.added:
            _check_outputs(model)
        if spec.start:
            _start_from(load_model(fit.dataset.layout.stages[f"models/{spec.start}"]), model, title)
        if isinstance(model.network, Primed) and model.network.n_examples:
            rows = np.resize(rng.permutation(fit.dataset.rows_of("train")), model.network.n_examples)
            clean = _at_best(fit.dataset, spec.train_on, CLEAN_DB)
            model.network.prime(features_of(model, clean, spec.features, rows))
        rows, targets = _training_rows(fit, device)
        if isinstance(spec.params, NetworkParams):
            model.network.to(device)
            batches = Batches(train_on, rows, targets, model, spec, loaders)
            history = train(model, batches, test_on, fit.val, checkpoint, title=title)
        else:
            features, history = features_of(model, train_on, spec.features, rows), History()
            MODELS[spec.kind].fit(spec.params, model.network, features, torch.from_numpy(targets))
            model.network.to(device)
    history.labelled = 0 if spec.pretrains else len(fit.train) + len(fit.val)
    history.guessed = len(rows) - len(fit.train)
    history.seconds += time.monotonic() - began
    model = model if spec.pretrains else calibrated(model, spec, test_on, fit.train, fit.val)
    model.save(folder)
    if not spec.pretrains:
        tables = [fit.tested(model, spec.test_on)]
        history.inference_s = float(tables[0]["seconds"].mean())
        if len(fit.val):
            tables.append(predict_rows(model, test_on, spec.features, fit.val).assign(split="val"))
        pd.concat(tables, ignore_index=True).drop(columns="seconds").to_parquet(folder / "predictions.parquet")
    write_document(folder / "history.json", vars(history))


def _check_outputs(model: Model) -> None:
    if (shape := model.logits(torch.zeros(2, *model.feature.shape)).shape) != (2, model.card.task.outputs):
        raise InputError(f"{model.card.kind} gave the shape {shape} for 2 examples. Give each `task.outputs` logits.")


def _at_best(dataset: Dataset, conditions: Conditions, snr_db: float) -> Dataset:
    return dataset if dataset.design.imported else dataset.under(conditions.at(fixed(snr_db)))


def _start_from(start: Model, model: Model, title: str) -> None:
    try:
        model.network.get_submodule("encoder").load_state_dict(start.network.get_submodule("encoder").state_dict())
    except RuntimeError:
        raise InputError(f"{title}: its start was trained on features of another shape. Give both the same.") from None


def _training_rows(fit: Fit, device: torch.device) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows and their targets; and with a teacher, the other training rows that it is sure of."""
    dataset, spec = fit.dataset, fit.spec
    others = np.setdiff1d(dataset.rows_of("train"), fit.train)
    if not spec.teacher or not len(others):
        return fit.train, dataset.targets[fit.train]
    teacher = load_model(dataset.layout.stages[f"models/{spec.teacher}"])
    teacher.network.to(device)
    clearest = _at_best(dataset, spec.test_on, max(spec.test_on.snr_db.values))
    scores = guess_rows(teacher, clearest, spec.features, others)
    sure = scores.max(axis=1) >= SURE
    return np.r_[fit.train, others[sure]], np.r_[dataset.targets[fit.train], scores.argmax(axis=1)[sure]]
