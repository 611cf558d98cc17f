"""All that lies between a robot's simulated joints and its motors. Engines and analyses ask this, and nothing else."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sysid_pipeline.actuator.transmissions.loops import Closed, Loops
from sysid_pipeline.actuator.transmissions.ties import Tie, TieKind, as_ties
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.recording import COMMANDS, GAINS, Recording, Signal
from sysid_pipeline.model.robot import Coupling, Robot
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.errors import listing


@dataclass(frozen=True, eq=False)
class Transmission:
    """For n simulated joints. With no gearing and no loop, every method hands its argument back."""

    robot: Robot
    simulated: Ints  # (n,) among the robot's J joints
    held: Floats  # (J,) where the others are, and where a joint that the log lacks starts

    @cached_property
    def names(self) -> list[str]:
        """Of the simulated joints."""
        return [self.robot.joints[index].name for index in self.simulated]

    @cached_property
    def couplings(self) -> tuple[Coupling, ...]:
        """Those that act on a simulated joint."""
        return tuple(coupling for coupling in self.robot.couplings if set(coupling.joints) & set(self.names))

    @cached_property
    def drives(self) -> Gearing:
        """To the angles on which the position loops act."""
        return Gearing.of_drives(self.robot, self.names)

    @cached_property
    def motors(self) -> Gearing:
        """To the angles at which friction, viscous friction and armature act."""
        return Gearing.of_motors(self.robot, self.names)

    @cached_property
    def _loops(self) -> Loops:
        held = {index: float(position) for index, position in enumerate(self.held) if index not in self.simulated}
        return Loops(self.robot, self.names, held, self.couplings)

    @cached_property
    def _closing(self) -> list[set[str]]:
        """The joints of each mechanism that equalities close."""
        groups: list[set[str]] = []
        for coupling in self.couplings:
            if coupling.is_equality:
                met = [group for group in groups if group & set(coupling.joints)]
                groups = [group for group in groups if group not in met] + [set(coupling.joints).union(*met)]
        return groups

    @cached_property
    def ties(self) -> list[Tie]:
        """The loops as the fast engine simulates them, unless it has an `obstacle`."""
        return [] if isinstance(self._reduced, str) else self._reduced

    @cached_property
    def _reduced(self) -> list[Tie] | str:
        return as_ties(self._loops) if self.couplings or self.has_balls else []

    @property
    def obstacle(self) -> str | None:
        """What does not reduce to a matrix or to ties, and so needs MuJoCo."""
        return self._reduced if isinstance(self._reduced, str) else None

    @property
    def has_balls(self) -> bool:
        """Whether the robot has joints that no log holds."""
        return any(link.ball is not None for link in self.robot.links)

    def parts(self) -> dict[str, str]:
        """A phrase for each kind of part that it has: `gearing`, `loops` and `balls`."""
        geared = np.array(self.names)[self.drives.geared | self.motors.geared]
        balls = [f"the ball joint of '{link.name}'" for link in self.robot.links if link.ball is not None]
        phrases = {
            "gearing": f"the transmission of {listing(geared, 3)}" if len(geared) else "",
            "loops": listing([coupling.description for coupling in self.couplings], 3),
            "balls": listing(balls, 3),
        }
        return {kind: phrase for kind, phrase in phrases.items() if phrase}

    def closed(self, position: Floats, velocity: Floats) -> Closed:
        """States (T, n), with what is NaN in them filled in: from the loops, or else at rest where it is held."""
        guess = self.held[self.simulated]
        if self._closing:
            return self._loops.closed(position, velocity, guess)
        no_balls = np.zeros((len(position), 0, 7))
        return Closed(np.where(np.isnan(position), guess, position), np.nan_to_num(velocity), no_balls)

    def with_rod_bearings(self, candidates: Dynamics) -> Dynamics:
        """A rod swings little, so its ball joint's damping and armature act as if on the crank that carries it."""
        rods = [tie.links[0] for tie in self.ties if tie.kind == TieKind.ROD]
        if not rods:
            return candidates
        added = np.zeros((2, len(self.held)))
        for rod in rods:
            ball = self.robot.links[rod].ball or {}
            added[:, self.robot.joints_above(rod)[:1]] += [[ball.get("damping", 0.0)], [ball.get("armature", 0.0)]]
        return candidates.with_values(viscous=candidates.viscous + added[0], armature=candidates.armature + added[1])

    def _with_model_drive(self) -> set[str]:
        source = self.robot.source_dynamics
        return {name for name, stiffness in zip(self.robot.joint_names, source.stiffness) if stiffness}

    def _handing_on(self, data: Recording) -> dict[str, set[str]]:
        """For each motor of a loop that the model drives and the log does not: the commanded joints that stand for it.

        A log that states gains for those joints says that its PD law acts on them, and nothing is handed on.
        """
        targeted, with_gains = (set(np.array(data.joints)[data.has(*names)]) for names in (COMMANDS[:2], GAINS))
        servos, found = self._with_model_drive(), dict[str, set[str]]()
        for group in self._closing:
            standing_in = group & targeted - servos - with_gains
            if standing_in:
                found |= dict.fromkeys(group & servos - targeted, standing_in)
        return found

    def driven(self, data: Recording, *channels: str) -> Mask:
        """(n,) the drives that any of these channels reaches. A drive is reached if any of its joints has a value."""
        having = set(np.array(data.joints)[data.has(*channels)])
        targeted = set(np.array(data.joints)[data.has(*(name for name in channels if name != "effort_command"))])
        joints, handing_on = [self.robot.joints[index] for index in self.simulated], self._handing_on(data)
        servos = self._with_model_drive()
        pulled = {name for joint in joints if joint.name in servos for name in joint.tendon} - servos
        passed_on = set().union(*handing_on.values()) - (having - targeted)
        reached = []
        for joint in joints:
            if joint.tendon or joint.name in handing_on:
                reached.append(bool(having & set(joint.tendon) or targeted & handing_on.get(joint.name, set())))
            else:
                reached.append(joint.name in having - pulled - passed_on)
        return np.array(reached)

    def without_effort(self, data: Recording) -> Collection[str]:
        """The joints whose logged effort is no motor's, since their commands go to the motors of their loop."""
        return set().union(*self._handing_on(data).values())

    def has_motor(self, data: Recording) -> Mask:
        """(n,) all but the joints that only follow a loop. Its motors are those that the model or the log drives."""
        commanded = set(np.array(self.names)[self.driven(data, *COMMANDS)])
        limited = np.isfinite(self.robot.source_dynamics.effort_limit)
        candidates = [self._with_model_drive(), set(np.array(self.robot.joint_names)[limited]), commanded]
        followers: set[str] = set()
        for group in self._closing:
            followers |= group - next(
                (group & motors for motors in candidates if set() < group & motors < group), group
            )
        return np.array([name not in followers for name in self.names])

    def targets(self, data: Recording, position: Floats) -> Floats:
        """(N, n) the drives' position targets, from those of the joints that this log commands."""
        if self._handing_on(data):
            commanded = np.isin(self.names, np.array(data.joints)[data.has("position_command")])
            position = np.where(commanded, position, np.nan)
        if np.isnan(position).any():
            position = self.closed(position, 0 * position).position
        return self.drives.motor_motion(position)

    def for_drives(self, data: Recording, signals: dict[str, Signal]) -> dict[str, Signal]:
        """The joints' commands (N, n) by channel, as their drives'. A joint with no target follows a loop, or stays."""
        if self.drives.is_direct and not self._handing_on(data):
            return signals
        converted = dict(signals)
        for name in set(COMMANDS) & set(signals):
            signal = signals[name]
            values = signal.held_at(signal.time)
            if name == "effort_command":
                values = self.drives.motor_effort(np.nan_to_num(values))
            elif name == "position_command":
                values = self.targets(data, values)
            else:
                pose = signals.get("position_command", Signal(signal.time, np.nan * values)).held_at(signal.time)
                values = self.drives.motor_motion(self.closed(pose, values).velocity)
            has_gap = np.isnan(signal.values[:, signal.present]).all(axis=1, keepdims=True)
            converted[name] = Signal(signal.time, np.where(self.driven(data, name) & ~has_gap, values, np.nan))
        return converted

    def freedoms(self) -> Floats:
        """(n, F) a basis of the motions that the loops allow at the held pose."""
        if not self._closing:
            return np.eye(len(self.simulated))
        return self._loops.freedoms(self.held[self.simulated])
