"""A fit: one model trained on some rows of a dataset, and its predictions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from rffactory.core.documents import write_document
from rffactory.core.seeds import stream
from rffactory.dataset.dataset import Dataset
from rffactory.detect.card import Card
from rffactory.detect.model import Model
from rffactory.models.base import Task
from rffactory.recipe.schema import ModelSpec
from rffactory.training.batches import Batches
from rffactory.training.loop import History, train
from rffactory.training.predictions import predict_rows
from rffactory.training.traits import longest_burst_s, uses_carrier


@dataclass(frozen=True)
class Fit:
    name: str
    spec: ModelSpec
    dataset: Dataset
    train: np.ndarray
    val: np.ndarray
    test: np.ndarray

    @classmethod
    def of_splits(cls, name: str, spec: ModelSpec, dataset: Dataset) -> "Fit":
        val = dataset.rows_of("val") if "val" in dataset.design.split else np.zeros(0, int)
        return cls(name, spec, dataset, dataset.rows_of("train"), val, dataset.rows_of("test"))


def run_fit(fit: Fit, folder: Path, device: torch.device) -> History:
    """Train, and write the model, its history and its predictions to `folder`."""
    rng = stream(fit.dataset.design.seed, "fit")
    with torch.random.fork_rng():
        torch.manual_seed(rng.integers(2**32))
        model = Model.untrained(_card(fit))
        model.network.to(device)
        batches = Batches(fit.dataset, fit.train, model, fit.spec, rng, device)
        history = train(model, fit.spec.params, batches, fit.val, title=f"models/{fit.name}")
    model.save(folder)
    write_document(folder / "history.json", vars(history))
    rows = np.concatenate([fit.val, fit.test])
    predict_rows(model, fit.dataset, fit.spec.features, rows).to_parquet(folder / "predictions.parquet")
    return history


def _card(fit: Fit) -> Card:
    design, feature = fit.dataset.design, fit.dataset.feature(fit.spec.features)
    learns_empty = fit.spec.params.fresh_noise and not design.background
    task = Task(
        axes=dict(zip(feature.axes, feature.shape, strict=True)),
        outputs=len(design.classes) + learns_empty,
        wraps=not design.window.real,
        uses_carrier=uses_carrier(design),
    )
    return Card(
        kind=fit.spec.kind,
        settings=fit.spec.params.model_dump(),
        classes=list(design.classes),
        background=design.background,
        window=design.window,
        feature_kind=feature.kind,
        feature_settings=feature.params.model_dump(),
        task=task,
        longest_burst_s=longest_burst_s(fit.dataset),
        flatten_floor=all(source.clean for label, source in design.recorded() if label),
    )
