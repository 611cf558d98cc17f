"""What a reader finds in a file, before any mapping gives it a meaning."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.findings import Finding

STAMP, LOG_TIME = "header.stamp", "log_time"  # the two clocks of a bag's topic, in integer nanoseconds
# A topic of trajectories has a row for each point, with its message's number and its seconds from that one's start.
TRAJECTORY, DUE_IN = "trajectory", "points.time_from_start"
POINT_FIELDS = ("points.positions", "points.velocities", "points.accelerations", "points.effort")
INDEXED = re.compile(r"(?P<field>.+)(?:\[(?P<start>\d*)(?::(?P<stop>\d+))?\]|\.(?P<place>\d+))")
SUPPLY_DEFINITIONS = "In the log's mapping, set `definitions: FOLDER` to the ROS package that has its .msg files."


@dataclass(frozen=True, eq=False)
class Field:
    """Numbers under one name, with a row for each sample."""

    values: Any  # (N, k) float64, or int64 for large whole numbers
    names: tuple[str, ...] | None = None  # of the k columns
    by_name: bool = False  # the names are the only way to tell the columns apart, as in a JointState
    unit: str | None = None  # as the file states it
    problem: str | None = None  # why it cannot be used; reported only if it is mapped
    column_units: tuple[str | None, ...] = ()  # in place of `unit`, for columns that were put side by side
    grippers: tuple[int, ...] = ()  # columns that LeRobot logs as 0 to 100, whatever the others' unit
    full_turns: tuple[int, ...] = ()  # columns whose normalized range is a whole turn, whatever the joint's limits
    texts: tuple[str, ...] = ()  # of a column of a few texts, which `values` index. Its `problem` says that it is text.

    def unit_of(self, column: int) -> str | None:
        """The unit that the log states for a column, if any."""
        return self.column_units[column] if self.column_units else self.unit


@dataclass(frozen=True, eq=False)
class Table:
    """A topic, or a file. A field of one row, in a table of many, is a constant."""

    name: str
    fields: dict[str, Field]
    kind: str = ""  # a message type
    skipped: bool = False  # present, but not decoded
    undefined: bool = False  # since the definition of its messages is missing
    episodes: Any = None  # (N,) each row's episode, if it holds several runs one after another

    @property
    def rows(self) -> int:
        """The length of the longest field."""
        return max((len(each.values) for each in self.fields.values()), default=0)

    def find(self, name: str) -> Field | None:
        """A field by its name, some columns as `name[3]` or `name[0:6]`, or all the columns `name.*` side by side."""
        if name in self.fields:
            return self.fields[name]
        alike = [each for key, each in self.fields.items() if plain_name(key) == plain_name(name.strip())]
        if len(alike) == 1:
            return alike[0]
        indexed = INDEXED.fullmatch(name)
        if indexed and indexed["field"] in self.fields:
            whole = self.fields[indexed["field"]]
            start = int(indexed["start"] or indexed["place"] or 0)
            stop = int(indexed["stop"] or start + 1)
            if not start < stop <= whole.values.shape[1]:
                return None
            units = tuple(whole.unit_of(column) for column in range(start, stop))
            return Field(whole.values[:, start:stop], unit=whole.unit, problem=whole.problem, column_units=units)
        prefix = plain_name(f"{name}.")
        parts = {key[len(prefix) :]: each for key, each in self.fields.items() if plain_name(key).startswith(prefix)}
        if not parts or any(each.values.shape != (self.rows, 1) for each in parts.values()):
            return None
        return side_by_side(list(parts.values()), tuple(parts))


def text_field(cells: Any, problem: str = "it holds text") -> Field:
    """A column of texts, in the order in which they first come."""
    places: dict[str, int] = {}
    codes = np.fromiter((places.setdefault(cell, len(places)) for cell in cells), float)
    return Field(codes[:, None], problem=problem, texts=tuple(places))


def plain_name(name: str) -> str:
    """Without the differences that a spreadsheet's headings add: capitals, and spaces for underscores."""
    return name.lower().replace(" ", "_").replace("-", "_")


def side_by_side(parts: list[Field], names: tuple[str, ...] | None = None) -> Field:
    """Several fields as the columns of one."""
    units = tuple(each.unit_of(column) for each in parts for column in range(each.values.shape[1]))
    problem = next((each.problem for each in parts if each.problem), None)
    rows = max(len(each.values) for each in parts)
    if uneven := {len(each.values) for each in parts} - {1, rows}:
        return Field(np.full((rows, len(units)), np.nan), problem=f"its columns have {min(uneven)} and {rows} rows")
    values = np.hstack([np.broadcast_to(each.values, (rows, each.values.shape[1])) for each in parts])
    return Field(values, names, names is not None, units[0] if len(set(units)) == 1 else None, problem, units)


@dataclass(frozen=True, eq=False)
class Log:
    """A file's tables, before any mapping."""

    path: Path
    format: str
    tables: dict[str, Table]
    findings: list[Finding] = field(default_factory=list)

    @contextmanager
    def doubting_encoding(self) -> Iterator[None]:
        """An error in the block also names an encoding that had to be detected, since a wrong one garbles names."""
        try:
            yield
        except InputError as error:
            for finding in self.findings:
                if finding.code == "encoding":
                    error.fix += f" {finding.message}"
                    error.args = (f"{error} {finding.message}",)
            raise

    def _named(self, source: str) -> Table | None:
        return self.tables.get(source) or self.tables.get(f"/{source}") or self.tables.get(source.lstrip("/"))

    def has(self, source: str | None) -> bool:
        """Whether a mapping's `source` is in the log, or is left open."""
        return source is None or self._named(source) is not None

    def table(self, source: str | None, field_names: list[str], channel: str) -> Table:
        """The named table, or else the only one that has one of these fields."""
        if source is not None:
            found = self._named(source)
            if found is None:
                raise unknown_name(f"{self.path}: {channel}", "source", source, self.tables)
            if found.skipped:
                cause = f"{source} ({found.kind}) cannot be decoded"
                if found.undefined:
                    cause, fix = f"{cause}, since that type or one that it uses is not defined", SUPPLY_DEFINITIONS
                else:
                    fix = "Check that the recording is whole, and that any `definitions` are the recorded version."
                raise InputError(f"{self.path}: {channel}", cause, fix)
            return found
        having = [table for table in self.tables.values() if any(table.find(name) for name in field_names)]
        if len(having) > 1:
            raise InputError(
                f"{self.path}: {channel}",
                f"{listing(each.name for each in having)} all have that field",
                "Choose one with `source`.",
            )
        if not having and len(self.tables) != 1:
            raise unknown_name(
                f"{self.path}: {channel}",
                "field",
                field_names[0],
                {name: 0 for each in self.tables.values() for name in each.fields},
            )
        return (having or list(self.tables.values()))[0]

    def describe(self) -> list[Json]:
        """Each table's name, type, length and fields."""
        return [
            {
                "name": table.name,
                "type": table.kind,
                "rows": None if table.skipped else table.rows,
                "fields": {name: each.values.shape[1] for name, each in table.fields.items()},
            }
            for table in self.tables.values()
        ]
