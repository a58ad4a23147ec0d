"""The table of a model's predictions. Every score is a group-by over it."""

import math

import numpy as np
import pandas as pd
import torch
from scipy.special import log_softmax, softmax

from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import Model

BATCH_VALUES = 2**20


def predict_rows(model: Model, dataset: Dataset, feature: str, rows: np.ndarray) -> pd.DataFrame:
    """`predicted` is closed-set: the likeliest trained class. `empty` is the probability that no signal is there."""
    array = dataset.features[feature]
    size = max(BATCH_VALUES // math.prod(array.shape[1:]), 1)
    batches = (torch.from_numpy(array[rows[start : start + size]]) for start in range(0, len(rows), size))
    logits = np.concatenate([model.logits(batch) for batch in batches]).astype(float)
    closed = log_softmax(logits[:, : len(model.classes)], axis=1)
    return (
        dataset.examples.iloc[rows][["label", "split", "snr_db", "group"]]
        .assign(
            predicted=np.array(model.classes)[closed.argmax(axis=1)],
            confidence=np.exp(closed.max(axis=1)),
            loss=-closed[np.arange(len(rows)), dataset.targets[rows]],
            empty=softmax(logits, axis=1)[:, model.card.empty_outputs].sum(axis=1),
        )
        .reset_index(names="row")
    )


def balanced_accuracy(predictions: pd.DataFrame) -> float:
    """The mean of the recalls of the classes that are present."""
    return float((predictions["label"] == predictions["predicted"]).groupby(predictions["label"]).mean().mean())
