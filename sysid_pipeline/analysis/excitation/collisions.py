"""Self-collision of the asset's own collision shapes, with meshes as their convex hulls."""

from xml.etree import ElementTree

import mujoco
import numpy as np

from sysid_pipeline.model.arrays import Floats
from sysid_pipeline.model.mjcf import build_mjcf
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.shapes import add_shape

CLEARANCE = 0.005  # m


class SelfCollision:
    """Neighbouring links, and those that already touch at the pose `rest` (J,), are meant to touch."""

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
        self._allowed = self._touching(rest)

    def _touching(self, pose: Floats) -> set[tuple[str, ...]]:
        self._data.qpos[self._places] = pose
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        return {
            tuple(sorted(self._model.body(body).name for body in pair))
            for pair in self._model.geom_bodyid[self._data.contact.geom]
        }

    def first_contact(self, poses: Floats) -> tuple[str, ...] | None:
        """The names of two links that meet somewhere along poses (T, J). A pose is tested at least every 0.02 rad."""
        travelled = np.cumsum(np.abs(np.diff(poses, axis=0, prepend=poses[:1])).max(axis=1))
        for pose in poses[np.unique(travelled // 0.02, return_index=True)[1]] if self.has_geometry else ():
            if found := self._touching(pose) - self._allowed:
                return min(found)
        return None
