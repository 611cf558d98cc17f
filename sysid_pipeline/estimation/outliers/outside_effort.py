"""The joint effort that would turn a replay into its log, on an even grid and smoothed.

With e = measured - simulated position, that is M e'' + (viscous + kd) e' + kp e + ki INT(e) to first order. It starts
and ends with the force, where the error itself lingers.
"""

from dataclasses import dataclass, replace

import numpy as np

from sysid_pipeline.actuator.registry import value_of
from sysid_pipeline.engines.base import Engine, whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.inverse_dynamics import measured_motion
from sysid_pipeline.estimation.residuals.replay import DIVERGED, Comparison
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.rigid_body import mass_matrix
from sysid_pipeline.support.arrays import Floats, Ints

_PERIOD, _SMOOTHING = 0.02, 0.2  # s
_FEWEST_CELLS = 10


@dataclass(frozen=True, eq=False)
class OutsideEffort:
    """At T instants of one chunk, for its n joints. NaN where nothing was measured."""

    experiment: Experiment
    time: Floats  # (T,)
    effort: Floats  # (T, n) N m
    error: Floats  # (T, n) rad
    demand: Floats  # (4, T, n) the replay's own speed, acceleration, motor effort and position

    @property
    def period(self) -> float:
        """Seconds between the instants."""
        return self.experiment.chunk.duration / len(self.time)

    def smoothed_alike(self, values: Floats) -> Floats:
        """Other signals (T, n), smoothed as `effort` is."""
        return _smoothed(values, _width(self.period))


def _width(period: float) -> int:
    """The odd number of instants over which the effort is smoothed."""
    return max(round(_SMOOTHING / period), 3) | 1


def _replay_in_cells(experiment: Experiment, engine: Engine, dynamics: Dynamics, cells: Ints) -> Floats:
    """(T, 4, n) the replay's mean position, velocity, motor effort and error in each cell. `cells` (S,) has each
    sample's.
    """
    sums, counts = np.zeros((2, cells[-1] + 1, 4, experiment.size))
    measured = experiment.measured_position - dynamics.encoder_bias[experiment.joints.simulated]
    for samples, values, _ in engine.rollout(replace(experiment, effort="motor"), dynamics.batch()):
        own = np.nan_to_num(values[0], nan=DIVERGED, posinf=DIVERGED, neginf=DIVERGED).clip(-DIVERGED, DIVERGED)
        own = np.concatenate([own, measured[samples, None] - own[:, :1]], axis=1)
        rows, firsts = np.unique(cells[samples], return_index=True)
        sums[rows] += np.add.reduceat(np.nan_to_num(own), firsts)
        counts[rows] += np.add.reduceat(np.isfinite(own), firsts, dtype=float)
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


def _smoothed(values: Floats, width: int) -> Floats:
    window, known = np.hanning(width + 2)[1:-1], np.isfinite(values)
    sums, weights = (
        np.column_stack([np.convolve(column, window)[width // 2 :][: len(values)] for column in part.T])
        for part in (np.where(known, values, 0), known)
    )
    return np.divide(sums, weights, out=np.full_like(sums, np.nan), where=weights > window.sum() / 4)


def _drive_gains(experiment: Experiment, dynamics: Dynamics, steps: Floats) -> tuple[Floats, Floats]:
    """(T, n) each: the stiffness and damping that the motors deliver."""
    commands, joints = experiment.commands, experiment.joints.simulated
    rows = np.searchsorted(commands.gain_steps, steps, side="right") - 1

    def setting(name: str) -> Floats:
        own = (getattr(dynamics, name) if name in ("stiffness", "damping") else value_of(dynamics, name))[joints]
        logged = commands.settings[name][rows] if name in commands.settings else np.nan
        return np.where(np.isnan(logged), own, logged)

    constant = value_of(dynamics, "motor_kt")[joints]
    per_volt = constant / value_of(dynamics, "motor_resistance")[joints]
    duty = np.where(
        (constant > 0) & (setting("duty_gain") > 0), per_volt * setting("voltage") * setting("duty_ratio"), 1.0
    )
    gain = dynamics.gain[joints] * experiment.actuation.commanded
    return gain * duty * setting("stiffness"), gain * (setting("damping") + constant * per_volt)


def outside_effort(experiment: Experiment, engine: Engine, dynamics: Dynamics) -> OutsideEffort | None:
    """None if the replay diverges, or is too short to tell."""
    chunk, joints = experiment.chunk, experiment.joints.simulated
    count = int(chunk.duration / max(_PERIOD, 1.05 * chunk.data.position.period))
    if count < _FEWEST_CELLS:
        return None
    if chunk.by_torque:
        return _left_of_the_torque(experiment, engine, dynamics)
    period = chunk.duration / count
    since = period * (np.arange(count) + 0.5)
    cells = np.minimum(((chunk.time - chunk.time[0]) / period).astype(int), count - 1)
    *replayed, error = np.swapaxes(_replay_in_cells(experiment, engine, dynamics, cells), 0, 1)
    if (np.abs(replayed[0]) > DIVERGED / 2).any():
        return None
    unbroken = error.copy()
    unbroken[cells[np.searchsorted(experiment.sample_steps, experiment.restarts.steps - 1)]] = np.nan
    speed = np.gradient(unbroken, period, axis=0) + 0 * unbroken
    acceleration = np.pad(np.diff(unbroken, 2, axis=0), ((1, 1), (0, 0)), constant_values=np.nan) / period**2
    driven = experiment.as_driven(dynamics)
    stiffness, damping = _drive_gains(experiment, driven, since / experiment.timestep)
    integral = (driven.gain * driven.integral)[joints] * experiment.actuation.servo
    drives, motors, width = experiment.transmission.drives, experiment.transmission.motors, _width(period)
    drive_error = drives.motor_motion(error)
    pulled = stiffness * drive_error + integral * period * np.nancumsum(drive_error, axis=0)
    braked = drives.joint_effort(damping * drives.motor_motion(speed))
    braked += motors.joint_effort(driven.viscous[joints] * motors.motor_motion(speed))
    by_law = experiment.law.joint_gains(driven, experiment.joints.held)[:, joints][:, :, joints]
    pulled = drives.joint_effort(pulled) + np.nan_to_num(error) @ by_law[0]
    braked += np.nan_to_num(speed) @ by_law[1]
    effort = _smoothed(pulled, width) + np.nan_to_num(_smoothed(braked, width))
    inertia = mass_matrix(experiment.robot, driven, experiment.joints.held)[np.ix_(joints, joints)]
    effort += np.nan_to_num(_smoothed(acceleration, width)) @ inertia
    position, velocity, motor = (_smoothed(each, 3) for each in replayed)
    demand = np.stack([velocity, np.gradient(velocity, period, axis=0), motor, position])
    return OutsideEffort(experiment, chunk.time[0] + since, effort, error, demand)


def _left_of_the_torque(experiment: Experiment, engine: Engine, dynamics: Dynamics) -> OutsideEffort:
    """A fit by torque has it outright. That is then its `error` too."""
    position, velocity, acceleration, _ = measured_motion(experiment)
    model = whole_rollout(engine, experiment, dynamics)[:, 2]
    left = Comparison.of(experiment).measured() / experiment.effort_scale(dynamics) - model
    demand = np.stack([velocity, acceleration, model, position])
    smooth = _smoothed(left, _width(experiment.chunk.data.position.period))
    return OutsideEffort(experiment, experiment.chunk.time, smooth, left, demand)
