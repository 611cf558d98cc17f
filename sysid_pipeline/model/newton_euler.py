"""Rigid-body effort for many states at once, with the links' inertia and their weight kept apart."""

from typing import Any, NamedTuple

import numpy as np

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats


class RigidEffort(NamedTuple):
    """Under gravity g (3,), the joints' effort is `inertial` plus `weight` summed against g."""

    inertial: Floats  # (N, J) N m
    weight: Floats  # (3, N, J) N m for each m/s^2 of gravity along the world's axes

    def under(self, gravity: Floats) -> Floats:
        """(N, J) N m."""
        return self.inertial + np.tensordot(gravity, self.weight, 1)


def _cross(a: Floats, b: Floats) -> Floats:
    """Of vectors (3, N). `np.cross` is several times slower."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def _turned(rotation: Floats, vector: Floats) -> Floats:
    """(3, N) from rotations (3, 3, N) and one vector (3,)."""
    return rotation[:, 0] * vector[0] + rotation[:, 1] * vector[1] + rotation[:, 2] * vector[2]


def rigid_effort(robot: Robot, dynamics: Dynamics, motion: Floats) -> RigidEffort:
    """For position, velocity and acceleration (3, N, J), by recursive Newton-Euler in the world's frame."""
    count, joint_of = motion.shape[1], robot.joint_of_link()
    position, velocity, acceleration = np.ascontiguousarray(np.swapaxes(motion, 1, 2))
    still = np.zeros((3, count))
    world = np.broadcast_to(np.eye(3)[..., None], (3, 3, count)), still, still, still, still
    frames: list[tuple[Floats, ...]] = []
    loads: list[list[Any]] = []
    axes = {}
    for index, link in enumerate(robot.links):
        # `surge` is the acceleration of the point `origin`, which is fixed in the link.
        rotation, origin, spin, spin_rate, surge = frames[link.parent] if link.parent >= 0 else world
        joint = robot.joints[joint_of[index]] if index in joint_of else None
        turn, place = link.link_to_parent[:3, :3], link.link_to_parent[:3, 3]
        anchor = joint.anchor if joint else np.zeros(3)
        above = robot.joints[joint_of[link.parent]].anchor if link.parent in joint_of else np.zeros(3)
        arm = _turned(rotation, place + turn @ anchor - above)
        rotation = np.stack([_turned(rotation, column) for column in turn.T], axis=1)
        if joint:
            q, rate, change = (each[joint_of[index]] for each in (position, velocity, acceleration))
            axis = _turned(rotation, joint.axis)
            arm = arm + axis * q if joint.prismatic else arm
        origin, surge = origin + arm, surge + _cross(spin_rate, arm) + _cross(spin, _cross(spin, arm))
        if joint and joint.prismatic:
            surge = surge + axis * change + 2 * _cross(spin, axis * rate)
        elif joint:
            spin, spin_rate = spin + axis * rate, spin_rate + axis * change + _cross(spin, axis * rate)
            sine, cosine = np.sin(q), np.cos(q)
            columns = (
                cosine * rotation[:, k] + sine * _cross(axis, rotation[:, k]) + (1 - cosine) * joint.axis[k] * axis
                for k in range(3)
            )
            rotation = np.stack(list(columns), axis=1)
        if joint:
            axes[index] = axis
        frames.append((rotation, origin, spin, spin_rate, surge))
        mass, com, inertia = dynamics.of_link(index)
        centre = _turned(rotation, com - anchor)
        force = mass * (surge + _cross(spin_rate, centre) + _cross(spin, _cross(spin, centre)))
        local_spin, local_rate = (np.einsum("ikn,in->kn", rotation, each) for each in (spin, spin_rate))
        torque = inertia @ local_rate + _cross(local_spin, inertia @ local_spin)
        moment = np.einsum("ikn,kn->in", rotation, torque) + _cross(origin + centre, force)
        loads.append([force, moment, mass * (origin + centre), mass])
    inertial, weight = np.zeros((len(robot.joints), count)), np.zeros((3, len(robot.joints), count))
    for index, link in reversed(list(enumerate(robot.links))):
        force, moment, first_moment, carried = loads[index]
        if index in joint_of:
            own, axis, origin = joint_of[index], axes[index], frames[index][1]
            if robot.joints[own].prismatic:
                inertial[own], weight[:, own] = (axis * force).sum(axis=0), -carried * axis
            else:
                inertial[own] = (axis * (moment - _cross(origin, force))).sum(axis=0)
                weight[:, own] = _cross(first_moment - carried * origin, axis)
        if link.parent >= 0:
            loads[link.parent] = [total + part for total, part in zip(loads[link.parent], loads[index])]
    return RigidEffort(inertial.T, np.swapaxes(weight, 1, 2))
