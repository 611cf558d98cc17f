"""A robot with a motor on each joint, in place of one with a transmission, for a simulator that has none."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.transmissions.transmission import Transmission
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.couplings import loop_ends
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.recording import POSES, Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Mask

_OF_THE_MOTOR, _OF_THE_DRIVE = ("viscous", "armature"), ("stiffness", "damping", "integral")


def lost_parts(dataset: Dataset, kept: Collection[str]) -> dict[str, Mask]:
    """`gearing` and `loops`, unless they are `kept`, each with the joints (J,) of the replay that it acts on."""
    robot, transmission = dataset.robot, dataset.training[0].transmission
    closing = [coupling for coupling in transmission.couplings if loop_ends(robot, coupling)]
    joints = {
        "gearing": np.array(transmission.names)[transmission.drives.geared | transmission.motors.geared].tolist(),
        "loops": [name for coupling in closing for name in coupling.joints],
    }
    return {part: np.isin(robot.joint_names, names) for part, names in joints.items() if names and part not in kept}


def without_gearing(robot: Robot) -> Robot:
    """With its values as they are."""
    return replace(robot, joints=tuple(replace(joint, tendon={}, motor={}) for joint in robot.joints))


def _at_the_joints(values: Dynamics, drives: Floats, motors: Floats) -> Dynamics:
    """What each joint feels when it alone moves, for matrices (J, J) from the joints' angles to the motors'."""
    limits = np.where(drives != 0, values.effort_limit[:, None], 0.0) * np.abs(drives)
    return values.with_values(
        friction=values.friction @ np.abs(motors),
        effort_limit=np.where(drives.any(axis=0), limits.sum(axis=0), values.effort_limit),
        **{name: getattr(values, name) @ motors**2 for name in _OF_THE_MOTOR},
        **{name: getattr(values, name) @ drives**2 for name in _OF_THE_DRIVE},
    )


def as_serial(dataset: Dataset, parts: Collection[str]) -> Dataset:
    """Without those parts of its transmission, and with values from which a refit can start."""
    if "loops" in parts:
        dataset = _without_loops(dataset)
    if "gearing" not in parts:
        return dataset
    robot = dataset.asset
    drives, motors = (gearing(robot, robot.joint_names).matrix for gearing in (Gearing.of_drives, Gearing.of_motors))
    dynamics, source = (_at_the_joints(values, drives, motors) for values in (robot.dynamics, robot.source_dynamics))
    return replace(dataset, asset=replace(without_gearing(robot), dynamics=dynamics, source_dynamics=source))


def _without_loops(dataset: Dataset) -> Dataset:
    """The joints that followed a loop take over from its motors, in the logs too. The cranks are then held."""
    first, robot = dataset.training[0], dataset.asset
    transmission, simulated = first.transmission, first.joints.simulated
    in_loop, has_motor = lost_parts(dataset, ())["loops"][simulated], transmission.has_motor(first.chunk.data)
    motors, followers, freedoms = in_loop & has_motor, in_loop & ~has_motor, transmission.freedoms()
    matrix = np.eye(len(robot.joints))
    matrix[np.ix_(simulated[motors], simulated[followers])] = freedoms[motors] @ np.linalg.pinv(freedoms[followers])
    dynamics, source = (_at_the_joints(values, matrix, matrix) for values in (robot.dynamics, robot.source_dynamics))
    delay = dynamics.delay.copy()
    delay[simulated[followers]] = delay[simulated[motors]].mean()
    serial = replace(
        robot,
        links=tuple(replace(link, ball=None) for link in robot.links),
        couplings=tuple(coupling for coupling in robot.couplings if not loop_ends(robot, coupling)),
        dynamics=dynamics.with_values(delay=delay),
        source_dynamics=source,
    )
    chunks = [
        _of_the_followers(chunk, experiment.transmission, np.array(first.joint_names)[motors].tolist())
        for chunk, experiment in zip(dataset.chunks, dataset.experiments())
    ]
    return replace(dataset, asset=serial, chunks=chunks)


def _of_the_followers(chunk: Chunk, transmission: Transmission, motors: list[str]) -> Chunk:
    """With positions and position commands for the joints of a loop, in place of all that its `motors` had."""
    data, names = chunk.data, transmission.names
    kept = [name for name in dict.fromkeys([*data.joints, *names]) if name not in motors]
    channels = dict(data.channels)
    for channel, signal in data.channels.items():
        if channel in POSES:
            continue
        columns = dict(zip(data.joints, signal.values.T))
        if channel in ("position", "position_command"):
            logged = np.column_stack([columns.get(name, np.full(len(signal.time), np.nan)) for name in names])
            closed = transmission.closed(logged, 0 * logged).position
            moved = transmission.robot.constrained_joints
            columns |= {name: column for name, column in zip(names, closed.T) if name in moved}
        missing = np.full(len(signal.time), np.nan)
        channels[channel] = Signal(signal.time, np.column_stack([columns.get(name, missing) for name in kept]))
    return replace(
        chunk, data=replace(data, joints=tuple(kept), channels=channels), error_integral=None, first_position=None
    )
