"""The recipe reference, written from the parameter models. `python -m rffactory.recipe.reference` prints it."""

import inspect
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from rffactory.channel.base import ImpairmentParams
from rffactory.core.registry import FEATURES, IMPAIRMENTS, MODELS, READERS, SIGNALS, Registry
from rffactory.core.units import show
from rffactory.core.window import Window
from rffactory.recipe import keys
from rffactory.recipe.forms import Number, anchor, either, fields_of, form_of, summary_of
from rffactory.recipe.schema import Paper, SnrDefinition
from rffactory.recipe.yaml_text import flow
from rffactory.recordings.choose import Choice
from rffactory.recordings.recording import Stated

_INTRODUCTION = """\
# Recipe reference

<!-- Generated from the parameter models by `make reference`. Edit their descriptions, and not this page. -->

Every key of a recipe, and every part that it can name. [Recipes](recipes.md) is the guide, and has the
[units and distributions](recipes.md#units-and-distributions). `rffactory list KIND` prints one part, a plugin's too.

[Top-level keys](#top-level-keys) · [Entries](#entries) · [Signals](#signals) · [Impairments](#impairments) ·
[Features](#features) · [Models](#models) · [Readers](#readers)
"""
_DRAWN = "Any setting may be a distribution, and `one_of` lists settings that go together."
_USES = {
    SIGNALS: f"For `simulate`, and for `kind` in a [noise](#noise). {_DRAWN}",
    IMPAIRMENTS: f"For `channel`, `receiver` and a class's `impairments`. {_DRAWN}",
    FEATURES: "Each also takes the keys of a [feature](#feature).",
    MODELS: "Each also takes the keys of a [model](#model).",
}
_ENTRIES = (
    keys.ClassKeys,
    keys.ComponentKeys,
    keys.NoiseKeys,
    keys.ImpairmentKeys,
    keys.LabelKeys,
    keys.OverlapKeys,
    keys.SplitKeys,
    keys.ViewKeys,
    keys.FeatureKeys,
    keys.ModelKeys,
    keys.SweepKeys,
    keys.EmbeddingKeys,
    keys.ScheduleKeys,
)


class Row(NamedTuple):
    name: str
    value: str
    default: str
    description: str


def rows_of(*models: type[BaseModel]) -> list[Row]:
    return [
        Row(name, form_of(own).words(), _default(own), own.description or "")
        for model in models
        for name, own in fields_of(model).items()
    ]


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default, form = to_jsonable_python(field.get_default(call_default_factory=True)), form_of(field)
    if default in (None, "", [], {}, [None, None]):
        return ""
    if isinstance(form, Number):
        return show(default, form.unit) if default and form.unit in ("Hz", "s") else f"{default:.12g}"
    return flow(default)


def reference_text() -> str:
    blocks = [_INTRODUCTION, "## Top-level keys\n"]
    for model in keys.TOP_LEVEL:
        blocks += _keys(model) if model is not Window else ["### The window\n", _table(rows_of(Window))]
    blocks.append("## Entries\n")
    blocks += [block for model in _ENTRIES for block in _keys(model)]
    noise = either([f"`{name}`" for name in keys.RECORDED_NOISE], "and")
    blocks += ["### Recordings\n", "What stands beside `recordings`. See [Recordings](recordings.md).\n"]
    blocks += [_table(rows_of(Stated)), f"A class also takes these. Noise and backgrounds take only {noise}.\n"]
    blocks += [_table(rows_of(Choice, keys.Treatment))]
    blocks += ["### SNR definition\n", _table(rows_of(SnrDefinition)), "### Paper\n", _table(rows_of(Paper))]
    blocks += [block for registry in _USES for block in _parts(registry)]
    blocks += ["## Readers\n", "A file's suffix chooses its reader. See [Formats](formats.md).\n"]
    readers = ([kind, " ".join(READERS[kind].SUFFIXES), summary_of(READERS[kind])] for kind in READERS.kinds())
    return "\n".join([*blocks, _markdown(["Reader", "Suffixes", "Reads"], readers)])


def _keys(model: type[BaseModel]) -> list[str]:
    """Less those that it shares with the top level."""
    inherited = rows_of(*(base for base in _bases(model) if base in keys.TOP_LEVEL))
    rows = [row for row in rows_of(model) if row not in inherited]
    return [f"### {model.model_config['title']}\n", f"{inspect.getdoc(model)}\n", _table(rows)]


def _parts(registry: Registry) -> Iterator[str]:
    kinds = {kind: registry[kind].Params for kind in registry.kinds()}
    shared = _shared(list(kinds.values()))
    takers = {base: [kind for kind, model in kinds.items() if issubclass(model, base)] for base in shared}
    yield f"## {registry.noun.capitalize()}s\n"
    yield f"{_USES[registry]}\n"
    yield " · ".join(f"[{kind}](#{kind})" for kind in kinds) + "\n"
    for base, rows in shared.items():
        yield f"### {_title(base)}\n"
        by = f"every {registry.noun}" if len(takers[base]) == len(kinds) else either(takers[base], "and")
        yield f"Taken by {by}.\n"
        yield _table(rows)
    for kind, model in kinds.items():
        bases = [base for base in shared if kind in takers[base]]
        links = [f"[{_title(base)}](#{anchor(_title(base))})" for base in bases if len(takers[base]) < len(kinds)]
        notes = [summary_of(registry[kind]), _place(model) if registry is IMPAIRMENTS else ""]
        notes.append(f"It also takes the {either(links, 'and')}." if links else "")
        yield f"### {kind}\n"
        yield " ".join(filter(None, notes)) + "\n"
        if own := [row for row in rows_of(model) if not any(row in shared[base] for base in bases)]:
            yield _table(own)


def _shared(models: list[type[BaseModel]]) -> dict[type[BaseModel], list[Row]]:
    """Each base class with the rows that it brings, unchanged, to two kinds or more."""
    rows = [(model, rows_of(model)) for model in models]
    shared: dict[type[BaseModel], list[Row]] = {}
    for base in dict.fromkeys(base for model in models for base in (*reversed(_bases(model)), model)):
        inherited = [row for parent in _bases(base) for row in shared.get(parent, ())]
        of_heirs = [row for model, own in rows if issubclass(model, base) for row in own]
        if own := [row for row in rows_of(base) if row not in inherited and of_heirs.count(row) > 1]:
            shared[base] = own
    return shared


def _bases(model: type[BaseModel]) -> list[type[BaseModel]]:
    return [base for base in model.__mro__[1:] if issubclass(base, BaseModel) and base is not BaseModel]


def _title(base: type[BaseModel]) -> str:
    name = base.__name__.removesuffix("Params").removesuffix("Shape")
    return f"{name or base.__module__.rpartition('.')[2]} settings"


def _place(impairment: type[ImpairmentParams]) -> str:
    return f"It goes under `{'channel` or `receiver' if impairment.in_any_radio else impairment.section}`."


def _table(rows: Iterable[Row]) -> str:
    cells = (
        [f"`{name}`", value, default if default in ("", "required") else f"`{default}`", description]
        for name, value, default, description in rows
    )
    return _markdown(["Key", "Value", "Default", "Meaning"], cells)


def _markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


if __name__ == "__main__":
    print(reference_text(), end="")
