"""A replayed log's balance of torques, from which a replay gets its start and its first scale for a current.

On smoothed motion, the equation of motion is linear in the links' ten parameters, in armature, viscous and Coulomb
friction, and in gain. It needs no rollout, but smoothing biases it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.actuator.pd import pd_law
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.free_base import BASE_JOINTS, with_base
from sysid_pipeline.model.inertia import linear_parameters
from sysid_pipeline.model.newton_euler import regressor
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.model.rigid_body import inverse_dynamics, robot_size
from sysid_pipeline.model.smoothing import smooth_columns, spread_over
from sysid_pipeline.model.stance import stance
from sysid_pipeline.support.arrays import Floats, Mask

INSTANTS = 1500  # of a log, at which the equation is taken
_MAY_BEAR = 0.007  # of the robot's size: a foot that seems this high may still carry a load


class SmoothedMotion(NamedTuple):
    """A log's motion and its derivatives at T instants."""

    time: Floats  # (T,)
    motion: Floats  # (3, T, J) position, velocity and acceleration of the whole robot


def smoothed_motion(experiment: Experiment, most: int) -> SmoothedMotion:
    """At up to `most` instants, away from the chunk's ends."""
    joints = experiment.joints
    data = experiment.chunk.data
    time = experiment.chunk.time
    inner = slice(len(time) // 50, len(time) - len(time) // 50)
    counted = experiment.chunk.counted(inner)
    at = spread_over(time[inner][counted] if counted.any() else time[inner], most)
    own = smooth_columns(time, joints.gather(data.position.values), at)
    if "velocity" in data.channels:
        rates = smooth_columns(time, joints.gather(data.channels["velocity"].values), at)[:2]
        own[1:] = np.where(np.isfinite(rates), rates, own[1:])
    return SmoothedMotion(at, experiment.all_motion(own))


def commanded_effort(
    experiment: Experiment, dynamics: Dynamics, smoothed: SmoothedMotion, delays: Floats | None = None
) -> Floats:
    """(T, n) the PD law, without any integral term, on the logged commands and the smoothed motion.

    With `delays` (D,) in seconds, which replace the robot's, it is (D, T, n).
    """
    commands, joints = experiment.commands, experiment.joints.simulated
    steps = (smoothed.time - experiment.chunk.time[0]) / experiment.timestep
    rows = np.searchsorted(commands.gain_steps, steps, side="right") - 1
    lags = (dynamics.delay[joints] if delays is None else delays[:, None, None]) / experiment.timestep
    places = np.maximum(np.ceil(steps[:, None] - lags - 1e-3).astype(int) + commands.history, 0)
    entries = places * len(joints) + np.arange(len(joints))
    target, velocity, effort = (
        0.0 if table is None else table.take(entries)
        for table in (commands.position, commands.velocity, commands.effort)
    )
    stiffness = np.where(np.isnan(commands.stiffness[rows]), dynamics.stiffness[joints], commands.stiffness[rows])
    damping = np.where(np.isnan(commands.damping[rows]), dynamics.damping[joints], commands.damping[rows])
    drives = experiment.transmission.drives
    reading, rate = drives.motor_motion(smoothed.motion[:2, :, joints])
    return drives.joint_effort(pd_law(target, velocity, effort, reading, rate, stiffness, damping))


def feedforward_effort(experiment: Experiment, smoothed: SmoothedMotion) -> Floats:
    """(T, n) what the motors add to their commanded effort."""
    commands = experiment.commands
    effort = experiment.carried_weight(smoothed.motion[0]) * experiment.actuation.motor_compensates
    if commands.feedforward is not None:
        steps = ((smoothed.time - experiment.chunk.time[0]) / experiment.timestep).astype(int)
        effort += commands.feedforward[commands.history + steps]
    return effort * experiment.actuation.commanded


def measured_effort(experiment: Experiment, at: Floats) -> Floats:
    """(T, n), NaN for a joint without."""
    logged = experiment.chunk.data.channels.get("effort")
    if logged is None:
        return np.full((len(at), experiment.size), np.nan)
    return Signal(logged.time, experiment.joints.gather(logged.values)).interpolated_at(at)


def effort_behind(experiment: Experiment) -> tuple[Floats, Floats]:
    """(T, n) each: the effort that the motion takes, and the current that drives the replay.

    Whatever unknown friction could explain is taken out of both, so that their ratio is the current's scale.
    """
    smoothed, joints = smoothed_motion(experiment, INSTANTS), experiment.joints
    effort = inverse_dynamics(experiment.robot, experiment.robot.dynamics, smoothed.motion)[:, joints.simulated]
    current = joints.gather(experiment.chunk.data.channels["effort_command"].interpolated_at(smoothed.time))
    for column, speed in enumerate(smoothed.motion[1][:, joints.simulated].T):
        drag = np.column_stack([speed, np.sign(speed)])
        effort[:, column] -= drag @ np.linalg.lstsq(drag, effort[:, column])[0]
    return effort, current


def coefficients(batch: Dynamics) -> Floats:
    """(B, W) what the equation is linear in, ending with 1."""
    rigid = linear_parameters(batch.mass, batch.com, batch.inertia).reshape(len(batch), -1)
    return np.hstack([rigid, batch.armature, batch.viscous, batch.friction, batch.gain, np.ones((len(batch), 1))])


def equations(experiment: Experiment, most: int) -> Floats:
    """(rows, W) such that rows times `coefficients` is the effort that the model leaves unexplained."""
    robot, joints, data = experiment.robot, experiment.joints, experiment.chunk.data
    smoothed = smoothed_motion(experiment, most)
    own = np.eye(len(robot.joints))[joints.simulated]
    measured = measured_effort(experiment, smoothed.time) * (1.0 if data.effort_meaning != "current" else np.nan)
    direct = np.isfinite(measured) & (data.effort_meaning != "commanded")
    commanded = np.where(np.isfinite(measured), measured, commanded_effort(experiment, robot.dynamics, smoothed))
    if data.replays_effort and data.effort_meaning == "current":
        commanded = commanded / robot.dynamics.current_scale[joints.simulated]
    known = np.isfinite(measured) | ~(np.isnan(experiment.commands.stiffness).any(axis=0) | experiment.actuation.by_law)
    behind_joint = ~(direct & (data.effort_meaning == "link"))
    motors = experiment.transmission.motors
    speed, surge = motors.motor_motion(smoothed.motion[1:, :, joints.simulated])
    outside = experiment.carried_weight(smoothed.motion[0]) * ~experiment.actuation.motor_compensates * behind_joint
    columns = [
        *((term[:, None] * motors.matrix.T * behind_joint[..., None]) @ own for term in (surge, speed, np.sign(speed))),
        -np.where(direct, 0.0, commanded)[..., None] * own,
        -(np.where(direct, measured, feedforward_effort(experiment, smoothed)) + outside)[..., None],
    ]
    # While a joint is nearly still, friction can take any value.
    usable = known & motors.on_every_motor(np.abs(speed) > 0.05 * np.abs(speed).max(axis=0))
    usable &= ~np.isin(experiment.joint_names, list(robot.constrained_joints))
    if experiment.chunk.support.has_unknown_forces:
        return _without_the_ground(experiment, smoothed, np.concatenate(columns, axis=2), usable)
    rigid = regressor(robot, smoothed.motion, robot.gravity)[:, joints.simulated]
    return np.concatenate([rigid.reshape(*usable.shape, -1), *columns], axis=2)[usable]


def _without_the_ground(experiment: Experiment, smoothed: SmoothedMotion, terms: Floats, usable: Mask) -> Floats:
    """Those sums of the base's and the joints' equations in which the planted feet's unknown forces cancel.

    `terms` (T, n, ...) are the joints' own. The equations of joints that are not `usable` (T, n) cancel too.
    """
    robot = replace(experiment.robot, touching=experiment.touching)
    free, motion, heights, _, jacobians = stance(robot, experiment.chunk.data, smoothed.motion, smoothed.time)
    planted = heights < _MAY_BEAR * robot_size(experiment.robot)
    moving = np.append(np.arange(BASE_JOINTS), experiment.joints.simulated + BASE_JOINTS)
    shape = (len(usable), len(moving), -1)
    rigid = regressor(free, motion, free.gravity)[:, moving, BASE_JOINTS:].reshape(shape)
    forces = np.swapaxes(jacobians[:, :, moving] * planted[..., None, None], 1, 2).reshape(shape)
    unknown = np.concatenate([forces, np.eye(len(moving)) * with_base(~usable)[:, None]], axis=2)
    equations = np.concatenate([rigid, with_base(terms, axis=1)], axis=2)
    return np.concatenate(equations - unknown @ (np.linalg.pinv(unknown, 1e-6) @ equations))
