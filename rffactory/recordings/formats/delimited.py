"""Rows and numbers of a CSV file, as spreadsheets and instruments export them."""

import csv
import io
import re
from pathlib import Path

from rffactory.core.errors import InputError

DELIMITERS = (",", ";", "\t", "|")
HEAD_LINES, _HEAD_CHARACTERS = 200, 1 << 16


def head(path: Path, errors: str = "strict") -> list[str]:
    """The first whole lines, enough to tell what the file is."""
    with path.open(encoding="utf-8-sig", errors=errors) as file:
        text = file.read(_HEAD_CHARACTERS)
    lines = text.split("\n")
    return (lines[:-1] if len(text) == _HEAD_CHARACTERS else lines)[:HEAD_LINES]


def cells(line: str, delimiter: str) -> list[str]:
    """Stripped, and without the empty ones at the end. A space as `delimiter` stands for any run of blanks."""
    row = line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return _trimmed(row)


def _trimmed(row: list[str]) -> list[str]:
    row = [cell.strip() for cell in row]
    while row and not row[-1]:
        row.pop()
    return row


def numbered_rows(path: Path, lines: list[str], above: int, delimiter: str) -> list[tuple[int, list[str]]]:
    """The rows that are not empty, from `lines[above]` on, each with its line number."""
    text = "\n".join(lines[above:])
    # A quote that is never closed would swallow every later row, and so the marker too.
    reader = csv.reader(io.StringIO(f"{text}\nend"), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], above + 1
    for row in reader:
        rows.append((line, _trimmed(row)))
        line = above + reader.line_num + 1
    if rows[-1][1] != ["end"]:
        raise InputError(f"{path}: line {rows[-1][0]}: a quotation mark is never closed. Close it, or remove it.")
    return [(line, row) for line, row in rows[:-1] if row]


def plain_quantity(cell: str, unit: str, delimiter: str) -> str:
    """`cell` with a decimal point, no thousands separators, and the heading's unit unless it has its own."""
    match = re.fullmatch(r"(\d[\d.,'’\s]*+)(.*)", cell)  # noqa: RUF001 (Swiss spreadsheets group digits so)
    if not match:
        return cell
    number, rest = re.sub(r"[^\d.,]", "", match[1]), match[2]
    if not re.sub(r"^[eE][+-]?\d+", "", rest):
        rest += unit
    if grouped := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*(?:(?!\1)[.,](\d+))?", number):
        if grouped[2] or grouped[3]:
            return f"{number.replace(grouped[1], '').replace(',', '.')}{rest}"
        if grouped[1] == "," or (delimiter == ";" and rest.lower() in ("", "hz", "s/s", "sps")):
            whole, decimal = number.replace(grouped[1], ""), f"{float(number.replace(',', '.')):g}"
            raise InputError(f"{cell!r} may be {whole} or {decimal}. Write it as one of those.")
    return (number.replace(",", ".") if number.count(",") == 1 else number) + rest
