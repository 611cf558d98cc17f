"""Which joints a replay simulates, which it holds still, and where."""

from dataclasses import dataclass

import numpy as np

from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import COMMANDS, Recording
from sysid_pipeline.model.robot import Coupling, Robot
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.settings import per_joint

# A joint with no command that travels further than this (rad, m) is taken to swing freely.
_STILL_REVOLUTE, _STILL_PRISMATIC = 0.05, 0.005


@dataclass(frozen=True, eq=False)
class JointRoles:
    """For a robot of J joints, of which n are simulated."""

    simulated: Ints  # (n,) the robot's joints that move, in its order
    columns: Ints  # (n,) their columns in the recording, -1 if it lacks them
    held: Floats  # (J,) where the others are held, and where a joint that the log lacks starts
    couplings: tuple[Coupling, ...]  # those that act on a simulated joint

    def gather(self, values: Floats, missing: float = np.nan) -> Floats:
        """(..., n) from the recording's columns (..., columns)."""
        return np.where(self.columns >= 0, values[..., self.columns], missing)

    def having(self, data: Recording, *channels: str) -> Mask:
        """(n,) the simulated joints for which any of these channels has values."""
        return (self.columns >= 0) & data.has(*channels)[self.columns]

    def driven(self, robot: Robot, data: Recording, *channels: str) -> Mask:
        """`having`, for drives: a tendon's servo is driven if any of its joints is, and is then their only drive."""
        joints = [robot.joints[index] for index in self.simulated]
        having = {joint.name for joint, has in zip(joints, self.having(data, *channels)) if has}
        pulled = {name for joint in joints for name in joint.tendon}
        own = {name for name, stiffness in zip(robot.joint_names, robot.dynamics.stiffness) if stiffness}
        return np.array(
            [
                bool(having & set(each.tendon)) if each.tendon else each.name in having - (pulled - own)
                for each in joints
            ]
        )

    def follow_couplings(self, robot: Robot, position: Floats, velocity: Floats) -> None:
        """Fill in (..., n) the unlogged joints that a linear equality ties to a logged one, such as a second finger."""
        column = {robot.joints[joint].name: index for index, joint in enumerate(self.simulated)}
        ties = [
            each["attributes"] for coupling in self.couplings for each in coupling.elements if each["tag"] == "joint"
        ]
        for tie in [each for each in ties if "joint2" in each and not any(each["polycoef"][2:])] * len(ties):
            offset, ratio = tie["polycoef"][:2]
            follower = column[tie["joint1"]]
            leader = column[tie["joint2"]]
            first, second = (robot.joints[self.simulated[index]].reference for index in (follower, leader))
            for values, constant in ((position, first + offset - ratio * second), (velocity, 0.0)):
                one, other = values[..., follower], values[..., leader]
                np.copyto(one, constant + ratio * other, where=np.isnan(one))
                np.copyto(other, (one - constant) / (ratio or np.nan), where=np.isnan(other))


def joint_roles(robot: Robot, data: Recording, controller: Controller) -> JointRoles:
    """A joint moves if it is commanded, swings freely, or is coupled to one that moves."""
    names, dynamics = robot.joint_names, robot.dynamics
    for where, listed in (
        (data.name, data.joints),
        ("robot.controller", (*(controller.passive or ()), *(each for each in controller.explicit if each != "*"))),
    ):
        for name in listed:
            if name not in names:
                raise unknown_name(where, "joint", name, names)
    columns = np.array([data.joints.index(name) if name in data.joints else -1 for name in names])
    held = per_joint(controller.hold, names, np.clip(0.0, dynamics.lower, dynamics.upper), "robot.controller.hold")
    commanded = data.has(*COMMANDS)
    measured = data.has("position")
    if not commanded.any():
        raise InputError(data.name, "the log has no commands to replay", "Map position_command or effort_command.")
    # A motor that is commanded positions does not go limp when its command is missing from the log.
    servos = data.has("position_command").any()
    moving = set(controller.passive or ())
    for index, joint in enumerate(robot.joints):
        if columns[index] < 0 or not measured[columns[index]]:
            continue
        positions = data.position.column(int(columns[index]))[1]
        held[index] = np.median(positions)
        swings = np.ptp(positions) > (_STILL_PRISMATIC if joint.prismatic else _STILL_REVOLUTE)
        driven = servos and (dynamics.stiffness[index] > 0 or np.isfinite(dynamics.effort_limit[index]))
        if commanded[columns[index]] or (controller.passive is None and swings and not driven):
            moving.add(joint.name)
    if not moving:
        raise InputError(
            data.name, "no joint has both a command and a measured position", "Correct the mapping's joints."
        )
    groups = [
        *(set(each.joints) for each in robot.couplings),
        *(set(each.tendon) for each in robot.joints if each.tendon),
    ]
    for _ in groups:
        moving |= {name for group in groups if moving & group for name in group}
    acting = tuple(coupling for coupling in robot.couplings if moving & set(coupling.joints))
    if refused := [f"{each.description} (on {listing(each.joints, 3)})" for each in acting if not each.elements]:
        cause = f"no engine here simulates {listing(refused)}"
        raise InputError(
            f"robot '{robot.name}'",
            cause,
            "Take that feature out of a copy of the model, or leave its joints out of the mapping.",
        )
    simulated = np.flatnonzero([name in moving for name in names])
    return JointRoles(simulated, columns[simulated], held, acting)
