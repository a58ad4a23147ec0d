"""The report of a build that a check has stopped."""

from pathlib import Path
from typing import Any

from rffactory.recipe.schema import Recipe
from rffactory.report.html import write_page


def write_stopped(recipe: Recipe, checks: list[dict[str, Any]], folder: Path) -> None:
    metrics = {"name": recipe.name, "stopped": True, "models": {}, "checks": checks, "recipe": recipe.text}
    write_page("stopped.jinja", folder, metrics, recipe=recipe, checks=checks)
