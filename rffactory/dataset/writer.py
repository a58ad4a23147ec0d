"""Writing an array stage to Zarr, block by block, so that any worker can take any block and a build can resume."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import zarr

from rffactory.core.clip import Box
from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError
from rffactory.core.fingerprint import code_fingerprint
from rffactory.core.progress import progress
from rffactory.core.registry import FEATURES
from rffactory.core.window import Window
from rffactory.dataset.catalog import Mapper
from rffactory.dataset.dataset import Dataset
from rffactory.dataset.layout import SCRATCH, Layout
from rffactory.features.base import Feature

BLOCK_BYTES = 8 * 2**20
MAX_BLOCK_ROWS = 1024
MAX_BLOCK_SAMPLES = 2**27  # that are rendered for it, so that a small feature of long examples is still shared out
_UNITS = {"time": "s", "frequency": "Hz", "cycle_frequency": "Hz", "spacing": "Hz"}


@dataclass(frozen=True)
class ArrayStage:
    """`raw`, `mixed`, or the stage of a `feature`."""

    key: str
    window: Window
    feature: Feature | None = None

    @property
    def name(self) -> str:
        return "x" if self.feature else "iq"

    @property
    def dtype(self) -> np.dtype:
        return np.dtype("<f4" if self.feature or self.window.real else "<c8")

    @property
    def axes(self) -> dict[str, np.ndarray]:
        return self.feature.axes if self.feature else {"time": np.arange(self.window.length) / self.window.sample_rate}

    @property
    def row_shape(self) -> tuple[int, ...]:
        return self.feature.shape if self.feature else (self.window.length,)

    @property
    def row_bytes(self) -> int:
        return math.prod(self.row_shape) * self.dtype.itemsize

    def block_rows(self, n_rows: int) -> int:
        """Even blocks, since Zarr pads the last one to full size."""
        most = min(
            max(BLOCK_BYTES // self.row_bytes, 1), max(MAX_BLOCK_SAMPLES // self.window.length, 1), MAX_BLOCK_ROWS
        )
        return math.ceil(n_rows / math.ceil(n_rows / most))

    def render(self, dataset: Dataset, row: int) -> tuple[np.ndarray, tuple[Box, ...]]:
        if self.feature:
            return dataset.render_feature(self.feature, row), ()
        if self.key == "mixed":
            return dataset.render_mixed(row), ()
        clip = dataset.renderer.raw(dataset.example(row))
        return clip.iq, clip.boxes


@dataclass(frozen=True)
class _Block:
    layout: Layout
    stage: ArrayStage
    folder: Path
    rows: range

    @property
    def marker(self) -> Path:
        """Written once the block is whole. It holds the block's boxes."""
        return self.folder / SCRATCH / f"{self.rows.start}.json"


def write_array(dataset: Dataset, stage: ArrayStage, folder: Path, mapper: Mapper, *, keep: bool) -> dict[str, Any]:
    """Write whatever of the stage is not yet in `folder`, or nothing if it is not kept. Returns its manifest."""
    n_rows = len(dataset)
    size = stage.block_rows(n_rows)
    if keep:
        blocks = [
            _Block(dataset.layout, stage, folder, range(n_rows)[start : start + size])
            for start in range(0, n_rows, size)
        ]
        if not (folder / SCRATCH).exists():
            _create(dataset, stage, folder / "array.zarr", size)
            (folder / SCRATCH).mkdir()
        pending = [block for block in blocks if not block.marker.exists()]
        with progress(stage.key, len(pending)) as advance:
            for _ in mapper(_write_block, pending):
                advance("")
        if stage.key == "raw":
            boxes = [box for block in blocks for box in read_document(block.marker)["boxes"]]
            pd.DataFrame(boxes, columns=["row", *Box._fields]).to_parquet(folder / "boxes.parquet")
        for stray in folder.rglob("*.partial"):
            stray.unlink()
    array = {"path": f"array.zarr/{stage.name}", "shape": [n_rows, *stage.row_shape], "dtype": stage.dtype.str}
    manifest: dict[str, Any] = {"array": array | {"block_rows": size}}
    if feature := stage.feature:
        code = code_fingerprint(FEATURES.module_name(feature.kind))
        manifest["feature"] = {"kind": feature.kind, "settings": feature.params.model_dump(), "code": code}
    return manifest


def _create(dataset: Dataset, stage: ArrayStage, path: Path, block_rows: int) -> None:
    attributes = {"sample_rate_hz": dataset.sample_rate, "snr_definition": dataset.design.snr_definition.model_dump()}
    group = zarr.create_group(path, overwrite=True, attributes=attributes)
    columns = ("label", "split", "snr_db")
    group.create_array(
        stage.name,
        shape=(len(dataset), *stage.row_shape),
        chunks=(block_rows, *stage.row_shape),
        dtype=stage.dtype,
        compressors=None,  # noise does not compress, and a plain chunk can be read one row at a time
        fill_value=complex("nan+nanj")
        if stage.dtype.kind == "c"
        else np.nan,  # so that a lost chunk never looks silent
        dimension_names=("example", *stage.axes),
        attributes={"coordinates": " ".join(columns)},
    )
    coordinates = [(name, "example", dataset.examples[name].to_numpy()) for name in columns]
    for name, dimension, values in coordinates + [(name, name, values) for name, values in stage.axes.items()]:
        is_text = values.dtype.kind in "OU"
        array = group.create_array(
            name,
            shape=values.shape,
            dtype=str if is_text else values.dtype,
            dimension_names=(dimension,),
            attributes={"units": _UNITS[name]} if name in _UNITS else {},
        )
        array[:] = values.astype(object) if is_text else values


_open: dict[str, Dataset] = {}


def _write_block(block: _Block) -> None:
    # A worker gets many blocks of one stage in a row, and keeps the table open between them.
    if (key := json.dumps(vars(block.layout), default=str)) not in _open:
        _open.clear()
        _open[key] = Dataset(block.layout)
    dataset, stage, rows = _open[key], block.stage, block.rows
    values, boxes = np.empty((len(rows), *stage.row_shape), stage.dtype), []
    for place, row in enumerate(rows):
        values[place], own = stage.render(dataset, row)
        boxes += [(row, *box) for box in own]
    if not (finite := np.isfinite(values.view(np.float32)).reshape(len(rows), -1).all(axis=1)).all():
        example = dataset.example(rows[finite.argmin()])
        raise InputError(f"{stage.key}: a value is not finite in {example.to_text()}. Check those settings.")
    zarr.open_array(block.folder / "array.zarr" / stage.name, mode="r+")[rows.start : rows.stop] = values
    write_document(block.marker, {"boxes": boxes})
