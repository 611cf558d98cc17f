"""What every control law offers. The base class is the usual one: a PD law on each drive, which `pd` holds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sysid_pipeline.actuator.controllers.tool import Tool
from sysid_pipeline.actuator.effect import Range
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.findings import Finding

LAW_VALUES = "controller"  # the family, and the array (P, 1) of `Dynamics.scene`, of a law's unknown values


class LawValue(NamedTuple):
    """A number of a law that nobody has stated, and that is therefore fitted. Its range has a `start`."""

    name: str
    range: Range


class Impedance(NamedTuple):
    """A batch's gains for the compiled Cartesian law."""

    of_tool: Floats  # (B, 2, 6) stiffness and damping
    of_joints: Floats  # (B, J, 3) stiffness, damping and rest
    follows_pose: bool  # else it follows joint targets, which also take the place of `rest`


class State(NamedTuple):
    """What a user's controller is given for B robots at once. Commands have been through the delay."""

    time: float  # s since the replay began
    position: Floats  # (B, J) as the encoders read it
    velocity: Floats
    target: Floats  # (B, J), as are the next two; zero where the log has none
    velocity_target: Floats
    effort_command: Floats
    tool_position: Floats  # (B, 3) m, in the base's frame
    tool_rotation: Floats  # (B, 3, 3)
    pose_error: Floats  # (B, 6) from the tool to `pose_command`: m, then axis times angle, on the base's axes
    jacobian: Floats  # (B, 6, J) of the tool, with the linear rows first


class Stepped(NamedTuple):
    """A law that Python computes between the engine's steps."""

    joints: list[str]
    period: float  # s between calls; 0 for every step
    start: Callable[[], Callable[[State], Floats]]  # makes it anew, for a restart


class ControlLaw:
    """For one robot and one log."""

    description = ""  # a phrase for a law that is not joint PD
    feedforward = "auto"  # what it does about gravity where the config does not say
    longest_step = np.inf  # s; a law that is not integrated implicitly is replayed at about the rate at which it runs
    tool: Tool | None = None

    def __init__(self, robot: Robot, data: Recording) -> None:
        self.robot, self.data = robot, data
        self.values: list[LawValue] = []

    @property
    def joints(self) -> list[str]:
        """Those that it drives together, in place of their own PD laws."""
        return []

    @property
    def follows_pose(self) -> bool:
        """Whether its targets are the tool's poses, and not the joints' positions."""
        return self.tool is not None and "position_command" not in self.data.channels

    @property
    def fits_its_strength(self) -> bool:
        """Whether its fitted values already say how much effort is delivered, so that no `gain` is left to find."""
        return bool(self.values)

    def unknowns(self, dynamics: Dynamics) -> Floats:
        """(..., P) the present numbers of `values`; their starts until they have been fitted."""
        numbers = np.zeros((*dynamics.mass.shape[:-1], len(self.values))) + [value.range.start for value in self.values]
        fitted = dynamics.scene.get(LAW_VALUES, np.zeros((0, 1)))[..., : len(self.values), 0]
        numbers[..., : fitted.shape[-1]] = fitted
        return numbers

    def impedance(self, candidates: Dynamics) -> Impedance | None:
        """Its gains, if it is the compiled Cartesian law."""
        return None

    def stepped(self, candidates: Dynamics) -> Stepped | None:
        """The law itself, if Python computes it."""
        return None

    def joint_gains(self, dynamics: Dynamics, pose: Floats) -> Floats:
        """(2, J, J) the stiffness and damping that it gives the joints at a pose (J,), beside the drives' own."""
        return np.zeros((2, len(pose), len(pose)))

    def asked_positions(self, time: Floats, position: Floats) -> Floats:
        """(T, J) where the log asks the robot's joints to be, given where they are (T, J); NaN where it does not."""
        asked = np.full(position.shape, np.nan)
        if "position_command" in self.data.channels:
            columns = [self.robot.joint_names.index(name) for name in self.data.joints]
            asked[:, columns] = self.data.channels["position_command"].held_at(time)
        if self.tool and self.follows_pose and "pose_command" in self.data.channels:
            nearest = self.tool.joints_toward(position, self.data.channels["pose_command"].held_at(time))
            asked[:, self.tool.joints] = nearest[:, self.tool.joints]
        return asked

    def commands_for(self, targets: Signal, joints: list[str], held: Floats) -> dict[str, Signal]:
        """The channels by which this log would ask for targets of some joints, with the others `held` (J,)."""
        if not (self.tool and self.follows_pose):
            return {"position_command": targets}
        position = np.tile(held, (len(targets.time), 1))
        position[:, [self.robot.joint_names.index(name) for name in joints]] = targets.values
        position = np.where(np.isnan(position), held, position)
        return {"pose_command": Signal(targets.time, self.tool.logged_poses(position))}

    def faults(self) -> Iterator[Finding]:
        """What shows, before any fit, that this is not the log's law."""
        return iter(())
