"""The data behind the report's explorer of embeddings."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize, to_hex
from matplotlib.image import imsave

from rffactory.dataset.dataset import Dataset
from rffactory.evaluation.embedding import in_plane, reduced, shown_rows, vectors_of
from rffactory.recipe.schema import Recipe
from rffactory.report.canvas import COLOURS
from rffactory.report.spectrograms import shades

SIDE = 64
ACROSS = 30
TITLES = {"tsne": "t-SNE, perplexity", "umap": "UMAP, neighbours"}


def explorer(recipe: Recipe, dataset: Dataset) -> dict[str, Any]:
    rows, layouts = shown_rows(dataset, max(one.folds or 0 for one in recipe.embeddings.values())), {}
    for name, embedding in recipe.embeddings.items():
        vectors = reduced(vectors_of(embedding, dataset, rows))
        for method in embedding.methods:
            for neighbours in embedding.neighbours:
                places = in_plane(vectors, method, neighbours).astype(float)
                places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
                layouts[f"{name}: {TITLES[method]} {neighbours}"] = places.round(3).tolist()
    table, labels = dataset.examples.iloc[rows], list(dataset.design.classes)
    palette = COLOURS if len(labels) <= len(COLOURS) else colormaps["turbo"](np.linspace(0, 1, len(labels)))
    snrs, keyed = table["snr_db"].to_numpy(), np.unique(np.quantile(table["snr_db"], [0, 0.5, 1], method="nearest"))
    scale, by_label = Normalize(snrs.min(), snrs.max()), dict(zip(labels, map(to_hex, palette), strict=False))
    by_snr = {snr: to_hex(colormaps["viridis"](scale(snr))) for snr in snrs}
    return {
        "layouts": list(layouts.items()),
        "captions": [f"{one.label}, {one.snr_db:.3g} dB, row {one.Index}" for one in table.itertuples()],
        "colours": {"class": table["label"].map(by_label).tolist(), "SNR": [by_snr[snr] for snr in snrs]},
        "keys": {"class": list(by_label.items()), "SNR": [(f"{snr:.3g} dB", by_snr[snr]) for snr in keyed]},
        "across": ACROSS,
        "sheet": _sheet(dataset, rows),
    }


def _sheet(dataset: Dataset, rows: np.ndarray) -> str:
    """Every row's spectrogram, side by side in one picture."""
    tiles = np.zeros((-(-len(rows) // ACROSS) * ACROSS, SIDE, SIDE), np.float32)
    for place, row in enumerate(rows.tolist()):
        image = shades(dataset.mixed[row], most_bins=SIDE, columns=SIDE)[::-1]
        image = image[: len(image) // 2] if dataset.design.window.real else image
        tiles[place] = image[np.ix_(*(np.arange(SIDE) * size // SIDE for size in image.shape))]
    sheet = tiles.reshape(-1, ACROSS, SIDE, SIDE).swapaxes(1, 2).reshape(-1, ACROSS * SIDE)
    imsave(buffer := io.BytesIO(), sheet, vmin=0, vmax=1, format="jpeg")
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
