"""A free base as six more joints: slides along x, y and z, then yaw, pitch and roll. The world's z is up."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.model.dynamics import JOINT_DEFAULTS, LINK_FIELDS, Dynamics
from sysid_pipeline.model.robot import Joint, Link, Robot, Toucher
from sysid_pipeline.model.rotations import from_rpy, inverse

BASE = ("x", "y", "z", "yaw", "pitch", "roll")
BASE_JOINTS = len(BASE)


def with_base(values: np.ndarray, filler: float = 0, axis: int = -1) -> np.ndarray:
    """With six more entries at the start of an axis."""
    widths = [(0, 0)] * values.ndim
    widths[axis] = (BASE_JOINTS, 0)
    return np.pad(values, widths, constant_values=filler)


def freed_dynamics(dynamics: Dynamics, neutral: dict[str, float] | None = None) -> Dynamics:
    """For `freed`'s links and joints. `neutral` has the effects' values on the new joints, where they matter."""
    fields = {name: with_base(getattr(dynamics, name), value) for name, value in JOINT_DEFAULTS.items()}
    fields |= {name: with_base(getattr(dynamics, name), 0, -1 - axis) for axis, name in enumerate(LINK_FIELDS)}
    return Dynamics(
        **fields,
        effects={name: with_base(each, (neutral or {}).get(name, 0)) for name, each in dynamics.effects.items()},
        scene={
            name: each if name in ("surface", "controller") else with_base(each, 0, -2)
            for name, each in dynamics.scene.items()
            if name != "mount"
        },
    )


def freed_touchers(touchers: tuple[Toucher, ...]) -> tuple[Toucher, ...]:
    """On `freed`'s links."""
    return tuple(replace(each, link=each.link + BASE_JOINTS) for each in touchers)


def freed(robot: Robot, neutral: dict[str, float] | None = None) -> Robot:
    """The robot on six massless links, whose joints give the pose of its first link."""
    axes, origin = np.eye(3)[[0, 1, 2, 2, 1, 0]], inverse(robot.links[0].link_to_parent)
    links = [Link(f"sysid_base_{name}", index - 1, np.eye(4)) for index, name in enumerate(BASE)]
    joints = [Joint(link.name, index, axes[index], prismatic=index < 3) for index, link in enumerate(links)]
    for link in robot.links:
        pose = link.link_to_parent if link.parent >= 0 else origin @ link.link_to_parent
        links.append(replace(link, parent=link.parent + BASE_JOINTS, link_to_parent=pose))
    return replace(
        robot,
        links=tuple(links),
        joints=(*joints, *(replace(joint, link=joint.link + BASE_JOINTS) for joint in robot.joints)),
        dynamics=freed_dynamics(robot.dynamics, neutral),
        source_dynamics=freed_dynamics(robot.source_dynamics, neutral),
        gravity=np.array([0.0, 0.0, -np.linalg.norm(robot.gravity)]),
        touching=freed_touchers(robot.touching),
    )


def base_spin(position: np.ndarray, velocity: np.ndarray) -> np.ndarray:
    """(3,) the base's angular velocity in its own frame, from the positions and velocities of its joints."""
    (yaw, pitch, roll), (yawing, pitching, rolling) = position[3:BASE_JOINTS], velocity[3:BASE_JOINTS]
    vertical = from_rpy((roll, pitch, yaw))[2]
    return np.asarray(yawing * vertical + pitching * np.array([0, np.cos(roll), -np.sin(roll)]) + [rolling, 0, 0])
