"""A robot as the 3D view draws it."""

import numpy as np

from sysid_pipeline.assets.visuals import Triangles, Visuals
from sysid_pipeline.model.robot import Robot, Shape
from sysid_pipeline.model.scene import surface_pose
from sysid_pipeline.report.series import packed
from sysid_pipeline.support.arrays import Floats, Json

_LEAST_FACES = 24  # of one mesh


def _part(part: Shape | Triangles, share: float) -> Json:
    if isinstance(part, Shape):
        return {"kind": part.kind, "size": part.size, "pose": part.shape_to_link.ravel()}
    mesh = part.coarser(max(int(share * len(part.faces)), _LEAST_FACES))
    return {"kind": "mesh", "vertices": packed(mesh.vertices), "faces": packed(mesh.faces, "<u4")}


def surface_of(robot: Robot, gravity: Floats) -> Json:
    """A point (m) and the normal of the surface that was fitted, or else of the ground."""
    point, axes = surface_pose(gravity, robot.dynamics)
    return {"point": point, "normal": axes[:, 2]}


def scene_of(robot: Robot, visuals: Visuals, most_faces: int) -> Json:
    """Links come parents first, each with its pose as 16 numbers by rows. One with no `parts` is drawn as a rod."""
    faces = sum(len(part.faces) for parts in visuals.values() for part in parts if isinstance(part, Triangles))
    values, weight = robot.dynamics, np.linalg.norm(robot.gravity)
    joints = {
        joint.link: {
            "name": joint.name,
            "axis": joint.axis,
            "anchor": joint.anchor,
            "prismatic": joint.prismatic,
            "rest": np.clip(joint.reference, values.lower[index], values.upper[index]),
        }
        for index, joint in enumerate(robot.joints)
    }
    return {
        "up": -robot.gravity / weight if weight else [0, 0, 1],
        "links": [
            {
                "name": link.name,
                "parent": link.parent,
                "pose": link.link_to_parent.ravel(),
                "centre": robot.source_dynamics.com[index],
                "joint": joints.get(index),
                "parts": [_part(part, most_faces / max(faces, 1)) for part in visuals.get(link.name, ())],
            }
            for index, link in enumerate(robot.links)
        ],
    }
