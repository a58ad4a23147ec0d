"""A CSV that lists captures, with a label and whatever else is known of each."""

import csv
import os
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rffactory.core.errors import InputError, raise_together
from rffactory.core.settings import fold, validate
from rffactory.core.units import HERTZ
from rffactory.recordings.faults import reading
from rffactory.recordings.formats.delimited import DELIMITERS, HEAD_LINES, cells, head, numbered_rows, plain_quantity
from rffactory.recordings.formats.loaded import check_size
from rffactory.recordings.formats.spellings import CENTRE_NAMES, RATE_NAMES, squeeze
from rffactory.recordings.recording import Stated

# Best first: beside `label`, a `device` column is one more fact about the file.
_FILES = ["filepath", "path", "file", "filename", "files", "relativepath", "iqfile", "datafile", "capturefile"]
_FILES += ["recordingfile", "recording", "capture", "recordings", "captures", "fname"]
_LABELS = ["label", "labels", "class", "classname", "classlabel", "category", "target", "device", "emitter"]
_LABELS += ["transmitter", "signal", "signaltype", "modulation", "protocol"]
_ANY_LABEL = re.compile("|".join(_LABELS))
_STATED = dict.fromkeys(RATE_NAMES, "sample_rate") | dict.fromkeys(CENTRE_NAMES, "center_frequency")
_STATED |= dict.fromkeys(("datatype", "dtype", "sampleformat", "iqformat"), "datatype") | {"variable": "variable"}
_STATED |= {"center": "center_frequency", "centre": "center_frequency"}
_UNITS = {squeeze(unit): unit for unit in HERTZ.exponents if unit.endswith(("hz", "s/s", "sps", "sa/s"))}
_UNKNOWN = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "?"}


@dataclass(frozen=True)
class Listed:
    path: Path
    label: str
    stated: Stated
    columns: dict[str, str]
    """The other columns, by their folded names."""


@dataclass(frozen=True)
class _Header:
    width: int
    file: int
    label: int
    stated: dict[str, tuple[int, str]]
    """Each setting's column, and the unit in its heading."""
    others: dict[str, int]


def is_table(path: Path) -> bool:
    """Whether `path` is a CSV whose header has a file column and a label column."""
    try:
        return path.suffix.lower() in (".csv", ".tsv") and _find_header(head(path, errors="ignore")) is not None
    except (OSError, csv.Error):
        return False


def read_table(path: Path) -> list[Listed]:
    """One entry for each file. All bad rows are reported together."""
    with reading(path, "a CSV"):
        check_size(path, path.stat().st_size, "as several smaller tables")
        lines = path.read_text("utf-8-sig").split("\n")
        if not (found := _find_header(lines[:HEAD_LINES])):
            raise InputError(
                f"{path}: no line names a file column and a label column. Begin it with the line `file,label`."
            )
        above, delimiter = found
        rows = numbered_rows(path, lines, above, delimiter)
    header = _read_header(f"{path}: line {above + 1}", rows[0][1])
    folder, spellings, problems = _Folder(path.parent), dict[str, str](), []
    listed: dict[str, tuple[int, Listed]] = {}
    for line, row in rows[1:]:
        if row == rows[0][1] or (row[0].startswith("#") and not os.path.lexists(folder.path / row[0])):
            continue
        try:
            entry = _read_row(row, header, delimiter, folder, spellings)
        except ValueError as error:
            problems.append(f"{path}: line {line}: {str(error).rstrip('.')}.")
            continue
        first, earlier = listed.setdefault(os.path.realpath(entry.path), (line, entry))
        if earlier.label != entry.label:
            cause = f"is labelled {entry.label!r} here and {earlier.label!r} on line {first}"
            problems.append(f"{path}: line {line}: {row[header.file]} {cause}. Keep one of them.")
        elif (earlier.stated, earlier.columns) != (entry.stated, entry.columns):
            cause = f"is on line {first} too, with other values"
            problems.append(f"{path}: line {line}: {row[header.file]} {cause}. Keep one of them.")
    raise_together(problems)
    if not listed:
        raise InputError(f"{path}: it lists no files. Add a line for each capture below the header.")
    return [entry for _, entry in listed.values()]


