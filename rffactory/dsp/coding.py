"""Bits and codes: shift registers, checksums, convolutional codes, and well-known sequences."""

import math
from collections.abc import Sequence
from functools import cache

import numba
import numpy as np

_BARKER = {2: "+-", 3: "++-", 4: "++-+", 5: "+++-+", 7: "+++--+-", 11: "+++---+--+-", 13: "+++++--++-+-+"}


def signs(text: str) -> np.ndarray:
    """`+`, `0` and `-` as 1, 0 and -1."""
    return np.array(["-0+".index(sign) - 1 for sign in text])


def barker(chips: int) -> np.ndarray:
    return signs(_BARKER[chips])


def zadoff_chu(root: int, length: int) -> np.ndarray:
    """Of an odd length."""
    places = np.arange(length)
    return np.exp(-1j * np.pi * root * places * (places + 1) / length)


def is_prime(number: int) -> bool:
    return number > 1 and all(number % factor for factor in range(2, math.isqrt(number) + 1))


def to_bits(value: int, count: int) -> np.ndarray:
    """The most significant first."""
    return (value >> np.arange(count - 1, -1, -1) & 1).astype(np.uint8)


def bits_of(data: bytes) -> np.ndarray:
    """Each byte's least significant first, as IEEE 802 and Bluetooth send them."""
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")


def crc(data: bytes, polynomial: int, register: int) -> int:
    """Of the bits in that order. The polynomial and the register have their highest power in the lowest bit."""
    table = _crc_table(polynomial)
    for byte in data:
        register = register >> 8 ^ table[(register ^ byte) & 255]
    return register


@cache
def _crc_table(polynomial: int) -> list[int]:
    table = np.arange(256)
    for _ in range(8):
        table = table >> 1 ^ (table & 1) * polynomial
    return table.tolist()


def shift_register(taps: Sequence[int], start: Sequence[int] | np.ndarray, count: int) -> np.ndarray:
    """The bits x that begin with `start` and go on as x[n + len(start)] = the sum of x[n + tap], modulo 2."""
    bits = np.zeros(max(count, len(start)), np.uint8)
    bits[: len(start)] = start
    _extend(bits, np.array(taps), len(start))
    return bits[:count]


@numba.njit(cache=True, nogil=True)
def _extend(bits: np.ndarray, taps: np.ndarray, known: int) -> None:
    for place in range(len(bits) - known):
        for tap in taps:
            bits[place + known] ^= bits[place + tap]


def convolve_bits(bits: np.ndarray, generators: Sequence[int], *, tail_biting: bool = False) -> np.ndarray:
    """A convolutional code of constraint length 7, as (generators, bits). A generator's top bit is the newest input."""
    primed = np.concatenate([bits[-6:] if tail_biting else np.zeros(6, np.uint8), bits]).astype(np.uint8)
    coded = np.zeros((len(generators), len(bits)), np.uint8)
    for row, generator in zip(coded, generators, strict=True):
        for tap in range(7):
            if generator >> tap & 1:
                row ^= primed[tap : tap + len(bits)]
    return coded
