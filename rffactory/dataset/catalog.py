"""The recordings of a recipe: found, opened, identified and surveyed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError, raise_together
from rffactory.core.progress import progress
from rffactory.core.units import show
from rffactory.dsp.bursts import Survey
from rffactory.recipe.schema import Design, Recipe, Recorded
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.index import Entry, content_hash, identify, stamp, survey_cached
from rffactory.recordings.recording import Recording

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Like `map`, but perhaps on other processes."""


@dataclass(frozen=True)
class Located:
    """A file as it lies on this disk now."""

    name: str
    identity: str
    content: str
    stamp: list[int]
    recording: Recording


def open_sources(recipe: Recipe) -> dict[str, list[Recording]]:
    """Each recorded source's files, opened but not read. The faults of all of them are reported together."""
    opened: dict[str, list[Recording]] = {}
    problems = []
    for label, source in recipe.design.recorded():
        where = f"{recipe.file}: {'noise' if label is None else f'classes.{label}'}"
        try:
            paths = [path for pattern in source.patterns for path in find_captures(pattern, recipe.folder)]
        except InputError as error:
            problems.append(f"{where}: recordings: {error}")
            continue
        opened[source.key] = []
        alike: dict[str, list[str]] = {}
        for path in paths:
            try:
                opened[source.key].append(open_stated(path, source.stated))
            except InputError as error:
                name, _, cause = str(error).partition(": ")
                alike.setdefault(cause, []).append(name)
        for cause, names in alike.items():
            more = f" and {len(names) - 5} more" if len(names) > 5 else ""
            problems.append(f"{where}: {', '.join(names[:5])}{more}: {cause}")
    raise_together(problems)
    return opened


def locate_sources(recipe: Recipe, opened: dict[str, list[Recording]], cache: Path) -> dict[str, list[Located]]:
    """Each recorded source's files with the hashes of their content. A second copy of a file is left out."""
    located: dict[str, list[Located]] = {}
    sources = {source.key: source for _, source in recipe.design.recorded()}
    for key, recordings in opened.items():
        unique: dict[str, Located] = {}
        relative = not any(Path(pattern).expanduser().is_absolute() for pattern in sources[key].patterns)
        with progress("hashing", len(recordings)) as advance:
            for recording in recordings:
                content = content_hash(recording.path, cache)
                name = (recording.path.relative_to(recipe.folder) if relative else recording.path).as_posix()
                unique.setdefault(
                    content, Located(name, identify(recording, content), content, stamp(recording.path), recording)
                )
                advance("")
        located[key] = list(unique.values())
    return located


@dataclass(frozen=True)
class Catalog:
    files: dict[str, Entry]
    """By identity."""
    sources: dict[str, list[str]]
    """The identities of each recorded source's files."""

    def of(self, source: Recorded) -> dict[str, Entry]:
        if source.key not in self.sources:
            raise InputError(f"{', '.join(source.patterns)} is not in this dataset. Add it to the recipe's views.")
        return {identity: self.files[identity] for identity in self.sources[source.key]}

    def with_signal(self, source: Recorded) -> dict[str, Entry]:
        """The files of a class that hold its signal."""
        files = self.of(source)
        bursty = {
            identity: entry for identity, entry in files.items() if entry.survey.bursts and not entry.survey.steady
        }
        steady = {identity: entry for identity, entry in files.items() if entry.survey.steady}
        if not source.clean and 4 * len(bursty) < len(files):  # a signal that never stops, and a stray or two
            return {
                identity: replace(entry, survey=replace(entry.survey, bursts=[])) for identity, entry in files.items()
            }
        if 2 * len(bursty) >= len(files):
            return bursty
        # A file in which nothing comes and goes is idle, if what stands out in it is behind the others' bursts too.
        others = [entry.survey for entry in bursty.values()]
        own = {key for key, entry in steady.items() if not any(o.is_steady_at(entry.survey.bursts[0]) for o in others)}
        return {identity: entry for identity, entry in files.items() if identity in bursty or identity in own}

    def warnings(self, design: Design) -> list[str]:
        labels: dict[str, set[str]] = {}
        idle = []
        for label, source in design.recorded():
            used = self.with_signal(source) if label else self.of(source)
            idle += [entry.name for identity, entry in self.of(source).items() if identity not in used]
            if label in design.labels and len(design.classes[label].components) == 1:
                for entry in used.values():
                    labels.setdefault(entry.name, set()).add(label)
        shared = [f"{name} ({', '.join(sorted(own))})" for name, own in labels.items() if len(own) > 1]
        found = {"have no bursts, and are left out": idle, "are in several classes": shared}
        return [f"{len(names)} files {what}: {', '.join(names[:10])}" for what, names in found.items() if names]

    def save(self, folder: Path) -> None:
        files = {identity: entry.to_json() for identity, entry in self.files.items()}
        write_document(folder / "recordings.json", {"files": files, "sources": self.sources})

    @classmethod
    def load(cls, folder: Path | None) -> Self:
        """An empty catalog for a recipe with no recordings, and so no such stage."""
        data = read_document(folder / "recordings.json") if folder else {"files": {}, "sources": {}}
        return cls({identity: Entry.from_json(entry) for identity, entry in data["files"].items()}, data["sources"])


def make_catalog(design: Design, located: dict[str, list[Located]], cache: Path, mapper: Mapper) -> Catalog:
    files = list({file.identity: file for group in located.values() for file in group}.values())
    entries, problems = {}, []
    with progress("recordings", len(files)) as advance:
        for file, found in zip(files, mapper(partial(_survey, design=design, cache=cache), files), strict=True):
            if isinstance(found, InputError):
                problems.append(str(found))
            else:
                entries[file.identity] = Entry(
                    file.name, file.content, file.recording.sample_rate, len(file.recording), found
                )
            advance("")
    raise_together(problems)
    catalog = Catalog(entries, {key: [file.identity for file in group] for key, group in located.items()})
    raise_together([fault for label, source in design.recorded() if (fault := _fault(catalog, design, label, source))])
    return catalog


def _survey(file: Located, *, design: Design, cache: Path) -> Survey | InputError:
    return survey_cached(file.recording, file.identity, design.window, cache)


def _fault(catalog: Catalog, design: Design, label: str | None, source: Recorded) -> str | None:
    if label is None:
        return None
    if not (files := catalog.with_signal(source)):
        return (
            f"classes.{label}: nothing stands out of the noise in {', '.join(source.patterns)}. Check the datatype. "
            "If the signal fills the band and never stops, write `clean: false`; if it is noise, `background: true`."
        )
    low, high = design.window.band
    for entry in files.values():
        main = max(entry.survey.bursts, key=lambda burst: burst.energy, default=None)
        if main and (width := main.core * entry.sample_rate) > high - low:
            return (
                f"classes.{label}: the signal in {entry.name} is {show(width, 'Hz')} wide, but an example holds only "
                f"{show(high - low, 'Hz')}. Raise the recipe's `sample_rate`."
            )
    return None
