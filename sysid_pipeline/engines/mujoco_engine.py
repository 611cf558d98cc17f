"""The reference engine: real MuJoCo, through `mujoco.batch` on all cores."""

from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np
from mujoco.batch import Batch

from sysid_pipeline.engines.base import Motion, sampled, thread_count
from sysid_pipeline.engines.drive_law import DriveLaw, effort_limits, motor_range, restart_at, stretches
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import principal
from sysid_pipeline.model.mjcf import LEAST_INERTIA, LEAST_MASS, add, build_mjcf
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, first_line

_UNLIMITED = 1e30
_FORCES = {
    None: (),
    "commanded": (),
    "motor": ("qfrc_actuator",),
    "link": ("qfrc_actuator", "qfrc_constraint", "qfrc_passive", "qacc"),
}


class MujocoEngine:
    """The `Engine` that gates trust."""

    name = "mujoco"
    fast = True
    difference_step = 1e-6

    def refusal(self, experiment: Experiment) -> str | None:
        """See `Engine`."""
        return None

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """See `Engine`."""
        return sampled(experiment, _Simulation(experiment, candidates).advance)


def compile_model(experiment: Experiment) -> Any:
    """The experiment's `MjModel`, with an affine actuator on each simulated joint."""
    robot, simulated = experiment.robot, experiment.joints.simulated
    held = {index: float(position) for index, position in enumerate(experiment.joints.held) if index not in simulated}
    root, bodies = build_mjcf(robot, robot.dynamics, experiment.timestep, held, experiment.joints.couplings)
    for index, (body, share) in enumerate(zip(bodies, experiment.actuation.gravity_compensation)):
        body.set("simple", "false")  # so that a candidate may move the centre of mass
        mass, com, _ = robot.source_dynamics.of_link(index)
        if share * mass:
            # MuJoCo compensates a body's present mass. A speck that stands in for the source's keeps it frozen.
            speck = add(body, "body", pos=com, gravcomp=share * mass / LEAST_MASS)
            add(speck, "inertial", pos=(0, 0, 0), mass=LEAST_MASS, diaginertia=[LEAST_INERTIA] * 3)
    actuators = add(root, "actuator")
    for index, by_motor in zip(simulated, experiment.actuation.motor_compensates):
        joint = bodies[robot.joints[index].link].findall("joint")[0]
        joint.attrib |= {
            "range": "-1 1",
            "actuatorfrcrange": "-1 1",
            "actuatorgravcomp": "true" if by_motor else "false",
        }
        add(actuators, "general", joint=robot.joints[index].name, biastype="affine")
    try:
        model = mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
    except ValueError as error:
        raise InputError(
            f"robot '{robot.name}'", f"MuJoCo cannot simulate it ({first_line(error)})", "Correct the model."
        ) from None
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    model.opt.tolerance = 1e-14  # differences between candidates must not drown in the solver's error
    return model


def gravity_feedforward(experiment: Experiment) -> Callable[[Floats], Floats]:
    """The effort (n,) that is fed forward at a pose (n,), for an engine that cannot compute it."""
    if not experiment.actuation.gravity_compensation.any():
        return np.zeros_like
    model = compile_model(experiment)
    data = mujoco.MjData(model)

    def effort(position: Floats) -> Floats:
        data.qpos[:] = position
        mujoco.mj_forward(model, data)
        return data.qfrc_gravcomp.copy()

    return effort


