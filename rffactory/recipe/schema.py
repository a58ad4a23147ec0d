"""A checked recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from rffactory.core.distributions import Distribution, Varying
from rffactory.core.fingerprint import fingerprint
from rffactory.core.settings import Settings
from rffactory.core.window import Window
from rffactory.recordings.recording import Stated

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Recorded:
    """Captures as a source. `patterns` are files, folders or globs, relative to the recipe."""

    patterns: tuple[str, ...]
    stated: Stated
    clean: bool
    retune: bool

    @property
    def key(self) -> str:
        """Equal for sources that read the same samples."""
        return fingerprint(self.patterns, self.stated)


Source = Varying | Recorded


@dataclass(frozen=True)
class Component:
    source: Source
    gain_db: Distribution


@dataclass(frozen=True)
class ClassSpec:
    """Background has no components."""

    components: tuple[Component, ...]
    count: int


@dataclass(frozen=True)
class Noise:
    source: Source
    weight: float


@dataclass(frozen=True)
class Conditions:
    """What happens to a signal on its way to the samples. A view overrides any of it."""

    channel: tuple[Varying, ...]
    noise: tuple[Noise, ...]
    receiver: tuple[Varying, ...]
    snr_db: Distribution


class SnrDefinition(Settings):
    over: Literal["on", "record"] = Field("on", description="Signal power is the mean while on, or over the record.")
    band: Literal["sampled", "occupied"] = Field("sampled", description="The band in which noise power is counted.")
    per: Literal["component", "sum"] = Field("component", description="Each component has the SNR, or their sum has.")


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

    @property
    def n_examples(self) -> int:
        return sum(spec.count for spec in self.classes.values())

    @property
    def background(self) -> list[str]:
        return [name for name, spec in self.classes.items() if not spec.components]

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
    kind: str
    params: Any
    keep: bool


@dataclass(frozen=True)
class ModelSpec:
    kind: str
    params: Any
    features: str


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str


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
    schedule: Schedule | None
