"""What a field test's model was trained on, so that its report stands alone and says how far the field is from that."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rffactory.core.documents import file_hash, read_document
from rffactory.core.errors import InputError
from rffactory.detect.model import WEIGHTS
from rffactory.training.fit import PREDICTIONS
from rffactory.training.scores import balanced_accuracy, is_of_boxes

OF_BUILD = ("build", "name", "seed", "generation", "data", "examples", "versions", "recipe")
WORRYING_DROP = 0.1


def provenance(fits: list[Path]) -> dict[str, Any]:
    """`build` is `None` for a folder that was copied out of its own, and `test_score` for one with no test rows."""
    found: dict[str, Any] = {"weights": [file_hash(fit / WEIGHTS) for fit in fits], "test_score": None, "build": None}
    with suppress(OSError, ValueError, KeyError):
        tests = [pd.read_parquet(fit / PREDICTIONS, filters=[("split", "==", "test")]) for fit in fits]
        if all(len(own) and not is_of_boxes(own) for own in tests):
            found["test_score"] = float(np.mean([balanced_accuracy(own) for own in tests]))
    with suppress(OSError, InputError, KeyError, StopIteration):
        build = next(folder.parent for folder in fits[0].resolve().parents[:2] if folder.name == "models")
        metrics = read_document(build / "report/metrics.json")
        found["build"] = {key: metrics[key] for key in OF_BUILD}
    return found


def shift_warning(trained: dict[str, Any], score: float, *, simulated: bool) -> str | None:
    """If captures score well under the model's own test examples, or it has only met simulated signals."""
    origins = set(trained["build"]["data"].values()) - {"background"} if trained["build"] else set()
    said = []
    if origins == {"simulated"} and not simulated:
        said.append(
            "The model was trained on simulated signals alone, so its own test score does not hold for captures."
        )
    if trained["test_score"] is not None and score < trained["test_score"] - WORRYING_DROP:
        said.append(
            f"These captures score {score:.2f}, and its own test examples {trained['test_score']:.2f}. They are weaker "
            "than those, or differ from them, as in carrier offset, multipath, receiver or other traffic. Add what "
            "differs to the recipe's SNRs, channel, receiver or noise, or train on some captures like these."
        )
    return " ".join(said) or None
