"""The recordings of a recipe, surveyed, with the bursts that each class takes from them."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError, raise_together
from rffactory.core.progress import Mapper, map_with_progress
from rffactory.core.units import show
from rffactory.dataset.sources import Located
from rffactory.dsp.bursts import Survey
from rffactory.dsp.emitters import is_faint
from rffactory.dsp.traffic import Traffic, traffic_in
from rffactory.recipe.schema import Design, Recorded
from rffactory.recordings.annotations import annotated
from rffactory.recordings.choose import LIKE_BACKGROUND, OUT_OF_BOUNDS, REASONS, Choice, choose, within_time
from rffactory.recordings.consensus import agreed, width_of
from rffactory.recordings.entry import Entry
from rffactory.recordings.faults import merge_alike
from rffactory.recordings.index import survey_cached

_Wanted = tuple[str, bool]
"""A survey: of which samples, and whether only of their vectors."""


@dataclass(frozen=True)
class Catalog:
    files: dict[str, Entry]
    """By identity, of which a file has one for each source that uses it."""
    sources: dict[str, list[str]]
    """The identities of each recorded source's files."""
    traffic: list[Traffic]
    """The kinds of burst in the background's and the noise's files."""

    def of(self, source: Recorded) -> dict[str, Entry]:
        if source.key not in self.sources:
            raise InputError(f"{', '.join(source.patterns)} is not in this dataset. Add it to the recipe's views.")
        return {identity: self.files[identity] for identity in self.sources[source.key]}

    def in_use(self, source: Recorded) -> dict[str, Entry]:
        """All the files of a noise or a set, and those of a class that hold its signal."""
        files = self.of(source)
        if source.is_noise or source.imported or source.vectors:
            return files
        bursty = {
            identity: entry for identity, entry in files.items() if entry.survey.bursts and not entry.survey.steady
        }
        clear = {key: one for key, one in bursty.items() if not all(is_faint(b, one.survey) for b in one.survey.bursts)}
        if 2 * len(clear) >= len(bursty) and not source.choice.label:  # a faint trace in an idle file is not the class
            bursty = clear
        steady = {identity: entry for identity, entry in files.items() if entry.survey.steady}
        if not source.clean and 4 * len(clear) < len(files):  # a signal that never stops, and a stray or two
            return {
                identity: replace(entry, survey=replace(entry.survey, bursts=[])) for identity, entry in files.items()
            }
        if 2 * len(bursty) >= len(files):
            return bursty
        # A file in which nothing comes and goes is idle, if what stands out in it is behind the others' bursts too.
        others = [entry.survey for entry in bursty.values()]
        own = {key for key, entry in steady.items() if not any(o.is_steady_at(entry.survey.bursts[0]) for o in others)}
        return {identity: entry for identity, entry in files.items() if identity in bursty or identity in own}

    def counts(self, design: Design) -> dict[str, dict[str, float]]:
        """For each class that is cut from recordings: what it has, and what was dropped."""
        table: dict[str, dict[str, float]] = {}
        for label, source in design.recorded():
            used = self.in_use(source)
            for identity, entry in self.of(source).items() if label and not source.imported else ():
                idle, windows = entry.idle_windows(design.window.length_at(entry.sample_rate))
                own = {
                    "files": 1,
                    "seconds": entry.n_samples / entry.sample_rate,
                    "bursts": len(used[identity].survey.bursts) if identity in used else 0,
                    "windows": windows,
                    "idle_windows": windows if identity not in used else idle if used[identity].survey.bursts else 0,
                } | {reason: len(entry.dropped.get(reason, ())) for reason in REASONS}
                before = table.get(str(label), {})
                table[str(label)] = {name: before.get(name, 0) + value for name, value in own.items()}
        return table

    def warnings(self, design: Design) -> list[str]:
        labels: dict[str, dict[str, str]] = {}
        idle = []
        for label, source in design.recorded():
            used = self.in_use(source)
            idle += [entry.name for identity, entry in self.of(source).items() if identity not in used]
            whole_files = source.choice == Choice()
            if label in design.labels and len(design.classes[label].components) == 1 and whole_files:
                for entry in used.values():
                    labels.setdefault(entry.content, {})[label] = entry.name
        shared = [f"{min(own.values())} ({', '.join(own)})" for own in labels.values() if len(own) > 1]
        found = {"have no bursts of their class, and are left out": idle, "are in several classes": shared}
        return [f"{len(names)} files {what}: {', '.join(names[:10])}" for what, names in found.items() if names] + [
            f"{label}: {own[LIKE_BACKGROUND]:,} bursts like the background's are dropped, and {own['bursts']:,} kept"
            for label, own in self.counts(design).items()
            if own[LIKE_BACKGROUND]
        ]

    def save(self, folder: Path) -> None:
        files = {identity: entry.to_json() for identity, entry in self.files.items()}
        write_document(folder / "recordings.json", vars(self) | {"files": files}, indent=None)

    @classmethod
    def load(cls, folder: Path | None) -> Self:
        """An empty catalog for a recipe with no recordings, and so no such stage."""
        if not folder:
            return cls({}, {}, [])
        data = read_document(folder / "recordings.json")
        files = {identity: Entry.from_json(entry) for identity, entry in data["files"].items()}
        return cls(files, data["sources"], [Traffic(*kind) for kind in data["traffic"]])


