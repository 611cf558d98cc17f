"""The size of things for each joint, from the model and the training motion.

Default bounds and priors are multiples of these, so that they suit a hobby servo and an industrial arm alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from sysid_pipeline.actuator.controllers.law import LawValue
from sysid_pipeline.actuator.effect import Scales
from sysid_pipeline.engines.base import Engine, whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.settings import Uncertainty
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.rigid_body import gravity_effort, mass_matrix
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.smoothing import local_cubic, spread_over
from sysid_pipeline.model.supports import STAND, Support, least_held
from sysid_pipeline.support.arrays import Floats, Mask

USUAL_STRENGTH = 10.0  # a strong motor's effort limit over W
_GRAVITY = 9.81  # m/s^2; robots are built for it, whatever a model says
_HARDLY = 0.08
_LEAST_SPEED, _LEAST_ACCELERATION = 0.1, 1.0
_PEAKS: WeakKeyDictionary[Experiment, tuple[Floats, Floats, float]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Magnitudes:
    """Arrays are (J,), over all of the robot's joints."""

    robot: Robot
    simulated: Mask
    has_motor: Mask  # all of those but the joints that only follow a loop
    has_gear: Mask  # its motor turns it alone
    commanded: Mask
    strength_in_law: Mask  # its control law's fitted values take the place of its `gain`
    servo: Mask  # has position commands
    speed_commanded: Mask  # has velocity commands
    asset_stiffness: Mask  # some training chunk takes its stiffness from the asset, not from the log
    asset_damping: Mask
    effort_known: Mask  # effort is measured or commanded outright
    effort_commanded: Mask  # and not measured
    effort_replayed: Mask  # its measured effort stands in for commands
    logs_current: Mask
    by_torque: Mask  # its effort is compared with the torque that its measured motion takes
    inertia: Floats  # of the links alone, kg m^2
    limb_weight: Floats  # W, N m: see `_limb_sizes`
    limb_inertia: Floats  # I, kg m^2
    effort: Floats  # a generous peak, N m
    speed: Floats  # peak, rad/s
    acceleration: Floats  # peak, rad/s^2
    lowest: Floats  # measured position, rad
    highest: Floats
    lag: float  # s, the largest of the joints' tracking error over their speed
    command_period: float = np.inf  # s
    logged: dict[str, Floats] = field(default_factory=dict)  # each setting as first logged, else NaN
    support: Support = STAND  # the ground, if any chunk stands on it
    loaded: bool = False  # some chunk carries a known load
    law_values: Sequence[LawValue] = ()  # those of a control law that are unknown
    uncertainty: Uncertainty = field(default_factory=Uncertainty)

    @property
    def driven(self) -> Mask:
        """The joints whose motor's effort is commanded or measured."""
        return self.commanded | self.effort_replayed

    @property
    def reach(self) -> Floats:
        """A usual stroke: 1 rad, or 0.1 m for a sliding joint."""
        return np.array([0.1 if joint.prismatic else 1.0 for joint in self.robot.joints])

    @property
    def moves(self) -> Mask:
        """The simulated joints that travel far enough, beside the others, to show their friction and inertia."""
        travel = np.where(self.simulated, (self.highest - self.lowest) / self.reach, 0.0)
        return self.simulated & (travel >= _HARDLY * min(travel.max(), 1.0))

    def scales(self, joint: int) -> Scales:
        """One joint's, as an effect sees them."""
        sizes = (self.effort, self.speed, self.acceleration, self.inertia, self.lowest, self.highest)
        effort, speed, acceleration, inertia, lowest, highest = (float(each[joint]) for each in sizes)
        logged = {name: float(values[joint]) for name, values in self.logged.items() if np.isfinite(values[joint])}
        return Scales(effort, speed, acceleration, inertia, lowest, highest, self.command_period, logged)


