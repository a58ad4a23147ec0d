"""`rffactory list`."""

import json
from typing import Any

from pydantic_core import to_jsonable_python

from rffactory.cli.output import print_json, print_table
from rffactory.core.errors import InputError, no_such
from rffactory.core.registry import MODELS, REGISTRIES
from rffactory.core.settings import fold
from rffactory.recipe.draft import BUNDLED, read_draft, recipe_files
from rffactory.recipe.models import Protocol


def describe_parts() -> dict[str, dict[str, dict[str, Any]]]:
    """Recipes, signals and so on; in each, every kind's summary and settings."""
    recipes = {
        file.stem: {"summary": read_draft(file).text["description"], "settings": {}} for file in recipe_files(BUNDLED)
    }
    parts = {
        f"{one.noun}s": {kind: _describe(one[kind], is_model=one is MODELS) for kind in one.kinds()}
        for one in REGISTRIES
    }
    return {"recipes": recipes} | parts


def _describe(module: Any, *, is_model: bool) -> dict[str, Any]:
    fields = module.Params.model_fields if hasattr(module, "Params") else {}
    fields = fields | (Protocol.model_fields if is_model else {})
    settings = {
        name: {
            "default": "required"
            if field.is_required()
            else ""
            if field.default is None
            else json.dumps(to_jsonable_python(field.default)),
            "description": field.description or "",
        }
        for name, field in fields.items()
    }
    return {"summary": (module.__doc__ or "").partition("\n")[0], "settings": settings}


def show_parts(kind: str | None, *, as_json: bool) -> None:
    groups = describe_parts()
    if kind is not None and fold(kind) not in groups:
        parts = {name: part for group in groups.values() for name, part in group.items()}
        if fold(kind) not in parts:
            raise InputError(no_such("part", kind, [*parts, *groups]))
        return print_json(parts[fold(kind)]) if as_json else _print_part(fold(kind), parts[fold(kind)])
    groups = {title: group for title, group in groups.items() if kind is None or title == fold(kind)}
    if as_json:
        return print_json(groups)
    for title, group in groups.items():
        print_table([f"{title.capitalize():<20}", ""], ([f"  {name}", part["summary"]] for name, part in group.items()))
        print()
    print("`rffactory list KIND` shows a part's settings.")


def _print_part(kind: str, part: dict[str, Any]) -> None:
    print(f"{kind}: {part['summary']}")
    if part["settings"]:
        print()
        print_table(["Setting", "Default", ""], ([name, *one.values()] for name, one in part["settings"].items()))