class _Simulation:
    """One batch's state through an experiment."""

    def __init__(self, experiment: Experiment, candidates: Dynamics) -> None:
        # Divergence is read from the warning counters. Without this, MuJoCo prints and writes a log file.
        mujoco.set_mju_user_warning(lambda _: None)
        self.experiment, self.candidates = experiment, candidates
        model = compile_model(experiment)
        self.batch = Batch(model, len(candidates), min(thread_count(), len(candidates)))
        self.joints = np.array([model.joint(name).id for name in experiment.joint_names])
        self.dofs = model.jnt_dofadr[self.joints]
        self.addresses = model.jnt_qposadr[self.joints]
        self.limit = np.minimum(effort_limits(experiment, candidates), _UNLIMITED)
        self.error_integral = np.zeros_like(self.limit)
        self.diverged = np.zeros(len(candidates), dtype=bool)
        self._set_parameters(model)

    def _set_parameters(self, model: Any) -> None:
        batch = self.batch
        candidates = self.candidates
        simulated = self.experiment.joints.simulated
        for field, values in (
            ("frictionloss", candidates.friction),
            ("damping", candidates.viscous),
            ("armature", candidates.armature),
        ):
            batch.expand(f"dof_{field}")[:, self.dofs] = values[:, simulated]
        ends = np.stack([candidates.lower, candidates.upper], axis=-1)[:, simulated]
        batch.expand("jnt_range")[:, self.joints] = np.clip(ends, -_UNLIMITED, _UNLIMITED)
        batch.expand("jnt_actfrcrange")[:, self.joints] = self.limit[..., None] * [-1, 1]
        bodies = [model.body("world_link" if name == "world" else name).id for name in self.experiment.robot.link_names]
        moments, axes = principal(candidates.inertia)
        batch.expand("body_mass")[:, bodies] = np.maximum(candidates.mass, LEAST_MASS)
        batch.expand("body_ipos")[:, bodies] = candidates.com
        batch.expand("body_inertia")[:, bodies] = np.maximum(moments, LEAST_INERTIA)
        batch.expand("body_iquat")[:, bodies] = axes
        batch.set_const()

    def advance(self, steps: slice) -> Floats:
        records = np.concatenate([self._stretch(stretch) for stretch in stretches(self.experiment, steps)], axis=1)
        records[self.diverged] = np.nan
        return records

    def _stretch(self, steps: slice) -> Floats:
        experiment = self.experiment
        batch = self.batch
        simulated = experiment.joints.simulated
        if (window := restart_at(experiment, steps.start)) is not None:
            batch.qpos[:, self.addresses] = (
                experiment.restarts.position[window] - self.candidates.encoder_bias[:, simulated]
            )
            batch.qvel[:, self.dofs] = experiment.restarts.velocity[window]
            self.error_integral[:] = experiment.restarts.integral[window]
        law = DriveLaw.over(experiment, self.candidates, steps)
        gain = self.candidates.gain[:, simulated]
        bias = batch.expand("actuator_biasprm")
        bias[:, :, 1] = -gain * law.stiffness
        bias[:, :, 2] = -gain * law.damping * ~experiment.actuation.explicit
        first_position = batch.qpos[:, None].copy()
        first_velocity = batch.qvel[:, None].copy()
        commanded = law.open_loop()
        control = gain[:, None] * commanded + law.feedforward
        fields = ("qpos", "qvel", *_FORCES[experiment.effort])
        if (
            law.integral.any()
            or experiment.actuation.explicit.any()
            or np.isfinite(experiment.actuation.stall_effort).any()
        ):
            recorded = self._step_by_step(law, gain, control, commanded, fields)
        else:
            recorded = batch.rollout(control.shape[1], control, record=fields)
        # MuJoCo freezes or resets a simulation that diverges, so only its warning counters tell.
        self.diverged |= batch.warning[..., 1].any(axis=1)
        # A record made after a step holds the next state, but the forces of the state before it.
        position = np.concatenate([first_position, recorded["qpos"][:, :-1]], axis=1)[..., self.addresses]
        velocity = np.concatenate([first_velocity, recorded["qvel"][:, :-1]], axis=1)[..., self.dofs]
        channels = [position, velocity]
        if experiment.effort == "commanded":
            channels.append(commanded - law.stiffness[:, None] * position - law.damping[:, None] * velocity)
        elif experiment.effort:
            channels.append(np.sum([recorded[name][..., self.dofs] for name in fields if "qfrc" in name], axis=0))
            if experiment.effort == "link":
                channels[-1] -= self.candidates.armature[:, None, simulated] * recorded["qacc"][..., self.dofs]
        return np.stack(channels, axis=2)

    def _step_by_step(
        self, law: DriveLaw, gain: Floats, control: Floats, commanded: Floats, fields: tuple[str, ...]
    ) -> dict[str, Floats]:
        """For terms that depend on the state in ways that an affine actuator cannot.

        Adds the integral term to `commanded`.
        """
        experiment, batch = self.experiment, self.batch
        bound = {name: batch.bind(name) for name in fields}
        recorded = {name: np.empty((*control.shape[:2], values.shape[1])) for name, values in bound.items()}
        explicit_damping = gain * law.damping * experiment.actuation.explicit
        windup = np.array([experiment.robot.joints[index].integral_limit for index in experiment.joints.simulated])
        clamp = batch.expand("jnt_actfrcrange")
        curved = np.isfinite(experiment.actuation.stall_effort).any()
        for step in range(control.shape[1]):
            position = bound["qpos"][:, self.addresses]
            velocity = bound["qvel"][:, self.dofs]
            self.error_integral = np.clip(
                self.error_integral + experiment.timestep * (law.target[:, step] - position), -windup, windup
            )
            integral_term = law.integral * self.error_integral
            commanded[:, step] += integral_term
            batch.ctrl[:] = control[:, step] + gain * integral_term - explicit_damping * velocity
            if curved:
                clamp[:, self.joints] = motor_range(experiment, self.limit, velocity)
            batch.step()
            for name, values in bound.items():
                recorded[name][:, step] = values
        return recorded
