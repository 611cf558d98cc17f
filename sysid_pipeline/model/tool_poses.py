"""What a calibration is fitted to: joint positions at which something is known of where the tool was."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from sysid_pipeline.support.arrays import Floats, Ints, Json, Mask
from sysid_pipeline.support.storage import read_npz, write_npz

_ARRAYS = ("position", "speed", "approach", "table", "row", "held_out", "point", "orientation")


@dataclass(frozen=True, eq=False)
class ToolPoses:
    """N poses of one recording. With no `point`, the tool's tip was at one unknown place in each of its tables."""

    name: str
    joints: tuple[str, ...]
    tables: tuple[str, ...]  # the files' names
    position: Floats  # (N, J) rad or m, as read
    speed: Floats  # (N, J) rad or m from one sample to the next; zero in a table of separate poses
    approach: Floats  # (N, J) 1 or -1, the way that each joint last moved; 0 if it has not
    table: Ints  # (N,) index of `tables`
    row: Ints  # (N,) from 1, not counting a header
    held_out: Mask  # (N,) of a training recording, the poses that are kept for validation
    point: Floats | None = None  # (N, 3) m, in the tracker's frame
    orientation: Floats | None = None  # (N, 3, 3) of the marker, in the same frame
    role: str = "train"
    spacing: float | None = None  # m between the places of its two tables

    def __len__(self) -> int:
        return len(self.position)

    @property
    def tip(self) -> str:
        """What was measured. A ball and a marker on the same link are at different places."""
        return "touch" if self.point is None else "marker"

    @property
    def roles(self) -> list[str]:
        """Of each pose."""
        return ["validation" if is_held_out else self.role for is_held_out in self.held_out]

    def rows(self, kept: Mask | Ints) -> "ToolPoses":
        """Some of the poses."""
        return replace(self, **{name: getattr(self, name)[kept] for name in _ARRAYS if getattr(self, name) is not None})

    @classmethod
    def joined(cls, name: str, tables: Sequence["ToolPoses"]) -> "ToolPoses":
        """One recording, from single tables of the same kind."""
        first = tables[0]
        arrays: Json = {
            key: np.concatenate([getattr(table, key) for table in tables])
            for key in _ARRAYS
            if getattr(first, key) is not None
        }
        arrays["table"] = np.repeat(np.arange(len(tables)), list(map(len, tables)))
        return cls(name, first.joints, tuple(table.name for table in tables), **arrays)

    def save(self, path: Path) -> None:
        """Write an npz file."""
        header = {field.name: getattr(self, field.name) for field in fields(self) if field.name not in _ARRAYS}
        write_npz(path, header, {name: getattr(self, name) for name in _ARRAYS if getattr(self, name) is not None})

    @classmethod
    def load(cls, path: Path) -> "ToolPoses":
        """The inverse of `save`."""
        header, arrays = read_npz(path)
        parts: Json = arrays
        return cls(header["name"], tuple(header["joints"]), tuple(header["tables"]), role=header["role"], **parts)


def approach_of(position: Floats, least: float) -> Floats:
    """(N, J) the sign of each joint's last move of more than `least` rad or m, for positions (N, J) in their order."""
    approach, turned_at = np.zeros_like(position), position[0].copy()
    for index in range(1, len(position)):
        moved = position[index] - turned_at
        goes_on = (np.abs(moved) > least) | (moved * approach[index - 1] > 0)
        approach[index] = np.where(goes_on, np.sign(moved), approach[index - 1])
        turned_at = np.where(goes_on, position[index], turned_at)
    return approach
