"""Build an `Experiment` from a robot, a chunk and the controller's description."""

from collections.abc import Collection
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from sysid_pipeline.engines.commands import step_averages, with_earlier_target
from sysid_pipeline.engines.experiment import STENCIL, Actuation, Commands, Experiment
from sysid_pipeline.engines.joint_roles import JointRoles, joint_roles
from sysid_pipeline.engines.reach import within_reach
from sysid_pipeline.engines.restarts import feet, restarts_of
from sysid_pipeline.model.chunk import MAX_DELAY, Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import ALL_COMMANDS, COMMANDS, SETTINGS, Recording, Signal
from sysid_pipeline.model.rigid_body import inverse_dynamics, mass_matrix
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.smoothing import smooth_columns
from sysid_pipeline.model.steps import check_steps
from sysid_pipeline.support.arrays import Floats, Ints
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.settings import per_joint

_ON_GRID = 1e-3  # of a step: a stamp this near the grid is on it
_HAVE_INERTIA: WeakKeyDictionary[Robot, set[int]] = WeakKeyDictionary()  # joints, so that each is checked once


def prepare(
    robot: Robot, chunk: Chunk, controller: Controller, timestep: float, window: float | None = None
) -> Experiment:
    """With a `window` (s), the replay restarts from the smoothed measured state at that interval."""
    data = chunk.data
    check_steps(chunk.label, chunk.duration, len(data.joints), timestep)
    joints = joint_roles(robot, data, controller)
    if not chunk.by_torque:  # which divides by no inertia
        _require_inertia(robot, joints)
    controller = controller.with_found({"feedforward": joints.law.feedforward})
    chunk = _without_effort_of(chunk, joints.transmission.without_effort(data))
    data = chunk.data
    sample_steps, weights = _stencils(chunk, timestep, not controller.interpolates(data))
    steps = int(sample_steps[-1]) + STENCIL
    meaning = data.effort_meaning if joints.having(data, "effort").any() else None
    actuation = _actuation(robot, data, joints, controller)
    standing = replace(robot, touching=feet(robot, chunk, joints)) if chunk.support.moves_base else robot
    experiment = Experiment(
        robot,
        chunk,
        joints,
        timestep,
        actuation,
        _commands(robot, data, joints, controller, timestep, steps),
        restarts_of(standing, chunk, joints, timestep, steps, window),
        sample_steps,
        weights,
        "motor" if meaning == "current" else meaning,
    )
    if chunk.support.moves_base:
        return replace(experiment, touching=robot.touching if robot.scenery else standing.touching)
    return replace(experiment, touching=within_reach(experiment)) if robot.touching else experiment


def _without_effort_of(chunk: Chunk, joints: Collection[str]) -> Chunk:
    data = chunk.data
    if not joints or "effort" not in data.channels:
        return chunk
    effort = data.channels["effort"]
    kept = Signal(effort.time, np.where(np.isin(data.joints, list(joints)), np.nan, effort.values))
    return replace(chunk, data=replace(data, channels=data.channels | {"effort": kept}))


def _require_inertia(robot: Robot, joints: JointRoles) -> None:
    checked = _HAVE_INERTIA.setdefault(robot, set())
    if checked.issuperset(joints.simulated.tolist()):
        return
    # Away from zero, so that the axes of a gimbal are not aligned.
    inertia = np.diag(mass_matrix(robot, robot.dynamics, joints.held + 0.1))
    if massless := [robot.joints[index].name for index in joints.simulated if not inertia[index] > 1e-14]:
        raise InputError(
            f"robot '{robot.name}'",
            f"nothing with inertia moves with {listing(massless)}",
            "Give the links beyond it inertials.",
        )
    checked.update(joints.simulated.tolist())


