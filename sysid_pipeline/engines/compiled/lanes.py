"""A Numba number that holds one candidate in each SIMD lane, so that the dynamics read as scalar code.

The dual variant carries a tangent beside each value, which gives exact derivatives through the same code.
Comparisons give a mask, which `where`, `any_of`, `&`, `|` and `~` accept.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, overload, register_jitable, register_model, type_callable

from sysid_pipeline.engines.compiled.layout import WIDTH, Lanes
from sysid_pipeline.engines.compiled.symbols import constant, root

_INLINED = {"forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
inline: Any = njit(no_cpython_wrapper=True, **_INLINED)
subroutine: Any = njit(no_cpython_wrapper=True, **_INLINED | {"forceinline": False})  # for long code with many callers

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)
_INT32 = ir.IntType(32)
_ZERO = ir.Constant(_VECTOR, [0.0] * WIDTH)
_ODD_INVERSES = tuple(1 / odd for odd in range(15, 0, -2))
_INVERSE_FACTORIALS = tuple(1 / math.factorial(order) for order in range(10, -1, -1))
_FUSE = ("contract",)  # fused multiply-add, and none of the fast-math that would lose a NaN


class LanesType(types.Type):
    """WIDTH numbers, each with a tangent if `dual`."""

    def __init__(self, dual: bool) -> None:
        self.dual = dual
        super().__init__(name=f"Lanes(dual={dual})")


class MaskType(types.Type):
    """WIDTH truth values."""

    pass


_MASK = MaskType("LaneMask")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.ArrayType(_VECTOR, 1 + lanes.dual))


@register_model(MaskType)
class _MaskModel(models.PrimitiveModel):
    def __init__(self, manager: Any, mask: MaskType) -> None:
        super().__init__(manager, mask, _BITS)


def _splat(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(_ZERO, scalar, _INT32(0))
    return builder.shuffle_vector(first, _ZERO, ir.Constant(ir.VectorType(_INT32, WIDTH), [0] * WIDTH))


def _unpack(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """A vector of values and one of tangents, which is None where it is known to be zero."""
    if not isinstance(kind, LanesType):
        return _splat(builder, context.cast(builder, value, kind, types.float64)), None
    return builder.extract_value(value, 0), builder.extract_value(value, 1) if kind.dual else None


def _pack(builder: Any, kind: LanesType, value: Any, tangent: Any) -> Any:
    return cgutils.pack_array(builder, [value, _ZERO if tangent is None else tangent][: 1 + kind.dual])


def _lanes_among(*kinds: Any) -> LanesType | None:
    numeric = all(isinstance(kind, LanesType | types.Number) for kind in kinds)
    return next((kind for kind in kinds if isinstance(kind, LanesType)), None) if numeric else None


def _plus(builder: Any, left: Any, right: Any) -> Any:
    return right if left is None else left if right is None else builder.fadd(left, right, flags=_FUSE)


def _minus(builder: Any, left: Any, right: Any) -> Any:
    return left if right is None else builder.fneg(right) if left is None else builder.fsub(left, right, flags=_FUSE)


def _times(builder: Any, left: Any, right: Any) -> Any:
    return None if left is None or right is None else builder.fmul(left, right, flags=_FUSE)


def _quotient(builder: Any, a: Any, da: Any, b: Any, db: Any) -> tuple[Any, Any]:
    value = builder.fdiv(a, b)
    change = _minus(builder, da, _times(builder, value, db))
    return value, None if change is None else builder.fdiv(change, b)


def _binary(function: Any, result: Callable[[LanesType], Any], emit: Callable[..., Any]) -> None:
    @type_callable(function)
    def _typer(_: Any) -> Any:
        return lambda left, right: (lanes := _lanes_among(left, right)) and result(lanes)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (a, da), (b, db) = (_unpack(context, builder, *operand) for operand in zip(signature.args, arguments))
        made = emit(builder, a, da, b, db)
        return made if signature.return_type == _MASK else _pack(builder, signature.return_type, *made)

    for operands in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        lower_builtin(function, *operands)(lower)


def _compare(symbol: str, builder: Any, a: Any, da: Any, b: Any, db: Any) -> Any:
    return builder.fcmp_ordered(symbol, a, b)


_RULES: dict[str, Callable[..., Any]] = {
    "add": lambda ir_, a, da, b, db: (_plus(ir_, a, b), _plus(ir_, da, db)),
    "sub": lambda ir_, a, da, b, db: (_minus(ir_, a, b), _minus(ir_, da, db)),
    "mul": lambda ir_, a, da, b, db: (_times(ir_, a, b), _plus(ir_, _times(ir_, a, db), _times(ir_, da, b))),
    "truediv": _quotient,
}
for _name, _rule in _RULES.items():
    for _function in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _binary(_function, lambda lanes: lanes, _rule)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _binary(getattr(operator, _name), lambda _: _MASK, partial(_compare, _symbol))


@type_callable(operator.neg)
def _type_negation(_: Any) -> Any:
    return lambda value: _lanes_among(value)


@lower_builtin(operator.neg, LanesType)
def _negate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    parts = _unpack(context, builder, signature.args[0], arguments[0])
    return _pack(builder, signature.return_type, *(_minus(builder, None, part) for part in parts))


for _function, _method in ((operator.and_, "and_"), (operator.or_, "or_")):
    type_callable(_function)(lambda _: lambda left, right: _MASK if left == right == _MASK else None)
    lower_builtin(_function, MaskType, MaskType)(
        lambda _, builder, __, masks, method=_method: getattr(builder, method)(*masks)
    )
type_callable(operator.invert)(lambda _: lambda mask: _MASK if mask == _MASK else None)
lower_builtin(operator.invert, MaskType)(lambda _, builder, __, masks: builder.not_(masks[0]))


@intrinsic
def where(_: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    """At least one of the two choices must be lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        yes, no = (_unpack(context, builder, *operand) for operand in zip(signature.args[1:], arguments[1:]))
        chosen = (
            builder.select(arguments[0], *(_ZERO if part is None else part for part in pair)) for pair in zip(yes, no)
        )
        return _pack(builder, signature.return_type, *chosen)

    lanes = _lanes_among(if_true, if_false)
    return lanes and (lanes(mask, if_true, if_false), emit)


