"""Self-collision of the asset's own collision shapes, with meshes as their convex hulls."""

from xml.etree import ElementTree

import mujoco
import numpy as np

from sysid_pipeline.model.mjcf import build_mjcf
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.shapes import add_shape
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing

CLEARANCE = 0.005  # m
Pair = tuple[str, ...]  # of link names


class SelfCollision:
    """Neighbouring links, and those that already overlap at the pose `rest` (J,), are meant to touch.

    Links that are nearer than the clearance there may halve their distance.
    """

    def __init__(self, robot: Robot, rest: Floats) -> None:
        root, bodies = build_mjcf(robot, robot.dynamics, 0.002, {}, ())
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, encoding="unicode"))
        for link, body in zip(robot.links, bodies):
            for shape in link.shapes:
                add_shape(spec, spec.body(body.get("name")), shape).margin = CLEARANCE
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._places = [self._model.joint(name).qposadr[0] for name in robot.joint_names]
        self.has_geometry = self._model.ngeom > 1
        at_rest = self._distances(rest)
        self.ignored = sorted(pair for pair, distance in at_rest.items() if distance <= 0)
        self._least = {pair: distance / 2 if distance > 0 else -np.inf for pair, distance in at_rest.items()}

    def _distances(self, pose: Floats) -> dict[Pair, float]:
        """Between the links that are near each other, m; negative where they overlap."""
        self._data.qpos[self._places] = pose
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        found: dict[Pair, float] = {}
        for bodies, distance in zip(self._model.geom_bodyid[self._data.contact.geom], self._data.contact.dist):
            pair = tuple(sorted(self._model.body(body).name for body in bodies))
            found[pair] = min(found.get(pair, np.inf), float(distance))
        return found

    def first_contact(self, poses: Floats) -> Pair | None:
        """The names of two links that meet somewhere along poses (T, J). A pose is tested at least every 0.02 rad."""
        travelled = np.cumsum(np.abs(np.diff(poses, axis=0, prepend=poses[:1])).max(axis=1))
        for pose in poses[np.unique(travelled // 0.02, return_index=True)[1]] if self.has_geometry else ():
            for pair, distance in sorted(self._distances(pose).items()):
                if distance < min(CLEARANCE, self._least.get(pair, CLEARANCE)):
                    return pair
        return None

    def describe(self) -> str:
        """What is checked and what is not, as a phrase."""
        if not self.has_geometry:
            return "not checked, since the asset has no collision shapes"
        checked = "clear of the asset's collision shapes, but for links that share a joint"
        ignored = listing(" and ".join(pair) for pair in self.ignored)
        return f"{checked}, and for those that overlap at the centre pose: {ignored}" if ignored else checked
