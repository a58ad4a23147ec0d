"""A detector's scores, from its table of boxes."""

from typing import Any

import numpy as np
import pandas as pd

from rffactory.core.seeds import stream
from rffactory.detect.result import NOTHING
from rffactory.evaluation.scores import confusion, per_class, score
from rffactory.training.boxes import reported, true_bursts
from rffactory.training.scores import mean_average_precision, precision_at_recalls

RESAMPLES = 100


def score_boxes(boxes: pd.DataFrame, transmitters: list[str]) -> dict[str, Any]:
    """Accuracy is the share of the true bursts that are boxed and named. Precision counts the false boxes too."""
    classes, shown = [*transmitters, NOTHING], reported(boxes)
    curves = {label: precision_at_recalls(boxes, label) for label in transmitters}
    of_shown, bursts = per_class(shown, classes), true_bursts(boxes)
    return score(bursts.assign(empty=bursts["predicted"] == NOTHING), classes, []) | {
        "classes": classes,
        "mean_average_precision": mean_average_precision(boxes),
        "mean_average_precision_interval": _interval(boxes),
        "by_emitters": {str(count): mean_average_precision(own) for count, own in boxes.groupby("emitters") if count},
        "false_boxes": int((shown["label"] == NOTHING).sum()),
        "per_class": {label: of_shown[label] | {"average_precision": own.mean()} for label, own in curves.items()},
        "precision_at_recalls": {label: own.round(3).tolist() for label, own in curves.items()},
        "confusion": confusion(shown, classes).tolist(),
    }


def _interval(boxes: pd.DataFrame) -> list[float]:
    """95%, by a bootstrap of the scenes."""
    rng, (scenes, names) = stream("bootstrap"), pd.factorize(boxes["row"])
    counts = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)[:, scenes]
    drawn = (boxes[["label", "predicted", "confidence"]].iloc[np.arange(len(boxes)).repeat(own)] for own in counts)
    return np.quantile([*map(mean_average_precision, drawn)], [0.025, 0.975]).tolist()
