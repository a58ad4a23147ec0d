"""Pictures of a detector's boxes."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from rffactory.dataset.batch import batch_features
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import load_model
from rffactory.detect.result import Found
from rffactory.recipe.schema import ModelSpec
from rffactory.report.canvas import MAX_LINES, grid, legend, picture, tile
from rffactory.report.names import distinct
from rffactory.report.spectrograms import Spectrogram
from rffactory.training.scores import RECALLS

SCENES = 4


def _shown_scenes(dataset: Dataset) -> list[int]:
    """Test scenes that hold a signal, drawn at random."""
    rows = dataset.rows_of("test")
    rows = rows[dataset.identities["label"].iloc[rows].isin(dataset.design.transmitters)]
    return np.random.default_rng(0).permutation(rows)[:SCENES].tolist()


def found_in_scenes(spec: ModelSpec, dataset: Dataset, folder: Path) -> list[bytes]:
    """Some test scenes, with their true boxes and those that the model in `folder` finds."""
    model, dataset = load_model(folder), dataset.under(spec.test_on)
    rows = _shown_scenes(dataset)
    answers = model.find(batch_features(dataset, spec.features, rows))
    return [_scene(dataset, row, own, model.classes) for row, own in zip(rows, answers, strict=True)]


@picture
def _scene(dataset: Dataset, row: int, answer: Found, classes: list[str]) -> Figure:
    figure, [panel] = grid(1, columns=1, size=(3.7, 3))
    drawn = Spectrogram(panel, dataset.mixed[row], dataset.sample_rate, real=dataset.design.window.real)
    sure, names = np.flatnonzero(answer.confidences >= Found.SHOWN), distinct(classes, 14)
    drawn.outline([burst.box for burst in dataset.bursts(row)])
    drawn.outline(answer.boxes[sure], dashed=True)
    for place in sure:
        text = f"{names[answer.classes[place]]} {answer.confidences[place]:.2f}"
        drawn.name(answer.boxes[place], text)
    return figure


@picture
def precision_against_recall(curves: dict[str, list[float]]) -> Figure:
    figure, panel = tile(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.03))
    for place, precisions in enumerate(list(curves.values())[:MAX_LINES]):
        panel.plot(RECALLS, precisions, markevery=(place, 10))
    legend(panel, panel.lines, list(curves)[:MAX_LINES])
    return figure
