"""Groups of columns that could each be one channel, with a column for each joint."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sysid_pipeline.support.errors import listing
from sysid_pipeline.telemetry.inference.shapes import Row, rows_of_grids
from sysid_pipeline.telemetry.log import Field, Table
from sysid_pipeline.telemetry.vocabulary import Hint, find_joint, hint_of, oddness, words_of

_MOST_STRIDE, _WIDEST_SLICED = 8, 200
_NO_HINT = Hint()


class Column(NamedTuple):
    """One column of a log, as a mapping names it."""

    source: str | None  # None in a log with one table
    field: str
    place: int | None = None  # within a field of several columns

    def __str__(self) -> str:
        return self.field if self.place is None else f"{self.field}[{self.place}]"


@dataclass(frozen=True, eq=False)
class Group:
    """Columns of one table, in the order of their joints where that is known."""

    table: Table
    columns: tuple[Column, ...]
    labels: tuple[str, ...] | None = None  # what tells the columns apart: a robot's joint, another name or a number
    hint: Hint = _NO_HINT
    oddness: float = 0.0  # of its name
    whole: Field | None = None  # the one field that consists of just these columns
    channel: str | None = None  # if the user or the recorder's layout states it
    unit: str | None = None  # likewise
    is_canonical: bool = False
    is_stated: bool = False  # the user's mapping lists just these columns, in this order
    is_pool: bool = False  # its columns are of many quantities, in no known order
    doubt: float = 0.0  # taken off its score, since its columns were picked from a pool

    @property
    def source(self) -> str | None:
        """Its topic or file, in a log that has several."""
        return self.columns[0].source

    @property
    def is_numbered(self) -> bool:
        """Whether nothing but their order tells the columns apart."""
        return self.labels is None or all(label.isdigit() for label in self.labels)

    def part(self, places: Sequence[int]) -> "Group":
        """Some of its columns."""
        labels = self.labels and tuple(self.labels[place] for place in places)
        return replace(self, columns=tuple(self.columns[place] for place in places), labels=labels, whole=None)

    def __str__(self) -> str:
        names = list(map(str, self.columns))
        text = (
            self.columns[0].field if self.whole else listing(names) if len(names) < 3 else f"{names[0]} to {names[-1]}"
        )
        return f"{text} in {self.source}" if self.source else text


def field_group(table: Table, source: str | None, name: str, field: Field, joints: Sequence[str]) -> Group:
    """All the columns of one field."""
    width = field.values.shape[1]
    columns = tuple(Column(source, name, place if width > 1 else None) for place in range(width))
    joint, words = find_joint(words_of(name), joints) if width == 1 else (None, words_of(name))
    labels = field.names or ((joint,) if joint else None)
    named = [word for word in words if not word.isdigit()]
    return Group(table, columns, labels, hint_of(named, _source_words(table, source)), oddness(name), field)


def _source_words(table: Table, source: str | None) -> list[str]:
    """A topic's name says what it holds, and so does a file's within a folder."""
    if table.kind:
        return words_of(table.name)
    return words_of(source.rpartition(".")[0] or source) if source else []


def groups_in(table: Table, source: str | None, names: Sequence[str], joints: Sequence[str]) -> list[Group]:
    """Every way to take a channel from these fields of a table."""
    singles = {
        name: field_group(table, source, name, table.fields[name], joints)
        for name in names
        if table.fields[name].values.shape[1] == 1
    }
    groups = [field_group(table, source, name, table.fields[name], joints) for name in names if name not in singles]
    for vector in [group for group in groups if group.labels and len(group.columns) >= 2 * len(joints) > 0]:
        groups += _grid_groups(table, dict(zip(vector.labels or (), vector.columns)), joints)
    signals = {
        name: group.columns[0] for name, group in singles.items() if len(table.fields[name].values) == table.rows
    }
    in_grids = _grid_groups(table, signals, joints)
    taken = {column for group in in_grids for column in group.columns}
    groups += in_grids
    groups += [group for group in singles.values() if len(joints) < 2 or group.columns[0] not in taken]
    pools = [group for group in groups if group.is_numbered and not group.hint.channel]
    loose = tuple(column for name, column in signals.items() if column not in taken and not singles[name].hint.channel)
    pools += [Group(table, loose)] if loose and len(joints) > 1 else []
    for pool in pools:
        is_sliced = bool(joints) and 2 * len(joints) <= len(pool.columns) <= _WIDEST_SLICED
        if is_sliced and (len(joints) > 1 or pool.whole):
            groups += _slices(replace(pool, labels=None), len(joints))
    return groups


def _grid_groups(table: Table, columns: dict[str, Column], joints: Sequence[str]) -> list[Group]:
    return [_row_group(table, row, columns, joints) for row in rows_of_grids(list(columns), joints)]


def _row_group(table: Table, row: Row, columns: dict[str, Column], joints: Sequence[str]) -> Group:
    """A column whose name holds a joint's is labelled by it, unless another's holds it too."""
    found = {name: find_joint(words_of(name), joints)[0] for name in row.columns.values()}
    labels = {}
    for label, name in row.columns.items():
        is_unique = list(found.values()).count(found[name]) == 1
        is_exact = found[name] is not None and tuple(words_of(str(found[name]))) == label
        labels[name] = str(found[name]) if found[name] and (is_unique or is_exact) else "_".join(label)
    names = list(labels)
    if all(label.isdigit() for label in labels.values()):
        names.sort(key=lambda name: int(labels[name]))
    elif 2 * sum(label in joints for label in labels.values()) >= len(names):
        names.sort(key=lambda name: joints.index(labels[name]) if labels[name] in joints else len(joints))
    first = columns[names[0]]
    in_joints = set.intersection(*(set(words_of(label)) for label in labels.values()))
    words = [word for word in row.words if word not in in_joints and not word.isdigit()]
    return Group(
        table,
        tuple(columns[name] for name in names),
        tuple(labels[name] for name in names),
        hint_of(words, _source_words(table, first.source)),
        oddness("_".join(words)),
    )


def _slices(pool: Group, joints: int) -> Iterator[Group]:
    """The pool itself, and the columns that one channel would have if it came in a block, or once for each joint."""
    width = len(pool.columns)
    yield replace(pool, is_pool=True, whole=None)
    for start in range(width - joints + 1):
        is_in_step = start % joints == 0 or (width - start) % joints == 0
        yield replace(pool.part(range(start, start + joints)), doubt=0.0 if is_in_step else 0.03)
    stride = width // joints
    for start in range(width - stride * (joints - 1) if joints > 1 and stride <= _MOST_STRIDE else 0):
        yield replace(pool.part(range(start, start + stride * joints, stride)), doubt=0.02)
