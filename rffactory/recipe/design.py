"""Parsing the part of a recipe that fixes its examples. It imports no feature or model, and so no torch."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rffactory.channel.common.presets import PRESETS
from rffactory.core.distributions import Distribution, parse_distribution
from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.registry import IMPAIRMENTS
from rffactory.core.settings import Settings, as_mapping, fold, refuse_unknown, validate
from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.recipe.classes import Sizes, parse_classes
from rffactory.recipe.schema import CLEAN_DB, IMPORTED_AS_IT_IS, UNLABELLED, Conditions, Design, SnrDefinition
from rffactory.recipe.sources import override_signals, parse_impairments, parse_noises
from rffactory.recipe.splits import parse_split
from rffactory.recordings.crop import Crop

MAX_EMITTERS = 64
_Snr = Annotated[Decibels, BeforeValidator(lambda value: CLEAN_DB if str(value).lower() == "clean" else value)]
_DEFAULTS = {"channel": [], "noise": "white", "receiver": [], "snr_db": {"from": -10, "to": 20, "step": 2}}
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


class _Seed(Settings):
    seed: int = 0


DESIGN_KEYS: tuple[str, ...] = (*Window.model_fields, *Sizes.model_fields, *_DEFAULTS)
DESIGN_KEYS += (
    "seed",
    "preset",
    "classes",
    "overlaps",
    "split",
    "group_by",
    "snr_definition",
    "views",
    "generation",
    "emitters",
    *Crop.model_fields,
)


def parse_design(text: dict[str, Any]) -> Design:
    window = validate(Window, text, beside=text)
    classes, backgrounds = parse_classes(text, window)
    definition = validate(SnrDefinition, text.get("snr_definition", {}), ("snr_definition",))
    conditions = Conditions(**_parse_conditions(_DEFAULTS | text, (), window, definition))
    conditions = replace(conditions, noise=conditions.noise + backgrounds)
    seed, (split, grouping) = validate(_Seed, text, beside=text).seed, parse_split(text)
    design = Design(seed, window, classes, split, conditions, definition, {}, grouping, _parse_crop(text))
    design = replace(design, generation=text.get("generation", ""))
    if design.imported:
        _check_imported(design, text)
    if "emitters" in text:
        design = replace(design, emitters=_parse_emitters(text["emitters"], design))
    if UNLABELLED in classes and "train" not in design.split:
        raise SettingError(("split",), f"`{UNLABELLED}` examples are for training. Give `train` a share.")
    return replace(
        design, views={name: parse_view(view, key, conditions, design) for name, view, key in named(text, "views")}
    )


def parse_view(data: object, key: Key, base: Conditions, design: Design) -> Conditions:
    given = as_mapping(data, key)
    refuse_unknown(given, [*_DEFAULTS, "preset", "signals"], key)
    view = replace(base, **_parse_conditions(given, key, design.window, design.snr_definition))
    if "signals" not in given:
        return view
    classes = base.signals or {label: spec.components for label, spec in design.classes.items()}
    return replace(view, signals=override_signals(given["signals"], (*key, "signals"), classes, design.window))


def _parse_conditions(data: dict[str, Any], key: Key, window: Window, definition: SnrDefinition) -> dict[str, Any]:
    if (preset := data.get("preset")) is not None and fold(preset) not in PRESETS:
        raise SettingError((*key, "preset"), no_such("preset", preset, PRESETS))
    parsed: dict[str, Any] = {
        name: parse_impairments(data.get(name), (*key, name), window, preset)
        for name in ("channel", "receiver")
        if preset or name in data
    }
    for step in parsed.get("channel", ()) if definition.per == "sum" else ():
        if IMPAIRMENTS[step.kind].Params.fades:
            raise SettingError(
                (*key, "channel" if data.get("channel") else "preset"),
                f"{step.kind} changes a signal's SNR, which `per: sum` in `snr_definition` would undo. Take one out.",
            )
    if "noise" in data:
        parsed["noise"] = parse_noises(data["noise"], (*key, "noise"), window)
    if "snr_db" in data:
        parsed["snr_db"] = parse_snr(data["snr_db"], (*key, "snr_db"))
    return parsed


def parse_snr(data: object, key: Key) -> Distribution:
    snr_db = parse_distribution(data, _Snr, key)
    return replace(snr_db, shape="choice") if snr_db.shape == "grid" else snr_db


def _parse_emitters(data: object, design: Design) -> Distribution:
    key = ("emitters",)
    if design.snr_definition.per == "sum":
        raise SettingError(key, "each emitter of a scene has its own SNR. Take `per: sum` out of `snr_definition`.")
    if UNLABELLED in design.classes or not design.transmitters:
        raise SettingError(key, f"a scene is made of named transmitters. Give it a class, and no `{UNLABELLED}` one.")
    return parse_distribution(data, Annotated[int, Field(ge=1, le=MAX_EMITTERS)], key)


def _parse_crop(text: dict[str, Any]) -> Crop | None:
    if "decimator" in text and "center_frequency" not in text:
        raise SettingError(("decimator",), "is for cropping. Give the recipe a `center_frequency` too.")
    return validate(Crop, text, beside=text) if "center_frequency" in text else None


def _check_imported(design: Design, text: dict[str, Any]) -> None:
    alone = all(
        len(spec.components) == 1 and getattr(spec.components[0].source, "imported", False)
        for spec in design.classes.values()
    )
    for name in ("views", "preset", "channel", "receiver", "noise", "emitters", "classes"):
        if not alone if name == "classes" else text.get(name):
            raise SettingError((name,), IMPORTED_AS_IT_IS)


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
