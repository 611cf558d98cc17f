"""A log's groups of columns, with what the layouts of known recorders say of them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.model.recording import COMMANDS, GAINS, MEASURED, POSES
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.inference.groups import Column, Group, field_group, groups_in
from sysid_pipeline.telemetry.log import DUE_IN, LOG_TIME, POINT_FIELDS, Field, Log, Table
from sysid_pipeline.telemetry.mapping import CHANNELS
from sysid_pipeline.telemetry.ros_commands import faster_states, sent_by_controller
from sysid_pipeline.telemetry.vocabulary import Hint, find_joint, hint_of, words_of

_NOT_JOINTS = ("geometry_msgs", "nav_msgs", "Imu")
_LEROBOT = {
    "position": ("observation.state.pos", "observation.state"),
    "velocity": ("observation.state.vel", "observation.velocity"),
    "effort": ("observation.state.torque", "observation.effort"),
    "position_command": ("action.pos", "action"),
    "velocity_command": ("action.vel",),
    "effort_command": ("action.torque",),
}
# Universal Robots' RTDE. Its `target_current` and `target_moment` are computed from the plan, and are no measurements.
_RTDE = {
    "actual_q": ("position", None),
    "actual_qd": ("velocity", None),
    "actual_current": ("effort", "A"),
    "target_q": ("position_command", None),
    "target_qd": ("velocity_command", None),
}


def source_of(log: Log, table: Table) -> str | None:
    """What a mapping gives as the `source` of a table's fields."""
    return table.name if len(log.tables) > 1 else None


def groups_of(log: Log, joints: Sequence[str], clocks: Collection[Column], findings: list[Finding]) -> list[Group]:
    """Every group that could be a channel. `clocks` are columns that cannot."""
    # Humble repeats a controller's state under its old name, without what was sent.
    repeated = {
        f"{name.removesuffix('controller_state')}state" for name in log.tables if name.endswith("/controller_state")
    }
    groups = []
    for table in log.tables.values():
        if table.name not in repeated and not any(word in table.kind for word in _NOT_JOINTS):
            groups += _groups_of_table(table, source_of(log, table), joints, clocks, findings)
    groups = [group for group in groups if _concerns(group, joints)] or groups
    # A controller's own state has commands and motion on one clock, so it is preferred to /joint_states, unless slower.
    groups = [group for group in groups if group.hint.channel not in MEASURED or not faster_states(log, group.table)]
    in_controller = {group.hint.channel for group in groups if "ControllerState" in group.table.kind}
    has_commands = bool(in_controller & set(COMMANDS))
    return [
        group
        for group in groups
        if "ControllerState" in group.table.kind
        or not (group.hint.channel in in_controller - {None} or (has_commands and group.hint.is_command))
    ]


def _concerns(group: Group, joints: Sequence[str]) -> bool:
    """A bag may hold another device's joints too."""
    if not (joints and group.whole and group.whole.by_name) or group.channel in POSES:
        return True
    return any(find_joint(words_of(label), joints)[0] for label in group.labels or ())


def _groups_of_table(
    table: Table, source: str | None, joints: Sequence[str], clocks: Collection[Column], findings: list[Finding]
) -> list[Group]:
    def stated(fields: dict[str, str], *, is_canonical: bool = False) -> list[Group]:
        groups = []
        for channel, name in fields.items():
            field = table.find(name)
            if field is not None:
                group = field_group(table, source, name, field, joints)
                groups.append(replace(group, channel=channel, hint=Hint(channel), is_canonical=is_canonical))
        return groups

    if table.kind == "LeRobot":
        return stated(
            {channel: min(names, key=lambda name: name not in table.fields) for channel, names in _LEROBOT.items()}
        )
    if table.kind == "BAM":
        return stated({channel: channel for channel in CHANNELS if channel in table.fields})
    if DUE_IN in table.fields:
        return stated({"position_command": POINT_FIELDS[0]})
    canonical = {} if table.kind else {channel: channel for channel in CHANNELS if channel not in table.fields}
    if "position" in canonical and table.find("position") is not None:
        return stated(canonical, is_canonical=True)
    sent = sent_by_controller(table, findings) if "ControllerState" in table.kind else {}
    names = [
        name
        for name, field in table.fields.items()
        if Column(source, name) not in clocks
        and _holds_a_signal(table, name, field)
        and not (sent and name.startswith(("reference.", "desired.", "output.")))
    ]
    return [*stated(sent), *_as_rtde(groups_in(table, source, names, joints))]


def _holds_a_signal(table: Table, name: str, field: Field) -> bool:
    # Some distributions publish a controller's state under both its old and its new names.
    newer = name.replace("desired.", "reference.").replace("actual.", "feedback.")
    if (field.problem and field.texts) or (newer != name and newer in table.fields):
        return False
    if table.kind and (name == LOG_TIME or name.startswith("header.")):
        return False
    if len(field.values) == 1 < table.rows:
        return not field.problem and hint_of(words_of(name)).channel in GAINS
    if field.problem:  # it is refused by name if it is needed
        return field.values.shape[1] == 1
    return bool(np.isfinite(field.values[:100]).any() or np.isfinite(field.values).any())


def _as_rtde(groups: list[Group]) -> list[Group]:
    """With their channels, if these are the columns of RTDE's recorder."""
    by_name = {group.columns[0].field.removesuffix("_0"): group for group in groups if len(group.columns) == 6}
    if not {"actual_q", "actual_current"} <= set(by_name):
        return groups
    return [
        replace(by_name[name], channel=channel, hint=Hint(channel), unit=unit)
        for name, (channel, unit) in _RTDE.items()
        if name in by_name
    ]


def table_of(log: Log, source: str | None) -> Table:
    """The inverse of `source_of`."""
    return log.tables[source] if source else next(iter(log.tables.values()))
