"""How a setting's value is written, both in words and as JSON Schema.

`form_of` reads that from a type. A key that is parsed by hand has the type `Annotated[Any, <its form>]`.
"""

import re
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Protocol, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator
from pydantic.fields import FieldInfo

from rffactory.core.registry import Registry
from rffactory.core.units import DECIBELS, HERTZ, SECONDS, Unit

Schema = dict[str, Any]
UNITS = {"Hz": HERTZ, "s": SECONDS, "dB": DECIBELS}
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class Definitions(Protocol):
    """Each method gives a reference to a schema that is defined once."""

    def add(self, name: str, schema: Schema) -> Schema: ...
    def drawn(self, value: Schema) -> Schema: ...
    def keys(self, model: type[BaseModel]) -> Schema: ...
    def settings_of(self, registry: Registry) -> Schema: ...


class Form:
    def words(self) -> str:
        return "anything"

    def schema(self, known: Definitions) -> Schema:
        return {}


@dataclass
class Plain(Form):
    name: str
    types: list[str]

    def words(self) -> str:
        return self.name

    def schema(self, known: Definitions) -> Schema:
        return {"type": self.types}


@dataclass
class Number(Form):
    unit: str
    """One of `UNITS`, `integer` or `number`."""
    bounds: dict[str, float] = field(default_factory=dict)

    def words(self) -> str:
        shown = {name: _figure(bound) for name, bound in self.bounds.items()}
        low = f"over {shown['gt']}" if "gt" in shown else shown.get("ge")
        high = f"under {shown['lt']}" if "lt" in shown else shown.get("le")
        if low and high:
            return f"{self.unit}, ±{high}" if low == f"-{high}" else f"{self.unit}, {low} to {high}"
        if low or high:
            return f"{self.unit}, {'from ' * ('ge' in shown)}{'up to ' * ('le' in shown)}{low or high}"
        return self.unit

    def schema(self, known: Definitions) -> Schema:
        number: Schema = {"type": "integer" if self.unit == "integer" else "number"}
        number |= {_BOUNDS[name]: bound for name, bound in self.bounds.items()}
        if self.unit not in UNITS:
            return number
        return {"anyOf": [number, known.add(self.unit, {"type": "string", "pattern": _pattern(UNITS[self.unit])})]}


@dataclass
class Among(Form):
    values: tuple[Any, ...]

    def words(self) -> str:
        return either([f"`{value}`" if isinstance(value, str) else str(value) for value in self.values])

    def schema(self, known: Definitions) -> Schema:
        return {"enum": list(self.values)}


@dataclass
class Kind(Form):
    """The name of a registered part."""

    registry: Registry
    others: tuple[str, ...] = ()

    def words(self) -> str:
        noun = self.registry.noun
        return either([f"[{noun} kind](#{noun}s)", *(f"`{other}`" for other in self.others)])

    def schema(self, known: Definitions) -> Schema:
        return known.add(f"{self.registry.noun}_kind", {"enum": [*self.registry.kinds(), *self.others]})


@dataclass
class SettingsOf(Form):
    """Settings of any kind in a registry."""

    registry: Registry

    def words(self) -> str:
        return f"[{self.registry.noun} settings](#{self.registry.noun}s)"

    def schema(self, known: Definitions) -> Schema:
        return known.settings_of(self.registry)


@dataclass
class Keys(Form):
    model: type[BaseModel]
    title: str = ""
    """Of its table in the reference, if the model has none of its own."""

    def words(self) -> str:
        if title := self.title or self.model.model_config.get("title"):
            return f"[{title}](#{anchor(title)})"
        return "{" + "; ".join(f"`{name}`: {form_of(own).words()}" for name, own in fields_of(self.model).items()) + "}"

    def schema(self, known: Definitions) -> Schema:
        return known.keys(self.model)


class Either(Form):
    def __init__(self, *forms: Any) -> None:
        self.forms = [form_of(form) for form in forms]

    def words(self) -> str:
        return "; or ".join(form.words() for form in self.forms)

    def schema(self, known: Definitions) -> Schema:
        return {"anyOf": [form.schema(known) for form in self.forms]}


class _Holding(Form):
    def __init__(self, item: Any) -> None:
        self.item = form_of(item)


class ListOf(_Holding):
    def __init__(self, item: Any, length: int | None = None) -> None:
        super().__init__(item)
        self.length = length

    def words(self) -> str:
        return f"list of {self.length}: {self.item.words()}" if self.length else f"list of {self.item.words()}"

    def schema(self, known: Definitions) -> Schema:
        length = {"minItems": self.length, "maxItems": self.length} if self.length else {}
        return {"type": "array", "items": self.item.schema(known), **length}


