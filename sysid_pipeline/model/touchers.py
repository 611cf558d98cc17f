"""Which parts of a robot can meet a surface, and how near they come to it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.outlines import furthest_points, sphere_at, stand_in_spheres
from sysid_pipeline.model.rigid_body import link_poses, robot_size
from sysid_pipeline.model.robot import FRAME_MASS, Robot, Toucher
from sysid_pipeline.model.scene import scene_value, surface_pose
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import unknown_name
from sysid_pipeline.support.settings import Settings

# Shares of the robot's size.
_TIP_RADIUS = 0.01
NEAR = 0.06  # a real robot's links and gears give by up to this under a load, unseen by its encoders
_FAR_ENOUGH = 0.7  # of a chain's guessed length, for a point that the model marks to be its end
_CORNER_RADIUS = 1e-4  # m
_INSTANTS_AT_ONCE = 2048


class Sphere(Settings):
    """One entry of `robot.spheres`."""

    link: str
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)  # m, in the link's frame
    radius: Annotated[float, Field(gt=0)]


def touchers_of(robot: Robot, spheres: Sequence[Sphere] = ()) -> tuple[Toucher, ...]:
    """Its collision shapes, and the user's spheres or else one at the end of each chain that has no shape there."""
    touchers = [Toucher(index, shape) for index, link in enumerate(robot.links) for shape in link.shapes]
    for each in spheres:
        if each.link not in robot.link_names:
            raise unknown_name("robot.spheres", "link", each.link, robot.link_names)
        touchers.append(Toucher(robot.link_names.index(each.link), sphere_at(np.array(each.position), each.radius)))
    shaped = {tuple(robot.joints_above(each.link)) for each in touchers}
    radius = _TIP_RADIUS * robot_size(robot)
    tips = {link: point for joint, link, point in chain_ends(robot) if tuple(robot.joints_above(joint)) not in shaped}
    return (*touchers, *(Toucher(link, sphere_at(point, radius), True) for link, point in tips.items() if not spheres))


def chain_ends(robot: Robot) -> Iterator[tuple[int, int, Floats]]:
    """For each chain: the link of its last joint, and the link and point (3,) at which it ends.

    That is a site or frame of the model, if the last two joints carry one that is far enough out. Otherwise it is as
    far beyond the centre of mass as that is from the joint.
    """
    poses, source = link_poses(robot, np.zeros(len(robot.joints))), robot.source_dynamics
    above = [robot.joints_above(link) for link in range(len(robot.links))]
    for last in sorted(set(range(len(robot.joints))) - {joint for joints in above for joint in joints[1:]}):
        joint = robot.joints[last]
        chain = above[joint.link][:2]
        carried = [link for link, joints in enumerate(above) if joints[:1] and joints[0] in chain]
        marked = [(link, site) for link in carried for site in robot.links[link].sites]
        marked += [(link, np.zeros(3)) for link in carried if above[link][0] == last and link != joint.link]
        inner = robot.joints[chain[-1]]
        root = poses[inner.link] @ [*inner.anchor, 1]
        guess = (joint.link, 2 * source.com[joint.link] - joint.anchor)
        reach = [np.linalg.norm(poses[link] @ [*point, 1] - root) for link, point in (*marked, guess)]
        reach[-1] *= _FAR_ENOUGH
        link, point = (*marked, guess)[int(np.argmax(reach))]
        if source.mass[link] > FRAME_MASS and not point.any():  # a tool, not a frame
            point = 2 * source.com[link]
        yield joint.link, link, point


def on_a_plane(toucher: Toucher) -> list[Toucher]:
    """A capsule meets a plane with its ends and a box with its corners. Spheres there are exactly the same."""
    shape = toucher.shape
    if shape.kind == "capsule":
        radius, centres = shape.size[0], np.outer([1, -1], [0, 0, shape.size[1]])
    elif shape.kind == "box":
        radius = _CORNER_RADIUS
        centres = np.array(list(product((1, -1), repeat=3))) * (np.array(shape.size) - radius)
    else:
        return [toucher]
    return [replace(toucher, shape=sphere_at((shape.shape_to_link @ [*each, 1])[:3], radius)) for each in centres]


def lowest_points(touchers: Sequence[Toucher], poses: Floats, up: Floats, tips: Floats) -> Floats:
    """(T, K, 3) in the frame of `link_poses`, in which `up` is (3,) or (T, 3). `tips` (L, 3) shifts the movable."""
    points, up = np.zeros((len(poses), len(touchers), 3)), np.broadcast_to(up, (len(poses), 3))
    by_link: dict[int, list[int]] = {}
    for index, toucher in enumerate(touchers):
        by_link.setdefault(toucher.link, []).append(index)
    for link, places in by_link.items():
        rotation, local = poses[:, link, :3, :3], np.empty((len(poses), len(places), 3))
        down = -np.einsum("ti,tij->tj", up, rotation)
        for column, place in enumerate(places):
            local[:, column] = furthest_points(touchers[place].shape, down) + touchers[place].movable * tips[link]
        points[:, places] = local @ np.swapaxes(rotation, 1, 2) + poses[:, link, None, :3, 3]
    return points


def clearances(robot: Robot, touchers: Sequence[Toucher], dynamics: Dynamics, position: Floats) -> Floats:
    """(T, K) m by which each is above the surface, at joint positions (T, J)."""
    point, axes = surface_pose(robot.gravity, dynamics)
    up, tips = axes[:, 2], scene_value(dynamics, "tip")
    parts = np.array_split(position, 1 + len(position) // _INSTANTS_AT_ONCE)
    return np.vstack([(lowest_points(touchers, link_poses(robot, part), up, tips) - point) @ up for part in parts])


def near_a_plane(touchers: Sequence[Toucher], is_near: Mask, down: Floats) -> tuple[Toucher, ...]:
    """Those that are near at some instant (T, K), with their stand-ins. `down` (T, L, 3) is in each link's frame."""
    found = []
    for toucher, instants in zip(touchers, is_near.T):
        if instants.any() and toucher.shape.kind == "sphere":
            found.append(toucher)
        elif instants.any():
            found.append(replace(toucher, stand_ins=stand_in_spheres(toucher.shape, down[instants, toucher.link])))
    return tuple(found)


def as_spheres(touchers: Sequence[Toucher]) -> list[Toucher]:
    """With the stand-ins in place of their shapes."""
    return [
        Toucher(toucher.link, shape, toucher.movable)
        for toucher in touchers
        for shape in toucher.stand_ins or [toucher.shape]
    ]


def can_touch(robot: Robot) -> tuple[Toucher, ...]:
    """Whatever could meet a plane."""
    whole = robot.read_touchers() if robot.read_touchers else touchers_of(robot)
    return whole if robot.scenery else tuple(part for each in whole for part in on_a_plane(each))
