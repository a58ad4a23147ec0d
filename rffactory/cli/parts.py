"""`rffactory list`."""

import re
from typing import Any

from rffactory.cli.output import print_json, print_table
from rffactory.core.errors import InputError, no_such
from rffactory.core.registry import FEATURES, MODELS, REGISTRIES, Registry
from rffactory.core.settings import fold
from rffactory.recipe.draft import BUNDLED, read_draft, recipe_files
from rffactory.recipe.forms import summary_of
from rffactory.recipe.keys import FeatureKeys, ModelKeys
from rffactory.recipe.reference import rows_of

_SHARED_KEYS = {FEATURES: FeatureKeys, MODELS: ModelKeys}


def show_parts(kind: str | None, *, as_json: bool) -> None:
    groups = _groups()
    if kind is None or fold(kind) in groups:
        chosen = {title: group for title, group in groups.items() if kind is None or title == fold(kind)}
        return print_json(chosen) if as_json else _print_groups(chosen)
    parts = {name: part for group in groups.values() for name, part in group.items()}
    if fold(kind) not in parts:
        raise InputError(no_such("part", kind, [*parts, *groups]))
    return print_json(parts[fold(kind)]) if as_json else _print_part(fold(kind), parts[fold(kind)])


def _groups() -> dict[str, dict[str, dict[str, Any]]]:
    """Recipes, signals and so on; in each, every kind's summary and settings."""
    recipes = {
        file.stem: {"summary": read_draft(file).text["description"], "settings": {}} for file in recipe_files(BUNDLED)
    }
    parts = {f"{one.noun}s": {kind: _described(one, kind) for kind in one.kinds()} for one in REGISTRIES}
    return {"recipes": recipes} | parts


def _described(registry: Registry, kind: str) -> dict[str, Any]:
    models: list[Any] = [getattr(registry[kind], "Params", None), _SHARED_KEYS.get(registry)]
    settings = {
        name: {"value": _plain(value), "default": default, "description": description}
        for name, value, default, description in rows_of(*filter(None, models))
        if name != "kind"
    }
    return {"summary": summary_of(registry[kind]), "settings": settings}


def _plain(markdown: str) -> str:
    return re.sub(r"\[(.*?)\]\(.*?\)", r"\1", markdown).replace("`", "")


def _print_groups(groups: dict[str, dict[str, dict[str, Any]]]) -> None:
    for title, group in groups.items():
        print_table([f"{title.capitalize():<22}", ""], ([f"  {name}", part["summary"]] for name, part in group.items()))
        print()
    print("`rffactory list KIND` shows a part's settings.")


def _print_part(kind: str, part: dict[str, Any]) -> None:
    print(f"{kind}: {part['summary']}")
    for name, own in part["settings"].items():
        default = own["default"] if own["default"] in ("", "required") else f"default {own['default']}"
        print(f"\n{name}  ({'; '.join(filter(None, (own['value'], default)))})\n    {own['description']}".rstrip())
