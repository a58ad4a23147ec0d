"""Whether each class was recorded on more than one day, and in more than one place."""

import re

from rffactory.audit.evidence import Evidence
from rffactory.audit.finding import Finding
from rffactory.recordings.entry import Entry

_COLUMNS = {
    "day": re.compile(r"(^|_)(day|date|datetime|timestamp|session)($|_)"),
    "place": re.compile(r"(^|_)(place|location|site|room|building|environment)($|_)"),
}
_DATE = re.compile(r"(?<!\d)(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-2]\d|3[01])(?!\d)")
_LIMIT = "the score cannot tell the transmitter from its surroundings"


def varied_surroundings(evidence: Evidence) -> Finding:
    dataset = evidence.dataset
    files: dict[str, list[tuple[Entry, str]]] = {}
    for label, source in dataset.design.recorded():
        if label in dataset.classes and not source.imported:
            for identity, entry in dataset.catalog.in_use(source).items():
                files.setdefault(label, []).append((entry, dataset.layout.files[identity]["day"]))
    fewest, lone = {}, []
    for what in _COLUMNS:
        values = [{_value(entry, day, what) for entry, day in own} for own in files.values()]
        if values and all(None not in own for own in values):
            fewest[what] = min(map(len, values))
            lone += [what] * (max(map(len, values)) == 1)
    if files and all(len({entry.content for entry, _ in own}) == 1 for own in files.values()):
        lone = lone or ["recording"]
    if lone:
        fix = "Record again on another day and in another place, and test on those."
        return Finding("warning", f"Each class comes from one {' and one '.join(lone)}, so {_LIMIT}. {fix}", fewest)
    if not fewest:
        fix = "Give a CSV of labels a `day` or a `place` column."
        return Finding("inconclusive", f"The files give no day or place. If each class has just one, {_LIMIT}. {fix}")
    if min(fewest.values()) == 1:
        what = min(fewest, key=lambda what: fewest[what])
        return Finding("warning", f"Some classes come from one {what}, and for those {_LIMIT}. Record more.", fewest)
    spans = " and ".join(f"{count} {what}s" for what, count in fewest.items())
    return Finding("passed", f"Every recorded class comes from at least {spans}.", fewest)


def _value(entry: Entry, day: str, what: str) -> str | None:
    """From the CSV of labels; or for a day, from the file's own metadata or its path."""
    cells = [cell for name, cell in entry.columns.items() if cell and _COLUMNS[what].search(name)]
    if what == "day" and (date := _DATE.search(" ".join(cells) or f"{day} {entry.name}")):
        return "-".join(date.groups())
    return " ".join(cells).casefold() or None
