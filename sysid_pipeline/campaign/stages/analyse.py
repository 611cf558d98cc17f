"""Say which of the campaign's numbers to believe, and what to do next.

Everything that any accepted phase fitted is judged together at the final asset, since a value fitted while
another was held wrong is only as good as that assumption.
"""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.analysis.advice import advise, likeliest
from sysid_pipeline.analysis.bench import Bench
from sysid_pipeline.analysis.diagnosis import distance_from_noise, misfit_findings, rank_families
from sysid_pipeline.analysis.effort_gain import gain_findings, regress_gain
from sysid_pipeline.analysis.identifiability import assess, verdict_findings
from sysid_pipeline.analysis.intervals import LocalFit
from sysid_pipeline.analysis.rivals import allow_for, best_rival
from sysid_pipeline.analysis.robustness import leave_one_out, step_dependence
from sysid_pipeline.campaign.provenance import accepted_parameters, provenance_of, set_by
from sysid_pipeline.campaign.workspace import ASSET, Workspace
from sysid_pipeline.fitting.selection import nuisance_parameters, with_inherited
from sysid_pipeline.fitting.stability import DriveResponse, drive_responses
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.errors import listing
from sysid_pipeline.model.findings import Finding
from sysid_pipeline.model.storage import read_json, write_json

_SECONDS = 120.0  # of training data, for the parts that simulate at a finer step or with many more parameters
_UNDERDAMPED = 0.2
_ROOM_FOR_A_RIVAL = 2.0  # times the noise; nearer the floor, no model can be much better


def analyse(workspace: Workspace) -> None:
    write_json(workspace.runs / "analysis" / "analysis.json", _analysis(workspace))


def _analysis(workspace: Workspace) -> Json:
    config = workspace.config
    asset = workspace.root / config.result / ASSET
    history = read_json(asset.with_name("verdict.json"))["history"]
    accepted = [entry["name"] for entry in history if entry["accepted"]]
    # With nothing accepted, the first attempt's parameters are judged at the source's values.
    phase = accepted[-1] if accepted else next((entry["name"] for entry in history if not entry["skipped"]), None)
    if phase is None:
        return {}
    bench = workspace.bench(asset)
    provenance = provenance_of(asset)
    earlier = accepted_parameters(provenance) if accepted else workspace.parameters(phase)
    parameters = with_inherited([], earlier, bench.magnitudes) + nuisance_parameters(bench.magnitudes)
    problem = bench.problem(parameters, config.phases[phase].residuals, bench.engine()[0])
    fit = LocalFit.at(problem, problem.initial)
    if not np.isfinite(fit.data.hessian).all():
        return {}
    scores = read_json(workspace.runs / phase / ("replay" if accepted else "baseline") / "scores.json")["roles"]
    result: Json = assess(fit) | distance_from_noise(bench, scores["train"]) | {"noise": bench.noise}
    source = workspace.robot(workspace.source_asset).dynamics
    fitted = set_by(provenance)
    for each in parameters:
        entry: Json = result["parameters"][each.name]
        entry.update(initial=each.value_in(source), value=each.value_in(bench.robot.dynamics))
        entry["moved"] = each.name in fitted and not np.isclose(entry["value"], entry["initial"], 1e-6, 1e-12)
    drives = drive_responses(bench.training[0], bench.robot.dynamics)
    result["drives"] = [vars(each) for each in drives]
    findings = [*_ringing(drives), *(misfit_findings(bench, result, scores["train"]) if accepted else ())]
    if config.analysis.enabled:
        findings += _diagnose(workspace, bench, fit, result, phase, bool(accepted))
    return result | {"findings": [*findings, *verdict_findings(result)]}


def _ringing(drives: list[DriveResponse]) -> Iterator[Finding]:
    if ringing := [
        f"{each.joint} ({each.damping_ratio:.2f} at {each.natural_frequency:.1f} Hz)"
        for each in drives
        if each.damping_ratio < _UNDERDAMPED
    ]:
        cause = f"With their links' full inertia, these drives have a low damping ratio: {listing(ringing)}."
        yield Finding("underdamped", "note", cause)


def _diagnose(
    workspace: Workspace, bench: Bench, fit: LocalFit, result: Json, phase: str, accepted: bool
) -> list[Finding]:
    """Add to `result` the parts that need more rollouts, and the advice that follows from them."""
    space, residuals = fit.problem.space, fit.problem.objective.settings
    iterations = workspace.config.analysis.refit_iterations
    short = bench.affordable(_SECONDS)
    result["effort_gain"] = regress_gain(short.training)
    result["unopened"] = rank_families(short, space.parameters, residuals)
    findings = gain_findings(result["effort_gain"])
    tried = _tried_in_vain(workspace, phase)
    rival = None
    fast = fit.problem.engine.fast  # an engine in another process takes too long for more fits
    if fast and max(result["noise_ratio"].values(), default=0.0) > _ROOM_FOR_A_RIVAL:
        unopened = likeliest(result["unopened"], tried)
        rival = best_rival(bench, space.parameters, residuals, unopened["family"] if unopened else None)
    if rival is not None:
        findings.append(allow_for(rival, fit, result))
    result["refit_gain"] = 0.0
    if accepted and fast:
        result["leave_one_out"], disagreeing = leave_one_out(bench, fit, iterations)
        result["step_dependence"], stepped = step_dependence(short, fit, result, iterations)
        findings += disagreeing + stepped
    if accepted:
        unheld = [index for index in range(len(space)) if index not in space.with_prior]
        result["refit_gain"] = 1 - fit.step(columns=unheld)[1] / max(fit.data.cost, 1e-300)
    together = {each.name for each in space.parameters} <= {each.name for each in workspace.parameters(phase)}
    result["advice"] = advise(result, phase, rival, tried, together)
    if refit := next((each for each in result["advice"] if each["action"] == "refit"), None):
        cause = "The solver stopped short" if together else "Values fitted while others were held wrong are biased"
        cause += f": a joint fit would remove {result['refit_gain']:.0%} of the cost."
        findings.append(Finding("stopped_short" if together else "needs_joint_refit", "warning", cause, refit["fix"]))
    return findings


def _tried_in_vain(workspace: Workspace, phase: str) -> set[str]:
    """The families that later phases fitted together with this one's, only to be rejected."""
    config = workspace.config
    later = config.campaign[config.campaign.index(phase) + 1 :]
    return {each.family for name in later if config.phases[name].refit for each in workspace.parameters(name)}
