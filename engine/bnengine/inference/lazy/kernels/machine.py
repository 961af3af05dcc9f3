"""Instructions that numba has no words for: vectors of eight numbers, bit scans and shared flags.

LLVM splits a vector over as many registers as the processor needs. No index is checked.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_jitable, register_model

Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(64)
_LANE = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_vector = _VectorType("Vector")
_array = types.float64[::1]
_table = types.int64[:, ::1]
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def inlined(function: Function) -> Function:
    """Marks a helper that is copied into each caller, where its constant arguments are folded away."""
    register_jitable(error_model="numpy", forceinline=True)(function)
    return function


def _instruction(typing: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typing)  # type: ignore[no-any-return]


def _address(context: Any, builder: Any, array: Any, index: Any) -> Any:
    data = context.make_array(_array)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, _LANE(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_LANE, LANES), None))


def _call(builder: Any, name: str, returns: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(returns, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@_instruction
def zeros(_typing: Any) -> Any:
    return _vector(), lambda *_: ir.Constant(_VECTOR, None)


@_instruction
def load(_typing: Any, array: Any, index: Any, repeat: Any) -> Any:
    """Eight numbers from `index` on or, with `repeat`, that one eight times."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = _address(context, builder, *arguments[:2])
        one = builder.load(builder.bitcast(address, ir.DoubleType().as_pointer()))
        return builder.select(arguments[2], _repeated(builder, one), builder.load(address, align=8))

    return _vector(_array, types.int64, types.boolean), emit


@_instruction
def add_product(_typing: Any, total: Any, left: Any, right: Any) -> Any:
    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f64", _VECTOR, [*arguments[1:], arguments[0]])

    return _vector(_vector, _vector, _vector), emit


@_instruction
def store(_typing: Any, array: Any, index: Any, vector: Any, count: Any) -> Any:
    """Writes the first `count` numbers of the vector, or all eight if that is more."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = _address(context, builder, *arguments[:2])
        vector, count = arguments[2:]
        with builder.if_else(builder.icmp_signed(">=", count, _INDEX(LANES))) as (whole, part):
            with whole:
                builder.store(vector, address, align=8)
            with part:
                lanes = ir.Constant(ir.VectorType(_INDEX, LANES), list(range(LANES)))
                mask = builder.icmp_signed("<", lanes, _repeated(builder, count))
                name = f"llvm.masked.store.v{LANES}f64.p0"
                _call(builder, name, ir.VoidType(), [vector, address, _LANE(8), mask])
        return context.get_dummy_value()

    return types.none(_array, types.int64, _vector, types.int64), emit


@_instruction
def lowest_bit(_typing: Any, bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), emit


def _cell(context: Any, builder: Any, array: Any, row: Any, column: Any) -> Any:
    return cgutils.get_item_pointer(
        context, builder, _table, context.make_array(_table)(context, builder, array), [row, column]
    )


@_instruction
def shared_flag(_typing: Any, table: Any, row: Any, column: Any) -> Any:
    """Reads a cell. What another thread wrote before it changed that cell is then seen too."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load_atomic(_cell(context, builder, *arguments), "acquire", 8)

    return types.int64(_table, types.int64, types.int64), emit


@_instruction
def change_flag(_typing: Any, table: Any, row: Any, column: Any, old: Any, new: Any) -> Any:
    """Compare and swap: whether the cell held `old`, and so now holds `new`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        swap = builder.cmpxchg(_cell(context, builder, *arguments[:3]), *arguments[3:], "acq_rel", "acquire")
        return builder.extract_value(swap, 1)

    return types.boolean(_table, types.int64, types.int64, types.int64, types.int64), emit
