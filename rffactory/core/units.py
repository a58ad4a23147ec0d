"""Quantities as radio people type them: `250 kHz`, `2.4 MS/s`, `250k`, `20 ms`, `-3 dB`, or a plain number."""

import numbers
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

_QUANTITY = re.compile(r"([+-]?(?:\d++\.?\d*+|\.\d++))(?:e([+-]?\d{1,9}))?\s*+(\D*)", re.IGNORECASE)


@dataclass(frozen=True)
class Unit:
    """A dimension: its spellings, in folded case, each with its power of ten."""

    example: str
    exponents: dict[str, int]

    def parse(self, value: object) -> float:
        if isinstance(value, numbers.Real) and not isinstance(value, int):  # an int may overflow, or be a bool
            return float(value)
        text = str(value).strip().replace("\N{MINUS SIGN}", "-")
        if isinstance(value, str) and "," in text:
            raise ValueError(f"the comma in {text!r} is ambiguous. Use a decimal point, and no thousands separator")
        match = _QUANTITY.fullmatch(text)
        if not match or (unit := match[3].casefold()) not in self.exponents:
            raise ValueError(f"cannot read {value!r}. Write a number with a unit, such as {self.example}")
        return float(f"{match[1]}e{int(match[2] or 0) + self.exponents[unit]}")


# Case is ignored, so `m` is mega here and milli below: nobody samples in millihertz or waits for megaseconds.
HERTZ = Unit(
    "250 kHz",
    {
        prefix + name: exponent
        for prefix, exponent in {"": 0, "k": 3, "m": 6, "g": 9}.items()
        for name in ("", "hz", "s/s", "sps", "sa/s", "bd", "baud", "sym/s")
    },
)
SECONDS = Unit("20 ms", {"": 0, "s": 0, "sec": 0, "ms": -3, "us": -6, "\N{GREEK SMALL LETTER MU}s": -6, "ns": -9})
DECIBELS = Unit("10 dB", {"": 0, "db": 0})

MIN_RATE, MAX_HERTZ = 1e-3, 1e12

Hertz = Annotated[float, Field(ge=-MAX_HERTZ, le=MAX_HERTZ), BeforeValidator(HERTZ.parse)]
Rate = Annotated[float, Field(ge=MIN_RATE, le=MAX_HERTZ), BeforeValidator(HERTZ.parse)]
Seconds = Annotated[float, Field(ge=0, le=1e6), BeforeValidator(SECONDS.parse)]
Duration = Annotated[float, Field(gt=0, le=1e6), BeforeValidator(SECONDS.parse)]
Decibels = Annotated[float, Field(ge=-200, le=200), BeforeValidator(DECIBELS.parse)]


def among(allowed: Collection[float], unit: str = "") -> AfterValidator:
    """For a quantity that a standard allows only some values of."""

    def check(value: float) -> float:
        if value not in allowed:
            given, *listed = (show(one, unit) if unit else f"{one:g}" for one in (value, *allowed))
            raise ValueError(f"{given} is not in the standard. Choose from {', '.join(listed)}")
        return value

    return AfterValidator(check)


def engineering(value: float) -> tuple[float, str]:
    """The power of 1000 to show `value` in, and its SI prefix."""
    scales = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, ""), (1e-3, "m"), (1e-6, "µ"), (1e-9, "n"))
    return next((pair for pair in scales if abs(value) >= pair[0]), (1.0, ""))


def show(value: float, unit: str) -> str:
    """`show(250e3, "Hz")` is `250 kHz`."""
    scale, prefix = engineering(value)
    return f"{value / scale:.4g} {prefix}{unit}"
