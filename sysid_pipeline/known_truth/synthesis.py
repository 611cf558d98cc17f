"""Simulated telemetry from a known truth, in plain MuJoCo.

The loop here is written apart from the engines on purpose: data made by the fitting code would hide its timing errors.
"""

from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

from sysid_pipeline.actuator.registry import VALUES, features_of, value_of
from sysid_pipeline.actuator.transmissions.loops import ball_addresses
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.known_truth.true_effects import (
    AT_THE_JOINT,
    KNOWN,
    Values,
    friction_loss,
    friction_push,
    lagged,
    motor_effort,
    profiled,
)
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS, Dynamics
from sysid_pipeline.model.mjcf import add, build_mjcf, drive_target
from sysid_pipeline.model.recording import COMMANDS, GAINS, MEASURED, Recording, Signal
from sysid_pipeline.model.scene import gravity_on
from sysid_pipeline.support.arrays import Floats, Ints
from sysid_pipeline.support.errors import InputError, listing


def _model(experiment: Experiment, dynamics: Dynamics) -> Any:
    """A gear's play is a second hinge on the same axis: a limited one for backlash alone, else a free one."""
    robot, simulated = experiment.robot, experiment.joints.simulated
    held = {index: float(position) for index, position in enumerate(experiment.joints.held) if index not in simulated}
    root, bodies = build_mjcf(robot, dynamics, experiment.timestep, held, experiment.transmission.couplings)
    actuators = add(root, "actuator")
    for index in simulated:
        joint = robot.joints[index]
        play, stiffness = (value_of(dynamics, name)[index] for name in ("backlash", "gear_stiffness"))
        add(actuators, "general", biastype="affine", **drive_target(root, joint))
        if play or np.isfinite(stiffness):
            stops = {"range": (-play, play), "solreflimit": (0.001, 1), "solimplimit": (0.9999, 0.9999, 0.001)}
            place = {"type": "slide" if joint.prismatic else "hinge", "pos": joint.anchor, "axis": joint.axis}
            add(
                bodies[joint.link],
                "joint",
                name=f"{joint.name}_gear",
                armature=1e-9,
                **place | ({} if np.isfinite(stiffness) else stops),
            )
    model = mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
    model.opt.gravity, model.opt.tolerance = gravity_on(robot.gravity, dynamics), 1e-14
    return model


def _inputs(experiment: Experiment, truth: Dynamics, values: Values, interpolate: bool) -> dict[str, Floats]:
    """(K, n) each drive's delayed and shaped commands, and its settings, at the middle of each step."""
    joints, logged, commands, inputs = experiment.joints, experiment.chunk.data.channels, experiment.commands, {}
    step, steps = experiment.timestep, np.arange(experiment.steps)
    middles = experiment.chunk.time[0] + step * (np.arange(-commands.history, experiment.steps) + 0.5)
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
    drives = experiment.transmission.drives
    inputs["position_command"] = experiment.transmission.targets(experiment.chunk.data, inputs["position_command"])
    inputs["velocity_command"] = drives.motor_motion(inputs["velocity_command"])
    inputs["effort_command"] = drives.motor_effort(inputs["effort_command"])
    low, high = np.array([experiment.robot.joints[joint].target_range for joint in joints.simulated]).T
    inputs["position_command"] = np.clip(inputs["position_command"], low, high)
    inputs = {name: lagged(each, values, step) for name, each in inputs.items()}
    inputs["position_command"] = profiled(inputs["position_command"], values, step)
    inputs["effort_command"] += friction_push(inputs["position_command"], values, step)
    inputs = {name: each[commands.history :] for name, each in inputs.items()}
    for name, schedule in commands.settings.items():
        stated = schedule[np.searchsorted(commands.gain_steps, steps, side="right") - 1]
        inputs[name] = np.where(np.isnan(stated), values[name], stated)
    lags, parts = divmod(truth.delay[joints.simulated] / step + 1e-9, 1)
    for name in GAINS:
        newer, older = (
            np.take_along_axis(inputs[name], np.maximum(steps[:, None] - lags.astype(int) - back, 0), 0)
            for back in (0, 1)
        )
        inputs[name] = newer + (older - newer) * parts
    late = commands.history + steps[:, None] - np.round(truth.delay[joints.simulated] / step).astype(int)
    path = commands.feedforward
    return inputs | {"feedforward": 0 * inputs["stiffness"] if path is None else np.take_along_axis(path, late, axis=0)}


