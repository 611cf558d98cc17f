"""Cartesian impedance: a spring and a damper on the tool, and weaker ones on the joints.

    effort = J^T (stiffness e - damping J v) + joint_stiffness (rest - q) - joint_damping v

With pose targets, e is the tool's error. With joint targets q*, as DROID sends them, e = J (q* - q) and rest = q*.
`engines.compiled.task_space` computes it.
"""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.actuator.controllers.law import ControlLaw, Impedance, LawValue
from sysid_pipeline.actuator.controllers.tool import Tool, likeliest_link
from sysid_pipeline.actuator.effect import Range
from sysid_pipeline.model.controller import Cartesian
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.rigid_body import robot_size
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.rotations import from_rpy, transform
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import set_config
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.findings import Finding

_KEY = "robot.controller.cartesian"
_AXES = ("x", "y", "z", "rx", "ry", "rz")
_OF_JOINTS = ("joint_stiffness", "joint_damping", "rest")
# Where a fit starts: the arm's own weight stretches the spring by a fifth of its size, a turn counts at that same
# distance, and the damping is that of a 50 ms lag. For a Panda that is about what DROID publishes: 750, 15, 37 and 2.
_SHARE_OF_SIZE, _LAG, _ON_JOINTS = 0.2, 0.05, 0.02
_FAR = (0.03, 0.25)  # m and rad. A tool that is further than this from its targets half of the time is another frame.
UNITS = {"stiffness": ("N/m", "N m/rad"), "damping": ("N s/m", "N m s/rad")}


