"""`layout` records in memory."""

import copy
import math
from typing import Any, Self, get_args

import numpy as np

from sysid_pipeline.engines.compiled.layout import WIDTH
from sysid_pipeline.support.arrays import Floats, Ints

_ALIGNMENT = WIDTH * 8  # bytes; vector loads require it


class Record:
    """A `layout` record in memory, which keeps its arrays alive."""

    def __init__(self, fields: Any) -> None:
        self.fields, self._arrays = fields, []
        self._words = np.zeros(len(fields), dtype=np.int64)
        for index, (annotation, value) in enumerate(zip(type(fields).__annotations__.values(), fields)):
            if annotation in (int, float):
                self._words.view(np.int64 if annotation is int else np.float64)[index] = value
            else:
                self._arrays.append(
                    np.ascontiguousarray(value, dtype=np.int64 if get_args(annotation)[1] == "int" else float)
                )
                self._words[index] = self._arrays[-1].ctypes.data
        self.address = self._words.ctypes.data


class LaneRecords:
    """A record of lane arrays for each block, zeroed, in one aligned allocation.

    `rows` (blocks, WIDTH) says which candidate each lane holds. Each array has `size` entries, or its own in `lengths`.
    """

    def __init__(self, kind: Any, size: int, lengths: dict[str, int], rows: Ints, dual: bool) -> None:
        self.kind = kind
        counts = [
            lengths.get(name, size) * math.prod(get_args(each)[2:]) for name, each in kind.__annotations__.items()
        ]
        self.starts, self.rows = dict(zip(kind._fields, np.cumsum([0, *counts[:-1]]).tolist())), rows
        self._allocate((len(rows), sum(counts), 1 + dual, WIDTH))

    def _allocate(self, shape: tuple[int, ...]) -> None:
        memory = np.zeros(math.prod(shape) + WIDTH)
        self._lanes = memory[-memory.ctypes.data % _ALIGNMENT // 8 :][: math.prod(shape)].reshape(shape)
        self._words = (
            self._lanes.ctypes.data
            + np.arange(shape[0])[:, None] * self._lanes.strides[0]
            + np.array(list(self.starts.values())) * self._lanes.strides[1]
        )

    def copy(self) -> Self:
        """The same values in other memory."""
        other = copy.copy(self)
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
        return self._words[block].ctypes.data
