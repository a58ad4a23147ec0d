"""Parsing sources: the components of a class, and noise."""

from typing import Any

from rffactory.core.distributions import Varying, count_checks, parameter_types, parse_distribution, parse_varying
from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.paths import user_path
from rffactory.core.registry import SIGNALS
from rffactory.core.settings import as_mapping, blaming, refuse_unknown, validate
from rffactory.core.units import Decibels
from rffactory.core.window import Window
from rffactory.recipe.keys import RECORDED_NOISE, ComponentKeys, NoiseKeys, SourceKeys, Treatment, read_keys
from rffactory.recipe.schema import Component, Noise, Recorded, Source
from rffactory.recordings.choose import Choice
from rffactory.recordings.recording import Stated
from rffactory.signals.base import check_fits

MAX_LIST = 256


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
    return Component(
        source, parse_distribution(read_keys(ComponentKeys, data, key).gain_db, Decibels, (*key, "gain_db"))
    )


def parse_noises(data: object, key: Key, window: Window) -> tuple[Noise, ...]:
    if not (items := as_list(data, key)):
        raise SettingError(key, "is empty. List a source such as {kind: white}; for little noise, raise `snr_db`.")
    return tuple(parse_noise(as_part(item, at), at, window, ()) for item, at in items)


def parse_noise(data: dict[str, Any], key: Key, window: Window, beside: tuple[str, ...]) -> Noise:
    source = _parse_source(data, key, window, (*beside, "weight"), is_noise=True)
    return Noise(source, read_keys(NoiseKeys, data, key).weight)


def _parse_source(data: dict[str, Any], key: Key, window: Window, beside: tuple[str, ...], *, is_noise: bool) -> Source:
    selectors = [*SourceKeys.model_fields, *(["kind"] if is_noise else [])]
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
    others = RECORDED_NOISE if is_noise else (*Treatment.model_fields, *Choice.model_fields)
    stated, choice = validate(Stated, data, key, beside=(*beside, *others)), read_keys(Choice, data, key)
    treatment = Treatment(clean=False) if is_noise else read_keys(Treatment, data, key)
    if treatment.imported and not choice.label:
        raise SettingError(key, "an imported class needs the `label` that its rows have.")
    clean = treatment.clean and not (treatment.imported or treatment.vectors)
    retune = clean if treatment.retune is None else treatment.retune
    return Recorded(tuple(patterns), stated, clean, retune, treatment.vectors, choice, is_noise, treatment.imported)