def _find_header(lines: list[str]) -> tuple[int, str] | None:
    """How many lines stand above the header, and the delimiter."""
    for index, line in enumerate(lines):
        for delimiter in DELIMITERS if _ANY_LABEL.search(squeeze(line)) else ():  # quickly past lines of samples
            names = set(map(squeeze, cells(line, delimiter)))
            if names.intersection(_FILES) and names.intersection(_LABELS):
                return index, delimiter
    return None


def _read_header(place: str, names: list[str]) -> _Header:
    keys = [squeeze(name) for name in names]
    file, label = (next(keys.index(key) for key in choice if key in keys) for choice in (_FILES, _LABELS))
    stated: dict[str, tuple[int, str]] = {}
    others: dict[str, int] = {}
    seen: dict[str, str] = {}
    for index, (name, key) in enumerate(zip(names, keys, strict=True)):
        if not name:
            continue
        setting, unit = _setting(key)
        if (meaning := setting or fold(name)) in seen:
            raise InputError(f"{place}: the columns {seen[meaning]!r} and {name!r} mean the same. Keep one.")
        seen[meaning] = name
        if setting:
            stated[setting] = index, unit
        elif index not in (file, label):
            others[fold(name)] = index
    return _Header(len(names), file, label, stated, others)


def _setting(key: str) -> tuple[str | None, str]:
    """The setting that a heading such as `sampleratemhz` stands for, and its unit."""
    for name, setting in _STATED.items():
        if key.startswith(name) and ((rest := key[len(name) :].removeprefix("in")) in _UNITS or key == name):
            return setting, _UNITS.get(rest, "")
    return None, ""


def _read_row(row: list[str], header: _Header, delimiter: str, folder: "_Folder", spellings: dict[str, str]) -> Listed:
    if len(row) > header.width:
        raise InputError(
            f"it has {len(row)} cells, but the header has {header.width}. "
            f"Name every column, and put quotes around a value that contains {delimiter!r}."
        )
    row = row + [""] * (header.width - len(row))
    if not row[header.file]:
        raise InputError("it names no file. Add the file, or remove the line.")
    given = {}
    for setting, (index, unit) in header.stated.items():
        if (cell := row[index]).lower() not in _UNKNOWN:
            is_quantity = setting in ("sample_rate", "center_frequency")
            given[setting] = plain_quantity(cell, unit, delimiter) if is_quantity else cell
    label = " ".join(unicodedata.normalize("NFC", row[header.label]).split())
    label = spellings.setdefault(unicodedata.normalize("NFKC", label).casefold().replace(" ", "").rstrip("."), label)
    columns = {name: row[index] for name, index in header.others.items()}
    return Listed(folder.find(row[header.file]), label, validate(Stated, given), columns)


class _Folder:
    """Finds listed files. The tree is walked only if one is not where it is said to be."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def find(self, cell: str) -> Path:
        written = cell.replace("\\", "/")
        direct = self.path / os.path.expanduser(written)  # noqa: PTH111 (Path's raises on a name such as ~1.cu8)
        if os.path.lexists(direct):
            return direct
        # The whole path must match, since captures' names repeat from folder to folder.
        wanted = _parts(Path(written))
        matches = [path for path in self._below.get(wanted[-1], []) if _parts(path)[-len(wanted) :] == wanted]
        if len(matches) > 1:
            some = ", ".join(str(path.relative_to(self.path)) for path in sorted(matches)[:3])
            raise InputError(f"{len(matches)} files are called {cell} ({some}). Give its folder too.")
        if not matches:
            raise InputError(f"there is no file {cell}. Give its path from {self.path}, or remove the line.")
        return matches[0]

    @cached_property
    def _below(self) -> dict[str, list[Path]]:
        below = defaultdict(list)
        for parent, folders, names in os.walk(self.path):
            folders[:] = [name for name in folders if not name.startswith(".") and name != "__MACOSX"]
            for name in names:
                below[_parts(Path(name))[0]].append(Path(parent, name))
        return below


def _parts(path: Path) -> list[str]:
    """As Windows and macOS compare names, where the list may have been made."""
    return [unicodedata.normalize("NFC", part).casefold() for part in path.parts]
