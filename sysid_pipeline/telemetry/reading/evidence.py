"""What every hypothesis is given: a recording as it is read so far, and the regressions that they share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.newton_euler import RigidEffort, rigid_effort
from sysid_pipeline.model.recording import COMMANDS, Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.changes import Change
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.breaks import segments
from sysid_pipeline.telemetry.checks.timing import MOVES
from sysid_pipeline.telemetry.mapping import JointFacts
from sysid_pipeline.telemetry.reading.mending import mended
from sysid_pipeline.telemetry.reading.regression import LEAST_ROWS, Regression, mean_unexplained, regress
from sysid_pipeline.telemetry.reading.windows import Windows

_LEAST_STROKES = 6
# s. Sampled any slower, and in step with held commands, effort and velocity are far off their averages.
SLOW_LOG = 0.025
CONVINCING = 0.5  # of its residual, that a joint's regression may keep under a hypothesis


class Reading(NamedTuple):
    """A hypothesis that holds, and the recording as it then reads.

    An error's mend changes what the user's numbers mean, so it is only offered. Any other is made.
    """

    finding: Finding
    recording: Recording


@dataclass(frozen=True, eq=False)
class Setting:
    """What is known beside the log."""

    joints: Mapping[str, JointFacts]
    robot: Robot | None = None  # None where its dynamics say nothing, as when it stands on the ground
    gains_vary: bool = False  # the config states other gains for some chunks


class Evidence:
    """Arrays have a row for each of T windows, and a column for each of the log's J joints."""

    def __init__(self, recording: Recording, setting: Setting, windows: Windows | None = None) -> None:
        self.recording, self.setting, self.names = recording, setting, recording.joints
        self.facts = [setting.joints.get(name, JointFacts(name)) for name in self.names]
        self.windows = windows or Windows(recording.position, recording.position.period)
        self._balances: dict[int, Regression] = {}
        self._own_terms: dict[int, dict[str, Floats]] = {}

    def of(self, recording: Recording) -> "Evidence":
        """The same for another reading of the log. Channels that it shares are not sampled again."""
        same_clock = recording.position.time[-1] == self.recording.position.time[-1]
        return Evidence(recording, self.setting, self.windows if same_clock else None)

    def after(self, *changes: Change) -> "Evidence":
        """With these changes made."""
        return self.of(mended(self.recording, changes))

    def offering(self, finding: Finding) -> Reading:
        """A reading whose mend is its finding's changes."""
        return Reading(finding, mended(self.recording, finding.changes))

    def sampled(self, channel: str) -> Floats:
        """(T, K, J), NaN for a joint that lacks it."""
        return self.windows.sampled(self.recording, channel)

    def mean(self, channel: str, derivative: int = 0) -> Floats:
        """A channel's average in each window, or that of a derivative."""
        return self.windows.averaged(self.recording, channel, derivative)

    @cached_property
    def motion(self) -> Floats:
        """(3, T, J) position, velocity and acceleration, all from the logged position."""
        return np.array([self.mean("position", derivative) for derivative in range(3)])

    @cached_property
    def goal(self) -> Floats:
        """(T, K, J) the position command."""
        return self.sampled("position_command")

    @cached_property
    def error(self) -> Floats:
        """Position command less position."""
        return self.windows.mean(self.goal) - self.motion[0]

    @cached_property
    def speeds(self) -> Floats:
        """(T, K, J) velocity at each point, for what is not linear in it."""
        return np.gradient(self.sampled("position"), self.windows.step, axis=1)

    @cached_property
    def direction(self) -> Floats:
        """The mean sign of velocity, which dry friction follows."""
        return self.windows.mean(np.sign(self.speeds))

    @cached_property
    def powered(self) -> Mask:
        """Where the log is unbroken, nothing is left out, and the motor is not known to be off."""
        recording, time, half = self.recording, self.windows.time, self.windows.half
        whole, stamps = np.zeros(len(time), dtype=bool), recording.position.time
        for run in segments(recording):
            whole |= (time - half >= stamps[run.start] - 1e-9) & (time + half <= stamps[run.stop - 1] + 1e-9)
        for start, end in recording.skipped:
            whole &= (time + half < start) | (time - half > end)
        for signal in (recording.channels[name] for name in COMMANDS if name in recording.channels):
            if len(signal.time) > 1:
                whole &= (time - half >= signal.time[0]) & (time - half <= signal.time[-1])
        off = (self.sampled("torque_enable") < 0.5) | ((self.sampled("stiffness") <= 0) & np.isfinite(self.goal))
        return whole[:, None] & ~off.any(axis=1) & np.isfinite(self.motion[0])

    @cached_property
    def moves(self) -> Mask:
        """(J,) the joints that travel, and have enough windows for a regression."""
        return np.array(
            [
                rows.sum() >= LEAST_ROWS and np.ptp(own[rows]) > 2 * MOVES
                for own, rows in zip(self.motion[0].T, self.powered.T)
            ]
        )

    @cached_property
    def exercised(self) -> Mask:
        """(J,) those of `moves` that go to and fro often enough for a regression's terms to be told apart."""
        strokes = [
            len(turning_points(own[rows], max(MOVES, 0.05 * np.ptp(own[rows])))) + 1 if moves else 0
            for own, rows, moves in zip(self.motion[0].T, self.powered.T, self.moves)
        ]
        return np.array(strokes) >= _LEAST_STROKES

    @cached_property
    def sliding(self) -> Mask:
        """Where a joint keeps moving one way, so that its friction is known. If it seldom does, where it is powered."""
        steady = self.powered & (np.abs(self.direction) > 0.9)
        return np.where(steady.sum(axis=0) >= LEAST_ROWS, steady, self.powered)

    @cached_property
    def commanded(self) -> list[int]:
        """The joints that move, and have position commands of their own."""
        return np.flatnonzero(self.moves & self.recording.has("position_command") & ~self._coupled).tolist()

    @cached_property
    def servos(self) -> list[int]:
        """Those of `commanded` that are `exercised`."""
        return [joint for joint in self.commanded if self.exercised[joint]]

    @cached_property
    def driven(self) -> list[int]:
        """The joints that move, and whose `drive` is known."""
        known = [np.isfinite(own).all() and own.any() for own in self.drive.T]
        return np.flatnonzero(self.exercised & np.array(known, dtype=bool) & ~self._coupled).tolist()

    @cached_property
    def _coupled(self) -> Mask:
        robot = self.setting.robot
        groups = robot.coupled_groups if robot else []
        return np.array([any(name in group for group in groups) for name in self.names])

    def logs(self, channel: str, joint: int) -> bool:
        """Whether a joint has a channel that is not all zeros."""
        return channel in self.recording.channels and bool(np.nan_to_num(self.sampled(channel)[..., joint]).any())

    def stated_gain(self, name: str, joint: int) -> float:
        """A joint's usual `stiffness` or `damping`: the log's, else the asset's. NaN if neither has one."""
        if self.recording.has(name)[joint]:
            return float(np.median(self.mean(name)[self.powered[:, joint], joint]))
        robot = self.setting.robot
        if robot is None or self.setting.gains_vary or self.recording.has("duty_gain")[joint]:
            return np.nan
        return float(getattr(robot.dynamics, name)[self.places[joint]]) or np.nan

    @cached_property
    def drive(self) -> Floats:
        """What moves each joint, in units of its own: the position error, else the speed error, else an effort."""
        stiffness = self.mean("stiffness")
        with np.errstate(invalid="ignore", divide="ignore"):
            varying = np.nan_to_num(stiffness / stiffness.max(axis=0, initial=0.0), nan=1.0)
        options = [self.error * varying, self.mean("velocity_command") - self.motion[1], self.mean("effort_command")]
        drive = self.mean("effort")
        for option in reversed(options):
            drive = np.where(np.isfinite(option), option, drive)
        return drive

    @cached_property
    def places(self) -> Ints:
        """(J,) each joint's index in the robot."""
        assert self.setting.robot is not None
        return np.array([self.setting.robot.joint_names.index(name) for name in self.names])

    def of_the_robot(self, motion: Floats) -> Floats:
        """A motion (3, N, J) of the log's joints, as one of all the robot's. The others rest."""
        robot = self.setting.robot
        assert robot is not None
        whole = np.zeros((*motion.shape[:2], len(robot.joints)))
        whole[0] = np.clip(0.0, robot.dynamics.lower, robot.dynamics.upper)
        whole[..., self.places] = np.where(np.isfinite(motion), motion, whole[..., self.places])
        return whole

    def rigid_effort(self, motion: Floats) -> RigidEffort:
        """For any motion (3, N, J) of the log's joints."""
        robot = self.setting.robot
        if robot is None:
            return RigidEffort(np.zeros(motion.shape[1:]), np.zeros(motion.shape))
        whole = self.of_the_robot(motion)
        inertial, weight = rigid_effort(robot, robot.dynamics, whole)
        springs = np.array([[joint.spring_stiffness, joint.spring_rest] for joint in robot.joints]).T
        return RigidEffort((inertial + springs[0] * (whole[0] - springs[1]))[:, self.places], weight[..., self.places])

    @cached_property
    def rigid(self) -> RigidEffort:
        """For the logged motion."""
        return self.rigid_effort(self.motion)

    @cached_property
    def gravity(self) -> Floats:
        """(3,) m/s^2 that the drives feel: the robot's, or none if they fit better as compensated."""
        if self.setting.robot is None:
            return np.zeros(3)

        def misfit(gravity: Floats) -> float:
            load = self.rigid.under(gravity)
            fits = (self.fit(joint, {"load": load[:, joint]}, load=False) for joint in self.driven)
            return sum(np.log(each.unexplained + 0.01) for each in fits)

        return min((self.setting.robot.gravity, np.zeros(3)), key=misfit)

    @cached_property
    def load(self) -> Floats:
        """N m that the links need."""
        return self.rigid.under(self.gravity)

    def own_terms(self, joint: int) -> dict[str, Floats]:
        """What a joint's drive must overcome beside its links, and the commands that help it."""
        if joint not in self._own_terms:
            self._own_terms[joint] = self._find_own_terms(joint)
        return dict(self._own_terms[joint])

    def _find_own_terms(self, joint: int) -> dict[str, Floats]:
        velocity, acceleration = self.motion[1:, :, joint]
        terms = {"acceleration": acceleration, "velocity": velocity, "friction": self.direction[:, joint]}
        terms["offset"] = np.ones(len(velocity))
        if self.recording.has("position_command")[joint]:
            terms["delay"] = self.mean("position_command", 1)[:, joint]
            terms |= {name: self.mean(name)[:, joint] for name in COMMANDS[1:] if self.logs(name, joint)}
            if np.ptp(np.nan_to_num(damping := self.mean("damping")[:, joint])) > 1e-9:
                terms["damping"] = damping * velocity
        return terms

    def weight_terms(self, joint: int) -> dict[str, Floats]:
        """Gravity from any direction, which allows for a tilted mount and for gravity compensation."""
        return {f"weight_{axis}": own[:, joint] for axis, own in zip("xyz", self.rigid.weight)}

    def rival_terms(self, joint: int) -> dict[str, Floats]:
        """`weight_terms`, and what else a sound but unusual joint may need: friction that grows with its load."""
        weight = np.abs(self.load[:, joint])
        return self.weight_terms(joint) | {"load_friction": weight * self.direction[:, joint]}

    def fit(
        self,
        joint: int,
        extra: Mapping[str, Floats] | None = None,
        *,
        without: Collection[str] = (),
        target: Floats | None = None,
        rows: Mask | None = None,
        load: bool = True,
    ) -> Regression:
        """A joint's `drive`, or another target (T,), against its load, its own terms and any `extra` ones."""
        terms = {"load": self.load[:, joint]} if load else {}
        terms |= {name: term for name, term in self.own_terms(joint).items() if name not in without} | dict(extra or {})
        target = self.drive[:, joint] if target is None else target
        return regress(target, terms, self.sliding[:, joint] if rows is None else rows, ("load",))

    def balance(self, joint: int) -> Regression:
        """`fit`, with nothing changed."""
        if joint not in self._balances:
            self._balances[joint] = self.fit(joint)
        return self._balances[joint]

    def imbalance(self) -> float:
        """The geometric mean of the share that `balance` leaves unexplained, for comparing two readings."""
        return mean_unexplained([self.balance(joint) for joint in self.driven])

    def leaving_out(self, stretches: Collection[tuple[float, float]]) -> Recording:
        """The recording with these stretches, in seconds, skipped too."""
        return replace(self.recording, skipped=(*self.recording.skipped, *stretches))


def turning_points(values: Floats, least: float) -> list[int]:
    """The rows at which a signal turns, and then goes back by more than `least`."""
    turns, extreme, heading = list[int](), 0, 0.0
    for row, value in enumerate(values.tolist()):
        travel = value - values[extreme]
        if heading * travel > 0:
            extreme = row
        elif abs(travel) > least:
            turns += [extreme] * bool(heading)
            extreme, heading = row, np.sign(travel)
    return turns
