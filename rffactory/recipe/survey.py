"""Looking at a few captures of each class, to choose a first recipe's rate and length."""

import math
from pathlib import Path

from rffactory.core.errors import InputError, raise_together
from rffactory.core.progress import progress
from rffactory.dsp.traffic import Traffic, traffic_in
from rffactory.recordings.annotations import annotated, same_label
from rffactory.recordings.choose import LIKE_BACKGROUND, Choice, choose
from rffactory.recordings.describe import quick_survey
from rffactory.recordings.faults import merge_alike
from rffactory.recordings.files import find_captures
from rffactory.recordings.index import faults_within
from rffactory.recordings.labels import Labels, is_background
from rffactory.recordings.recording import Annotation, Recording, Stated
from rffactory.recordings.sizing import USUAL_LENGTH, Needs, needs_of, rate_and_length
from rffactory.recordings.table import read_table
from rffactory.recordings.together import open_all

MOST_FILES, MOST_READ = 8, 2**26  # in each class
LEAST_SHORTENED = 128


def fitting_window(files: dict[str, list[Recording]], needs: list[Needs], unseen: list[str]) -> tuple[float, int]:
    """The rate and length that the classes need, shortened until each can reach three splits."""
    rate, length = (
        rate_and_length(needs) if needs else (max(own[0].sample_rate for own in files.values()), USUAL_LENGTH)
    )
    for own in (files[label] for label in files if label in unseen or is_background(label)):
        # What is taken as it was recorded must fill a window in each split.
        while length > LEAST_SHORTENED and sum(len(one) / one.sample_rate // (length / rate) for one in own) < 3:
            length //= 2
    while length > LEAST_SHORTENED and any(own.count < 3 and length / rate > own.burst / 2 for own in needs):
        length //= 2  # with only a burst or two, each split gets a part of one
    return rate, length


def sampled_files(labels: Labels, pattern: str, beside: Path, stated: Stated) -> dict[str, list[Recording]]:
    """All are opened, so that a fault shows now; a few of each class's are returned."""
    named: dict[str, list[tuple[Path, Stated]]] = {label: [] for label in labels.classes}
    for row in read_table(beside / pattern) if labels.origin == "csv" else ():
        named.get(row.label, []).append((row.path, stated.over(row.stated)))
    for label, found in labels.classes.items() if labels.origin != "csv" else ():
        named[label] = [(path, stated) for own in found.patterns or [pattern] for path in find_captures(own, beside)]
    every = list(dict.fromkeys(pair for own in named.values() for pair in own))
    opened = dict(zip(every, open_all(every), strict=True))
    files = {label: [opened[pair] for pair in own] for label, own in named.items()}
    if labels.origin == "annotations":
        files = {label: [one for one in own if _notes(one, label)] for label, own in files.items()}
    return {label: own[:: math.ceil(len(own) / MOST_FILES)] for label, own in files.items()}


def _notes(recording: Recording, label: str) -> list[Annotation]:
    return [note for note in recording.annotations if same_label(note.label, label)]


def class_needs(files: dict[str, list[Recording]], *, by_annotation: bool) -> tuple[list[Needs], list[str]]:
    """The needs of the classes in which bursts are found, and the names of the others."""
    needs, unseen, traffic = [], [], list[Traffic]()
    with progress("looking at the captures", len(files)) as advance:
        for label in sorted(files, key=lambda label: not is_background(label)):
            heard, alike = [], 0
            for recording in files[label]:
                try:
                    found, rate = quick_survey(recording, MOST_READ // len(files[label])), recording.sample_rate
                except InputError:
                    raise_together(merge_alike(faults_within(one for own in files.values() for one in own)))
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
