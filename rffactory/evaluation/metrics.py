"""The content of `metrics.json`."""

from typing import Any

import pandas as pd

from rffactory.core.documents import read_document
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import load_model
from rffactory.evaluation.scores import score
from rffactory.recipe.schema import Recipe
from rffactory.training.predictions import predict_rows


def measure(recipe: Recipe, dataset: Dataset) -> dict[str, Any]:
    design, layout = recipe.design, dataset.layout
    views = {name: dataset.view(name) for name in design.views}
    models = {}
    for name, spec in recipe.models.items():
        folder = layout.stages[f"models/{name}"]
        predictions, model = pd.read_parquet(folder / "predictions.parquet"), load_model(folder)
        tested = predictions[predictions["split"] == "test"]
        on_views = {
            view: predict_rows(model, rows, spec.features, tested["row"].to_numpy()) for view, rows in views.items()
        }
        models[name] = score(tested, dataset.classes, design.background) | {
            "views": {view: score(table, dataset.classes, design.background) for view, table in on_views.items()},
            "kind": spec.kind,
            "features": spec.features,
            "parameters": sum(weight.numel() for weight in model.network.parameters()),
            "training": read_document(folder / "history.json"),
        }
    counts = dataset.examples.value_counts(["label", "split"])
    versions: dict[str, set[str]] = {}
    for stage in layout.stages:
        for package, version in layout.manifest(stage)["versions"].items():
            versions.setdefault(package, set()).add(version)
    return {
        "name": recipe.name,
        "seed": design.seed,
        "classes": dataset.classes,
        "examples": {
            label: {split: int(counts.get((label, split), 0)) for split in design.split} for label in design.classes
        },
        "data": {label: _origin(recipe, label) for label in design.classes},
        "snr_definition": design.snr_definition.model_dump(),
        "models": models,
        "checks": layout.manifest("examples")["checks"],
        "recipe": recipe.text,
        "versions": {package: ", ".join(sorted(found)) for package, found in versions.items()},
    }


def _origin(recipe: Recipe, label: str) -> str:
    components = recipe.design.classes[label].components
    recorded = sum(name == label for name, _ in recipe.design.recorded())
    if not components:
        return "background"
    return "simulated" if not recorded else "recorded" if recorded == len(components) else "recorded and simulated"
