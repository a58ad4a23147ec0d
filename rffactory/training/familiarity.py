"""What a classifier knows, and how far from that its own classes' captures stray."""

import math
from collections.abc import Iterator

import numpy as np
import torch

from rffactory.dataset.dataset import Dataset
from rffactory.dataset.example import Example
from rffactory.dataset.repeats import repeats_of
from rffactory.detect.model import Model
from rffactory.detect.novelty import COUNTS

TURNED_AWAY = 0.01  # of the classes' own signals
MEASURED = 0.05  # the smallest share of them whose quantile is trusted
MARGIN = 1.2  # for what new captures will differ by, where the validation rows cannot show that
TRIED_MARGIN = 1.05  # where they can
AS_RECORDED, LOUDER_DB = 0.5, 20
REPEATS, LEAST_CAPTURES, MOST_CAPTURES, MOST_SAMPLES = 8, 12, 160, 2**30


def upper_limit(distances: np.ndarray, margin: float = MARGIN) -> float:
    """What all but `TURNED_AWAY` stay under: along an exponential tail, since few rows cannot show that."""
    share = max(MEASURED, 1 / (len(distances) + 1))
    middle, high = np.quantile(distances, [0.5, 1 - share], method="weibull")
    tail = (high - middle) * math.log(2 * TURNED_AWAY) / math.log(2 * share)
    return round(margin * float(middle + tail), 4)


def as_recorded(model: Model, dataset: Dataset, rows: np.ndarray) -> Iterator[tuple[torch.Tensor, int]]:
    """Some of those rows' features and targets, uncleaned and louder: as `predict` will hear them, and training not."""
    for row in np.random.default_rng(0).permutation(rows)[: int(AS_RECORDED * len(rows))].tolist():
        example = dataset.example(row)
        if cleaned := [drawn for drawn in example.components if drawn.file and drawn.parameters.get("clean")]:
            for drawn in cleaned:
                drawn.parameters["clean"] = False
            example.snr_db += example.stream(dataset.design.seed, "louder").uniform(0, LOUDER_DB)
            yield _features(model, dataset, example), dataset.targets[row]


def _features(model: Model, dataset: Dataset, example: Example) -> torch.Tensor:
    iq = dataset.renderer.mixed(example, dataset.renderer.raw(example).iq)
    return model.feature(torch.from_numpy(iq[None]).to(model.device))


def unknown_limits(model: Model, dataset: Dataset, rows: np.ndarray, distances: np.ndarray) -> list[float]:
    """For each of `COUNTS` windows, or for one only. `rows` are validation signals that it names, at `distances`."""
    margin = TRIED_MARGIN if _are_other_recordings(dataset, rows) else MARGIN
    limits = [upper_limit(distances, margin)]
    count = min(len(rows) // 4, MOST_CAPTURES, MOST_SAMPLES // (REPEATS * dataset.design.window.length))
    if count < LEAST_CAPTURES or dataset.design.imported:
        return limits
    chosen = np.random.default_rng(0).permutation(rows)[:count].tolist()
    heard = [own for row in chosen if len(own := _offsets(model, dataset, row, rows)) > REPEATS / 2]
    if len(heard) < LEAST_CAPTURES:
        return limits
    # A window's squared distance has a part that lasts through its capture, and a part that averages away.
    chance = np.array([own.var(axis=0, ddof=1).sum() for own in heard])
    lasting = np.array([np.square(own.mean(axis=0)).sum() for own in heard]) - chance / [*map(len, heard)]
    limits += [upper_limit(np.sqrt(lasting.clip(0) + chance / windows), margin) for windows in COUNTS[1:]]
    return np.minimum.accumulate(limits).tolist()


def _are_other_recordings(dataset: Dataset, rows: np.ndarray) -> bool:
    """Whether every class is cut from recordings, and those rows from none that training had."""
    design, groups = dataset.design, dataset.identities["group"]
    recorded = {label for label, source in design.recorded() if source.clean}
    trained_on = set(groups.iloc[dataset.rows_of("train")])
    return recorded >= set(design.transmitters) and trained_on.isdisjoint(groups.iloc[rows])


def _offsets(model: Model, dataset: Dataset, row: int, among: np.ndarray) -> np.ndarray:
    """Of those windows of a capture like `row` that get its class, as `predict` would pool them."""
    kept = []
    for example in repeats_of(dataset, row, REPEATS, among):
        logits, offsets = model.judge(_features(model, dataset, example))
        kept += [offsets[0]] if logits.argmax() == dataset.targets[row] else []
    return np.array(kept)
