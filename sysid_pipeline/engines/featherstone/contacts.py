"""Spheres on a plane, as MuJoCo's soft contacts with an elliptic friction cone.

Let n be the normal's error in acceleration, t the five others times their frictions, and T = |t|. A contact is clear
where n + T <= 0, sticks where T <= grip n, and otherwise slides with the normal force weight (n + T) / (1 + grip).
The force is its own Jacobian times the error, so Newton's method only has to keep the last Jacobian, as `cone_*`.

Vectors here are in the surface's frame: along the normal, then the two tangents. A pair is angular, then linear.
"""

from sysid_pipeline.engines.compiled import spatial as sp
from sysid_pipeline.engines.compiled.lanes import Lanes, any_of, constant, inline, sqrt, where
from sysid_pipeline.engines.featherstone.factors import entry, solve
from sysid_pipeline.engines.featherstone.impedance import impedance_at
from sysid_pipeline.engines.featherstone.layout import Tree, Work

_TOLERANCE = 1e-5  # of the normal force


@inline
def _centre(tree: Tree, work: Work, sphere: int) -> sp.Vector:
    body = tree.sphere_body[sphere]
    return sp.add(work.origin[body], sp.rotate(work.rotation[body], work.sphere_centre[sphere]))


@inline
def _velocity_at(motion: sp.Spatial, point: sp.Vector) -> sp.Vector:
    return sp.add(motion[1], sp.cross(motion[0], point))


@inline
def _at_contact(motion: sp.Spatial, frame: sp.Matrix, point: sp.Vector) -> sp.Spatial:
    return sp.rotate(frame, motion[0]), sp.rotate(frame, _velocity_at(motion, point))


@inline
def size_contacts(tree: Tree, work: Work) -> None:
    """With the mass matrix factored at the reference pose: how each sphere's link gives under a unit force."""
    zero = constant(work.mass[0], 0.0)
    for sphere in range(tree.spheres):
        body, total = tree.sphere_body[sphere], zero
        centre = sp.add(work.origin[body], sp.rotate(work.rotation[body], work.sphere_link_com[sphere]))
        for axis in range(3):
            for joint in range(tree.size):
                work.force[joint] = work.acceleration[joint] = zero
            joint = tree.sphere_body[sphere]
            while joint >= 0:
                work.force[joint] = work.acceleration[joint] = _velocity_at(work.screw[joint], centre)[axis]
                joint = tree.parent[joint]
            solve(tree, work)
            for joint in range(tree.size):
                total += work.force[joint] * work.acceleration[joint]
        work.sphere_inverse_weight[sphere] = total / 3.0


@inline
def find_contacts(tree: Tree, work: Work) -> bool:
    """Set up the contacts, and say whether any lane has one."""
    found = False
    for sphere in range(tree.spheres):
        frame, centre = work.surface_frame[0], _centre(tree, work, sphere)
        depth = work.surface_offset[0] + tree.sphere_radius[sphere] - sp.dot(frame[0], centre)
        work.contact_weight[sphere] = constant(depth, 0.0)
        if not any_of(depth > 0.0):
            continue
        found = True
        point = sp.subtract(centre, sp.scale(frame[0], tree.sphere_radius[sphere] - 0.5 * depth))
        joint = tree.sphere_body[sphere]
        turning, moving = _at_contact(work.twist[joint], frame, point)
        while joint >= 0:
            work.contact_jacobian[sphere * tree.size + joint] = _at_contact(work.screw[joint], frame, point)
            joint = tree.parent[joint]
        spring, rate, touching, deep, width, midpoint = work.surface_softness[0]
        impedance = impedance_at(depth, touching, deep, width, midpoint)
        give = work.sphere_inverse_weight[sphere]
        work.contact_weight[sphere] = where(depth > 0.0, impedance / ((1.0 - impedance) * give), 0.0)
        work.contact_reference[sphere] = (
            sp.scale(turning, -rate),
            (spring * impedance * depth - rate * moving[0], -rate * moving[1], -rate * moving[2]),
        )
    return found