class _TrueRobot:
    """The simulated robot's state, one step at a time."""

    def __init__(self, experiment: Experiment, truth: Dynamics) -> None:
        self.experiment, source, joints = experiment, experiment.robot.source_dynamics, experiment.joints.simulated
        self.values = {name: getattr(truth, name)[joints] for name in JOINT_DEFAULTS} | {
            "torque_enable": np.ones(len(joints))
        }
        self.values |= {name: value_of(truth, name)[joints] for name in VALUES}
        self.model = model = _model(experiment, truth)
        self.weights = _model(
            experiment, replace(truth, mass=source.mass * experiment.actuation.gravity_compensation, com=source.com)
        )
        self.data, self.at_rest = mujoco.MjData(model), mujoco.MjData(self.weights)
        self.geared = (self.values["backlash"] > 0) | np.isfinite(self.values["gear_stiffness"])
        motors = [model.joint(name).id for name in experiment.joint_names]
        self.dofs, self.places = model.jnt_dofadr[motors], model.jnt_qposadr[motors]
        self.integral, self.speed_integral, self.outside = np.zeros((3, len(joints)))
        self.shapes_friction = bool({"angle_friction", "stiction", "load_friction"} & set(features_of(truth)))
        for dof in self.dofs[self.values["sticking"] != 0]:
            model.dof_solref[dof], model.dof_solimp[dof] = (0.02, 1), (0.9, 0.95, 0.001, 0.5, 2)
        model.dof_solimp[self.dofs[self.values["sticking"] > 0], :2] = 0.9999
        self.data.qpos[self.places] = experiment.restarts.position[0] - self.values["encoder_bias"]
        self.data.qvel[self.dofs] = experiment.restarts.velocity[0]
        places, dofs = ball_addresses(model)
        if experiment.restarts.balls.size:
            self.data.qpos[places], self.data.qvel[dofs] = np.split(experiment.restarts.balls[0], [4], axis=1)

    def _of_gears(self, array: Floats, places: Ints) -> Floats:
        return np.where(self.geared, array[places + self.geared], 0.0)

    def _gravity_compensation(self) -> Floats:
        gravity = np.zeros(self.model.nv)
        if self.experiment.actuation.gravity_compensation.any():
            self.at_rest.qpos[:] = self.data.qpos
            mujoco.mj_kinematics(self.weights, self.at_rest)
            mujoco.mj_comPos(self.weights, self.at_rest)
            mujoco.mj_rne(self.weights, self.at_rest, 0, gravity)
        return gravity[self.dofs]

    def _drive(self, now: Values, reading: Floats, speed: Floats, feedforward: Floats) -> tuple[Floats, Floats, Floats]:
        """The commanded and the delivered effort, and how the latter falls with speed."""
        actuation, error = self.experiment.actuation, now["position_command"] - reading
        error = np.sign(error) * np.maximum(np.abs(error) - now["dead_band"], 0.0)
        windup = np.array(
            [self.experiment.robot.joints[index].integral_limit for index in self.experiment.joints.simulated]
        )
        self.integral = np.clip(self.integral + self.experiment.timestep * error, -windup, windup)
        commanded = (
            now["stiffness"] * error + now["damping"] * (now["velocity_command"] - speed) + now["effort_command"]
        )
        wanted = (commanded - now["effort_command"]) / np.maximum(now["damping"], 1e-30) + speed
        too_fast = np.sign(wanted) * np.maximum(np.abs(wanted) - now["cascade_speed"], 0.0)
        commanded -= now["damping"] * too_fast
        growth = self.experiment.timestep * now["cascade_rate"] * (commanded - now["effort_command"])
        self.speed_integral = np.clip(self.speed_integral + growth, -now["cascade_limit"], now["cascade_limit"])
        commanded += self.speed_integral + now["integral"] * actuation.servo * self.integral
        effort, slope = now["gain"] * commanded + feedforward, now["gain"] * now["damping"] * ~actuation.explicit
        if now["motor_kt"].any():
            effort, slope = motor_effort(effort, slope, error, speed, now)
        centre, limit = (now["effort_centre"], now["effort_limit"]) if actuation.clamped else (0.0, np.inf)
        own = np.isfinite(now["stall_effort"]) & actuation.clamped
        stall, free = (np.where(own, now[name], getattr(actuation, name)) for name in ("stall_effort", "no_load_speed"))
        line = stall * (np.array([[-1], [1]]) - speed / free)
        low, high = np.clip(line, centre - limit, centre + limit)
        powered = now["torque_enable"] * actuation.commanded
        return commanded, powered * np.clip(effort, low, high), powered * slope * ((low < effort) & (effort < high))

    def step(self, inputs: Values) -> tuple[Floats, Floats, Floats]:
        """Take a step, and return the position, velocity and effort that a log would show at its start."""
        model, data, dofs, actuation = self.model, self.data, self.dofs, self.experiment.actuation
        now = self.values | inputs
        angle, speed = data.qpos[self.places] + now["encoder_bias"], data.qvel[dofs]
        twist, twisting = self._of_gears(data.qpos, self.places), self._of_gears(data.qvel, dofs)
        reading, on_link = angle + twist * (now["encoder_side"] == 1), now["encoder_side"] > 0
        gravity = self._gravity_compensation()
        feedforward, drives = (
            now["feedforward"] + gravity * actuation.motor_compensates,
            self.experiment.transmission.drives,
        )
        mixing = drives.matrix
        if drives.is_direct:
            commanded, effort, slope = self._drive(now, reading, speed, feedforward)
            data.ctrl[:], data.qfrc_applied[dofs] = effort + slope * speed, 0.0
        else:
            commanded, effort, slope = self._drive(now, mixing @ reading, mixing @ speed, 0 * feedforward)
            data.ctrl[:], data.qfrc_applied[dofs] = effort + slope * (mixing @ speed), feedforward
            effort = effort @ mixing + feedforward
        model.actuator_biasprm[:, 2] = -slope
        data.qfrc_applied[dofs] += gravity * ~actuation.motor_compensates
        data.qfrc_applied[dofs] -= now["spring_rate"] * (reading - now["spring_angle"])
        if (springs := np.isfinite(now["gear_stiffness"])).any():
            wound = twist - np.clip(twist, -now["backlash"], now["backlash"])
            data.qfrc_applied[dofs[springs] + 1] = -now["gear_stiffness"][springs] * wound[springs]
            model.dof_damping[dofs[springs] + 1] = (now["gear_damping"] * (np.abs(twist) >= now["backlash"]))[springs]
        if self.shapes_friction:
            model.dof_frictionloss[dofs] = friction_loss(now["friction"], reading, speed, effort, self.outside, now)
        mujoco.mj_step(model, data)
        if self.shapes_friction:
            friction, rows = np.zeros(model.nv), data.efc_type == mujoco.mjtConstraint.mjCNSTR_FRICTION_DOF
            friction[data.efc_id[rows]] = data.efc_force[rows]
            self.outside = (data.qfrc_spring + data.qfrc_constraint - friction - data.qfrc_bias)[dofs]
            self.outside += gravity * ~actuation.motor_compensates
        if self.experiment.effort == "link":
            effort = effort + (data.qfrc_constraint + data.qfrc_passive - model.dof_armature * data.qacc)[dofs]
            effort += gravity * ~actuation.motor_compensates
        return (
            angle + twist * on_link,
            speed + twisting * on_link,
            commanded if self.experiment.effort == "commanded" else effort,
        )


def simulate(experiment: Experiment, truth: Dynamics, interpolate: bool) -> Floats:
    """Position, velocity and effort (3, S, n) at the chunk's sample times, without noise, from its first state."""
    unknown = [*(set(features_of(truth)) - KNOWN), *(["contact"] if experiment.touching else [])]
    if not experiment.transmission.motors.is_direct:  # its motors' terms are plain MuJoCo's, on tendons
        unknown += [f"{name} on a geared motor" for name in set(features_of(truth)) & AT_THE_JOINT]
    unknown += [experiment.law.description.removeprefix("the ")] if experiment.law.joints else []
    if unknown:
        raise InputError(
            experiment.chunk.label, f"the known-truth simulator has no {listing(unknown)}", "Leave that out."
        )
    step, robot = experiment.timestep, _TrueRobot(experiment, truth)
    times = experiment.chunk.time[0] + step * np.arange(experiment.steps)
    inputs = _inputs(experiment, truth, robot.values, interpolate)
    mujoco.set_mju_user_warning(lambda _: None)
    records = np.array(
        [robot.step({name: each[index] for name, each in inputs.items()}) for index in range(len(times))]
    )
    if any(warning.number for warning in robot.data.warning):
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
