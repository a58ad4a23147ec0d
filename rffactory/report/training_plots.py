"""Pictures of training: learning curves, and what an autoencoder has learned."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rffactory.dataset.batch import batch_features
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import load_model
from rffactory.models.base import Autoencoder
from rffactory.recipe.schema import ModelSpec
from rffactory.report.canvas import MAX_LINES, TILE, grid, legend, picture
from rffactory.report.example_plots import draw_feature
from rffactory.report.names import distinct

MAX_REBUILT = 6


def followed(fits: list[dict[str, Any]]) -> dict[str, tuple[str, str]]:
    """What was followed by epoch: each measure's name, and its keys for training and for validation."""
    score = "Balanced accuracy" if fits[0]["train_accuracy"] else "Mean average precision"
    measures = {"Loss": ("train_loss", "val_loss"), score: ("train_accuracy", "val_score")}
    return {name: keys for name, keys in measures.items() if any(fits[0][key] for key in keys)}


@picture
def learning(fits: list[dict[str, Any]], only: str | None = None) -> Figure:
    """Each measure by epoch, or `only` one."""
    measures = {name: keys for name, keys in followed(fits).items() if only in (None, name)}
    figure, panels = grid(len(measures), columns=2, size=(TILE[0], 1.8), share=False)
    for panel, (name, keys) in zip(panels, measures.items(), strict=True):
        _draw_epochs(panel, fits, *keys)
        panel.set(xlabel="Epoch", ylabel=name)
    return figure


def _draw_epochs(panel: Axes, fits: list[dict[str, Any]], training: str, validation: str) -> None:
    """Training and validation of one fit, or training alone of each of several."""
    curves = {fit["name"] or "training": fit[training] for fit in fits[:MAX_LINES]}
    if len(fits) == 1:
        curves["validation"] = fits[0][validation]
    lines = {
        name: panel.plot(np.arange(len(values)) + 1, values, markevery=len(values) // 25 + 1)[0]
        for name, values in curves.items()
    }
    lines = {name: line for name, line in lines.items() if curves[name]}
    if "validation" in lines:
        lines["epoch kept"] = panel.axvline(fits[0]["best_epoch"], color="grey", ls=":", marker="")
    panel.locator_params(axis="x", integer=True, min_n_ticks=1, nbins=6, steps=[1, 2, 5, 10])
    panel.grid()
    legend(panel, lines.values(), lines)


@picture
def rebuilt(spec: ModelSpec, dataset: Dataset, folder: Path) -> Figure:
    """Each class's last example, a test one if it has any: whole, masked, and as the model in `folder` rebuilds it."""
    model, labels = load_model(folder), dataset.identities["label"].drop_duplicates(keep="last")[:MAX_REBUILT]
    x = batch_features(dataset.under(spec.train_on), spec.features, list(labels.index))
    assert isinstance(model.network, Autoencoder)
    with torch.random.fork_rng(), torch.inference_mode():
        torch.manual_seed(0)
        masked, filled = model.network.eval().rebuild(x)
    whole = x.reshape(len(x), -1, *x.shape[-2:])[:, 0]
    figure, panels = grid(3 * len(labels), columns=len(labels), size=(1.25, 1.25))
    for line, (state, images) in enumerate({"original": whole, "masked": masked, "rebuilt": filled}.items()):
        for place, (panel, label) in enumerate(zip(panels[line * len(labels) :], distinct(labels, 16), strict=False)):
            draw_feature(panel, images[place].numpy(), model.feature.axes)
            panel.images[0].set_clim(float(whole[place].min()), float(whole[place].max()))
            panel.set(title=state if line else label, facecolor="silver")
    return figure
