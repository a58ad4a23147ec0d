"""Parsing sweeps: lists of settings that each become a model, and together a table."""

import json
import math
from itertools import product
from typing import Any

from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.settings import as_mapping, validate
from rffactory.recipe.draft import MAX_ENTRIES
from rffactory.recipe.keys import OF_START, SweepKeys
from rffactory.recipe.models import Models
from rffactory.recipe.names import named
from rffactory.recipe.schema import Sweep, SweepRow
from rffactory.recipe.sources import as_list

MAX_ROWS = 1024


def parse_sweeps(text: dict[str, Any], models: Models) -> dict[str, Sweep]:
    """Adds each row's model to `models`, unless one with the same settings is there already."""
    sweeps = {}
    declared = dict(models.given)
    for name, data, key in named(text, "sweeps"):
        given = validate(SweepKeys, data, key)
        if name in declared:
            raise SettingError(key, "is also a model's name. Rename one.")
        compared = [_classifier(models, declared, *item) for item in as_list(given.compare, (*key, "compare"))]
        rows = [SweepRow(model, model, models.specs[model].paper) for model in compared]
        if given.model is not None or given.settings is not None:
            base = declared[_classifier(models, declared, given.model, (*key, "model"))]
            cases = _cases(given.settings, (*key, "settings"))
            rows += [
                _row(models, base, case, f"{name}_{number}", at) for number, (case, at) in enumerate(cases, start=1)
            ]
        if not rows:
            raise SettingError(key, "needs a `model` and its `settings`, or models to `compare`.")
        sweeps[name] = Sweep(given.description, tuple(rows))
        if len(models.specs) > MAX_ENTRIES or sum(len(sweep.rows) for sweep in sweeps.values()) > MAX_ROWS:
            limits = f"{MAX_ENTRIES} models or {MAX_ROWS:,} rows of sweeps"
            raise SettingError(key, f"brings the recipe over its limit of {limits}. Move it to another recipe.")
    return sweeps


def _classifier(models: Models, declared: dict[str, Any], name: object, key: Key) -> str:
    if str(name) not in declared:
        raise SettingError(key, no_such("model", name, declared))
    if models.specs[str(name)].pretrains:
        raise SettingError(
            key, f"{name} has no accuracy. Name a model that starts from it, and vary `start.<setting>`."
        )
    return str(name)


def _cases(data: object, key: Key) -> list[tuple[dict[str, Any], Key]]:
    """A list of settings as it is, or every combination of `setting: [values]`."""
    if isinstance(data, list):
        return [(as_mapping(case, at), at) for case, at in as_list(data, key)]
    lists = {
        name: [value for value, _ in as_list(values, (*key, name))] for name, values in as_mapping(data, key).items()
    }
    if math.prod(map(len, lists.values())) > MAX_ENTRIES:
        raise SettingError(key, f"makes over {MAX_ENTRIES} models, the limit. List the combinations that you want.")
    return [(dict(zip(lists, values, strict=True)), key) for values in product(*lists.values())]


def _row(models: Models, base: dict[str, Any], case: dict[str, Any], name: str, key: Key) -> SweepRow:
    of_start = {setting.removeprefix(OF_START): case[setting] for setting in case if setting.startswith(OF_START)}
    given = base | {"paper": None} | {setting: case[setting] for setting in case if not setting.startswith(OF_START)}
    if of_start:
        if not isinstance(start := given.get("start"), str) or start not in models.given:
            raise SettingError(key, "sets `start.…`, but the model has no `start`. Give it one.")
        given["start"] = _added(models, models.given[start] | of_start, f"{name}_start", key)
    model = _added(models, given, name, key)
    shown = {
        setting: value if isinstance(value, str) else json.dumps(value)
        for setting, value in case.items()
        if setting != "paper"
    }
    title = ", ".join(f"{setting} {value}" for setting, value in shown.items())
    return SweepRow(title or model, model, models.parse(given, key).paper)


def _added(models: Models, given: dict[str, Any], name: str, key: Key) -> str:
    """The name of the model with these settings, which is `name` if there was none."""
    spec = models.parse(given, key)
    if twin := next((other for other, known in models.specs.items() if known == spec), None):
        return twin
    if name in models.specs:
        raise SettingError(key, f"needs the name {name} for one of its models, and that is taken. Rename the sweep.")
    models.specs[name], models.given[name] = spec, given
    return name