def unit_of(name: str) -> str:
    """Of one of the law's values, on revolute joints."""
    kind, _, part = name.partition(".")
    if kind in UNITS and part in _AXES:
        return UNITS[kind][_AXES.index(part) // 3]
    return {"joint_stiffness": "N m/rad", "joint_damping": "N m s/rad", "rest": "rad"}.get(kind, "")


def tool_of(robot: Robot, data: Recording, settings: Cartesian, where: str = _KEY) -> Tool:
    """On the link that the config or the mapping names, or else on the one that follows the log's targets."""
    name, tool_to_link = settings.link or data.pose_link, transform(from_rpy(settings.rpy), np.array(settings.offset))
    if name and name not in robot.link_names:
        raise unknown_name(f"{where}.link", "link", name, robot.link_names)
    link = robot.link_names.index(name) if name else likeliest_link(robot, data, tool_to_link)
    if not robot.joints_above(link):
        raise InputError(f"{where}.link", f"no joint moves '{name}'", "Name the link that carries the tool.")
    return Tool(robot, link, tool_to_link)


class CartesianImpedance(ControlLaw):
    """It drives the logged joints between the base and the tool. Any others keep their PD law."""

    description = "the Cartesian impedance controller"
    feedforward = "gravity"
    longest_step = 0.001
    tool: Tool

    def __init__(self, robot: Robot, data: Recording, settings: Cartesian) -> None:
        super().__init__(robot, data)
        self.tool, self.settings = tool_of(robot, data, settings), settings
        self._columns = [joint for joint in self.tool.joints if robot.joint_names[joint] in data.joints]
        if self.follows_pose and "pose_command" not in data.channels:
            raise InputError(
                data.name, f"{_KEY} is set, and the log has no targets", "Map pose_command or position_command."
            )
        names = [f"{kind}.{axis}" for kind in UNITS for axis in _AXES]
        names += [f"{kind}.{joint}" for kind in _OF_JOINTS for joint in self.joints]
        stated = [*self._stated("stiffness", 6), *self._stated("damping", 6)]
        stated += [number for kind in _OF_JOINTS for number in self._stated(kind, len(self._columns))]
        self._numbers = np.array(stated)
        if not self.follows_pose:
            self._numbers[-len(self._columns) :] = 0.0
        ranges = self._ranges()
        self.values = [LawValue(names[place], ranges[place]) for place in np.flatnonzero(np.isnan(self._numbers))]

    @property
    def joints(self) -> list[str]:
        """See `ControlLaw`."""
        return [self.robot.joints[joint].name for joint in self._columns]

    @property
    def fits_its_strength(self) -> bool:
        """See `ControlLaw`."""
        return self.settings.stiffness is None

    def _stated(self, kind: str, count: int) -> Floats:
        """NaN where the config leaves a value to be fitted."""
        given = getattr(self.settings, kind)
        if isinstance(given, dict):
            for name in set(given) - set(self.joints):
                raise unknown_name(f"{_KEY}.{kind}", "joint", name, self.joints)
            given = [given.get(name) for name in self.joints]
        numbers = np.array(given, dtype=float)
        if numbers.ndim and len(numbers) != count:
            raise InputError(
                f"{_KEY}.{kind}", f"it has {len(numbers)} numbers, not {count}", "Give one, or one for each."
            )
        return np.broadcast_to(numbers, count)

    def _ranges(self) -> list[Range]:
        robot, size = self.robot, robot_size(self.robot)
        carried = [self._columns[0] in robot.joints_above(link) for link in range(len(robot.links))]
        linear = 9.81 * max(robot.source_dynamics.mass[carried].sum(), 1e-3) / (_SHARE_OF_SIZE * size)
        stiffness = np.repeat([linear, linear * (_SHARE_OF_SIZE * size) ** 2], 3)
        slides = [robot.joints[joint].prismatic for joint in self._columns]
        on_joints = _ON_JOINTS * linear * np.where(slides, 1.0, size**2)
        starts = np.concatenate([stiffness, _LAG * stiffness, on_joints, _LAG * on_joints])
        first = self.data.position.held_at(self.data.position.time[:1])[0]
        rest = np.nan_to_num(first[[self.data.joints.index(name) for name in self.joints]])
        gains = [Range(0.0, 100 * start, start / 100, start=start) for start in starts.tolist()]
        return gains + [Range(start - 3.0, start + 3.0, 0.3, False, spread=0.3, start=start) for start in rest.tolist()]

    def impedance(self, candidates: Dynamics) -> Impedance:
        """See `ControlLaw`."""
        numbers = np.tile(self._numbers, (len(candidates), 1))
        numbers[:, np.isnan(self._numbers)] = self.unknowns(candidates)
        of_joints = np.zeros((len(candidates), len(self.robot.joints), 3))
        of_joints[:, self._columns] = np.swapaxes(numbers[:, 12:].reshape(len(candidates), 3, -1), 1, 2)
        return Impedance(numbers[:, :12].reshape(-1, 2, 6), of_joints, self.follows_pose)

    def joint_gains(self, dynamics: Dynamics, pose: Floats) -> Floats:
        """See `ControlLaw`."""
        (of_tool,), (of_joints,), _ = self.impedance(dynamics.batch())
        jacobian = self.tool.pose_and_jacobian(pose[None])[1][0]
        return np.array([jacobian.T * of_tool[kind] @ jacobian + np.diag(of_joints[:, kind]) for kind in (0, 1)])

    def faults(self) -> Iterator[Finding]:
        """See `ControlLaw`."""
        shift, turn = self.tool.usual_offset(self.data).reshape(2, 3) if self.follows_pose else np.zeros((2, 3))
        if np.linalg.norm(shift) < _FAR[0] and np.linalg.norm(turn) < _FAR[1]:
            return
        from scipy.spatial.transform import Rotation

        link, moved = (
            self.robot.links[self.tool.link].name,
            self.tool.tool_to_link @ transform(Rotation.from_rotvec(turn).as_matrix(), shift),
        )
        offset, rpy = (
            moved[:3, 3].round(3).tolist(),
            Rotation.from_matrix(moved[:3, :3]).as_euler("xyz").round(3).tolist(),
        )
        cause = (
            f"The pose targets stay {1000 * np.linalg.norm(shift):.0f} mm and {np.linalg.norm(turn):.2f} rad from "
            f"'{link}', so they are of another frame, such as a gripper's tip."
        )
        fix = f"Give that frame as `link`, `offset` and `rpy` under {_KEY}. The log suggests {offset} m and {rpy} rad."
        changes = [
            set_config(f"{_KEY}.{key}", value) for key, value in (("link", link), ("offset", offset), ("rpy", rpy))
        ]
        yield Finding("other_tool_frame", "error", cause, fix, changes=tuple(changes))
