"""How near a robot comes to itself and to its surroundings. Meshes count as their convex hulls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from sysid_pipeline.assets.mjcf.compile import read_scenery
from sysid_pipeline.model.mjcf import build_mjcf
from sysid_pipeline.model.rigid_body import link_poses, robot_size
from sysid_pipeline.model.robot import Robot, Shape
from sysid_pipeline.model.rotations import inverse, to_quaternion, transform, z_onto
from sysid_pipeline.model.scene import upright
from sysid_pipeline.model.shapes import add_shape
from sysid_pipeline.model.touchers import chain_ends
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing

FROM_ITSELF, FROM_SURROUNDINGS = 0.005, 0.03  # m
SURROUNDINGS = "the surroundings"
_ROD_RADIUS = 0.04  # of the robot's size
_STRIDE = 0.02  # rad between the poses that are tested
_GIVE = 0.002  # m nearer than at the start, for a part that rests on something there
Pair = tuple[str, ...]  # of link names, or of one and `SURROUNDINGS`


@dataclass(frozen=True)
class Surroundings:
    """A floor or table at a height (m) in the model's world, and an MJCF scene."""

    floor: float | None = None
    scene: Path | None = None


def _rods(robot: Robot) -> Iterator[tuple[int, Shape]]:
    """For links that a joint moves and that have no shape: capsules from that joint to the next, or to the end."""
    poses, radius = link_poses(robot, np.zeros(len(robot.joints))), _ROD_RADIUS * robot_size(robot)
    shaped = {tuple(robot.joints_above(index)[:1]) for index, link in enumerate(robot.links) if link.shapes}
    ends = [(robot.joints_above(joint.link)[1:2], joint.link, joint.anchor) for joint in robot.joints]
    ends += [(robot.joints_above(link)[:1], link, point) for _, link, point in chain_ends(robot)]
    ends += [([index], each.link, robot.source_dynamics.com[each.link]) for index, each in enumerate(robot.joints)]
    for above, link, point in ends:
        if above and tuple(above) not in shaped:
            joint = robot.joints[above[0]]
            along = (inverse(poses[joint.link]) @ poses[link] @ [*point, 1])[:3] - joint.anchor
            if (length := float(np.linalg.norm(along))) > 0:
                pose = transform(z_onto(along / length), joint.anchor + along / 2)
                yield joint.link, Shape("capsule", (radius, length / 2), pose)


class Clearance:
    """Neighbouring links, and those that already overlap at the pose `rest` (J,), are meant to touch.

    Parts that are nearer than the margin there may halve their distance.
    """

    def __init__(self, robot: Robot, rest: Floats, surroundings: Surroundings) -> None:
        self.robot, self.surroundings = robot, surroundings
        root, bodies = build_mjcf(replace(robot, couplings=()), robot.dynamics, 0.002, {}, ())
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, encoding="unicode"))
        rods = list(_rods(robot))
        self.without_shapes = list(dict.fromkeys(robot.link_names[link] for link, _ in rods))
        for link, shape in [*rods, *((index, own) for index, each in enumerate(robot.links) for own in each.shapes)]:
            add_shape(spec, spec.body(bodies[link].get("name")), shape).margin = FROM_ITSELF
        self._add_surroundings(spec)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._places = [self._model.joint(name).qposadr[0] for name in robot.joint_names]
        names = {self._model.body(body.get("name")).id: link.name for body, link in zip(bodies, robot.links)}
        self._owners = [names.get(body, SURROUNDINGS) for body in self._model.geom_bodyid]
        self.rest_at(rest)

    def _add_surroundings(self, spec: mujoco.MjSpec) -> None:
        if (floor := self.surroundings.floor) is not None:
            level = upright(self.robot.gravity)
            plane = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": [0, 0, 1], "quat": to_quaternion(level)}
            spec.worldbody.add_geom(**plane, pos=floor * level[:, 2], margin=FROM_SURROUNDINGS)
        if self.surroundings.scene:
            scenery = read_scenery(self.surroundings.scene, self.robot.link_names)
            for geom in (each for each in scenery.geoms if each.contype or each.conaffinity):
                geom.margin, geom.contype, geom.conaffinity = FROM_SURROUNDINGS, 0, 1
            scenery.option = spec.option
            spec.attach(scenery, prefix="scene/", frame=spec.worldbody.add_frame())

    def rest_at(self, rest: Floats) -> None:
        """Take this pose (J,) for the one at which parts may be near."""
        at_rest = {pair: distance for pair, distance in self._distances(rest).items() if distance < _margin(pair)}
        self.overlapping = sorted(pair for pair, distance in at_rest.items() if distance <= 0)
        self._least = {pair: distance / 2 if distance > 0 else -np.inf for pair, distance in at_rest.items()}

    @property
    def touching_at_rest(self) -> list[str]:
        """The links that meet the surroundings at the rest pose, and could be lifted clear."""
        links = [pair[0] for pair in self.overlapping if pair[-1] == SURROUNDINGS]
        return [name for name in links if len(self.robot.joints_above(self.robot.link_names.index(name))) > 1]

    def _distances(self, pose: Floats) -> dict[Pair, float]:
        """Between the parts that are near each other, m; negative where they overlap."""
        self._data.qpos[self._places] = pose
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        found: dict[Pair, float] = {}
        if self._data.ncon:
            for geoms, distance in zip(self._data.contact.geom.tolist(), self._data.contact.dist.tolist()):
                pair = tuple(
                    sorted((self._owners[each] for each in geoms), key=lambda name: (name == SURROUNDINGS, name))
                )
                found[pair] = min(found.get(pair, np.inf), distance)
        return found

    def first_contact(self, poses: Floats, *, leaving: bool = False) -> Pair | None:
        """Two parts that come too near somewhere along poses (T, J).

        If `leaving`, the robot may rest on something at the first pose, and must then get no nearer to it.
        """
        least = dict(self._least)
        for pair, distance in self._distances(poses[0]).items() if leaving else ():
            least[pair] = min(least.get(pair, _margin(pair)), distance - _GIVE)
        travelled = np.cumsum(np.abs(np.diff(poses, axis=0, prepend=poses[:1])).max(axis=1))
        for pose in poses[np.unique(travelled // _STRIDE, return_index=True)[1]]:
            for pair, distance in sorted(self._distances(pose).items()):
                if distance < least.get(pair, _margin(pair)):
                    return pair
        return None

    def describe(self) -> str:
        """What is checked and what is not, as a phrase."""
        text = f"{1000 * FROM_ITSELF:g} mm between links that share no joint"
        if overlapping := listing(" and ".join(pair) for pair in self.overlapping):
            text += f", but for those that overlap at the start pose ({overlapping})"
        if self.without_shapes:
            text += (
                f". The model has no collision shapes for {listing(self.without_shapes, 4)}, so rods of "
                f"{2000 * _ROD_RADIUS * robot_size(self.robot):.0f} mm stand in for them"
            )
        return text


def _margin(pair: Pair) -> float:
    return FROM_SURROUNDINGS if pair[-1] == SURROUNDINGS else FROM_ITSELF
