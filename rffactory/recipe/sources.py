"""Parsing sources, noise and impairments."""

from typing import Any

from pydantic import Field

from rffactory.channel.common.presets import PRESETS, preset_steps
from rffactory.core.distributions import (
    Varying,
    count_checks,
    parameter_types,
    parse_distribution,
    parse_varying,
)
from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.paths import user_path
from rffactory.core.registry import IMPAIRMENTS, SIGNALS
from rffactory.core.settings import Settings, as_mapping, blaming, fold, refuse_unknown, validate
from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.recipe.schema import Component, Noise, Recorded, Source, Step
from rffactory.recordings.choose import Choice
from rffactory.recordings.recording import Stated
from rffactory.signals.base import check_fits

MAX_LIST = 256
OWN = "impairments"
"""The key of a class's own."""


class Treatment(Settings):
    clean: bool = Field(True, description="Cut the bursts free of the receiver's DC, spurs and noise.")
    retune: bool | None = Field(None, description="Move each example to a random carrier. Default: as `clean`.")
    vectors: bool = Field(False, description="Cut it into windows end to end, and find bursts by their energy alone.")
    imported: bool = Field(False, description="Take the rows of a set that is already mixed, as they are.")


class _Weight(Settings):
    weight: float = Field(1.0, gt=0, le=1e9)


def as_list(data: object, key: Key) -> list[tuple[Any, Key]]:
    """Each item with its key. One item may stand alone, with no list round it."""
    if not isinstance(data, list):
        return [] if data is None else [(data, key)]
    if len(data) > MAX_LIST:
        raise SettingError(key, f"has {len(data)} entries, over the limit of {MAX_LIST}. List fewer.")
    return [(item, (*key, index)) for index, item in enumerate(data)]


def as_part(data: object, key: Key) -> dict[str, Any]:
    """A part's settings. A bare word is its kind."""
    return {"kind": data} if isinstance(data, str) else as_mapping(data, key)


def parse_component(data: dict[str, Any], key: Key, window: Window, beside: tuple[str, ...]) -> Component:
    source = _parse_source(data, key, window, (*beside, "gain_db"), is_noise=False)
    return Component(source, parse_distribution(data.get("gain_db", 0), Decibels, (*key, "gain_db")))


def parse_noises(data: object, key: Key, window: Window) -> tuple[Noise, ...]:
    if not (items := as_list(data, key)):
        raise SettingError(key, "is empty. List a source such as {kind: white}; for little noise, raise `snr_db`.")
    return tuple(parse_noise(as_part(item, at), at, window, ()) for item, at in items)


def parse_noise(data: dict[str, Any], key: Key, window: Window, beside: tuple[str, ...]) -> Noise:
    source = _parse_source(data, key, window, (*beside, "weight"), is_noise=True)
    return Noise(source, validate(_Weight, data, key, beside=data).weight)


def _parse_source(data: dict[str, Any], key: Key, window: Window, beside: tuple[str, ...], *, is_noise: bool) -> Source:
    selectors = ["simulate", "recordings", *(["kind"] if is_noise else [])]
    chosen = [name for name in selectors if name in data]
    if len(chosen) > 1:
        raise SettingError(key, f"has both `{chosen[0]}` and `{chosen[1]}`. Keep one.")
    if not chosen:
        choices = selectors if is_noise else [*selectors, "components", "background"]
        if first := next((name for name in data if name not in beside), None):
            raise SettingError((*key, first), f"no source is given: {no_such('source', first, choices)}")
        raise SettingError(key, f"no source is given. Add one of {', '.join(choices)}.")
    [selector] = chosen
    if selector == "recordings":
        return _parse_recorded(data, key, (*beside, selector), is_noise=is_noise)
    kind = SIGNALS.find(data[selector], (*key, selector))
    signal = parse_varying(kind, SIGNALS[kind].Params, data, key, (*beside, selector))
    _check_corners(signal, key, window)
    return signal


def _check_corners(signal: Varying, key: Key, window: Window) -> None:
    with blaming(key):
        count_checks(signal.n_corners)
        for corner in signal.corners():
            check_fits(SIGNALS[signal.kind].Params(**corner), window)


def override_signals(
    data: object, key: Key, classes: dict[str, tuple[Component, ...]], window: Window
) -> dict[str, tuple[Component, ...]]:
    """Give each parameter in `data` to every component that has one of that name."""
    given = as_mapping(data, key)
    valid: set[str] = set()

    def overridden(component: Component) -> Component:
        source = component.source
        types: dict[str, Any] = {"gain_db": Decibels}
        types |= parameter_types(SIGNALS[source.kind].Params) if isinstance(source, Varying) else {}
        valid.update(types)
        changed = component.with_parameters(
            {
                name: None if value is None else parse_distribution(value, types[name], (*key, name))
                for name, value in given.items()
                if name in types
            }
        )
        if isinstance(changed.source, Varying):
            _check_corners(changed.source, key, window)
        return changed

    distinct = {id(one): one for components in classes.values() for one in components}  # overlaps share theirs
    changed = {identity: overridden(one) for identity, one in distinct.items()}
    refuse_unknown(given, valid, key)
    return {label: tuple(changed[id(one)] for one in components) for label, components in classes.items()}


def _parse_recorded(data: dict[str, Any], key: Key, beside: tuple[str, ...], *, is_noise: bool) -> Recorded:
    patterns = [item for item, _ in as_list(data["recordings"], (*key, "recordings"))]
    if not patterns or not all(isinstance(pattern, str) and pattern.strip() for pattern in patterns):
        raise SettingError((*key, "recordings"), "must be a file, a folder or a glob, or a list of them.")
    with blaming((*key, "recordings")):
        for pattern in patterns:
            user_path(pattern)
    others = ("label", "time") if is_noise else (*Treatment.model_fields, *Choice.model_fields)
    stated, choice = validate(Stated, data, key, beside=(*beside, *others)), validate(Choice, data, key, beside=data)
    treatment = Treatment(clean=False) if is_noise else validate(Treatment, data, key, beside=data)
    if treatment.imported and not choice.label:
        raise SettingError(key, "an imported class needs the `label` that its rows have.")
    clean = treatment.clean and not (treatment.imported or treatment.vectors)
    retune = clean if treatment.retune is None else treatment.retune
    return Recorded(tuple(patterns), stated, clean, retune, treatment.vectors, choice, is_noise, treatment.imported)


def parse_impairments(data: object, key: Key, window: Window, preset: str | None = None) -> tuple[Step, ...]:
    """The list at `key`, which is `channel`, `receiver` or a class's `impairments`, after a `preset`'s part of it."""
    section, steps = str(key[-1]), list[Step]()
    items = [(preset, (*key[:-1], "preset"))] * bool(preset) + as_list(data, key)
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
    if fold(given["kind"]) not in (kinds := IMPAIRMENTS.kinds()):
        raise SettingError((*key, "kind"), no_such("impairment", given["kind"], [*kinds, *PRESETS]))
    model = IMPAIRMENTS[kind := fold(given["kind"])].Params
    if section == OWN and model.fades:
        raise SettingError(key, f"{kind} would give this class SNRs of its own. Move it to the recipe's `channel`.")
    if not model.in_any_radio and (model.section == "receiver") != (section == "receiver"):
        why = ", where the boxes and the table follow it" if section == "receiver" else ""
        raise SettingError(key, f"{kind} belongs under `{model.section}`{why}. Move it there.")
    step = parse_varying(kind, model, given, key, ["kind"])
    with blaming(key):
        count_checks(step.n_corners)
        for corner in step.corners():
            model.model_construct(**corner).check(window, section)
    return step
