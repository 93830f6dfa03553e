"""What kernels are written with: their argument types, and two decorators."""

from collections.abc import Callable
from inspect import get_annotations
from typing import TYPE_CHECKING, Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# A kernel takes arrays that are stored row by row. A Vector is an array of any shape, flattened.
if TYPE_CHECKING:
    Matrix = Any
    Vector = Any
    Integers = Any
    AnyLayout = Any
else:
    Matrix, Vector, Integers = types.float32[:, ::1], types.float32[::1], types.int64[::1]
    AnyLayout = types.float32[:, :]

SCALARS = {int: types.intp, float: types.float32, bool: types.boolean}
KERNELS: list[Any] = []


def helper(function: F, **options: Any) -> F:
    """Compile a function for the types that its annotations name. A `float` is a float32."""
    declared = [kind for name, kind in get_annotations(function).items() if name != "return"]
    options = {
        "fastmath": {"contract"},
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
        **options,
    }
    signature = tuple(SCALARS.get(kind, kind) for kind in declared)
    compiled: F = numba.njit(signature, error_model="numpy", **options)(function)
    return compiled


def kernel(function: F) -> F:
    """A helper that Python calls too."""
    KERNELS.append(compiled := helper(function))
    return compiled


def call(builder: Any, name: str, returns: Any, *values: Any, **options: Any) -> Any:
    """An LLVM call of a function of Python's or of LLVM's own."""
    kind = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), values, **options
    )


def repeated(builder: Any, value: Any, width: int) -> Any:
    """An LLVM vector of `width` copies of a value."""
    empty, i32 = ir.VectorType(value.type, width)(None), ir.IntType(32)
    first = builder.insert_element(empty, value, i32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(i32, width)(None))


def array_at(context: Any, builder: Any, kind: Any, data: Any, shape: Any) -> Any:
    """The LLVM value of an array of one or two dimensions, over memory that it does not own."""
    array = context.make_array(kind)(context, builder)
    size = context.get_constant(types.intp, kind.dtype.bitwidth // 8)
    strides = [builder.mul(shape[1], size), size] if kind.ndim == 2 else [size]
    data = builder.bitcast(data, array.data.type)
    context.populate_array(
        array, data=data, shape=list(shape), strides=strides, itemsize=size, meminfo=None
    )
    return array._getvalue()


def _part(_: Any, array: Any, start: Any, rows: Any, columns: Any) -> Any:
    """array.ravel()[start : start + rows * columns].reshape(rows, columns), unchecked."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return array_at(context, builder, Matrix, builder.gep(data, [args[1]]), args[2:])

    return Matrix(array, types.intp, types.intp, types.intp), build


part = intrinsic(_part)


@helper
def flat(matrix: Matrix) -> Vector:
    return part(matrix, 0, 1, matrix.size)[0]


@helper
def nothing(like: Matrix) -> Matrix:
    """A matrix with no rows, which stands for one that is not given."""
    return part(like, 0, 0, 0)


@helper
def aligned(room: Vector) -> Vector:
    """`room` less 16 numbers, starting at a cache line, from where it is read a fifth faster."""
    return part(room, (-np.intp(room.ctypes.data) & 63) >> 2, 1, len(room) - 16)[0]


@helper
def copy(source: Vector, target: Vector) -> None:
    for i in range(len(source)):
        target[i] = source[i]
