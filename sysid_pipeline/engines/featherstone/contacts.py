"""Spheres on a plane, as MuJoCo's soft contacts with a pyramidal friction cone.

Each of the pyramid's four edges, normal +- friction * tangent, is a constraint that only pushes. Vectors here are in
the surface's frame: along the normal, then the two tangents.
"""

from sysid_pipeline.engines.compiled.lanes import Lanes, any_of, constant, inline, where
from sysid_pipeline.engines.featherstone import spatial as sp
from sysid_pipeline.engines.featherstone.impedance import impedance_at
from sysid_pipeline.engines.featherstone.layout import EDGES, Tree, Work
from sysid_pipeline.engines.featherstone.rigid_tree import solve


@inline
def _centre(tree: Tree, work: Work, sphere: int) -> sp.Vector:
    body = tree.sphere_body[sphere]
    return sp.add(work.origin[body], sp.rotate(work.rotation[body], work.sphere_centre[sphere]))


@inline
def _velocity_at(motion: sp.Spatial, point: sp.Vector) -> sp.Vector:
    return sp.add(motion[1], sp.cross(motion[0], point))


@inline
def size_contacts(tree: Tree, work: Work) -> None:
    """With the mass matrix factored at the reference pose: each centre's mean acceleration under a unit force."""
    zero = constant(work.mass[0], 0.0)
    for sphere in range(tree.spheres):
        centre, total = _centre(tree, work, sphere), zero
        for axis in range(3):
            for joint in range(tree.size):
                work.force[joint] = work.acceleration[joint] = zero
            joint = tree.sphere_body[sphere]
            while joint >= 0:
                work.force[joint] = work.acceleration[joint] = _velocity_at(work.screw[joint], centre)[axis]
                joint = tree.parent[joint]
            solve(tree, work, work.acceleration)
            for joint in range(tree.size):
                total += work.force[joint] * work.acceleration[joint]
        work.sphere_inverse_weight[sphere] = total / 3.0


@inline
def find_contacts(tree: Tree, work: Work) -> bool:
    """Set up the contacts, and say whether any lane has one."""
    found = False
    for sphere in range(tree.spheres):
        frame, friction, centre = work.surface_frame[0], work.surface_friction[0], _centre(tree, work, sphere)
        depth = work.surface_offset[0] + tree.sphere_radius[sphere] - sp.dot(frame[0], centre)
        work.contact_weight[sphere] = constant(depth, 0.0)
        if not any_of(depth > 0.0):
            continue
        found = True
        point = sp.subtract(centre, sp.scale(frame[0], tree.sphere_radius[sphere] - 0.5 * depth))
        joint = tree.sphere_body[sphere]
        moving = sp.rotate(frame, _velocity_at(work.twist[joint], point))
        while joint >= 0:
            work.contact_jacobian[sphere * tree.size + joint] = sp.rotate(frame, _velocity_at(work.screw[joint], point))
            joint = tree.parent[joint]
        spring, rate, touching, deep, width, midpoint = work.surface_softness[0]
        impedance = impedance_at(depth, touching, deep, width, midpoint)
        give = 2.0 * friction * friction * (1.0 + friction * friction) * work.sphere_inverse_weight[sphere]
        work.contact_weight[sphere] = where(depth > 0.0, impedance / ((1.0 - impedance) * give), 0.0)
        work.contact_reference[sphere] = (
            spring * impedance * depth - rate * moving[0],
            -rate * moving[1],
            -rate * moving[2],
        )
    return found


@inline
def _response(work: Work, sphere: int, error: sp.Vector) -> sp.Vector:
    """The force that the active edges give for an error in acceleration."""
    friction, weight, active = work.surface_friction[0], work.contact_weight[sphere], work.edge_active
    first = active[sphere * EDGES] * (error[0] + friction * error[1])
    second = active[sphere * EDGES + 1] * (error[0] - friction * error[1])
    third = active[sphere * EDGES + 2] * (error[0] + friction * error[2])
    fourth = active[sphere * EDGES + 3] * (error[0] - friction * error[2])
    return sp.scale((first + second + third + fourth, friction * (first - second), friction * (third - fourth)), weight)


@inline
def add_contacts(tree: Tree, work: Work) -> None:
    """Add the active edges to the system in `work.factor` and `work.acceleration`."""
    for sphere in range(tree.spheres):
        joint = tree.sphere_body[sphere] if any_of(work.contact_weight[sphere] > 0.0) else -1
        while joint >= 0:
            force, above = _response(work, sphere, work.contact_jacobian[sphere * tree.size + joint]), joint
            work.acceleration[joint] += sp.dot(force, work.contact_reference[sphere])
            while above >= 0:
                work.factor[joint * tree.size + above] += sp.dot(
                    force, work.contact_jacobian[sphere * tree.size + above]
                )
                above = tree.parent[above]
            joint = tree.parent[joint]


@inline
def revise_contacts(tree: Tree, work: Work, changed: Lanes, bold: bool) -> Lanes:
    """Add the contacts' forces to `work.pushed`, correct the guesses, and return the lanes with any."""
    for sphere in range(tree.spheres):
        weight, friction = work.contact_weight[sphere], work.surface_friction[0]
        if not any_of(weight > 0.0):
            continue
        error, joint = work.contact_reference[sphere], tree.sphere_body[sphere]
        while joint >= 0:
            error = sp.subtract(
                error, sp.scale(work.contact_jacobian[sphere * tree.size + joint], work.acceleration[joint])
            )
            joint = tree.parent[joint]
        force, joint = _response(work, sphere, error), tree.sphere_body[sphere]
        while joint >= 0:
            work.pushed[joint] += sp.dot(force, work.contact_jacobian[sphere * tree.size + joint])
            joint = tree.parent[joint]
        for edge in range(EDGES):
            sideways = friction * error[1 + edge // 2] * (1.0 - 2.0 * (edge % 2))
            guess = work.edge_active[sphere * EDGES + edge]
            active = where(error[0] + sideways > 0.0, 1.0, constant(weight, 0.0))
            wrong = (active != guess) & (weight > 0.0) & ~((weight < 0.0) if bold else changed)
            work.edge_active[sphere * EDGES + edge] = where(wrong, active, guess)
            changed = changed | wrong
    return changed
