"""A log of the motors' angles and efforts, as one of the joints'."""

from collections.abc import Iterable
from dataclasses import replace

from sysid_pipeline.actuator.transmissions.settings import check_rows
from sysid_pipeline.model.gearing import Gearing, Rows
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.mapping import JointFacts

_MOTIONS = ("position", "velocity", "position_command", "velocity_command")
_EFFORTS = ("effort", "effort_command")


def at_the_joints(recording: Recording, stated: Rows | bool, robot: Iterable[JointFacts], where: str) -> Recording:
    """`stated` is the mapping's `motor_angles`. Gains stay as they are logged, since they are the drives' own."""
    if not stated:
        return recording
    rows = {joint.name: joint.motor for joint in robot if joint.motor} if stated is True else stated
    if not rows:
        cause = "`motor_angles` is true, but the robot has no motor that turns several joints"
        raise InputError(where, cause, "State them under `robot.transmissions`, or give the sums under `motor_angles`.")
    rows = {name: row for name, row in rows.items() if stated is not True or name in recording.joints}
    check_rows(rows, list(recording.joints), f"{where}: motor_angles")
    if recording.effort_meaning == "current" and "effort" in recording.channels:
        cause = "its effort is a current, and the currents of several motors do not add up to a joint's"
        raise InputError(where, cause, "Give each motor's N m per A as the effort's `scale`, with `meaning: motor`.")
    motors, channels = Gearing(rows, recording.joints), dict(recording.channels)
    for name, signal in recording.channels.items():
        if name in _MOTIONS + _EFFORTS:
            convert = motors.joint_motion if name in _MOTIONS else motors.joint_effort
            channels[name] = Signal(signal.time, convert(signal.values))
    return replace(recording, channels=channels)
