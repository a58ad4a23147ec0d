"""Scoring a model on labelled captures: window by window, and second by second as `live` hears them."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rffactory.core.errors import InputError, no_such, raise_together
from rffactory.core.progress import progress
from rffactory.detect.capture import as_capture
from rffactory.detect.card import Card
from rffactory.detect.model import CARD, Model
from rffactory.detect.result import UNKNOWN
from rffactory.evaluation.scores import confusion
from rffactory.recordings.annotations import same_label
from rffactory.recordings.files import open_stated
from rffactory.recordings.labels import is_background
from rffactory.recordings.recording import Recording, Stated
from rffactory.recordings.table import read_table
from rffactory.training.scores import balanced_accuracy

UNITS, TASKS = ("second", "window"), ("classification", "detection")
NO_SIGNAL = "no signal"


@dataclass(frozen=True)
class Take:
    """A labelled capture."""

    name: str
    label: str
    columns: dict[str, str]
    open: Callable[[], tuple[np.ndarray | Recording, float]]
    """Its samples and their rate."""


def fits_in(folder: Path) -> list[Path]:
    """A model's folder, or that of each of its folds."""
    return sorted(card.parent for card in folder.glob(f"fold_*/{CARD}")) or [folder]


def listed_takes(table: Path, stated: Stated) -> list[Take]:
    """Every file is opened now, so that all their faults are reported together."""
    takes, problems = [], []
    for row in read_table(table):
        try:
            recording = open_stated(row.path, stated.over(row.stated))
            opened = partial(lambda own: (own, own.sample_rate), recording)
            takes.append(Take(os.path.relpath(row.path, table.parent), row.label, row.columns, opened))
        except InputError as error:
            problems.append(str(error))
    raise_together(problems)
    return takes


def evaluate(models: list[Model], takes: list[Take], by: Sequence[str], false_alarms: float) -> dict[str, Any]:
    card, known = models[0].card, {name for take in takes for name in take.columns}
    for name in by:
        if name not in known:
            raise InputError(f"--by: {no_such('column', name, known)}")
    truths = [_as_class(take.label, card) for take in takes]
    rows = []
    with progress("evaluating", len(takes)) as advance:
        for number, (take, truth) in enumerate(zip(takes, truths, strict=True)):
            samples, facts = take.open(), {f"by {name}": take.columns.get(name, "") for name in by}
            for fold, model in enumerate(models):
                own = facts | {"take": number, "fold": fold, "label": truth}
                rows += [own | answers for answers in _answers(model, *samples, false_alarms)]
            advance("")
    table = pd.DataFrame(rows)
    classes = [name for name in card.classes if name not in card.background] + [UNKNOWN, NO_SIGNAL]
    groupings = [[name] for name in by] + ([list(by)] if len(by) > 1 else [])
    seconds = table.query("unit == 'second' and fold == 0")
    quiet = seconds.query("label == @NO_SIGNAL")
    return {
        "folds": len(models),
        "captures": len(takes),
        "classes": classes,
        "overall": _scores(table),
        "by_class": {label: _scores(table[table["label"] == label]) for label in classes if label in truths},
        "by": {", ".join(names): _grouped(table, names) for names in groupings},
        "confusion": {unit: _confusion(table.query("unit == @unit and fold == 0"), classes) for unit in UNITS},
        "answers": [
            {"capture": take.name, "label": truth, "seconds": own.set_index("predicted")["count"].to_dict()}
            for take, truth, (_, own) in zip(takes, truths, seconds.groupby("take"), strict=True)
        ],
        "false_alarms_per_hour": false_alarms,
        "background_seconds": int(quiet["count"].sum()),
        "false_alarms": int(quiet.query("predicted not in [@NO_SIGNAL, @UNKNOWN]")["count"].sum()),
    }


def _as_class(label: str, card: Card) -> str:
    name = next((name for name in (*card.classes, UNKNOWN) if same_label(name, label)), None)
    if name in card.background or (name is None and is_background(label)):
        return NO_SIGNAL
    if name is None:
        cause = no_such("class of this model", label, card.classes)
        raise InputError(f"{cause} Label a signal that it was not taught `unknown`, and empty air `background`.")
    return name


def _answers(model: Model, iq: np.ndarray | Recording, rate: float, false_alarms: float) -> Iterable[dict[str, Any]]:
    """How often each answer is given, by unit. What is left after the last whole second goes with it."""
    capture, said = as_capture(iq, rate, model.card), []
    total = len(capture.samples)
    size = max(round(capture.sample_rate), model.card.window.length_at(capture.sample_rate))
    for first in (firsts := range(0, max(total - size, 0) + 1, size)):
        part = replace(capture, samples=capture.samples[first : total if first == firsts[-1] else first + size])
        heard = model.hear(part, false_alarms)
        result = heard.prediction()
        said.append(("second", result.label if result.detections else NO_SIGNAL))
        said += [("window", name or NO_SIGNAL) for name in heard.window_labels()]
    counts = pd.Series(said).value_counts().items()
    return ({"unit": unit, "predicted": name, "count": count} for (unit, name), count in counts)


def _each(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each answer that is counted."""
    return table.loc[table.index.repeat(table["count"])].reset_index(drop=True)


def _confusion(table: pd.DataFrame, classes: list[str]) -> list[list[int]]:
    return confusion(_each(table), classes).tolist()


def _scores(table: pd.DataFrame) -> dict[str, Any]:
    """Balanced accuracy, as its mean and deviation over the folds."""
    scores: dict[str, Any] = {}
    for unit in UNITS:
        folds = [_each(own) for _, own in table[table["unit"] == unit].groupby("fold")]
        merged = [own[["label", "predicted"]] == NO_SIGNAL for own in folds]
        scores[unit] = {"count": len(folds[0])}
        for task, tables in zip(TASKS, (folds, merged), strict=True):
            each = [balanced_accuracy(own) for own in tables]
            deviation = float(np.std(each, ddof=1)) if len(each) > 1 else None
            scores[unit][task] = {"mean": float(np.mean(each)), "deviation": deviation}
    return scores


def _grouped(table: pd.DataFrame, names: list[str]) -> dict[str, Any]:
    columns = [f"by {name}" for name in names]
    groups = {}
    for cells, own in table.sort_values(columns, key=_sizes, kind="stable").groupby(columns, sort=False):
        values = [cell or "none" for cell in cells]
        groups[", ".join(values)] = _scores(own) | {"values": values}
    return groups


def _sizes(cells: pd.Series) -> pd.Series:
    """The number in each, so that 90 m comes before 670 m, and that before 2 km."""
    parts = cells.str.extract(r"(-?\d+\.?\d*) ?(k(?=m|Hz))?")
    return pd.to_numeric(parts[0]) * np.where(parts[1].isna(), 1, 1000)
