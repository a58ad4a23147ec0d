"""Scores from a table of predictions."""

from typing import Any

import numpy as np
import pandas as pd

from rffactory.evaluation.intervals import intervals
from rffactory.recipe.schema import level_name
from rffactory.training.scores import balanced_accuracy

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


def per_class(predictions: pd.DataFrame, classes: list[str]) -> dict[str, dict[str, float]]:
    matrix = confusion(predictions, classes)
    right, true, said = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    groups = predictions.groupby("label")["group"].nunique()
    return {
        name: {
            "precision": float(right[place] / max(said[place], 1)),
            "recall": float(right[place] / max(true[place], 1)),
            "f1": float(2 * right[place] / max(true[place] + said[place], 1)),
            "examples": int(true[place]),
            "groups": int(groups.get(name, 0)),
        }
        for place, name in enumerate(classes)
    }


def score(predictions: pd.DataFrame, classes: list[str], background: list[str]) -> dict[str, Any]:
    """A model's entry in `metrics.json`."""
    levels = {
        level_name(level): headline(rows) | {"confusion": confusion(rows, classes).tolist()}
        for level, rows in predictions.groupby(snr_levels(predictions["snr_db"]))
    }
    signals = predictions[~predictions["label"].isin(background)]
    return headline(predictions) | {
        "by_snr": {level: scores["balanced_accuracy"] for level, scores in levels.items()},
        "signals_taken_for_empty": float((signals["empty"] >= 0.5).sum() / max(len(signals), 1)),
        "detection": _detection(predictions, background) if 0 < len(signals) < len(predictions) else None,
        "per_class": per_class(predictions, classes),
        "confusion": confusion(predictions, classes).tolist(),
        "levels": levels,
    }


def _detection(predictions: pd.DataFrame, background: list[str]) -> dict[str, Any]:
    """With every class that is a signal taken as one, and every background as another."""
    merged = predictions.assign(**{name: predictions[name].isin(background) for name in ("label", "predicted")})
    recalls = (merged["label"] == merged["predicted"]).groupby(merged["label"]).mean()
    by_level = merged.groupby(snr_levels(merged["snr_db"]))
    return {
        "balanced_accuracy": balanced_accuracy(merged),
        "signal_recall": float(recalls[False]),
        "background_recall": float(recalls[True]),
        "by_snr": {level_name(level): balanced_accuracy(rows) for level, rows in by_level},
    }


def over_folds(tables: list[pd.DataFrame], histories: list[dict[str, Any]]) -> dict[str, dict[str, float]]:
    """The mean and the sample deviation of each fold's own figures."""
    folds = pd.DataFrame(headline(table.query("split == 'test'")) for table in tables)
    scores = folds[["balanced_accuracy", "accuracy"]].assign(best_epoch=[own["best_epoch"] for own in histories])
    return {name: {"mean": float(own.mean()), "deviation": float(own.std())} for name, own in scores.items()}


def scored_views(models: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The scores of each model, and then of that model on each view, by a title."""
    return {
        name if view is None else f"{name} on {view}": scores
        for name, model in models.items()
        for view, scores in [(None, model), *model["views"].items()]
    }
