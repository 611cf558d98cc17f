"""Estimate the offset between a log's commands and its motion, against the simulated response.

Correlating commands with motion would measure the servo's own lag. Correlating the simulated with the measured
motion removes the lag that the model knows of. A short fit of the offset beside the joints' own terms then removes
the lag that the model has wrong. From commands and motion alone, an offset and an actuator delay are one number.
"""

from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.recordings import Offset
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.settings import FamilySettings, ResidualSettings, SimulationSettings, SolverSettings
from sysid_pipeline.estimation.terms.selection import nuisance_parameters, select_parameters
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.checks.lag import common_lag, response_lag
from sysid_pipeline.telemetry.chunking import SplitSettings, cut

_SECONDS = 30.0  # of training motion that the estimate uses
_REACH = 0.3  # s by which the fit may correct the correlation
_WIDE_SPREAD = 0.02  # s
_NUISANCE = {
    name: FamilySettings(when="logged_gains" if name == "gain" else "useful")
    for name in ("friction", "viscous", "armature", "stiffness", "damping", "gain")
}


def simulated_lag(dataset: Dataset) -> float | None:
    """Seconds by which the measured motion trails the simulated, on the longest training chunk."""
    experiment = max(dataset.training, key=lambda each: each.chunk.duration)
    if experiment.restarts.windowed:
        return None
    time, data = experiment.chunk.time, experiment.chunk.data
    even = np.arange(time[0], time[-1], max(data.position.period, 0.002))
    simulated = Signal(
        time, whole_rollout(dataset.fast_engine(), experiment, dataset.robot.dynamics)[:, 0]
    ).interpolated_at(even)
    measured = experiment.joints.gather(data.position.interpolated_at(even))
    with np.errstate(invalid="ignore", over="ignore"):
        spreads = np.std([simulated, measured], axis=1)
        alike = (spreads.min(axis=0) > 1e-3) & (spreads.min(axis=0) > 0.2 * spreads.max(axis=0))
    if not alike.any() or len(even) < 8:
        return None
    lag, match = common_lag(simulated[:, alike], measured[:, alike], even[1] - even[0])
    return lag if match.mean() > 0.6 else None


def estimate_offset(
    recording: Recording, split: SplitSettings, robot: Robot, controller: Controller, simulation: SimulationSettings
) -> tuple[Offset, list[Finding]]:
    """`offset` is the seconds by which to move commands later; the asset's own delay is not part of it."""

    def dataset(shift: float) -> Dataset:
        chunks, _ = cut(recording.shifted(shift), split)
        own = [chunk for chunk in chunks if chunk.role == "train"] or chunks
        return Dataset(robot, [replace(chunk, role="train") for chunk in own], controller, simulation).shortened(
            _SECONDS
        )

    known_delay = float(robot.dynamics.delay[[name in recording.joints for name in robot.joint_names]].mean())
    coarse = simulated_lag(dataset(0.0))
    if coarse is None:
        coarse = response_lag(recording) or 0.0
    # A delay cannot be negative, so the commands are moved early and the fitted delay brings them back.
    shift = coarse + known_delay - _REACH
    early = dataset(shift)
    residuals = ResidualSettings()
    engine = early.fast_engine()
    families = _NUISANCE | {"delay": FamilySettings(initial=_REACH, bounds=(0.0, 2 * _REACH), prior="none")}
    parameters = select_parameters(families, early.magnitudes, "align") + nuisance_parameters(early.magnitudes)
    problem = early.problem(parameters, residuals, engine)
    values = problem.solve().values
    offset = shift + float(values[problem.names.index("delay.all")]) - known_delay

    fitted = early.with_dynamics(problem.space.dynamics(values[None])[0])
    moving = [
        name
        for name, travel, used in zip(
            robot.joint_names, early.magnitudes.highest - early.magnitudes.lowest, early.magnitudes.commanded
        )
        if used and travel > 0.01
    ]
    delays = select_parameters(
        {"delay": FamilySettings(joints=tuple(moving), bounds=(0.0, 2 * _REACH), shared=False, prior="none")},
        fitted.magnitudes,
        "align",
    )
    joints, findings = {}, []
    if delays:
        separate = fitted.problem(
            delays, residuals, engine, SolverSettings(optimizer="levenberg_marquardt", max_iterations=4)
        ).solve()
        joints = {
            parameter.key: shift + float(value) - known_delay for parameter, value in zip(delays, separate.values)
        }
    else:
        findings.append(
            Finding(
                "alignment_unreliable",
                "error",
                "No commanded joint moves, so no offset can be estimated.",
                "State `align`, or set it to none.",
            )
        )
    spread = float(np.ptp(list(joints.values()))) if joints else 0.0
    if spread > _WIDE_SPREAD or problem.space.at_bound(values)[problem.names.index("delay.all")]:
        cause = (
            f"The offset of {1000 * offset:.0f} ms is uncertain: the joints' own offsets span {1000 * spread:.0f} ms."
        )
        findings.append(
            Finding("alignment_unreliable", "warning", cause, "Fit `delay` for each joint, or state the offset.")
        )
    return {"offset": offset, "spread": spread, "joints": joints}, findings
