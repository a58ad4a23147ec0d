"""A capture on disk, read only where it is sliced."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from rffactory.core.errors import InputError
from rffactory.core.settings import Settings
from rffactory.core.units import Hertz, Rate
from rffactory.recordings.datatypes import Datatype, parse_datatype

# The square of a sample must fit in float32 after an FFT. No receiver gives more; misread integers do.
MAX_MAGNITUDE = 1e12


class Stated(Settings):
    """What the user says of a capture. It wins over what the file says."""

    sample_rate: Rate | None = Field(None, description="The captures' rate, where the files don't say.")
    datatype: Annotated[str, BeforeValidator(lambda name: parse_datatype(name).name)] | None = Field(
        None, description="The sample format, where the files don't say: cf32, ci16, ci8, cu8 or another SigMF name."
    )
    center_frequency: Hertz | None = Field(None, description="The frequency that the receiver was tuned to.")


@dataclass(frozen=True)
class Recording:
    """`segments` are the (byte offset, sample count) of each run of samples in the file at `path`."""

    named: Path
    """The file that it was opened by: for a pair, perhaps the half without the samples."""
    path: Path
    datatype: Datatype
    sample_rate: float
    center_frequency: float | None
    segments: tuple[tuple[int, int], ...]

    def __len__(self) -> int:
        return sum(count for _, count in self.segments)

    def __getitem__(self, index: int | slice) -> Any:
        """Samples as complex64."""
        if not isinstance(index, slice):
            position = range(len(self))[index]
            return self._read(position, position + 1)[0]
        picked = range(len(self))[index]
        if not picked:
            return np.zeros(0, np.complex64)
        return self._read(min(picked[0], picked[-1]), max(picked[0], picked[-1]) + 1)[:: picked.step]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def _read(self, start: int, stop: int) -> np.ndarray:
        size = self.datatype.sample_bytes
        stored = np.empty((stop - start) * size, np.uint8)
        position = 0
        with self.path.open("rb") as file:
            for offset, count in self.segments:
                first, last = max(start, position), min(stop, position + count)
                if first < last:
                    file.seek(offset + (first - position) * size)
                    if (
                        file.readinto(stored[(first - start) * size : (last - start) * size].data)
                        < (last - first) * size
                    ):
                        raise InputError(f"{self.path}: the file has shrunk since it was opened. Try again.")
                position += count
        iq = self.datatype.decode(stored.view(self.datatype.scalar))
        if self.datatype.scalar.kind == "f":
            check_samples(iq, str(self.path), first=start)
        return iq


def check_samples(iq: np.ndarray, name: str, *, first: int = 0) -> None:
    sound = np.abs(iq.view(np.float32)) <= MAX_MAGNITUDE
    if not sound.all():
        index = int(sound.argmin()) // 2
        raise InputError(
            f"{name}: sample {first + index} is {iq[index]:.3g}, which no receiver gives. "
            "Check the datatype, or cut out the damaged part."
        )


def count_samples(path: Path, n_bytes: int, datatype: Datatype) -> int:
    """Whole samples in `n_bytes`. A recorder that was stopped may leave part of one more, which is dropped."""
    if n_bytes < datatype.sample_bytes:
        raise InputError(f"{path}: the file holds no samples. Record it again, or remove it.")
    return n_bytes // datatype.sample_bytes


def require(path: Path, **known: object) -> None:
    """Ask for whichever of `sample_rate` and `datatype` is `None`; a guess would be silently wrong."""
    examples = {"sample_rate": "250 kHz", "datatype": "cf32, ci16, ci8 or cu8"}
    if missing := [name for name, value in known.items() if value is None]:
        asks = " and ".join(f"`{name}` (--{name.replace('_', '-')}; such as {examples[name]})" for name in missing)
        raise InputError(f"{path}: the file does not say its {' or '.join(missing).replace('_', ' ')}. Give {asks}.")