@inline
def _times_friction(work: Work, pair: sp.Spatial) -> sp.Spatial:
    """Each entry times its own friction, and the normal's times zero."""
    (angular, linear), friction, turning = pair, work.surface_friction[0], work.surface_turning[0]
    return (
        (angular[0] * turning[0], angular[1] * turning[1], angular[2] * turning[2]),
        (0.0 * friction, linear[1] * friction, linear[2] * friction),
    )


@inline
def _response(work: Work, sphere: int, error: sp.Spatial) -> sp.Spatial:
    """The moment and force for an error in acceleration, by the last Jacobian."""
    weight, direction, slip = work.contact_weight[sphere], work.cone_direction[sphere], _times_friction(work, error)
    along, across = sp.power(direction, slip), weight * work.cone_across[sphere]
    normal = weight * work.cone_normal[sphere] * (error[1][0] + along)
    pull = sp.add_spatial(sp.scale_spatial(direction, normal - across * along), sp.scale_spatial(slip, across))
    moment, force = _times_friction(work, pull)
    return moment, (normal, force[1], force[2])


@inline
def _linearise(work: Work, sphere: int, error: sp.Spatial) -> Lanes:
    """Take the Jacobian at this error, and return the lanes in which the last one gave another force."""
    slip, grip, last = _times_friction(work, error), work.surface_grip[0], work.cone_direction[sphere]
    normal, size = error[1][0], sqrt(sp.power(slip, slip) + 1e-300)
    before = _response(work, sphere, error)
    # As in a joint, a reversal passes through sticking. Newton's method would otherwise jump to and fro.
    reverses = sp.power(last, slip) < 0.0
    sticks = reverses | (size <= grip * normal)
    pressing = where(normal + size > 0.0, 1.0 / (1.0 + grip), 0.0)
    work.cone_normal[sphere] = where(sticks, 1.0, pressing)
    work.cone_across[sphere] = where(sticks, 1.0 / grip, pressing * (normal + size) / size)
    work.cone_direction[sphere] = sp.scale_spatial(slip, where(sticks | (pressing == 0.0), 0.0, 1.0 / size))
    after = _response(work, sphere, error)
    change = sp.add_spatial(after, sp.scale_spatial(before, -1.0))
    wrong = sp.power(change, change) > _TOLERANCE**2 * sp.power(after, after)
    return (wrong | reverses) & (work.contact_weight[sphere] > 0.0)


@inline
def add_contacts(tree: Tree, work: Work) -> None:
    """Add the contacts to the system in `work.factor` and `work.acceleration`."""
    for sphere in range(tree.spheres):
        joint = tree.sphere_body[sphere] if any_of(work.contact_weight[sphere] > 0.0) else -1
        while joint >= 0:
            force, above = _response(work, sphere, work.contact_jacobian[sphere * tree.size + joint]), joint
            work.acceleration[joint] += sp.power(force, work.contact_reference[sphere])
            while above >= 0:
                work.factor[entry(tree, joint, above)] += sp.power(
                    force, work.contact_jacobian[sphere * tree.size + above]
                )
                above = tree.parent[above]
            joint = tree.parent[joint]


@inline
def revise_contacts(tree: Tree, work: Work, changed: Lanes) -> Lanes:
    """Add the contacts' forces to `work.pushed`, take new Jacobians, and return the lanes that have not settled."""
    for sphere in range(tree.spheres):
        if not any_of(work.contact_weight[sphere] > 0.0):
            continue
        error, joint = work.contact_reference[sphere], tree.sphere_body[sphere]
        while joint >= 0:
            error = sp.add_spatial(
                error, sp.scale_spatial(work.contact_jacobian[sphere * tree.size + joint], -work.acceleration[joint])
            )
            joint = tree.parent[joint]
        force, joint = _response(work, sphere, error), tree.sphere_body[sphere]
        while joint >= 0:
            work.pushed[joint] += sp.power(force, work.contact_jacobian[sphere * tree.size + joint])
            joint = tree.parent[joint]
        changed = changed | _linearise(work, sphere, error)
    return changed