def _stencils(chunk: Chunk, timestep: float, held: bool) -> tuple[Ints, Floats]:
    place = (chunk.time - chunk.time[0]) / timestep
    first = np.floor(place + _ON_GRID).astype(np.int64)
    fraction = np.where(place - first < _ON_GRID, 0.0, place - first)
    state = np.stack([1 - fraction, fraction, 0 * fraction], axis=1)
    effort = state.copy()
    # Effort jumps when a held command changes. A sample at that instant belongs to the new command, so it is
    # extrapolated back from the two steps that follow, provided that the same command spans them.
    for signal in (chunk.data.channels[name] for name in ALL_COMMANDS if held and name in chunk.data.channels):
        following = np.clip(np.searchsorted(signal.time, chunk.time - 1e-7), 0, len(signal.time) - 1)
        lasts = np.append(np.diff(signal.time), np.inf)[following]
        jumps = (
            (np.abs(signal.time[following] - chunk.time) < 1e-7)
            & (fraction > 0)
            & (lasts >= (STENCIL - fraction) * timestep)
        )
        effort[jumps] = np.stack([0 * fraction, 2 - fraction, fraction - 1], axis=1)[jumps]
    return first, np.stack([state, effort], axis=1)


def _actuation(robot: Robot, data: Recording, joints: JointRoles, controller: Controller) -> Actuation:
    names, simulated = robot.joint_names, joints.simulated
    by_law = np.isin(joints.transmission.names, joints.law.joints)
    commanded = joints.transmission.driven(data, *COMMANDS) | by_law
    stall = np.array([joint.stall_effort for joint in robot.joints])
    if controller.clamp == "dc_motor":
        stall = np.where(np.isfinite(stall), stall, robot.source_dynamics.effort_limit)
    stall = per_joint(controller.stall_effort, names, stall, "robot.controller.stall_effort")[simulated]
    speed = np.array([joint.velocity_limit for joint in robot.joints])
    speed = per_joint(controller.no_load_speed, names, speed, "robot.controller.no_load_speed")[simulated]
    curved = np.isfinite(stall * speed) & (stall > 0) & (speed > 0) & (controller.clamp in ("auto", "dc_motor"))
    if controller.clamp == "dc_motor" and not curved[commanded].all():
        cause = (
            "dc_motor needs a stall effort and a no-load speed for "
            f"{listing(names[i] for i in simulated[commanded & ~curved])}"
        )
        raise InputError("robot.controller.clamp", cause, "Set robot.controller.stall_effort and no_load_speed.")
    compensation = np.array([link.gravity_compensation for link in robot.links])
    if controller.feedforward != "auto":
        compensation[:] = controller.feedforward == "gravity"
    by_motor = np.array([controller.compensates_by_motor(robot.joints[index]) for index in simulated])
    # A measured effort has been through the clamp, and holds whatever the motors added.
    compensation *= not (data.replays_effort and by_motor.all())
    return Actuation(
        commanded,
        joints.transmission.driven(data, "position_command"),
        by_law,
        np.array([robot.joints[i].owner == "newton_actuator" or controller.is_explicit(names[i]) for i in simulated]),
        controller.clamp != "none" and not data.replays_effort,
        np.where(curved, stall, np.inf),
        np.where(curved, speed, np.inf),
        compensation,
        by_motor,
    )