@intrinsic
def any_of(_: Any, mask: Any) -> Any:
    """Whether the mask holds in any lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.icmp_unsigned("!=", builder.bitcast(arguments[0], ir.IntType(WIDTH)), ir.IntType(WIDTH)(0))

    return types.boolean(mask), emit


@type_callable(constant)
def _type_constant(_: Any) -> Any:
    return lambda like, value: like


@lower_builtin(constant, LanesType, types.Any)
def _constant(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _pack(builder, signature.return_type, _unpack(context, builder, signature.args[1], arguments[1])[0], None)


@intrinsic
def call(_: Any, function: Any, first: Any, second: Any) -> Any:
    """Call the C function at an address with two addresses or pointers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments[1:]])
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])
        return context.get_dummy_value()

    return types.none(types.int64, first, second), emit


def compile_too(*modules: ModuleType) -> None:
    """Let compiled code call these modules' plain functions, which `symbols` can run without Numba."""
    for module in modules:
        for function in vars(module).values():
            if isinstance(function, FunctionType) and function.__module__ == module.__name__:
                register_jitable(**_INLINED)(function)


@intrinsic
def first_lane(_: Any, lanes: Any) -> Any:
    """The first lane's value, as a plain number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(builder.extract_value(arguments[0], 0), _INT32(0))

    return types.float64(lanes), emit


@intrinsic
def gather(_: Any, table: Any, index: Any) -> Any:
    """`table[index]` in each lane, where `index` holds whole numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = builder.extract_value(arguments[1], 0)
        values = _ZERO
        for lane in map(_INT32, range(WIDTH)):
            place = builder.fptosi(builder.extract_element(places, lane), ir.IntType(64))
            values = builder.insert_element(values, builder.load(builder.gep(arguments[0], [place])), lane)
        return _pack(builder, index, values, None)

    return index(table, index), emit


