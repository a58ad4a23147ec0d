"""The files behind a recipe's recorded sources: found, opened and identified."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rffactory.core.errors import InputError, no_such, raise_together
from rffactory.core.fingerprint import fingerprint
from rffactory.core.progress import progress
from rffactory.core.settings import validate
from rffactory.recipe.schema import Design, Recipe, Recorded
from rffactory.recordings.annotations import alone, same_label
from rffactory.recordings.crop import cropped
from rffactory.recordings.entry import Entry
from rffactory.recordings.faults import merge_alike
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.index import content_hash, faults_within, hash_files, identify, stamp
from rffactory.recordings.recording import Annotation, Recording, Stated
from rffactory.recordings.table import is_table, read_table


@dataclass(frozen=True)
class Opened:
    """A file as one source uses it."""

    name: str
    stated: Stated
    columns: dict[str, str]
    recording: Recording
    notes: list[Annotation] | None
    """The annotations that the source is, if it is labelled by them."""
    rows: list[tuple[Any, ...]]


@dataclass(frozen=True)
class Located:
    identity: str
    file: Opened
    entry: Entry
    """All but what a survey finds."""


def open_for(design: Design, path: Path, stated: Stated) -> Recording:
    return cropped(open_stated(path, stated), design.crop, design.window.sample_rate)


def reopen(design: Design, known: dict[str, Any], entry: Entry) -> Recording:
    """A file that a build has used, as `Layout.files` knows it, if it still has the same samples."""
    if not (path := Path(known["path"])).exists():
        raise InputError(f"{path}: these samples are rendered from it, but it is gone. Restore it, or build again.")
    recording = open_for(design, path, validate(Stated, known["stated"]))
    content = entry.content if stamp(recording) == known["stamp"] else hash_files(recording)
    if identify(recording, content) != entry.samples:
        raise InputError(f"{path}: these samples are rendered from it, but it has changed. Build the recipe again.")
    return recording


def open_sources(recipe: Recipe, *, thorough: bool = True) -> dict[str, list[Opened]]:
    """Each recorded source's files, opened but not read. The faults of all of them are reported together."""
    opener, problems = _Opener(recipe), []
    opened: dict[str, list[Opened]] = {}
    for label, source in recipe.design.recorded():
        try:
            opened[source.key] = opener.files_of(source)
        except InputError as error:
            problems.append(f"{recipe.file}: {'noise' if label is None else f'classes.{label}'}: recordings: {error}")
    if thorough and (problems or opener.faults):
        # The build will not start, so look now for the faults that it would have found next.
        opener.faults += faults_within(filter(None, opener.recordings.values()))
    raise_together(problems + merge_alike(opener.faults))
    _check_columns(recipe, [file for files in opened.values() for file in files])
    return opened


class _Opener:
    """Opens each file once, however many classes it serves."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.design = recipe, recipe.design
        self.recordings: dict[tuple[Path, Stated], Recording | None] = {}
        self.faults: list[str] = []
        self._captures, self._table = cache(find_captures), cache(read_table)

    def files_of(self, source: Recorded) -> list[Opened]:
        files, labels, faulty, wanted = list[Opened](), set[str](), False, source.choice.label
        for path, stated, columns, listed in self._named(source):
            labels |= {listed} if listed else set()
            if wanted and listed is not None and not same_label(listed, wanted):
                continue
            if not (recording := self._open(path, stated, source)):
                faulty = True
                continue
            notes, rows = None, []
            if recording.rows and wanted:
                labels.update(np.unique(recording.rows.labels).tolist() if not files else ())
                rows = recording.rows.of_class(wanted)
            elif wanted and listed is None:
                labels.update(note.label for note in recording.annotations if note.label)
                notes = [note for note in recording.annotations if same_label(note.label, wanted)]
                if source.is_noise and notes:
                    notes = alone(notes, [note for note in recording.annotations if not same_label(note.label, wanted)])
            if notes or rows or not (wanted and listed is None):
                relative = not any(Path(pattern).expanduser().is_absolute() for pattern in source.patterns)
                inside = relative and path.is_relative_to(self.recipe.folder)
                name = (path.relative_to(self.recipe.folder) if inside else path).as_posix()
                by_folder = {"folder": name.rpartition("/")[0]} if "folder" in self.design.grouping.columns else {}
                files.append(Opened(name, stated, by_folder | columns, recording, notes, rows))
        if not files and not faulty:
            busy = f"{wanted!r} is never on alone, and a background is taken over the whole band. Mark a quiet time."
            cause = busy if any(same_label(one, wanted or "") for one in labels) else no_such("label", wanted, labels)
            raise InputError(f"in {', '.join(source.patterns)}, {cause}")
        return files

    def _named(self, source: Recorded) -> Iterator[tuple[Path, Stated, dict[str, str], str | None]]:
        """Each file, with its columns and label if a table lists it."""
        for pattern in source.patterns:
            named = self.recipe.folder / Path(pattern).expanduser()
            if named.is_file() and is_table(named):
                for row in self._table(named):
                    yield row.path, source.stated.over(row.stated), row.columns, row.label
            else:
                yield from ((path, source.stated, {}, None) for path in self._captures(pattern, self.recipe.folder))

    def _open(self, path: Path, stated: Stated, source: Recorded) -> Recording | None:
        if (path, stated) not in self.recordings:
            self.recordings[path, stated] = None
            try:
                self.recordings[path, stated] = self._checked(open_for(self.design, path, stated), source)
            except InputError as error:
                self.faults.append(str(error))
        return self.recordings[path, stated]

    def _checked(self, recording: Recording, source: Recorded) -> Recording:
        rows, window = recording.rows, self.design.window
        if bool(rows) != source.imported:
            raise InputError(
                f"{recording.named}: it is {'' if rows else 'not '}a set of rows that are already mixed and labelled. "
                + ("Name it under `labels`, which imports its classes." if rows else "Take out `imported`.")
            )
        if rows and (rows.length, recording.sample_rate) != (window.length, window.sample_rate):
            raise InputError(
                f"{recording.named}: its rows are imported as they are. "
                f"Give the recipe `length: {rows.length}` and `sample_rate: {recording.sample_rate:.12g}`."
            )
        return recording


def _check_columns(recipe: Recipe, files: list[Opened]) -> None:
    known = {name for file in files for name in file.columns}
    for name in recipe.design.grouping.columns:
        if name not in known:
            hint = no_such("column", name, {*known, "folder"})
            raise InputError(f"{recipe.file}: `split` and `group_by` read the CSV of labels, in which {hint}")


def locate_sources(opened: dict[str, list[Opened]], cache_folder: Path) -> dict[str, list[Located]]:
    """Each recorded source's files with the hashes of their content. A second copy of a file is left out."""
    located: dict[str, list[Located]] = {}
    for key, files in opened.items():
        unique: dict[str, Located] = {}
        with progress("hashing", len(files)) as advance:
            for file in files:
                recording = file.recording
                samples = identify(recording, content := content_hash(recording, cache_folder))
                entry = Entry(
                    file.name, content, samples, recording.sample_rate, len(recording), file.columns, rows=file.rows
                )
                identity = fingerprint(key, samples, file.notes, file.rows, file.columns)
                unique.setdefault(content, Located(identity, file, entry))
                advance("")
        located[key] = list(unique.values())
    return located
