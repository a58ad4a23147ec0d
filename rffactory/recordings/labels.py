"""Finding the classes in a user's files."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from rffactory.core.errors import InputError, raise_together
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.recording import Recording, Stated
from rffactory.recordings.table import is_table, read_table

Origin = Literal["folders", "annotations", "csv", "set", "names"]
_BACKGROUND = re.compile(
    r"(.*[\W_])?(backgrounds?|bg|ambient|idle|empty|nothing)([\W\d_].*)?|none|no.?signal|noise(.?only|.?floor|[\W\d_]*)"
)
# A number, date, frequency or rate, and all that follows it.
_TAKE = re.compile(r"([ _.-]+(\d|take|run|rec\b)|\d+$).*", re.IGNORECASE)


@dataclass(frozen=True)
class Found:
    """A class. With no `patterns` of its own, it is what has its label in all the files."""

    patterns: list[str] = field(default_factory=list)
    rows: int = 0


@dataclass(frozen=True)
class Labels:
    origin: Origin
    classes: dict[str, Found]
    snrs: list[float] = field(default_factory=list)
    length: int | None = None
    """Of a row, in a set that is already mixed."""


def is_background(name: str) -> bool:
    return bool(_BACKGROUND.fullmatch(name.casefold()))


def find_labels(pattern: str, folder: Path, stated: Stated, origin: Origin | None) -> Labels:
    """`pattern` is a CSV, or else a file, folder or glob of captures, relative to `folder`."""
    named = folder / Path(pattern).expanduser()
    if origin == "csv" or (origin is None and named.is_file() and is_table(named)):
        return Labels("csv", {listed.label: Found() for listed in read_table(named) if listed.label})
    paths = find_captures(pattern, folder)
    below = {path: path.relative_to(named).parts for path in paths} if named.is_dir() else {}
    folders = sorted({parts[0] for parts in below.values() if len(parts) > 1})
    if origin == "folders" or (origin is None and len(folders) > 1):
        if (loose := [parts[0] for parts in below.values() if len(parts) == 1]) or not folders:
            cause = f"has {loose[0]} outside its folders" if folders else "has no folders of captures"
            raise InputError(f"{named} {cause}. Put each capture in a folder named for its class.")
        return Labels("folders", {name: Found([str(Path(pattern, name))]) for name in folders})
    if origin != "names":
        opened = open_all([(path, stated) for path in paths])
        if origin == "set" or (origin is None and opened[0].rows):
            return _of_sets(opened)
        labels = {" ".join(note.label.casefold().split()): note.label for one in opened for note in one.annotations}
        if labels.keys() - {""}:
            return Labels("annotations", {label.strip(): Found() for key, label in sorted(labels.items()) if key})
        if origin:
            raise InputError(f"{named} has no annotation with a label. Give each a core:label, or use folders.")
    return _of_names({Path(pattern, *below[path]) if below else path.relative_to(folder): path for path in paths})


def over(stated: Stated, listed: Stated) -> Stated:
    """A recipe's or a command's own values win over a table's."""
    return listed.model_copy(update=stated.model_dump(exclude_none=True))


def open_all(files: list[tuple[Path, Stated]]) -> list[Recording]:
    opened, problems = [], []
    for path, stated in files:
        try:
            opened.append(open_stated(path, stated))
        except InputError as error:
            problems.append(str(error))
    raise_together(alike_together(problems))
    return opened


def alike_together(problems: list[str]) -> list[str]:
    """Faults of the form `file: cause`, with one line for each cause."""
    names: dict[str, list[str]] = {}
    for name, _, cause in (problem.partition(": ") for problem in dict.fromkeys(problems)):
        names.setdefault(cause, []).append(name)
    return [
        f"{', '.join(own[:10])}{f' and {len(own) - 10} more' if len(own) > 10 else ''}: {cause}"
        for cause, own in names.items()
    ]


def _of_sets(opened: list[Recording]) -> Labels:
    counts, snrs = Counter[str](), set[float]()
    for recording in opened:
        if not (rows := recording.rows):
            raise InputError(f"{recording.named}: it is not a set of labelled rows, as the others are. Move it away.")
        labels, sizes = np.unique(rows.labels, return_counts=True)
        counts.update(dict(zip(labels.tolist(), sizes.tolist(), strict=True)))
        snrs.update(np.unique(rows.snr_db).tolist())
        length = rows.length
    return Labels("set", {label: Found(rows=count) for label, count in sorted(counts.items())}, sorted(snrs), length)


def _of_names(paths: dict[Path, Path]) -> Labels:
    """Each file is of the class that its name starts with; or, if that makes only one, a class of its own."""
    stems = {shown: path.stem for shown, path in paths.items()}
    starts = {shown: _TAKE.sub("", stem) or stem for shown, stem in stems.items()}
    named = {name for name in starts.values() if not is_background(name)}
    classes: dict[str, Found] = {}
    for shown, name in (starts if len(named) > 1 else stems).items():
        classes.setdefault(name, Found()).patterns.append(str(shown))
    return Labels("names", classes)
