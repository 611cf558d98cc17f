"""Held-out logs on the simulation's time grid, for the script that replays them inside a trainer."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.effect import AHEAD, HOOKS
from sysid_pipeline.assets.exports.result import HeldOutLog
from sysid_pipeline.engines.actuators import acting, actuator_values
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.start_signals import start_signals
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.model.free_base import base_spin
from sysid_pipeline.model.rotations import from_rpy, to_quaternion
from sysid_pipeline.support.arrays import Floats, Json

_SECONDS, _MOST_LOGS = 30.0, 4  # a trainer on a CPU replays more slowly than the robot moved


def held_out_logs(dataset: Dataset, exported: dict[str, Floats]) -> list[HeldOutLog]:
    """The start of each test log, or else of each validation log. `exported` are the values (n,) as written."""
    chunks = [chunk for chunk in dataset.chunks if not chunk.by_torque and not chunk.load]
    role = "test" if any(chunk.role == "test" for chunk in chunks) else "validation"
    chunks = [chunk for chunk in chunks if chunk.role == role][:_MOST_LOGS]
    starts = [chunk.between(chunk.time[0], chunk.time[0] + _SECONDS / len(chunks), chunk.name) for chunk in chunks]
    first = dataset.training[0]
    experiments = [
        experiment
        for experiment in replace(dataset, chunks=starts).experiments()
        if not experiment.law.joints
        and not experiment.restarts.balls.size
        and experiment.joint_names == first.joint_names
        and experiment.chunk.support.moves_base == first.chunk.support.moves_base
    ]
    return [
        HeldOutLog(experiment.chunk.label, experiment.joints.held, _arrays(dataset, experiment, exported))
        for experiment in experiments
    ]


def _arrays(dataset: Dataset, experiment: Experiment, exported: dict[str, Floats]) -> Json:
    commands, restarts, measured = experiment.commands, experiment.restarts, experiment.measured_position
    tables = [
        0 * commands.position if table is None else table
        for table in (commands.position, commands.velocity, commands.effort)
    ]
    replayed = whole_rollout(dataset.reference_engine(), experiment, dataset.robot.dynamics)[:, 0]
    arrays = {
        "replayed": replayed,
        "position": measured,
        "commands": np.stack(tables, axis=1)[commands.history :].astype(np.float32),
        "sample_steps": experiment.sample_steps,
        "sample_weights": experiment.sample_weights[:, 0],
        "restart_steps": restarts.steps,
        "restart_state": np.stack([restarts.position, restarts.velocity], axis=1),
        "setting_steps": commands.gain_steps,
    }
    effects = acting(actuator_values(experiment, dataset.robot.dynamics.batch()))
    at_restarts = dict(zip(HOOKS["start"].given, np.moveaxis(start_signals(experiment, effects), -1, 0)))
    arrays |= {f"resume.{name}": at_restarts[name] for name in ("logged_integral", *AHEAD) if at_restarts[name].any()}
    if restarts.base is not None:
        arrays["restart_base"] = np.array([_base_state(*state) for state in restarts.base.swapaxes(0, 1)])
    return arrays | {f"set.{name}": rows for name, rows in _settings(dataset, experiment, exported).items()}


def _settings(dataset: Dataset, experiment: Experiment, exported: dict[str, Floats]) -> dict[str, Floats]:
    """(G, n) each value that this log had otherwise than the export, such as its gains. NaN where they agree."""
    driven = experiment.as_driven(dataset.robot.dynamics.batch())
    values = {name: rows[0] for name, rows in actuator_values(experiment, driven).items()}
    values["delay"], settings = driven.delay[0, experiment.joints.simulated], {}
    for name in values.keys() & exported.keys():
        logged = experiment.commands.settings.get(name, np.nan * experiment.commands.stiffness)
        rows = np.where(np.isnan(logged), values[name], logged)
        differs = ~np.isclose(rows, exported[name], rtol=1e-9, atol=0.0)
        if differs.any():
            settings[name] = np.where(differs, rows, np.nan)
    return dict(sorted(settings.items()))


def _base_state(position: Floats, velocity: Floats) -> Floats:
    """(13,) position, quaternion wxyz, and the two velocities in the world's frame, from `model.free_base`'s joints."""
    turn = from_rpy(position[:2:-1])
    return np.concatenate([position[:3], to_quaternion(turn), velocity[:3], turn @ base_spin(position, velocity)])
