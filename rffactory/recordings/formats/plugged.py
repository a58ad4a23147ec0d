"""A plugin's reader, which gives an array and what the file says of it, as a recording."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rffactory.core.registry import READERS
from rffactory.recordings.formats.arrays import Array
from rffactory.recordings.formats.loaded import Arrays, loaded
from rffactory.recordings.formats.variables import from_arrays
from rffactory.recordings.recording import Recording, Stated


def read_plugged(kind: str, path: Path, stated: Stated) -> Recording:
    """The reader's code is part of the layout, so that editing it rebuilds."""
    samples, facts = READERS[kind].read(path)
    code = READERS.module_name(kind)
    array = Array(samples.shape, samples.dtype, partial(_fetch, kind, code, path))
    recording = from_arrays(path, {"": array}, stated, facts)
    return replace(recording, layout=f"{recording.layout} {code}")


def _fetch(kind: str, code: str, path: Path, index: Any) -> np.ndarray:
    return np.asarray(loaded(_samples, path, kind, code)["iq"][index])


def _samples(path: Path, kind: str, code: str) -> Arrays:
    return {"iq": READERS[kind].read(path)[0]}
