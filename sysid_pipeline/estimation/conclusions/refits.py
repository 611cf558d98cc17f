"""Would the answer change if all values were fitted together, without one recording, or at a finer time step?"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from sysid_pipeline.artifacts.analysis import Assessment, LeftOut, StepDependence
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.linear_model import LinearModel, share_removed
from sysid_pipeline.estimation.linearising import linearise
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.layout import Layout
from sysid_pipeline.estimation.settings import SolverSettings
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

# A recording disagrees if leaving it out improves the others this much, and clearly more than leaving out any other.
_OTHERS_IMPROVE, _STANDS_OUT = 0.2, 1.25
_STEP_MATTERS = 0.02  # share of a value


class Refits:
    """Of a problem that starts at the fitted values. With no `iterations`, each is to first order."""

    def __init__(self, dataset: Dataset, problem: Problem, iterations: int = 0) -> None:
        self.dataset, self.problem, self.iterations = dataset, problem, iterations

    def _on(self, dataset: Dataset, solver: SolverSettings | None = None) -> Problem:
        objective, parameters = self.problem.objective, self.problem.space.parameters
        return dataset.problem(
            parameters, objective.settings, self.problem.engine, solver, weighting=objective.weighting
        )

    def _linearised(self, problem: Problem) -> LinearModel:
        return linearise(problem, Layout(problem.objective, self.dataset.magnitudes.moves))

    @cached_property
    def linear(self) -> LinearModel:
        """On all the training data."""
        return self._linearised(self.problem)

    def _refitted(self, dataset: Dataset) -> Floats:
        """(P,) on other chunks, or at another step."""
        if self.iterations:
            solver = SolverSettings(optimizer="levenberg_marquardt", max_iterations=self.iterations)
            return self._on(dataset, solver).solve().values
        linear = self.linear if dataset is self.dataset else self._linearised(self._on(dataset))
        return linear.point + linear.settled()[0] if linear.is_finite else np.nan * linear.point

    def joint_gain(self, *, released: bool = False) -> float:
        """The share of the squared error that fitting all values together would remove; if `released`, past bounds."""
        linear = self.linear
        if released:
            lower, upper = self.problem.space.released_bounds()
            linear = replace(linear, lower=lower, upper=upper)
        return max(share_removed(linear.gain(linear.settled()[0])), 0.0) if linear.is_finite else 0.0

    def _without(self, recording: str) -> Floats:
        if self.iterations:
            chunks = [chunk for chunk in self.dataset.chunks if chunk.data.name != recording]
            return self._refitted(replace(self.dataset, chunks=chunks))
        linear = self.linear
        others = np.array([experiment.chunk.data.name != recording for experiment in self.problem.experiments])
        return linear.point + linear.most_probable_step(
            *linear.normal_equations(linear.errors, others[linear.layout.chunk])
        )

    def leave_one_out(self) -> tuple[dict[str, LeftOut], list[Finding]]:
        """The fit without each training recording, and whether they disagree."""
        names = list(dict.fromkeys(experiment.chunk.data.name for experiment in self.problem.experiments))
        if len(names) < 2 or not self.linear.is_finite:
            return {}, []
        fits = np.array([self._without(name) for name in names])
        costs = np.zeros((len(names) + 1, len(names)))
        for comparison, cost in self.problem.chunk_costs(np.vstack([self.problem.initial, fits])).items():
            costs[:, names.index(comparison.experiment.chunk.data.name)] += np.nan_to_num(
                cost, nan=np.inf, posinf=np.inf
            )
        others = ~np.eye(len(names), dtype=bool)
        improvement = 1 - np.where(others, costs[1:], 0).sum(axis=1) / np.maximum(
            (others * costs[0]).sum(axis=1), 1e-300
        )
        growth = np.diag(costs[1:]) / np.maximum(costs[0], 1e-300)
        table: dict[str, LeftOut] = {
            name: {
                "values": dict(zip(self.problem.names, fits[index])),
                "others_improve": improvement[index],
                "own_cost_ratio": growth[index],
            }
            for index, name in enumerate(names)
        }
        return table, _disagreement(names, improvement, growth)

    def step_dependence(
        self, short: Dataset, assessment: Assessment
    ) -> tuple[dict[str, StepDependence], list[Finding]]:
        """Refit `short` at half the step. The integrator is first order, so twice that change leads to a step of 0."""
        finer = replace(short, simulation=short.simulation.model_copy(update={"timestep": short.timestep / 2}))
        changes, space = self._refitted(finer) - self._refitted(short), self.problem.space
        if not np.isfinite(changes).all():
            return {}, []
        table, bound = dict[str, StepDependence](), []
        for parameter, change in zip(space.parameters, changes):
            entry, value = assessment["parameters"][parameter.name], parameter.initial
            relative = 2 * change / max(abs(value), parameter.typical)
            matters = entry["verdict"] == "identifiable" and abs(relative) > max(
                _STEP_MATTERS, entry["relative_interval"]
            )
            table[parameter.name] = {
                "at_half_step": value + change,
                "change_to_zero_step": relative,
                "belongs_to_step": bool(matters),
            }
            if matters:
                bound.append(f"{parameter.name} ({value:.3g} to {value + 2 * change:.3g})")
        cause = (
            f"These values make up for the error of the {short.timestep:g} s step, "
            f"and would change at a much finer one: {listing(bound)}."
        )
        fix = (
            "Use them at this step and with the exported drives, or refit at the step that you simulate with. "
            "If your own code computes the PD effort at each step, set robot.controller.explicit=['*']."
        )
        return table, [Finding("step_dependent", "note", cause, fix)] if bound else []


def _disagreement(names: list[str], improvement: Floats, growth: Floats) -> list[Finding]:
    second, worst = np.argsort(improvement)[-2:]
    if improvement[worst] < _OTHERS_IMPROVE:
        return []
    effect = (
        f"without {names[worst]} the others' cost falls by {improvement[worst]:.0%}, "
        f"and its own grows {growth[worst]:.2g}-fold"
    )
    if len(names) > 2 and improvement[worst] > _STANDS_OUT * improvement[second]:
        cause = f"{names[worst]} disagrees with the other recordings: {effect}."
        return [Finding("recording_disagrees", "warning", cause, "Check how it was made, or leave it out.")]
    fix = "The model lacks something that differs between them. The intervals allow for the spread."
    return [Finding("recordings_disagree", "warning", f"The recordings disagree with each other: {effect}.", fix)]
