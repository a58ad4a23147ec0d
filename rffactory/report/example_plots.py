"""Pictures of a dataset's examples: their counts, their samples and their features."""

from pathlib import Path

import numpy as np
import pandas as pd
import zarr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rffactory.core.clip import Box
from rffactory.core.units import show
from rffactory.dataset.dataset import Dataset
from rffactory.features.base import Feature
from rffactory.recipe.schema import level_name
from rffactory.report.canvas import MAX_LINES, grid, legend, picture, scaled
from rffactory.report.names import distinct, snr_title, words
from rffactory.report.spectrograms import Spectrogram

MAX_CLASSES, MAX_LEVELS = 24, 32
MAX_LOOKED_AT = 256
MAX_POINTS, MAX_NAMED = 512, 16
STRONG, WEAK = 0.8, 0.3
"""Quantiles of a class's SNRs."""
SPLIT_COLOURS = {"train": "#0072B2", "val": "#9AD0F0", "test": "#E69F00"}


@picture
def counts(table: pd.DataFrame) -> Figure:
    """Examples by class and by SNR, in each split."""
    (split_of, splits), (label_of, labels) = pd.factorize(table["split"]), pd.factorize(table["label"])
    level_of, levels = pd.factorize(table["snr_db"], sort=True)
    if len(levels) > MAX_LEVELS:
        level_of, edges = pd.cut(table["snr_db"].to_numpy(), 12, labels=False, retbins=True)
        levels = (edges[:-1] / 2 + edges[1:] / 2).round(1)
    labels = labels[:MAX_CLASSES]
    figure, (by_class, by_snr) = grid(2, columns=2, size=(3.1, max(1.8, 0.18 * len(labels))), share=False)
    left, bottom = np.zeros(len(labels)), np.zeros(len(levels))
    for code, split in enumerate(splits):
        widths = np.bincount(label_of[split_of == code], minlength=len(labels))[: len(labels)]
        heights = np.bincount(level_of[split_of == code], minlength=len(levels))
        by_class.barh(range(len(labels)), widths, left=left, color=SPLIT_COLOURS[split])
        by_snr.bar(range(len(levels)), heights, bottom=bottom, color=SPLIT_COLOURS[split])
        left, bottom = left + widths, bottom + heights
    by_class.set_yticks(range(len(labels)), distinct(labels))
    by_class.set(xlabel="Examples", ylim=(len(labels) - 0.5, -0.5))
    named = range(0, len(levels), -(-len(levels) // 7))
    by_snr.set_xticks(named, [level_name(round(levels[place], 2)) for place in named])
    by_snr.set(xlabel="SNR (dB)", ylabel="Examples")
    by_class.locator_params(axis="x", nbins=4, integer=True)
    by_snr.locator_params(axis="y", nbins=4, integer=True)
    legend(by_class, by_class.containers, splits)
    return figure


def one_per_class(dataset: Dataset, snr_quantile: float) -> list[int]:
    """A row of each class, at about that quantile of the SNRs of its first rows."""
    rows, first, snrs = [], 0, dataset.snrs
    for spec in list(dataset.design.classes.values())[:MAX_CLASSES]:
        ranked = snrs[first : first + min(spec.count, MAX_LOOKED_AT)].argsort(kind="stable")
        rows.append(first + int(ranked[int(snr_quantile * len(ranked))]))
        first += spec.count
    return rows


@picture
def raw(dataset: Dataset, folder: Path) -> Figure:
    """An example of each class, with its boxes, from the stage that has just been written to `folder`."""
    figure, panels, rows = _gallery(dataset)
    for panel, row in zip(panels, rows, strict=True):
        if (folder / "boxes.parquet").exists():  # reading is far quicker than a first rendering in this process
            iq = np.asarray(zarr.open_array(folder / "array.zarr/iq", mode="r")[row])
            boxes = pd.read_parquet(folder / "boxes.parquet", filters=[("row", "==", row)])[list(Box._fields)]
            _spectrogram(panel, dataset, iq).outline(boxes.to_numpy())
        else:
            clip = dataset.renderer.raw(dataset.example(row))
            _spectrogram(panel, dataset, clip.iq).outline(clip.boxes)
        panel.set_title(_name(dataset, row))
    return figure


@picture
def mixed(dataset: Dataset) -> Figure:
    """An example of each class, with its noise."""
    figure, panels, rows = _gallery(dataset)
    for panel, row in zip(panels, rows, strict=True):
        _spectrogram(panel, dataset, dataset.render_mixed(row))
        panel.set_title(_title(dataset, row))
    return figure


@picture
def clean_and_noisy(dataset: Dataset, row: int) -> Figure:
    """One example before its noise is added, and after. One that was imported has no before."""
    imported = dataset.design.imported
    figure, panels = grid(1 if imported else 2, columns=2, size=(1.75, 1.3))
    clip = dataset.renderer.raw(example := dataset.example(row))
    if not imported:
        _spectrogram(panels[0], dataset, clip.iq).outline(clip.boxes)
        panels[0].set_title(_name(dataset, row))
    _spectrogram(panels[-1], dataset, dataset.renderer.mixed(example, clip.iq))
    panels[-1].set_title(_title(dataset, row) if imported else f"with noise, {_snr(dataset, row)}")
    return figure


@picture
def features(dataset: Dataset, feature: Feature) -> Figure:
    """An example of each class, as the model sees it."""
    figure, panels, rows = _gallery(dataset)
    for panel, row in zip(panels, rows, strict=True):
        draw_feature(panel, dataset.render_feature(feature, row), feature.axes)
        panel.set_title(_title(dataset, row))
    name, values = next(iter(feature.axes.items()))
    if 1 < len(panels[0].lines) == len(values) <= MAX_LINES:
        names = [show(one, "Hz") if name == "spacing" else f"{name} {one}" for one in values]
        legend(panels[0], panels[0].lines, names, letters=100)
    return figure


def draw_feature(panel: Axes, x: np.ndarray, axes: dict[str, np.ndarray]) -> None:
    """A picture if it has time and frequency, and otherwise a line along its last axis for each of its rows."""
    if "time" in axes and "frequency" in axes:
        times, time_label = scaled(axes["time"], "Time", "s")
        frequencies, frequency_label = scaled(axes["frequency"], "Frequency", "Hz")
        image = x if x.ndim == 2 else np.log10(np.linalg.norm(x, axis=0) + 1e-12)
        extent = (times[0], times[-1], frequencies.min(), frequencies.max())
        panel.imshow(image[frequencies.argsort()], origin="lower", extent=extent)
        panel.set(xlabel=time_label, ylabel=frequency_label)
        return
    name, places = list(axes.items())[-1]
    lines, label, named = x.reshape(-1, len(places)).T, words(name), places.dtype.kind == "U"
    if name == "time":
        lines, (places, label) = lines[:MAX_POINTS], scaled(places[:MAX_POINTS], label, "s")
    elif name.endswith("frequency"):
        places, label = scaled(places, label, "Hz")
    elif named and len(places) > MAX_NAMED:
        places, label = np.arange(len(places)), f"{label}, by number"
    elif named:
        panel.tick_params(axis="x", labelrotation=90, labelsize=7.5)
    panel.plot(places, lines, lw=0.6, markersize=3 if len(places) <= MAX_NAMED else 0)
    panel.set(xlabel=label, ylabel="Value")


def _gallery(dataset: Dataset) -> tuple[Figure, list[Axes], list[int]]:
    rows = one_per_class(dataset, STRONG)
    figure, panels = grid(len(rows), columns=3 if len(rows) in (5, 6, 9) else 4, size=(1.85, 1.4))
    return figure, panels, rows


def _spectrogram(panel: Axes, dataset: Dataset, iq: np.ndarray) -> Spectrogram:
    return Spectrogram(panel, iq, dataset.sample_rate, real=dataset.design.window.real)


def _name(dataset: Dataset, row: int, size: int = 24) -> str:
    example, labels = dataset.example(row), list(dataset.design.classes)
    others = " etc." if dataset.design.emitters and len(example.components) > 1 else ""
    return distinct(labels, size - len(others))[labels.index(example.label)] + others


def _snr(dataset: Dataset, row: int) -> str:
    return snr_title(dataset.example(row).snr_db)


def _title(dataset: Dataset, row: int) -> str:
    return f"{_name(dataset, row, 18)}, {_snr(dataset, row)}"
