"""The MuJoCo engine's time loop in NumPy, for a computer on which compiled code does not load.

It mirrors `compiled.stepping` and `mujoco_steps.kernel`, and gives the same motion.
"""

from collections.abc import Iterator
from typing import Any

import mujoco
import numpy as np

from sysid_pipeline.actuator.effect import HOOKS
from sysid_pipeline.actuator.registry import run_hook
from sysid_pipeline.actuator.transmissions.loops import ball_addresses
from sysid_pipeline.engines.actuators import acting, actuator_values, delay_steps, has_memory
from sysid_pipeline.engines.base import Motion, samples_from
from sysid_pipeline.engines.compiled.layout import slot_names
from sysid_pipeline.engines.experiment import STENCIL, Experiment
from sysid_pipeline.engines.mujoco_model import motor_inverse_weights, motor_rows
from sysid_pipeline.engines.plain_law import PlainLaw
from sysid_pipeline.engines.start_signals import start_signals
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS, SETTINGS
from sysid_pipeline.support.arrays import Floats


class PlainSteps:
    """B simulations of n joints. `signals` holds every signal, value and state of the actuator, each (B, n)."""

    def __init__(self, experiment: Experiment, candidates: Dynamics, simulations: list[tuple[Any, Any]]) -> None:
        self.experiment, self.simulations = experiment, simulations
        self.targets = np.array(experiment.commands.position)
        self.efforts = None if experiment.commands.effort is None else np.array(experiment.commands.effort)
        self._values = actuator_values(experiment, candidates)
        self._effects, self._zero = list(acting(self._values)), np.zeros((len(candidates), experiment.size))
        self.signals: dict[str, Any] = dict.fromkeys(slot_names(), self._zero) | self._values
        self.signals["timestep"] = experiment.timestep
        lag = candidates.delay[:, experiment.joints.simulated] / experiment.timestep
        self._whole = delay_steps(experiment, lag).astype(int)
        self._fraction = lag - self._whole
        model = simulations[0][0]
        joints = [model.joint(name).id for name in experiment.joint_names]
        self._places, self._dofs = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        impedance = self._values["friction_impedance"]
        self._motor_rows = motor_rows(experiment, model)
        inverse_weight = motor_inverse_weights(experiment, [model for model, _ in simulations])
        self._law = PlainLaw(experiment, candidates)
        self.pose_targets = np.array(() if experiment.commands.pose is None else experiment.commands.pose)
        self._stick_weight = impedance / (1 - impedance) / inverse_weight

    def run(self) -> Iterator[Motion]:
        """The experiment's slabs, in order."""
        experiment = self.experiment
        for step in range(1 - experiment.commands.history, 0) if has_memory(self._effects) else ():
            self._take_commands(step)
        records = np.zeros((len(self._zero), STENCIL, 3, experiment.size))
        for steps, samples in experiment.slabs():
            with np.errstate(all="ignore"):
                taken = [self._step(step) for step in range(steps.start, steps.stop)]
            records = np.concatenate([records[:, -STENCIL:], np.transpose(taken, (2, 0, 1, 3))], axis=1)
            yield samples_from(experiment, records[:, :, : len(experiment.channels)], samples, steps.start - STENCIL)

    def _read(self, name: str) -> Floats:
        arrays = np.array([getattr(data, name) for _, data in self.simulations])
        return arrays[:, self._places if name == "qpos" else self._dofs]

    def _delayed(self, table: Floats | None, row: int) -> Floats:
        if table is None:
            return self._zero
        rows, columns = row - np.minimum(self._whole, row - 1), np.arange(self.experiment.size)
        newer = table[rows, columns]
        return newer + self._fraction * (table[rows - 1, columns] - newer)

    def _pose_target(self, step: int) -> Floats | None:
        """(B, 7), with the delay of the law's first joint."""
        if not self.pose_targets.size:
            return None
        first = self._law.first_joint
        rows = self.experiment.commands.history + step - self._whole[:, first]
        newer = self.pose_targets[rows]
        return newer + self._fraction[:, first, None] * (self.pose_targets[rows - 1] - newer)

    def _take_commands(self, step: int) -> None:
        commands, signals, row = self.experiment.commands, self.signals, self.experiment.commands.history + step
        for name, table in zip(GAINS, () if commands.switching_gains is None else commands.switching_gains):
            signals[name] = np.where(table[row] >= 0, self._delayed(table, row), signals[name])
        tables = (self.targets, commands.velocity, self.efforts, commands.feedforward)
        for name, sent in zip(("target", "velocity_target", "effort_command", "feedforward"), tables):
            signals[name] = self._delayed(sent, row)
        if row == 1:
            run_hook("first_command", self._effects, signals)
        run_hook("command", self._effects, signals)

    def _follow_log(self, step: int) -> None:
        """Take up logged settings, and the logged state at a window's start."""
        commands, restarts, signals = self.experiment.commands, self.experiment.restarts, self.signals
        for change in np.flatnonzero(commands.gain_steps == step):
            for name, logged in zip(SETTINGS, commands.logged_settings[change].T):
                signals[name] = np.where(logged < 0, self._values.get(name, self._zero), logged)
        for window in np.flatnonzero(restarts.steps == step):
            logged_state = start_signals(self.experiment, self._effects)[window].T
            signals |= {name: self._zero + values for name, values in zip(HOOKS["start"].given, logged_state)}
            signals["outside"] = self._zero
            run_hook("start", self._effects, signals)
            for model, data in self.simulations if restarts.balls.size else ():
                places, dofs = ball_addresses(model)
                data.qpos[places], data.qvel[dofs] = np.split(restarts.balls[window], [4], axis=1)

    def _carried_by_motor(self) -> Floats:
        """Put the simulations in the present state, and find the motors' part of the gravity compensation."""
        compensates = self.experiment.actuation.gravity_compensation.any()
        for (model, data), *state in zip(self.simulations, self.signals["position"], self.signals["velocity"]):
            data.qpos[self._places], data.qvel[self._dofs] = state
            for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_passive) if compensates else ():
                stage(model, data)
        return self.experiment.actuation.motor_compensates * self._read("qfrc_gravcomp") if compensates else self._zero

    def _drive(self) -> Floats:
        """Find each joint's `effort`. Returns each drive's speed, which is a tendon's if it has one."""
        signals, drives = self.signals, self.experiment.transmission.drives
        if drives.is_direct:
            run_hook("drive", self._effects, signals)
            return signals["rate"]
        of_joints = {name: signals[name] for name in ("reading", "rate", "feedforward")}
        reading, rate = (drives.motor_motion(of_joints[name]) for name in ("reading", "rate"))
        signals |= {"reading": reading, "rate": rate, "feedforward": self._zero}
        run_hook("drive", self._effects, signals)
        signals |= of_joints | {"effort": drives.joint_effort(signals["effort"]) + of_joints["feedforward"]}
        return rate

    def _set_motor_terms(self, model: Any, terms: tuple[Floats, Floats, Floats]) -> None:
        """Friction, damping and armature, each (n,)."""
        geared, rows = self.experiment.transmission.motors.geared, self._motor_rows
        for name, values in zip(("frictionloss", "damping", "armature"), terms):
            getattr(model, f"dof_{name}")[rows[~geared]] = values[~geared]
            getattr(model, f"tendon_{name}")[rows[geared]] = values[geared]

    def _step(self, step: int) -> tuple[Floats, Floats, Floats]:
        """The step's record: position, velocity and effort."""
        experiment, signals, dofs = self.experiment, self.signals, self._dofs
        self._follow_log(step)
        by_motor = self._carried_by_motor()
        run_hook("sense", self._effects, signals)
        self._take_commands(step)
        signals["feedforward"] = signals["feedforward"] + by_motor
        if experiment.law.joints:
            signals["effort_command"] = self._law.effort(step, signals, self._pose_target(step))
        drive_rate = self._drive()
        effort = signals["commanded" if experiment.effort == "commanded" else "effort"]
        motors = experiment.transmission.motors
        signals |= {name: motors.motor_motion(signals[name]) for name in ("velocity", "reading", "rate")}
        signals |= {name: motors.motor_effort(signals[name]) for name in ("effort", "outside")}
        run_hook("joint", self._effects, signals)
        budget, drag, inertia, damping = (signals[name] for name in ("budget", "drag", "inertia", "drive_damping"))
        applied, speed = motors.joint_effort(signals["applied"]) - by_motor, signals["velocity"]
        for index, (model, data) in enumerate(self.simulations):
            self._set_motor_terms(model, (budget[index], drag[index], inertia[index]))
            data.qfrc_applied[dofs], model.actuator_biasprm[:, 2] = applied[index], -damping[index]
            data.ctrl[:] = damping[index] * drive_rate[index]
            mujoco.mj_step(model, data)
        passive, constraint = self._read("qfrc_passive"), self._read("qfrc_constraint")
        acceleration = motors.motor_motion(self._read("qacc"))
        sticking = -self._stick_weight * (acceleration + self._values["friction_rate"] * speed)
        friction = motors.joint_effort(np.clip(sticking, -budget, budget))
        springs = passive + motors.joint_effort(drag * speed) - by_motor
        signals["outside"] = springs + constraint - friction - self._read("qfrc_bias")
        if experiment.effort == "link":
            effort = applied + passive - motors.joint_effort(inertia * acceleration)
            effort = effort + (friction if experiment.touching else constraint)
        signals["position"], signals["velocity"] = self._read("qpos"), self._read("qvel")
        return signals["shown"], signals["shown_rate"], effort
