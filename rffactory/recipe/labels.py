"""The `labels` key, which stands for a class for each label in the user's files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rffactory.core.errors import InputError, SettingError, no_such
from rffactory.core.settings import as_mapping, validate
from rffactory.detect.result import UNKNOWN
from rffactory.recipe.exported import Exports
from rffactory.recipe.keys import ExampleKeys, LabelKeys, read_keys
from rffactory.recordings.labels import Labels, find_labels, is_background
from rffactory.recordings.recording import Stated

KEY = ("labels",)
_SOURCES = {"recordings", "simulate", "components"}


def with_classes(text: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`text` with its `labels` written out as `classes`."""
    if "labels" not in text:
        return text
    shared = as_mapping({"recordings": text["labels"]} if isinstance(text["labels"], str) else text["labels"], KEY)
    own = {name: shared.pop(name) for name in ("recordings", "from") if name in shared}
    given = validate(LabelKeys, own, KEY)
    stated = read_keys(Stated, shared, KEY)
    try:
        found = find_labels(given.recordings, folder, stated, given.origin)
        exports = Exports.named_by(given.recordings, folder, stated) if found.origin == "set" else None
    except InputError as error:
        raise SettingError(KEY, str(error)) from None
    most = read_keys(ExampleKeys, text).examples_per_class
    classes: dict[str, Any] = {name: class_settings(name, given.recordings, found, most) for name in found.classes}
    of_set = {"snr_db": found.snrs, "length": found.length, "raw": {"keep": False}} if found.origin == "set" else {}
    if exports:
        if "split" in text:
            raise SettingError(("split",), "an export keeps its own splits, since a new deal would leak. Take it out.")
        of_set, classes = of_set | exports.settings(found.snrs), exports.arranged(classes)
    classes = {class_name(name): own | _for_class(shared, own) for name, own in classes.items()}
    classes = _with_changes(classes, text.get("classes"), found)
    return of_set | {key: value for key, value in text.items() if key != "labels"} | {"classes": classes}


def _with_changes(classes: dict[str, Any], named: object, found: Labels) -> dict[str, Any]:
    """An entry under the recipe's `classes` changes or removes the class of that label, or adds one with a source."""
    classes = dict(classes)
    for name, data in named.items() if isinstance(named, Mapping) else ():
        changes = {} if data is None else as_mapping(data, ("classes", name))
        if changes.keys() & _SOURCES or (changes.get("background") and name not in classes):
            classes[name] = changes
        elif name not in classes:
            raise SettingError(("classes", name), no_such("label", name, found.classes))
        elif data is None:
            del classes[name]
        else:
            classes[name] = _for_class(classes[name], classes[name] | changes) | changes
    return classes


def class_name(label: str) -> str:
    """`unknown` is what a model says of no class."""
    return f"{label}_signal" if label.casefold() == UNKNOWN else label


def class_settings(name: str, pattern: str, found: Labels, most: int | None = None) -> dict[str, Any]:
    own = found.classes[name]
    paths = own.patterns or [pattern]
    settings: dict[str, Any] = {"background": True} if is_background(name) else {}
    settings["recordings"] = paths if len(paths) > 1 else paths[0]
    if not own.patterns:
        settings["label"] = name
    return settings | ({"imported": True, "examples": min(own.rows, most or own.rows)} if own.rows else {})


def _for_class(settings: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A background is used as it was recorded, so it takes no settings on cleaning or on choosing bursts."""
    of_signals = ("clean", "retune", "gain_db", "bandwidth", "frequency", "duration", "drop_background")
    return {name: value for name, value in settings.items() if not (own.get("background") and name in of_signals)}
