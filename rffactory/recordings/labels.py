"""Finding the classes in a user's files."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from rffactory.core.errors import InputError
from rffactory.core.paths import user_path
from rffactory.recordings.annotations import plain_label
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.formats.digital_rf import PROPERTIES
from rffactory.recordings.recording import Recording, Stated
from rffactory.recordings.table import is_table, read_table
from rffactory.recordings.together import open_all

Origin = Literal["folders", "annotations", "csv", "set", "names"]
_QUIET = r"noise|idle|empty|nothing|none|no.?signal"
_BACKGROUND = re.compile(
    rf"(.*[\W_])?(backgrounds?|bg|ambient)([\W\d_].*)?|({_QUIET})(.?(only|floor|band|room|air))?[\W\d_]*"
)
# Words of a name that count, date or tune a recording, and do not name its class.
_TAKE = re.compile(
    r"\d.*|(g|gfile|take|run|rec|day|session)\d*|(mon|tues|wednes|thurs|fri|satur|sun)day", re.IGNORECASE
)
FEW_FILES = 3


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
    named = folder / user_path(pattern)
    if origin == "csv" or (origin is None and named.is_file() and is_table(named)):
        return Labels("csv", {listed.label: Found() for listed in read_table(named) if listed.label})
    paths = find_captures(pattern, folder)
    below = {path: path.relative_to(named).parts for path in paths} if named.is_dir() else {}
    folders = sorted({parts[0] for parts in below.values() if len(parts) > 1})
    if origin == "folders" or (origin is None and len(folders) > 1 and not _annotated_alike(below, stated)):
        if (loose := [parts[0] for parts in below.values() if len(parts) == 1]) or not folders:
            cause = f"has {loose[0]} outside its folders" if folders else "has no folders of captures"
            raise InputError(f"{named} {cause}. Put each capture in a folder named for its class.")
        return _of_folders(pattern, list(below.values()))
    if origin != "names":
        opened = open_all([(path, stated) for path in paths])
        if origin == "set" or (origin is None and opened[0].rows):
            return _of_sets(opened)
        if labels := _annotation_labels(opened):
            return Labels("annotations", {label: Found() for label in labels})
        if origin:
            raise InputError(f"{named} has no annotation with a label. Give each a core:label, or use folders.")
    shown = [Path(pattern, *below[path]) if below else Path(os.path.relpath(path, folder)) for path in paths]
    return _of_names(shown, paths[0].resolve().parent.name)


def _annotation_labels(opened: list[Recording]) -> list[str]:
    labels = {plain_label(note.label): note.label.strip() for one in opened for note in one.annotations}
    return [label for key, label in sorted(labels.items()) if key]


def _annotated_alike(below: dict[Path, tuple[str, ...]], stated: Stated) -> bool:
    """Whether two folders have several labels in common, so that the folders are only sittings."""
    sigmf: dict[str, list[Recording]] = {}
    for path, parts in below.items():
        if "sigmf" in path.suffix.lower():
            with suppress(InputError):  # it is reported with the other faults, once the classes are known
                sigmf.setdefault(parts[0], []).append(open_stated(path, stated))
    seen = Counter(label for own in sigmf.values() for label in _annotation_labels(own))
    return sum(count > 1 for count in seen.values()) > 1


def _of_folders(pattern: str, below: list[tuple[str, ...]]) -> Labels:
    """The top folders are the classes, unless they are days or sittings with the same folders in each."""
    pairs = {parts[:2] for parts in below if len(parts) > 2}
    tops, inner = {parts[0] for parts in below}, Counter(name for _, name in pairs)
    nested = all(len(parts) > 2 for parts in below) and max(inner.values()) > 1 and len(inner) > 1
    if nested and not any(map(_class_in, tops)) and all(map(_class_in, inner)):
        return Labels("folders", _grouped((name, Path(pattern, top, name)) for top, name in sorted(pairs)))
    return Labels("folders", _grouped((top, Path(pattern, top)) for top in sorted(tops)))


def _grouped(named: Iterable[tuple[str, Path]]) -> dict[str, Found]:
    """Backgrounds are one class, since nothing could tell them apart."""
    classes: dict[str, Found] = {}
    for name, path in named:
        name = next(filter(is_background, classes), name) if is_background(name) else name
        classes.setdefault(name, Found()).patterns.append(str(path))
    return dict(sorted(classes.items()))


def _class_in(name: str) -> str:
    """The first words of a name that do not count, date or tune it; less a short number at their end."""
    parts, kept = re.split(r"([ _.-]+)", name), list[str]()
    for gap, word in zip(["", *parts[1::2]], parts[::2], strict=True):
        if not _TAKE.fullmatch(word):
            kept.append(gap + word)
        elif kept:
            break
    return re.sub(r"(?<!\d)\d{1,2}$", "", "".join(kept).strip(" _.-"))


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


def _of_names(paths: list[Path], folder_name: str) -> Labels:
    """A file's name gives its class. If that makes just one class of a very few files, each is a class of its own."""
    stems = [path.parent.name if path.name == PROPERTIES else path.stem for path in paths]
    names = [_class_in(stem) or folder_name for stem in stems]
    if len(set(names)) == 1 and len(paths) <= FEW_FILES and all(map(_class_in, stems)):
        names = stems
    classes = _grouped(zip(names, paths, strict=True))
    for name, own in classes.items():
        own.patterns[:] = _as_glob(name, own.patterns, paths)
    return Labels("names", classes)


def _as_glob(name: str, files: list[str], paths: list[Path]) -> list[str]:
    """One glob for a class's `files`, to keep the recipe short, if one takes just those of all the `paths`."""
    first = Path(files[0])
    by_name = str(Path(glob.escape(str(first.parent)), f"*{glob.escape(name)}*"))
    by_start = glob.escape(os.path.commonprefix(files)) + "*" + first.suffix  # noqa: RUF071
    for pattern in (by_start, by_name) if len(files) > 1 else ():
        if [str(path) for path in paths if path.match(pattern)] == files:
            return [pattern]
    return files
