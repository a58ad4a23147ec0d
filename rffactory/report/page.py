"""The report: one HTML file with everything inside it, and `metrics.json`."""

import base64
import io
from pathlib import Path
from typing import Any

import torch
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from ruamel.yaml import YAML

from rffactory.core.documents import write_document, write_whole
from rffactory.core.units import show
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.layout import PICTURE
from rffactory.detect.result import NOTHING
from rffactory.evaluation.metrics import measure
from rffactory.evaluation.scores import scored_views
from rffactory.recipe.schema import Recipe
from rffactory.report import scene_plots
from rffactory.report.example_plots import counts, mixed, raw
from rffactory.report.explorer import explorer
from rffactory.report.score_plots import against_snr, confusions, noisy_levels
from rffactory.report.training_plots import learning, rebuilt

MAX_CURVES = 10


def write_report(
    recipe: Recipe, dataset: Dataset, facts: dict[str, Any], folder: Path, device: torch.device
) -> tuple[dict[str, Any], bytes]:
    """`facts` are the build's id and its checks. Returns the metrics, and the report's first picture."""
    metrics = measure(recipe, dataset, device) | facts
    models = metrics["models"]
    classes = [*recipe.design.transmitters, NOTHING] if recipe.design.emitters else metrics["classes"]
    scores = scored_views(models)
    in_sweeps = {name: {row["title"]: models[row["model"]] for row in rows} for name, rows in metrics["sweeps"].items()}
    curves = _curves(scores, classes, least=1)
    first = curves or counts(dataset.identities.assign(snr_db=dataset.snrs))
    page = template("page.jinja").render(
        recipe=recipe,
        metrics=metrics,
        scores=scores,
        curves=curves,
        first=first,
        sweep_curves={name: _curves(entries, classes, least=2) for name, entries in in_sweeps.items()},
        pictures={name: _model_pictures(model, classes) for name, model in models.items()},
        found={
            name: scene_plots.found(recipe.models[name], dataset, dataset.layout.stages[f"models/{name}"])
            for name in models
            if recipe.design.emitters
        },
        pretraining={
            name: (
                rebuilt(recipe.models[name], dataset, dataset.layout.stages[f"models/{name}"]),
                learning(entry["fits"]),
            )
            for name, entry in metrics["pretraining"].items()
        },
        explorer=explorer(recipe, dataset) if recipe.embeddings else None,
        captures=(dataset.layout.stages["recordings"] / PICTURE).read_bytes() if metrics["recordings"] else None,
        clean=None if recipe.design.imported else raw(dataset, dataset.layout.stages["raw"]),
        noisy=mixed(dataset),
        recipe_yaml=as_yaml(recipe.text),
    )
    (folder / "index.html").write_text(page, "utf-8")
    write_document(folder / "metrics.json", metrics)
    return metrics, first


def write_stopped(recipe: Recipe, checks: list[dict[str, Any]], folder: Path) -> None:
    """The report of a build that a check has stopped."""
    metrics = {"name": recipe.name, "stopped": True, "models": {}, "checks": checks, "recipe": recipe.text}
    page = template("stopped.jinja").render(recipe=recipe, metrics=metrics, recipe_yaml=as_yaml(recipe.text))
    write_whole(folder / "index.html", page.encode())
    write_document(folder / "metrics.json", metrics)


def template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "png": lambda data: f"data:image/png;base64,{base64.b64encode(data).decode()}",
        "show": show,
    }
    return environment.get_template(name)


def _curves(scores: dict[str, Any], classes: list[str], *, least: int) -> bytes | None:
    """Accuracy against SNR of the first entries that have `least` levels or more."""
    shown = [(name, entry) for name, entry in scores.items() if len(noisy_levels(entry)) >= least]
    return (
        against_snr(dict(shown[:MAX_CURVES]), "balanced_accuracy", None if NOTHING in classes else 1 / len(classes))
        if shown
        else None
    )


def _model_pictures(model: dict[str, Any], classes: list[str]) -> dict[str, bytes]:
    pictures = {"confusion": confusions({"All SNRs": model["confusion"]}, classes, inches=3.5)}
    if len(model["levels"]) > 1:
        by_snr = {level + " dB" * (level != "clean"): own["confusion"] for level, own in model["levels"].items()}
        pictures["confusions"] = confusions(
            by_snr, classes, columns=4 if len(classes) < 12 and len(by_snr) != 9 else 3, inches=1.9
        )
    if "precision_at_recalls" in model:
        pictures["precision"] = scene_plots.precision_against_recall(model["precision_at_recalls"])
    if model["fits"][0]["train_loss"]:
        pictures["learning"] = learning(model["fits"])
    return pictures


def as_yaml(data: dict[str, Any]) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda data: True
    yaml.width = 110
    yaml.dump(data, text := io.StringIO())
    return text.getvalue()
