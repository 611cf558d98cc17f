"""Run lane code as plain Python, on symbols that write LLVM IR.

Loops over a robot's joints then unroll, and arithmetic with its zeros and ones is never written. The code must not
branch on a lane's value. Numba can compile the same functions for any robot: see `lanes.compile_too`.
"""

import struct
from collections.abc import Callable, Collection
from types import SimpleNamespace
from typing import Any, get_args

from sysid_pipeline.engines.compiled.layout import WIDTH
from sysid_pipeline.engines.compiled.records import LaneRecords

_VECTOR = f"<{WIDTH} x double>"


def constant(like: Any, value: Any) -> Any:
    """A number or lanes as lanes of the same type as `like`, with no tangent."""
    return value


def root(value: Any) -> Any:
    """The square root of an array, or of lanes."""
    return value**0.5


class Symbol:
    """Lanes whose value is known only when the code runs."""

    def __init__(self, lines: list[str], expression: str) -> None:
        self._lines, self.name = lines, f"%v{len(lines)}"
        lines.append(f"{self.name} = {expression}")

    def _apply(self, operation: str, left: Any, right: Any) -> "Symbol":
        return Symbol(self._lines, f"{operation} contract {_VECTOR} {_operand(left)}, {_operand(right)}")

    def __neg__(self) -> "Symbol":
        return Symbol(self._lines, f"fneg contract {_VECTOR} {self.name}")

    def __add__(self, other: Any) -> "Symbol":
        return self if other == 0 else self._apply("fadd", self, other)

    def __sub__(self, other: Any) -> "Symbol":
        return self if other == 0 else self._apply("fsub", self, other)

    def __rsub__(self, other: float) -> "Symbol":
        return -self if other == 0 else self._apply("fsub", other, self)

    def __mul__(self, other: Any) -> Any:
        return 0.0 if other == 0 else self if other == 1 else -self if other == -1 else self._apply("fmul", self, other)

    def __rtruediv__(self, other: float) -> "Symbol":
        return self._apply("fdiv", other, self)

    __radd__, __rmul__ = __add__, __mul__


def _operand(value: Any) -> str:
    if isinstance(value, Symbol):
        return value.name
    return "<" + ", ".join([f"double 0x{struct.pack('>d', value).hex()}"] * WIDTH) + ">"


class _Array:
    """A field of a record. What is written stays in symbols, and reaches memory only if it is `kept`."""

    def __init__(self, lines: list[str], record: str, start: int, shape: tuple[int, ...], kept: bool) -> None:
        self._lines, self._record, self._start, self._shape, self._kept = lines, record, start, shape, kept
        self._written: dict[int, Any] = {}
        self._stores: dict[int, int] = {}

    def _address(self, place: int) -> str:
        return Symbol(self._lines, f"getelementptr {_VECTOR}, ptr {self._record}, i64 {self._start + place}").name

    def _read(self, place: int, shape: tuple[int, ...]) -> Any:
        if shape:
            return tuple(self._read(place * shape[0] + index, shape[1:]) for index in range(shape[0]))
        if place in self._written:
            return self._written[place]
        return Symbol(self._lines, f"load {_VECTOR}, ptr {self._address(place)}")

    def _write(self, place: int, value: Any) -> None:
        if isinstance(value, tuple):
            for index, part in enumerate(value):
                self._write(place * len(value) + index, part)
            return
        self._written[place] = value
        if self._kept:
            if place in self._stores:
                self._lines[self._stores[place]] = ""
            self._lines.append(f"store {_VECTOR} {_operand(value)}, ptr {self._address(place)}")
            self._stores[place] = len(self._lines) - 1

    def __getitem__(self, index: int) -> Any:
        return self._read(index, self._shape)

    def __setitem__(self, index: int, value: Any) -> None:
        self._write(index, value)


def unrolled(name: str, work: Callable[..., None], records: tuple[LaneRecords, ...], kept: Collection[str]) -> str:
    """The IR of `work(*records)`, as a function of the address at which each record's arrays begin.

    `kept` names the fields whose new values are needed afterwards.
    """
    lines: list[str] = []
    views = [
        SimpleNamespace(
            **{
                field: _Array(lines, f"%r{number}", record.starts[field], get_args(annotation)[2:], field in kept)
                for field, annotation in record.kind.__annotations__.items()
            }
        )
        for number, record in enumerate(records)
    ]
    work(*views)
    arguments = ", ".join(f"ptr noalias %r{number}" for number in range(len(records)))
    return "\n".join([f"define void @{name}({arguments}) nounwind {{", *lines, "ret void", "}", ""])
