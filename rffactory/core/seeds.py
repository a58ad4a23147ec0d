"""Random streams that depend on what they are for, and never on the order in which they are asked for."""

from hashlib import blake2b

from numpy.random import SFC64, Generator


def stream(*identity: str | int) -> Generator:
    """A generator seeded with 128 bits from `identity`: usually the recipe's seed, a class, an index and a purpose."""
    return Generator(SFC64(int.from_bytes(blake2b(ascii(identity).encode(), digest_size=16).digest())))
