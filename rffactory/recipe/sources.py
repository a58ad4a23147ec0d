"""Parsing classes, noise and impairments."""

from typing import Annotated, Any

from pydantic import Field

from rffactory.core.distributions import Varying, parse_distribution, parse_varying
from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.registry import IMPAIRMENTS, SIGNALS
from rffactory.core.settings import Settings, as_mapping, blaming, refuse_unknown, validate
from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.recipe.schema import ClassSpec, Component, Noise, Recorded, Source
from rffactory.recordings.recording import Stated
from rffactory.signals.base import check_fits

MAX_EXAMPLES = 10_000_000
MAX_LIST = 256

Count = Annotated[int, Field(ge=1, le=MAX_EXAMPLES)]


class Treatment(Settings):
    clean: bool = Field(True, description="Cut the bursts free of the receiver's DC, spurs and noise.")
    retune: bool | None = Field(None, description="Move each example to a random carrier. Default: as `clean`.")


class _Class(Settings):
    background: bool = False
    examples: Count | None = None


class _Weight(Settings):
    weight: float = Field(1.0, gt=0)


def as_list(data: object, key: Key) -> list[tuple[Any, Key]]:
    """Each item with its key. One item may stand alone, with no list round it."""
    if not isinstance(data, list):
        return [] if data is None else [(data, key)]
    if len(data) > MAX_LIST:
        raise SettingError(key, f"has {len(data)} entries, over the limit of {MAX_LIST}.")
    return [(item, (*key, index)) for index, item in enumerate(data)]


def as_part(data: object, key: Key) -> dict[str, Any]:
    """A part's settings. A bare word is its kind."""
    return {"kind": data} if isinstance(data, str) else as_mapping(data, key)


def parse_class(data: object, key: Key, window: Window, count: int) -> tuple[ClassSpec, tuple[Noise, ...]]:
    """A class, and the noise that it brings: a background's recordings are heard behind every class."""
    given = as_mapping(data, key)
    own = validate(_Class, given, key, beside=given)
    beside = ("background", "examples")
    count = own.examples or count
    if own.background and "recordings" in given:
        return ClassSpec((), count), (_parse_noise(given, key, window, beside),)
    if own.background:
        refuse_unknown(given, (*beside, "recordings"), key)
        return ClassSpec((), count), ()
    if "components" not in given:
        return ClassSpec((_parse_component(given, key, window, beside),), count), ()
    refuse_unknown(given, (*beside, "components"), key)
    items = as_list(given["components"], (*key, "components"))
    if not items:
        raise SettingError((*key, "components"), "is empty. List the signals, or write `background: true`.")
    return ClassSpec(tuple(_parse_component(as_mapping(item, at), at, window, ()) for item, at in items), count), ()


def _parse_component(data: dict[str, Any], key: Key, window: Window, beside: tuple[str, ...]) -> Component:
    source = _parse_source(data, key, window, (*beside, "gain_db"), is_noise=False)
    return Component(source, parse_distribution(data.get("gain_db", 0), Decibels, (*key, "gain_db")))


def parse_noises(data: object, key: Key, window: Window) -> tuple[Noise, ...]:
    if not (items := as_list(data, key)):
        raise SettingError(key, "is empty. List a source such as {kind: white}; for little noise, raise `snr_db`.")
    return tuple(_parse_noise(as_part(item, at), at, window, ()) for item, at in items)


def _parse_noise(data: dict[str, Any], key: Key, window: Window, beside: tuple[str, ...]) -> Noise:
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
    with blaming(key):
        for corner in signal.corners():
            check_fits(SIGNALS[kind].Params(**corner), window)
    return signal


def _parse_recorded(data: dict[str, Any], key: Key, beside: tuple[str, ...], *, is_noise: bool) -> Recorded:
    patterns = [item for item, _ in as_list(data["recordings"], (*key, "recordings"))]
    if not patterns or not all(isinstance(pattern, str) and pattern.strip() for pattern in patterns):
        raise SettingError((*key, "recordings"), "must be a file, a folder or a glob, or a list of them.")
    stated = validate(Stated, data, key, beside=beside if is_noise else (*beside, *Treatment.model_fields))
    treatment = Treatment(clean=False) if is_noise else validate(Treatment, data, key, beside=data)
    retune = treatment.clean if treatment.retune is None else treatment.retune
    return Recorded(tuple(patterns), stated, treatment.clean, retune)


def parse_impairments(data: object, key: Key) -> tuple[Varying, ...]:
    steps = []
    for item, at in as_list(data, key):
        given = as_part(item, at)
        if "kind" not in given:
            raise SettingError(at, f"needs a `kind`: one of {', '.join(IMPAIRMENTS.kinds())}.")
        kind = IMPAIRMENTS.find(given["kind"], (*at, "kind"))
        model = IMPAIRMENTS[kind].Params
        if model.section != key[-1]:
            raise SettingError(at, f"{kind} belongs under `{model.section}`. Move it there.")
        steps.append(parse_varying(kind, model, given, at, ["kind"]))
    return tuple(steps)
