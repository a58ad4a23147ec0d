"""Scores from a table of predictions."""

from typing import Any

import numpy as np
import pandas as pd

from rffactory.evaluation.intervals import intervals
from rffactory.recipe.schema import level_name
from rffactory.training.predictions import balanced_accuracy

MAX_LEVELS = 64


def snr_levels(snr_db: pd.Series) -> pd.Series:
    """The recipe's own levels or, where SNR is continuous, the middles of about a dozen bins."""
    if snr_db.nunique() <= min(MAX_LEVELS, max(len(snr_db) // 2, 1)) or (snr_db * 4 % 1 == 0).all():
        return snr_db
    width = max(round((snr_db.max() - snr_db.min()) / 12), 1)
    return (snr_db / width).round() * width


def confusion(predictions: pd.DataFrame, classes: list[str]) -> np.ndarray:
    """Counts, with the truth down the rows."""
    truth, said = (pd.Index(classes).get_indexer(predictions[column]) for column in ("label", "predicted"))
    return np.bincount(truth * len(classes) + said, minlength=len(classes) ** 2).reshape(len(classes), -1)


def headline(predictions: pd.DataFrame) -> dict[str, Any]:
    plain, balanced = intervals(predictions)
    return {
        "examples": len(predictions),
        "accuracy": float((predictions["label"] == predictions["predicted"]).mean()),
        "accuracy_interval": plain,
        "balanced_accuracy": balanced_accuracy(predictions),
        "balanced_accuracy_interval": balanced,
    }


def score(predictions: pd.DataFrame, classes: list[str], background: list[str]) -> dict[str, Any]:
    """A model's entry in `metrics.json`."""
    levels = {
        level_name(level): headline(rows) | {"confusion": confusion(rows, classes).tolist()}
        for level, rows in predictions.groupby(snr_levels(predictions["snr_db"]))
    }
    matrix = confusion(predictions, classes)
    right, true, said = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    groups = predictions.groupby("label")["group"].nunique()
    per_class = {
        name: {
            "precision": float(right[place] / max(said[place], 1)),
            "recall": float(right[place] / max(true[place], 1)),
            "f1": float(2 * right[place] / max(true[place] + said[place], 1)),
            "examples": int(true[place]),
            "groups": int(groups.get(name, 0)),
        }
        for place, name in enumerate(classes)
    }
    signals = predictions[~predictions["label"].isin(background)]
    return headline(predictions) | {
        "by_snr": {level: scores["balanced_accuracy"] for level, scores in levels.items()},
        "signals_taken_for_empty": float((signals["empty"] >= 0.5).sum() / max(len(signals), 1)),
        "per_class": per_class,
        "confusion": matrix.tolist(),
        "levels": levels,
    }


def scored_views(models: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The scores of each model, and then of that model on each view, by a title."""
    return {
        name if view is None else f"{name} on {view}": scores
        for name, model in models.items()
        for view, scores in [(None, model), *model["views"].items()]
    }
