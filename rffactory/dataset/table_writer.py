"""Writing the table of examples block by block, on any worker, in memory that does not grow with it."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from rffactory.core.documents import write_document, write_whole
from rffactory.core.progress import Mapper, map_with_progress
from rffactory.dataset.columns import table_of
from rffactory.dataset.dataset import ROWS, TABLE, Dataset, kept_open
from rffactory.dataset.layout import SCRATCH, Layout
from rffactory.dataset.splits import Deal

BLOCK_ROWS = 1024
_IN_ROWS = ["label", "split", "group", "snr_db", "example"]


@dataclass(frozen=True)
class _Block:
    layout: Layout
    label: str
    indices: range
    file: Path


def write_table(dataset: Dataset, deal: Deal, mapper: Mapper) -> None:
    """Into the dataset's unfinished `examples` stage, with the deal that views and fresh noise will draw from."""
    folder = dataset.layout.stages["examples"]
    write_document(folder / "splits.json", deal)
    blocks = [
        _Block(dataset.layout, label, range(spec.count)[first:][:BLOCK_ROWS], folder / SCRATCH / f"{number}-{first}")
        for number, (label, spec) in enumerate(dataset.design.classes.items())
        for first in range(0, spec.count, BLOCK_ROWS)
    ]
    map_with_progress("examples", mapper, _write_block, [block for block in blocks if not block.file.exists()])
    _join([block.file for block in blocks], folder)


def _write_block(block: _Block) -> None:
    drawer = kept_open(block.layout).drawer
    table = table_of([*drawer.examples_of(block.label, block.indices)], drawer.design, drawer.catalog)
    parquet.write_table(pa.Table.from_pandas(table, nthreads=1, preserve_index=False), sink := pa.BufferOutputStream())
    write_whole(block.file, memoryview(sink.getvalue()))


def _join(files: list[Path], folder: Path) -> None:
    fields: dict[str, pa.Field] = {}
    for field in (field for file in files for field in parquet.read_schema(file)):
        fields[field.name] = _common(fields.get(field.name, field), field)
    rows = pa.schema(fields[name] for name in _IN_ROWS)
    columns = pa.schema(field for name, field in fields.items() if name != "example")
    with parquet.ParquetWriter(folder / TABLE, columns) as for_people, pa.ipc.new_file(folder / ROWS, rows) as mapped:
        for file in files:
            block = parquet.ParquetFile(file).read(use_threads=False)
            values = [block[name] if name in block.column_names else pa.nulls(len(block)) for name in columns.names]
            for_people.write_table(pa.table(values, columns.names).cast(columns))
            mapped.write_table(block.select(_IN_ROWS).cast(rows))


def _common(one: pa.Field, other: pa.Field) -> pa.Field:
    """A setting that is a number in one class and a word in another is stored as text."""
    try:
        return pa.unify_schemas([pa.schema([one]), pa.schema([other])], promote_options="permissive").field(0)
    except pa.ArrowTypeError:
        return one.with_type(pa.large_string())
