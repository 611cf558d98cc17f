"""How far a convex shape reaches in each direction, and a few spheres that reach as far.

That reach is all that a plane meets of a shape, so the fast engine needs no other contact than a sphere's.
"""

from functools import cache

import numpy as np

from sysid_pipeline.model.robot import Shape
from sysid_pipeline.model.rotations import transform
from sysid_pipeline.model.smoothing import spread_over
from sysid_pipeline.support.arrays import Floats

_DIRECTIONS = 2000  # all round, about 0.08 rad apart
_BEYOND = 0.25  # rad from any direction in the log, to which a replay or a tilted surface may turn a shape
_MOST_SEEN, _MOST_TRIED = 200, 200  # directions
_MOST_SPHERES = 8  # as many as a box has corners
_CLOSE = 2e-4  # m, about how far a stiff contact sinks in


def sphere_at(centre: Floats, radius: float) -> Shape:
    """In a link's frame."""
    return Shape("sphere", (radius,), transform(position=centre))


def furthest_points(shape: Shape, towards: Floats) -> Floats:
    """(T, 3) a shape's furthest point along unit directions (T, 3), all in its link's frame."""
    rotation, origin = shape.shape_to_link[:3, :3], shape.shape_to_link[:3, 3]
    if shape.kind == "sphere":
        return origin + shape.size[0] * towards
    return origin + _furthest_in_its_frame(shape, towards @ rotation) @ rotation.T


def _furthest_in_its_frame(shape: Shape, towards: Floats) -> Floats:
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


@cache
def _all_round() -> Floats:
    """(_DIRECTIONS, 3) unit vectors, evenly spread along a spiral."""
    heights = 1 - (2 * np.arange(_DIRECTIONS) + 1) / _DIRECTIONS
    turns = np.pi * (3 - np.sqrt(5)) * np.arange(_DIRECTIONS)
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])


def stand_in_spheres(shape: Shape, seen: Floats) -> tuple[Shape, ...]:
    """Spheres that meet a plane where the shape does, if it faces that plane in or near the directions `seen` (T, 3).

    Each touches that side of the shape from within, so a ball gets one, and a flat sole gets its corners. They are
    chosen one at a time, each to close the most of the gap that is left.
    """
    seen = spread_over(seen, _MOST_SEEN)
    nearby = _all_round()[(_all_round() @ seen.T).max(axis=1) > np.cos(_BEYOND)]
    directions = np.vstack([seen, nearby])
    reach = np.einsum("ti,ti->t", furthest_points(shape, directions), directions)

    normals = spread_over(nearby, _MOST_TRIED)
    points = furthest_points(shape, normals)
    # The largest sphere that touches at such a point, and nowhere reaches much beyond the shape.
    spare, bend = reach + _CLOSE - points @ directions.T, 1 - normals @ directions.T
    radii = (spare / np.maximum(bend, 1e-12)).min(axis=1)
    gaps = np.maximum(spare - _CLOSE - radii[:, None] * bend, 0.0)

    chosen, left = list[int](), np.full(len(directions), np.inf)
    while len(chosen) < _MOST_SPHERES and left.max() > 2 * _CLOSE:
        chosen.append(int(np.argmin(np.minimum(gaps, left).sum(axis=1))))
        left = np.minimum(gaps[chosen[-1]], left)
    return tuple(sphere_at(points[row] - radii[row] * normals[row], float(radii[row])) for row in dict.fromkeys(chosen))
