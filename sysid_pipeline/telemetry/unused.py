"""The columns of a log that its mapping does not read."""

from sysid_pipeline.model.recording import Columns
from sysid_pipeline.telemetry.columns import field_names
from sysid_pipeline.telemetry.log import INDEXED, LOG_TIME, Log, Table, plain_name
from sysid_pipeline.telemetry.mapping import Mapping
from sysid_pipeline.telemetry.readers.csv_layout import without_unit
from sysid_pipeline.telemetry.vocabulary import time_field


def unused_columns(log: Log, mapping: Mapping, columns: Columns) -> tuple[str, ...]:
    """First those of a channel that belong to no joint, then whole fields. A bag's other topics are not listed."""
    skipped, read = [], set()
    for channel, entry in mapping.channels.items():
        if entry.value is not None:
            continue
        names = field_names(channel, entry)
        read |= {(entry.source, name) for name in (*names, entry.time) if name}
        for place, (label, joint) in enumerate(columns.get(channel, ())):
            if joint is None and isinstance(entry.field, tuple):
                skipped += [str(name) for name in entry.field[place : place + 1] if name]
            elif joint is None:
                skipped.append(f"{label} in {names[0]}" if label else f"column {place} of {names[0]}")
    fields = []
    for table in log.tables.values():
        names = [name for source, name in read if source is None or source.lstrip("/") == table.name.lstrip("/")]
        if names or not (table.kind or table.name == mapping.time.source):
            clock = mapping.time.field or (None if mapping.time.rate else time_field(table))
            prefix = f"{table.name}: " if len(log.tables) > 1 else ""
            fields += [prefix + name for name in _unread_fields(table, [*names, clock or LOG_TIME])]
    return (*skipped, *fields)


def _unread_fields(table: Table, names: list[str]) -> list[str]:
    """A name reads its field, a part of a field, all the fields that begin with it, or the field at that place."""
    read = {plain_name(without_unit(name.strip())) for name in names}
    read |= {plain_name(indexed["field"]) for indexed in map(INDEXED.fullmatch, names) if indexed}
    prefixes = tuple(f"{name}." for name in read)
    return [
        name
        for place, name in enumerate(table.fields)
        if not (plain_name(name) in read or plain_name(name).startswith(prefixes) or str(place) in read)
        and not any(found.startswith(f"{name}.") for found in read)
        and not (table.kind and (name == LOG_TIME or name.startswith(("header.", "layout."))))
    ]
