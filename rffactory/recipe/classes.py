"""Parsing a recipe's classes: those it names, and those that `overlaps` makes from a list of signals."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations_with_replacement, islice
from typing import Any

from rffactory.core.errors import Key, SettingError
from rffactory.core.settings import as_mapping, refuse_unknown, validate
from rffactory.core.window import Window
from rffactory.detect.result import NOTHING, UNKNOWN
from rffactory.recipe.impairments import OWN, parse_impairments
from rffactory.recipe.keys import MAX_EXAMPLES, ClassKeys, ComponentKeys, ExampleKeys, OverlapKeys, read_keys
from rffactory.recipe.schema import UNLABELLED, ClassSpec, Noise
from rffactory.recipe.sources import as_list, parse_component, parse_noise

MAX_CLASSES = 1000
DEFAULT_EXAMPLES = 400
LEAST_SCALED = 10
_BESIDE_SOURCE = tuple(
    name for name in ClassKeys.model_fields if name not in (*ComponentKeys.model_fields, "components")
)


def parse_classes(text: dict[str, Any], window: Window) -> tuple[dict[str, ClassSpec], tuple[Noise, ...]]:
    """The classes, and the noise that they bring: a background's recordings are heard behind every class."""
    keys, named = read_keys(ExampleKeys, text), text.get("classes", {})
    if not isinstance(named, Mapping) or not (named or "overlaps" in text):
        raise SettingError(("classes",), "needs a line for each class, such as `beacon: {simulate: tone}`.")
    classes = _parse_overlaps(text["overlaps"], window) if "overlaps" in text else {}
    if len(classes) + len(named) > MAX_CLASSES:
        raise SettingError(
            ("classes",) if named else ("overlaps",), f"makes over {MAX_CLASSES:,} classes, the limit. Merge some."
        )
    backgrounds: tuple[Noise, ...] = ()
    for given, data in named.items():
        key = ("classes", given)
        if (name := _class_name(given, key)) in classes:
            raise SettingError(key, "is already a class. Use another name.")
        settings = as_mapping(data, key)
        own = parse_impairments(settings.pop(OWN, None), (*key, OWN), window)
        spec, noise = _parse_class(settings, key, window)
        if own and (not spec.components or settings.get("imported")):
            raise SettingError((*key, OWN), "this class has no clean signal for them to act on. Take them out.")
        classes[name] = replace(spec, impairments=own)
        backgrounds += noise
    classes = {name: _counted(spec, ("classes", name), keys) for name, spec in classes.items()}
    if (total := sum(spec.count for spec in classes.values())) > MAX_EXAMPLES:
        raise SettingError(
            ("examples_per_class",), f"makes {total:,} examples, over the limit of {MAX_EXAMPLES:,}. Lower it."
        )
    return classes, backgrounds


def _class_name(name: str, key: Key) -> str:
    if name.strip().lower() == UNKNOWN:
        raise SettingError(key, f"`{UNKNOWN}` is what a model says of no class. Use another name.")
    if name == NOTHING:
        raise SettingError(key, f"`{NOTHING}` is what a detector says of a burst that it misses. Use another name.")
    if not name.strip() or len(name) > 100 or not name.isprintable():
        raise SettingError(key, "a class name is 1 to 100 printable characters.")
    return UNLABELLED if name.lower() in (UNLABELLED, "unlabeled") else name


def _counted(spec: ClassSpec, key: Key, keys: ExampleKeys) -> ClassSpec:
    if spec.grid_points > MAX_EXAMPLES:
        raise SettingError(key, f"its grid has over {MAX_EXAMPLES:,} points. Use `choice` in place of `grid`.")
    count = spec.count or keys.examples_per_class or (spec.grid_points if spec.grid_points > 1 else DEFAULT_EXAMPLES)
    return replace(spec, count=max(round(count * keys.scale), min(count, LEAST_SCALED)))


def _parse_class(given: dict[str, Any], key: Key, window: Window) -> tuple[ClassSpec, tuple[Noise, ...]]:
    """Its count is 0 unless it has one of its own."""
    own = read_keys(ClassKeys, given, key)
    beside, count = _BESIDE_SOURCE, own.examples or 0
    if own.background and (given.get("imported") or "simulate" in given):
        return ClassSpec((parse_component(given, key, window, beside),), count, True), ()
    if own.background and "recordings" in given:
        return ClassSpec((), count, True), (parse_noise(given, key, window, beside),)
    if own.background:
        refuse_unknown(given, (*beside, "recordings", "simulate"), key)
        return ClassSpec((), count, True), ()
    if "components" not in given:
        return ClassSpec((parse_component(given, key, window, beside),), count), ()
    refuse_unknown(given, (*beside, "components"), key)
    if not (items := as_list(given["components"], (*key, "components"))):
        raise SettingError((*key, "components"), "is empty. List the signals, or write `background: true`.")
    return ClassSpec(tuple(parse_component(as_mapping(item, at), at, window, ()) for item, at in items), count), ()


def _parse_overlaps(data: object, window: Window) -> dict[str, ClassSpec]:
    """A class for each way to pick `count` of the signals, repeats allowed."""
    key = ("overlaps",)
    given = validate(OverlapKeys, data, key)
    if not isinstance(given.signals, Mapping) or not given.signals:
        raise SettingError((*key, "signals"), "needs a line for each signal, such as `CW: {simulate: tone}`.")
    signals = {}
    for name, source in given.signals.items():
        at: Key = (*key, "signals", name)
        signals[_class_name(name, at)] = parse_component(as_mapping(source, at), at, window, ())
    classes = {}
    for count in given.count:
        for names in islice(combinations_with_replacement(signals, count), MAX_CLASSES + 1):
            classes["+".join(names)] = ClassSpec(tuple(signals[name] for name in names), 0)
    return classes
