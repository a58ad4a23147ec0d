"""Pictures of a model's scores."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rffactory.recipe.schema import CLEAN_DB
from rffactory.report.canvas import grid, legend, picture, tile
from rffactory.report.names import distinct, level_title, words


def noisy_levels(scores: dict[str, Any]) -> dict[float, Any]:
    """The levels that have a place on an axis of SNR: those with both signal and noise."""
    return {float(snr): level for snr, level in scores["levels"].items() if snr != "clean" and float(snr) > -CLEAN_DB}


@picture
def against_snr(scores: dict[str, dict[str, Any]], measure: str, chance: float | None) -> Figure:
    """The `measure` of each entry of `scores`, with its interval."""
    figure, panel = tile(xlabel="SNR (dB)", ylabel=words(measure), ylim=(0, 1.03))
    for levels in map(noisy_levels, scores.values()):
        [line] = panel.plot(list(levels), [level[measure] for level in levels.values()])
        low, high = np.transpose([level[f"{measure}_interval"] for level in levels.values()])
        panel.fill_between(list(levels), low, high, color=line.get_color(), alpha=min(0.14, 0.35 / len(scores)), lw=0)
    if chance:
        panel.axhline(chance, color="grey", ls=":", marker="")
    panel.locator_params(axis="x", steps=[1, 2, 5, 10], nbins=8)
    legend(panel, panel.lines, [*scores, "chance"][: len(panel.lines)])
    return figure


def confusion(matrix: list[list[int]], classes: list[str]) -> bytes:
    return confusions({"": matrix}, classes, inches=float(np.clip(0.24 * len(classes), 2.3, 6)))


def confusions_by_snr(levels: dict[str, Any], classes: list[str]) -> list[bytes]:
    """Two levels to a picture if they are small, and otherwise one."""
    matrices = [(level_title(snr), level["confusion"]) for snr, level in levels.items()]
    each, inches = (2, 1.55) if len(classes) <= 10 else (1, float(np.clip(0.13 * len(classes), 2.6, 5)))
    return [
        confusions(dict(matrices[first : first + each]), classes, columns=each, inches=inches)
        for first in range(0, len(matrices), each)
    ]


@picture
def confusions(matrices: dict[str, list[list[int]]], classes: list[str], *, columns: int = 1, inches: float) -> Figure:
    """Each matrix is `inches` square and shaded by the share of its row. Counts and names are written if they fit."""
    figure, panels = grid(len(matrices), columns=columns, size=(inches, inches))
    cell_points = 72 * inches / len(classes)
    for panel, (title, matrix) in zip(panels, matrices.items(), strict=True):
        shares = np.array(matrix) / np.maximum(np.sum(matrix, axis=1, keepdims=True), 1)
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
        panel.set(title=title, xlabel="Predicted class", ylabel="True class")
        size = min(9, cell_points / (0.66 * len(str(np.max(matrix))) + 0.3))
        for row, column in np.argwhere(shares) if size >= 6 else ():
            colour = "white" if shares[row, column] > 0.6 else "black"
            panel.text(column, row, str(matrix[row][column]), ha="center", va="center", color=colour, size=size)
        if cell_points >= 7:
            names, size = distinct(classes, 20), min(9.5, 0.75 * cell_points)
            slanted: dict[str, Any] = {
                "rotation": 45 if cell_points > 14 else 90,
                "rotation_mode": "anchor",
                "ha": "right",
                "va": "center",
            }
            if panel.xaxis.get_visible():
                panel.set_xticks(range(len(classes)), names, size=size, **slanted)
            if panel.yaxis.get_visible():
                panel.set_yticks(range(len(classes)), names, size=size)
    return figure