def measure(experiments: Sequence[Experiment], uncertainty: Uncertainty | None = None) -> Magnitudes:
    """The largest of each magnitude over these experiments."""
    robot = experiments[0].robot
    count = len(robot.joints)
    source = robot.source_dynamics
    flags = {name: np.zeros(count, dtype=bool) for name in _flags(experiments[0])}
    peaks = np.array([np.zeros(count), np.full(count, _LEAST_SPEED), np.full(count, _LEAST_ACCELERATION)])
    lowest = np.full(count, np.inf)
    highest = np.full(count, -np.inf)
    lag, logged, periods = 0.0, dict[str, Floats](), []
    for experiment in experiments:
        joints = experiment.joints
        for name, found in _flags(experiment).items():
            flags[name][joints.simulated] |= found
        if experiment not in _PEAKS:
            _PEAKS[experiment] = _peaks(experiment)
        position, own_peaks, own_lag = _PEAKS[experiment]
        peaks[:, joints.simulated] = np.fmax(peaks[:, joints.simulated], own_peaks)
        lowest = np.minimum(lowest, position.min(axis=0))
        highest = np.maximum(highest, position.max(axis=0))
        lag = max(lag, own_lag)
        for name, values in experiment.commands.servo_settings.items():
            first = logged.setdefault(name, np.full(count, np.nan))
            first[joints.simulated] = np.where(np.isnan(first[joints.simulated]), values[0], first[joints.simulated])
        if (targets := experiment.chunk.data.channels.get("position_command")) is not None:
            periods.append(targets.period)
    inertia = np.maximum(
        np.diag(mass_matrix(robot, source.with_values(armature=0.0), experiments[0].joints.held)), 1e-9
    )
    seen, speed, acceleration = peaks
    effort = np.maximum(seen, (inertia + source.armature) * acceleration + source.viscous * speed + source.friction)
    # A geared motor spends most of its effort on itself, which the links' inertia does not show.
    effort = np.maximum(effort, np.nan_to_num(source.effort_limit, posinf=0.0) / 2)
    effort = np.maximum(effort, 0.05 * effort[flags["simulated"]].max())
    limb_weight, limb_inertia = _limb_sizes(robot, inertia, flags["simulated"])
    ratio = Gearing.of_motors(robot, robot.joint_names).ratio  # a geared motor's values are at its own shaft
    return Magnitudes(
        robot,
        **flags,
        inertia=inertia / ratio**2,
        limb_weight=limb_weight / ratio,
        limb_inertia=limb_inertia / ratio**2,
        effort=effort,
        speed=speed,
        acceleration=acceleration,
        lowest=lowest,
        highest=highest,
        lag=lag,
        command_period=min(periods, default=np.inf),
        logged=logged,
        support=least_held(*(experiment.chunk.support for experiment in experiments)),
        loaded=any(experiment.chunk.load for experiment in experiments),
        law_values=max((experiment.law.values for experiment in experiments), key=len),
        uncertainty=uncertainty or Uncertainty(),
    )


def _limb_sizes(robot: Robot, inertia: Floats, simulated: Mask) -> tuple[Floats, Floats]:
    """(J,) each: W, the most that a limb's own weight can load any of its joints, and I, the most inertia on any.

    A joint that turns a mass M of inertia I has W = g sqrt(M I), which is that mass held out at its radius of gyration.
    One that slides has W = g M. Where a motor is far stronger than its links are heavy, as on a test bench, both grow.
    """
    source = robot.source_dynamics
    carried = np.zeros(len(robot.joints))
    for link, mass in enumerate(source.mass):
        carried[robot.joints_above(link)] += mass
    weight = _GRAVITY * np.sqrt(np.maximum(carried, 1e-9) * inertia)
    limbs = []
    for index, joint in enumerate(robot.joints):
        moving = [above for above in robot.joints_above(joint.link) if simulated[above]]
        limbs.append((moving[-1] if moving else index, joint.prismatic))
    same_limb = np.array([[one == other for other in limbs] for one in limbs])
    limb_weight, limb_inertia = (same_limb * weight).max(axis=1), (same_limb * inertia).max(axis=1)
    # The cap is for the many models whose effort limit is a placeholder.
    oversized = np.clip(np.nan_to_num(source.effort_limit, posinf=0.0) / (USUAL_STRENGTH * limb_weight), 1.0, 10.0)
    return oversized * limb_weight, oversized * limb_inertia


def peak_efforts(engine: Engine, experiments: Sequence[Experiment], dynamics: Dynamics) -> Floats:
    """(J,) N m, the 99th percentile of each motor's simulated effort; 0 for a joint that is held."""
    peaks = np.zeros(len(dynamics.gain))
    for experiment in experiments:
        effort = whole_rollout(engine, replace(experiment, effort="motor"), dynamics)[:, 2]
        joints = experiment.joints.simulated
        peaks[joints] = np.fmax(peaks[joints], np.percentile(np.abs(effort), 99, axis=0))
    return peaks


