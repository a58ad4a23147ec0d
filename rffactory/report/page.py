"""The report of a build: one HTML file with everything inside it, and `metrics.json`."""

from pathlib import Path
from typing import Any

import torch

from rffactory.dataset.dataset import Dataset
from rffactory.dataset.layout import PICTURE
from rffactory.detect.result import NOTHING
from rffactory.evaluation.metrics import measure
from rffactory.evaluation.scores import scored_views
from rffactory.recipe.schema import Recipe
from rffactory.report.example_plots import WEAK, clean_and_noisy, counts, one_per_class
from rffactory.report.explorer import explorer
from rffactory.report.html import write_page
from rffactory.report.names import words
from rffactory.report.scene_plots import found_in_scenes, precision_against_recall
from rffactory.report.score_plots import against_snr, confusion, confusions_by_snr, noisy_levels
from rffactory.report.spectrograms import RANGE_DB
from rffactory.report.training_plots import followed, learning, rebuilt

MAX_CURVES = 10
GOOD = 0.9
"""The first screen says from which SNR the balanced accuracy stays this high."""

Captioned = tuple[bytes, str]


def write_report(
    recipe: Recipe, dataset: Dataset, facts: dict[str, Any], folder: Path, device: torch.device
) -> tuple[dict[str, Any], bytes]:
    """`facts` are the build's id and its checks. Returns the metrics, and the report's first picture."""
    metrics = measure(recipe, dataset, device) | facts
    design, models = recipe.design, metrics["models"]
    main = "best" if "best" in models else next(iter(models), None)
    chance = None if design.emitters or not main else 1 / len(metrics["classes"])
    overview = _overview(dataset, metrics, main, chance)
    write_page(
        "page.jinja",
        folder,
        metrics,
        recipe=recipe,
        design=design,
        scenes=bool(design.emitters),
        main=main,
        chance=chance,
        good=GOOD,
        good_from=good_from(models[main]) if main and chance else None,
        overview=overview,
        scores=scored_views(models),
        curves=[curve for curve in _curves(scored_views(models), chance) if curve not in overview],
        sweep_curves={
            name: _curves({row["title"]: models[row["model"]] for row in rows}, chance)
            for name, rows in metrics["sweeps"].items()
        },
        explorer=explorer(recipe, dataset) if recipe.embeddings else None,
        pictures={name: _of_model(recipe, dataset, name, model, main) for name, model in models.items()},
        pretraining={name: _of_pretraining(recipe, dataset, name, own) for name, own in metrics["pretraining"].items()},
        captures=(dataset.layout.stages["recordings"] / PICTURE).read_bytes() if metrics["recordings"] else None,
        examples=[clean_and_noisy(dataset, row) for row in one_per_class(dataset, WEAK)],
        range_db=RANGE_DB,
    )
    return metrics, overview[0][0]


def good_from(model: dict[str, Any]) -> float | None:
    """The lowest SNR at and above which every level scores `GOOD`, if there are several levels."""
    scores = {snr: level["balanced_accuracy"] for snr, level in noisy_levels(model).items()}
    lasting = [snr for snr in scores if all(score >= GOOD for other, score in scores.items() if other >= snr)]
    return min(lasting, default=None) if len(scores) > 1 else None


def _overview(dataset: Dataset, metrics: dict[str, Any], main: str | None, chance: float | None) -> list[Captioned]:
    """The pictures of the first screen."""
    if not main:
        return [(counts(dataset.identities.assign(snr_db=dataset.snrs)), "Examples by class and by SNR.")]
    model = metrics["models"][main]
    return [*_curves(scored_views({main: model}), chance)[:1], _confusion(dataset, model)]


def _curves(scores: dict[str, Any], chance: float | None) -> list[Captioned]:
    """Balanced accuracy against SNR, and plain accuracy too if its curve would look different."""
    shown = dict([(name, entry) for name, entry in scores.items() if len(noisy_levels(entry)) > 1][:MAX_CURVES])
    levels = [level for entry in shown.values() for level in noisy_levels(entry).values()]
    measures = ["balanced_accuracy"] if shown else []
    if any(abs(level["accuracy"] - level["balanced_accuracy"]) > 0.03 for level in levels):
        measures.append("accuracy")
    return [(against_snr(shown, one, chance), f"{words(one)} against SNR, with 95% intervals.") for one in measures]


def _classes(dataset: Dataset, model: dict[str, Any]) -> list[str]:
    """A detector has its own, with one for a miss or a false box."""
    return list(model.get("classes", dataset.classes))


def _confusion(dataset: Dataset, model: dict[str, Any]) -> Captioned:
    caption = "Test examples, shaded by their share of the true class."
    if dataset.design.emitters:
        caption = f"Test bursts. The column {NOTHING} has the misses, and its row the false boxes."
    return confusion(model["confusion"], _classes(dataset, model)), caption


def _learning(fits: list[dict[str, Any]]) -> list[Captioned]:
    return [(learning(fits, measure), f"{measure} by epoch.") for measure in followed(fits)]


def _of_model(recipe: Recipe, dataset: Dataset, name: str, model: dict[str, Any], main: str | None) -> dict[str, Any]:
    scenes, figures = [], [] if name == main else [_confusion(dataset, model)]
    if recipe.design.emitters:
        scenes = found_in_scenes(recipe.models[name], dataset, dataset.layout.stages[f"models/{name}"])
        caption = "Precision against recall, as less sure boxes are let in."
        figures.append((precision_against_recall(model["precision_at_recalls"]), caption))
    by_snr = confusions_by_snr(model["levels"], _classes(dataset, model)) if len(model["levels"]) > 1 else []
    return {"scenes": scenes, "figures": figures + _learning(model["fits"]), "by_snr": by_snr}


def _of_pretraining(recipe: Recipe, dataset: Dataset, name: str, entry: dict[str, Any]) -> list[Captioned]:
    caption = (
        "Original, masked and rebuilt pictures. "
        "Where targets are normalised, each rebuilt patch is shown at its true mean and deviation."
    )
    picture = rebuilt(recipe.models[name], dataset, dataset.layout.stages[f"models/{name}"])
    return [(picture, caption), *_learning(entry["fits"])]
