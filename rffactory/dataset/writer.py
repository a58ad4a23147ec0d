"""Writing an array stage to Zarr, block by block, so that any worker can take any block and a build can resume."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import google_crc32c
import numpy as np
import pandas as pd
import pyarrow as pa
import zarr
from pyarrow import parquet
from zarr.codecs import Crc32cCodec

from rffactory.core.clip import Box
from rffactory.core.documents import bytes_hash, file_hash, read_document, write_document, write_whole
from rffactory.core.errors import InputError
from rffactory.core.fingerprint import code_fingerprint
from rffactory.core.progress import Mapper, map_with_progress
from rffactory.core.registry import FEATURES
from rffactory.core.window import Window
from rffactory.dataset.dataset import Dataset, kept_open
from rffactory.dataset.layout import SCRATCH, Layout
from rffactory.dataset.rows import SUMMARY, SUMMARY_TYPE, checksum
from rffactory.dsp.arrays import energy
from rffactory.features.base import Feature

BLOCK_BYTES = 8 * 2**20
MAX_BLOCK_ROWS = 1024
COORDINATE_CHUNK = 2**14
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

    def render(self, dataset: Dataset, rows: range, out: np.ndarray) -> list[tuple[float, ...]]:
        """Put the rows' values in `out`. Returns the boxes of `raw`."""
        if self.key == "raw":
            return dataset.fill_raw(rows, out)
        if self.feature:
            dataset.fill_features(self.feature, rows, out)
        else:
            dataset.fill_mixed(rows, out)
        return []


@dataclass(frozen=True)
class _Block:
    layout: Layout
    stage: ArrayStage
    folder: Path
    rows: range
    number: int

    @property
    def marker(self) -> Path:
        """Written once the block is whole. It holds its hash, its rows' summaries and its boxes."""
        return self.folder / SCRATCH / f"{self.rows.start}.json"

    @property
    def chunk(self) -> str:
        return f"array.zarr/{self.stage.name}/c/{self.number}" + "/0" * len(self.stage.row_shape)

    def is_done(self) -> bool:
        chunk = self.folder / self.chunk
        return self.marker.exists() and chunk.exists() and file_hash(chunk) == read_document(self.marker)["hash"]


def write_array(dataset: Dataset, stage: ArrayStage, folder: Path, mapper: Mapper, *, keep: bool) -> dict[str, Any]:
    """Write whatever of the stage is not yet in `folder`, or nothing if it is not kept. Returns its manifest."""
    n_rows = len(dataset)
    size, hashes = stage.block_rows(n_rows), {}
    if keep:
        blocks = [
            _Block(dataset.layout, stage, folder, range(n_rows)[start : start + size], start // size)
            for start in range(0, n_rows, size)
        ]
        if not (created := folder / SCRATCH / "created").exists():
            _create(dataset, stage, folder / "array.zarr", size)
            created.touch()
        map_with_progress(stage.key, mapper, _write_block, [block for block in blocks if not block.is_done()])
        hashes = _gather(blocks, folder)
    array = {"path": f"array.zarr/{stage.name}", "shape": [n_rows, *stage.row_shape], "dtype": stage.dtype.str}
    manifest: dict[str, Any] = {"array": array | {"block_rows": size}, "files": hashes}
    if feature := stage.feature:
        code = code_fingerprint(FEATURES.module_name(feature.kind))
        manifest["feature"] = {"kind": feature.kind, "settings": feature.params.model_dump(), "code": code}
    return manifest


def _create(dataset: Dataset, stage: ArrayStage, path: Path, block_rows: int) -> None:
    attributes = {"sample_rate_hz": dataset.sample_rate, "snr_definition": dataset.design.snr_definition.model_dump()}
    group = zarr.create_group(path, overwrite=True, attributes=attributes)
    columns = ("label", "split", "snr_db")
    lost = complex("nan+nanj") if stage.dtype.kind == "c" else np.nan  # so that a lost chunk never looks silent
    group.create_array(
        stage.name,
        shape=(len(dataset), *stage.row_shape),
        chunks=(block_rows, *stage.row_shape),
        dtype=stage.dtype,
        compressors=Crc32cCodec(),  # noise does not compress, and a plain chunk can be read one row at a time
        fill_value=lost,
        dimension_names=("example", *stage.axes),
        attributes={"coordinates": " ".join(columns)},
    )
    table = dataset.identities.assign(snr_db=dataset.snrs)
    coordinates = [(name, "example", table[name]) for name in columns]
    for name, dimension, values in coordinates + [(name, name, pd.Series(own)) for name, own in stage.axes.items()]:
        size = COORDINATE_CHUNK if dimension == "example" else len(values)
        array = group.create_array(
            name,
            shape=values.shape,
            chunks=(size,),
            dtype=str if values.dtype.kind == "O" else values.dtype,
            dimension_names=(dimension,),
            attributes={"units": _UNITS[name]} if name in _UNITS else {},
        )
        for first in range(0, len(values), size):
            array[first : first + size] = values[first : first + size].to_numpy()


def _write_block(block: _Block) -> None:
    """The chunk is what Zarr would write, without its copies: the rows, padded to a whole block, and their CRC."""
    dataset, stage, rows = kept_open(block.layout), block.stage, block.rows
    chunk = np.empty(stage.block_rows(len(dataset)) * stage.row_bytes + 4, np.uint8)
    values = chunk[:-4].view(stage.dtype).reshape(-1, *stage.row_shape)
    boxes, flat = stage.render(dataset, rows, values[: len(rows)]), values.view(np.float32).reshape(len(values), -1)
    summary = [(checksum(row), energy(row)) for row in flat[: len(rows)]]
    for row, (_, total) in zip(rows, summary, strict=True):
        if not math.isfinite(total):
            example = dataset.example(row).to_text()
            raise InputError(f"{stage.key}: a value is not finite in {example}. Check those settings.")
    flat[len(rows) :] = np.nan
    chunk[-4:].view("<u4")[0] = google_crc32c.value(chunk[:-4])
    (file := block.folder / block.chunk).parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, chunk.data)
    write_document(block.marker, {"hash": bytes_hash(chunk.data), "summary": summary, "boxes": boxes}, indent=None)


def _gather(blocks: list[_Block], folder: Path) -> dict[str, str]:
    """Store what the markers hold. Returns the chunks' hashes."""
    summary, hashes, boxes = np.empty(blocks[-1].rows.stop, SUMMARY_TYPE), {}, []
    for block in blocks:
        marker = read_document(block.marker)
        summary[block.rows.start : block.rows.stop] = [tuple(row) for row in marker["summary"]]
        hashes[block.chunk] = marker["hash"]
        boxes.append(np.reshape(marker["boxes"], (-1, 2 + len(Box._fields))))
    np.save(folder / SUMMARY, summary)
    if blocks[0].stage.key == "raw":
        rows, owners, *edges = np.concatenate(boxes).T
        table = pa.table([rows.astype(int), owners.astype(int), *edges], ["row", "component", *Box._fields])
        parquet.write_table(table, folder / "boxes.parquet")
    return hashes
