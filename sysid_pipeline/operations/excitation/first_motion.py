"""What a design needs that a first log would have given: drive gains, a start pose, and a motion to size things by."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.couplings import loop_ends
from sysid_pipeline.model.motions import Envelope, random_multisine, scaled, tones
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.rigid_body import gravity_effort, mass_matrix
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.operations.excitation.collisions import Clearance, Surroundings
from sysid_pipeline.support.arrays import Floats

RATE = 50.0  # Hz, which every servo bus can keep up
_BANDWIDTH, _DAMPING_RATIO, _SAG = 20.0, 0.5, 0.05  # of a servo whose gains are not given: rad/s, a ratio, and rad
_POSES, _PROBES = 40, 30


def free_joints(robot: Robot) -> list[int]:
    """Those that can be commanded on their own: not a finger that another follows, nor a tiny play.

    Of a linkage, those are the joints that the model gives a servo.
    """
    servos = set(np.array(robot.joint_names)[robot.dynamics.stiffness > 0])
    coupled = set()
    for coupling in robot.couplings:
        coupled |= set(coupling.joints) - (servos if loop_ends(robot, coupling) else set())
    travel = robot.dynamics.upper - robot.dynamics.lower
    return [
        index
        for index, joint in enumerate(robot.joints)
        if joint.name not in coupled and travel[index] > (0.01 if joint.prismatic else 0.1)
    ]


def middle_pose(robot: Robot) -> Floats:
    """(J,) the middle of each range, or zero where that is a whole turn or more."""
    lower, upper = (np.clip(each, -1e3, 1e3) for each in (robot.dynamics.lower, robot.dynamics.upper))
    return np.where(upper - lower < 2 * np.pi, (lower + upper) / 2, np.clip(0.0, lower + 1, upper - 1))


def with_usual_gains(robot: Robot, joints: list[int], pose: Floats) -> tuple[Robot, list[str]]:
    """The robot with a servo on each of these joints that has none, and their names."""
    values = robot.dynamics
    lacking = np.isin(np.arange(len(pose)), joints) & (values.stiffness == 0)
    inertia = np.diag(mass_matrix(robot, values, pose))
    load = np.abs(gravity_effort(robot, values, pose[None])[0]) + values.friction
    stiffness = np.maximum(inertia * _BANDWIDTH**2, load / _SAG)
    values = values.with_values(
        stiffness=np.where(lacking, stiffness, values.stiffness),
        damping=np.where(lacking, 2 * _DAMPING_RATIO * np.sqrt(stiffness * inertia), values.damping),
    )
    return replace(robot, dynamics=values), np.array(robot.joint_names)[lacking].tolist()


def start_pose(robot: Robot, joints: list[int], reach: Floats, surroundings: Surroundings) -> Floats:
    """(J,) a pose near the middle of the ranges, around which there is room to move these joints by `reach` (n,)."""
    random, middle = np.random.default_rng(0), middle_pose(robot)
    clearance = Clearance(robot, middle, surroundings)
    play = np.minimum((robot.dynamics.upper - robot.dynamics.lower)[joints] / 2, np.pi)
    shifts, probes = np.zeros((_POSES, len(middle))), np.zeros((_PROBES, len(middle)))
    shifts[1:, joints] = random.uniform(-0.5, 0.5, (_POSES - 1, len(joints))) * play
    probes[:, joints] = random.uniform(-1, 1, (_PROBES, len(joints))) * np.minimum(reach, play / 2)
    meant_to_touch = set(clearance.overlapping)

    def worth(shift: Floats) -> float:
        clearance.rest_at(middle + shift)
        if clearance.touching_at_rest or set(clearance.overlapping) - meant_to_touch:
            return -np.inf
        clear = np.mean([clearance.first_contact((middle + shift + probe)[None]) is None for probe in probes])
        return float(clear - np.sqrt(np.mean((shift[joints] / play) ** 2)))

    return middle + max(shifts, key=worth)


def dataset_without_logs(robot: Robot, joints: list[int], pose: Floats, limits: Envelope) -> Dataset:
    """With one made-up training chunk of positions and commands, in which the other joints stay at `pose` (J,)."""
    time, names = np.arange(round(8 * RATE)) / RATE, robot.joint_names
    shape = random_multisine(time, tones(time[-1], 2.0, len(joints)), np.random.default_rng(0))
    signal = Signal(time, limits.centre + scaled(time, shape, limits))
    data = Recording("planned", tuple(names[each] for each in joints), {"position": signal, "position_command": signal})
    held = {name: float(pose[index]) for index, name in enumerate(names) if index not in joints}
    return Dataset(robot, [Chunk("planned", "train", data)], Controller(hold=held), SimulationSettings())
