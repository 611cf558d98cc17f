"""Simulated telemetry from a known truth, in plain MuJoCo.

The loop here is written apart from the engines on purpose: data made by the fitting code would hide its timing errors.
"""

from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.mjcf import add, build_mjcf
from sysid_pipeline.model.recording import COMMANDS, MEASURED, Recording, Signal
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError


def _model(experiment: Experiment, dynamics: Dynamics) -> Any:
    held = {
        index: float(position)
        for index, position in enumerate(experiment.joints.held)
        if index not in experiment.joints.simulated
    }
    root, _ = build_mjcf(experiment.robot, dynamics, experiment.timestep, held, experiment.joints.couplings)
    actuators = add(root, "actuator")
    for name in experiment.joint_names:
        add(actuators, "general", joint=name, biastype="affine", forcerange=(-1, 1))
    return mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))


def _inputs(experiment: Experiment, truth: Dynamics, middles: Floats, interpolate: bool) -> dict[str, Floats]:
    """(K, n) the delayed commands and the gains, at the middle of each step."""
    joints, logged, inputs = experiment.joints, experiment.chunk.data.channels, {}
    step = experiment.timestep
    for name in COMMANDS:
        inputs[name] = np.zeros((len(middles), experiment.size))
        for index, (joint, column) in enumerate(zip(joints.simulated, joints.columns)):
            if name in logged and column >= 0:
                own = Signal(logged[name].time, logged[name].values[:, [column]])
                read = own.interpolated_at if interpolate else own.held_at
                # A delay that ends within a step lets each of two commands act for its share of that step.
                whole, part = divmod(truth.delay[joint] + 1e-12, step)
                newer, older = (read(middles - back * step)[:, 0] for back in (whole, whole + 1))
                inputs[name][:, index] = np.nan_to_num(newer + (older - newer) * part / step)
    low, high = np.array([experiment.robot.joints[joint].target_range for joint in joints.simulated]).T
    inputs["position_command"] = np.clip(inputs["position_command"], low, high)
    commands = experiment.commands
    steps = np.arange(len(middles))
    for name in ("stiffness", "damping"):
        stated = getattr(commands, name)[np.searchsorted(commands.gain_steps, steps, side="right") - 1]
        inputs[name] = np.where(np.isnan(stated), getattr(truth, name)[joints.simulated], stated)
    late = commands.history + steps[:, None] - np.round(truth.delay[joints.simulated] / experiment.timestep).astype(int)
    path = commands.feedforward
    return inputs | {"feedforward": 0 * inputs["stiffness"] if path is None else np.take_along_axis(path, late, axis=0)}


def simulate(experiment: Experiment, truth: Dynamics, interpolate: bool) -> Floats:
    """Position, velocity and effort (3, S, n) at the chunk's sample times, without noise, from its first state."""
    step = experiment.timestep
    joints = experiment.joints.simulated
    actuation = experiment.actuation
    source = experiment.robot.source_dynamics
    model = _model(experiment, truth)
    weights = _model(experiment, replace(source, mass=source.mass * actuation.gravity_compensation))
    data = mujoco.MjData(model)
    at_rest = mujoco.MjData(weights)
    dofs, places = (
        np.array([getattr(model.joint(name), field)[0] for name in experiment.joint_names])
        for field in ("dofadr", "qposadr")
    )
    times = experiment.chunk.time[0] + step * np.arange(experiment.steps)
    inputs = _inputs(experiment, truth, times + step / 2, interpolate)
    records = np.zeros((len(times), 3, len(joints)))
    bias = truth.encoder_bias[joints]
    gain = truth.gain[joints]
    ki = truth.integral[joints] * actuation.servo
    integral = 0.0
    limit = np.where(
        actuation.commanded, np.minimum(truth.effort_limit[joints] if actuation.clamped else np.inf, 1e30), 0.0
    )
    data.qpos[places] = experiment.restarts.position[0] - bias
    data.qvel[dofs] = experiment.restarts.velocity[0]
    gravity = np.zeros(model.nv)
    compensates = actuation.gravity_compensation.any()
    mujoco.set_mju_user_warning(lambda _: None)
    for index in range(len(times)):
        target, speed, push, kp, kd, feedforward = (values[index] for values in inputs.values())
        reading, velocity = data.qpos[places] + bias, data.qvel[dofs]
        if compensates:
            at_rest.qpos[:] = data.qpos
            mujoco.mj_kinematics(weights, at_rest)
            mujoco.mj_comPos(weights, at_rest)
            mujoco.mj_rne(weights, at_rest, 0, gravity)
        integral = integral + step * (target - reading)
        commanded = kp * (target - reading) + kd * (speed - velocity) + ki * integral + push
        implicit = gain * kd * ~actuation.explicit
        model.actuator_biasprm[:, 2] = -implicit
        model.actuator_forcerange[:] = np.clip(
            actuation.stall_effort * (np.array([[-1], [1]]) - velocity / actuation.no_load_speed), -limit, limit
        ).T
        data.ctrl[:] = (
            gain * commanded + implicit * velocity + feedforward + gravity[dofs] * actuation.motor_compensates
        )
        data.qfrc_applied[dofs] = gravity[dofs] * ~actuation.motor_compensates
        mujoco.mj_step(model, data)
        effort = commanded if experiment.effort == "commanded" else data.actuator_force
        if experiment.effort == "link":
            effort = (
                effort
                + (data.qfrc_constraint + data.qfrc_passive + data.qfrc_applied - model.dof_armature * data.qacc)[dofs]
            )
        records[index] = reading, velocity, effort
    if any(warning.number for warning in data.warning):
        raise InputError(
            experiment.chunk.label, "the simulated robot diverged", "Shorten the time step, or change the true values."
        )
    # Effort jumps with each held command, so it is taken from the step that follows a sample, not interpolated.
    following = np.minimum(np.searchsorted(times, experiment.chunk.time - step / 2), len(times) - 1)
    position, velocity = (
        Signal(times, records[:, channel]).interpolated_at(experiment.chunk.time) for channel in (0, 1)
    )
    return np.stack([position, velocity, records[following, 2]])


def noisy_recording(
    experiment: Experiment, truth: Dynamics, interpolate: bool, noise: dict[str, float], random: np.random.Generator
) -> Recording:
    """The chunk's data with its measured channels simulated. `noise` is each one's standard deviation."""
    data, joints = experiment.chunk.data, experiment.joints
    channels = {name: signal for name, signal in data.channels.items() if name not in (*MEASURED, "pose")}
    for name, clean in zip(MEASURED, simulate(experiment, truth, interpolate)):
        if name in data.channels:
            values = np.tile(
                joints.held[[experiment.robot.joint_names.index(joint) for joint in data.joints]]
                * (1 if name == "position" else np.nan),
                (len(clean), 1),
            )
            values[:, joints.columns[joints.columns >= 0]] = clean[:, joints.columns >= 0]
            values[:, ~data.has(name)] = np.nan
            channels[name] = Signal(experiment.chunk.time, values + random.normal(0, noise[name], values.shape))
    return replace(data, channels=channels, effort_meaning=experiment.effort or "motor", command_shift=0.0)  # type: ignore[arg-type]
