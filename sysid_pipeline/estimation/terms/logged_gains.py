"""Which of the gains that logs state go into the asset."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.registry import value_of
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS
from sysid_pipeline.model.robot import Robot


def with_logged_gains(robot: Robot, dynamics: Dynamics, training: list[Chunk]) -> Dynamics:
    """The asset's drives reproduce the first training recording, unless another takes its gains from the asset."""
    for name in GAINS:
        gains = getattr(dynamics, name).copy()
        settled = set[str]()
        logs = [chunk.data for chunk in training]
        relied_on = {
            joint
            for data in logs
            for joint, bare in zip(data.joints, data.has("position_command") & ~data.has(name))
            if bare
        }
        for data in (data for data in logs if name in data.channels):
            for joint, value in zip(data.joints, data.channels[name].held_at(data.position.time[:1])[0]):
                if np.isfinite(value) and joint not in settled | relied_on:
                    gains[robot.joint_names.index(joint)] = value
                    settled.add(joint)
        dynamics = replace(dynamics, **{name: gains})
    return _with_register(robot, dynamics, training)


def _with_register(robot: Robot, dynamics: Dynamics, training: list[Chunk]) -> Dynamics:
    """A servo takes the first log's settings. Its register is also stated as the stiffness that it gives."""
    registered = np.zeros(len(robot.joints), dtype=bool)
    for data in (chunk.data for chunk in reversed(training)):
        for name in (name for name in ("duty_gain", "voltage", "max_duty") if name in data.channels):
            logged = np.full(len(robot.joints), np.nan)
            logged[[robot.joint_names.index(joint) for joint in data.joints]] = data.channels[name].held_at(
                data.position.time[:1]
            )[0]
            registered |= np.isfinite(logged) & (name == "duty_gain")
            dynamics = dynamics.with_values(**{name: np.where(np.isfinite(logged), logged, value_of(dynamics, name))})
    register, voltage, kt, resistance = (
        value_of(dynamics, name) for name in ("duty_gain", "voltage", "motor_kt", "motor_resistance")
    )
    stiffness = (
        register * value_of(dynamics, "duty_ratio") * np.where(kt > 0, voltage * kt / resistance / dynamics.gain, 1.0)
    )
    return dynamics.with_values(
        stiffness=np.where(registered, stiffness, dynamics.stiffness), damping=dynamics.damping * ~registered
    )
