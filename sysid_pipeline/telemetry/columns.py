"""One channel of a mapping: its columns from a table, named by joint and in SI."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.settings import per_joint
from sysid_pipeline.telemetry.log import Field, Table, side_by_side
from sysid_pipeline.telemetry.mapping import ChannelMap, JointFacts, Joints, Numbers
from sysid_pipeline.telemetry.readers.csv_layout import without_unit
from sysid_pipeline.telemetry.units import ANGLES, CURRENTS, LENGTHS, RANGE_UNITS, si_factor, spelled


def field_names(channel: str, entry: ChannelMap) -> list[str]:
    """The fields that a channel reads."""
    listed = entry.field if isinstance(entry.field, tuple) else (entry.field or channel, *entry.alternatives)
    return [name for name in listed if name is not None]


def fetch(table: Table, entry: ChannelMap, channel: str, where: str) -> Field:
    """The named fields of a table, side by side."""

    def find(name: str) -> Field | None:
        by_number = list(table.fields.values())[int(name) :][:1] if name.isdigit() else []
        return table.find(name) or table.find(without_unit(name)) or next(iter(by_number), None)

    names = field_names(channel, entry)
    found = {name: find(name) for name in names}
    if isinstance(entry.field, tuple) and names and all(found.values()):
        nothing = Field(np.full((1, 1), np.nan))
        return side_by_side([(name and found[name]) or nothing for name in entry.field])
    if not isinstance(entry.field, tuple) and (present := [each for each in found.values() if each]):
        return next((each for each in present if np.isfinite(each.values).any()), present[0])
    raise unknown_name(where, "field", next((name for name in names if not found[name]), ""), table.fields)


def column_joints(data: Field, joints: Joints | None, where: str) -> list[str | None]:
    """The robot's joint for each column, or None to skip it."""
    width = data.values.shape[1]
    if isinstance(joints, tuple):
        listed = [name for name in joints if name is not None]
        if (
            data.names
            and (data.by_name or len(joints) != width or set(listed) <= set(data.names))
            and set(listed) & set(data.names)
        ):
            return [name if name in listed else None for name in data.names]
        if data.by_name:
            cause = f"the log's joints are {listing(data.names or ())}, and none is listed in `joints`"
            raise InputError(where, cause, "Rename them with `joints: {LOG_NAME: ROBOT_NAME}`.")
        if len(joints) != width:
            raise InputError(
                where,
                f"it has {width} columns, but `joints` lists {len(joints)}",
                "List one joint for each column, with null to skip one.",
            )
        return list(joints)
    if data.names is None:
        raise InputError(
            where, f"its {width} columns carry no joint names", "List them as `joints: [...]` in the mapping."
        )
    return [(joints or {}).get(name, name) for name in data.names]


def for_columns(given: Numbers, default: float, columns: Sequence[str | None], where: str) -> Floats:
    """A setting as one value for each column."""
    if not isinstance(given, tuple):
        return per_joint(given, [name or "" for name in columns], np.full(len(columns), default), where)
    kept = [index for index, name in enumerate(columns) if name is not None]
    if len(given) not in (len(columns), len(kept)):
        raise InputError(
            where,
            f"{len(given)} numbers are given for {len(columns)} columns",
            "Give one number, one for each column, or some by name.",
        )
    values = np.full(len(columns), default)
    values[kept if len(given) == len(kept) else slice(None)] = given
    return values


def _stated_unit(entry: ChannelMap, data: Field, column: int, joint: str | None) -> str | None:
    return (entry.unit.get(joint or "") if isinstance(entry.unit, dict) else entry.unit) or data.unit_of(column)


def in_amperes(entry: ChannelMap, data: Field, columns: Sequence[str | None]) -> bool:
    """Whether a channel is a current that no `scale` turns into an effort."""
    units = (_stated_unit(entry, data, index, name) for index, name in enumerate(columns) if name is not None)
    return entry.scale == 1 and any(spelled(unit) in CURRENTS for unit in units if unit)


def to_si(
    channel: str,
    entry: ChannelMap,
    data: Field,
    columns: Sequence[str | None],
    angle_unit: str | None,
    robot: dict[str, JointFacts],
    where: str,
) -> Floats:
    """(N, kept columns). Infinities count as missing."""
    for stated in entry.unit if isinstance(entry.unit, dict) else ():
        if stated not in columns:
            raise unknown_name(f"{where}.unit", "joint", stated, filter(None, columns))
    factor = np.ones(len(columns))
    shift = np.zeros(len(columns))
    for index, name in enumerate(columns):
        joint = robot.get(name or "", JointFacts(name or ""))
        unit = _stated_unit(entry, data, index, name) or (
            angle_unit if channel.startswith(("position", "velocity")) else None
        )
        named = isinstance(entry.unit, dict) and name in entry.unit
        if index in data.grippers and not named and spelled(unit or "") in ("normalized", "deg"):
            unit = "percent"
        if name is None or unit is None or (joint.prismatic and spelled(unit).removesuffix("/s") in ANGLES):
            continue
        if (
            name in robot
            and not joint.prismatic
            and channel.startswith(("position", "velocity"))
            and spelled(unit).removesuffix("/s") in LENGTHS
        ):
            fix = "Give `unit` for each joint by name, or convert this one with `scale` and `unit: rad`."
            raise InputError(where, f"'{name}' is revolute, but its unit is given as {unit}", fix)
        if spelled(unit) in RANGE_UNITS and channel.startswith(("position", "velocity")):
            if index in data.full_turns and not named:
                joint = joint._replace(lower=-np.pi, upper=np.pi)
            if not np.isfinite(joint.upper - joint.lower):
                raise InputError(
                    where,
                    f"'{name}' is logged as a share of its range ({unit}), which needs its limits",
                    "Give the robot (--robot), or give that joint's `unit`, `scale` and `offset` by name.",
                )
            start = RANGE_UNITS[spelled(unit)]
            factor[index] = (joint.upper - joint.lower) / (100 - start)
            shift[index] = (joint.lower - start * factor[index]) * channel.startswith("position")
        else:
            factor[index] = si_factor(channel, unit, where)
    scale = for_columns(entry.scale, 1.0, columns, f"{where}.scale")
    offset = for_columns(entry.offset, 0.0, columns, f"{where}.offset")
    kept = [index for index, name in enumerate(columns) if name is not None]
    with np.errstate(over="ignore", invalid="ignore"):
        values = data.values[:, kept].astype(float, copy=False)
        values *= (factor * scale)[kept]
        values += (shift * scale + offset)[kept]
    for column in values.T:  # one at a time, since a long log fills much of the memory
        column[~(np.abs(column) < 1e100)] = np.nan
    return values
