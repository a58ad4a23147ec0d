"""A detector's boxes beside the true ones."""

import numpy as np
import pandas as pd
import torch

from rffactory.core.clip import Box
from rffactory.dataset.dataset import Dataset, LabelledBox
from rffactory.detect.model import Model
from rffactory.detect.result import NOTHING, Found
from rffactory.features.base import Feature
from rffactory.models.blocks.overlap import overlap

LEAST_OVERLAP, LEAST_ROWS = 0.5, 2


def bursts_in(dataset: Dataset, row: int, feature: Feature) -> list[LabelledBox]:
    """As a picture can show them: a bare carrier's box is far narrower than a row, and no detector could match it."""
    (bottom, top), (_, steps) = feature.window.band, feature.pixels

    def widened(box: Box) -> Box:
        more = max(LEAST_ROWS * float(steps[-1]) - (box.high_hz - box.low_hz), 0) / 2
        is_inside = bottom < box.low_hz and box.high_hz < top
        return box._replace(low_hz=box.low_hz - more, high_hz=box.high_hz + more) if is_inside else box

    return [burst._replace(box=widened(burst.box)) for burst in dataset.bursts(row)]


def box_targets(dataset: Dataset, feature: Feature, rows: list[int], silent: np.ndarray) -> np.ndarray:
    """(rows, most boxes, 5), as `Detector.loss` takes them."""
    bursts = [[] if quiet else bursts_in(dataset, row, feature) for row, quiet in zip(rows, silent, strict=True)]
    targets, (origin, step) = np.full((len(rows), max(1, *map(len, bursts)), 5), -1, np.float32), feature.pixels
    for own, wanted in zip(bursts, targets, strict=True):
        for place, one in enumerate(own):
            wanted[place] = dataset.classes.index(one.label), *(one.box - origin) / step
    return targets


def _pair_off(truth: list[LabelledBox], found: Found, names: list[str]) -> np.ndarray:
    """For each box found, the surest first, its true burst or -1. Those of the right class choose first."""
    boxes = torch.tensor([one.box for one in truth], dtype=torch.float64).reshape(-1, 4)
    overlaps, pairs = overlap(torch.from_numpy(found.boxes)[:, None], boxes[None]).numpy(), np.full(len(names), -1)
    is_right = np.array(names, object)[:, None] == np.array([one.label for one in truth], object)
    for allowed in (is_right, ~is_right):
        for place in np.flatnonzero((pairs < 0) & (overlaps * allowed >= LEAST_OVERLAP).any(axis=1)):
            if (free := overlaps[place] * allowed[place]).max() >= LEAST_OVERLAP:
                pairs[place], overlaps[:, free.argmax()] = free.argmax(), 0
    return pairs


def box_table(model: Model, dataset: Dataset, rows: list[int], finds: list[Found]) -> pd.DataFrame:
    """A line for each box found, in order, and for each true burst that has none. What is lacking is `NOTHING`."""
    lines = []
    for row, found in zip(rows, finds, strict=True):
        truth, names = bursts_in(dataset, row, model.feature), [model.classes[place] for place in found.classes]
        scene = row, sum(bool(drawn.label) for drawn in dataset.example(row).components)
        pairs = _pair_off(truth, found, names)
        for place, pair in enumerate(pairs):
            label, snr_db = truth[pair][1:] if pair >= 0 else (NOTHING, np.nan)
            said = names[place], found.confidences[place], found.is_strange[place]
            lines.append((*scene, label, snr_db, *said, *found.boxes[place]))
        missed = (one for place, one in enumerate(truth) if place not in pairs)
        lines += [(*scene, one.label, one.snr_db, NOTHING, 0.0, False, *one.box) for one in missed]
    columns = ["row", "emitters", "label", "snr_db", "predicted", "confidence", "unknown", *Box._fields]
    return pd.DataFrame(lines, columns=columns).astype({"row": int, "confidence": float, "unknown": bool})


def true_bursts(boxes: pd.DataFrame) -> pd.DataFrame:
    """Each with what `predict` would say of it, as a classifier's table has its examples."""
    return reported(boxes).query("label != @NOTHING")


def reported(boxes: pd.DataFrame) -> pd.DataFrame:
    """Without the boxes that are too doubtful for `predict` to show."""
    sure = boxes["confidence"] >= Found.SHOWN
    return boxes.assign(predicted=boxes["predicted"].where(sure, NOTHING))[sure | (boxes["label"] != NOTHING)]
