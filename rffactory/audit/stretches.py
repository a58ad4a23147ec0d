"""The stretches of the recordings that examples can read, each known by a hash of its samples."""

import io
import math
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rffactory.audit.evidence import Evidence
from rffactory.core.documents import write_whole
from rffactory.core.fingerprint import code_fingerprint, fingerprint
from rffactory.core.progress import progress
from rffactory.core.settings import validate
from rffactory.dsp.anchors import SPAN, anchors
from rffactory.recipe.schema import Recorded
from rffactory.recordings.entry import Entry
from rffactory.recordings.files import open_stated
from rffactory.recordings.recording import Stated

MOST_ANCHORS, LEAST_SPACING = 2**20, 32


@lru_cache(1)
def stretches(evidence: Evidence) -> tuple[list[tuple[str | None, Entry]], pd.DataFrame]:
    """Each use of a file, with its class; and the anchors, with their `use`, `split` and whether in a `burst`."""
    dataset = evidence.dataset
    uses = [
        (label, source, identity, entry)
        for label, source in dict.fromkeys(dataset.design.recorded())
        if not source.imported
        for identity, entry in dataset.catalog.in_use(source).items()
        if entry.content in dataset.drawer.deal
    ]
    files = {entry.samples: dataset.layout.files[identity] for _, _, identity, entry in uses}
    total = sum({entry.samples: entry.n_samples for *_, entry in uses}.values())
    # In coarse steps, so that a new recording seldom outdates what is cached of the others.
    spacing = LEAST_SPACING * 8 ** max(math.ceil(math.log(max(total, 1) / MOST_ANCHORS / LEAST_SPACING, 8)), 0)
    found = {}
    with progress("comparing recordings", len(files)) as advance:
        scans = evidence.mapper(partial(_anchors_cached, evidence.cache, spacing), files.items())
        for samples, scan in zip(files, scans, strict=True):
            found[samples] = scan
            advance("")
    splits, tables = list(dataset.design.split), []
    for use, (_, source, _, entry) in enumerate(uses):
        dealt = [(splits.index(split), start, stop) for split, start, stop in dataset.drawer.deal[entry.content]]
        tables.append(_readable(source, entry, dealt, *found[entry.samples]).assign(use=use))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COLUMNS)
    return [(label, entry) for label, _, _, entry in uses], table


_COLUMNS = ["hash", "start", "split", "burst", "use"]


def _anchors_cached(cache: Path, spacing: int, file: tuple[str, dict[str, Any]]) -> tuple[np.ndarray, int]:
    """And the file's length. It is read as it was recorded, since cropping changes every sample."""
    samples, known = file
    recording = open_stated(Path(known["path"]), validate(Stated, known["stated"]))
    note = cache / f"anchors-{fingerprint(samples, spacing, code_fingerprint(anchors.__module__))}.npy"
    if not note.exists():
        np.save(content := io.BytesIO(), anchors(recording, spacing))
        write_whole(note, content.getbuffer())
    return np.load(note), len(recording)


def _readable(
    source: Recorded, entry: Entry, dealt: list[tuple[int, float, float]], found: np.ndarray, length: int
) -> pd.DataFrame:
    starts, stops = found["start"] / length, (found["start"] + SPAN) / length
    split, in_burst = np.full(len(found), -1, np.int8), np.ones(len(found), bool)
    for number, first, last in dealt:
        split[(first <= starts) & (stops <= last)] = number
    if entry.survey.bursts and not source.is_noise:
        begun, ended = np.sort(np.array([burst[:2] for burst in entry.survey.bursts]).T) / entry.n_samples
        in_burst = np.searchsorted(begun, stops) > np.searchsorted(ended, starts)
    table = pd.DataFrame({"hash": found["hash"], "start": found["start"], "split": split, "burst": in_burst})
    return table[(split >= 0) & (in_burst | (not source.clean))]
