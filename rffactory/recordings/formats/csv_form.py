"""How a CSV of samples is laid out: its delimiter, decimal mark and headings, and where its numbers start."""

import re
from typing import NamedTuple

from rffactory.recordings.formats.delimited import cells
from rffactory.recordings.formats.spellings import IQ_NAMES, squeeze

NUMBER = re.compile(r"[+-]?((\d++[.,]?\d*+|[.,]\d++)(e[+-]?\d++)?|nan|inf)", re.IGNORECASE)


class Form(NamedTuple):
    above: int
    """How many lines stand above the numbers."""
    delimiter: str
    decimal: str
    width: int
    names: tuple[str, ...]
    n_rows: int
    """Of those that were looked at."""


def find_form(lines: list[str]) -> Form | None:
    """By a header that names I and Q, or else by the way to split that finds the most numbers."""
    forms = []
    for delimiter in (",", ";", "\t", " "):
        rows = [(number, row) for number, line in enumerate(lines) if (row := cells(line, delimiter))]
        numeric = [(number, row) for number, row in rows if all(map(NUMBER.fullmatch, row))]
        # A comma is a decimal mark only beside another delimiter.
        comma = delimiter != "," and any("," in cell and NUMBER.fullmatch(cell) for _, row in rows for cell in row)
        decimal = "," if comma else "."
        for number in sorted(dict(rows).keys() - dict(numeric).keys()):
            names = tuple(cells(lines[number].lstrip("#% "), delimiter))
            if iq_columns(names) and (delimiter != " " or any(len(row) == len(names) for _, row in numeric)):
                return Form(number + 1, delimiter, decimal, len(names), names, len(rows))
        if not numeric:
            continue
        widths = [len(row) for _, row in numeric]
        width = max(set(widths), key=lambda one: (widths.count(one), one))
        # The samples begin after the last line of words above their first full row, even if with a faulty row.
        full = next(number for number, row in numeric if len(row) == width)
        words = [number for number, row in rows if number < full and not _is_data(row)]
        above = next(number for number, _ in rows if not words or number > words[-1])
        names = _names(lines[words[-1]], delimiter, width) if words else ()
        forms.append(Form(above, delimiter, decimal, width, names, widths.count(width)))
    return max(forms, key=lambda form: (form.n_rows * form.width, form.decimal == "."), default=None)


def _is_data(row: list[str]) -> bool:
    """Sound or not. A setting such as `Sample rate,250000` is not data."""
    first = next(cell for cell in row if cell)
    spoilt = re.search(r"\d\W\d|^#[A-Z]|^n/?a$", first, re.IGNORECASE) and NUMBER.fullmatch(row[-1])
    return bool(NUMBER.fullmatch(first) or spoilt)


def _names(line: str, delimiter: str, width: int) -> tuple[str, ...]:
    """The headings, if `line` has one for each column. A title has fewer, and a setting has a number."""
    names = cells(line.lstrip("#% "), delimiter)
    return tuple(names) if len(names) == width and not any(map(NUMBER.fullmatch, names)) else ()


def iq_columns(names: tuple[str, ...]) -> list[int]:
    keys = [squeeze(re.sub(r"[(\[].*", "", name)) for name in names]
    return next(([keys.index(i), keys.index(q)] for i, q in IQ_NAMES if i in keys and q in keys), [])
