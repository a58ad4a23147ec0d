"""A checked recipe."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from rffactory.core.distributions import Distribution, Varying, fixed
from rffactory.core.fingerprint import fingerprint
from rffactory.core.settings import Settings
from rffactory.core.window import Window
from rffactory.features.base import Feature
from rffactory.recordings.annotations import plain_label
from rffactory.recordings.choose import Choice
from rffactory.recordings.crop import Crop
from rffactory.recordings.formats.rows import UNLABELLED as UNLABELLED
from rffactory.recordings.recording import Stated

CLEAN_DB = 200.0
"""What `snr_db: clean` stands for: the noise is far below float32's rounding."""

IMPORTED_AS_IT_IS = (
    "an imported set has its noise already, so it has no views, impairments, other classes or other SNRs. "
    "For a fit at each of its SNRs, write `per_snr: own_rows`."
)


def level_name(snr_db: float) -> str:
    return "clean" if snr_db == CLEAN_DB else f"{snr_db + 0.0:g}"  # adding zero turns -0 into 0


@dataclass(frozen=True)
class Recorded:
    """Captures as a source. `patterns` are files, folders or globs, relative to the recipe."""

    patterns: tuple[str, ...]
    stated: Stated
    clean: bool
    retune: bool
    vectors: bool
    choice: Choice
    is_noise: bool
    imported: bool
    """Whether it is a set of rows that are already mixed, and are taken as they are."""

    @cached_property
    def key(self) -> str:
        """Equal for sources that take the same bursts from the same samples."""
        return fingerprint(self.patterns, self.stated, self.choice, self.is_noise, self.vectors)


Source = Varying | Recorded


@dataclass(frozen=True)
class Component:
    source: Source
    gain_db: Distribution

    def grid(self) -> dict[str, Distribution]:
        own = self.source.parameters if isinstance(self.source, Varying) else {}
        return {name: axis for name, axis in (own | {"gain_db": self.gain_db}).items() if axis.shape == "grid"}

    def with_parameters(self, changed: Mapping[str, Distribution | None]) -> "Component":
        """`None` leaves a parameter at its default. A recording has only `gain_db`."""
        source = self.source
        if isinstance(source, Varying):
            merged = {**source.parameters, **changed}
            source = Varying(
                source.kind, {name: value for name, value in merged.items() if value and name != "gain_db"}
            )
        return Component(source, changed.get("gain_db", self.gain_db) or fixed(0.0))


Step = Varying
"""An impairment."""


@dataclass(frozen=True)
class ClassSpec:
    """Background has no components, unless it is imported or simulated traffic."""

    components: tuple[Component, ...]
    count: int
    background: bool = False
    impairments: tuple[Step, ...] = ()
    """Its transmitter's own, which are drawn once for the class."""

    @property
    def grid_sizes(self) -> list[int]:
        return [math.prod(len(axis.values) for axis in component.grid().values()) for component in self.components]

    @property
    def shares_grid(self) -> bool:
        """Whether the components have one grid between them. Each example then has a set of different points."""
        grids = [component.grid() for component in self.components]
        return len(grids) > 1 and all(grid == grids[0] for grid in grids) and self.grid_sizes[0] > len(grids)

    @property
    def grid_points(self) -> int:
        sizes = self.grid_sizes
        return math.comb(sizes[0], len(sizes)) if self.shares_grid else math.prod(sizes)


@dataclass(frozen=True)
class Noise:
    source: Source
    weight: float


@dataclass(frozen=True)
class Conditions:
    """What happens to a signal on its way to the samples. A view overrides any of it."""

    channel: tuple[Step, ...]
    noise: tuple[Noise, ...]
    receiver: tuple[Step, ...]
    snr_db: Distribution
    signals: dict[str, tuple[Component, ...]] = field(default_factory=dict)
    """Each class's components, where a view has changed their parameters."""

    def at(self, snr_db: Distribution) -> "Conditions":
        return replace(self, snr_db=snr_db)

    @property
    def levels(self) -> list[float]:
        return sorted(set(self.snr_db.values))


class SnrDefinition(Settings):
    over: Literal["on", "record"] = Field("on", description="Signal power is the mean while on, or over the record.")
    band: Literal["sampled", "occupied"] = Field("sampled", description="The band in which noise power is counted.")
    per: Literal["component", "sum"] = Field("component", description="Each component has the SNR, or their sum has.")


