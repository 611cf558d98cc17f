"""Fit one phase: from the parameters that it opens to the record of its solution.

    1. Fit the opened parameters or, if the phase searches, choose a model.
    2. Find the stretches in which an outside force acts, and leave them out.
    3. Weigh the data by the errors that are left, and descend once more, on all of it.
    4. Say what is implausible, where the remaining error is, and how much it will grow on unlike motion.

Only the training chunks take part. The others are looked at afterwards, for outside forces alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sysid_pipeline.artifacts.solution import SearchStep
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.diagnosis import diagnose
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.optimizers.solve import Solution, solve
from sysid_pipeline.estimation.outliers.finder import Outliers, find_outliers
from sysid_pipeline.estimation.phase import PhaseConfig
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.scoring import role_scores
from sysid_pipeline.estimation.search.excerpts import Excerpts
from sysid_pipeline.estimation.search.starts import Scope
from sysid_pipeline.estimation.search.stepwise import choose_model
from sysid_pipeline.estimation.stability import newly_unstable
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.torque_findings import too_little_motion
from sysid_pipeline.estimation.trials import Fit
from sysid_pipeline.estimation.verdict import failed_joints, is_most_of, missing_effect
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import Finding


@dataclass(eq=False)
class PhaseFit:
    """What `fit_phase` found. `model` starts where the last descent did, and `solution` is where that ended."""

    model: Model
    problem: Problem
    solution: Solution
    outliers: Outliers
    findings: list[Finding] = field(default_factory=list)
    path: list[SearchStep] | None = None  # None without a search
    unlike_factors: dict[str, float] = field(default_factory=dict)
    leftover: str = ""

    @property
    def fitted(self) -> Model:
        """The model at its solution."""
        return replace(self.model, fixed=self.model.fixed | self.solution.fixed).at(self.solution.values)


def fit_phase(dataset: Dataset, parameters: Sequence[Parameter], phase: PhaseConfig, journal: Journal) -> PhaseFit:
    """`dataset` has the phase's input asset. The journal may hold earlier work, from which the fit then resumes."""
    from threadpoolctl import threadpool_limits

    scope = Scope(phase.parameters, phase.solver.search_without)
    # BLAS threads would fight the engine's for the cores, and make sums depend on their number.
    with threadpool_limits(1):
        excerpts = Excerpts(dataset.training_only(), phase.residuals, journal)
        found = (
            _searched(excerpts, parameters, phase, scope)
            if phase.solver.search
            else _listed(excerpts, parameters, phase)
        )
        _examine(found, excerpts.trials.as_it_is(found.fitted), scope)
        if phase.residuals.skip_disturbances and len(dataset.chunks) > len(excerpts.dataset.chunks):
            found.outliers += find_outliers(dataset, found.fitted, ("validation", "test"))
    found.findings += found.outliers.findings(searched=phase.solver.search)
    return found


def _training_outliers(excerpts: Excerpts, model: Model) -> Outliers:
    if not excerpts.trials.residuals.skip_disturbances:
        return Outliers()
    found = find_outliers(excerpts.dataset, model, ("train",))
    excerpts.leave_out(found.left_out, model)
    return found


def _listed(excerpts: Excerpts, parameters: Sequence[Parameter], phase: PhaseConfig) -> PhaseFit:
    """Exactly the opened parameters, by the phase's own optimizer and engine."""
    dataset, journal = excerpts.dataset, excerpts.trials.journal
    problem = dataset.problem(parameters, phase.residuals, dataset.engine()[0], phase.solver)
    found = PhaseFit(Model(tuple(parameters)), problem, solve(problem, journal), Outliers())
    found.outliers = _training_outliers(excerpts, excerpts.undisturbed(found.fitted))
    if found.outliers.left_out:
        report(f"solving again without {len(found.outliers.left_out)} disturbed stretches")
        dataset = dataset.skipping(found.outliers.left_out)
        found.problem = dataset.problem(parameters, phase.residuals, dataset.engine()[0], phase.solver)
        found.solution = solve(found.problem, journal)
    first = found.solution
    descends = first.optimizer == "levenberg_marquardt" and first.converged and problem.engine.fast
    if descends and any(parameter.prior for parameter in parameters):
        weighted = excerpts.trials.weigh_by(excerpts.trials.as_it_is(found.fitted))
        found.problem = weighted.problem(dataset, phase.residuals, phase.solver)
        last = solve(found.problem, journal)
        found.model = replace(found.model, weighting=weighted.weighting)
        unmoved = [name for name, before, after in zip(first.names, first.values, last.values) if before == after]
        found.solution = replace(
            first,
            values=last.values,
            cost=last.cost,
            initial_cost=float(found.problem.cost(problem.initial)[0]),
            held=[name for name in first.held if name in unmoved],
            evaluations=first.evaluations + last.evaluations,
        )
    return found


