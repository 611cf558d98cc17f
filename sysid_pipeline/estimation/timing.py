"""How the residuals would change if the log's clock, the controller's period, the step or a filter were otherwise.

None of these is a value of the asset. They are small, so each enters the posterior as one linear term.
"""

from dataclasses import replace

import numpy as np

from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.replay import Comparison
from sysid_pipeline.estimation.stability import delivered_gains, drive_responses
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats

_STRETCH, _PERIOD = 1e-3, 1e-4  # by which the clock and the controller's period (s) are moved to find their slopes
_SLOPES_ERR = 1e-3  # share of a differenced slope's square
_OVER_RIPPLE = 10.0  # times those, where impacts or switches ripple the residuals


def _stretched(chunk: Chunk, factor: float) -> Chunk:
    channels = {name: Signal(signal.time * factor, signal.values) for name, signal in chunk.data.channels.items()}
    for name, power in (("velocity", 1), ("acceleration", 2)) if chunk.by_torque else ():
        channels[name] = Signal(channels[name].time, channels[name].values / factor**power)
    skipped = tuple((start * factor, end * factor) for start, end in chunk.skipped)
    return replace(chunk, data=replace(chunk.data, channels=channels), skipped=skipped)


class Timing:
    """The terms that apply to a problem on a dataset's training chunks."""

    def __init__(self, dataset: Dataset, problem: Problem) -> None:
        uncertainty = dataset.uncertainty
        self.dataset, self.problem = dataset, problem
        self._stretch, self._period = (each * (_OVER_RIPPLE if problem.rough else 1) for each in (_STRETCH, _PERIOD))
        drives = drive_responses(problem.experiments[0], dataset.robot.dynamics)
        # A controller that ran any slower would have been unstable.
        stable = min(
            (1 / (4 * np.pi * each.natural_frequency * max(each.damping_ratio, 0.5)) for each in drives), default=0.0
        )
        period = min(uncertainty.period, stable / 2)
        logged = {channel for each in problem.objective.comparisons for channel in each.channels}
        priors = {
            "clock": (0.0, uncertainty.clock),
            "period": (period, period),
            "step": (0.5, uncertainty.step * (not dataset.by_torque)),
            "velocity_lag": (0.0, uncertainty.velocity_lag * ("velocity" in logged)),
            "effort_lag": (0.0, uncertainty.effort_lag * ("effort" in logged and not dataset.by_torque)),
        }
        self.terms = [
            Parameter("timing", name, (), 0, lower=0.0 if centre else -np.inf, upper=np.inf, prior=width, centre=centre)
            for name, (centre, width) in priors.items()
            if width > 0
        ]
        self._others = {
            name: self._on(step, factor)
            for name, step, factor in (("clock", 1 + self._stretch, 1 + self._stretch), ("step", 0.5, 1.0))
            if priors[name][1]
        }

    def _on(self, step: float, factor: float) -> dict[Comparison, tuple[Problem, Comparison]]:
        """The same comparisons, with the time step and the log's clock multiplied."""
        dataset, found = self.dataset, {}
        for comparison in self.problem.objective.comparisons:
            chunk, window = comparison.experiment.chunk, dataset.window(comparison.experiment.chunk)
            settings = {"timestep": dataset.timestep * step, "window": window * factor if window else "none"}
            other = replace(
                dataset, chunks=[_stretched(chunk, factor)], simulation=dataset.simulation.model_copy(update=settings)
            )
            objective = self.problem.objective.on(other.training)
            found[comparison] = Problem(self.problem.space, objective, self.problem.engine), objective.comparisons[0]
        return found

    def slopes(self, values: Floats, comparison: Comparison) -> Floats:
        """(terms, S, K) the residuals' change for a unit of each term, at parameters `values`."""
        problem, experiment = self.problem, comparison.experiment
        if not self.terms:
            return np.zeros((0, *comparison.measured().shape))
        batch = problem.space.dynamics(np.array([values, values]))
        # A controller that holds its output feeds back the state of half a period ago, and so takes away damping
        # and inertia.
        commanded = experiment.actuation.commanded * (not experiment.chunk.data.replays_effort)
        gains, joints = delivered_gains(experiment, batch[0]) * commanded, experiment.joints.simulated
        batch.viscous[1, joints] -= gains[0] * self._period / 2
        batch.armature[1, joints] -= gains[1] * self._period / 2
        here, sampled = problem.residual_table(comparison, batch)
        slopes = {"period": (sampled - here) / self._period, "velocity_lag": 0 * here, "effort_lag": 0 * here}
        share = np.sqrt(problem.objective.share(comparison))
        weights = share * problem.objective.target(comparison, slice(0, len(here)))[1]
        if {"velocity", "effort"} & set(comparison.channels):
            motion = whole_rollout(problem.engine, experiment, batch[0])
            rates = np.gradient(motion, experiment.chunk.time, axis=0)
            speed, acceleration = motion[:, 1], rates[:, 1]
            for place, channel in ((1, "velocity"), (2, "effort")):
                if channel in comparison.channels:
                    columns = comparison.columns(channel)
                    slopes[f"{channel}_lag"][:, columns] = -weights[:, columns] * rates[:, place]
            if "effort" in comparison.channels and experiment.chunk.data.effort_meaning in ("motor", "commanded"):
                columns = comparison.columns("effort")
                slopes["period"][:, columns] += weights[:, columns] * (gains[0] * speed + gains[1] * acceleration) / 2
        for name, others in self._others.items():
            other, own = others[comparison]
            there = other.residual_table(own, batch[:1])[0] * share / np.sqrt(other.objective.share(own))
            # The integrator is of first order, so half the step removes half its error.
            slopes[name] = (there - here) * (there != 0) * (here != 0) / (self._stretch if name == "clock" else 0.5)
        return np.nan_to_num([slopes[term.key] for term in self.terms], posinf=0.0, neginf=0.0).reshape(-1, *here.shape)


def with_exact_tie(slopes: Floats, names: list[str]) -> Floats:
    """In the motion, the controller's period is the same as less viscous friction and armature.

    Differenced slopes (N, R) part them a little, and in a clean log that error would pass for knowledge of the period.
    """
    drags = [index for index, name in enumerate(names) if name.startswith(("viscous.", "damping.", "armature."))]
    if "period" not in names or not drags or not np.isfinite(slopes).all():
        return slopes
    period = names.index("period")
    directions = slopes[drags] / (np.linalg.norm(slopes[drags], axis=1, keepdims=True) + 1e-300)
    mixture = np.linalg.lstsq(directions @ directions.T, directions @ slopes[period], rcond=1e-12)[0] @ directions
    if mixture @ mixture > (1 - _SLOPES_ERR) * slopes[period] @ slopes[period]:
        slopes[period] = mixture
    return slopes
