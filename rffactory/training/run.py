"""Running a model's fits: each is started, trained, calibrated, saved and tested."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from rffactory.core.distributions import fixed
from rffactory.core.documents import write_document
from rffactory.core.errors import InputError
from rffactory.core.registry import MODELS
from rffactory.core.seeds import stream
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.layout import SCRATCH
from rffactory.detect.model import Model, load_model
from rffactory.models.base import NetworkParams, Primed
from rffactory.recipe.schema import CLEAN_DB, Conditions, ModelSpec
from rffactory.training.batches import Batches
from rffactory.training.calibrate import calibrated
from rffactory.training.card import card_of
from rffactory.training.checkpoint import Checkpoint
from rffactory.training.fit import HISTORY, PREDICTIONS, Fit, fits_of
from rffactory.training.loop import History, train
from rffactory.training.predictions import features_of, guess_rows, predict_rows

SURE = 0.9  # how sure a teacher must be of a row


def run_fits(
    name: str, spec: ModelSpec, dataset: Dataset, folder: Path, device: torch.device, loaders: int = 0
) -> None:
    """Write each fit's network, predictions and history, going on from where an interrupted run got to."""
    for fit in fits_of(spec, dataset):
        own, checkpoint = folder / fit.name, Checkpoint(folder / SCRATCH / f"{fit.name}.checkpoint")
        if (own / HISTORY).exists():
            continue
        own.mkdir(exist_ok=True)
        model, history = _trained(fit, checkpoint, device, loaders, title=f"models/{name} {fit.name}".strip())
        if not spec.pretrains:
            model = calibrated(model, spec, fit.under(spec.test_on), fit.train, fit.val)
            history.inference_s = _write_predictions(fit, model, own)
        model.save(own)
        write_document(own / HISTORY, vars(history))
        checkpoint.path.unlink(missing_ok=True)


def _trained(fit: Fit, checkpoint: Checkpoint, device: torch.device, loaders: int, title: str) -> tuple[Model, History]:
    spec, rng, began = fit.spec, stream(fit.dataset.design.seed, "fit"), time.monotonic()
    train_on = fit.under(spec.train_on)
    with torch.random.fork_rng():
        torch.manual_seed(rng.integers(2**32))
        model = _started(fit, rng, title)
        rows, targets = _training_rows(fit, device)
        if isinstance(spec.params, NetworkParams):
            model.network.to(device)
            batches = Batches(train_on, rows, targets, model, spec, loaders)
            history = train(model, batches, fit.under(spec.test_on), fit.val, checkpoint, title=title)
        else:
            features, history = features_of(model, train_on, spec.features, rows), History()
            MODELS[spec.kind].fit(spec.params, model.network, features, torch.from_numpy(targets))
            model.network.to(device)
    history.labelled = 0 if spec.pretrains else len(fit.train) + len(fit.val)
    history.guessed = len(rows) - len(fit.train)
    history.seconds += time.monotonic() - began
    return model, history


def _started(fit: Fit, rng: np.random.Generator, title: str) -> Model:
    """With the weights that it starts from: new ones, another model's encoder, or clean examples."""
    spec, dataset = fit.spec, fit.dataset
    model = Model.untrained(card_of(spec, dataset))
    if spec.kind in MODELS.added and (shape := model.output_shape(2)) != (2, model.card.task.outputs):
        raise InputError(f"{spec.kind} gave the shape {shape} for 2 examples. Give each `task.outputs` logits.")
    if spec.start:
        encoder = load_model(dataset.layout.stages[f"models/{spec.start}"]).network.get_submodule("encoder")
        try:
            model.network.get_submodule("encoder").load_state_dict(encoder.state_dict())
        except RuntimeError:
            cause = "its start was trained on features of another shape"
            raise InputError(f"{title}: {cause}. Give both the same.") from None
    if isinstance(model.network, Primed) and model.network.n_examples:
        rows = np.resize(rng.permutation(dataset.rows_of("train")), model.network.n_examples)
        model.network.prime(features_of(model, _at_snr(dataset, spec.train_on, CLEAN_DB), spec.features, rows))
    return model


def _training_rows(fit: Fit, device: torch.device) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows and their targets; and with a teacher, the other training rows that it is sure of."""
    dataset, spec = fit.dataset, fit.spec
    others = np.setdiff1d(dataset.rows_of("train"), fit.train)
    if not spec.teacher or not len(others):
        return fit.train, dataset.targets[fit.train]
    teacher = load_model(dataset.layout.stages[f"models/{spec.teacher}"])
    teacher.network.to(device)
    clearest = _at_snr(dataset, spec.test_on, max(spec.test_on.snr_db.values))
    scores = guess_rows(teacher, clearest, spec.features, others)
    sure = scores.max(axis=1) >= SURE
    return np.r_[fit.train, others[sure]], np.r_[dataset.targets[fit.train], scores.argmax(axis=1)[sure]]


def _at_snr(dataset: Dataset, conditions: Conditions, snr_db: float) -> Dataset:
    """An imported set is already mixed, and stays as it is."""
    return dataset if dataset.design.imported else dataset.under(conditions.at(fixed(snr_db)))


def _write_predictions(fit: Fit, model: Model, folder: Path) -> float:
    """Of the test rows and the validation rows. Returns the seconds that a test example took."""
    spec = fit.spec
    tables = [fit.tested(model, spec.test_on)]
    if len(fit.val):
        tables.append(predict_rows(model, fit.under(spec.test_on), spec.features, fit.val).assign(split="val"))
    pd.concat(tables, ignore_index=True).drop(columns="seconds").to_parquet(folder / PREDICTIONS)
    return float(tables[0]["seconds"].mean())
