"""What the actuator's `start` hook is given at each restart.

Beside the state, that is the mean of several signals over the moments that follow. A state that no log holds, such as
an integrator's, can be worked out from those: means need no derivative of the noisy positions, as one instant would.
"""

from collections.abc import Iterable

import numpy as np

from sysid_pipeline.actuator.effect import AHEAD, HOOKS, Effect, signature_of
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.model.rigid_body import inverse_dynamics
from sysid_pipeline.support.arrays import Floats

_SECONDS, _LEAST_SAMPLES = 0.15, 8  # of the log, over which the means are taken
_POINTS = 120
_AT_REST = 0.02  # rad/s, below which dry friction may have either sign


def _means_ahead(experiment: Experiment) -> dict[str, Floats]:
    """(W, n) for each of `AHEAD`, under a Hann window. Its derivatives give the mean velocity and acceleration."""
    data, joints, restarts = experiment.chunk.data, experiment.joints, experiment.restarts
    span = max(_SECONDS, _LEAST_SAMPLES * data.position.period)
    step, rate = span / _POINTS, 2 * np.pi / span
    since = step * (np.arange(_POINTS) + 0.5)
    window = (1 - np.cos(rate * since)) / _POINTS
    at = experiment.chunk.time[0] + restarts.steps[:, None] * experiment.timestep + since
    shape = (*at.shape, experiment.size)
    logged = Signal(data.position.time, joints.gather(data.position.values)).interpolated_at(at.ravel())
    travel = np.nan_to_num(logged.reshape(shape) - restarts.position[:, None])
    speeds = np.gradient(travel, step, axis=1)
    commands, drives = experiment.commands, experiment.transmission.drives
    rows = commands.history + ((at - experiment.chunk.time[0]) / experiment.timestep).astype(int)
    rows = np.minimum(rows, len(commands.position) - 1)
    error = commands.position[rows] - drives.motor_motion(restarts.position[:, None] + travel)
    speed_target = 0 * error if commands.velocity is None else commands.velocity[rows]
    velocity = -rate * np.sin(rate * since) @ travel / _POINTS
    acceleration = rate**2 * np.cos(rate * since) @ travel / _POINTS
    motion = experiment.all_motion(np.array([restarts.position + window @ travel, velocity, acceleration]))
    load = inverse_dynamics(experiment.robot, experiment.robot.source_dynamics, motion)[:, joints.simulated]
    means = (
        drives.motor_effort(load - experiment.carried_weight(motion[0])),
        *drives.motor_motion(np.array([window @ travel, velocity, acceleration])),
        window @ np.clip(drives.motor_motion(speeds) / _AT_REST, -1.0, 1.0),
        window @ error,
        window @ (np.cumsum(error, axis=1) - error / 2) * step,
        window @ speed_target,
        window @ (np.cumsum(speed_target, axis=1) - speed_target / 2) * step,
    )
    return dict(zip(AHEAD, means, strict=True))


def start_signals(experiment: Experiment, effects: Iterable[Effect]) -> Floats:
    """(W, n, signals) in the hook's order. Those that take time to find are zero unless an effect reads them."""
    restarts = experiment.restarts
    signals = {"position": restarts.position, "velocity": restarts.velocity, "logged_integral": restarts.integral}
    read = {name for effect in effects if "start" in effect.steps for name in signature_of(effect.steps["start"])[0]}
    if "load" in read:
        signals["load"] = experiment.restart_load
    if read.intersection(AHEAD):
        signals |= _means_ahead(experiment)
    return np.stack([signals.get(name, 0 * restarts.position) for name in HOOKS["start"].given], axis=-1)