class OneOrMore(_Holding):
    def words(self) -> str:
        return f"{self.item.words()}; or a list"

    def schema(self, known: Definitions) -> Schema:
        item = self.item.schema(known)
        return {"if": {"type": "array"}, "then": {"items": item}, "else": item}


class Bounds(_Holding):
    def words(self) -> str:
        return f"[least, most] or {{min, max}}: {self.item.words()}"

    def schema(self, known: Definitions) -> Schema:
        bound = known.add("bound", or_null(self.item.schema(known)))
        ends = dict.fromkeys(("min", "max", "from", "to"), bound)
        return closed(ends) | {"type": ["array", "object"], "items": bound, "minItems": 2, "maxItems": 2}


class Named(_Holding):
    """Entries under names of the user's choice."""

    def words(self) -> str:
        return f"{{name: {self.item.words()}}}"

    def schema(self, known: Definitions) -> Schema:
        return {"type": "object", "additionalProperties": or_null(self.item.schema(known))}


class Drawn(_Holding):
    def words(self) -> str:
        return f"{self.item.words()}; or a distribution"

    def schema(self, known: Definitions) -> Schema:
        return known.drawn(self.item.schema(known))


def form_of(hint: Any, metadata: tuple[Any, ...] = ()) -> Form:
    """Of a type or a model's field. `None` is left out, since any key may be `null`."""
    origin, arguments = get_origin(hint), get_args(hint)
    if isinstance(hint, FieldInfo):
        return form_of(hint.annotation, (*hint.metadata, *metadata))
    if origin is Annotated:
        nested = (one.metadata if isinstance(one, FieldInfo) else [one] for one in arguments[1:])
        return form_of(arguments[0], (*(one for own in nested for one in own), *metadata))
    if stated := next((one for one in (hint, *metadata) if isinstance(one, Form)), None):
        return stated
    if origin in (Union, UnionType):
        forms = [form_of(one, metadata) for one in arguments if one is not NoneType]
        return Either(*forms) if len(forms) > 1 else forms[0]
    if origin is Literal:
        return Among(arguments)
    if origin is dict:
        return Named(arguments[1])
    if origin in (list, tuple):
        return _sequence(origin, arguments, metadata)
    if hint in (int, float):
        return _number(hint, metadata)
    if isinstance(hint, type) and issubclass(hint, BaseModel):
        return Keys(hint)
    # An editor takes a folder called 007 for a number.
    return {bool: Plain("boolean", ["boolean"]), str: Plain("text", ["string", "number"])}.get(hint, Form())


def _sequence(origin: type, arguments: tuple[Any, ...], metadata: tuple[Any, ...]) -> Form:
    """One with a validator of its own has a second spelling: a lone item, or named bounds."""
    respelt = any(isinstance(one, BeforeValidator) for one in metadata)
    if origin is list or arguments[-1] is ...:
        return OneOrMore(arguments[0]) if respelt else ListOf(arguments[0])
    item = arguments[0] if all(one == arguments[0] for one in arguments) else Any
    return Bounds(item) if respelt and len(arguments) == 2 else ListOf(item, len(arguments))


def _number(hint: type, metadata: tuple[Any, ...]) -> Number:
    parsers = [one.func for one in metadata if isinstance(one, BeforeValidator)]
    plain = "integer" if hint is int else "number"
    number = Number(next((name for name, unit in UNITS.items() if unit.parse in parsers), plain))
    for tightest, names in ((max, ("gt", "ge")), (min, ("lt", "le"))):
        bounds = [(name, getattr(one, name)) for name in names for one in metadata if hasattr(one, name)]
        number.bounds.update([tightest(bounds, key=lambda bound: bound[1])] if bounds else [])
    return number


def fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """By the names that a recipe uses."""
    return {own.alias or name: own for name, own in model.model_fields.items()}


def summary_of(part: Any) -> str:
    return (part.__doc__ or "").strip().partition("\n")[0]


def closed(properties: dict[str, Any]) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def or_null(schema: Schema) -> Schema:
    return {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}


def either(names: list[str], joint: str = "or") -> str:
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else names[0]


def anchor(heading: str) -> str:
    return heading.lower().replace(" ", "-")


def _figure(value: float) -> str:
    if value and not 1e-3 <= abs(value) < 1e6 and float(short := f"{value:.0e}") == value:
        return re.sub(r"e\+?(-?)0*", r"e\1", short)
    return f"{value:,.0f}" if value == int(value) else f"{value:g}"


def _pattern(unit: Unit) -> str:
    """JSON Schema has no flag for ignoring case."""
    names = "|".join(filter(None, unit.exponents))
    names = re.sub(r"[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", names)
    names = names.replace("\N{GREEK SMALL LETTER MU}", "[\N{GREEK SMALL LETTER MU}\N{MICRO SIGN}]")
    return f"^[-+\N{MINUS SIGN}]?[0-9.]+([eE][-+]?[0-9]+)? *({names})?$"
