"""The matrix product, with a layer's bias and ReLU applied while the sums are still in registers.

Our matrices fit the processor's cache, so nothing is copied into blocks first, as BLAS would.
"""

import os
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .language import AnyLayout, Matrix, call, helper, repeated

# A tile of sums must fit the registers: 32 of 16 numbers with AVX-512, and far fewer without.
ROWS = 8
WIDE, NARROW = (32, 16) if os.environ["SHIFTLAB_TARGET"] == "x86-64-v4" else (8, 8)


def _tile(width: int, *, ragged: bool) -> Any:
    """Fills ROWS × `width` cells of `out` from (i, j). A `ragged` tile may cross its right edge.

    Left to itself, LLVM keeps a tile in memory, so this spells out the vector instructions.
    """
    vector, i32 = ir.VectorType(ir.FloatType(), width), ir.IntType(32)
    lanes, zero = ir.VectorType(i32, width), ir.Constant(vector, None)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        a, b, out, start, gate = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:5], args, strict=False)
        )
        relu, i, j = args[5:]

        def length(array: Any, axis: int) -> Any:
            return builder.extract_value(array.shape, axis)

        def cell(array: Any, row: Any, column: Any) -> Any:
            down, across = cgutils.unpack_tuple(builder, array.strides)
            offset = builder.add(builder.mul(row, down), builder.mul(column, across))
            return builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])

        def at_most_last(row: Any, array: Any) -> Any:
            return call(
                builder, "llvm.smin.i64", i.type, row, builder.sub(length(array, 0), i.type(1))
            )

        left = builder.trunc(builder.sub(length(out, 1), j), i32) if ragged else i32(width)
        inside = builder.icmp_signed("<", lanes(list(range(width))), repeated(builder, left, width))

        def load(array: Any, row: Any) -> Any:
            name = f"llvm.masked.load.v{width}f32.p0"
            return call(builder, name, vector, cell(array, row, j), i32(4), inside, zero)

        def if_given(array: Any) -> Any:
            return builder.if_then(builder.icmp_signed(">", length(array, 0), i.type(0)))

        # Past the bottom edge, a tile works out the last row again.
        rows = [at_most_last(builder.add(i, i.type(r)), out) for r in range(ROWS)]
        sums = [(row, cgutils.alloca_once_value(builder, zero)) for row in rows]
        with if_given(start):
            for row, total in sums:
                builder.store(load(start, at_most_last(row, start)), total)
        with cgutils.for_range(builder, length(a, 1)) as loop:
            b_row = load(b, loop.index)
            for row, total in sums:
                factor = builder.load(builder.bitcast(cell(a, row, loop.index), a.data.type))
                terms = repeated(builder, factor, width), b_row, builder.load(total)
                builder.store(call(builder, f"llvm.fma.v{width}f32", vector, *terms), total)
        with builder.if_then(relu):
            for _, total in sums:
                negative = builder.fcmp_ordered("<", builder.load(total), zero)
                builder.store(builder.select(negative, zero, builder.load(total)), total)
        with if_given(gate):
            for row, total in sums:
                active = builder.fcmp_ordered(">", load(gate, row), zero)
                builder.store(builder.select(active, builder.load(total), zero), total)
        for row, total in sums:
            values = builder.load(total), cell(out, row, j), i32(4), inside
            call(builder, f"llvm.masked.store.v{width}f32.p0", ir.VoidType(), *values)

    def typed(
        _: Any, a: Any, b: Any, out: Any, start: Any, gate: Any, relu: Any, i: Any, j: Any
    ) -> Any:
        return types.void(a, b, out, start, gate, relu, i, j), build

    return intrinsic(typed)


_wide_tile, _ragged_tile = _tile(WIDE, ragged=False), _tile(NARROW, ragged=True)


@helper
def product(a: AnyLayout, b: Matrix, out: Matrix, start: Matrix, gate: Matrix, relu: bool) -> None:
    """out = start + a @ b, then zero where it is negative (`relu`) or `gate` is not positive.

    `start` may be one row, or `out` itself. With no rows, `start` and `gate` are left out. Only `a`
    may be a transposed view.
    """
    rows, columns = out.shape
    whole = columns - columns % WIDE
    for j in range(0, whole, WIDE):
        for i in range(0, rows, ROWS):
            _wide_tile(a, b, out, start, gate, relu, i, j)
    for j in range(whole, columns, NARROW):
        for i in range(0, rows, ROWS):
            _ragged_tile(a, b, out, start, gate, relu, i, j)
