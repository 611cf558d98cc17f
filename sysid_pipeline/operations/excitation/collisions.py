"""How near a robot comes to itself and to its surroundings. Meshes count as their convex hulls."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from sysid_pipeline.actuator.transmissions.loops import ball_addresses
from sysid_pipeline.actuator.transmissions.transmission import Transmission
from sysid_pipeline.assets.mjcf.scenery import read_scenery
from sysid_pipeline.model.couplings import loop_ends
from sysid_pipeline.model.mjcf import build_mjcf
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import to_quaternion, z_onto
from sysid_pipeline.model.shapes import add_shape
from sysid_pipeline.operations.excitation.solids import rod_radius
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.errors import listing

FROM_ITSELF, FROM_SURROUNDINGS = 0.005, 0.03  # m
SURROUNDINGS = "the surroundings"
_STRIDE = 0.02  # rad between the poses that are tested
_STILL = 1e-6  # rad from one pose to the next
_GIVE = 0.002  # m nearer than at the start, for a part that rests on something there
Pair = tuple[str, ...]  # of link names, or of one and `SURROUNDINGS`
Geoms = tuple[int, int]


@dataclass(frozen=True)
class Surroundings:
    """A floor or table at a height (m) above the origin of the model's world, and an MJCF scene."""

    floor: float | None = None
    scene: Path | None = None
    up: tuple[float, ...] = (0.0, 0.0, 1.0)  # the floor's normal, along which that height is measured


