"""A built dataset, open for reading."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from rffactory.core.clip import Box
from rffactory.core.documents import read_document
from rffactory.core.errors import InputError, SettingError, no_such
from rffactory.core.fingerprint import code_fingerprint
from rffactory.core.registry import FEATURES
from rffactory.core.settings import validate
from rffactory.core.tasks import Packed, packed, run_packed
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.example import Example
from rffactory.dataset.layout import RECORD, Layout, builds_in, rendering_code
from rffactory.dataset.render import SAMPLES_TOGETHER, Renderer
from rffactory.dataset.rows import SUMMARY, Rows, stored_rows
from rffactory.dataset.sources import reopen
from rffactory.dataset.table import Drawer, make_table
from rffactory.dsp.arrays import one_thread
from rffactory.features.base import Feature
from rffactory.recipe.design import parse_design, parse_view
from rffactory.recipe.schema import IMPORTED_AS_IT_IS, Conditions, Design
from rffactory.recordings.recording import Recording

if TYPE_CHECKING:
    from rffactory.dataset.torch_rows import TorchRows

TABLE, ROWS = "examples.parquet", "rows.arrow"
"""The table for people; and each example whole, in a file that is mapped and not loaded."""
_REBUILD = "Build the recipe again."


class LabelledBox(NamedTuple):
    box: Box
    label: str
    snr_db: float


class Dataset:
    """The rows of one build under the recipe's own conditions or, for a view, under others."""

    def __init__(self, layout: Layout, view: Conditions | None = None) -> None:
        self.layout, self._view = layout, view
        self._recordings: dict[str, Recording] = {}
        self._transforms: dict[str, Feature] = {}
        self._kept: dict[str, bool] = {}
        self._rendered_boxes: dict[int, list[tuple[int, Box]]] = {}

    def __reduce__(self) -> tuple[Callable[[Packed], "Dataset"], tuple[Packed]]:
        return run_packed, (packed(partial(Dataset, self.layout), self._view),)

    def __len__(self) -> int:
        return len(self._mapped)

    def __repr__(self) -> str:
        return f"<Dataset {self.layout.recipe['name']}: {len(self):,} examples of {', '.join(self.classes)}>"

    @cached_property
    def design(self) -> Design:
        try:
            return parse_design(self.layout.recipe)
        except SettingError as error:
            plugins = self.layout.recipe.get("plugins")
            hint = (
                f" To render these samples, call rf.load_plugin on the recipe's plugins: {plugins}." if plugins else ""
            )
            raise InputError(f"{self.layout.recipe['name']}: {error}{hint}") from None

    @property
    def build(self) -> str:
        """The id by which `open_dataset` finds this build again."""
        return self.layout.build_id

    @property
    def classes(self) -> list[str]:
        """Class names. A label's number is its place here."""
        return self.layout.classes

    @property
    def sample_rate(self) -> float:
        return self.layout.sample_rate

    @cached_property
    def _mapped(self) -> pa.Table:
        """The stored rows, even in a view."""
        return pa.ipc.open_file(pa.memory_map(str(self.layout.verified("examples", ROWS)))).read_all()

    @cached_property
    def examples(self) -> pd.DataFrame:
        """One row per example: label, split, snr_db, source, noise, group, and what was drawn."""
        return make_table(self.drawer) if self._view else pd.read_parquet(self.layout.verified("examples", TABLE))

    @cached_property
    def identities(self) -> pd.DataFrame:
        """The columns that no view changes."""
        return self._mapped.select(["label", "split", "group"]).to_pandas(use_threads=False)

    @cached_property
    def targets(self) -> np.ndarray:
        """Each row's label as a number, or -1 if it is unlabelled."""
        codes, labels = pd.factorize(self.identities["label"])
        return pd.Index(self.classes).get_indexer(labels)[codes]

    @property
    def snrs(self) -> np.ndarray:
        if self._view:
            return np.array([self.drawer.snr_db(index) for index in self.identities.groupby("label").cumcount()])
        return self._mapped["snr_db"].to_numpy()

    def rows_of(self, split: str) -> np.ndarray:
        if split not in self.layout.splits:
            raise InputError(no_such("split", split, self.layout.splits))
        return np.flatnonzero(self.identities["split"] == split)

    @cached_property
    def _texts(self) -> pa.ChunkedArray:
        return self._mapped["example"]

    def example(self, row: int) -> Example:
        stored = Example.from_text(self._texts[row].as_py())
        if not self._view:
            return stored
        if self._differs_in_snr_alone:
            return replace(stored, snr_db=self.drawer.snr_db(stored.index))
        return self.drawer.example(stored.label, stored.index, stored.split)

    @cached_property
    def _differs_in_snr_alone(self) -> bool:
        return self.design.conditions.at(self.conditions.snr_db) == self.conditions and not self.design.emitters

    @cached_property
    def raw(self) -> Rows:
        """Clean IQ, after the channel."""
        return self._rows("raw", self.fill_raw)

    @cached_property
    def mixed(self) -> Rows:
        """Signal plus noise, at unit power while the signal is on."""
        return self._rows("mixed", self.fill_mixed)

    @cached_property
    def features(self) -> dict[str, Rows]:
        stages = [stage for stage in self.layout.stages if stage.startswith("features/")]
        return {
            stage.removeprefix("features/"): self._feature_rows(stage.removeprefix("features/")) for stage in stages
        }

    def parts(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """A row's signal and noise. Their sum is `mixed[row]`, before the `receiver` impairments."""
        return self.renderer.parts(self.example(row), self.raw[row])

    def boxes(self, row: int) -> list[Box]:
        """Where a row's bursts lie, in seconds and Hz."""
        return [box for _, box in self.owned_boxes(row)]

    def bursts(self, row: int) -> list[LabelledBox]:
        """Each burst of a row's transmitters, with its class and its SNR."""
        example = self.example(row)
        if example.label in self.design.background:
            return []
        owned = ((example.components[owner], box) for owner, box in self.owned_boxes(row))
        return [LabelledBox(box, one.label or example.label, example.snr_db + one.gain_db) for one, box in owned]

    def owned_boxes(self, row: int) -> list[tuple[int, Box]]:
        """Each after the number of its component."""
        row = range(len(self))[row]
        if self.is_stored("raw"):
            rows, values = self._stored_boxes
            own = values[slice(*np.searchsorted(rows, [row, row + 1]))].tolist()
            return [(int(owner), Box(*edges)) for owner, *edges in own]
        if row not in self._rendered_boxes:
            [(clip, owners)] = self.renderer.raws([self.example(row)])
            self._rendered_boxes[row] = list(zip(owners, clip.boxes, strict=True))
        return self._rendered_boxes[row]

    @cached_property
    def _stored_boxes(self) -> tuple[np.ndarray, np.ndarray]:
        table = pd.read_parquet(self.layout.verified("raw", "boxes.parquet"))
        return table["row"].to_numpy(), table[["component", *Box._fields]].to_numpy()

    def view(self, name: str | None = None, **overrides: Any) -> "Dataset":
        """The same rows under one of the recipe's `views`, or with any of the overrides that a view can have."""
        if name is not None and name not in self.design.views:
            raise InputError(no_such("view", name, self.design.views))
        base = self.conditions if name is None else self.design.views[name]
        return self.under(parse_view(overrides, (), base, self.design))

    def under(self, conditions: Conditions) -> "Dataset":
        if self.design.imported and conditions != self.design.conditions:
            raise InputError(IMPORTED_AS_IT_IS)
        return Dataset(self.layout, None if conditions == self.design.conditions else conditions)

    def torch(self, name: str, split: str | None = "train", fresh_noise: bool = False) -> "TorchRows":
        """A torch dataset of (x, label number), where x is a feature, `mixed` or `raw`. `split=None` gives all rows."""
        from rffactory.dataset.torch_rows import TorchRows

        return TorchRows(self, name, split, fresh_noise=fresh_noise)

    @property
    def conditions(self) -> Conditions:
        return self._view or self.design.conditions

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.load(self.layout.stages.get("recordings"))

    @cached_property
    def drawer(self) -> Drawer:
        deal = read_document(self._folder("examples") / "splits.json")
        return Drawer(self.design, self.conditions, self.catalog, deal)

    @cached_property
    def renderer(self) -> Renderer:
        if rendering_code(self.design) != self.layout.code:
            raise InputError(f"These samples are not stored, and the code that renders them has changed. {_REBUILD}")
        return Renderer(self.design, self.catalog, self._open_file)

    def fill_raw(self, rows: Sequence[int], out: np.ndarray) -> list[tuple[float, ...]]:
        """Render the rows into `out`. Returns the boxes, each after its row and the number of its component."""
        boxes: list[tuple[float, ...]] = []
        for own, values in self._groups(rows, out):
            for place, (clip, owners) in enumerate(self.renderer.raws([*map(self.example, own)])):
                values[place] = clip.iq
                boxes += [(own[place], owner, *box) for owner, box in zip(owners, clip.boxes, strict=True)]
        return boxes

    def fill_mixed(self, rows: Sequence[int], out: np.ndarray) -> None:
        for own, values in self._groups(rows, out):
            self.raw.fill(own, values)
            self.renderer.mix([*map(self.example, own)], values)

    def fill_features(self, feature: Feature, rows: Sequence[int], out: np.ndarray) -> None:
        """Each alone and on one thread, so that its bits don't depend on its neighbours or on the worker count."""
        import torch

        with one_thread():
            for own, values in self._groups(rows, out):
                for place, iq in enumerate(torch.from_numpy(self.mixed[list(own)])):
                    values[place] = feature(iq[None])[0].numpy()

    def render_mixed(self, row: int) -> np.ndarray:
        return self.renderer.mixed(self.example(row), self.raw[row])

    def render_feature(self, feature: Feature, row: int) -> np.ndarray:
        self.fill_features(feature, [row], out := np.empty((1, *feature.shape), np.float32))
        return out[0]

    def _groups(self, rows: Sequence[int], out: np.ndarray) -> Iterator[tuple[Sequence[int], np.ndarray]]:
        size = max(SAMPLES_TOGETHER // self.design.window.length, 1)
        return ((rows[first : first + size], out[first : first + size]) for first in range(0, len(rows), size))

    def feature(self, name: str) -> Feature:
        """The transform that makes a feature."""
        if name not in self._transforms:
            if name not in self.features:
                raise InputError(no_such("feature", name, self.features))
            made = self.layout.manifest(f"features/{name}")["feature"]
            if made["code"] != code_fingerprint(FEATURES.module_name(made["kind"])):
                raise InputError(f"The code of the feature {name!r} has changed since it was built. {_REBUILD}")
            params = validate(FEATURES[made["kind"]].Params, made["settings"])
            self._transforms[name] = Feature(made["kind"], params, self.design.window)
        return self._transforms[name]

    def _feature_rows(self, name: str) -> Rows:
        return self._rows(f"features/{name}", lambda rows, out: self.fill_features(self.feature(name), rows, out))

    def _rows(self, stage: str, render: Callable[[Sequence[int], np.ndarray], object]) -> Rows:
        folder = self._folder(stage)
        array = self.layout.manifest(stage)["array"]
        shape, dtype = tuple(array["shape"]), np.dtype(array["dtype"])
        if not self.is_stored(stage):
            return Rows(shape, dtype, render)
        return stored_rows(folder / array["path"], shape, dtype, array["block_rows"], self.summary(stage)["checksum"])

    def summary(self, stage: str) -> np.ndarray:
        """The `checksum` and `energy` of each row of a stored array."""
        return np.asarray(np.load(self.layout.verified(stage, SUMMARY), mmap_mode="r"))

    def is_stored(self, stage: str) -> bool:
        if view := self._view:
            own = self.design.conditions
            if stage != "raw" or (view.channel, view.signals) != (own.channel, own.signals):
                return False
            if self.design.emitters and view.snr_db != own.snr_db:  # a scene's SNRs are in its emitters' gains
                return False
        if stage not in self._kept:
            self._folder(stage)
            self._kept[stage] = SUMMARY in self.layout.manifest(stage)["files"]
        return self._kept[stage]

    def _folder(self, stage: str) -> Path:
        if stage not in self.layout.stages:
            raise InputError(f"This build stopped before its `{stage}` stage. Build the recipe without --until.")
        return self.layout.stages[stage]

    def _open_file(self, identity: str) -> Recording:
        if identity not in self._recordings:
            self._recordings[identity] = reopen(self.design, self.layout.files[identity], self.catalog.files[identity])
        return self._recordings[identity]


_open: dict[str, Dataset] = {}


def kept_open(layout: Layout) -> Dataset:
    """A worker gets many blocks of one stage in a row, and keeps the dataset open between them."""
    if (dataset := _open.get(key := json.dumps(vars(layout), default=str))) is None:
        _open.clear()
        dataset = _open[key] = Dataset(layout)
    return dataset


def open_dataset(folder: str | os.PathLike[str], build: str | None = None) -> Dataset:
    """Open the current build of `<data>/<recipe>`, or the one with that id. It stays on it, whatever comes later."""
    root = Path(folder).expanduser().absolute()
    if not (root / "current" / RECORD).is_file():
        raise InputError(f"{folder}: no finished build is here. Give <data>/<recipe>, after `rffactory run`.")
    if build is not None and build not in builds_in(root):
        raise InputError(f"{folder}: {no_such('build', build, builds_in(root))} `keep_builds` sets how many are kept.")
    record = read_document(root / ("current" if build is None else f"builds/{build}") / RECORD)
    record["stages"] = {stage: root / "stages" / name for stage, name in record["stages"].items()}
    return Dataset(Layout(**{field.name: record[field.name] for field in fields(Layout)}))
