"""The identified actuators of a robot, for any MuJoCo model of it that has these joints.

actuators = Controller(model)  # sets the model's joint terms, inertials and step, and switches its actuators off
actuators.reset(data, target)  # after setting qpos and qvel
while running:
    actuators.apply(data, target)  # position targets in rad, in the order of JOINTS
    mujoco.mj_step(model, data)
    measured = actuators.read(data)

Under Cartesian impedance on pose targets, give `pose=(x, y, z, qx, qy, qz, qw)` in place of `target`.
"""

import copy
from collections import deque
from functools import partial
from typing import Any

import mujoco
import numpy as np

from .drives import Drives
from .numbers import CARTESIAN, COMPENSATED, INERTIALS, JOINTS, MIXING, MOTORS, PHYSICS_DT, VALUES


class Controller:
    """`signals` holds every value and state by name, each with an entry for each joint. You may change the values."""

    def __init__(self, model: Any) -> None:
        self.model, self.signals = model, {name: np.array(each, dtype=float) for name, each in VALUES.items()}
        self.signals["timestep"] = np.array(PHYSICS_DT)
        joints = [model.joint(name).id for name in JOINTS]
        self.dofs, self.places = model.jnt_dofadr[joints], model.jnt_qposadr[joints]
        self.drives = Drives(np.array)
        model.opt.timestep, model.opt.integrator = PHYSICS_DT, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        tendons = model.actuator_trntype == mujoco.mjtTrn.mjTRN_TENDON
        ours = np.where(tendons, MIXING is not None, np.isin(model.actuator_trnid[:, 0], joints))
        model.actuator_gainprm[ours] = model.actuator_biasprm[ours] = 0
        model.actuator_armature[ours] = model.actuator_damping[ours] = model.body_gravcomp[:] = 0
        self.motors = np.eye(len(JOINTS)) if MOTORS is None else np.array(MOTORS)
        self.geared = (self.motors != np.eye(len(JOINTS))).any(axis=1)
        self.tendons = [self._tendon(joints, row) for row in self.motors[self.geared]]
        self._set_motors(frictionloss=np.ones(len(JOINTS)), armature=self.signals["armature"])
        solref, solimp = self.signals["solref"], self.signals["solimp"]
        model.dof_solref[self.dofs], model.tendon_solref_fri[self.tendons] = solref, solref[self.geared]
        model.dof_solimp[self.dofs], model.tendon_solimp_fri[self.tendons] = solimp, solimp[self.geared]
        model.jnt_range[joints], model.jnt_limited[joints] = VALUES["range"], True
        for name, (mass, centre, moments, axes) in INERTIALS.items():
            body = model.body(name)
            body.mass, body.ipos, body.inertia, body.iquat, body.sameframe, body.simple = (
                mass,
                centre,
                moments,
                axes,
                0,
                0,
            )
        mujoco.mj_setConst(model, mujoco.MjData(model))
        self.weights = copy.copy(model)  # the masses that the robot's own controller carries
        self.weights.body_mass[:] = 0
        for name, (mass, centre) in COMPENSATED.items():
            self.weights.body(name).mass, self.weights.body(name).ipos, self.weights.body(name).sameframe = (
                mass,
                centre,
                0,
            )
        self.at_rest = mujoco.MjData(self.weights)

    def _tendon(self, joints: list[int], row: Any) -> int:
        """The fixed tendon that stands for a motor which turns several joints."""
        model, wanted = self.model, {joint: share for joint, share in zip(joints, row) if share}
        for tendon, (first, count) in enumerate(zip(model.tendon_adr, model.tendon_num)):
            if dict(zip(model.wrap_objid[first : first + count], model.wrap_prm[first : first + count])) == wanted:
                return tendon
        raise ValueError(f"The model has no fixed tendon {row} on {JOINTS}. Use the one of `sysid export --to mjcf`.")

    def _set_motors(self, **terms: Any) -> None:
        for name, values in terms.items():
            getattr(self.model, f"dof_{name}")[self.dofs] = np.where(self.geared, 0.0, values)
            getattr(self.model, f"tendon_{name}")[self.tendons] = values[self.geared]

    def _tool(self, data: Any, reading: Any) -> tuple[Any, Any, Any]:
        """The tool's position, rotation and Jacobian in the base's frame, at the encoders' readings."""
        model, seen, body = self.weights, self.at_rest, self.weights.body(CARTESIAN["link"]).id
        seen.qpos[:] = data.qpos
        seen.qpos[self.places] = reading
        mujoco.mj_kinematics(model, seen)
        mujoco.mj_comPos(model, seen)
        frame, base = np.array(CARTESIAN["tool_to_link"]), seen.body(CARTESIAN["base"])
        axes, to_base = seen.body(body).xmat.reshape(3, 3), base.xmat.reshape(3, 3).T
        point, jacobian = seen.body(body).xpos + axes @ frame[:3, 3], np.zeros((2, 3, model.nv))
        mujoco.mj_jac(model, seen, jacobian[0], jacobian[1], point, body)
        return (
            to_base @ (point - base.xpos),
            to_base @ axes @ frame[:3, :3],
            np.vstack(to_base @ jacobian)[:, self.dofs],
        )

    def _impedance(self, data: Any, pose: Any, signals: Any) -> Any:
        """The Cartesian law's effort. `pose` is this step's target, before its delay."""
        position, rotation, jacobian = self._tool(data, signals["reading"])
        (stiffness, damping), (springs, brakes, rest) = np.array(CARTESIAN["tool"]), np.transpose(CARTESIAN["joints"])
        by_law, slowness = np.array(CARTESIAN["by_law"]), signals["velocity_target"] - signals["rate"]
        stretch = signals["target"] - signals["reading"]
        error = jacobian @ stretch
        if CARTESIAN["follows_pose"]:
            pose = np.array(pose, dtype=float)
            self.poses.extendleft([pose] * (1 if self.poses else len(signals["history"])))
            whole, part = divmod(signals["delay"][by_law][0] / PHYSICS_DT + 1e-9, 1)
            newer, older = self.poses[int(whole)], self.poses[int(whole) + 1].copy()
            older[3:] *= np.sign(older[3:] @ newer[3:]) or 1.0
            wanted, present, turn = newer + part * (older - newer), np.zeros(4), np.zeros(3)
            mujoco.mju_mat2Quat(present, rotation.ravel())
            mujoco.mju_subQuat(turn, np.roll(wanted[3:], 1) / np.linalg.norm(wanted[3:]), present)
            error, stretch = np.append(wanted[:3] - position, rotation @ turn), rest - signals["reading"]
        wrench = stiffness * error + damping * (jacobian @ slowness)
        return by_law * (wrench @ jacobian + springs * stretch + brakes * slowness)

    def _commands(self, *commands: Any) -> list[Any]:
        return [np.zeros(len(JOINTS)) + command for command in commands]

    def _state(self, data: Any) -> tuple[Any, Any]:
        return data.qpos[self.places], data.qvel[self.dofs]

    def _gravity(self, model: Any, data: Any) -> Any:
        self.at_rest.qpos[:], effort = data.qpos, np.zeros(model.nv)
        mujoco.mj_kinematics(model, self.at_rest)
        mujoco.mj_comPos(model, self.at_rest)
        mujoco.mj_rne(model, self.at_rest, 0, effort)
        return effort[self.dofs]

    def reset(self, data: Any, target: Any = None) -> None:
        """Take `data.qpos` for the encoders' reading, and `target` (by default that) as long commanded."""
        first = self._commands(data.qpos[self.places] if target is None else target, 0.0, 0.0)
        steps = int(self.signals["delay"].max() / PHYSICS_DT) + 3
        load, carried = (self._gravity(model, data) for model in (self.model, self.weights))
        values = {name: self.signals[name] for name in (*VALUES, "timestep")}
        self.signals.update(self.drives.restarted(values, first, self._state(data), load, carried, steps))
        data.qpos[self.places], self.poses, self.stepped = self.signals["position"], deque[Any]([], steps), False

    def read(self, data: Any) -> Any:
        """The positions that the robot would log now, rad."""
        return self.drives.reading(self.signals, self._state(data))

    def apply(self, data: Any, target: Any = 0.0, velocity: Any = 0.0, effort: Any = 0.0, pose: Any = None) -> None:
        """Set this step's forces and friction, from targets (rad, rad/s) and commanded effort (N m)."""
        model, signals, dofs = self.model, self.signals, self.dofs
        if self.stepped:
            friction, rows = np.zeros(model.nv), data.efc_type == mujoco.mjtConstraint.mjCNSTR_FRICTION_DOF
            friction[data.efc_id[rows]] = data.efc_force[rows]
            pulls, rows = np.zeros(model.ntendon), data.efc_type == mujoco.mjtConstraint.mjCNSTR_FRICTION_TENDON
            pulls[data.efc_id[rows]] = data.efc_force[rows]
            friction[dofs] += pulls[self.tendons] @ self.motors[self.geared]
            signals["outside"] = (
                signals["lifted"] + (data.qfrc_spring + data.qfrc_constraint - friction - data.qfrc_bias)[dofs]
            )
        carried = self._gravity(self.weights, data) if COMPENSATED else np.zeros(len(JOINTS))
        commands, law = self._commands(target, velocity, effort), CARTESIAN and partial(self._impedance, data, pose)
        signals.update(self.drives.stepped(signals, commands, self._state(data), carried, law))
        # The drive's damping is given to the motor, where MuJoCo integrates it implicitly, and taken out of the force.
        damping = signals["drive_damping"]
        self._set_motors(frictionloss=signals["budget"], damping=signals["drag"] + damping, armature=signals["inertia"])
        data.qfrc_applied[dofs] = (signals["applied"] + damping * signals["velocity"]) @ self.motors + signals["lifted"]
        self.stepped = True
