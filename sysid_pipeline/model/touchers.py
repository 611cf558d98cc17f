"""Which parts of a robot can meet a surface, and how near they come to it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.rigid_body import link_poses, robot_size
from sysid_pipeline.model.robot import FRAME_MASS, Robot, Shape, Toucher
from sysid_pipeline.model.rotations import transform
from sysid_pipeline.model.scene import scene_value, surface_pose
from sysid_pipeline.support.arrays import Floats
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


def _sphere(centre: Floats, radius: float) -> Shape:
    return Shape("sphere", (radius,), transform(position=centre))


def touchers_of(robot: Robot, spheres: Sequence[Sphere] = ()) -> tuple[Toucher, ...]:
    """Its collision shapes, and the user's spheres or else one at the end of each chain that has no shape there."""
    touchers = [Toucher(index, shape) for index, link in enumerate(robot.links) for shape in link.shapes]
    for each in spheres:
        if each.link not in robot.link_names:
            raise unknown_name("robot.spheres", "link", each.link, robot.link_names)
        touchers.append(Toucher(robot.link_names.index(each.link), _sphere(np.array(each.position), each.radius)))
    shaped = {tuple(robot.joints_above(each.link)) for each in touchers}
    radius = _TIP_RADIUS * robot_size(robot)
    tips = {link: point for joint, link, point in chain_ends(robot) if tuple(robot.joints_above(joint)) not in shaped}
    return (*touchers, *(Toucher(link, _sphere(point, radius), True) for link, point in tips.items() if not spheres))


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
    """A capsule meets a plane with its ends and a box with its corners. As spheres, the fast engine takes them."""
    shape = toucher.shape
    if shape.kind == "capsule":
        radius, centres = shape.size[0], np.outer([1, -1], [0, 0, shape.size[1]])
    elif shape.kind == "box":
        radius = _CORNER_RADIUS
        centres = np.array(list(product((1, -1), repeat=3))) * (np.array(shape.size) - radius)
    else:
        return [toucher]
    return [replace(toucher, shape=_sphere((shape.shape_to_link @ [*each, 1])[:3], radius)) for each in centres]


def _furthest(shape: Shape, towards: Floats) -> Floats:
    """(T, 3) a shape's furthest point along unit directions (T, 3), all in its own frame."""
    if shape.vertices is not None:
        return shape.vertices[np.argmax(towards @ shape.vertices.T, axis=1)]
    size = np.array(shape.size)
    if shape.kind == "box":
        return np.sign(towards) * size
    if shape.kind == "ellipsoid":
        return towards * size**2 / np.linalg.norm(towards * size, axis=1, keepdims=True)
    outward = towards * ([1, 1, 0] if shape.kind == "cylinder" else 1)
    rounded = size[0] * outward / np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-12)
    return rounded + np.sign(towards) * [0, 0, size[1:].sum()]


def lowest_points(touchers: Sequence[Toucher], poses: Floats, up: Floats, tips: Floats) -> Floats:
    """(T, K, 3) in the world, from `link_poses`. `tips` (L, 3) shifts those that are movable."""
    points = np.zeros((len(poses), len(touchers), 3))
    for index, each in enumerate(touchers):
        pose = poses[:, each.link] @ transform(position=each.movable * tips[each.link]) @ each.shape.shape_to_link
        local = _furthest(each.shape, -up @ pose[:, :3, :3])
        points[:, index] = np.einsum("tij,tj->ti", pose[:, :3, :3], local) + pose[:, :3, 3]
    return points


def clearances(robot: Robot, touchers: Sequence[Toucher], dynamics: Dynamics, position: Floats) -> Floats:
    """(T, K) m by which each is above the surface, at joint positions (T, J)."""
    point, axes = surface_pose(robot.gravity, dynamics)
    up, tips = axes[:, 2], scene_value(dynamics, "tip")
    parts = np.array_split(position, 1 + len(position) // _INSTANTS_AT_ONCE)
    return np.vstack([(lowest_points(touchers, link_poses(robot, part), up, tips) - point) @ up for part in parts])


def can_touch(robot: Robot) -> tuple[Toucher, ...]:
    """Whatever could meet a plane."""
    whole = robot.read_touchers() if robot.read_touchers else touchers_of(robot)
    return whole if robot.scenery else tuple(part for each in whole for part in on_a_plane(each))
