"""Parsing the part of a recipe that fixes its examples. It needs no feature or model, and so no torch."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field

from rffactory.core.distributions import parse_distribution
from rffactory.core.errors import Key, SettingError
from rffactory.core.settings import Settings, as_mapping, refuse_unknown, validate
from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.detect.result import UNKNOWN
from rffactory.recipe.schema import ClassSpec, Conditions, Design, Noise, SnrDefinition
from rffactory.recipe.sources import MAX_EXAMPLES, Count, parse_class, parse_impairments, parse_noises

MAX_CLASSES = 1000
_DEFAULTS = {"channel": [], "noise": "white", "receiver": [], "snr_db": {"from": -10, "to": 20, "step": 2}}
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


class _Sizes(Settings):
    seed: int = 0
    examples_per_class: Count = 400


class _Split(Settings):
    train: float = Field(0.0, ge=0)
    val: float = Field(0.0, ge=0)
    test: float = Field(0.0, ge=0)


DESIGN_KEYS = (*Window.model_fields, *_Sizes.model_fields, *_DEFAULTS, "classes", "split", "snr_definition", "views")


def parse_design(text: dict[str, Any]) -> Design:
    window = validate(Window, text, beside=text)
    sizes = validate(_Sizes, text, beside=text)
    classes, backgrounds = _parse_classes(text.get("classes"), window, sizes.examples_per_class)
    conditions = Conditions(**_parse_conditions(_DEFAULTS | text, (), window))
    conditions = replace(conditions, noise=conditions.noise + backgrounds)
    views = {name: parse_view(view, key, conditions, window) for name, view, key in named(text, "views")}
    definition = validate(SnrDefinition, text.get("snr_definition", {}), ("snr_definition",))
    return Design(sizes.seed, window, classes, _parse_split(text), conditions, definition, views)


def parse_view(data: object, key: Key, base: Conditions, window: Window) -> Conditions:
    given = as_mapping(data, key)
    refuse_unknown(given, _DEFAULTS, key)
    return replace(base, **_parse_conditions(given, key, window))


def _parse_conditions(data: dict[str, Any], key: Key, window: Window) -> dict[str, Any]:
    parsed: dict[str, Any] = {
        name: parse_impairments(data[name], (*key, name)) for name in ("channel", "receiver") if name in data
    }
    if "noise" in data:
        parsed["noise"] = parse_noises(data["noise"], (*key, "noise"), window)
    if "snr_db" in data:
        parsed["snr_db"] = parse_distribution(data["snr_db"], Decibels, (*key, "snr_db"))
    return parsed


def _parse_classes(data: object, window: Window, count: int) -> tuple[dict[str, ClassSpec], tuple[Noise, ...]]:
    if not isinstance(data, Mapping) or not data:
        raise SettingError(("classes",), "needs a line for each class, such as `beacon: {simulate: tone}`.")
    if len(data) > MAX_CLASSES:
        raise SettingError(("classes",), f"has {len(data)} classes, over the limit of {MAX_CLASSES}.")
    classes: dict[str, ClassSpec] = {}
    backgrounds: tuple[Noise, ...] = ()
    for name, spec in data.items():
        if name.strip().lower() == UNKNOWN:
            raise SettingError(("classes", name), f"`{UNKNOWN}` is what a model says of no class. Use another name.")
        if not name.strip() or len(name) > 100 or not name.isprintable():
            raise SettingError(("classes", name), "a class name is 1 to 100 printable characters.")
        classes[name], noise = parse_class(spec, ("classes", name), window, count)
        backgrounds += noise
    if (total := sum(spec.count for spec in classes.values())) > MAX_EXAMPLES:
        raise SettingError(("examples_per_class",), f"makes {total:,} examples, over the limit of {MAX_EXAMPLES:,}.")
    return classes, backgrounds


def _parse_split(text: dict[str, Any]) -> dict[str, float]:
    shares = validate(_Split, text.get("split", {"train": 0.6, "val": 0.2, "test": 0.2}), ("split",)).model_dump()
    total = sum(shares.values())
    if abs(total - 1) > 0.011 and abs(total - 100) > 1.1:
        raise SettingError(("split",), f"the shares add up to {total:g}. Make them add up to 1.")
    return {name: round(share / total, 12) for name, share in shares.items() if share}


def check_name(name: str, key: Key) -> str:
    """A name that becomes a folder and part of a Dagster key."""
    if not _NAME.fullmatch(name):
        raise SettingError(key, f"{name!r} cannot be a name. Use up to 64 letters, digits, `_` and `-`.")
    return name


def as_identifier(name: str) -> str:
    """Names that agree in this form would share a folder on some disk, or an op in Dagster."""
    return name.lower().replace("-", "_")


def named(text: dict[str, Any], section: str) -> list[tuple[str, Any, Key]]:
    """The name, settings and key of each entry of `section`."""
    entries = text.get(section, {})
    if not isinstance(entries, Mapping):
        raise SettingError((section,), "needs a line for each entry, as `name: {settings}`, and no `-` before it.")
    seen: dict[str, str] = {}
    for name in entries:
        if seen.setdefault(as_identifier(check_name(name, (section, name))), name) != name:
            raise SettingError((section, name), f"is too like {seen[as_identifier(name)]!r}. Rename one.")
    return [(name, settings, (section, name)) for name, settings in entries.items()]
