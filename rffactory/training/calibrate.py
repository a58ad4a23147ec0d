"""What a trained model needs in the field: honest confidence, what background scores, and what is familiar."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, logit

from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import Model
from rffactory.detect.novelty import Familiar
from rffactory.detect.result import NOTHING
from rffactory.recipe.schema import ModelSpec
from rffactory.training.background import measure_background
from rffactory.training.boxes import box_table
from rffactory.training.familiarity import as_recorded, unknown_limits, upper_limit
from rffactory.training.predictions import feature_batches

MOST_ROWS = 2000
LEAST_KNOWN = 8  # validation signals that it must get right, for a limit to be set on them


def calibrated(model: Model, spec: ModelSpec, dataset: Dataset, train: np.ndarray, val: np.ndarray) -> Model:
    """What is familiar comes from the training rows, and the rest from validation. The test rows are never read."""
    signals = train[~np.isin(dataset.targets[train], model.card.empty_outputs)]
    if not len(signals):
        return model
    calibrate = _calibrated_detector if model.detects else _calibrated_classifier
    model = calibrate(model, dataset, spec.features, _some(signals), _some(val))
    if not model.card.empty_outputs:
        return model
    return model.with_card(background_scores=measure_background(model, spec, dataset, val if len(val) else train))


def _some(rows: np.ndarray) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(rows)[:MOST_ROWS])


def _calibrated_classifier(model: Model, dataset: Dataset, feature: str, train: np.ndarray, val: np.ndarray) -> Model:
    parts = [(*_outputs(model, dataset, feature, train), torch.from_numpy(dataset.targets[train]))]
    parts += [(*model.embed(x), torch.tensor([target])) for x, target in as_recorded(model, dataset, train)]
    logits, embeddings, targets = map(torch.cat, zip(*parts, strict=True))
    if (right := logits.argmax(1) == targets).any():
        model = replace(model, familiar=Familiar.of(embeddings[right], targets[right]))
    if not len(val):
        return model
    (logits, embeddings), truth = _outputs(model, dataset, feature, val), dataset.targets[val]
    model = model.with_card(temperature=_temperature(logits[:, : len(model.classes)].double().numpy(), truth))
    known = (logits.argmax(1).numpy() == truth) & ~np.isin(truth, model.card.empty_outputs)
    if not model.familiar or known.sum() < LEAST_KNOWN:
        return model
    distances = np.linalg.norm(model.offsets(embeddings[known]), axis=1)
    return model.with_card(unknown_beyond=unknown_limits(model, dataset, val[known], distances))


def _outputs(model: Model, dataset: Dataset, feature: str, rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    parts = map(model.embed, feature_batches(model, dataset, feature, rows))
    logits, embeddings = map(torch.cat, zip(*parts, strict=True))
    return logits, embeddings


def _temperature(logits: np.ndarray, targets: np.ndarray) -> float:
    """By likelihood, with Platt's softened targets, so that n rows without an error do not give certainty."""
    doubt = 1 / (len(targets) + 2)
    wanted = np.eye(logits.shape[1])[targets] * (1 - doubt) + doubt / logits.shape[1]

    def loss(exponent: float) -> float:
        return float(-(wanted * log_softmax(logits / math.exp(exponent), axis=1)).sum())

    return round(math.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x), 4)


def _calibrated_detector(model: Model, dataset: Dataset, feature: str, train: np.ndarray, val: np.ndarray) -> Model:
    if not len(val):
        return model
    boxes, embeddings = _right_boxes(model, dataset, feature, train)
    if not len(embeddings):
        return model
    classes = pd.Index(model.classes).get_indexer(boxes.query("right")["label"])
    model = replace(model, familiar=Familiar.of(embeddings, torch.from_numpy(classes)))
    boxes, embeddings = _right_boxes(model, dataset, feature, val)
    if len(embeddings) < LEAST_KNOWN:
        return model
    odds = logit(boxes["confidence"].to_numpy().clip(1e-12, 1 - 1e-12))
    limit = upper_limit(np.linalg.norm(model.offsets(embeddings), axis=1))
    return model.with_card(box_odds=_platt(odds, boxes["right"].to_numpy()), unknown_beyond=[limit])


def _right_boxes(model: Model, dataset: Dataset, feature: str, rows: np.ndarray) -> tuple[pd.DataFrame, torch.Tensor]:
    """Every box found, with whether it is `right`; and the embeddings of those that are."""
    finds = [found for batch in feature_batches(model, dataset, feature, rows) for found in model.find(batch)]
    table = box_table(model, dataset, rows.tolist(), finds)
    boxes = table[table["predicted"] != NOTHING]
    right = (boxes["label"] == boxes["predicted"]).to_numpy()
    return boxes.assign(right=right), torch.from_numpy(np.concatenate([found.embeddings for found in finds])[right])


def _platt(odds: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    """The slope and offset that fit log-odds to how often they are right, held gently to 1 and 0."""
    wanted = np.where(right, 1 - 1 / (right.sum() + 2), 1 / ((~right).sum() + 2))

    def loss(line: np.ndarray) -> float:
        fitted = line[0] * odds + line[1]
        return float((np.logaddexp(0, fitted) - wanted * fitted).sum() + ((line - [1, 0]) ** 2).sum())

    slope, offset = minimize(loss, [1, 0], bounds=[(0.05, 20), (None, None)]).x.round(4).tolist()
    return slope, offset
