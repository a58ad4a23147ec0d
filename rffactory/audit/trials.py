"""The checks of a trained model."""

from pathlib import Path
from typing import Any

import pandas as pd
import torch

from rffactory.audit.evidence import spread_rows
from rffactory.audit.finding import Finding, skipped
from rffactory.audit.stress import UNCHANGED, stress_table
from rffactory.dataset.dataset import Dataset
from rffactory.detect.model import load_model
from rffactory.recipe.schema import Recipe
from rffactory.training.boxes import true_bursts
from rffactory.training.fit import Fit, fits_of
from rffactory.training.scores import is_of_boxes, main_score

COLLAPSED, MOST_DROP = 0.95, 0.1
MOST_STRESSED = 4


def trials_of(recipe: Recipe, name: str) -> list[str]:
    """The stress table costs six tests, and so is for `best` and the first few other classifiers."""
    classifiers = sorted((own for own, spec in recipe.models.items() if not spec.pretrains), key="best".__ne__)
    applies = {
        "not_collapsed": name in classifiers,
        "holds_under_stress": name in classifiers[:MOST_STRESSED],
        "least_score": name in recipe.audit.least_scores,
    }
    return [check for check, wanted in applies.items() if wanted]


def try_model(recipe: Recipe, name: str, dataset: Dataset, device: torch.device) -> list[dict[str, Any]]:
    folder, fits = dataset.layout.stages[f"models/{name}"], fits_of(recipe.models[name], dataset)
    table = pd.concat([pd.read_parquet(folder / fit.name / "predictions.parquet") for fit in fits], ignore_index=True)
    checks = {
        "not_collapsed": lambda: not_collapsed(table.query("split == 'test'")),
        "holds_under_stress": lambda: holds_under_stress(fits[-1], folder, device),
        "least_score": lambda: least_score(table.query("split == 'val'"), recipe.audit.least_scores[name]),
    }
    return [
        (checks[check]().entry(check, recipe.audit) if recipe.audit.on or check == "least_score" else skipped(check))
        | {"model": name}
        for check in trials_of(recipe, name)
    ]


def not_collapsed(predictions: pd.DataFrame) -> Finding:
    predictions = true_bursts(predictions) if is_of_boxes(predictions) else predictions
    shares = pd.crosstab(predictions["label"], predictions["predicted"], normalize="index").mean()
    detail = f"Its commonest answer, {shares.idxmax()}, is given to {shares.max():.0%} of the test examples."
    measured = {"share": round(float(shares.max()), 3)}
    if shares.max() < COLLAPSED or [*predictions["label"].unique()] == [shares.idxmax()]:
        return Finding("passed", detail, measured)
    fix = "Lower `learning_rate`, train for longer, or look at whether its feature shows the signals."
    return Finding("warning", f"It has collapsed to one class. {detail} {fix}", measured)


def holds_under_stress(fit: Fit, folder: Path, device: torch.device) -> Finding:
    model = load_model(folder / fit.name)
    model.network.to(device)
    rows = spread_rows(fit.dataset, fit.test, most=max(240 // len(model.classes), 8), samples=2**23, least=8)
    scores = stress_table(model, fit.under(fit.spec.test_on), rows)
    measured = {"examples": len(rows), "scores": scores}
    before = f"On {len(rows)} test examples it scores {scores[UNCHANGED]:.2f}"
    if drops := [f"{name} {score:.2f}" for name, score in scores.items() if score < scores[UNCHANGED] - MOST_DROP]:
        fix = "Put what it will meet into the recipe's `channel`, `noise` or `receiver`."
        return Finding("warning", f"{before}, but under stress less: {', '.join(drops)}. {fix}", measured)
    return Finding("passed", f"{before}, and under any one stress at least {min(scores.values()):.2f}.", measured)


def least_score(predictions: pd.DataFrame, least: float) -> Finding:
    score, name = main_score(predictions), "mean average precision" if is_of_boxes(predictions) else "balanced accuracy"
    measured, detail = {"score": score, "least": least}, f"Its validation {name} is {score:.3f}"
    if score >= least:
        return Finding("passed", f"{detail}, and {least:g} is asked for.", measured)
    fix = "Look at what has changed in the recordings or the recipe, or lower `least_score`."
    return Finding("failed", f"{detail}, under the {least:g} that is asked for. {fix}", measured)
