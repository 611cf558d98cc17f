"""Which joints a replay simulates, which it holds still, and where."""

from dataclasses import dataclass

import numpy as np

from sysid_pipeline.actuator.controllers.law import ControlLaw
from sysid_pipeline.actuator.controllers.registry import law_for
from sysid_pipeline.actuator.transmissions.transmission import Transmission
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import COMMANDS, Recording
from sysid_pipeline.model.robot import Robot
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
    transmission: Transmission
    law: ControlLaw

    def gather(self, values: Floats, missing: float = np.nan) -> Floats:
        """(..., n) from the recording's columns (..., columns)."""
        return np.where(self.columns >= 0, values[..., self.columns], missing)

    def having(self, data: Recording, *channels: str) -> Mask:
        """(n,) the simulated joints for which any of these channels has values."""
        return (self.columns >= 0) & data.has(*channels)[self.columns]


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
    law = law_for(robot, controller, data)
    commanded = data.has(*COMMANDS) | np.isin(data.joints, law.joints)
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
    groups = robot.coupled_groups
    for _ in groups:
        moving |= {name for group in groups if moving & group for name in group}
    simulated = np.flatnonzero([name in moving for name in names])
    transmission = Transmission(robot, simulated, held)
    unknown = [coupling for coupling in transmission.couplings if not coupling.elements]
    if unknown:
        refused = [f"{coupling.description} (on {listing(coupling.joints, 3)})" for coupling in unknown]
        cause = f"no engine here simulates {listing(refused)}"
        raise InputError(
            f"robot '{robot.name}'",
            cause,
            "Take that feature out of a copy of the model, or leave its joints out of the mapping.",
        )
    pose = np.where(columns >= 0, held, np.nan)[None, simulated]
    held[simulated] = transmission.closed(pose, 0 * pose).position[0]
    return JointRoles(simulated, columns[simulated], held, transmission, law)
