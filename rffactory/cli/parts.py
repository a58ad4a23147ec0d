"""`rffactory list`."""

import re
import shutil
import textwrap
from typing import Any

from rffactory.cli.output import print_json
from rffactory.core.errors import InputError, no_such
from rffactory.core.registry import FEATURES, MODELS, REGISTRIES, Registry
from rffactory.core.settings import fold
from rffactory.recipe.draft import BUNDLED, read_draft, recipe_files
from rffactory.recipe.forms import summary_of
from rffactory.recipe.keys import FeatureKeys, ModelKeys
from rffactory.recipe.reference import rows_of

_SHARED_KEYS = {FEATURES: FeatureKeys, MODELS: ModelKeys}


def show_parts(kind: str | None, *, as_json: bool) -> None:
    if file := next((file for file in recipe_files(BUNDLED) if file.stem == kind), None):
        text = file.read_text("utf-8")
        return print_json({"file": str(file), "text": text}) if as_json else print(f"# {file}\n{text}", end="")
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
        print(title.capitalize())
        for name, part in group.items():
            _print_wrapped(f"  {name:<20}  ", part["summary"])
        print()
    print("`rffactory list KIND` shows a part's settings, or a recipe's text.")


def _print_part(kind: str, part: dict[str, Any]) -> None:
    _print_wrapped(f"{kind}: ", part["summary"])
    print()
    for name, own in part["settings"].items():
        default = own["default"] if own["default"] in ("", "required") else f"default {own['default']}"
        _print_wrapped(f"{name}  ", f"({'; '.join(filter(None, (own['value'], default)))})")
        if own["description"]:
            _print_wrapped("    ", own["description"])


def _print_wrapped(lead: str, text: str) -> None:
    width = max(shutil.get_terminal_size((120, 0)).columns, 60)
    print(textwrap.fill(text, width, initial_indent=lead, subsequent_indent=" " * len(lead)) or lead)
