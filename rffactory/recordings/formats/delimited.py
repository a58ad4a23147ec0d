"""Rows of a CSV file, as spreadsheets and instruments export them."""

import csv
from pathlib import Path

DELIMITERS = (",", ";", "\t", "|")


def head(path: Path) -> list[str]:
    """The first lines, enough to tell what the file is. Bytes that are not UTF-8 are left for the reader to report."""
    with path.open(encoding="utf-8-sig", errors="ignore") as file:
        text = file.read(1 << 16)
    lines = text.replace("\0", "").split("\n")
    return (lines[:-1] if len(text) == 1 << 16 else lines)[:200]


def cells(line: str, delimiter: str) -> list[str]:
    """Stripped, and without the empty ones at the end. A space as `delimiter` stands for any run of blanks."""
    row = line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return trimmed(row)


def trimmed(row: list[str]) -> list[str]:
    row = [cell.strip() for cell in row]
    while row and not row[-1]:
        row.pop()
    return row
