"""A JSON Schema of recipes, for editors. It is of draft 7, which they all read.

It checks names, kinds, types and bounds. It requires no key, since a parent recipe may supply any.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from rffactory.core.distributions import LISTS, TOGETHER
from rffactory.core.registry import FEATURES, IMPAIRMENTS, MODELS, SIGNALS, Registry
from rffactory.recipe import keys
from rffactory.recipe.forms import Drawn, Schema, closed, fields_of, form_of, or_null, summary_of
from rffactory.recordings.choose import Choice
from rffactory.recordings.recording import Stated

BUNDLED_SCHEMA = Path(__file__).with_name("recipe.schema.json")
_SOURCES = (keys.ClassKeys, keys.ComponentKeys, keys.NoiseKeys)
_PARTS: dict[type[BaseModel], Registry] = {
    keys.ImpairmentKeys: IMPAIRMENTS,
    keys.FeatureKeys: FEATURES,
    keys.ModelKeys: MODELS,
}


def schema_text() -> str:
    """With a line for each key and each definition, so that a change is easy to read."""
    known = _Definitions()
    properties = {name: own for model in keys.TOP_LEVEL for name, own in known.properties(model).items()}

    def lines(entries: Schema) -> str:
        return ",\n".join(f"{json.dumps(name)}: {json.dumps(own, ensure_ascii=False)}" for name, own in entries.items())

    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "An RF Factory recipe", "type": "object"}
    return (
        f'{{\n{lines(head | {"additionalProperties": False})},\n"properties": {{\n{lines(properties)}\n}},\n'
        f'"definitions": {{\n{lines(known.schemas)}\n}}\n}}\n'
    )


class _Definitions:
    def __init__(self) -> None:
        self.schemas: dict[str, Schema] = {}
        self._names: dict[str, str] = {}
        self._kinds: dict[Registry, dict[str, Schema]] = {}

    def add(self, name: str, schema: Schema) -> Schema:
        """Equal schemas share a definition. Different ones with one name are numbered."""
        if (text := json.dumps(schema)) not in self._names:
            taken = sum(known.partition(".")[0] == name for known in self.schemas)
            self._names[text] = f"{name}.{taken + 1}" if taken else name
            self.schemas[self._names[text]] = schema
        return {"$ref": f"#/definitions/{self._names[text]}"}

    def drawn(self, value: Schema) -> Schema:
        values, pair = {"type": "array", "minItems": 1}, {"type": "array", "minItems": 2, "maxItems": 2}
        shapes = dict.fromkeys(LISTS, values) | dict.fromkeys(("uniform", "loguniform", "normal"), pair)
        steps = closed(dict.fromkeys(("from", "to", "step"), True)) | {"required": ["from", "to", "step"]}
        shape = self.add("distribution", {"anyOf": [closed(shapes) | {"minProperties": 1, "maxProperties": 1}, steps]})
        value = self.add("value", or_null(value))
        listed = self.add("values", {"if": {"type": "array"}, "then": {"items": value}, "else": value})
        spread = {"allOf": [shape], "additionalProperties": listed}
        return self.add("drawn", {"if": {"type": "object"}, "then": spread, "else": listed})

    def keys(self, model: type[BaseModel]) -> Schema:
        own = self.properties(model)
        if model in _SOURCES:
            schema = self._source(model, own)
        elif model in _PARTS:
            schema = self._part(_PARTS[model], own)
        elif model is keys.LabelKeys:
            schema = closed(self.properties(keys.ClassKeys) | self._recorded() | own)
        else:
            schema = closed(own)
        if "kind" in own:  # a bare word is the kind
            schema = {"if": {"type": "string"}, "then": own["kind"], "else": schema}
        return self.add(model.__name__, schema)

    def settings_of(self, registry: Registry) -> Schema:
        """Of models, as a sweep varies them; or of signals, as a view does."""
        settings = self._of_any_kind(registry)
        if registry is MODELS:
            names = [*keys.ModelKeys.model_fields, *settings]
            settings = {prefix + name: True for prefix in ("", keys.OF_START) for name in names}
        else:
            settings["gain_db"] = self.properties(keys.ComponentKeys)["gain_db"]
        return self.add(f"{registry.noun}_settings", closed(settings))

    def properties(self, model: type[BaseModel], *, drawn: bool = False) -> Schema:
        return {name: self._setting(name, own, drawn=drawn) for name, own in fields_of(model).items()}

    def _setting(self, name: str, field: FieldInfo, *, drawn: bool) -> Schema:
        schema = Drawn(field).schema(self) if drawn else form_of(field).schema(self)
        notes: Schema = {"description": field.description} if field.description else {}
        if not field.is_required() and (default := field.get_default(call_default_factory=True)) is not None:
            notes["default"] = to_jsonable_python(default)
        return self.add(name, notes | ({"allOf": [schema]} if drawn else or_null(schema)))

    def _of_each_kind(self, registry: Registry) -> dict[str, Schema]:
        if registry not in self._kinds:
            drawn = registry in (SIGNALS, IMPAIRMENTS)
            kinds = {kind: self.properties(registry[kind].Params, drawn=drawn) for kind in registry.kinds()}
            self._kinds[registry] = kinds
        return self._kinds[registry]

    def _of_any_kind(self, registry: Registry) -> Schema:
        return self._merged(*self._of_each_kind(registry).values())

    def _merged(self, *alternatives: Schema) -> Schema:
        choices: dict[str, dict[str, Schema]] = {}
        for properties in alternatives:
            for name, own in properties.items():
                choices.setdefault(name, {})[own["$ref"]] = own
        return {
            name: self.add(name, {"anyOf": list(own.values())}) if len(own) > 1 else next(iter(own.values()))
            for name, own in choices.items()
        }

    def _by_kind(self, registry: Registry, selectors: list[str], beside: list[str]) -> list[Schema]:
        """For each kind: if an entry is of it, then it has its settings, the keys `beside`, and nothing else."""
        rules = []
        for kind, settings in self._of_each_kind(registry).items():
            if registry in (SIGNALS, IMPAIRMENTS):
                entries = {"type": ["array", "null"], "items": closed(settings)}
                settings = settings | {TOGETHER: entries}
            own = closed(dict.fromkeys(beside, True) | settings) | {"description": summary_of(registry[kind])}
            named = [{"required": [name], "properties": {name: {"const": kind}}} for name in selectors]
            rules.append({"if": {"anyOf": named}, "then": self.add(f"{registry.noun}_{kind}", own)})
        return rules

    def _part(self, registry: Registry, own: Schema) -> Schema:
        """An entry may inherit its kind, so one that has none may have the settings of any."""
        together = {TOGETHER: True} if registry is IMPAIRMENTS else {}
        rules = self._by_kind(registry, ["kind"], list(own))
        return closed(self._of_any_kind(registry) | together | own) | {"allOf": rules}

    def _source(self, model: type[BaseModel], own: Schema) -> Schema:
        recorded = self._recorded()
        if model is keys.NoiseKeys:
            recorded = {name: recorded[name] for name in (*Stated.model_fields, *keys.RECORDED_NOISE)}
        if model is keys.ClassKeys:  # a background's recordings are noise
            own = own | {"weight": self.properties(keys.NoiseKeys)["weight"]}
        beside = list(dict.fromkeys(name for one in _SOURCES for name in one.model_fields))
        simulated = self.add("simulated", {"allOf": self._by_kind(SIGNALS, ["simulate", "kind"], beside)})
        of_files = {"if": {"required": ["recordings"]}, "then": {"propertyNames": {"enum": [*own, *recorded]}}}
        settings = self._merged(self._of_any_kind(SIGNALS), recorded) | self.properties(keys.TogetherKeys)
        return closed(settings | own) | {"allOf": [simulated, of_files]}

    def _recorded(self) -> dict[str, Any]:
        return self.properties(Stated) | self.properties(Choice) | self.properties(keys.Treatment)
