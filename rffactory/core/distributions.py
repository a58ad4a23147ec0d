"""A parameter in a recipe is a value or a distribution. Every distribution is bounded, so it can be checked whole."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import product
from statistics import NormalDist
from typing import Annotated, Any

from numpy.random import Generator
from pydantic import ConfigDict, TypeAdapter

from rffactory.core.errors import Key, SettingError, no_such
from rffactory.core.settings import Settings, as_mapping, blaming, refuse_unknown

LISTS = ("choice", "grid")
TOGETHER = "one_of"
MAX_STEPS = 10_000
MAX_CHECKS = 250_000
NORMAL_SIGMAS = 3  # at which a normal distribution is cut off
_NORMAL = NormalDist()
_TAIL = _NORMAL.cdf(-NORMAL_SIGMAS)
_checks_left = ContextVar("checks_left", default=math.inf)


@contextmanager
def limiting_checks() -> Iterator[None]:
    """A few words can stand for a vast number of steps or corners. Within this, they are limited in all."""
    token = _checks_left.set(MAX_CHECKS)
    try:
        yield
    finally:
        _checks_left.reset(token)


def count_checks(count: int) -> None:
    if count > _checks_left.get():
        raise ValueError(
            f"this makes over {MAX_CHECKS:,} steps of ranges and combinations of extremes to check, the limit. "
            "Vary fewer settings at once, or use {uniform: [low, high]} for a long range"
        )
    _checks_left.set(_checks_left.get() - count)


@dataclass(frozen=True)
class Distribution:
    """`values` are the options of a `choice` (a plain value is a choice of one) or a `grid`, or else two bounds."""

    shape: str
    values: tuple[Any, ...]

    def draw(self, rng: Generator) -> Any:
        """Every shape takes exactly one random number, so a change to one setting leaves the others' draws alone."""
        share, values = rng.random(), self.values
        if self.shape in LISTS:
            return values[int(share * len(values))]
        low, high = values
        if self.shape == "uniform":
            return low + int(share * (high - low + 1)) if isinstance(low, int) else low + share * (high - low)
        if self.shape == "loguniform":
            value = low * (high / low) ** share
        else:
            sigmas = _NORMAL.inv_cdf(_TAIL + share * (1 - 2 * _TAIL))
            value = (low + high) / 2 + sigmas * (high - low) / (2 * NORMAL_SIGMAS)
        return round(value) if isinstance(low, int) else value

    def extremes(self) -> list[Any]:
        if all(isinstance(value, int | float) for value in self.values):
            return list(dict.fromkeys([min(self.values), max(self.values)]))
        return list(self.values)

    def slack(self, value: float) -> tuple[float, float]:
        """How far `value` can move down and up, and stay as likely."""
        return (self.values[0] - value, self.values[1] - value) if self.shape == "uniform" else (0.0, 0.0)


def fixed(value: Any) -> Distribution:
    return Distribution("choice", (value,))


def parse_distribution(data: object, annotation: Any, key: Key) -> Distribution:
    """Read a value, a list, `{from, to, step}` or `{<shape>: [...]}` whose values are of type `annotation`."""
    parse = _parser(annotation)
    with blaming(key):
        if isinstance(data, list):
            data = {"choice": data}
        if not isinstance(data, Mapping):
            return fixed(parse(data))
        given = as_mapping(data, key)
        if given.keys() & {"from", "to", "step"}:
            refuse_unknown(given, ("from", "to", "step"), key)
            return Distribution("choice", _steps(given, parse))
        if len(given) != 1:
            raise ValueError("give one distribution, such as {uniform: [1, 2]} or {choice: [1, 2, 5]}")
        [(shape, arguments)] = given.items()
        if shape not in (shapes := (*LISTS, "uniform", "loguniform", "normal")):
            raise ValueError(no_such("distribution", shape, shapes))
        if not isinstance(arguments, list) or not arguments:
            raise ValueError(f"{shape} takes a list, such as {{{shape}: [1, 2]}}")
        values = tuple(map(parse, arguments))
        return Distribution(shape, values if shape in LISTS else _bounds(shape, values, parse))


@cache
def _parser(annotation: Any) -> Callable[[Any], Any]:
    return TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False)).validate_python


