"""Say which of the campaign's numbers to believe, and what to do next.

Everything that any accepted phase fitted is judged together at the final asset, since a value fitted while
another was held wrong is only as good as that assumption.
"""

import numpy as np

from sysid_pipeline.analysis.bench import Bench
from sysid_pipeline.analysis.diagnosis import advise, distance_from_noise, rank_families
from sysid_pipeline.analysis.effort_gain import gain_findings, regress_gain
from sysid_pipeline.analysis.identifiability import assess, verdict_findings
from sysid_pipeline.analysis.intervals import LocalFit
from sysid_pipeline.analysis.robustness import leave_one_out, step_dependence
from sysid_pipeline.campaign.provenance import accepted_parameters, provenance_of
from sysid_pipeline.campaign.workspace import ASSET, Workspace
from sysid_pipeline.fitting.selection import nuisance_parameters, with_inherited
from sysid_pipeline.fitting.stability import drive_responses
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.errors import listing
from sysid_pipeline.model.findings import Finding
from sysid_pipeline.model.storage import read_json, write_json

_SECONDS = 120.0  # of training data, for the parts that simulate at a finer step or with many more parameters
_UNDERDAMPED = 0.2


def analyse(workspace: Workspace) -> None:
    config = workspace.config
    asset = workspace.root / workspace.config.result / ASSET
    history = read_json(asset.with_name("verdict.json"))["history"]
    accepted = [entry["name"] for entry in history if entry["accepted"]]
    # With nothing accepted, the first attempt's parameters are judged at the source's values.
    phase = accepted[-1] if accepted else next((entry["name"] for entry in history if not entry["skipped"]), None)
    result: Json = {}
    if phase is not None:
        bench = workspace.bench(asset)
        earlier = accepted_parameters(provenance_of(asset)) if accepted else workspace.parameters(phase)
        parameters = with_inherited([], earlier, bench.magnitudes) + nuisance_parameters(bench.magnitudes)
        problem = bench.problem(parameters, config.phases[phase].residuals, bench.fast_engine())
        fit = LocalFit.at(problem, problem.initial)
        if np.isfinite(fit.data.hessian).all():
            scores = read_json(workspace.runs / phase / ("replay" if accepted else "baseline") / "scores.json")[
                "roles"
            ]["train"]
            result = _analysis(workspace, bench, fit, scores, phase, bool(accepted))
    write_json(workspace.runs / "analysis" / "analysis.json", result)


def _analysis(workspace: Workspace, bench: Bench, fit: LocalFit, scores: Json, phase: str, accepted: bool) -> Json:
    settings = workspace.config.analysis
    space = fit.problem.space
    result = assess(fit)
    source = workspace.robot(workspace.source_asset).dynamics
    for each in space.parameters:
        result["parameters"][each.name] |= {
            "initial": each.value_in(source),
            "value": each.value_in(bench.robot.dynamics),
        }
    drives = drive_responses(bench.training[0], bench.robot.dynamics)
    result |= {"drives": [vars(each) for each in drives], "noise": bench.noise} | distance_from_noise(bench, scores)
    findings = list(verdict_findings(result))
    if ringing := [
        f"{each.joint} ({each.damping_ratio:.2f} at {each.natural_frequency:.1f} Hz)"
        for each in drives
        if each.damping_ratio < _UNDERDAMPED
    ]:
        findings.append(
            Finding(
                "underdamped",
                "note",
                f"With their links' full inertia, these drives have a low damping ratio: {listing(ringing)}.",
            )
        )
    if settings.enabled:
        short = bench.shortened(_SECONDS)
        residuals = fit.problem.objective.settings
        result["effort_gain"] = regress_gain(short.training)
        result["unopened"] = rank_families(short, space.parameters, residuals)
        findings += gain_findings(result["effort_gain"])
        if accepted:
            result["leave_one_out"], disagreeing = leave_one_out(bench, fit, settings.refit_iterations)
            result["step_dependence"], stepped = step_dependence(short, fit, result, settings.refit_iterations)
            findings += disagreeing + stepped
        unheld = [index for index in range(len(space)) if index not in space.with_prior]
        refit_gain = 1 - fit.step(columns=unheld)[1] / max(fit.data.cost, 1e-300) if accepted else 0.0
        advice = advise(result["unopened"], refit_gain, result, result["noise_ratio"], phase)
        if any(each["action"] == "refit" for each in advice):
            cause = (
                "Values that were fitted while others were held wrong are biased: "
                f"fitting them together would remove {refit_gain:.0%} of the cost."
            )
            findings.append(
                Finding(
                    "needs_joint_refit",
                    "warning",
                    cause,
                    f"Set phases.{phase}.refit=true, with phases.{phase}.solver.optimizer=auto.",
                )
            )
        result["advice"] = advice
    return result | {"findings": findings}
