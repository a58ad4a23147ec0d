"""The content of `metrics.json`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from rffactory.dataset.dataset import Dataset
from rffactory.detect.alarms import USUAL_PER_HOUR
from rffactory.detect.model import Model, load_model
from rffactory.detect.result import NOTHING
from rffactory.evaluation.boxes import score_boxes
from rffactory.evaluation.scores import over_folds, score
from rffactory.recipe.schema import ModelSpec, Recipe, Sweep
from rffactory.training.fit import fits_of


def measure(recipe: Recipe, dataset: Dataset, device: torch.device) -> dict[str, Any]:
    """Only `timings` differs between two builds of one recipe on one machine."""
    design, layout = recipe.design, dataset.layout
    entries, timings = {}, {}
    for name, spec in recipe.models.items():
        entries[name], timings[name] = _measure_model(spec, dataset, layout.stages[f"models/{name}"], device)
    models = {name: entry for name, entry in entries.items() if not recipe.models[name].pretrains}
    counts = dataset.identities.value_counts(["label", "split"])
    versions: dict[str, set[str]] = {}
    for stage in layout.stages:
        for package, version in layout.manifest(stage)["versions"].items():
            versions.setdefault(package, set()).add(version)
    return {
        "name": recipe.name,
        "seed": design.seed,
        "generation": design.generation or None,
        "scale": recipe.scale,
        "classes": dataset.classes,
        "examples": {
            label: {split: int(counts.get((label, split), 0)) for split in design.split} for label in design.classes
        },
        "data": {label: _origin(recipe, label) for label in design.classes},
        "recordings": dataset.catalog.counts(design),
        "snr_definition": design.snr_definition.model_dump(),
        "models": models,
        "pretraining": {name: entry for name, entry in entries.items() if name not in models},
        "sweeps": {name: _table(sweep, models) for name, sweep in recipe.sweeps.items()},
        "timings": timings,
        "recipe": recipe.text,
        "versions": {package: ", ".join(sorted(found)) for package, found in versions.items()},
    }


def _measure_model(
    spec: ModelSpec, dataset: Dataset, folder: Path, device: torch.device
) -> tuple[dict[str, Any], dict[str, float]]:
    """Its entry, and its times. The views are scored here, so that a new one retrains nothing."""
    design, fits = dataset.design, fits_of(spec, dataset)
    on_views: dict[str, list[pd.DataFrame]] = {view: [] for view in spec.test_views}
    for fit in fits:
        model = load_model(folder / fit.name)
        model.network.to(device)
        for view, tables in on_views.items():
            tables.append(fit.tested(model, spec.test_views[view]))
    histories = [fit.history(folder) for fit in fits]
    timings = {
        "training_s": sum(history.pop("seconds") for history in histories),
        "inference_s": float(np.mean([history.pop("inference_s") for history in histories])),
    }
    entry = {
        "kind": spec.kind,
        "features": spec.features,
        "start": spec.start,
        "parameters": sum(weight.numel() for weight in model.network.parameters()),
        "fits": histories,
    }
    if spec.pretrains:
        return entry, timings

    def scored(tables: list[pd.DataFrame]) -> dict[str, Any]:
        tested = pd.concat(tables, ignore_index=True).query("split == 'test'")
        if model.detects:
            return score_boxes(tested, design.transmitters)
        return score(tested, dataset.classes, design.background)

    tables = [fit.predictions(folder) for fit in fits]
    beside = {
        "paper": spec.paper,
        "rejection": _rejection(model, pd.concat(tables).query("split == 'test'")),
        "views": {view: scored(own) for view, own in on_views.items()},
    }
    return scored(tables) | {"folds": over_folds(tables, histories) if spec.folds else None} | entry | beside, timings


def _rejection(model: Model, tested: pd.DataFrame) -> dict[str, float]:
    """Beside the closed-set scores: what `predict` would turn away, and what its alarm rests on."""
    signals, named = tested[~tested["label"].isin([*model.card.background, NOTHING])], tested["predicted"] != NOTHING
    background = model.card.background_scores
    return {
        "signals_taken_for_unknown": float(signals["unknown"].sum() / max(len(signals), 1)),
        "calibration_error": _calibration_error(tested[named]),
    } | (background.support(USUAL_PER_HOUR) if background else {})


def _calibration_error(tested: pd.DataFrame) -> float:
    """How far confidence lies from accuracy, on average over ten bins of it."""
    right, bins = tested["label"] == tested["predicted"], (tested["confidence"] * 10).astype(int).clip(upper=9)
    return float((right - tested["confidence"]).groupby(bins).sum().abs().sum() / max(len(tested), 1))


def _table(sweep: Sweep, models: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        vars(row) | {key: models[row.model][key] for key in ("accuracy", "balanced_accuracy", "parameters")}
        for row in sweep.rows
    ]


def _origin(recipe: Recipe, label: str) -> str:
    components = recipe.design.classes[label].components
    recorded = sum(name == label for name, _ in recipe.design.recorded())
    if recipe.design.imported:
        return "imported, already mixed"
    if recipe.design.classes[label].background:
        return "background"
    return "simulated" if not recorded else "recorded" if recorded == len(components) else "recorded and simulated"
