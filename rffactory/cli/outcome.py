"""What `rffactory run` prints when a build is through."""

import shlex
import textwrap
from pathlib import Path
from typing import Any

from rffactory.cli.output import print_table
from rffactory.evaluation.scores import scored_views
from rffactory.recipe.schema import Recipe

WIDTH = 110
_CLASSIFIER = {"balanced_accuracy": "Balanced accuracy", "accuracy": "Accuracy", "examples": "Test examples"}
_DETECTOR = {"mean_average_precision": "Mean average precision", "accuracy": "Bursts named", "examples": "Test bursts"}


def print_outcome(recipe: Recipe, outcome: dict[str, Any]) -> None:
    print()
    if models := outcome.get("models"):
        _print_scores(scored_views(models), _DETECTOR if recipe.design.emitters else _CLASSIFIER)
        for name, rows in outcome["sweeps"].items():
            print(f"\n{textwrap.fill(recipe.sweeps[name].description, WIDTH)}".rstrip(" "))
            _print_sweep(name, rows)
        print()
        if recipe.scale < 1:
            print(f"This was built at {recipe.scale:g} of the recipe's size, so expect lower scores.")
        if recipe.paper and recipe.paper.departures:
            print(f"The report lists {len(recipe.paper.departures)} ways in which this departs from the paper.")
    if outcome["checks"]:
        print(textwrap.fill(_audit_line(outcome["checks"]), WIDTH, subsequent_indent="  "))
    if models:
        folder = Path(outcome["folder"], "models")
        print(f"Models: {folder}")
        if (folder / "best" / "model.json").exists():
            print(f"Try:    rffactory predict {shlex.quote(str(folder / 'best'))} CAPTURE")
    print(f"Report: {outcome['report']}" if "report" in outcome else f"Data:   {outcome['folder']}")


def _print_scores(models: dict[str, dict[str, Any]], titles: dict[str, str]) -> None:
    measure, *others = titles

    def cells(scores: dict[str, Any]) -> list[str]:
        low, high = scores[f"{measure}_interval"]
        return [f"{scores[measure]:.3f}", f"{low:.3f} to {high:.3f}", f"{scores['accuracy']:.3f}", scores["examples"]]

    header = ["Model", titles[measure], "95% interval", *(titles[name] for name in others)]
    print_table(header, ([name, *cells(scores)] for name, scores in models.items()))


def _print_sweep(name: str, rows: list[dict[str, Any]]) -> None:
    papers = [f"{row['paper']['accuracy']:.3f}" if row["paper"] else "" for row in rows]
    cells = ([row["title"], f"{row['accuracy']:.3f}", paper] for row, paper in zip(rows, papers, strict=True))
    print_table([name, "Accuracy", "Paper" if any(papers) else ""], cells)


def _audit_line(checks: list[dict[str, Any]]) -> str:
    """How many passed, and the names of the others by their status."""
    others: dict[str, dict[str, None]] = {}
    for check in checks:
        if check["status"] != "passed":
            others.setdefault(check["status"], {})[check["name"]] = None
    passed = sum(check["status"] == "passed" for check in checks)
    listed = "".join(f" {status.capitalize()}: {', '.join(names)}." for status, names in others.items())
    return f"Audit:  {passed} of {len(checks)} checks passed.{listed}"
