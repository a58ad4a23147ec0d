"""Random symbols, and the square constellations that OFDM carries."""

import math
from functools import cache

import numpy as np
from numpy.random import Generator

from rffactory.dsp.coding import to_bits


def random_symbols(order: int, shape: int | tuple[int, ...], rng: Generator) -> np.ndarray:
    """Whole numbers under `order`. At an example's size, `rng.integers` spends most of its time on its arguments."""
    return (rng.random(shape, np.float32) * np.float32(order)).astype(np.intp)


def random_qam(order: int, shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """It also stands in for a turbo, LDPC or polar codeword, which scrambling leaves as random as this."""
    return constellation(order).take(random_symbols(order, shape, rng))


def qpsk(bits: np.ndarray) -> np.ndarray:
    return constellation(4).take(2 * bits[::2] + bits[1::2])


@cache
def constellation(order: int) -> np.ndarray:
    """3GPP's mapping, at unit mean power: bits take turns between I and Q, and the first two are the signs."""
    per_axis, levels = order.bit_length() // 2, np.zeros(2)
    signs = 1 - 2.0 * np.array([to_bits(value, 2 * per_axis) for value in range(order)]).reshape(-1, per_axis, 2)
    for place in reversed(range(per_axis)):
        levels = signs[:, place] * (2 ** (per_axis - 1 - place) - levels)
    return (levels @ [1, 1j] / math.sqrt(2 * (order - 1) / 3)).astype(np.complex64)
