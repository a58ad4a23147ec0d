"""The table of a model's predictions. Every score is a group-by over it."""

import math
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from scipy.special import log_softmax, softmax

from rffactory.dataset.batch import batch_features, own_parts
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import Model
from rffactory.training.boxes import box_table

BATCH_VALUES = 2**20
GPU_BATCH_VALUES = 2**23


def in_batches(rows: np.ndarray, model: Model) -> list[list[int]]:
    values = BATCH_VALUES if model.device.type == "cpu" else GPU_BATCH_VALUES
    size = max(values // max(math.prod(model.card.task.axes.values()), model.card.window.length), 1)
    return [rows[start : start + size].tolist() for start in range(0, len(rows), size)]


def feature_batches(model: Model, dataset: Dataset, feature: str, rows: np.ndarray) -> Iterator[torch.Tensor]:
    """On the model's device."""
    return (batch_features(dataset, feature, own, model.device) for own in in_batches(rows, model))


def features_of(model: Model, dataset: Dataset, feature: str, rows: np.ndarray) -> torch.Tensor:
    """In one tensor, on the model's device."""
    features, done = torch.empty(len(rows), *model.feature.shape, device=model.device), 0
    for batch in feature_batches(model, dataset, feature, rows):
        features[done : done + len(batch)] = batch
        done += len(batch)
    return features


def guess_rows(model: Model, dataset: Dataset, feature: str, rows: np.ndarray) -> np.ndarray:
    """Each trained class's probability, for rows whose labels are not looked at."""
    logits = [model.logits(batch) for batch in feature_batches(model, dataset, feature, rows)]
    return softmax(np.concatenate(logits)[:, : len(model.classes)], axis=1)


def predict_rows(
    model: Model, dataset: Dataset, feature: str, rows: np.ndarray, *, each_snr: bool = False
) -> pd.DataFrame:
    """`predicted` is closed-set: the likeliest trained class. `empty` is the probability that no signal is there.

    With `each_snr`, a row comes once for each SNR level, with the same signal and the same noise.
    """
    if model.detects:
        return _predict_boxes(model, dataset, feature, rows)
    listed: list[int] = []
    snrs: list[float] = []
    outputs, seconds = [], 0.0
    for own in in_batches(rows, model):
        for levels, features in _inputs(model, dataset, feature, own, each_snr=each_snr):
            began = time.perf_counter()
            logits, offsets = model.judge(features)
            seconds += time.perf_counter() - began
            outputs.append((logits.astype(float), model.is_strange(offsets)))
            listed += own
            snrs += levels
    logits, is_strange = map(np.concatenate, zip(*outputs, strict=True))
    closed = log_softmax(logits[:, : len(model.classes)] / model.card.temperature, axis=1)
    return (
        dataset.identities.iloc[listed]
        .assign(
            snr_db=snrs,
            predicted=np.array(model.classes)[closed.argmax(axis=1)],
            confidence=np.exp(closed.max(axis=1)),
            loss=-closed[np.arange(len(listed)), dataset.targets[listed]],
            empty=softmax(logits, axis=1)[:, model.card.empty_outputs].sum(axis=1),
            unknown=is_strange,
            seconds=seconds / len(listed),
        )
        .reset_index(names="row")
    )


def _predict_boxes(model: Model, dataset: Dataset, feature: str, rows: np.ndarray) -> pd.DataFrame:
    tables, seconds = [], 0.0
    for own in in_batches(rows, model):
        features, began = batch_features(dataset, feature, own, model.device), time.perf_counter()
        found = model.find(features)
        seconds += time.perf_counter() - began
        tables.append(box_table(model, dataset, own, found))
    table = pd.concat([own for own in tables if len(own)] or tables[:1], ignore_index=True)
    return table.join(dataset.identities[["split", "group"]], on="row").assign(seconds=seconds / len(rows))


def _inputs(
    model: Model, dataset: Dataset, feature: str, rows: list[int], *, each_snr: bool
) -> Iterator[tuple[list[float], torch.Tensor]]:
    if each_snr and dataset.conditions.snr_db.shape == "choice":
        parts = own_parts(dataset, rows, model.device)
        for level in dataset.conditions.levels:
            yield [level] * len(rows), model.feature(parts.mixed(level))
    else:
        yield [dataset.example(row).snr_db for row in rows], batch_features(dataset, feature, rows, model.device)
