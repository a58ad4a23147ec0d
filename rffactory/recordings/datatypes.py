"""Sample formats, by SigMF's names."""

import re
from dataclasses import dataclass

import numpy as np

from rffactory.core.errors import InputError, no_such

_NAME = re.compile(r"([cr])(f32|f64|i32|i16|i8|u32|u16|u8)(?:_(le|be))?")
_OTHER_NAMES = {"cs8": "ci8", "cs16": "ci16", "sc8": "ci8", "sc16": "ci16", "fc32": "cf32", "complex64": "cf32"}


@dataclass(frozen=True)
class Datatype:
    name: str
    scalar: np.dtype
    real: bool

    @property
    def sample_bytes(self) -> int:
        return self.scalar.itemsize * (1 if self.real else 2)

    def decode(self, stored: np.ndarray) -> np.ndarray:
        """Interleaved values as complex64, with integers scaled to ±1."""
        values = stored.astype(np.float32, copy=False)
        if self.scalar.kind != "f":
            values *= np.float32(2.0 ** (1 - 8 * self.scalar.itemsize))
            if self.scalar.kind == "u":
                values -= 1
        return values.astype(np.complex64) if self.real else values.view(np.complex64)


def parse_datatype(name: object) -> Datatype:
    """Little-endian unless the name ends in `_be`."""
    text = str(name).strip().lower()
    match = _NAME.fullmatch(_OTHER_NAMES.get(text, text))
    if not match:
        raise InputError(no_such("datatype", name, ["cf32", "cf64", "ci32", "ci16", "ci8", "cu16", "cu8"]))
    form, number, order = match[1], match[2], match[3] or "le"
    scalar = np.dtype(f"{'>' if order == 'be' else '<'}{number[0]}{int(number[1:]) // 8}")
    return Datatype(form + number + (f"_{order}" if scalar.itemsize > 1 else ""), scalar, form == "r")