@intrinsic
def scatter(_: Any, output: Any, start: Any, stride: Any, tangent_offset: Any, lanes: Any) -> Any:
    """Store each lane's value at `output[start + lane * stride]`, and any tangent `tangent_offset` further on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, first, step, offset, packed = arguments
        for part in range(1 + lanes.dual):
            place = builder.add(first, offset) if part else first
            for lane in range(WIDTH):
                value = builder.extract_element(builder.extract_value(packed, part), _INT32(lane))
                builder.store(value, builder.gep(pointer, [builder.add(place, builder.mul(step, step.type(lane)))]))
        return context.get_dummy_value()

    return types.none(output, types.int64, types.int64, types.int64, lanes), emit


@inline
def clip(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """A NaN passes through, so that divergence stays visible."""
    return where(value < low, low, where(value > high, high, value))


@inline
def absolute(value: Lanes) -> Lanes:
    """|value|."""
    return where(value < 0.0, -value, value)


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    """The square root. Its tangent is not finite at zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, tangent = _unpack(context, builder, lanes, arguments[0])
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{WIDTH}f64"
        )
        root = builder.call(function, [value])
        return _pack(builder, lanes, root, tangent and builder.fdiv(tangent, builder.fadd(root, root)))

    return lanes(lanes), emit


overload(root, jit_options=_INLINED)(lambda value: lambda value: sqrt(value))


@intrinsic
def _binary_order(_: Any, lanes: Any) -> Any:
    """floor(log2(value)) and two to the minus that, from the bits of a positive value, with no tangent."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), WIDTH)
        biased = builder.lshr(builder.bitcast(builder.extract_value(arguments[0], 0), words), words([52] * WIDTH))
        order = builder.sitofp(
            builder.trunc(builder.sub(biased, words([1023] * WIDTH)), ir.VectorType(_INT32, WIDTH)), _VECTOR
        )
        inverse = builder.bitcast(builder.shl(builder.sub(words([2046] * WIDTH), biased), words([52] * WIDTH)), _VECTOR)
        return cgutils.pack_array(builder, [_pack(builder, lanes, part, None) for part in (order, inverse)])

    return types.UniTuple(lanes, 2)(lanes), emit


@inline
def log(value: Lanes) -> Lanes:
    """The natural logarithm of a positive value, good to 1e-13."""
    order, inverse = _binary_order(value * math.sqrt(2.0))
    ratio = (value * inverse - 1.0) / (value * inverse + 1.0)
    square = ratio * ratio
    series = square * _ODD_INVERSES[0] + _ODD_INVERSES[1]
    for term in range(2, len(_ODD_INVERSES)):
        series = series * square + _ODD_INVERSES[term]
    return 2.0 * ratio * series + math.log(2.0) * order


@inline
def exp(value: Lanes) -> Lanes:
    """The exponential, flat beyond +-32. From the series of a 32nd of the value; good to 1e-11 within +-8."""
    small = clip(value, -32.0, 32.0) * (1 / 32)
    result = small * _INVERSE_FACTORIALS[0] + _INVERSE_FACTORIALS[1]
    for term in range(2, len(_INVERSE_FACTORIALS)):
        result = result * small + _INVERSE_FACTORIALS[term]
    for _ in range(5):
        result = result * result
    return result


@intrinsic
def lane_of(_: Any, lanes: Any, lane: Any) -> Any:
    """One lane's value, as a plain number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(builder.extract_value(arguments[0], 0), arguments[1])

    return types.float64(lanes, types.int64), emit


@intrinsic
def with_lane(_: Any, lanes: Any, lane: Any, value: Any) -> Any:
    """The lanes with one replaced, and no tangent."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.insert_element(builder.extract_value(arguments[0], 0), arguments[2], arguments[1])
        return _pack(builder, lanes, values, None)

    return lanes(lanes, types.int64, types.float64), emit
