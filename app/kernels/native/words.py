"""The full-batch gradient of a network with one hidden layer of 32 units, for counts of words.

A text has few of the words, so only their rows of the first layer's weights are touched. Row i
holds `counts[k]` of word `columns[k]`, for k from `starts[i]` up to `starts[i + 1]`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from .language import Integers, Matrix, Vector, call, copy, flat, kernel, part, repeated
from .layers import transpose
from .losses import (
    ONE,
    ZERO,
    are_classes,
    exponentiate,
    subtract_maximum,
    to_cross_entropy_gradient,
)
from .network import (
    BLOCK,
    at_layer,
    biases,
    carved,
    is_whole,
    start_with_decay,
    transposed,
    weights,
)

HIDDEN = 32
LANES = ir.VectorType(ir.FloatType(), HIDDEN)

# A value of this type is a whole row of the hidden layer, which stays in registers.
Units = type("Units", (types.Type,), {})("Units")
register_model(type(Units))(lambda manager, kind: models.PrimitiveModel(manager, kind, LANES))


def instruction(signature: Any) -> Callable[[Any], Any]:
    """Makes a function of an LLVM builder and two or three values callable from a kernel."""

    def declare(build: Any) -> Any:
        typed = signature, lambda context, builder, _, args: build(context, builder, *args)
        three = len(signature.args) == 3
        return intrinsic((lambda _, a, b, c: typed) if three else (lambda _, a, b: typed))

    return declare


def _address(context: Any, builder: Any, matrix: Any, i: Any) -> Any:
    data = context.make_array(Matrix)(context, builder, matrix).data
    return builder.gep(builder.bitcast(data, LANES.as_pointer()), [i])


@instruction(Units(Matrix, types.intp))
def row(context: Any, builder: Any, matrix: Any, i: Any) -> Any:
    return builder.load(_address(context, builder, matrix, i), align=4)


@instruction(types.void(Matrix, types.intp, Units))
def set_row(context: Any, builder: Any, matrix: Any, i: Any, units: Any) -> None:
    builder.store(units, _address(context, builder, matrix, i), align=4)


@instruction(Units(Units, types.float32, Units))
def plus(_: Any, builder: Any, total: Any, factor: Any, units: Any) -> Any:
    """total + factor · units."""
    return call(
        builder, f"llvm.fma.v{HIDDEN}f32", LANES, repeated(builder, factor, HIDDEN), units, total
    )


@instruction(Units(Units, Units))
def where_active(_: Any, builder: Any, units: Any, h: Any) -> Any:
    """`units` where h is positive or NaN, and zero elsewhere."""
    return builder.select(builder.fcmp_unordered(">", h, LANES(None)), units, LANES(None))


@instruction(types.float32(Units, Units))
def dot(_: Any, builder: Any, u: Any, v: Any) -> Any:
    terms = ir.FloatType()(-0.0), builder.fmul(u, v)
    return call(
        builder,
        f"llvm.vector.reduce.fadd.v{HIDDEN}f32",
        ir.FloatType(),
        *terms,
        fastmath=["reassoc"],
    )


@kernel
def list_counts(x_T: Matrix, starts: Integers, columns: Integers, counts: Vector) -> bool:
    """List the entries of x that are not zero, unless there are too many for `counts`."""
    k = starts[0] = 0
    for i in range(x_T.shape[1]):
        if k + len(x_T) > len(counts):
            return False
        for j in range(len(x_T)):
            columns[k], counts[k] = j, x_T[j, i]
            k += x_T[j, i] != ZERO
        starts[i + 1] = k
    return True


@kernel
def full_batch_of_words(
    sizes: Integers,
    theta: Vector,
    starts: Integers,
    columns: Integers,
    counts: Vector,
    y: Integers,
    sample_weight: Vector,
    weight_decay: float,
    room: Vector,
    G: Vector,
) -> bool:
    if len(sizes) != 3 or sizes[1] != HIDDEN or not is_whole(sizes, theta):
        return False
    if not are_classes(y, len(starts) - 1, sizes[2]) or len(sample_weight) != len(y):
        return False
    hs, es, spare, theta = carved(sizes, theta, room)
    W, b, W2_T = weights(sizes, theta, 0), biases(sizes, theta, 0), transposed(sizes, spare, 1)
    d_W, d_W2_T = weights(sizes, spare, 0), part(es, 0, sizes[2], HIDDEN)
    b2, d_b2 = biases(sizes, theta, 1)[0], biases(sizes, G, 1)[0]
    transpose(weights(sizes, theta, 1), W2_T)
    start_with_decay(sizes, theta, 0, weight_decay, spare)
    start_with_decay(sizes, theta, 1, weight_decay, G)
    transpose(weights(sizes, G, 1), d_W2_T)
    d_b = zero = row(biases(sizes, spare, 0), 0)
    for start in range(0, len(y), BLOCK):
        n = min(BLOCK, len(y) - start)
        h, z = at_layer(sizes, hs, BLOCK, 1), part(at_layer(sizes, hs, BLOCK, 2), 0, n, sizes[2])
        for i in range(n):
            units = row(b, 0)
            for k in range(np.uintp(starts[start + i]), np.uintp(starts[start + i + 1])):
                units = plus(units, counts[k], row(W, columns[k]))
            units = where_active(units, units)
            set_row(h, i, units)
            for c in range(len(b2)):
                z[i, c] = b2[c] + dot(units, row(W2_T, c))
        subtract_maximum(z, z)
        exponentiate(flat(z))
        to_cross_entropy_gradient(z, y[start : start + n], sample_weight[start : start + n], ONE)
        for i in range(n):
            units, error = row(h, i), zero
            for c in range(len(b2)):
                d_b2[c] += z[i, c]
                error = plus(error, z[i, c], row(W2_T, c))
                set_row(d_W2_T, c, plus(row(d_W2_T, c), z[i, c], units))
            error = where_active(error, units)
            d_b = plus(d_b, ONE, error)
            for k in range(np.uintp(starts[start + i]), np.uintp(starts[start + i + 1])):
                set_row(d_W, columns[k], plus(row(d_W, columns[k]), counts[k], error))
    copy(flat(d_W), G)
    transpose(d_W2_T, weights(sizes, G, 1))
    set_row(biases(sizes, G, 0), 0, d_b)
    return True
