"""Finding the recipes that Dagster shows."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import dagster as dg

from rffactory.core.errors import InputError
from rffactory.pipelines.definitions import broken_definitions, recipe_definitions, resources
from rffactory.recipe.draft import BUNDLED, read_draft, recipe_files
from rffactory.recipe.load import load_recipe
from rffactory.recipe.names import as_identifier


def discover() -> dg.Definitions:
    taken: dict[str, Path] = {}
    parts, broken = [], []
    for file in _files():
        try:
            recipe = load_recipe(file)
            parts.append(recipe_definitions(recipe))
        except InputError as error:
            print(f"Skipping a broken recipe: {error}", file=sys.stderr)
            broken.append((file, error))
            continue
        if first := taken.get(as_identifier(recipe.name)):
            raise InputError(f"{first} and {file} are both named {recipe.name!r}. Give one another `name`.")
        taken[as_identifier(recipe.name)] = file
    for file, fault in broken:  # last, so that none takes a sound recipe's name
        name = _name_of_broken(file)
        while as_identifier(name) in taken:
            name += "_broken"
        taken[as_identifier(name)] = file
        parts.append(broken_definitions(name, fault))
    # Each step shards its own work, and a process per step would cost seconds each.
    return dg.Definitions.merge(*parts, dg.Definitions(resources=resources(), executor=dg.in_process_executor))


def _files() -> list[Path]:
    """The bundled recipes, and then the user's."""
    folder = Path(os.environ.get("RFFACTORY_RECIPES") or BUNDLED).expanduser()
    if not folder.is_dir():
        raise InputError(f"RFFACTORY_RECIPES names {folder}, which is not a folder.")
    return recipe_files(BUNDLED) + ([] if folder.samefile(BUNDLED) else recipe_files(folder))


def _name_of_broken(file: Path) -> str:
    """The name that it would have had, so that selecting it fails with its mistake."""
    name = file.stem
    with suppress(InputError):
        name = str(read_draft(file).text.get("name", name))
    return re.sub(r"[^A-Za-z0-9_-]", "_", name) or "recipe"