def _commands(
    robot: Robot,
    data: Recording,
    joints: JointRoles,
    controller: Controller,
    timestep: float,
    steps: int,
) -> Commands:
    history = int(np.ceil(MAX_DELAY / timestep)) + 1
    edges = data.position.time[0] + timestep * np.arange(-history, steps + 1)
    signals = {
        name: Signal(signal.time, joints.gather(signal.values))
        for name, signal in data.channels.items()
        if name in COMMANDS + SETTINGS
    }
    if controller.feedforward == "inverse_dynamics":
        signals["feedforward"] = _path_feedforward(robot, data.name, joints, signals)
    if "position_command" in signals and not controller.interpolates(data):
        measured = Signal(data.position.time, joints.gather(data.position.values))
        signals["position_command"] = with_earlier_target(signals["position_command"], measured)
    signals = joints.transmission.for_drives(data, signals)
    if "position_command" in signals:
        low, high = np.array([robot.joints[index].target_range for index in joints.simulated]).T
        signals["position_command"] = replace(
            signals["position_command"], values=np.clip(signals["position_command"].values, low, high)
        )
    position, velocity, effort, feedforward = (
        step_averages(signals[name], edges, controller.interpolates(data))
        if name in signals and np.nan_to_num(signals[name].values).any()
        else None
        for name in (*COMMANDS, "feedforward")
    )
    if position is None:
        position = np.zeros((history + steps, len(joints.simulated)))
    pose = data.channels.get("pose_command") if joints.law.tool else None
    return Commands(
        history,
        position,
        velocity,
        effort,
        feedforward,
        *_gain_schedule(data, joints, signals, edges[history:-1] + timestep / 2),
        pose=None if pose is None else step_averages(pose, edges, controller.interpolates(data)),
    )


def _path_feedforward(robot: Robot, where: str, joints: JointRoles, signals: dict[str, Signal]) -> Signal:
    """The source's rigid-body effort along the commanded path. It never sees the measured motion."""
    if "position_command" not in signals:
        raise InputError(
            where, "inverse_dynamics feedforward needs position commands", "Map them, or choose another feedforward."
        )
    target = signals["position_command"]
    ranges = np.array([robot.joints[index].target_range for index in joints.simulated])
    ranges[joints.transmission.drives.geared] = -np.inf, np.inf
    target = replace(target, values=np.clip(target.values, *ranges.T))
    path = smooth_columns(target.time, target.values, target.time)
    path[0] = target.held_at(target.time)
    if "velocity_command" in signals:
        logged = signals["velocity_command"]
        moving = np.nan_to_num(logged.values).any(axis=0)
        path[1:] = np.where(moving, smooth_columns(logged.time, logged.values, target.time)[:2], path[1:])
    motion = np.zeros((3, len(target.time), len(robot.joints)))
    motion[0] = joints.held
    motion[..., joints.simulated] = np.where(np.isfinite(path), path, motion[..., joints.simulated])
    effort = inverse_dynamics(robot, robot.source_dynamics, motion)[:, joints.simulated]
    return Signal(target.time, np.where(target.present, effort, np.nan))


def _gain_schedule(
    data: Recording, joints: JointRoles, signals: dict[str, Signal], midpoints: Floats
) -> tuple[Ints, Floats, Floats, dict[str, Floats]]:
    starts = [np.searchsorted(midpoints, signals[name].time) for name in SETTINGS if name in signals]
    steps = np.unique(np.minimum(np.concatenate([np.zeros(1, dtype=np.int64), *starts]), len(midpoints) - 1))
    logged = {name: signals[name].held_at(midpoints[steps]) for name in SETTINGS if name in signals}
    unlogged = np.full((len(steps), len(joints.simulated)), np.nan)
    # Until `motor` says what a duty is worth, a full one counts as 1 N m, which `gain` can scale.
    register = logged.get("duty_gain", unlogged)
    stiffness, damping = logged.pop("stiffness", register), logged.pop("damping", 0 * register)
    stiffness = np.where(joints.transmission.driven(data, "position_command"), stiffness, 0.0)
    damped = joints.transmission.driven(data, "position_command", "velocity_command")
    damping = np.where(damped | np.isfinite(damping), damping, 0.0)
    by_law = np.isin(joints.transmission.names, joints.law.joints)
    stiffness, damping = np.where(by_law, 0.0, stiffness), np.where(by_law, 0.0, damping)
    everything = np.nan_to_num(np.hstack([stiffness, damping, *logged.values()]), nan=-1.0)
    changed = np.append(True, np.diff(everything, axis=0).any(axis=1))
    return steps[changed], stiffness[changed], damping[changed], {name: each[changed] for name, each in logged.items()}
