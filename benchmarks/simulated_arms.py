"""Simulated arms whose geometry differs from their model's, with touches or a tracker's readings from plain MuJoCo."""

from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from sysid_pipeline.support.arrays import Floats

LINK = "tool"
_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1)}
_LAYOUTS = ("zyyzy", "zyyxyx", "zyyzyz", "zyzyzyz")


def arm_xml(random: np.random.Generator) -> str:
    """An arm of 5 to 7 joints and 0.4 to 1.4 m."""
    layout, size = _LAYOUTS[random.integers(len(_LAYOUTS))], random.uniform(0.08, 0.22)
    bodies = f'<body name="{LINK}" pos="0 0 {size / 2}"/>'
    for number, axis in reversed(list(enumerate(layout, 1))):
        place = size * np.array([random.uniform(-0.3, 0.3), random.uniform(-0.1, 0.1), random.uniform(0.6, 1.4)])
        bodies = (
            f'<body name="link{number}" pos="{" ".join(map(str, place))}">'
            f'<joint name="joint{number}" axis="{" ".join(map(str, _AXES[axis]))}" range="-2.4 2.4"/>'
            f'<inertial pos="0 0 {size / 2}" mass="1" diaginertia="0.01 0.01 0.01"/>{bodies}</body>'
        )
    return f'<mujoco model="arm"><compiler angle="radian"/><worldbody>{bodies}</worldbody></mujoco>'


def _turned(quaternion: Floats, axis: Floats, angle: float) -> Floats:
    turn, result = np.zeros(4), np.zeros(4)
    mujoco.mju_axisAngle2Quat(turn, np.array(axis, dtype=float), angle)
    mujoco.mju_mulQuat(result, quaternion, turn)
    return result


