"""Give every link a body to keep clear, and say where the model's own collision shapes were not enough."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.assets.visuals import Triangles, Visuals
from sysid_pipeline.model.rigid_body import link_poses, robot_size
from sysid_pipeline.model.robot import Robot, Shape
from sysid_pipeline.model.rotations import inverse, transform, z_onto
from sysid_pipeline.model.shapes import hull
from sysid_pipeline.model.touchers import FRAME_MASS, chain_ends
from sysid_pipeline.support.errors import listing

_ROD_RADIUS = 0.04  # of the robot's size


class Solids(NamedTuple):
    """A robot whose links' `shapes` include whatever stands in for those that its model lacks."""

    robot: Robot
    caveats: list[str]  # a sentence for each kind of stand-in
    incomplete: list[str]  # "LINK (MESH)", where a part has only some of its shapes, and nothing shows the others


def rod_radius(robot: Robot) -> float:
    """Of a rod that stands in for a link, in m."""
    return _ROD_RADIUS * robot_size(robot)


def solids_of(robot: Robot, visuals: Visuals) -> Solids:
    """A link that lacks collision shapes takes its visual ones. It also gets rods, whatever shapes are fixed to it.

    A part is a joint's link, with all that is fixed to it.
    """
    part_of = [tuple(robot.joints_above(index)[:1]) for index in range(len(robot.links))]
    shaped_parts = {part for part, link in zip(part_of, robot.links) if link.shapes}
    shapes = [list(link.shapes) for link in robot.links]
    by_looks, incomplete, unread = [], [], list[str]()
    for index, link in enumerate(robot.links):
        if link.shapes and not link.unread_shapes:
            continue
        looks = visuals.get(link.name, [])
        stand_ins = [shape for shape in map(_as_shape, looks) if shape is not None]
        shapes[index] += stand_ins
        if stand_ins and (not link.unread_shapes or any(shape.kind == "mesh" for shape in stand_ins)):
            by_looks.append(link.name)
        elif link.unread_shapes:
            unread += link.unread_shapes
            if part_of[index] and part_of[index] in shaped_parts:
                incomplete.append(f"{link.name} ({link.unread_shapes[0]})")
    by_rods = []
    for index, end, rod in _rods(robot):
        is_tool = part_of[end] == part_of[index] and robot.source_dynamics.mass[end] > FRAME_MASS
        spanned = [robot.links[index], robot.links[end]] if is_tool else [robot.links[index]]
        lacking = [link.name for link in spanned if not link.shapes]
        if lacking:
            shapes[index].append(rod)
            by_rods += lacking

    caveats = []
    if unread:
        caveats.append(f"These collision meshes are missing or cannot be read: {listing(dict.fromkeys(unread), 2)}.")
    if by_looks:
        caveats.append(f"Visual shapes stand in for the collision shapes of {listing(by_looks, 4)}.")
    bare = [name for name in dict.fromkeys(by_rods) if name not in by_looks]
    if bare:
        caveats.append(
            f"Rods {2000 * rod_radius(robot):.0f} mm thick stand in for {listing(bare, 4)}, which have no shapes. "
            "The real links may reach further, so leave room for that."
        )
    links = tuple(replace(link, shapes=tuple(link_shapes)) for link, link_shapes in zip(robot.links, shapes))
    return Solids(replace(robot, links=links), caveats, incomplete)


def _as_shape(visual: Shape | Triangles) -> Shape | None:
    if isinstance(visual, Shape):
        return visual
    corners = hull(visual.vertices)
    return None if corners is None else Shape("mesh", (), np.eye(4), corners)


def _rods(robot: Robot) -> Iterator[tuple[int, int, Shape]]:
    """Capsules from each joint to the next, to the chain's end, and to the centre of mass.

    Each comes with the link that carries it, and the link at which it ends.
    """
    poses, radius = link_poses(robot, np.zeros(len(robot.joints))), rod_radius(robot)
    ends = [(robot.joints_above(joint.link)[1:2], joint.link, joint.anchor) for joint in robot.joints]
    ends += [(robot.joints_above(link)[:1], link, point) for _, link, point in chain_ends(robot)]
    ends += [([index], joint.link, robot.source_dynamics.com[joint.link]) for index, joint in enumerate(robot.joints)]
    for above, link, point in ends:
        if not above:
            continue
        joint = robot.joints[above[0]]
        along = (inverse(poses[joint.link]) @ poses[link] @ [*point, 1])[:3] - joint.anchor
        length = float(np.linalg.norm(along))
        if length > 0:
            pose = transform(z_onto(along / length), joint.anchor + along / 2)
            yield joint.link, link, Shape("capsule", (radius, length / 2), pose)
