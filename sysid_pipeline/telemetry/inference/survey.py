"""What one recorder's logs hold: the groups of columns, the user's facts about them, and a sample of their numbers."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.model.recording import JOINT_CHANNELS
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.columns import fetch, field_names
from sysid_pipeline.telemetry.inference.clock import Clocks, clocks_of
from sysid_pipeline.telemetry.inference.groups import Column, Group, field_group
from sysid_pipeline.telemetry.inference.recorders import groups_of, source_of, table_of
from sysid_pipeline.telemetry.inference.sample import ROWS, Block, Sample, blocks_of
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.mapping import ChannelMap, Mapping
from sysid_pipeline.telemetry.vocabulary import Hint

_MOST_COLUMNS = 1000  # that are compared with each other
_MOST_NUMBERS = 10_000_000  # in the sample


def layout_of(log: Log) -> tuple[object, ...]:
    """The same for logs of one recorder: each source's fields, with their widths and their columns' names."""
    return tuple(
        (
            source_of(log, table),
            frozenset((name, field.values.shape[1], field.names) for name, field in table.fields.items()),
        )
        for table in log.tables.values()
        if table.fields
    )


class Survey:
    """Of a first log. Others with its layout can be added, so that all get one answer."""

    def __init__(self, log: Log, given: Mapping, joints: list[str]) -> None:
        self.log, self.given, self.joints = log, given, joints
        self.findings: list[Finding] = []
        self.clocks = {
            source_of(log, table): self._clocks_of(table.name) for table in log.tables.values() if table.fields
        }
        not_channels = {
            column for found in self.clocks.values() for column in found.columns[: None if found.are_named else 1]
        }
        self.groups = self._with_facts(groups_of(log, joints, not_channels, self.findings))
        columns = dict.fromkeys(column for group in self.groups for column in group.columns)
        self._columns = {column: place for place, column in enumerate(columns)}
        self._blocks: list[Block] = []
        self.add(log)

    def _clocks_of(self, name: str) -> Clocks:
        table, time = self.log.tables[name], self.given.time
        found = clocks_of(self.log, table)
        if time.field and table.find(time.field):
            others = found.columns if found.are_named else []
            return Clocks([Column(source_of(self.log, table), time.field), *others], are_named=True)
        return found

    def add(self, log: Log) -> None:
        """Sample another log."""
        if sum(block.values.size for block in self._blocks) < _MOST_NUMBERS:
            clocks = {source: found.columns[0] for source, found in self.clocks.items() if found.columns}
            rows = ROWS // 4 if self._blocks else ROWS
            self._blocks += blocks_of(log, list(self._columns), {} if self.given.time.rate else clocks, rows)

    def stamps(self, source: str | None) -> Floats:
        """The first rows of a source's likeliest clock."""
        column = self.clocks[source].columns[0]
        stamps = table_of(self.log, source).fields[column.field].values[:ROWS, 0]
        return stamps[np.isfinite(stamps)]

    def sample(self) -> Sample:
        """Of all the logs so far."""
        return Sample(self._columns, self._blocks)

    def _with_facts(self, groups: list[Group]) -> list[Group]:
        """A channel that the user states, or leaves out, has no other candidate, and its columns have no other use."""
        for channel in JOINT_CHANNELS:
            entry = self.given.channels.get(channel, ChannelMap())
            stated = self._stated_group(channel, entry, groups) if entry.field else None
            if stated or entry.value is not None or channel in self.given.left_out:
                groups = [group for group in groups if group.hint.channel != channel or (stated and not group.channel)]
            elif entry.source:
                table = self.log.table(entry.source, [], channel)
                groups = [group for group in groups if group.hint.channel != channel or group.table is table]
            if stated:
                others = [group for group in groups if group.is_pool or set(group.columns).isdisjoint(stated.columns)]
                groups = [stated, *others]
        # A table of thousands of columns is mostly of other things.
        groups.sort(key=lambda group: not (group.hint.channel or group.hint.is_command))
        kept, columns = [], set[Column]()
        for group in groups:
            if len(columns | set(group.columns)) <= _MOST_COLUMNS or group.channel:
                kept.append(group)
                columns |= set(group.columns)
        return kept

    def _stated_group(self, channel: str, entry: ChannelMap, groups: list[Group]) -> Group | None:
        names, where = field_names(channel, entry), f"{self.log.path}: {channel}"
        try:
            table = self.log.table(entry.source, names, channel)
            data = fetch(table, entry, channel, where)
        except InputError:
            if entry.optional:
                return None
            raise
        source = source_of(self.log, table)
        if isinstance(entry.field, tuple) and len(entry.field) == len(names) == data.values.shape[1]:
            columns = tuple(Column(source, name) for name in names)
            rows = (dict(zip(group.columns, group.labels)) for group in groups if group.labels)
            labels = next((tuple(row[column] for column in columns) for row in rows if set(columns) <= set(row)), None)
            group = Group(table, columns, labels)
        elif isinstance(entry.field, tuple):
            return None  # its columns cannot be sampled one by one, so the user's own `joints` must describe them
        else:
            group = field_group(
                table, source, next(name for name in names if table.find(name) or name is names[-1]), data, self.joints
            )
        return replace(group, channel=channel, hint=Hint(channel), is_stated=True)
