"""A robot as the tree of bodies that generated code computes its weight and inertia from."""

from typing import Any

import numpy as np

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import combine, point_inertia
from sysid_pipeline.model.rigid_body import link_poses
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import transform, z_onto
from sysid_pipeline.support.arrays import Floats


def moving_bodies(robot: Robot, dynamics: Dynamics, moving: list[int], held: Floats) -> list[list[Any]]:
    """One for each moving joint, with every link that is fixed to it or is held still on it."""
    pose = held.copy()
    pose[moving] = 0.0
    link_to_world = link_poses(robot, pose)
    joints = [robot.joints[index] for index in moving]
    body_to_world = [link_to_world[joint.link] @ transform(z_onto(joint.axis), joint.anchor) for joint in joints]
    owners = np.array(
        [
            next((moving.index(above) for above in robot.joints_above(link) if above in moving), -1)
            for link in range(len(robot.links))
        ]
    )
    bodies = []
    for body, joint in enumerate(joints):
        link_to_body = np.linalg.inv(body_to_world[body]) @ link_to_world[owners == body]
        turns, places = link_to_body[:, :3, :3], link_to_body[:, :3, 3]
        mass, com, inertia = combine(
            dynamics.mass[owners == body],
            np.einsum("lij,lj->li", turns, dynamics.com[owners == body]) + places,
            turns @ dynamics.inertia[owners == body] @ np.swapaxes(turns, 1, 2),
        )
        above = robot.links[joint.link].parent
        parent = int(owners[above]) if above >= 0 else -1
        to_parent = (np.linalg.inv(body_to_world[parent]) if parent >= 0 else np.eye(4)) @ body_to_world[body]
        frame = [to_parent[:3, :3].T, to_parent[:3, 3]]
        bodies.append([parent, joint.prismatic, *frame, mass, mass * com, inertia + point_inertia(mass, com)])
    return bodies
