"""Sample formats, by SigMF's names."""

import re
from dataclasses import dataclass

import numpy as np

from rffactory.core.errors import InputError, no_such

_NAME = re.compile(r"([cr])(f32|f64|i32|i24|i16|i8|u32|u16|u8)(?:_(le|be))?")
_OTHER_NAMES = {"cs8": "ci8", "cs16": "ci16", "cs32": "ci32", "sc8": "ci8", "sc16": "ci16"}
_OTHER_NAMES |= {"fc32": "cf32", "fc64": "cf64", "complex64": "cf32", "complex128": "cf64"}


@dataclass(frozen=True)
class Datatype:
    name: str
    scalar: np.dtype
    """What holds one value. 24-bit values are held in the upper bytes of 32."""
    real: bool
    value_bytes: int

    @property
    def sample_bytes(self) -> int:
        return self.value_bytes * (1 if self.real else 2)

    def as_complex(self) -> "Datatype":
        return parse_datatype("c" + self.name[1:])

    def unpack(self, stored: np.ndarray) -> np.ndarray:
        """Bytes as values."""
        if self.value_bytes == self.scalar.itemsize:
            return stored.view(self.scalar)
        wide, first = np.zeros((len(stored) // 3, 4), np.uint8), int(self.name.endswith("_le"))
        wide[:, first : first + 3] = stored.reshape(-1, 3)
        return wide.reshape(-1).view(self.scalar)

    def decode(self, values: np.ndarray) -> np.ndarray:
        """Interleaved values as complex64."""
        scaled = np.empty(values.shape, np.float32)
        self.scale(values, scaled)
        return scaled.astype(np.complex64) if self.real else scaled.view(np.complex64)

    def scale(self, values: np.ndarray, out: np.ndarray) -> None:
        """Put `values` in the float32 array `out`, with integers scaled to ±1."""
        if self.scalar.kind == "f":
            with np.errstate(over="ignore", invalid="ignore"):  # `check_samples` names what does not fit.
                out[...] = values
        else:
            out[...] = values
            out *= np.float32(2.0 ** (1 - 8 * self.scalar.itemsize))
        if self.scalar.kind == "u":
            out -= np.float32(1)


def parse_datatype(name: object) -> Datatype:
    """Little-endian unless the name ends in `_be`."""
    text, underscore, ending = str(name).strip().lower().partition("_")
    match = _NAME.fullmatch(_OTHER_NAMES.get(text, text) + underscore + ending)
    if not match:
        usual = ["cf32", "cf64", "ci32", "ci16", "ci16_be", "ci8", "cu16", "cu8", "rf32", "ri16"]
        raise InputError(no_such("datatype", name, usual))
    form, number, order = match[1], match[2], match[3] or "le"
    size = int(number[1:]) // 8
    scalar = np.dtype(f"{'>' if order == 'be' else '<'}{number[0]}{4 if size == 3 else size}")
    return Datatype(form + number + (f"_{order}" if size > 1 else ""), scalar, form == "r", size)


def datatype_of(scalar: np.dtype, *, real: bool) -> Datatype:
    """For an array's values. Those that no receiver gives (64-bit integers, half floats) are taken unscaled."""
    number = f"{scalar.kind}{8 * scalar.itemsize}"
    if not _NAME.fullmatch("c" + number):
        number = "f64"
    return parse_datatype(f"{'r' if real else 'c'}{number}_{'be' if scalar.str[0] == '>' else 'le'}")