@dataclass
class TrueArm:
    """A model with other placements than its file's. A reading is the true angle less its joint's zero."""

    model: mujoco.MjModel
    link: str
    tip: Floats  # (3,) m, in the link's frame
    zeros: Floats  # (n,) rad, of the first n joints, which move the link
    random: np.random.Generator
    joint_noise: float = 3e-4  # rad
    tip_noise: float = 5e-5  # m
    sag: float = 0.0  # rad for each N m
    play: float = 0.0  # rad, which gravity takes up

    def __post_init__(self) -> None:
        self.data, self.body = mujoco.MjData(self.model), self.model.body(self.link).id
        self.lower, self.upper = 0.95 * self.model.jnt_range[: len(self.zeros)].T
        names = [self.model.joint(joint).name for joint in range(len(self.zeros))]
        self.truth = {f"placement.{name}.zero": float(zero) for name, zero in zip(names, self.zeros)}

    def machine(self, length: float, angle: float) -> None:
        """Shift and tilt each joint by normal errors of these sizes, in m and rad."""
        for joint in range(len(self.zeros)):
            body, name = self.model.jnt_bodyid[joint], self.model.joint(joint).name
            shift, moved = length * self.random.standard_normal(3), np.zeros(3)
            mujoco.mju_rotVecQuat(moved, shift, self.model.body_quat[body])
            self.model.body_pos[body] += moved
            self.truth |= {f"placement.{name}.{axis}": float(amount) for axis, amount in zip(_AXES, shift)}
            for label, axis in _AXES.items():
                if abs(self.model.jnt_axis[joint] @ axis) < 0.5:
                    self.truth[f"placement.{name}.tilt_{label}"] = tilt = angle * self.random.standard_normal()
                    self.model.body_quat[body] = _turned(self.model.body_quat[body], np.array(axis), tilt)

    def point_at(self, angles: Floats) -> Floats:
        """(3,) where the tip is."""
        self.data.qpos[: len(angles)] = angles
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        return np.asarray(self.data.xpos[self.body] + self.data.xmat[self.body].reshape(3, 3) @ self.tip)

    def reading_at(self, angles: Floats) -> Floats:
        """(n,) what the encoders say."""
        self.point_at(angles)
        holding = np.zeros(self.model.nv)
        mujoco.mj_comVel(self.model, self.data)
        mujoco.mj_rne(self.model, self.data, 0, holding)
        load = -holding[: len(angles)]
        give = self.sag * load + self.play / 2 * np.sign(np.round(load, 6))
        return np.asarray(angles - give - self.zeros + self.joint_noise * self.random.standard_normal(len(angles)))

    def reaching(self, place: Floats) -> Floats | None:
        """True angles (n,) that put the tip there, from a random start, if any are found."""
        angles, jacobian = self.random.uniform(self.lower, self.upper), np.zeros((3, self.model.nv))
        for _ in range(60):
            point = self.point_at(angles)
            if np.linalg.norm(place - point) < 1e-9:
                return angles
            mujoco.mj_jac(self.model, self.data, jacobian, None, point, self.body)
            step = np.linalg.lstsq(jacobian[:, : len(angles)], place - point, rcond=1e-3)[0]
            angles = np.clip(angles + step / max(2 * np.abs(step).max(), 1.0), self.lower, self.upper)
        return None

    def touches(self, place: Floats, count: int) -> Floats:
        """(count, n) readings with the tip in a socket."""
        found: list[Floats] = []
        for _ in range(200 * count):
            angles = self.reaching(place + self.tip_noise * self.random.standard_normal(3))
            found += [] if angles is None else [self.reading_at(angles)]
            if len(found) == count:
                return np.array(found)
        raise ValueError(f"the arm does not reach {place}")

    def write_touches(self, folder: Path, places: Floats, count: int) -> Path:
        """A table with no header for each place (S, 3)."""
        folder.mkdir(parents=True)
        for number, place in enumerate(places):
            np.savetxt(folder / f"socket_{number}.csv", self.touches(place, count), delimiter=",")
        return folder

    def write_tracked(self, file: Path, poses: Floats, *, oriented: bool = False, noise: float = 2e-4) -> Path:
        """A canonical CSV for true angles (N, n), from a tracker placed anyhow. `noise` is in m, and 5 rad per m."""
        from scipy.spatial.transform import Rotation

        (frame, marker), origin = Rotation.random(2, self.random), self.random.uniform(-2, 2, 3)
        rows = []
        for number, angles in enumerate(poses):
            point = frame.apply(self.point_at(angles)) + origin + noise * self.random.standard_normal(3)
            shake = Rotation.from_rotvec(5 * noise * self.random.standard_normal(3))
            turn = shake * frame * Rotation.from_matrix(self.data.xmat[self.body].reshape(3, 3)) * marker
            rows.append([number, *self.reading_at(angles), *point, *(turn.as_quat() if oriented else ())])
        tool = (
            [f"pose.{name}" for name in ("x", "y", "z", "qx", "qy", "qz", "qw")]
            if oriented
            else ["point.x", "point.y", "point.z"]
        )
        joints = [f"position.{self.model.joint(joint).name}" for joint in range(len(self.zeros))]
        np.savetxt(file, rows, delimiter=",", header=",".join(["time", *joints, *tool]), comments="")
        return file

    def any_poses(self, count: int) -> Floats:
        """(count, n) true angles."""
        return self.random.uniform(self.lower, self.upper, (count, len(self.zeros)))


def random_arm(seed: int, file: Path) -> TrueArm:
    """Write an arm's model. Its errors are from a third to three times the usual, and its noise from 0.1 to 2 mrad."""
    random = np.random.default_rng(seed)
    file.write_text(arm_xml(random))
    model = mujoco.MjModel.from_xml_path(str(file))
    zeros, length, angle = np.array([np.radians(1.0), 5e-4, 1e-3]) * 3.0 ** random.uniform(-1, 1, 3)
    arm = TrueArm(model, LINK, random.uniform(-0.05, 0.05, 3), zeros * random.standard_normal(model.nq), random)
    arm.joint_noise = 1e-4 * 20 ** random.uniform()
    arm.machine(length, angle)
    return arm


def socket_places(arm: TrueArm, spacing: float) -> Floats:
    """(2, 3) in front of the arm, well within its reach."""
    reach = float(np.linalg.norm(arm.point_at(np.zeros(len(arm.zeros)))))
    return reach * np.array([0.35, 0.0, 0.4]) + np.outer([0.0, spacing], [0.6, 0.8, 0.0])
