"""An FFT that compiled code can call frame by frame, so that a spectrum is used while it is still in the cache.

It is Stockham's, of radix 4, for complex64 frames whose length is a power of 2 from 16 up.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

LANES = 4  # complex values in a vector


@cache
def twiddles(n_fft: int) -> np.ndarray:
    """Each pass's factors for the last three outputs of each butterfly: (passes, 3 * n_fft / 4)."""
    strides = 4 ** np.arange((n_fft.bit_length() - 1) // 2)[:, None, None]
    turns = np.arange(1, 4)[:, None] * (np.arange(n_fft // 4) // strides * strides) / n_fft
    return np.exp(-2j * np.pi * turns).astype(np.complex64).reshape(len(turns), -1)


@intrinsic
def _butterflies(
    typing: Any, source: Any, factors: Any, first: Any, quarter: Any, out: Any, to: Any, stride: Any
) -> Any:
    """out[to + k·stride] = factor k times bin k of the DFT of source[first::quarter], for `LANES` neighbours at once.

    Numba's own vectors, with their tests for overlap in each short loop, take about twice as long.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, places, flags = ir.VectorType(ir.FloatType(), 2 * LANES), np.arange(2 * LANES), ("contract",)

        def address(array: int, start: int, step: int, count: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            place = builder.add(arguments[start], builder.mul(arguments[step], arguments[step].type(count)))
            return builder.bitcast(builder.gep(data, [place]), vector.as_pointer())

        def picked(one: Any, other: Any, order: np.ndarray) -> Any:
            return builder.shuffle_vector(one, other, ir.VectorType(ir.IntType(32), len(order))(order.tolist()))

        def both(one: Any, other: Any) -> tuple[Any, Any]:
            return builder.fadd(one, other, flags=flags), builder.fsub(one, other, flags=flags)

        def turned(one: Any, other: Any) -> tuple[Any, Any]:
            """one - j·other, and one + j·other."""
            more, less = both(one, picked(other, other, places ^ 1))
            mixed = places + places % 2 * len(places)
            return picked(more, less, mixed), picked(less, more, mixed)

        a, b, c, d = (builder.load(address(0, 2, 3, k), align=4) for k in range(4))
        (even_sum, even_gap), (odd_sum, odd_gap) = both(a, c), both(b, d)
        (zeroth, second), (one, third) = both(even_sum, odd_sum), turned(even_gap, odd_gap)
        for k, value in enumerate((zeroth, one, second, third)):
            if k:
                factor = builder.load(address(1, 2, 3, k - 1), align=4)
                parts = (picked(factor, factor, order) for order in (places & ~1, places | 1))
                value = turned(*(builder.fmul(value, part, flags=flags) for part in parts))[1]
            builder.store(value, address(4, 5, 6, k), align=4)
        return context.get_dummy_value()

    return numba.void(source, factors, numba.intp, numba.intp, out, numba.intp, numba.intp), emit


@numba.njit(cache=True, nogil=True)
def short_fft(frame: np.ndarray, factors: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """`factors` are the `twiddles`. `one` and `other` are room to work in, and the spectrum is one of them."""
    quarter, own = len(frame) // 4, factors[0]
    for first in range(0, quarter, LANES):  # the first pass's stride, 1, is too short for a vector
        _butterflies(frame, own, first, quarter, other, first, quarter)  # type: ignore[call-arg]
    apart, together = other.view(np.uint64), one.view(np.uint64)
    for first in range(quarter):
        for k in range(4):
            together[4 * first + k] = apart[first + k * quarter]
    for number in range(1, len(factors)):
        stride, own = 1 << 2 * number, factors[number]
        for first in range(0, quarter, LANES):
            _butterflies(one, own, first, quarter, other, first + 3 * (first & -stride), stride)  # type: ignore[call-arg]
        one, other = other, one
    if len(frame) > 1 << 2 * len(factors):
        low, high = one[: 2 * quarter].view(np.float32), one[2 * quarter :].view(np.float32)
        for k in range(len(low)):
            low[k], high[k] = low[k] + high[k], low[k] - high[k]
    return one


@numba.njit(cache=True, nogil=True)
def copy_into(source: np.ndarray, out: np.ndarray) -> None:
    """As much as both hold. Numba's own assignment to a slice is several times slower."""
    for k in range(min(len(source), len(out))):
        out[k] = source[k]


@intrinsic
def prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Start to bring `array.flat[place]` into the cache. A place beyond the array does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, whole = context.make_array(signature.args[0])(context, builder, arguments[0]).data, ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, whole, whole, whole])
        read, kept_near, is_data = map(whole, (0, 2, 1))
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [address, read, kept_near, is_data]
        )
        return context.get_dummy_value()

    return numba.void(array, numba.intp), emit
