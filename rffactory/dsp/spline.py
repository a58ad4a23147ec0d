"""A cubic spline through knots at whole samples, fast enough to be fitted hundreds of times to one record."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

LANES = 4
MARGIN = 32
OUTER = 2
ONE = np.uintp(1)  # with an unsigned index, Numba does not test for a negative one
RUN = 32  # knots over which a minor cannot overflow
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


@intrinsic
def _put_cubic(typing: Any, out: Any, place: Any, last: Any, c0: Any, c1: Any, c2: Any, c3: Any) -> Any:
    """out[place - i] = c0 + c1·t + c2·t² + c3·t³ at t = last - i, as one vector: Numba leaves a short loop scalar."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, index = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(32)
        everywhere, flags = ir.VectorType(index, LANES)(None), ("contract",)
        shift, *coefficients, value = (
            builder.shuffle_vector(builder.insert_element(vector(None), one, index(0)), vector(None), everywhere)
            for one in arguments[2:]
        )
        t = builder.fadd(shift, vector([float(lane) for lane in range(1 - LANES, 1)]))
        for coefficient in reversed(coefficients):
            value = builder.fadd(builder.fmul(value, t, flags=flags), coefficient, flags=flags)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        first = builder.gep(data, [builder.sub(arguments[1], arguments[1].type(LANES - 1))])
        builder.store(value, builder.bitcast(first, vector.as_pointer()), align=8)
        return context.get_dummy_value()

    return numba.void(out, numba.intp, *[numba.float64] * 5), emit


@_compiled
def workspace(length: int) -> np.ndarray:
    """For records of `length` samples. The last row holds 1/i."""
    work = np.empty((4, 2 * length + 2))
    work[3] = 1 / np.arange(work.shape[1])
    return work


@_compiled
def _eliminate(places: np.ndarray, values: np.ndarray, work: np.ndarray) -> tuple[float, float]:
    """Leave `bend[k] = sums[k] - ratios[k]·bend[k + 1]`, where a bend is a sixth of the second derivative at a knot.

    Returns the last two bends.
    """
    slopes, sums, ratios, inverses, last = work[0], work[1], work[2], work[3], len(places) - 1
    before, after = float(places[1] - places[0]), float(places[min(2, last)] - places[min(2, last) - 1])
    slopes[0] = (values[1] - values[0]) / before
    slopes[1] = slope = (values[2] - values[1]) / after if last > 1 else slopes[0]
    total = slope - slopes[0]
    if last < 3:
        return total / (2 * (before + after)), 0.0
    upper, scale = after - before**2 / after, 1 / (3 * before + 2 * after + before**2 / after)
    sums[1], ratios[1] = total * scale, upper * scale
    # A pivot is a ratio of two minors, which keeps the division out of the chain from one knot to the next.
    for first in range(2, last - 1, RUN):
        minor, older = 1.0, scale
        for knot in range(numba.uintp(first), numba.uintp(min(first + RUN, last - 1))):
            step = places[knot + ONE] - places[knot]
            before, after, earlier = after, float(step), slope
            slopes[knot] = slope = (values[knot + ONE] - values[knot]) * inverses[numba.uintp(step)]
            total = (slope - earlier) - before * scale * total
            minor, older = 2 * (before + after) * minor - before * upper * older, minor
            scale, upper = older / minor, after
            sums[knot], ratios[knot] = total * scale, upper * scale
    before, after = after, float(places[last] - places[last - 1])
    slopes[last - 1] = (values[last] - values[last - 1]) / after
    lower, diagonal = before - after**2 / before, 3 * after + 2 * before + after**2 / before
    bend = (slopes[last - 1] - slope - lower * sums[last - 2]) / (diagonal - lower * ratios[last - 2])
    return bend, bend + (bend - (sums[last - 2] - ratios[last - 2] * bend)) * after / before


@_compiled
def trace_spline(places: np.ndarray, values: np.ndarray, work: np.ndarray, out: np.ndarray) -> None:
    """Write the spline to `out[MARGIN:]`. `places` rise, and all but `OUTER` at each end lie within that.

    The ends are not-a-knot, or natural if there are only three knots.
    """
    slopes, sums, ratios, inverses = work[0], work[1], work[2], work[3]
    last, length = len(places) - 1, len(out) - MARGIN
    left, right = _eliminate(places, values, work)
    reach, further, piece = min(int(1.5 * length / last), MARGIN - LANES), 0.0, last - 1

    def terms(knot: Any, step: Any, left: float, right: float) -> tuple[float, ...]:
        """A piece's polynomial about its right knot."""
        linear = slopes[knot] + step * (2 * right + left)
        return values[knot + ONE], linear, 3 * right, (right - left) * inverses[numba.uintp(step)]

    # From right to left. What a piece writes too far left, the next overwrites: that is cheaper than a wrong branch.
    while piece >= 0:
        start, end = places[piece], places[piece + 1]
        if 0 < piece < last - 1:
            left = sums[piece] - ratios[piece] * right
        elif piece == 0:
            left = right + (right - further) * (end - start) / (places[2] - end) if last > 2 else 0.0
        for top in range(min(end, length - 1), max(start, 0) - 1, -LANES):
            _put_cubic(out, top + MARGIN, float(top - end), *terms(numba.uintp(piece), end - start, left, right))
        further, right, piece = right, left, piece - 1
        while OUTER <= piece < last - OUTER:  # the same, for the many pieces that are near no end
            knot = numba.uintp(piece)
            start, end, left = places[knot], start, sums[knot] - ratios[knot] * right
            own, top, shift = terms(knot, end - start, left, right), end - LANES, -float(LANES)
            _put_cubic(out, end + MARGIN, 0.0, *own)
            while top > min(start, end - reach):
                _put_cubic(out, top + MARGIN, shift, *own)
                top, shift = top - LANES, shift - LANES
            right, piece = left, piece - 1
