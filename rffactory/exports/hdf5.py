"""HDF5 in RadioML 2018's layout: `X` holds the rows, `Y` their classes, one-hot, and `Z` their SNRs."""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from rffactory.core.clip import Box
from rffactory.exports.card import dataset_card
from rffactory.exports.files import new_files
from rffactory.exports.selection import NOTE_BYTES, Selection


def write_hdf5(selection: Selection, path: Path) -> list[Path]:
    dataset, table, card = selection.dataset, selection.table, dataset_card(selection)
    shape = selection.array.shape[1:] if selection.is_feature else (dataset.design.window.length, 2)
    targets, classes = dataset.targets[selection.rows], np.arange(len(dataset.classes))
    n_bytes = len(table) * (4 * int(np.prod(shape)) + len(classes) + NOTE_BYTES)
    with new_files([path], n_bytes) as scratch, h5py.File(scratch / path.name, "x") as file:
        x = file.create_dataset("X", (len(table), *shape), "f4")
        y = file.create_dataset("Y", (len(table), len(classes)), "u1")
        for places, block in selection.blocks():
            x[places] = block if selection.is_feature else as_pairs(block)
            y[places] = (targets[places, None] == classes).astype("u1")
        if dataset.design.emitters:
            _write_boxes(selection, file)
        file["Z"] = table[["snr_db"]].to_numpy(float)
        axes = dataset.feature(selection.name).axes if selection.is_feature else {}
        arrays = {"classes": dataset.classes, "split": table["split"], "group": table["group"]}
        for name, values in (arrays | {f"axes/{name}": values for name, values in axes.items()}).items():
            _write(file, name, np.asarray(values))
        file["card"] = json.dumps(card, ensure_ascii=False, indent=1)
        file.attrs["sample_rate"] = dataset.sample_rate
    return [path]


def _write_boxes(selection: Selection, file: Any) -> None:
    """The `boxes` of scenes, with each of a scene's classes marked in `Y`."""
    dataset, marked = selection.dataset, file["Y"][:]
    boxes = [
        (place, dataset.classes.index(one.label), one.snr_db, *one.box)
        for place, row in enumerate(selection.rows.tolist())
        for one in dataset.bursts(row)
    ]
    columns = [("row", int), ("class", int), *((name, float) for name in ("snr_db", *Box._fields))]
    file["boxes"] = table = np.array(boxes, columns)
    marked[table["row"], table["class"]] = 1
    file["Y"][:] = marked


def as_pairs(iq: np.ndarray) -> np.ndarray:
    """(..., n) to float32 (..., n, 2). Real samples have a Q of zero."""
    return iq.astype(np.complex64, copy=False)[..., None].view(np.float32)


def _write(file: Any, name: str, values: np.ndarray) -> None:
    file[name] = values.astype(h5py.string_dtype()) if values.dtype.kind in "OU" else values
