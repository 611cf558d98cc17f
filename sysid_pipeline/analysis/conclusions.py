"""Say which of a campaign's numbers to believe, and what to do next.

Everything that any accepted phase fitted is judged together at the final asset, since a value fitted while
another was held wrong is only as good as that assumption.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field

from sysid_pipeline.analysis.advice import advise
from sysid_pipeline.analysis.checks.effort_gain import gain_findings, regress_gain
from sysid_pipeline.analysis.checks.weighing import weigh
from sysid_pipeline.analysis.diagnosis import distance_from_noise, misfit_findings
from sysid_pipeline.analysis.next_step import allow_for, forward_step
from sysid_pipeline.analysis.uncertainty.robustness import leave_one_out, step_dependence
from sysid_pipeline.analysis.validation.trust import unexplained_findings, unexplained_shares
from sysid_pipeline.artifacts.analysis import Analysis, Assessment, Assumed
from sysid_pipeline.artifacts.scores import RoleScores
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.selection import nuisance_parameters, with_inherited
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.fitting.stability import DriveResponse, drive_responses
from sysid_pipeline.identification.identifiability import (
    allow_for_assumptions,
    assess,
    doubt_everything,
    verdict_findings,
)
from sysid_pipeline.identification.intervals import LocalFit
from sysid_pipeline.identification.posterior import posterior
from sysid_pipeline.identification.steps import Scope
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.changes import set_config
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding, as_records
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.support.storage import plain

_SECONDS = 120.0  # of training data, for the parts that simulate at a finer step or with many more parameters
_UNDERDAMPED = 0.2


class AnalysisConfig(Settings):
    """How much is worked out after the last gate."""

    enabled: bool = True  # false leaves only the intervals and verdicts
    refit_iterations: Annotated[int, Field(ge=0)] = 0  # above 0, leave-one-out and half-step fits are real refits


@dataclass(frozen=True, eq=False)
class CampaignResult:
    """What a campaign fitted. If no phase was accepted, this describes its first attempt, at the source's values."""

    bench: ReplayBench  # on the final asset
    source: Dynamics
    parameters: Sequence[Parameter]
    fitted: Collection[str]  # the names of those that a phase wrote
    accepted: bool
    phase: str  # the last that was accepted
    phase_parameters: Collection[str]
    residuals: ResidualSettings
    scores: dict[str, RoleScores]  # by role
    rejected_families: Collection[str]  # later phases fitted these together with the rest, in vain
    searched: bool = False  # a model search has tried every family
    uncertainty: Uncertainty = field(default_factory=Uncertainty)


def conclude(campaign: CampaignResult, settings: AnalysisConfig) -> Analysis:
    """Intervals, verdicts, findings and advice. Empty if the final asset diverges."""
    bench, scores = campaign.bench, campaign.scores["train"]
    parameters = with_inherited([], campaign.parameters, bench.magnitudes) + nuisance_parameters(bench.magnitudes)
    problem = bench.problem(parameters, campaign.residuals, bench.engine()[0])
    fit = LocalFit.at(problem, problem.initial)
    if not np.isfinite(fit.data.hessian).all():
        return {}
    result: Analysis = {
        **assess(fit, solved=campaign.accepted),
        **distance_from_noise(bench, scores),
        "noise": plain(bench.noise),
    }
    if campaign.accepted:
        result["assumed"] = carry_assumptions(campaign, bench, fit, result)
    for parameter in parameters:
        initial, value = parameter.value_in(campaign.source), parameter.value_in(bench.robot.dynamics)
        moved = parameter.name in campaign.fitted and not np.isclose(value, initial, 1e-6, 1e-12)
        result["parameters"][parameter.name].update({"initial": initial, "value": value, "moved": moved})
    drives = drive_responses(bench.training[0], bench.robot.dynamics)
    result["drives"] = [drive.to_json() for drive in drives]
    findings = [*_ringing(drives), *(misfit_findings(bench, result, scores) if campaign.accepted else ())]
    result["unexplained"] = unexplained_shares(bench, campaign.scores)
    findings += unexplained_findings(bench, result["unexplained"]) if campaign.accepted else ()
    if campaign.accepted and (weighed := weigh(bench, problem)):
        result["weighing"] = weighed[0]
        findings += weighed[1]
    if settings.enabled:
        findings += _diagnose(campaign, fit, result, settings.refit_iterations)
    result["findings"] = as_records([*findings, *verdict_findings(result)])
    return result


def carry_assumptions(
    campaign: CampaignResult, bench: ReplayBench, fit: LocalFit, assessment: Assessment
) -> dict[str, Assumed]:
    """Widen an assessment's intervals for all that was not fitted. Returns what the log says of that."""
    settings = campaign.source, campaign.residuals, campaign.uncertainty
    found = posterior(bench, fit.problem.space.parameters, *settings, searched=campaign.searched)
    if found is None:
        doubt_everything(assessment)
        return {}
    allow_for_assumptions(assessment, fit, found, bench, campaign.uncertainty)
    return {name: {"value": value, "deviation": deviation} for name, (value, deviation) in found.assumed.items()}


def _ringing(drives: list[DriveResponse]) -> Iterator[Finding]:
    if ringing := [
        f"{each.joint} ({each.damping_ratio:.2f} at {each.natural_frequency:.1f} Hz)"
        for each in drives
        if each.damping_ratio < _UNDERDAMPED
    ]:
        cause = f"With their links' full inertia, these drives have a low damping ratio: {listing(ringing)}."
        yield Finding("underdamped", "note", cause)


def _diagnose(campaign: CampaignResult, fit: LocalFit, result: Analysis, iterations: int) -> list[Finding]:
    """Add to `result` the parts that need more rollouts, and the advice that follows from them."""
    space, residuals = fit.problem.space, fit.problem.objective.settings
    bench, accepted, tried = campaign.bench, campaign.accepted, campaign.rejected_families
    short = bench.affordable(_SECONDS)
    result["effort_gain"] = regress_gain(short.training)
    findings = gain_findings(result["effort_gain"])
    result["unopened"], better = [], None
    if not campaign.searched:
        scope = Scope(residuals, uncertainty=campaign.uncertainty)
        result["unopened"], better = forward_step(bench, space.parameters, scope, tried)
    findings += allow_for(better, fit, result) if better else []
    fast = fit.problem.engine.fast  # an engine in another process takes too long for more fits
    result["refit_gain"] = 0.0
    if accepted and fast:
        result["leave_one_out"], disagreeing = leave_one_out(bench, fit, iterations)
        result["step_dependence"], stepped = step_dependence(short, fit, result, iterations)
        findings += disagreeing + stepped
    if accepted and not campaign.searched:
        unheld = [index for index in range(len(space)) if index not in space.with_prior]
        result["refit_gain"] = 1 - fit.step(columns=unheld)[1] / max(fit.data.cost, 1e-300)
    together = {each.name for each in space.parameters} <= set(campaign.phase_parameters)
    unbounded = fit.step(released=True)[1] / max(fit.data.cost, 1e-300) if better else 1.0
    result["advice"] = advise(result, campaign.phase, better, together, unbounded)
    if refit := next((each for each in result["advice"] if each["action"] == "refit"), None):
        cause = "The solver stopped short" if together else "Some values were fitted while others were still wrong"
        cause += f": a joint fit would remove {result['refit_gain']:.0%} of the cost."
        changes = tuple(set_config(key, value) for key, value in refit["settings"].items())
        code = "stopped_short" if together else "needs_joint_refit"
        findings.append(Finding(code, "warning", cause, refit["fix"], changes=changes))
    return findings
