"""The data behind the report's explorer of embeddings."""

import io
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.image import imsave

from rffactory.dataset.dataset import Dataset
from rffactory.evaluation.embedding import in_plane, reduced, shown_rows, vectors_of
from rffactory.recipe.schema import Recipe
from rffactory.report.canvas import COLOURS
from rffactory.report.html import data_url
from rffactory.report.names import snr_title
from rffactory.report.spectrograms import shades

SIDE = 64
ACROSS = 30
TITLES = {"tsne": "t-SNE, perplexity", "umap": "UMAP, neighbours"}


def explorer(recipe: Recipe, dataset: Dataset) -> dict[str, Any]:
    rows = shown_rows(dataset, max(one.folds or 0 for one in recipe.embeddings.values()))
    labels, classes = pd.factorize(dataset.identities["label"].iloc[rows])
    snrs = dataset.snrs[rows]
    # By rank, so that a level with no noise leaves the others their range. The palest shades would be lost on white.
    levels = np.unique(snrs)
    shade = dict(zip(levels, map(to_hex, colormaps["viridis"](np.linspace(0, 0.92, len(levels)))), strict=True))
    return {
        "layouts": list(_layouts(recipe, dataset, rows)),
        "classes": list(classes),
        "colours": COLOURS,
        "shades": [(snr_title(snr), shade[snr]) for snr in np.unique(levels[[0, len(levels) // 2, -1]])],
        "examples": [
            {"row": row, "label": label, "snr": snr_title(snr), "shade": shade[snr]}
            for row, label, snr in zip(rows.tolist(), labels.tolist(), snrs, strict=True)
        ],
        "across": ACROSS,
        "sheet": _sheet(dataset, rows),
    }


def _layouts(recipe: Recipe, dataset: Dataset, rows: np.ndarray) -> Iterator[tuple[str, list[list[float]]]]:
    """Each one's title, and the rows' places in the unit square."""
    for name, embedding in recipe.embeddings.items():
        vectors = reduced(vectors_of(embedding, dataset, rows))
        for method, neighbours in product(embedding.methods, embedding.neighbours):
            places = in_plane(vectors, method, neighbours).astype(float)
            places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
            yield f"{name}: {TITLES[method]} {neighbours}", places.round(3).tolist()


def _sheet(dataset: Dataset, rows: np.ndarray) -> str:
    """Every row's spectrogram, side by side in one picture."""
    tiles = np.zeros((-(-len(rows) // ACROSS) * ACROSS, SIDE, SIDE), np.float32)
    for place, row in enumerate(rows.tolist()):
        image = shades(dataset.mixed[row], most_bins=SIDE, columns=SIDE)[::-1]
        image = image[: len(image) // 2] if dataset.design.window.real else image
        tiles[place] = image[np.ix_(*(np.arange(SIDE) * size // SIDE for size in image.shape))]
    sheet = tiles.reshape(-1, ACROSS, SIDE, SIDE).swapaxes(1, 2).reshape(-1, ACROSS * SIDE)
    imsave(buffer := io.BytesIO(), sheet, vmin=0, vmax=1, format="jpeg")
    return data_url(buffer.getvalue(), "jpeg")
