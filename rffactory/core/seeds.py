"""Random streams that depend on what they are for, and never on the order in which they are asked for."""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.random import SFC64, Generator
from numpy.random.bit_generator import ISpawnableSeedSequence


class _Hashed(ISpawnableSeedSequence):
    """NumPy's own seed sequence would hash the hash again, which takes longer than most streams are used for."""

    def __init__(self, identity: tuple[str | int, ...]) -> None:
        self.identity, self.spawned = identity, 0

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> np.ndarray:
        return np.frombuffer(blake2b(ascii(self.identity).encode()).digest(), dtype, n_words)

    def spawn(self, n_children: int) -> list["_Hashed"]:
        first, self.spawned = self.spawned, self.spawned + n_children
        return [_Hashed((*self.identity, "spawned", number)) for number in range(first, self.spawned)]


def stream(*identity: str | int) -> Generator:
    """A generator seeded with 192 bits from `identity`: usually the recipe's seed, a class, an index and a purpose."""
    return Generator(SFC64(_Hashed(identity)))  # type: ignore[arg-type]
