"""`rffactory evaluate`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rffactory.cli.output import print_json, print_table
from rffactory.core.memory import keep_freed_memory
from rffactory.core.settings import fold
from rffactory.detect.alarms import USUAL_PER_HOUR
from rffactory.detect.model import load_model
from rffactory.evaluation import drone_field
from rffactory.evaluation.field import TASKS, UNITS, evaluate, fits_in, listed_takes
from rffactory.evaluation.provenance import provenance, shift_warning
from rffactory.exports.files import refuse_existing
from rffactory.recordings.recording import Stated
from rffactory.report.field import write_field_report


def evaluate_captures(
    model: Path,
    labels: Path,
    by: list[str],
    stated: Stated,
    output: Path | None,
    *,
    data: Path,
    false_alarms: float | None,
    closed_set: bool,
    as_json: bool,
) -> None:
    output = output or data / "evaluations" / f"{labels.stem}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    refuse_existing([output / "index.html", output / "metrics.json"])
    false_alarms = USUAL_PER_HOUR if false_alarms is None else false_alarms
    keep_freed_memory()
    fits, simulated = fits_in(model), str(labels) == drone_field.NAME and not labels.exists()
    models = [load_model(fit, closed_set=closed_set) for fit in fits]
    takes = drone_field.simulated_takes() if simulated else listed_takes(labels, stated)
    columns = list(dict.fromkeys(map(fold, by))) or (["distance", "angle"] if simulated else [])
    metrics: dict[str, Any] = {"model": str(model), "labels": str(labels)}
    metrics["data"] = "simulated" if simulated else "labelled"
    metrics |= evaluate(models, takes, columns, false_alarms) | {"trained": (trained := provenance(fits))}
    score = metrics["overall"]["second"]["classification"]["mean"]
    metrics["warning"] = shift_warning(trained, score, simulated=simulated)
    write_field_report(metrics, output)
    if as_json:
        return print_json(metrics | {"report": str(output / "index.html")})
    _print_scores(metrics)
    if trained["test_score"] is not None:
        print(f"\nOn its own test examples, the model scored {trained['test_score']:.3f}.")
    if metrics["warning"]:
        print(f"Warning: {metrics['warning']}")
    print(f"\nReport: {output / 'index.html'}")


def _print_scores(metrics: dict[str, Any]) -> None:
    entries = {"All": metrics["overall"]}
    for name, own in metrics["by"].items():
        if ", " not in name:  # a table of several columns at once is left to the report
            entries |= {f"{name} {value}": scores for value, scores in own.items()}
    print_table(
        [f"Balanced accuracy{', simulated' * (metrics['data'] == 'simulated')}"]
        + [f"{verb}, per {unit}" for unit in UNITS for verb in ("Classify", "Detect")],
        (
            [name, *(f"{own[unit][task]['mean']:.3f}" for unit in UNITS for task in TASKS)]
            for name, own in entries.items()
        ),
    )
