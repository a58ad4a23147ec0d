"""Writing a first recipe for a folder of captures."""

import json
import math
import os
import re
from pathlib import Path
from typing import Any

from rffactory.core.errors import InputError, raise_together
from rffactory.core.progress import progress
from rffactory.core.units import engineering, show
from rffactory.dsp.traffic import Traffic, traffic_in
from rffactory.recipe.labels import class_name, class_settings
from rffactory.recordings.choose import LIKE_BACKGROUND, Choice, annotated, choose, same_label
from rffactory.recordings.describe import quick_survey
from rffactory.recordings.files import find_captures, open_stated
from rffactory.recordings.index import faults_within
from rffactory.recordings.labels import Labels, Origin, alike_together, find_labels, is_background, open_all, over
from rffactory.recordings.recording import Recording, Stated
from rffactory.recordings.sizing import USUAL_LENGTH, Needs, needs_of, rate_and_length
from rffactory.recordings.table import is_table, read_table

MOST_FILES, MOST_READ = 8, 2**26  # in each class
ORIGINS = {"folders": "folders", "annotations": "annotations", "csv": "CSV", "names": "files' names"}
KEPT_BYTES = 2**31
LEAST_SHORTENED = 128


def starter(given: Path, stated: Stated, origin: Origin | None, *, name: str, beside: Path) -> str:
    """The text of a recipe that will be saved in the folder `beside`."""
    tables = [path for path in sorted(given.iterdir()) if path.is_file() and is_table(path)] if given.is_dir() else []
    tables = tables if origin in (None, "csv") else []
    if len(tables) > 1:
        raise InputError(f"{given} has several tables of labels. Name one, as in `rffactory init {tables[0]}`.")
    pattern = os.path.relpath((tables[0] if tables else given).resolve(), beside.resolve())
    pattern = str((beside / pattern).resolve()) if pattern.startswith("../../../") else pattern
    labels = find_labels(pattern, beside, stated, origin)
    shared = {key: _quantity(value) if key == "sample_rate" else value for key, value in stated if value is not None}
    lines = [
        "# Paths are relative to this file. `rffactory plan` checks it, and `rffactory run` builds it.",
        f"name: {name}",
    ]
    if labels.origin == "set":
        rate = open_stated(find_captures(pattern, beside)[0], stated).sample_rate
        lines += [f"sample_rate: {_quantity(rate)}", "# The rows are imported as they are, with their labels and SNRs."]
        lines += [f"labels: {_flow({'recordings': pattern} | shared)}", "examples_per_class: 2000  # without this, all"]
        return "\n".join(lines) + "\n"

    files = _files(labels, pattern, beside, stated)
    needs, unseen = _needs(files, by_annotation=labels.origin == "annotations")
    rate, length = (
        rate_and_length(needs) if needs else (max(own[0].sample_rate for own in files.values()), USUAL_LENGTH)
    )
    for own in (files[label] for label in files if label in unseen or is_background(label)):
        # What is taken as it was recorded must fill a window in each split.
        while length > LEAST_SHORTENED and sum(len(one) / one.sample_rate // (length / rate) for one in own) < 3:
            length //= 2
    while length > LEAST_SHORTENED and any(own.count < 3 and length / rate > own.burst / 2 for own in needs):
        length //= 2  # with only a burst or two, each split gets a part of one
    span = f"the widest class spans {show(max(own.span for own in needs), 'Hz')}" if needs else "the captures' own"
    lines += [
        f"sample_rate: {_quantity(rate)}  # {span}",
        f"length: {length}  # {show(length / rate, 's')}",
        f"classes:  # from the {ORIGINS[labels.origin]}; `rffactory init --from` chooses otherwise",
    ]
    for label in labels.classes:
        settings = class_settings(label, pattern, labels) | shared | ({"clean": False} if label in unseen else {})
        note = "  # no bursts were found, so it is taken as it was recorded" * (label in unseen)
        note += "  # bursts like these are dropped from the other classes" * is_background(label)
        lines.append(f"  {_flow(class_name(label))}: {_flow(settings)}{note}")
    if not any(map(is_background, labels.classes)):
        lines.append("  background: {background: true}  # add `recordings:` of the band with your transmitters off")
    lines += ["examples_per_class: 400", "snr_db: {from: -10, to: 20, step: 2}  # of the noise that is added"]
    if 8 * length * 400 * (len(labels.classes) + 1) > KEPT_BYTES / 2:
        lines.append("mixed: {keep: false}  # to save disk")
    if labels.origin == "csv" and (columns := list(read_table(beside / pattern)[0].columns)):
        lines.append(f"# group_by: {_flow(columns[0])}  # files that agree in this column stay in one split")
    return "\n".join(lines) + "\n"


def _files(labels: Labels, pattern: str, beside: Path, stated: Stated) -> dict[str, list[Recording]]:
    """All are opened, so that a fault shows now; a few of each class's are returned."""
    named: dict[str, list[tuple[Path, Stated]]] = {label: [] for label in labels.classes}
    for row in read_table(beside / pattern) if labels.origin == "csv" else ():
        named.get(row.label, []).append((row.path, over(stated, row.stated)))
    for label, found in labels.classes.items() if labels.origin != "csv" else ():
        named[label] = [(path, stated) for own in found.patterns or [pattern] for path in find_captures(own, beside)]
    every = list(dict.fromkeys(pair for own in named.values() for pair in own))
    opened = dict(zip(every, open_all(every), strict=True))
    files = {label: [opened[pair] for pair in own] for label, own in named.items()}
    if labels.origin == "annotations":
        files = {label: [one for one in own if _notes(one, label)] for label, own in files.items()}
    return {label: own[:: math.ceil(len(own) / MOST_FILES)] for label, own in files.items()}


def _notes(recording: Recording, label: str) -> list[Any]:
    return [note for note in recording.annotations if same_label(note.label, label)]


def _needs(files: dict[str, list[Recording]], *, by_annotation: bool) -> tuple[list[Needs], list[str]]:
    """Those of the classes in which bursts are found, and the names of the others."""
    needs, unseen, traffic = [], [], list[Traffic]()
    with progress("looking at the captures", len(files)) as advance:
        for label in sorted(files, key=lambda label: not is_background(label)):
            heard, alike = [], 0
            for recording in files[label]:
                try:
                    found, rate = quick_survey(recording, MOST_READ // len(files[label])), recording.sample_rate
                except InputError:
                    raise_together(alike_together(faults_within(one for own in files.values() for one in own)))
                    raise
                if is_background(label):
                    traffic += traffic_in(found, rate)
                elif by_annotation:
                    heard.append((annotated(found, recording, Choice(), _notes(recording, label))[0], rate))
                else:
                    own, dropped = choose(found, recording, Choice(), traffic)
                    heard.append((own, rate))
                    alike += len(dropped[LIKE_BACKGROUND])
            if with_bursts := [(found, rate) for found, rate in heard if found.bursts]:
                needs.append(needs_of(with_bursts))
            elif alike:
                raise InputError(
                    f"every burst of {label} is like those in the background's recordings. "
                    "Record the background again with this transmitter off, or move it away."
                )
            elif heard:
                unseen.append(label)
            advance("")
    return needs, unseen


def _quantity(hertz: float) -> str:
    scale, prefix = engineering(hertz)
    return f"{hertz / scale:.12g} {prefix}Hz"


def _flow(value: Any) -> str:
    """YAML on one line. Text is quoted unless it is plainly text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_flow(own)}" for name, own in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    plain = isinstance(value, str) and re.fullmatch(r"([^\W\d]|\.*/)[\w./-]*|[\d.]+ \w+", value)
    return value if plain and value.lower() not in ("true", "false", "null") else json.dumps(value, ensure_ascii=False)
