"""A capture on disk, read only where it is sliced."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Protocol

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field

from rffactory.core.errors import InputError
from rffactory.core.settings import Settings
from rffactory.core.units import Hertz, Rate
from rffactory.recordings.datatypes import Datatype, parse_datatype


class Stated(Settings):
    """What the user says of a capture. It wins over what the file says."""

    sample_rate: Rate | None = Field(None, description="The captures' rate, where the files don't say.")
    datatype: Annotated[str, BeforeValidator(lambda name: parse_datatype(name).name)] | None = Field(
        None, description="The sample format, where the files don't say: cf32, ci16, ci8, cu8 or another SigMF name."
    )
    center_frequency: Hertz | None = Field(None, description="The frequency that the receiver was tuned to.")
    variable: str | None = Field(
        None, description="Which array of a MATLAB, NumPy or HDF5 file holds the samples, if there are several."
    )
    channel: Annotated[int, Field(ge=0)] | None = Field(
        None, description="Which channel to read, counted from 0, if there are several."
    )

    def over(self, listed: "Stated") -> "Stated":
        """These values, and a table's where there is none."""
        return listed.model_copy(update=self.model_dump(exclude_none=True))

    def pick_channel(self, path: Path, channels: int) -> int:
        if self.channel is None and channels > 1:
            raise InputError(f"{path}: it has {channels} channels. Give `channel`, from 0 to {channels - 1}.")
        if (self.channel or 0) >= channels:
            raise InputError(f"{path}: there is no channel {self.channel}. Give `channel`, from 0 to {channels - 1}.")
        return self.channel or 0


class Annotation(NamedTuple):
    """A labelled stretch of samples. Its edges are offsets from the centre of the capture segment that it lies in."""

    start: int
    stop: int
    label: str
    low_hz: float | None = None
    high_hz: float | None = None


class SetCard(BaseModel, frozen=True):
    """What an import needs of an export's dataset card."""

    format: Literal[1]
    array: str
    length: int = Field(ge=1)
    real: bool
    classes: list[str]
    background: list[str]
    snr_definition: dict[str, str]
    recipe: dict[str, object] = Field(default_factory=dict)


class Exported(NamedTuple):
    """What an export says beyond its labels and SNRs: its card, and each row's split and group."""

    card: SetCard
    splits: np.ndarray
    groups: np.ndarray


@dataclass(frozen=True, eq=False)
class RowSet:
    """Examples that are already mixed and labelled. Row `i` is `recording[i * length : (i + 1) * length]`."""

    length: int
    labels: np.ndarray
    snr_db: np.ndarray
    exported: Exported | None = None

    def of_class(self, label: str) -> list[tuple[Any, ...]]:
        """The number and SNR of each of its rows; in an export, their split and group too."""
        own = np.flatnonzero(self.labels == label)
        columns = [self.snr_db, *([self.exported.splits, self.exported.groups] if self.exported else [])]
        return list(zip(own.tolist(), *(column[own].tolist() for column in columns), strict=True))


class Stored(Protocol):
    """Where samples lie. It can be pickled, and holds no file open."""

    def __len__(self) -> int: ...

    def read(self, start: int, stop: int) -> np.ndarray:
        """A new complex64 array, for `0 <= start < stop <= len(self)`."""


@dataclass(frozen=True)
class Recording:
    named: Path
    """What it was opened by: for a pair, perhaps the half without the samples."""
    files: tuple[Path, ...]
    """Every file that holds samples."""
    datatype: Datatype
    sample_rate: float
    center_frequency: float | None
    layout: str
    """Differs when the same bytes are read as other samples."""
    stored: Stored
    annotations: tuple[Annotation, ...] = ()
    rows: RowSet | None = None
    day: str = ""
    """When it was made, as YYYY-MM-DD, if its metadata says."""

    @property
    def path(self) -> Path:
        return self.files[0]

    def __len__(self) -> int:
        return len(self.stored)

    def __getitem__(self, index: int | slice) -> Any:
        """Samples as complex64."""
        if not isinstance(index, slice):
            position = range(len(self))[index]
            return self.stored.read(position, position + 1)[0]
        picked = range(len(self))[index]
        if not picked:
            return np.zeros(0, np.complex64)
        iq = self.stored.read(min(picked[0], picked[-1]), max(picked[0], picked[-1]) + 1)
        return iq if picked.step == 1 else iq[:: picked.step].copy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)
