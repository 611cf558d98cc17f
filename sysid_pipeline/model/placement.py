"""Where a joint sits on its parent link: six small motions from where the model has it.

The last of them is along the joint's own axis, and is its zero: true position = reading + zero.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sysid_pipeline.model.rigid_body import joint_motion
from sysid_pipeline.model.robot import Joint, Robot
from sysid_pipeline.support.arrays import Floats

PLACEMENT, ZERO = "placement", "zero"


def placement_motions(joint: Joint) -> dict[str, Joint]:
    """By component, in the order in which they act. Each is described as a joint, in the frame of the joint's link."""
    along_axes = dict(zip("xyz", np.eye(3)))
    across = {}
    for index in sorted(np.argsort(np.abs(joint.axis), kind="stable")[:2]):
        direction = np.eye(3)[index] - joint.axis[index] * joint.axis
        across["xyz"[index]] = direction / np.linalg.norm(direction)
    shifts, tilts = (across, along_axes) if joint.prismatic else (along_axes, across)
    motions = {name: replace(joint, axis=axis, prismatic=True) for name, axis in shifts.items()}
    motions |= {f"tilt_{name}": replace(joint, axis=axis, prismatic=False) for name, axis in tilts.items()}
    return motions | {ZERO: joint}


def with_placements(robot: Robot, values: Mapping[str, float]) -> Robot:
    """The robot with its joints moved by `placement.JOINT.COMPONENT`, in m and rad. Other names are ignored."""
    links = list(robot.links)
    for joint in robot.joints:
        for component, motion in placement_motions(joint).items():
            amount = values.get(f"{PLACEMENT}.{joint.name}.{component}")
            if amount:
                link = links[joint.link]
                links[joint.link] = replace(link, link_to_parent=link.link_to_parent @ joint_motion(motion, amount))
    return replace(robot, links=tuple(links))


def moved_links(before: Robot, after: Robot) -> dict[int, Floats]:
    """For each link that sits elsewhere on its parent, the transform (4, 4) from its new frame to its old one."""
    return {
        index: np.linalg.inv(old.link_to_parent) @ new.link_to_parent
        for index, (old, new) in enumerate(zip(before.links, after.links))
        if not np.allclose(old.link_to_parent, new.link_to_parent, rtol=0.0, atol=1e-9)
    }
