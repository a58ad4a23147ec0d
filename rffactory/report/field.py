"""The report of a field test."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from rffactory.evaluation.field import TASKS, UNITS
from rffactory.report.canvas import MAX_LINES, legend, picture, tile
from rffactory.report.html import write_page
from rffactory.report.names import distinct, words
from rffactory.report.score_plots import confusion

MAX_POINTS, MAX_LISTED = 24, 100


def write_field_report(metrics: dict[str, Any], folder: Path) -> None:
    write_page(
        "field.jinja",
        folder,
        metrics,
        units=UNITS,
        tasks=TASKS,
        confusions={unit: confusion(matrix, metrics["classes"]) for unit, matrix in metrics["confusion"].items()},
        curves=_curves(metrics["by"]) if metrics["by"] else [],
        wrong=[own for own in metrics["answers"] if set(own["seconds"]) != {own["label"]}],
        most_listed=MAX_LISTED,
    )


def _curves(by: dict[str, dict[str, Any]]) -> list[bytes]:
    """Each task against the first column of `--by`, with a line for each value of the others; if they fit."""
    column, finest = next(iter(by)), list(by.values())[-1]
    points = [point for point in by[column] if point != "none"]
    lines: dict[str, dict[str, Any]] = {}
    for entry in finest.values():
        point, *others = entry["values"]
        if point in points:
            lines.setdefault(", ".join(others), {})[point] = entry["second"]
    fits = 1 < len(points) <= MAX_POINTS and len(lines) <= MAX_LINES
    return [_against(column, points, lines, task) for task in TASKS] if fits else []


@picture
def _against(column: str, points: list[str], lines: dict[str, dict[str, Any]], task: str) -> Figure:
    figure, panel = tile(
        title=f"{words(task)}, per second", xlabel=words(column), ylabel="Balanced accuracy", ylim=(-0.03, 1.03)
    )
    for line in lines.values():
        panel.plot(list(map(points.index, line)), [scores[task]["mean"] for scores in line.values()])
    panel.set_xticks(range(len(points)), distinct(points, 14))
    if len(points) * max(map(len, points)) > 50:
        panel.tick_params(axis="x", labelrotation=90)
    if any(lines):
        legend(panel, panel.lines, lines)
    return figure
