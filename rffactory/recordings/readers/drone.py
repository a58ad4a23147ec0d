"""The .pt files of Glüge et al.'s noisy drone dataset: one vector a file (version 2), or all in one (version 1)."""

import csv
import pickle
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rffactory.core.errors import InputError
from rffactory.recordings.faults import cut_off, reading
from rffactory.recordings.formats.arrays import Array, Index
from rffactory.recordings.formats.loaded import Arrays, loaded
from rffactory.recordings.formats.names import tuning
from rffactory.recordings.formats.rows import from_rows
from rffactory.recordings.recording import Recording, Stated

SUFFIXES = (".pt",)
SAMPLE_RATE = 14e6
CLASSES = ["DJI", "FutabaT14", "FutabaT7", "Graupner", "Noise", "Taranis", "Turnigy"]
_KEYS = ("x_iq", "y", "snr")


def read(path: Path, stated: Stated) -> Recording:
    with reading(path, "a PyTorch file"):
        saved = loaded(_load, path)
        rows = _rows(saved)
        array = Array(rows.shape, rows.dtype, partial(_fetch, path))
        classes, snr_db = (saved[key].ravel() for key in ("y", "snr"))
        tuned = tuning(path, stated, SAMPLE_RATE)
        return from_rows(path, array, classes=classes, names=_names(path.parent), snr_db=snr_db, tuned=tuned)


def _load(path: Path) -> Arrays:
    """Views of the file, not copies."""
    import torch

    try:
        saved = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except pickle.UnpicklingError:
        raise InputError(
            f"{path}: it holds more than tensors and numbers, and loading that could run code. Save only tensors in it."
        ) from None
    except RuntimeError as error:
        if "Cannot allocate memory" not in str(error):
            zipfile.ZipFile(path).close()  # It says more plainly than PyTorch that a file is not whole.
            raise
        # PyTorch maps for writing, which Linux refuses of a file larger than memory and swap, as version 1 often is.
        # Its newer releases can tell where each tensor lies without reading it.
        if not hasattr(torch.serialization, "_is_meta_location"):
            raise InputError(f"{path}: it is too large for PyTorch to map. Upgrade PyTorch, or add swap.") from None
        saved = torch.load(path, map_location="meta", weights_only=True)
    if not isinstance(saved, dict) or not set(_KEYS) <= saved.keys():
        raise InputError(
            f"{path}: it is not the drone dataset's, which holds x_iq, y and snr. Save captures as NumPy or SigMF."
        )
    views = {key: _view(path, saved[key]) for key in _KEYS}
    if max(view.size for view in views.values()) > path.stat().st_size:  # a tensor may repeat one value endlessly
        raise cut_off(path, "its tensors have more values than it has bytes")
    return views


def _view(path: Path, value: Any) -> np.ndarray:
    import torch

    if not isinstance(value, torch.Tensor):
        return np.asarray(value)
    if not value.is_meta:
        return value.detach().numpy()
    storage: Any = value.untyped_storage()
    dtype = torch.empty(0, dtype=value.dtype).numpy().dtype
    mapped = np.memmap(path, np.uint8, "r", storage._checkpoint_offset, storage.nbytes())
    strides = [step * dtype.itemsize for step in value.stride()]
    return np.ndarray(tuple(value.shape), dtype, mapped, int(value.storage_offset()) * dtype.itemsize, strides)


def _rows(saved: Arrays) -> np.ndarray:
    samples = saved["x_iq"]
    return samples[None] if samples.ndim == (1 if samples.dtype.kind == "c" else 2) else samples


def _fetch(path: Path, index: Index) -> np.ndarray:
    return _rows(loaded(_load, path))[index]


def _names(folder: Path) -> list[str]:
    path = folder / "class_stats.csv"
    return loaded(_read_names, path)["class"].tolist() if path.is_file() else CLASSES


def _read_names(path: Path) -> Arrays:
    with reading(path, "a CSV"):
        rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    if not rows or not all(row.get("class") for row in rows):
        raise InputError(f"{path}: it has no `class` column with a name in each row. Download it again, or remove it.")
    return {"class": np.array([row["class"].strip() for row in rows])}
