"""Replay effort under a weak corrective PD. The correction is the effort that the model fails to explain."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.engines.base import Engine, whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.preparation import prepare
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.model.rigid_body import mass_matrix
from sysid_pipeline.model.smoothing import smooth_columns
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import InputError


def _correction(dataset: Dataset, original: Experiment, engine: Engine, frequency: float) -> tuple[Floats, Floats]:
    """The corrective effort and the effort that was replayed, (S, n) each."""
    chunk, data, robot = original.chunk, original.chunk.data, original.robot
    values = robot.dynamics
    columns = [robot.joint_names.index(name) for name in data.joints]
    if "effort" in data.channels and data.effort_meaning == "motor":
        # The motor's own gravity compensation is in its effort already. An outside force is not.
        effort, feedforward = data.channels["effort"], "none" if original.actuation.motor_compensates.any() else "auto"
    elif "effort_command" in data.channels and not data.has("position_command").any():
        sent = data.channels["effort_command"]
        feedforward = dataset.controller.feedforward
        delayed = [
            np.interp(chunk.time - values.delay[joint], sent.time, sent.held_at(sent.time)[:, column])
            for column, joint in enumerate(columns)
        ]
        effort = Signal(chunk.time, np.column_stack(delayed) * values.gain[columns])
    else:
        raise InputError(data.name, "the correction needs motor effort, or pure effort commands", "Map one of them.")
    position, velocity, _ = smooth_columns(chunk.time, data.position.values, chunk.time)
    rate = 2 * np.pi * frequency
    inertia = np.diag(mass_matrix(robot, values, original.joints.held))[columns]
    stiffness, damping = inertia * rate**2, 2 * inertia * rate
    moving = np.where([name in original.joint_names for name in data.joints], 1.0, np.nan)
    channels = {
        "position": data.position,
        "position_command": Signal(chunk.time, position * moving),
        "velocity_command": Signal(chunk.time, velocity * moving),
        "effort_command": Signal(effort.time, effort.values * moving),
        "stiffness": Signal(chunk.time[:1], stiffness[None]),
        "damping": Signal(chunk.time[:1], damping[None]),
    }
    plain = replace(values, gain=np.ones_like(values.gain), delay=0 * values.delay, integral=0 * values.integral)
    controller = Controller(feedforward=feedforward, clamp="none", commands="interpolate", hold=dataset.controller.hold)  # type: ignore[arg-type]
    experiment = prepare(
        replace(robot, dynamics=plain),
        replace(chunk, data=replace(data, channels=channels)),
        controller,
        dataset.timestep,
    )
    simulated = whole_rollout(engine, experiment, plain)
    own = experiment.joints.gather
    return own(stiffness) * (own(position) - simulated[:, 0]) + own(damping) * (own(velocity) - simulated[:, 1]), own(
        effort.interpolated_at(chunk.time)
    )


def unexplained_effort(dataset: Dataset, engine: Engine, frequency: float) -> Json:
    """RMS correction (N m), overall and by joint.

    The PD is critically damped at `frequency` (Hz) on each joint's inertia.
    """
    experiments = dataset.experiments()
    correction, effort = (
        np.vstack(parts) for parts in zip(*(_correction(dataset, each, engine, frequency) for each in experiments))
    )
    joints = {
        name: {
            "correction_rms": float(np.sqrt(np.mean(correction[:, index] ** 2))),
            "effort_rms": float(np.sqrt(np.mean(effort[:, index] ** 2))),
        }
        for index, name in enumerate(experiments[0].joint_names)
    }
    return {"frequency": frequency, "correction_rms": float(np.sqrt(np.nanmean(correction**2))), "joints": joints}