def _steps(given: dict[str, Any], parse: Callable[[Any], Any]) -> tuple[Any, ...]:
    if len(given) != 3:
        raise ValueError("a range needs all of from, to and step")
    first, last, step = (parse(given[name]) for name in ("from", "to", "step"))
    if not all(isinstance(value, int | float) for value in (first, last, step)) or step <= 0 or last < first:
        raise ValueError("a range runs upwards, in numbers: make `to` at least `from`, and `step` more than 0")
    if (last - first) / step > MAX_STEPS:
        raise ValueError(f"this range has over {MAX_STEPS:,} steps. Use {{uniform: [low, high]}}")
    count = math.floor((last - first) / step + 1e-9) + 1
    count_checks(count)
    return tuple(parse(float(f"{round(first + index * step, 15):.12g}")) for index in range(count))


def _bounds(shape: str, values: tuple[Any, ...], parse: Callable[[Any], Any]) -> tuple[Any, Any]:
    if len(values) != 2 or not all(isinstance(value, int | float) for value in values):
        raise ValueError(f"{shape} takes two numbers: {'[mean, deviation]' if shape == 'normal' else '[low, high]'}")
    low, high = values
    if shape == "normal":
        low, high = (parse(values[0] + sign * NORMAL_SIGMAS * abs(values[1])) for sign in (-1, 1))
    if low > high:
        raise ValueError(f"the bounds are the wrong way round: {low:g} is above {high:g}. Swap them")
    if shape == "loguniform" and low <= 0:
        raise ValueError("loguniform needs bounds above 0")
    for eighths in range(1, 8):  # fails for a setting that has only some values
        parse(low + type(low)((high - low) / 8 * eighths))
    return low, high


@dataclass(frozen=True)
class Varying:
    """A signal or impairment, with a distribution for each parameter that the recipe gives."""

    kind: str
    parameters: dict[str, Distribution]

    def draw(self, rng: Generator) -> dict[str, Any]:
        values = {name: distribution.draw(rng) for name, distribution in self.parameters.items()}
        if together := values.pop(TOGETHER, None):
            return {name: distribution.draw(rng) for name, distribution in together.items()} | values
        return values

    def values_of(self, name: str, default: Any) -> tuple[Any, ...]:
        """A parameter's options or bounds."""
        given = (value for entry in self._entries for value in entry.get(name, fixed(None)).values)
        return tuple(default if value is None else value for value in given)

    @property
    def n_corners(self) -> int:
        return sum(math.prod(len(one.extremes()) for one in entry.values()) for entry in self._entries)

    def corners(self) -> Iterator[dict[str, Any]]:
        """Every combination of the parameters' extremes."""
        for entry in self._entries:
            for values in product(*(distribution.extremes() for distribution in entry.values())):
                yield dict(zip(entry, values, strict=True))

    @property
    def _entries(self) -> list[dict[str, Distribution]]:
        """The parameters with each entry of `one_of`, which fills in whatever has no value of its own."""
        own = dict(self.parameters)
        return [entry | own for entry in own.pop(TOGETHER, fixed({})).values]


def parameter_types(model: type[Settings]) -> dict[str, Any]:
    return {
        name: Annotated[(field.annotation, *field.metadata)] if field.metadata else field.annotation
        for name, field in model.model_fields.items()
    }


def parse_varying(kind: str, model: type[Settings], data: dict[str, Any], key: Key, beside: Iterable[str]) -> Varying:
    refuse_unknown(data, [*model.model_fields, TOGETHER, *beside], key)
    types, parameters, entries = parameter_types(model), {}, [dict[str, Any]()]
    if data.get(TOGETHER) is not None:
        entries = _parse_together(data[TOGETHER], types, (*key, TOGETHER))
        parameters[TOGETHER] = Distribution("choice", tuple(entries))
    for name, field in model.model_fields.items():
        if data.get(name) is not None:
            parameters[name] = parse_distribution(data[name], types[name], (*key, name))
        elif field.is_required() and not all(name in entry for entry in entries):
            raise SettingError((*key, name), f"is required for {kind}. {field.description}")
    return Varying(kind, parameters)


def _parse_together(data: object, types: dict[str, Any], key: Key) -> list[dict[str, Any]]:
    if not isinstance(data, list) or not data:
        raise SettingError(key, "must be a list of settings that go together, such as [{a: 1, b: 2}, {a: 3, b: 4}].")
    entries = []
    for place, item in enumerate(data):
        given = as_mapping(item, (*key, place))
        refuse_unknown(given, types, (*key, place))
        entries.append({name: parse_distribution(one, types[name], (*key, place, name)) for name, one in given.items()})
    return entries
