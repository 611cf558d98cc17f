"""Newton-Euler inverse dynamics for many states at once: as a regressor, or as the effort of given links.

Both are read from one pass over the links' motion. Vectors are (3, N): NumPy is fastest with the states last.
"""

from typing import Any, NamedTuple

import numpy as np

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import COLUMNS, ROWS
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import skew
from sysid_pipeline.support.arrays import Floats


class RigidEffort(NamedTuple):
    """Under gravity g (3,), the joints' effort is `inertial` plus `weight` summed against g."""

    inertial: Floats  # (N, J) N m
    weight: Floats  # (3, N, J) N m for each m/s^2 of gravity along the world's axes

    def under(self, gravity: Floats) -> Floats:
        """(N, J) N m."""
        return self.inertial + np.tensordot(gravity, self.weight, 1)


class _LinkMotion(NamedTuple):
    """One link's, on the world's axes. Its pivot is its joint's anchor or, with no joint, its origin."""

    rotation: Floats  # (3, 3, N)
    anchor: Floats  # (3,) the pivot in the link's frame
    pivot: Floats
    axis: Floats  # of its joint
    spin: Floats
    spin_rate: Floats
    surge: Floats  # the pivot's acceleration

    def acceleration(self, arm: Floats) -> Floats:
        """Of the link's point that is `arm` from the pivot."""
        return self.surge + _cross(self.spin_rate, arm) + _cross(self.spin, _cross(self.spin, arm))

    def local(self, vector: Floats) -> Floats:
        """On the link's axes."""
        return np.einsum("ikn,in->kn", self.rotation, vector)


def _cross(a: Floats, b: Floats) -> Floats:
    """`np.cross` is several times slower."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def _turned(rotation: Floats, vector: Floats) -> Floats:
    """(3, N) from rotations (3, 3, N) and one vector (3,)."""
    return vector @ rotation


def _link_motions(robot: Robot, motion: Floats) -> list[_LinkMotion]:
    """From the base outwards, for position, velocity and acceleration (3, N, J)."""
    count, joint_of = motion.shape[1], robot.joint_of_link()
    states = np.ascontiguousarray(np.moveaxis(motion, 2, 0))
    still = np.zeros((3, count))
    world = _LinkMotion(np.repeat(np.eye(3)[..., None], count, axis=2), np.zeros(3), *[still] * 5)
    found: list[_LinkMotion] = []
    for index, link in enumerate(robot.links):
        parent = found[link.parent] if link.parent >= 0 else world
        joint = robot.joints[joint_of[index]] if index in joint_of else None
        turn, place = link.link_to_parent[:3, :3], link.link_to_parent[:3, 3]
        anchor = joint.anchor if joint else np.zeros(3)
        arm = _turned(parent.rotation, place + turn @ anchor - parent.anchor)
        rotation = turn.T @ parent.rotation
        axis, spin, spin_rate, sliding = still, parent.spin, parent.spin_rate, still
        if joint:
            position, speed, acceleration = states[joint_of[index]]
            axis = _turned(rotation, joint.axis)
            swept = _cross(spin, axis * speed)
            if joint.prismatic:
                arm, sliding = arm + axis * position, axis * acceleration + 2 * swept
            else:
                spin, spin_rate = spin + axis * speed, spin_rate + axis * acceleration + swept
                cross = skew(joint.axis).T
                across = cross @ rotation
                rotation = rotation + np.sin(position) * across + (1 - np.cos(position)) * (cross @ across)
        surge = parent.acceleration(arm) + sliding
        found.append(_LinkMotion(rotation, anchor, parent.pivot + arm, axis, spin, spin_rate, surge))
    return found


def regressor(robot: Robot, motion: Floats, gravity: Floats) -> Floats:
    """Y (N, J, L, 10), such that the joints' effort is Y summed against each link's `linear_parameters`.

    `motion` is position, velocity and acceleration (3, N, J). A joint's entry for a link is the power of the link's
    wrench, for a unit speed of that joint alone.
    """
    links = _link_motions(robot, motion)
    result = np.zeros((len(robot.joints), len(links), 10, motion.shape[1]))
    for index, link in enumerate(links):
        to_origin = _turned(link.rotation, -link.anchor)
        surge = link.local(link.acceleration(to_origin) - gravity[:, None])
        spin, spin_rate = link.local(link.spin), link.local(link.spin_rate)
        for above in robot.joints_above(index):
            driven, row = links[robot.joints[above].link], result[above, index]
            turning = link.local(driven.axis)
            if robot.joints[above].prismatic:
                turning, moving = 0 * turning, turning
            else:
                moving = _cross(turning, link.local(link.pivot + to_origin - driven.pivot))
            row[0] = (moving * surge).sum(axis=0)
            row[1:4] = _cross(moving, spin_rate) + _cross(spin, _cross(spin, moving)) + _cross(surge, turning)
            products = turning[:, None] * spin_rate + _cross(turning, spin)[:, None] * spin
            row[4:] = products[ROWS, COLUMNS]
            row[7:] += products[COLUMNS[3:], ROWS[3:]]
    return np.moveaxis(result, 3, 0)


def rigid_effort(robot: Robot, dynamics: Dynamics, motion: Floats) -> RigidEffort:
    """For position, velocity and acceleration (3, N, J). It sums the wrenches inwards, and so needs no regressor."""
    links, joint_of = _link_motions(robot, motion), robot.joint_of_link()
    loads: list[list[Any]] = []
    for index, link in enumerate(links):
        mass, com, inertia = dynamics.of_link(index)
        centre = _turned(link.rotation, com - link.anchor)
        force = mass * link.acceleration(centre)
        spin = link.local(link.spin)
        torque = inertia @ link.local(link.spin_rate) + _cross(spin, inertia @ spin)
        moment = np.einsum("ikn,kn->in", link.rotation, torque) + _cross(link.pivot + centre, force)
        loads.append([force, moment, mass * (link.pivot + centre), mass])
    shape = (len(robot.joints), motion.shape[1])
    inertial, weight = np.zeros(shape), np.zeros((3, *shape))
    for index, link in reversed(list(enumerate(links))):
        force, moment, first_moment, carried = loads[index]
        if index in joint_of:
            joint = joint_of[index]
            if robot.joints[joint].prismatic:
                inertial[joint], weight[:, joint] = (link.axis * force).sum(axis=0), -carried * link.axis
            else:
                inertial[joint] = (link.axis * (moment - _cross(link.pivot, force))).sum(axis=0)
                weight[:, joint] = _cross(first_moment - carried * link.pivot, link.axis)
        parent = robot.links[index].parent
        if parent >= 0:
            loads[parent] = [total + part for total, part in zip(loads[parent], loads[index])]
    return RigidEffort(inertial.T, np.swapaxes(weight, 1, 2))
