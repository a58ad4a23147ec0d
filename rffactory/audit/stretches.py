"""The stretches of the recordings that examples can read, each known by a hash of its samples."""

import io
import math
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rffactory.audit.evidence import Evidence
from rffactory.core.documents import write_whole
from rffactory.core.fingerprint import code_fingerprint, fingerprint
from rffactory.core.progress import map_with_progress
from rffactory.core.settings import validate
from rffactory.dsp.anchors import ANCHOR, SPAN, anchors
from rffactory.recipe.schema import Recorded
from rffactory.recordings.entry import Entry
from rffactory.recordings.files import open_stated
from rffactory.recordings.recording import Stated

MOST_ANCHORS, LEAST_SPACING = 2**20, 32


@lru_cache(1)
def stretches(evidence: Evidence) -> tuple[list[tuple[str | None, Entry]], pd.DataFrame]:
    """Each use of a file, with its class; and the anchors, with their `use`, `split`, and any `burst` with its band."""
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
    scan = partial(_anchors_cached, evidence.cache, _spacing(total))
    found = dict(
        zip(files, map_with_progress("comparing recordings", evidence.mapper, scan, files.items()), strict=True)
    )
    splits, tables = list(dataset.design.split), []
    for use, (_, source, _, entry) in enumerate(uses):
        dealt = [(splits.index(split), start, stop) for split, start, stop in dataset.drawer.deal[entry.content]]
        tables.append(_readable(source, entry, dealt, *found[entry.samples]).assign(use=use))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COLUMNS, dtype=float)
    return [(label, entry) for label, _, _, entry in uses], table


_COLUMNS = ["hash", "start", "split", "burst", "centre", "width", "use"]


def _spacing(n_samples: int) -> int:
    """In coarse steps, so that a new recording seldom outdates what is cached of the others."""
    return LEAST_SPACING * 8 ** max(math.ceil(math.log(max(n_samples, 1) / MOST_ANCHORS / LEAST_SPACING, 8)), 0)


def cached_bytes(n_samples: int) -> int:
    """Few samples are scanned as quickly as a cache is read."""
    return 0 if (spacing := _spacing(n_samples)) == LEAST_SPACING else ANCHOR.itemsize * n_samples // spacing


def _anchors_cached(cache: Path, spacing: int, file: tuple[str, dict[str, Any]]) -> tuple[np.ndarray, int]:
    """And the file's length. It is read as it was recorded, since cropping changes every sample."""
    samples, known = file
    recording = open_stated(Path(known["path"]), validate(Stated, known["stated"]))
    if spacing == LEAST_SPACING:
        return anchors(recording, spacing), len(recording)
    note = cache / f"anchors-{fingerprint(samples, spacing, code_fingerprint(anchors.__module__))}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(note), len(recording)
    np.save(content := io.BytesIO(), found := anchors(recording, spacing))
    write_whole(note, content.getbuffer())
    return found, len(recording)


def _readable(
    source: Recorded, entry: Entry, dealt: list[tuple[int, float, float]], found: np.ndarray, length: int
) -> pd.DataFrame:
    starts, stops = found["start"] / length, (found["start"] + SPAN) / length
    split, in_burst = np.full(len(found), -1, np.int8), np.ones(len(found), bool)
    for number, first, last in dealt:
        split[(first <= starts) & (stops <= last)] = number
    table = pd.DataFrame({"hash": found["hash"], "start": found["start"], "centre": 0.0, "width": np.inf})
    if bursts := [] if source.is_noise else sorted(entry.survey.bursts):
        begun, ended, lows, highs = np.transpose([burst[:4] for burst in bursts])
        latest = np.searchsorted(begun / entry.n_samples, stops)
        in_burst = latest > np.searchsorted(np.sort(ended) / entry.n_samples, starts)
        table["centre"], table["width"] = (lows + highs)[latest - 1] / 2, (highs - lows)[latest - 1]
    else:
        begun, ended = np.sort(np.reshape(entry.survey.live, (-1, 2)).T) / entry.n_samples
        split[np.searchsorted(begun, starts, "right") <= np.searchsorted(ended, stops)] = -1
    return table.assign(split=split, burst=in_burst)[(split >= 0) & (in_burst | (not source.clean))]
