"""The report: one HTML file with everything inside it, and `metrics.json`."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from ruamel.yaml import YAML

from rffactory.core.documents import write_document
from rffactory.core.units import show
from rffactory.dataset.dataset import Dataset
from rffactory.evaluation.metrics import measure
from rffactory.evaluation.scores import scored_views
from rffactory.recipe.schema import Recipe
from rffactory.report.score_plots import against_snr, confusions, counts, learning
from rffactory.report.signal_plots import examples


def write_report(recipe: Recipe, dataset: Dataset, folder: Path) -> tuple[dict[str, Any], bytes]:
    """Returns the metrics, and the report's first picture."""
    metrics = measure(recipe, dataset)
    classes, models = metrics["classes"], metrics["models"]
    curves = scored_views(models)
    first = against_snr(curves, len(classes)) if models else counts(dataset.examples)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {
        "png": lambda data: f"data:image/png;base64,{base64.b64encode(data).decode()}",
        "show": show,
    }
    page = environment.from_string(Path(__file__).with_suffix(".jinja").read_text("utf-8")).render(
        recipe=recipe,
        metrics=metrics,
        curves=curves,
        first=first,
        pictures={name: _model_pictures(model, classes) for name, model in models.items()},
        clean=examples(dataset, "raw"),
        noisy=examples(dataset, "mixed", snr_quantile=0.33),
        recipe_yaml=_as_yaml(recipe.text),
    )
    (folder / "index.html").write_text(page, "utf-8")
    write_document(folder / "metrics.json", metrics)
    return metrics, first


def _model_pictures(model: dict[str, Any], classes: list[str]) -> dict[str, bytes]:
    by_snr = {f"{level} dB": scores["confusion"] for level, scores in model["levels"].items()}
    return {
        "confusion": confusions({"All SNRs": model["confusion"]}, classes, columns=1),
        "confusions": confusions(by_snr, classes, columns=4 if len(classes) < 12 else 3),
        "learning": learning(model["training"]),
    }


def _as_yaml(data: dict[str, Any]) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda data: True
    yaml.width = 110
    yaml.dump(data, text := io.StringIO())
    return text.getvalue()
