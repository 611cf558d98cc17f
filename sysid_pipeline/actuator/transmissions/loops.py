"""Closed loops: bring a robot's unlogged joints to where its equality constraints hold."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from sysid_pipeline.model.mjcf import build_mjcf
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Coupling, Robot
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.errors import InputError, first_line

_CLOSED = 1e-9  # m or rad
_ITERATIONS = 30
_STRIDE = 0.15  # rad, the most that a logged joint moves between two closures, so that no linkage flips over
_REDUNDANT = 1e-6  # of the largest singular value; a planar loop has constraints that nothing can move


class Closed(NamedTuple):
    """T states in which the loops are closed."""

    position: Floats  # (T, n)
    velocity: Floats  # (T, n)
    balls: Floats  # (T, ball joints, 7) in the order of their links: a quaternion wxyz, then an angular velocity


class Loops:
    """The couplings that act on n simulated joints, in a MuJoCo model that is used only for its kinematics."""

    def __init__(
        self, robot: Robot, names: Sequence[str], held: Mapping[int, float], couplings: Sequence[Coupling]
    ) -> None:
        self.robot, self.names, self._held, self.couplings = robot, list(names), dict(held), tuple(couplings)

    @cached_property
    def model(self) -> Any:
        """The `MjModel`, whose only constraints are the equalities."""
        import mujoco

        root, _ = build_mjcf(self.robot, self.robot.dynamics, DEFAULT_TIMESTEP, self._held, self.couplings)
        try:
            model = mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
        except ValueError as error:
            cause = f"MuJoCo cannot simulate it ({first_line(error)})"
            raise InputError(f"robot '{self.robot.name}'", cause, "Correct the model.") from None
        flags = mujoco.mjtDisableBit
        model.opt.disableflags = int(flags.mjDSBL_CONTACT) | int(flags.mjDSBL_LIMIT) | int(flags.mjDSBL_FRICTIONLOSS)
        model.opt.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
        return model

    @cached_property
    def joints(self) -> Ints:
        """(n,) the simulated joints' numbers in `model`."""
        return np.array([self.model.joint(name).id for name in self.names])

    def closed(self, position: Floats, velocity: Floats, guess: Floats) -> Closed:
        """From states (T, n) that are NaN where they are not known. A joint that no loop settles stays at `guess` (n,).

        Unknown joints move first. Only if that leaves a loop open do the known ones move too, as little as they can.
        """
        import mujoco

        model, data = self.model, mujoco.MjData(self.model)
        places, dofs = model.jnt_qposadr[self.joints], model.jnt_dofadr[self.joints]
        ball_places, ball_dofs = ball_addresses(model)
        untied = ~self._constraints(data)[1][:, dofs].any(axis=0) & np.isnan(position).all(axis=0)
        data.qpos[places[untied]] = guess[untied]
        found = Closed(position.copy(), velocity.copy(), np.zeros((len(position), len(ball_places), 7)))
        for row, (pose, speed) in enumerate(zip(position, velocity)):
            known, free = np.isfinite(pose), np.ones(model.nv, dtype=bool)
            free[dofs[known]] = False
            start, change = data.qpos[places[known]], pose[known] - data.qpos[places[known]]
            strides = int(min(np.abs(change).max(initial=0.0) / _STRIDE, 50)) + 1
            for stride in range(1, strides + 1):
                data.qpos[places[known]] = start + change * stride / strides
                gap, jacobian = self._close(data, free)
            if gap > _CLOSED:
                jacobian = self._close(data, np.ones(model.nv, dtype=bool))[1]
            rates = np.zeros(model.nv)
            rates[dofs], free[dofs] = np.nan_to_num(speed), np.isnan(speed)
            if rates.any():
                for moved in (free, np.ones(model.nv, dtype=bool)):
                    rates[moved] -= np.linalg.lstsq(jacobian[:, moved], jacobian @ rates, _REDUNDANT)[0]
            found.position[row], found.velocity[row] = data.qpos[places], rates[dofs]
            found.balls[row] = np.hstack([data.qpos[ball_places], rates[ball_dofs]])
        return found

    def freedoms(self, pose: Floats) -> Floats:
        """(n, F) an orthonormal basis of the joint velocities that keep the loops closed, near a pose (n,)."""
        size = len(pose)
        allowed = self.closed(np.tile(pose, (size, 1)), np.eye(size), pose).velocity
        axes, lengths, _ = np.linalg.svd(allowed.T)
        return axes[:, lengths > 1e-3]

    def _constraints(self, data: Any) -> tuple[Floats, Floats]:
        """How far each equality is from holding, and its Jacobian."""
        import mujoco

        mujoco.mj_fwdPosition(self.model, data)
        return data.efc_pos.copy(), data.efc_J.reshape(data.nefc, self.model.nv).copy()

    def _close(self, data: Any, free: Mask) -> tuple[float, Floats]:
        """Gauss-Newton on the `free` degrees of freedom. Returns the largest gap that is left, and the Jacobian."""
        import mujoco

        step = np.zeros(self.model.nv)
        for _ in range(_ITERATIONS):
            gaps, jacobian = self._constraints(data)
            if np.abs(gaps).max(initial=0.0) < _CLOSED:
                break
            step[free] = -np.linalg.lstsq(jacobian[:, free], gaps, _REDUNDANT)[0]
            if np.abs(step).max() < _CLOSED:
                break
            mujoco.mj_integratePos(self.model, data.qpos, step, min(1.0, 2 * _STRIDE / np.abs(step).max()))
        return float(np.abs(gaps).max(initial=0.0)), jacobian


def ball_addresses(model: Any) -> tuple[Ints, Ints]:
    """Where each ball joint of an `MjModel` is in `qpos` (balls, 4) and in `qvel` (balls, 3)."""
    import mujoco

    balls = model.jnt_type == mujoco.mjtJoint.mjJNT_BALL
    return model.jnt_qposadr[balls, None] + np.arange(4), model.jnt_dofadr[balls, None] + np.arange(3)
