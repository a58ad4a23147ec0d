"""RadioML 2018's layout: `X` holds the rows, `Y` their classes, one-hot, and `Z` their SNRs.

An export has `split`, `group` and its `card` beside them.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rffactory.core.errors import InputError
from rffactory.recordings.faults import cut_off, reading
from rffactory.recordings.formats.arrays import Array
from rffactory.recordings.formats.rows import UNLABELLED, from_rows, read_card, time_axis
from rffactory.recordings.recording import Exported, Recording

# The order of O'Shea, Roy and Clancy's paper. The classes.txt that comes with the data has these names shuffled.
CLASSES = ["OOK", "4ASK", "8ASK", "BPSK", "QPSK", "8PSK", "16PSK", "32PSK", "16APSK", "32APSK", "64APSK", "128APSK"]
CLASSES += ["16QAM", "32QAM", "64QAM", "128QAM", "256QAM", "AM-SSB-WC", "AM-SSB-SC", "AM-DSB-WC", "AM-DSB-SC"]
CLASSES += ["FM", "GMSK", "OQPSK"]
_BLOCK = _MOST_CLASSES = 1 << 16


def is_radioml(arrays: Mapping[str, Array]) -> bool:
    if not {"X", "Y", "Z"} <= arrays.keys():
        return False
    return "card" in arrays or (time_axis(arrays["X"]) is not None and bool(arrays["Y"].shape))


def read_radioml(path: Path, arrays: Mapping[str, Array], tuned: tuple[float, float | None]) -> Recording:
    labels, exported = arrays["Y"], None
    if max(labels.shape, default=0) > path.stat().st_size:
        raise cut_off(path, f"Y has the shape {labels.shape}, but the file is far too small for that")
    names: list[str] | None
    if "card" in arrays:
        card = read_card(path, json.loads(bytes(arrays["card"].fetch(()))))
        splits, groups = (np.char.decode(arrays[name].fetch(()).astype(bytes), "utf-8") for name in ("split", "group"))
        exported, names = Exported(card, splits, groups), [*card.classes, UNLABELLED]
        classes, count = _marked(path, labels, or_none=True), len(names)
    elif len(labels.shape) == 2 and labels.shape[1] > 1:
        classes, count = _marked(path, labels, or_none=False), labels.shape[1]
        names = _names(path.parent, count) or (CLASSES if count == len(CLASSES) else None)
    else:
        classes = labels.fetch(()).ravel()
        count = int(classes.max(initial=0)) + 1
        names = _names(path.parent, None) or (CLASSES if count == len(CLASSES) else None)
    names = names or [f"class_{index}" for index in range(min(count, _MOST_CLASSES))]
    snr_db = arrays["Z"].fetch(())
    return from_rows(path, arrays["X"], classes=classes, names=names, snr_db=snr_db, tuned=tuned, exported=exported)


def _marked(path: Path, labels: Array, *, or_none: bool) -> np.ndarray:
    """The column that each row marks, or one past the last if it marks none."""
    classes = np.empty(labels.shape[0], int)
    for start in range(0, len(classes), _BLOCK):
        block = labels.fetch((slice(start, start + _BLOCK),))
        block = np.c_[block, ~block.any(axis=1)] if or_none else block
        if len(unsound := np.flatnonzero(np.count_nonzero(block, axis=1) != 1)):
            raise InputError(f"{path}: row {start + unsound[0]} of Y does not mark one class. Mend the file.")
        classes[start : start + _BLOCK] = block.argmax(axis=1)
    return classes


def _names(folder: Path, count: int | None) -> list[str] | None:
    """From a list beside the data: in brackets and quotes, or one name a line."""
    for path in (folder / name for name in ("classes-fixed.json", "classes-fixed.txt", "classes.json", "classes.txt")):
        if not path.is_file():
            continue
        with reading(path):
            text = path.read_text("utf-8-sig")
        listed = re.findall(r"\[([^\]]*['\"][^\]]*)\]", text)
        names = [name.strip(" \t'\"") for name in re.split(r"[,\n]", listed[-1] if listed else text)]
        names = [name for name in names if name]
        if sorted(names) == sorted(CLASSES):
            names = CLASSES
        if count in (None, len(names)):
            return names
    return None
