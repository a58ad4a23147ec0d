"""The one figure by which a table of predictions is judged, in training and after it."""

import numpy as np
import pandas as pd

from rffactory.detect.result import NOTHING

RECALLS = np.linspace(0, 1, 101)  # as COCO has them


def main_score(predictions: pd.DataFrame) -> float:
    """Balanced accuracy or, for a detector, mean average precision."""
    return mean_average_precision(predictions) if is_of_boxes(predictions) else balanced_accuracy(predictions)


def is_of_boxes(predictions: pd.DataFrame) -> bool:
    return "start_s" in predictions


def balanced_accuracy(predictions: pd.DataFrame) -> float:
    """The mean of the recalls of the classes that are present."""
    return float((predictions["label"] == predictions["predicted"]).groupby(predictions["label"]).mean().mean())


def precision_at_recalls(boxes: pd.DataFrame, label: str) -> np.ndarray:
    """The best precision that is reached at each of `RECALLS` or beyond."""
    said = boxes[boxes["predicted"] == label].sort_values("confidence", ascending=False, kind="stable")
    right = (said["label"] == label).to_numpy().cumsum()
    precisions = np.maximum.accumulate((right / np.arange(1, len(right) + 1))[::-1])[::-1]
    return np.r_[precisions, 0][np.searchsorted(right / max((boxes["label"] == label).sum(), 1), RECALLS)]


def mean_average_precision(boxes: pd.DataFrame) -> float:
    """Over the classes that are present; 0 if none is."""
    labels = [label for label in boxes["label"].unique() if label != NOTHING]
    return float(sum(precision_at_recalls(boxes, label).mean() for label in labels) / max(len(labels), 1))
