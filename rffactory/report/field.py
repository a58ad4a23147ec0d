"""The report of a field test."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from rffactory.core.documents import write_document, write_whole
from rffactory.evaluation.field import TASKS, UNITS
from rffactory.report.canvas import legend, picture, short, tile
from rffactory.report.page import as_yaml, template
from rffactory.report.score_plots import confusions

MOST_POINTS, MOST_LINES, MOST_LISTED = 24, 7, 100


def write_field_report(metrics: dict[str, Any], folder: Path) -> None:
    matrices, build = {f"Per {unit}": own for unit, own in metrics["confusion"].items()}, metrics["trained"]["build"]
    wrong = [own for own in metrics["answers"] if set(own["seconds"]) != {own["label"]}]
    page = template("field.jinja").render(
        recipe={"name": "Field test"},
        metrics=metrics,
        units=UNITS,
        tasks=TASKS,
        confusion=confusions(matrices, metrics["classes"], columns=2, inches=3),
        curves=_curves_of(metrics["by"]),
        wrong=wrong[:MOST_LISTED],
        n_wrong=len(wrong),
        recipe_yaml=build and as_yaml(build["recipe"]),
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / "index.html", page.encode())
    write_document(folder / "metrics.json", metrics)


def _curves_of(by: dict[str, dict[str, Any]]) -> list[bytes]:
    """Of the finest grouping, if it fits in a picture."""
    lines: dict[str, dict[str, Any]] = {}
    for entry in list(by.values())[-1].values() if by else ():
        if entry["values"][0] != "none":
            lines.setdefault(", ".join(entry["values"][1:]), {})[entry["values"][0]] = entry["second"]
    points = [point for point in next(iter(by.values()), {}) if point != "none"]
    fits = 1 < len(points) <= MOST_POINTS and len(lines) <= MOST_LINES
    return [_curves(lines, points, next(iter(by)), task) for task in TASKS] if fits else []


@picture
def _curves(lines: dict[str, dict[str, Any]], points: list[str], column: str, task: str) -> Figure:
    figure, panel = tile(xlabel=column.capitalize(), ylabel=f"Balanced accuracy: {task}", ylim=(-0.02, 1.04))
    for line in lines.values():
        panel.plot(list(map(points.index, line)), [own[task]["mean"] for own in line.values()])
    panel.set_xticks(range(len(points)), [short(point, 14) for point in points])
    if len(points) * max(map(len, points)) > 40:
        panel.tick_params(axis="x", labelrotation=90)
    if any(lines):
        legend(panel, panel.lines, lines)
    return figure
