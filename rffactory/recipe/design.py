"""Parsing the part of a recipe that fixes its examples. It imports no feature or model, and so no torch."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator

from rffactory.channel.common.presets import PRESETS
from rffactory.core.distributions import Distribution, parse_distribution
from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.registry import IMPAIRMENTS
from rffactory.core.settings import as_mapping, fold, refuse_unknown, validate
from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.recipe.classes import parse_classes
from rffactory.recipe.impairments import parse_impairments
from rffactory.recipe.keys import ConditionKeys, Emitters, ExampleKeys, ViewKeys, read_keys
from rffactory.recipe.names import named
from rffactory.recipe.schema import CLEAN_DB, IMPORTED_AS_IT_IS, UNLABELLED, Conditions, Design, SnrDefinition
from rffactory.recipe.sources import override_signals, parse_noises
from rffactory.recipe.splits import parse_split
from rffactory.recordings.crop import Crop

_Snr = Annotated[Decibels, BeforeValidator(lambda value: CLEAN_DB if str(value).lower() == "clean" else value)]


def parse_design(text: dict[str, Any]) -> Design:
    window, keys = read_keys(Window, text), read_keys(ExampleKeys, text)
    classes, backgrounds = parse_classes(text, window)
    definition = validate(SnrDefinition, keys.snr_definition, ("snr_definition",))
    conditions = Conditions(**_parse_conditions(dict(read_keys(ConditionKeys, text)), (), window, definition))
    conditions = replace(conditions, noise=conditions.noise + backgrounds)
    split, grouping = parse_split(keys)
    crop, generation = _parse_crop(text), text.get("generation", "")
    design = Design(keys.seed, window, classes, split, conditions, definition, {}, grouping, crop, generation)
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
    refuse_unknown(given, ViewKeys.model_fields, key)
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
    return parse_distribution(data, Emitters, key)


def _parse_crop(text: dict[str, Any]) -> Crop | None:
    if "decimator" in text and "center_frequency" not in text:
        raise SettingError(("decimator",), "is for cropping. Give the recipe a `center_frequency` too.")
    return read_keys(Crop, text) if "center_frequency" in text else None


def _check_imported(design: Design, text: dict[str, Any]) -> None:
    alone = all(
        len(spec.components) == 1 and getattr(spec.components[0].source, "imported", False)
        for spec in design.classes.values()
    )
    for name in ("views", "preset", "channel", "receiver", "noise", "emitters"):
        if text.get(name):
            raise SettingError((name,), IMPORTED_AS_IT_IS)
    if not alone:
        raise SettingError(("classes",), IMPORTED_AS_IT_IS)