def _searched(excerpts: Excerpts, parameters: Sequence[Parameter], phase: PhaseConfig, scope: Scope) -> PhaseFit:
    """The model that the search chooses, starting from the opened parameters."""
    choice = choose_model(excerpts, parameters, scope)
    report("fitting the chosen model to all the training data")
    outliers = _training_outliers(excerpts, choice.model)
    dataset, source = excerpts.dataset.skipping(outliers.left_out), excerpts.dataset.robot.dynamics
    problem = choice.model.problem(dataset, phase.residuals, phase.solver)
    found = PhaseFit(
        choice.model, problem, solve(problem, excerpts.trials.journal), outliers, choice.findings, choice.path
    )
    if not dataset.by_torque:
        _give_up_on_failed_joints(found, dataset, phase)
    # The last descent starts from the search's values, but the record must speak of the asset's.
    unmoved = {
        parameter.name for parameter in found.model.parameters if parameter.initial == parameter.value_in(source)
    }
    as_given = dataset.problem([], phase.residuals, problem.engine, weighting=choice.model.weighting)
    kept = [step["change"] for step in choice.path if step["outcome"] == "kept"]
    found.solution = replace(
        found.solution,
        held=[name for name in found.solution.held if name in unmoved],
        initial_cost=float(as_given.cost(np.zeros((1, 0)))[0]),
        evaluations=found.solution.evaluations + excerpts.trials.evaluations,
        reason=f"the model search added {listing(kept, 20) or 'nothing'}; then {found.solution.reason}",
    )
    fitted = found.problem.space.dynamics(found.solution.values[None])[0]
    found.findings += newly_unstable(found.problem.experiments, source, fitted)
    return found


def _give_up_on_failed_joints(found: PhaseFit, dataset: Dataset, phase: PhaseConfig) -> None:
    """A few joints that no values explain get the source's back. If most fail, the verdict refuses the whole fit."""
    source = found.model.on(dataset)
    fitted = source.with_dynamics(found.problem.space.dynamics(found.solution.values[None])[0])
    before, after = (
        role_scores(robot, "train", phase.residuals, dataset.fast_engine())[0] for robot in (source, fitted)
    )
    failed = failed_joints(after, before)
    if not failed or is_most_of(failed, after):
        return
    joints = np.isin(dataset.robot.joint_names, failed)
    found.model = found.fitted.without_joints(joints, dataset.robot.dynamics)
    found.problem = problem = found.model.problem(dataset, phase.residuals, phase.solver)
    changes: dict[str, Any] = {"names": problem.names, "values": problem.initial, "fixed": {}}
    found.solution = replace(found.solution, cost=float(problem.cost(problem.initial)[0]), **changes)
    cause = f"No values explain the motion of {listing(failed, 4)}, so the source's are kept there."
    fix = "Check those joints' columns, and whether they touch anything. The other joints' values hold."
    found.findings.append(Finding("joint_unexplained", "warning", cause, fix))


def _examine(found: PhaseFit, fit: Fit, scope: Scope) -> None:
    """Add what the fit on the excerpts says of the solution."""
    if not fit.linear.is_finite:
        return
    found.unlike_factors = fit.unlike_factors
    far_out = fit.far_out(scope.customised)
    found.findings += too_little_motion(fit.trials.whole, overrules_the_model=far_out is not None)
    found.findings += [far_out] if far_out else []
    leftover = (
        None if fit.linear.errors.is_only_noise else diagnose(fit.problem.experiments, fit.problem.engine, fit.dynamics)
    )
    if leftover:
        found.leftover = leftover.sentence
        # What a list of families leaves may be one that it lacks. A search has tried them all.
        found.findings += missing_effect(leftover) if found.path is not None else []
