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
from typing import Any

import mujoco
import numpy as np
from numpy import absolute, clip, exp, log, sqrt, where  # noqa: F401

Number = Any

# The export writes the steps and the robot's numbers here.
TIMESTEP: Any
JOINTS: Any
VALUES: Any
MIXING: Any
MOTORS: Any
CARTESIAN: Any
INERTIALS: Any
COMPENSATED: Any
STEPS: Any


class Controller:
    """`signals` holds every value and state by name, each with an entry for each joint. You may change the values."""

    def __init__(self, model: Any) -> None:
        self.model, self.signals = model, {name: np.array(each, dtype=float) for name, each in VALUES.items()}
        self.signals["timestep"] = np.array(TIMESTEP)
        joints = [model.joint(name).id for name in JOINTS]
        self.dofs, self.places = model.jnt_dofadr[joints], model.jnt_qposadr[joints]
        self.mixing = np.eye(len(JOINTS)) if MIXING is None else np.array(MIXING)
        model.opt.timestep, model.opt.integrator = TIMESTEP, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        tendons = model.actuator_trntype == mujoco.mjtTrn.mjTRN_TENDON
        ours = np.where(tendons, MIXING is not None, np.isin(model.actuator_trnid[:, 0], joints))
        model.actuator_gainprm[ours] = model.actuator_biasprm[ours] = 0
        model.actuator_armature[ours] = model.actuator_damping[ours] = model.body_gravcomp[:] = 0
        self.motors, self.to_joints = np.array(MOTORS), np.linalg.inv(MOTORS)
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
            getattr(self.model, f"dof_{name}")[self.dofs] = where(self.geared, 0.0, values)
            getattr(self.model, f"tendon_{name}")[self.tendons] = values[self.geared]

    def _tool(self, data: Any) -> tuple[Any, Any, Any]:
        """The tool's position, rotation and Jacobian in the base's frame, at the encoders' readings."""
        model, seen, body = self.weights, self.at_rest, self.weights.body(CARTESIAN["link"]).id
        seen.qpos[:] = data.qpos
        seen.qpos[self.places] = self.signals["reading"]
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

    def _impedance(self, data: Any, pose: Any) -> Any:
        """The Cartesian law's effort. `pose` is this step's target, before its delay."""
        signals, (position, rotation, jacobian) = self.signals, self._tool(data)
        (stiffness, damping), (springs, brakes, rest) = np.array(CARTESIAN["tool"]), np.transpose(CARTESIAN["joints"])
        by_law, slowness = np.array(CARTESIAN["by_law"]), signals["velocity_target"] - signals["rate"]
        stretch = signals["target"] - signals["reading"]
        error = jacobian @ stretch
        if CARTESIAN["follows_pose"]:
            pose = np.array(pose, dtype=float)
            self.poses.extendleft([pose] * (1 if self.poses else len(self.history)))
            whole, part = divmod(signals["delay"][by_law][0] / TIMESTEP + 1e-9, 1)
            newer, older = self.poses[int(whole)], self.poses[int(whole) + 1].copy()
            older[3:] *= np.sign(older[3:] @ newer[3:]) or 1.0
            wanted, present, turn = newer + part * (older - newer), np.zeros(4), np.zeros(3)
            mujoco.mju_mat2Quat(present, rotation.ravel())
            mujoco.mju_subQuat(turn, np.roll(wanted[3:], 1) / np.linalg.norm(wanted[3:]), present)
            error, stretch = np.append(wanted[:3] - position, rotation @ turn), rest - signals["reading"]
        wrench = stiffness * error + damping * (jacobian @ slowness)
        return by_law * (wrench @ jacobian + springs * stretch + brakes * slowness)

    def _run(self, hook: str) -> None:
        signals = self.signals
        for step, reads, writes, acts in STEPS[hook]:
            result = step(*(signals[name] for name in reads))
            for name, value in zip(writes, result if len(writes) > 1 else [result]):
                signals[name] = value if acts is None else where(acts, value, signals.get(name, 0.0))

    def _commands(self, target: Any, velocity: Any, effort: Any) -> Any:
        given = np.array([np.zeros(len(JOINTS)) + each for each in (target, velocity, effort)])
        targets, speeds = given[:2] @ self.mixing.T
        efforts = given[2] if MIXING is None else given[2] @ np.linalg.pinv(self.mixing)
        return np.array([clip(targets, *self.signals["target_range"].T), speeds, efforts])

    def _gravity(self, model: Any, data: Any) -> Any:
        self.at_rest.qpos[:], effort = data.qpos, np.zeros(model.nv)
        mujoco.mj_kinematics(model, self.at_rest)
        mujoco.mj_comPos(model, self.at_rest)
        mujoco.mj_rne(model, self.at_rest, 0, effort)
        return effort[self.dofs]

    def reset(self, data: Any, target: Any = None) -> None:
        """Take `data.qpos` for the encoders' reading, and `target` (by default that) as long commanded."""
        signals, zero = self.signals, np.zeros(len(JOINTS))
        first = self._commands(data.qpos[self.places] if target is None else target, 0.0, 0.0)
        length = int(signals["delay"].max() / TIMESTEP) + 3
        self.history, self.poses = deque([first] * length, length), deque[Any]([], length)
        signals.update(zip(("target", "velocity_target", "effort_command"), first))
        signals.update(position=data.qpos[self.places], velocity=data.qvel[self.dofs], logged_integral=zero)
        load = self._gravity(self.model, data)
        signals.update(load=load, mean_load=load - self._gravity(self.weights, data), outside=zero)
        for hook in STEPS.values():
            signals.update({name: zero for _, reads, _, _ in hook for name in reads if name not in signals})
        self._run("first_command")
        self._run("start")
        data.qpos[self.places], self.stepped = signals["position"], False

    def read(self, data: Any) -> Any:
        """The positions that the robot would log now, rad."""
        kept = self.signals
        self.signals = kept | {"position": data.qpos[self.places], "velocity": data.qvel[self.dofs]}
        self._run("sense")
        shown, self.signals = self.signals["shown"], kept
        return shown + kept["encoder_bias"]

    def apply(self, data: Any, target: Any = 0.0, velocity: Any = 0.0, effort: Any = 0.0, pose: Any = None) -> None:
        """Set this step's forces and friction, from targets (rad, rad/s) and commanded effort (N m)."""
        model, signals, dofs, columns = self.model, self.signals, self.dofs, np.arange(len(JOINTS))
        if self.stepped:
            friction, rows = np.zeros(model.nv), data.efc_type == mujoco.mjtConstraint.mjCNSTR_FRICTION_DOF
            friction[data.efc_id[rows]] = data.efc_force[rows]
            pulls, rows = np.zeros(model.ntendon), data.efc_type == mujoco.mjtConstraint.mjCNSTR_FRICTION_TENDON
            pulls[data.efc_id[rows]] = data.efc_force[rows]
            friction[dofs] += pulls[self.tendons] @ self.motors[self.geared]
            signals["outside"] = (
                signals["lifted"] + (data.qfrc_spring + data.qfrc_constraint - friction - data.qfrc_bias)[dofs]
            )
        self.history.appendleft(self._commands(target, velocity, effort))
        whole, part = np.divmod(signals["delay"] / TIMESTEP + 1e-9, 1)
        newer, older = (np.array(self.history)[whole.astype(int) + back, :, columns].T for back in (0, 1))
        signals.update(zip(("target", "velocity_target", "effort_command"), newer + part * (older - newer)))
        signals.update(position=data.qpos[self.places], velocity=data.qvel[dofs])
        carried = self._gravity(self.weights, data) if COMPENSATED else 0.0 * part
        by_motor = carried * signals["motor_compensates"]
        signals.update(lifted=carried - by_motor, feedforward=by_motor * (MIXING is None))
        self._run("sense")
        self._run("command")
        if CARTESIAN:
            signals["effort_command"] = signals["effort_command"] + self._impedance(data, pose)
        reading, rate = signals["reading"], signals["rate"]
        signals.update(reading=self.mixing @ reading, rate=self.mixing @ rate)
        self._run("drive")
        signals.update(
            reading=reading, rate=rate, drive_damping=signals["drive_damping"] @ (self.mixing @ self.to_joints) ** 2
        )
        signals["effort"] = signals["effort"] @ self.mixing + by_motor * (MIXING is not None)
        signals.update({name: self.motors @ signals[name] for name in ("velocity", "reading", "rate")})
        signals.update({name: signals[name] @ self.to_joints for name in ("effort", "outside")})
        self._run("joint")
        # The drive's damping is given to the motor, where MuJoCo integrates it implicitly, and taken out of the force.
        damping = signals["drive_damping"]
        self._set_motors(frictionloss=signals["budget"], damping=signals["drag"] + damping, armature=signals["inertia"])
        data.qfrc_applied[dofs] = (signals["applied"] + damping * signals["velocity"]) @ self.motors + signals["lifted"]
        self.stepped = True