def _flags(experiment: Experiment) -> dict[str, Mask]:
    """(n,) for each mask of `Magnitudes`."""
    joints, data = experiment.joints, experiment.chunk.data
    current = joints.having(data, "effort_command" if data.replays_effort else "effort") & (
        data.effort_meaning == "current"
    )
    fitted = np.array(
        [not (experiment.robot.joints[index].network or data.replays_effort) for index in joints.simulated]
    )
    has_motor = experiment.transmission.has_motor(data)
    return {
        "simulated": np.ones(experiment.size, dtype=bool),
        "has_motor": has_motor,
        "has_gear": has_motor & ~experiment.transmission.motors.geared,
        "commanded": experiment.actuation.commanded & fitted,
        "strength_in_law": experiment.actuation.by_law & experiment.law.fits_its_strength,
        "servo": experiment.actuation.servo & fitted,
        "speed_commanded": joints.having(data, "velocity_command"),
        "asset_stiffness": np.asarray(np.isnan(experiment.commands.stiffness).any(axis=0)) & fitted,
        "asset_damping": np.asarray(np.isnan(experiment.commands.damping).any(axis=0)) & fitted,
        "effort_known": joints.having(data, "effort_command") & (not data.replays_effort)
        | joints.having(data, "effort", "effort_command") & ~current,
        "effort_commanded": joints.having(data, "effort_command") & ~joints.having(data, "effort"),
        "effort_replayed": experiment.actuation.commanded & data.replays_effort,
        "logs_current": current,
        "by_torque": joints.having(data, "effort") & experiment.chunk.by_torque,
    }


def _peaks(experiment: Experiment) -> tuple[Floats, Floats, float]:
    """The ends (2, J) of the measured travel; peak effort, speed and acceleration (3, n); and the largest lag."""
    joints = experiment.joints
    data = experiment.chunk.data
    time = experiment.chunk.time
    position = joints.gather(data.position.interpolated_at(time))
    at, transmission = spread_over(time, 300), experiment.transmission
    motion = local_cubic(time, position, at, 9)[0]
    closed = transmission.closed(motion[0], motion[1])
    followers = np.isnan(motion[0]) * np.gradient(closed.velocity, at, axis=0) if len(at) > 1 else 0.0
    motion = np.array([closed.position, closed.velocity, np.nan_to_num(motion[2]) + followers])
    position = np.vstack(
        [
            np.where(np.isfinite(position), position, motion[0, 0]),
            np.where(np.isfinite(position[0]), position[0], motion[0]),
        ]
    )
    weight = gravity_effort(
        experiment.robot, experiment.robot.source_dynamics, experiment.all_positions(motion[0, ::10])
    )
    efforts = [np.abs(weight[:, joints.simulated]).max(axis=0)]
    for name in ("effort_command", "effort"):
        if name in data.channels and (
            data.effort_meaning != "current" or (name != "effort" and not data.replays_effort)
        ):
            efforts.append(np.abs(np.nan_to_num(joints.gather(data.channels[name].values))).max(axis=0))
    if experiment.chunk.by_torque and data.effort_meaning == "current":
        scale = experiment.robot.dynamics.current_scale[joints.simulated]
        efforts.append(np.abs(np.nan_to_num(joints.gather(data.channels["effort"].values)) / scale).max(axis=0))
    lag = 0.0
    if "position_command" in data.channels:
        error = np.nan_to_num(joints.gather(data.channels["position_command"].held_at(at)) - motion[0])
        stiffness = np.nan_to_num(experiment.commands.stiffness).max(axis=0)
        source = experiment.robot.source_dynamics
        if "duty_gain" in data.channels:  # a register is no stiffness
            stiffness = 0 * stiffness
        elif (
            len(efforts) == 1
        ):  # the asset's stiffness may be far off, so it counts only if nothing else gives the scale
            stated = np.where(np.isfinite(source.effort_limit), 0.0, source.stiffness)[joints.simulated]
            stiffness = np.where(stiffness > 0, stiffness, stated)
        efforts.append(np.abs(error).max(axis=0) * stiffness)
        lag = float(((error * motion[1]).mean(axis=0) / ((motion[1] ** 2).mean(axis=0) + 0.01**2)).max())
    if experiment.law.joints:
        pose = experiment.all_positions(motion[0])
        error = np.nan_to_num(experiment.law.asked_positions(at, pose) - pose)
        stiffness = experiment.law.joint_gains(experiment.robot.dynamics, joints.held)[0]
        efforts.append(np.abs(error @ stiffness).max(axis=0)[joints.simulated])
    rates = np.percentile(np.abs(transmission.motors.motor_motion(motion[1:])), 99, axis=1)
    peaks = np.stack([np.max(efforts, axis=0) / transmission.motors.ratio, *rates])
    poses = experiment.all_positions(position)
    return np.array([poses.min(axis=0), poses.max(axis=0)]), peaks, lag
