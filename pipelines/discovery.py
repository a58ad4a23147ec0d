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
    files = recipe_files(BUNDLED)
    if named := os.environ.get("RFFACTORY_RECIPES"):
        folder = Path(named).expanduser()
        if not folder.is_dir():
            raise InputError(f"RFFACTORY_RECIPES names {folder}, which is not a folder.")
        if not folder.samefile(BUNDLED):
            files += recipe_files(folder)
    taken: dict[str, Path] = {}
    parts, broken = [], []
    for file in files:
        try:
            recipe = load_recipe(file)
            parts.append(recipe_definitions(recipe))
        except InputError as error:
            print(f"Skipping a broken recipe: {error}", file=sys.stderr)
            broken.append((file, error))
            continue
        if (first := taken.setdefault(as_identifier(recipe.name), file)) != file:
            raise InputError(f"{first} and {file} are both named {recipe.name!r}. Give one another `name`.")
    for file, fault in broken:
        name = _name_of_broken(file)
        while as_identifier(name) in taken:
            name += "_broken"
        taken[as_identifier(name)] = file
        parts.append(broken_definitions(name, fault))
    # Each step shards its own work, and a process per step would cost seconds each.
    return dg.Definitions.merge(*parts, dg.Definitions(resources=resources(), executor=dg.in_process_executor))


def _name_of_broken(file: Path) -> str:
    name = file.stem
    with suppress(InputError):
        name = str(read_draft(file).text.get("name", name))
    return re.sub(r"[^A-Za-z0-9_-]", "_", name) or "recipe"
