"""`layout` records in memory."""

import math
from functools import cache
from typing import Any, Self, get_args

import numpy as np

from sysid_pipeline.engines.compiled.layout import WIDTH
from sysid_pipeline.support.arrays import Floats, Ints

_ALIGNMENT = WIDTH * 8  # bytes; vector loads require it


def _address(array: np.ndarray) -> int:
    return array.__array_interface__["data"][0]


@cache
def _kinds(record: type) -> list[tuple[bool, type]]:
    """For each field of a `layout` record: whether it is an array, and the type of its numbers."""
    kinds: list[tuple[bool, type]] = []
    for annotation in record.__annotations__.values():
        is_array = annotation not in (int, float)
        is_whole = get_args(annotation)[1] == "int" if is_array else annotation is int
        kinds.append((is_array, np.int64 if is_whole else np.float64))
    return kinds


@cache
def _entry_sizes(record: type) -> dict[str, int]:
    """How many lane vectors one entry of each of a record's arrays holds."""
    return {name: math.prod(get_args(annotation)[2:]) for name, annotation in record.__annotations__.items()}


class Record:
    """A `layout` record in memory, which keeps its arrays alive."""

    def __init__(self, fields: Any) -> None:
        self.fields, self._arrays = fields, list[np.ndarray]()
        kind: type = type(fields)
        self._words = np.zeros(len(fields), dtype=np.int64)
        for index, ((is_array, number), value) in enumerate(zip(_kinds(kind), fields)):
            if is_array:
                self._arrays.append(np.ascontiguousarray(value, dtype=number))
                self._words[index] = _address(self._arrays[-1])
            else:
                self._words.view(number)[index] = value
        self.address = _address(self._words)

    def copies(self, count: int, **steps: int) -> tuple[Ints, list[int]]:
        """So many copies, in which the named arrays each begin so many bytes further on than in the copy before.

        Returns their memory, which must be kept for as long as this record, and their addresses.
        """
        words = np.repeat(self._words[None], count, axis=0)
        for name, step in steps.items():
            words[:, self.fields._fields.index(name)] += step * np.arange(count)
        return words, [_address(words) + row * words.strides[0] for row in range(count)]


class LaneRecords:
    """A record of lane arrays for each block, zeroed, in one aligned allocation.

    `rows` (blocks, WIDTH) says which candidate each lane holds. Each array has `size` entries, or its own in `lengths`.
    """

    def __init__(self, kind: Any, size: int, lengths: dict[str, int], rows: Ints, dual: bool) -> None:
        self.kind = kind
        counts = [lengths.get(name, size) * entry for name, entry in _entry_sizes(kind).items()]
        self._firsts = np.cumsum([0, *counts[:-1]])
        self.starts, self.rows = dict(zip(kind._fields, self._firsts.tolist())), rows
        self._allocate((len(rows), sum(counts), 1 + dual, WIDTH))
        self._lanes[:] = 0.0

    def _allocate(self, shape: tuple[int, ...]) -> None:
        memory = np.empty(math.prod(shape) + WIDTH)
        self._lanes = memory[-_address(memory) % _ALIGNMENT // 8 :][: math.prod(shape)].reshape(shape)
        blocks = _address(self._lanes) + np.arange(shape[0]) * self._lanes.strides[0]
        self._words = blocks[:, None] + self._firsts * self._lanes.strides[1]
        self._first_record = _address(self._words)

    def copy(self) -> Self:
        """The same values in other memory."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._allocate(self._lanes.shape)
        other._lanes[:] = self._lanes
        return other

    def fill(self, name: str, parts: Floats, offset: int = 0, stride: int = 1) -> None:
        """Set entries of one array from (1 or 2, B, ...): each candidate's values, and any tangents."""
        flat = parts.reshape(*parts.shape[:2], -1)
        first = self.starts[name] + offset
        self._lanes[:, first : first + stride * flat.shape[2] : stride, : len(parts)] = flat[:, self.rows].transpose(
            1, 3, 0, 2
        )

    def read(self, name: str, count: int) -> Floats:
        """(blocks * WIDTH, count) the first entries of one array, without tangents."""
        first = self.starts[name]
        return np.ascontiguousarray(np.swapaxes(self._lanes[:, first : first + count, 0], 1, 2)).reshape(-1, count)

    @property
    def memory(self) -> Floats:
        """Every number of every block, flat and writable."""
        return self._lanes.reshape(-1)

    def places(self, entries: Ints, *, every_lane: bool = False) -> Ints:
        """(B, entries) where each candidate's values of some entries are in `memory`; or a row for `every_lane`."""
        blocks, count, parts, _ = self._lanes.shape
        lanes = (np.arange(blocks)[:, None] * count * parts * WIDTH + np.arange(WIDTH)).ravel()
        chosen = lanes if every_lane else lanes[np.unique(self.rows, return_index=True)[1]]
        return chosen[:, None] + entries * parts * WIDTH

    def address(self, block: int) -> int:
        """Of one block's record."""
        return self._first_record + block * self._words.strides[0]
