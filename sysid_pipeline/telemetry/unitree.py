"""Unitree's LowState and LowCmd: which slot is which joint, and what their special values mean."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.log import Log, Table, plain_name

_NO_POSITION, _NO_SPEED = 2.1e9, 15999.0  # a target beyond these is none
_QUATERNION = "imu_state.quaternion"
_STATE = {"position": "motor_state.q", "velocity": "motor_state.dq", "effort": "motor_state.tau_est"}
_COMMAND = {
    "position_command": "motor_cmd.q",
    "velocity_command": "motor_cmd.dq",
    "effort_command": "motor_cmd.tau",
    "stiffness": "motor_cmd.kp",
    "damping": "motor_cmd.kd",
}


def _both(parts: str, sides: Sequence[str] = ("left", "right")) -> list[str]:
    return [f"{side}_{part}" for side in sides for part in parts.split()]


_LEGS, _ARM = ("fr", "fl", "rr", "rl"), "shoulder_pitch shoulder_roll shoulder_yaw elbow"
_ARMS = _both(f"{_ARM} wrist_roll wrist_pitch wrist_yaw")
# The joint in each slot, from the examples of unitree_sdk2: the quadrupeds, G1, H1-2 and H1.
_SLOTS = (
    [*_both("hip thigh calf", _LEGS), *_both("foot", _LEGS)],
    [
        *_both("hip_pitch hip_roll hip_yaw knee ankle_pitch ankle_roll"),
        "waist_yaw",
        "waist_roll",
        "waist_pitch",
        *_ARMS,
    ],
    [*_both("hip_yaw hip_pitch hip_roll knee ankle_pitch ankle_roll"), "torso", *_ARMS],
    [
        *_both("hip_roll hip_pitch knee", ("right", "left")),
        *("torso", "left_hip_yaw", "right_hip_yaw", "", "left_ankle", "right_ankle"),
        *_both(_ARM, ("right", "left")),
    ],
)


def _having(log: Log, field: str) -> list[Table]:
    """The fastest first, since some robots repeat a topic at a low rate."""
    return sorted((each for each in log.tables.values() if field in each.fields), key=lambda each: -each.rows)


def _slot_joints(robot: list[str], width: int, findings: list[Finding]) -> list[str | None]:
    plain = {plain_name(name).removesuffix("_joint"): name for name in robot}

    def likeness(slots: list[str]) -> tuple[int, bool]:
        # The G1's legs and the H1-2's have the same names, in another order, which their models keep.
        return len(plain.keys() & set(slots)), [name for name in slots if name in plain] == [
            name for name in plain if name in slots
        ]

    slots = max(_SLOTS, key=likeness)
    joints = [plain.get(name) for name in slots]
    if 2 * len(set(joints) - {None}) <= min(len(robot), width):
        joints = list(robot or (f"joint{number + 1}" for number in range(width)))
        cause = "The robot's joints are not named as Unitree's are, so they are taken to be the first motors, in order."
        findings.append(Finding("assumed_motor_order", "warning", cause, "Check `joints` in the mapping."))
    return [*joints, *[None] * width][:width]


def unitree_mapping(log: Log, robot: list[str], findings: list[Finding]) -> Json | None:
    """The whole mapping, or None for any other log."""
    states, commands = _having(log, _STATE["position"]), _having(log, _COMMAND["position_command"])
    if not states or not commands:
        return None
    content: Json = {"joints": _slot_joints(robot, states[0].fields[_STATE["position"]].values.shape[1], findings)}
    for table, fields in ((states[0], _STATE | {"base_orientation": _QUATERNION}), (commands[0], _COMMAND)):
        content |= {
            channel: {"source": table.name, "field": name}
            for channel, name in fields.items()
            if name in table.fields
            and (table.fields[name].values.any() or channel in ("position", "stiffness", "damping"))
        }
    return content


def as_acted_on(log: Log, findings: list[Finding]) -> Log:
    """With no gain where there is no target or the motor is off, and the quaternion's columns named."""
    tables = dict(log.tables)
    for table in _having(log, _QUATERNION):
        named = replace(table.fields[_QUATERNION], names=("qw", "qx", "qy", "qz"))
        tables[table.name] = replace(table, fields=table.fields | {_QUATERNION: named})
    for table in (each for each in _having(log, "motor_cmd.q") if each.fields.keys() >= set(_COMMAND.values())):
        q, dq, tau, kp, kd = (table.fields[name].values for name in _COMMAND.values())
        mode = table.fields["motor_cmd.mode"].values if "motor_cmd.mode" in table.fields else np.ones(q.shape)
        on, aimed, paced = mode != 0, np.abs(q) < _NO_POSITION, np.abs(dq) < _NO_SPEED
        # A target of no weight must still be a number: the last one, or before any, the first.
        rows = np.maximum.accumulate(np.where(aimed, np.arange(len(q))[:, None], 0), axis=0)
        targets = np.take_along_axis(np.where(aimed, q, 0.0), np.maximum(rows, aimed.argmax(axis=0)), axis=0)
        acted = targets, np.where(paced, dq, 0.0), tau * on, kp * (on & aimed), kd * (on & paced)
        fields = {name: replace(table.fields[name], values=values) for name, values in zip(_COMMAND.values(), acted)}
        tables[table.name] = replace(table, fields=table.fields | fields)
        if "mode_pr" in table.fields and table.fields["mode_pr"].values.any():
            cause = (
                f"{table.name} has mode_pr 1, so its ankle and waist slots are the motors A and B, not pitch and roll."
            )
            fix = "Record with mode_pr 0. Or leave those slots out of `joints`, and waive this finding."
            findings.append(Finding("motor_coordinates", "error", cause, fix))
    return replace(log, tables=tables)
