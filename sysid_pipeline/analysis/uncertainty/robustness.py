"""Would the answer change without one recording, or at a finer time step?"""

from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.analysis import Assessment, LeftOut, StepDependence
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.settings import SolverSettings
from sysid_pipeline.identification.intervals import LocalFit
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

# A recording disagrees if leaving it out improves the others this much, and clearly more than leaving out any other.
_OTHERS_IMPROVE, _STANDS_OUT = 0.2, 1.25
_STEP_MATTERS = 0.02  # of a value


def _refitted(bench: ReplayBench, fit: LocalFit, iterations: int) -> Floats:
    starts: list[Parameter] = [
        replace(each, initial=float(value)) for each, value in zip(fit.problem.space.parameters, fit.values)
    ]
    solver = SolverSettings(optimizer="levenberg_marquardt", max_iterations=iterations)
    return bench.problem(starts, fit.problem.objective.settings, fit.problem.engine, solver).solve().values


def _recording_costs(problem: Problem, candidates: Floats, names: list[str]) -> Floats:
    """(B, recordings)."""
    costs = np.zeros((len(candidates), len(names)))
    for comparison, cost in problem.chunk_costs(candidates).items():
        costs[:, names.index(comparison.experiment.chunk.data.name)] += cost
    return np.nan_to_num(costs, nan=np.inf, posinf=np.inf)


def leave_one_out(bench: ReplayBench, fit: LocalFit, iterations: int) -> tuple[dict[str, LeftOut], list[Finding]]:
    """Refit without each training recording. With no iterations, take one Gauss-Newton step on sums already at hand."""
    labels = np.array(fit.data.recordings)
    names = list(dict.fromkeys(fit.data.recordings))
    if len(names) < 2:
        return {}, []
    if iterations:
        fits = np.array(
            [
                _refitted(
                    replace(bench, chunks=[chunk for chunk in bench.chunks if chunk.data.name != name]), fit, iterations
                )
                for name in names
            ]
        )
    else:
        fits = np.array([fit.moved(fit.step(labels != name)[0]) for name in names])
    costs = _recording_costs(fit.problem, np.vstack([fit.values, fits]), names)
    others = ~np.eye(len(names), dtype=bool)
    improvement = 1 - np.where(others, costs[1:], 0).sum(axis=1) / np.maximum((others * costs[0]).sum(axis=1), 1e-300)
    own = np.diag(costs[1:]) / np.maximum(costs[0], 1e-300)
    table: dict[str, LeftOut] = {
        name: {
            "values": dict(zip(fit.problem.names, fits[index])),
            "others_improve": improvement[index],
            "own_cost_ratio": own[index],
        }
        for index, name in enumerate(names)
    }
    second, worst = np.argsort(improvement)[-2:]
    if improvement[worst] < _OTHERS_IMPROVE:
        return table, []
    effect = (
        f"without {names[worst]} the others' cost falls by {improvement[worst]:.0%}, "
        f"and its own grows {own[worst]:.2g}-fold"
    )
    if len(names) > 2 and improvement[worst] > _STANDS_OUT * improvement[second]:
        return table, [
            Finding(
                "recording_disagrees",
                "warning",
                f"{names[worst]} disagrees with the other recordings: {effect}.",
                "Check how it was made, or leave it out.",
            )
        ]
    return table, [
        Finding(
            "recordings_disagree",
            "warning",
            f"The recordings disagree with each other: {effect}.",
            "The model lacks something that differs between them. The intervals allow for the spread.",
        )
    ]


def step_dependence(
    bench: ReplayBench, fit: LocalFit, assessment: Assessment, iterations: int
) -> tuple[dict[str, StepDependence], list[Finding]]:
    """Refit at half the step. The integrator is first order, so twice that change leads to a step of zero."""
    finer = replace(bench, simulation=bench.simulation.model_copy(update={"timestep": bench.timestep / 2}))
    if iterations:
        change = _refitted(finer, fit, iterations) - _refitted(bench, fit, iterations)
    else:
        problems = (
            each.problem(fit.problem.space.parameters, fit.problem.objective.settings, fit.problem.engine)
            for each in (finer, bench)
        )
        fine, coarse = (
            fit if problem.experiments == fit.problem.experiments else LocalFit.at(problem, fit.values)
            for problem in problems
        )
        if not np.isfinite([fine.data.cost, coarse.data.cost]).all():
            return {}, []
        change = fine.moved(fine.step()[0]) - coarse.moved(coarse.step()[0])
    table, space = dict[str, StepDependence](), fit.problem.space
    for index, name in enumerate(space.names):
        entry = assessment["parameters"][name]
        size = max(abs(fit.values[index]), space.typical[index])
        matters = entry["verdict"] == "identifiable" and abs(2 * change[index]) > size * max(
            _STEP_MATTERS, entry["relative_interval"]
        )
        table[name] = {
            "at_half_step": fit.values[index] + change[index],
            "change_to_zero_step": 2 * change[index] / size,
            "belongs_to_step": bool(matters),
        }
    bound = [
        f"{name} ({value:.3g} to {value + 2 * shift:.3g})"
        for name, value, shift in zip(space.names, fit.values, change)
        if table[name]["belongs_to_step"]
    ]
    cause = (
        f"These values make up for the error of the {bench.timestep:g} s step, "
        f"and would change at a much finer one: {listing(bound)}."
    )
    fix = (
        "Use them at this step and with the exported drives, or refit at the step that you simulate with. "
        "If your own code computes the PD effort at each step, set robot.controller.explicit=['*']."
    )
    return table, [Finding("step_dependent", "note", cause, fix)] if bound else []
