"""Parsing lists of impairments, and the presets in them."""

from typing import Any

from rffactory.channel.common.presets import PRESETS, preset_steps
from rffactory.core.distributions import count_checks, parse_varying
from rffactory.core.errors import Key, SettingError
from rffactory.core.registry import IMPAIRMENTS
from rffactory.core.settings import blaming, fold
from rffactory.core.window import Window
from rffactory.recipe.keys import ImpairmentKeys
from rffactory.recipe.schema import Step
from rffactory.recipe.sources import as_list, as_part

OWN = "impairments"
"""The key under which a class lists its transmitter's impairments."""


def parse_impairments(data: object, key: Key, window: Window, preset: str | None = None) -> tuple[Step, ...]:
    """The list at `key`, which is `channel`, `receiver` or a class's `impairments`, after a `preset`'s part of it."""
    section, steps = str(key[-1]), list[Step]()
    items = as_list(preset, (*key[:-1], "preset")) + as_list(data, key)
    for item, at in items:
        given = as_part(item, at)
        if "kind" not in given:
            raise SettingError(at, f"needs a `kind`: one of {', '.join(IMPAIRMENTS.kinds())}.")
        if fold(given["kind"]) not in PRESETS:
            steps.append(_parse_step(given, at, section, window))
        elif len(given) > 1:
            raise SettingError(at, "a preset has no settings. List further steps beside it, or its steps in its place.")
        else:
            parts = preset_steps(fold(given["kind"]), section, window)
            parts = [part for part in parts if section != OWN or not IMPAIRMENTS[part["kind"]].Params.fades]
            steps += [_parse_step(part, at, section, window) for part in parts]
    return tuple(steps)


def _parse_step(given: dict[str, Any], key: Key, section: str, window: Window) -> Step:
    kind = IMPAIRMENTS.find(given["kind"], (*key, "kind"))
    model = IMPAIRMENTS[kind].Params
    if section == OWN and model.fades:
        raise SettingError(key, f"{kind} would give this class SNRs of its own. Move it to the recipe's `channel`.")
    if not model.in_any_radio and (model.section == "receiver") != (section == "receiver"):
        why = ", where the boxes and the table follow it" if section == "receiver" else ""
        raise SettingError(key, f"{kind} belongs under `{model.section}`{why}. Move it there.")
    step = parse_varying(kind, model, given, key, ImpairmentKeys.model_fields)
    with blaming(key):
        count_checks(step.n_corners)
        for corner in step.corners():
            model.model_construct(**corner).check(window, section)
    return step