class Clearance:
    """Neighbouring links, and those that already overlap at the pose `rest` (J,), are meant to touch.

    Parts that are nearer than the margin there may halve their distance. Nothing is meant to touch the surroundings,
    but for a turntable that stands on them: see `touching_at_rest`. The `following` joints, and any rods, are put
    where their loops take them.
    """

    def __init__(self, robot: Robot, rest: Floats, surroundings: Surroundings, following: Collection[str] = ()) -> None:
        self.robot, self.surroundings, self._follows = robot, surroundings, np.isin(robot.joint_names, list(following))
        self._transmission = Transmission(robot, np.arange(len(rest)), rest)
        root, bodies = build_mjcf(replace(robot, couplings=()), robot.dynamics, 0.002, {}, ())
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, encoding="unicode"))
        for link, body in zip(robot.links, bodies):
            for shape in link.shapes:
                add_shape(spec, spec.body(body.get("name")), shape).margin = FROM_ITSELF
        self._add_surroundings(spec)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._places = [self._model.joint(name).qposadr[0] for name in robot.joint_names]
        names = {self._model.body(body.get("name")).id: link.name for body, link in zip(bodies, robot.links)}
        self._owners = [names.get(body, SURROUNDINGS) for body in self._model.geom_bodyid]
        self.rest_at(rest)

    def _add_surroundings(self, spec: mujoco.MjSpec) -> None:
        if self.surroundings.floor is not None:
            up = np.array(self.surroundings.up)
            plane = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": [0, 0, 1], "quat": to_quaternion(z_onto(up))}
            spec.worldbody.add_geom(**plane, pos=self.surroundings.floor * up, margin=FROM_SURROUNDINGS)
        if self.surroundings.scene:
            scenery = read_scenery(self.surroundings.scene, self.robot)
            for geom in (each for each in scenery.geoms if each.contype or each.conaffinity):
                geom.margin, geom.contype, geom.conaffinity = FROM_SURROUNDINGS, 0, 1
            scenery.option = spec.option
            spec.attach(scenery, prefix="scene/", frame=spec.worldbody.add_frame())

    def rest_at(self, rest: Floats) -> None:
        """Take this pose (J,) for the one at which parts may be near.

        `overlapping` then has the pairs of links that overlap there, and `touching_at_rest` the links that are in the
        surroundings, for which no motion about this pose can be clear.
        """
        owners = np.array(self._owners)
        is_outside = owners == SURROUNDINGS
        self._least = np.where(is_outside[:, None] | is_outside, FROM_SURROUNDINGS, FROM_ITSELF)  # m, by pair of shapes
        overlapping, touching = set(), set()
        for ends, _ in filter(None, (loop_ends(self.robot, coupling) for coupling in self.robot.couplings)):
            if min(end.link for end in ends) >= 0:
                overlapping.add(tuple(sorted(self.robot.links[end.link].name for end in ends)))
        for geoms, distance in self._distances(self._placed(rest[None])[0]).items():
            pair = self._links(geoms)
            if distance > 0:
                if distance < self._least[geoms]:
                    self._least[geoms] = distance / 2
            elif pair[-1] != SURROUNDINGS:
                overlapping.add(pair)
            else:
                self._least[geoms] = distance - _GIVE
                # A rod that stands in for a link reaches below the joint that it starts from.
                if not (self._is_turntable(pair[0]) and -distance <= rod_radius(self.robot) + _GIVE):
                    touching.add(pair[0])
        for one, other in overlapping:
            self._least[np.ix_(owners == one, owners == other)] = -np.inf
            self._least[np.ix_(owners == other, owners == one)] = -np.inf
        self.overlapping, self.touching_at_rest = sorted(overlapping), sorted(touching)

    def _is_turntable(self, link: str) -> bool:
        """Whether every joint that moves this link turns about the vertical, so that its height never changes."""
        joints = [self.robot.joints[index] for index in self.robot.joints_above(self.robot.link_names.index(link))]
        return all(
            not joint.prismatic
            and np.allclose(np.cross(self._data.joint(joint.name).xaxis, self.surroundings.up), 0, atol=1e-3)
            for joint in joints
        )

    def _links(self, geoms: Geoms) -> Pair:
        return tuple(sorted((self._owners[geom] for geom in geoms), key=lambda name: (name == SURROUNDINGS, name)))

    def _placed(self, poses: Floats) -> Floats:
        """The model's `qpos` at each pose (T, J)."""
        qpos = np.tile(self._model.qpos0, (len(poses), 1))
        qpos[:, self._places] = poses
        if self._follows.any():
            known = np.where(self._follows, np.nan, poses)
            closed = self._transmission.closed(known, 0 * known)
            qpos[:, self._places], qpos[:, ball_addresses(self._model)[0]] = closed.position, closed.balls[..., :4]
        return qpos

    def _near(self, qpos: Floats) -> tuple[Ints, Floats]:
        """Pairs (C, 2) of shapes that are near each other, and their distances (C,) in m; negative in an overlap."""
        self._data.qpos[:] = qpos
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        return self._data.contact.geom, self._data.contact.dist

    def _distances(self, qpos: Floats) -> dict[Geoms, float]:
        """The least of `_near` for each pair."""
        found: dict[Geoms, float] = {}
        pairs, distances = self._near(qpos)
        for (one, other), distance in zip(pairs.tolist(), distances.tolist()):
            found[one, other] = min(found.get((one, other), np.inf), distance)
        return found

    def first_contact(self, poses: Floats, *, leaving: bool = False, share: float = 1.0) -> Pair | None:
        """The first of `contacts`, if there is any."""
        return next(self.contacts(poses, leaving=leaving, share=share), None)

    def contacts(self, poses: Floats, *, leaving: bool = False, share: float = 1.0) -> Iterator[Pair]:
        """Parts that come nearer than this `share` of their margin along poses (T, J), in the order in which they do.

        If `leaving`, the robot may rest on something at the first pose, and must then get no nearer to it.
        """
        least = np.where(self._least > 0, share, 1.0) * self._least
        if leaving:
            for geoms, distance in self._distances(self._placed(poses[:1])[0]).items():
                least[geoms] = min(least[geoms], distance - _GIVE)
        for qpos in self._placed(poses[_worth_testing(poses)]):
            pairs, distances = self._near(qpos)
            if len(pairs):
                for one, other in pairs[distances < least[pairs[:, 0], pairs[:, 1]]].tolist():
                    least[one, other] = -np.inf
                    yield self._links((one, other))

    def describe(self) -> str:
        """What is checked and what is not, as a phrase."""
        text = f"{1000 * FROM_ITSELF:g} mm between links that share no joint"
        if self.overlapping:
            pairs = listing(" and ".join(pair) for pair in self.overlapping)
            text += f", but for those that overlap at the start pose ({pairs})"
        return text


def _worth_testing(poses: Floats) -> Mask:
    """(T,) a pose after each stride, and those at which a joint turns back, which reach furthest."""
    steps = np.diff(poses, axis=0, prepend=poses[:1])
    strides = np.cumsum(np.abs(steps).max(axis=1)) // _STRIDE
    directions = np.where(np.abs(steps) > _STILL, np.sign(steps), 0)
    turns = ((directions != 0) & (np.diff(directions, axis=0, append=0) != 0)).any(axis=1)
    return turns | (np.diff(strides, prepend=-1) > 0)
