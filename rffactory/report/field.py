"""The report of a field test."""

from pathlib import Path
from typing import Any

from rffactory.core.documents import write_document, write_whole
from rffactory.evaluation.field import TASKS, UNITS
from rffactory.report.page import template
from rffactory.report.score_plots import confusions


def write_field_report(metrics: dict[str, Any], folder: Path) -> None:
    matrices = {f"Per {unit}": matrix for unit, matrix in metrics["confusion"].items()}
    page = template("field.jinja").render(
        recipe={"name": "Field test"},
        metrics=metrics,
        units=UNITS,
        tasks=TASKS,
        confusion=confusions(matrices, metrics["classes"], columns=2),
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / "index.html", page.encode())
    write_document(folder / "metrics.json", metrics)