@dataclass(frozen=True)
class Grouping:
    """How the columns that a CSV gives a recording decide its split."""

    by: tuple[str, ...]
    named: dict[str, dict[str, tuple[str, ...]]]
    """Split → column → the values that put a file in it."""

    @property
    def columns(self) -> set[str]:
        return {*self.by, *(name for wanted in self.named.values() for name in wanted)}

    def group_of(self, columns: dict[str, str]) -> str | None:
        values = [_plain(columns.get(name, "")) for name in self.by]
        return ", ".join(values) if any(values) else None

    def split_of(self, columns: dict[str, str]) -> str | None:
        for split, wanted in self.named.items():
            if all(_plain(columns.get(name, "")) in map(_plain, values) for name, values in wanted.items()):
                return split
        return None


def _plain(cell: str) -> str:
    """The same for `3` and `3.0`, and for `Roof` and `roof`."""
    return plain_label(re.sub(r"^(\d+)\.0+$", r"\1", cell))


@dataclass(frozen=True)
class Design:
    """The part of a recipe that fixes its examples."""

    seed: int
    window: Window
    classes: dict[str, ClassSpec]
    split: dict[str, float]
    conditions: Conditions
    snr_definition: SnrDefinition
    views: dict[str, Conditions]
    grouping: Grouping
    crop: Crop | None
    generation: str = ""
    """With `reseed`: what the training examples are drawn from, beside the seed."""
    emitters: Distribution | None = None
    """If the examples are scenes: how many transmitters each has. The first is of the row's own class."""

    @cached_property
    def imported(self) -> bool:
        return any(source.imported for _, source in self.recorded())

    @property
    def n_examples(self) -> int:
        return sum(spec.count for spec in self.classes.values())

    @property
    def labels(self) -> list[str]:
        return [name for name in self.classes if name != UNLABELLED]

    @property
    def background(self) -> list[str]:
        return [name for name in self.labels if self.classes[name].background]

    @property
    def transmitters(self) -> list[str]:
        return [name for name in self.labels if not self.classes[name].background]

    def signals(self) -> list[Source]:
        """The sources of every class."""
        return [component.source for spec in self.classes.values() for component in spec.components]

    def recorded(self) -> list[tuple[str | None, Recorded]]:
        """Every recorded source with its class, or with `None` if it is noise."""
        sources: list[tuple[str | None, Source]] = [
            (name, component.source) for name, spec in self.classes.items() for component in spec.components
        ]
        sources += [(None, noise.source) for view in (self.conditions, *self.views.values()) for noise in view.noise]
        return [(name, source) for name, source in sources if isinstance(source, Recorded)]


@dataclass(frozen=True)
class FeatureSpec:
    transform: Feature
    keep: bool


@dataclass(frozen=True)
class ModelSpec:
    kind: str
    params: Any
    features: str
    pretrains: bool
    train_on: Conditions
    test_on: Conditions
    start: str | None
    teacher: str | None
    labelled: float | None
    folds: int | None
    per_snr: bool | Literal["own_rows"]
    test_each_snr: bool
    background_s: float | None
    ignore: tuple[Source, ...]
    """Simulated signals that it learns to take for empty air."""
    test_views: dict[str, Conditions]
    paper: dict[str, Any] | None = field(compare=False)
    """Its published `accuracy`, and perhaps that `by_snr`."""

    @property
    def needs(self) -> list[str]:
        """The models that must be trained first."""
        return [name for name in (self.start, self.teacher) if name]


@dataclass(frozen=True)
class SweepRow:
    title: str
    model: str
    paper: dict[str, Any] | None


@dataclass(frozen=True)
class Sweep:
    description: str
    rows: tuple[SweepRow, ...]


@dataclass(frozen=True)
class Embedding:
    """Test examples laid out in a plane, by a feature or by what a network's last layer takes in."""

    features: str
    model: str | None
    methods: tuple[str, ...]
    neighbours: tuple[int, ...]
    folds: int | None = None


class Paper(Settings):
    citation: str = Field(description="The paper, as the report should cite it.")
    departures: list[str] = Field(default_factory=list, description="Each way in which the recipe differs from it.")


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str


@dataclass(frozen=True)
class Audit:
    on: bool
    accepted: dict[str, str]
    """The checks whose findings stop nothing, each with its reason or none."""
    least_scores: dict[str, float]
    """By model."""


@dataclass(frozen=True)
class Recipe:
    name: str
    file: Path
    folder: Path
    """What the recipe's paths are relative to."""
    text: dict[str, Any]
    """The recipe as plain data, after `extends` and `--set`."""
    description: str
    design: Design
    keep_raw: bool
    keep_mixed: bool
    features: dict[str, FeatureSpec]
    models: dict[str, ModelSpec]
    """Each after those that it needs."""
    sweeps: dict[str, Sweep]
    embeddings: dict[str, Embedding]
    scale: float
    paper: Paper | None
    schedule: Schedule | None
    watch: float | None
    """If a sensor runs: how long new captures must lie unchanged, in seconds."""
    keep_builds: int | None
    audit: Audit
    notes: list[str]