def make_catalog(design: Design, located: dict[str, list[Located]], cache: Path, mapper: Mapper) -> Catalog:
    sources = {source.key: source for _, source in design.recorded()}
    files = {_wanted(one, sources[key]): one for key, group in located.items() for one in group if not one.file.rows}
    surveys = _surveys(design, files, cache, mapper)
    entries: dict[str, Entry] = {}
    traffic: list[Traffic] = []
    noises: list[Entry] = []
    for key, source in sorted(sources.items(), key=lambda pair: not pair[1].is_noise):
        own = [_chosen(one, source, surveys, traffic) for one in located[key]]
        if source.is_noise:
            noises += own
            traffic += [kind for entry in own for kind in traffic_in(entry.survey, entry.sample_rate)]
        elif not (source.imported or source.vectors or any(one.file.notes for one in located[key])):
            own = agreed(own, noises if source.choice.drop_background else [], design.window.width)
        entries |= {one.identity: entry for one, entry in zip(located[key], own, strict=True)}
    catalog = Catalog(entries, {key: [one.identity for one in group] for key, group in located.items()}, traffic)
    raise_together([fault for label, source in design.recorded() if (fault := _fault(catalog, design, label, source))])
    return catalog


def _wanted(one: Located, source: Recorded) -> _Wanted:
    return one.entry.samples, source.vectors and not source.is_noise


def _surveys(design: Design, files: dict[_Wanted, Located], cache: Path, mapper: Mapper) -> dict[_Wanted, Survey]:
    found = map_with_progress("recordings", mapper, partial(_survey, design, cache), files.items())
    raise_together(merge_alike(list(dict.fromkeys(str(one) for one in found if isinstance(one, InputError)))))
    return {wanted: one for wanted, one in zip(files, found, strict=True) if isinstance(one, Survey)}


def _survey(design: Design, cache: Path, file: tuple[_Wanted, Located]) -> Survey | InputError:
    (samples, vectors), one = file
    return survey_cached(one.file.recording, samples, design.window, cache, vectors=vectors)


def _chosen(one: Located, source: Recorded, surveys: dict[_Wanted, Survey], traffic: list[Traffic]) -> Entry:
    if source.imported:
        return one.entry
    found, recording, notes = surveys[_wanted(one, source)], one.file.recording, one.file.notes
    if source.is_noise:
        return replace(one.entry, survey=within_time(found, source.choice, recording, notes))
    if source.vectors:
        return replace(one.entry, survey=within_time(found, source.choice, recording))
    if notes:
        own, dropped = annotated(found, recording, source.choice, notes)
    else:
        own, dropped = choose(found, recording, source.choice, traffic)
    return replace(one.entry, survey=own, dropped=dropped)


def _fault(catalog: Catalog, design: Design, label: str | None, source: Recorded) -> str | None:
    if label is None:
        return None
    files, named = catalog.in_use(source), ", ".join(source.patterns)
    if source.imported:
        held, asked = sum(len(entry.rows) for entry in files.values()), design.classes[label].count
        too_few = f"classes.{label}: {named} has only {held:,} different rows of it. Lower `examples`."
        return too_few if held < asked else None
    dropped = {why: [b for one in catalog.of(source).values() for b in one.dropped.get(why, ())] for why in REASONS}
    clear = any(not is_faint(burst, one.survey) for one in files.values() for burst in one.survey.bursts)
    if dropped[LIKE_BACKGROUND] and not clear:
        return (
            f"classes.{label}: every clear burst in {named} is like those recorded as background or noise. "
            "Record those again with this transmitter off, or give the class `drop_background: false`."
        )
    if not files and dropped[OUT_OF_BOUNDS]:
        return f"classes.{label}: no burst in {named} is within its bounds. `rffactory inspect FILE` lists the bursts."
    if not files:
        return (
            f"classes.{label}: nothing stands out of the noise in {named}. Check the datatype. "
            "If the signal fills the band and never stops, write `clean: false`; if it is noise, `background: true`."
        )
    for entry in files.values():
        if (width := width_of(entry)) > design.window.width:
            return (
                f"classes.{label}: the signal in {entry.name} is {show(width, 'Hz')} wide, but an example holds only "
                f"{show(design.window.width, 'Hz')}. Raise the recipe's `sample_rate`; or if that is other traffic, "
                "bound the class's `bandwidth`."
            )
    return None
