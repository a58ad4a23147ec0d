"""What a trained model scores in background, from which its alarm is set."""

import math

import numpy as np

from rffactory.core.distributions import Varying
from rffactory.dataset.batch import Variation, finish_features, load_fresh
from rffactory.dataset.dataset import Dataset
from rffactory.detect.alarms import Background
from rffactory.detect.model import Model
from rffactory.recipe.schema import ModelSpec, Recorded
from rffactory.training.predictions import in_batches

LEAST_WINDOWS, MOST_WINDOWS, MOST_SAMPLES = 64, 2000, 2**29
STEADY_NOISES = ("white", "coloured")


def measure_background(model: Model, spec: ModelSpec, dataset: Dataset, rows: np.ndarray) -> Background:
    """Fresh draws of the noise that those rows may have: behind the background classes, or else behind nothing."""
    window, signals = dataset.design.window, ~np.isin(dataset.targets, model.card.empty_outputs)
    pool = rows[~signals[rows]] if model.card.background else rows
    if dataset.design.imported and model.card.background:  # its rows are all the background that there is
        count = max(len(pool), 2)
    elif spec.background_s:
        count = max(math.ceil(spec.background_s / window.duration), 2)
    else:
        count = max(min(len(rows), MOST_WINDOWS, MOST_SAMPLES // window.length), LEAST_WINDOWS)
    evidence = []
    for draws in in_batches(np.arange(count), model):
        own = pool[np.mod(draws, len(pool))].tolist()
        loaded = load_fresh(dataset, own, [-1 - draw for draw in draws], Variation(), signals[own])
        logits = model.logits(finish_features(dataset, spec.features, loaded, model.device))
        evidence += model.card.evidence(logits).tolist()
    sources = [noise.source for noise in dataset.conditions.noise]
    sources += [one.source for name in model.card.background for one in dataset.design.classes[name].components]
    is_busy = any(isinstance(source, Varying) and source.kind not in STEADY_NOISES for source in sources)
    recorded = [source for source in sources if isinstance(source, Recorded) and not source.imported]
    seconds = len(evidence) * window.duration
    if recorded:
        seconds = min(seconds, _recorded_s(dataset, recorded, dataset.identities["split"].iloc[rows[0]]))
    return Background.of(np.array(evidence), seconds, is_busy=is_busy)


def _recorded_s(dataset: Dataset, sources: list[Recorded], split: str) -> float:
    """How much of those recordings was dealt to a split."""
    files = {entry.content: entry for source in sources for entry in dataset.catalog.of(source).values()}
    return sum(
        (stop - start) * entry.n_samples / entry.sample_rate
        for content, entry in files.items()
        for own, start, stop in dataset.drawer.deal.get(content, [])
        if own == split
    )
