"""From the kernels to one object file, in which each is a C function of a tuple of arguments."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..machine_code import PREFIX, target_machine
from . import adversarial, debiasing, layers, losses, network, words  # noqa: F401  (They declare the kernels.)
from .language import KERNELS, array_at, call

BYTE, INT, SIZE, POINTER = ir.IntType(8), ir.IntType(32), cgutils.intp_t, cgutils.voidptr_t
# Python's Py_buffer: data, owner, bytes, item size, read-only, dimensions, format, shape, and more.
BUFFER = ir.LiteralStructType(
    [POINTER, POINTER, SIZE, SIZE, INT, INT, POINTER, SIZE.as_pointer(), *[POINTER] * 3]
)
ROW_BY_ROW_WITH_FORMAT = 0x3C  # PyBUF_C_CONTIGUOUS | PyBUF_FORMAT
# No kernel owns an array, so numba's counting of references can be left out.
NO_COUNTING = "".join(
    f"define void @NRT_{verb}(ptr) {{ ret void }}\n" for verb in ("incref", "decref")
)
FORMATS = {types.float32: b"f", types.int64: b"lq"}


def _array(
    context: Any, builder: Any, kind: Any, given: Any, require: Callable[[Any], None]
) -> Any:
    view = cgutils.alloca_once(builder, BUFFER)
    status = call(builder, "PyObject_GetBuffer", INT, given, view, INT(ROW_BY_ROW_WITH_FORMAT))
    require(builder.icmp_signed("==", status, INT(0)))
    data, _, size, item, _, ndim, code, shape, *_ = cgutils.unpack_tuple(
        builder, builder.load(view)
    )
    # The caller's tuple keeps the array alive, and with it the format and the shape.
    call(builder, "PyBuffer_Release", ir.VoidType(), view)
    first, last = (
        builder.icmp_signed("==", builder.load(code), BYTE(FORMATS[kind.dtype][i])) for i in (0, -1)
    )
    require(builder.or_(first, last))
    require(builder.icmp_signed("==", item, SIZE(kind.dtype.bitwidth // 8)))
    if kind.ndim == 1:
        return array_at(context, builder, kind, data, [builder.sdiv(size, item)])
    require(builder.icmp_signed("==", ndim, INT(2)))
    lengths = [builder.load(builder.gep(shape, [INT(axis)])) for axis in (0, 1)]
    return array_at(context, builder, kind, data, lengths)


def _entry(kernel: Any) -> Any:
    """A C function that unpacks a tuple and calls the kernel, or returns 0 if a type is wrong."""
    (found,) = kernel.overloads.values()

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result, end = (
            cgutils.alloca_once(builder, ir.IntType(1), zfill=True),
            builder.append_basic_block(),
        )

        def require(condition: Any) -> None:
            with builder.if_then(builder.not_(condition), likely=False):
                call(builder, "PyErr_Clear", ir.VoidType())
                builder.branch(end)

        values = []
        for i, kind in enumerate(found.signature.args):
            given = call(builder, "PyTuple_GetItem", POINTER, args[0], SIZE(i))
            if isinstance(kind, types.Array):
                values.append(_array(context, builder, kind, given, require))
                continue
            number = call(builder, "PyFloat_AsDouble", ir.DoubleType(), given)
            require(cgutils.is_null(builder, call(builder, "PyErr_Occurred", POINTER)))
            values.append(context.cast(builder, number, types.float64, kind))
        context.add_linking_libs([found.library])
        builder.store(context.call_internal(builder, found.fndesc, found.signature, values), result)
        builder.branch(end)
        builder.position_at_end(end)
        return builder.load(result)

    run = intrinsic(lambda _, arguments: (types.boolean(arguments), build))
    return numba.cfunc(types.intc(types.voidptr))(lambda arguments: run(arguments))


def object_file(target: str) -> bytes:
    machine, module = target_machine(target), llvm.parse_assembly(NO_COUNTING)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for function in KERNELS:
        entry = _entry(function)
        code = llvm.parse_assembly(entry.inspect_llvm())
        code.get_function(entry.native_name).name = PREFIX + function.__name__
        module.link_in(code)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and not value.name.startswith((PREFIX, "llvm.")):
            value.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    made: bytes = machine.emit_object(module)
    return made
