"""Block a phase that cannot run, and say what its data can determine."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from sysid_pipeline.analysis.bench import Bench
from sysid_pipeline.analysis.checks.setup import check_setup
from sysid_pipeline.analysis.effort_gain import regress_gain
from sysid_pipeline.analysis.identifiability import assess, gradient_agreement
from sysid_pipeline.analysis.intervals import LocalFit
from sysid_pipeline.campaign.provenance import accepted_parameters, provenance_of
from sysid_pipeline.campaign.workspace import REJECTED, Workspace
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.selection import nuisance_parameters, select_parameters, with_inherited
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.fitting.stability import divergence_error, drive_responses
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.chunk import Role
from sysid_pipeline.model.errors import SysidError
from sysid_pipeline.model.findings import Finding, waive, worst_first
from sysid_pipeline.model.progress import report
from sysid_pipeline.model.storage import read_json, write_json

_STILL = 0.05  # of the training motion's travel


def check(workspace: Workspace, phase: str) -> None:
    settings = workspace.config.phases[phase]
    folder = workspace.runs / phase / "check"
    asset = workspace.input_asset(phase)
    bench = workspace.bench(asset)
    recordings = workspace.recording_reports()
    findings = [Finding.from_json(entry) for each in recordings.values() for entry in each["findings"]] + list(
        _held_out(bench, recordings)
    )
    _block_on_errors(workspace, phase, findings)
    parameters = select_parameters(settings.parameters, bench.magnitudes, f"phases.{phase}.parameters")
    if parameters or not settings.parameters:
        rejected = read_json(asset.with_name(REJECTED))["phases"]
        earlier = [Parameter.from_json(entry) for name in settings.retry for entry in rejected.get(name, ())]
        earlier += accepted_parameters(provenance_of(asset)) if settings.refit else []
        parameters = with_inherited(parameters, earlier, bench.magnitudes)
    result: Json = {}
    if parameters:
        parameters += nuisance_parameters(bench.magnitudes)
        engine, reason = bench.engine()
        findings += [*check_setup(bench, parameters), *_double_lag(bench, parameters, recordings)]
        if workspace.config.simulation.engine == "auto" and engine.name == "mujoco":
            findings.append(Finding("engine_fallback", "note", f"MuJoCo is used, which is slower: {reason}."))
        _block_on_errors(workspace, phase, findings)
        result = {"engine": engine.name, "engine_reason": reason, "timestep": bench.timestep} | _before_solving(
            bench, parameters, settings.residuals
        )
        if "rank" in result:
            report(
                f"at the starting values, the Jacobian has rank {result['rank']} of "
                f"{result['size']} and condition {result['condition']:.3g}"
            )
    write_json(folder / "check.json", result | {"findings": worst_first(waive(findings, workspace.config.waive))})
    write_json(folder / "parameters.json", {"parameters": parameters})
    # `baseline` waits on this, which stays the same when only the parameters change.
    write_json(folder / "passed.json", {"passed": True})


def _block_on_errors(workspace: Workspace, phase: str, found: list[Finding]) -> None:
    findings = worst_first(waive(found, workspace.config.waive))
    if errors := [finding for finding in findings if finding.severity == "error"]:
        write_json(workspace.runs / phase / "check" / "check.json", {"findings": findings})
        codes = ",".join(dict.fromkeys(error.code for error in errors))
        raise SysidError(
            "\n".join(
                [
                    *(f"{error.message} [{error.code}]" for error in errors),
                    f"If a finding is mistaken, waive it: sysid run 'waive=[{codes}]'",
                ]
            )
        )


def _travel(bench: Bench, role: Role) -> float:
    """The furthest (rad or m) that any joint moves within a chunk of this role."""
    positions = (each.data.position.interpolated_at(each.time) for each in bench.chunks if each.role == role)
    return max((float(np.nanmax(np.ptp(each, axis=0))) for each in positions), default=0.0)


def _held_out(bench: Bench, recordings: dict[str, Json]) -> Iterator[Finding]:
    if not any(chunk.role == "validation" for chunk in bench.chunks):
        fix = (
            "Add a validation recording, or set `holdout: 0.2` on a training one. "
            "If waived, the gate judges on training data."
        )
        yield Finding(
            "no_held_out",
            "error",
            "No chunk has the role `validation`, so the fit cannot be proved.",
            fix,
            "recordings",
        )
    elif _travel(bench, "validation") < _STILL * _travel(bench, "train"):
        cause = "The held-out data hardly moves, so the gate cannot tell a good fit from a bad one."
        yield Finding("held_out_still", "warning", cause, "Hold out a stretch with motion.", "recordings")
    for one, other in combinations(bench.chunks, 2):
        first, second = recordings[one.data.name], recordings[other.data.name]
        if first["sha256"] != second["sha256"] or (one.role == "train") == (other.role == "train"):
            continue
        own, theirs = (each["mapping"].get("episodes") for each in (first, second))
        if own == theirs:
            overlap = max(one.time[0], other.time[0]) <= min(one.time[-1], other.time[-1])
        else:  # each selection has its own clock, so only the episodes can be compared; none stated means all
            overlap = not own or not theirs or bool(set(own) & set(theirs))
        if overlap:
            yield Finding(
                "held_out_overlap",
                "error",
                f"{one.label} and {other.label} share samples or episodes of the same log.",
                "Hold out another recording, or another stretch.",
                first["path"],
            )


def _double_lag(bench: Bench, parameters: Sequence[Parameter], recordings: dict[str, Json]) -> Iterator[Finding]:
    fitted = any(each.family == "delay" for each in parameters)
    for name, recording in recordings.items():
        alignment = recording["alignment"]
        shift = alignment["offset"] + alignment["already_shifted"]
        if fitted and abs(shift) > bench.timestep:
            cause = (
                f"Commands are already moved by {1000 * shift:.1f} ms, and the log cannot tell that from a delay. "
                "The fitted `delay` is only what remains."
            )
            yield Finding(
                "offset_and_delay",
                "note",
                cause,
                "If the lag is the robot's own, set `align: none`, so that the asset carries all of it.",
                name,
            )
        elif (
            not fitted
            and alignment["method"] != "auto"
            and shift > 0
            and (delay := bench.robot.source_dynamics.delay.max()) > 0
        ):
            cause = (
                f"Commands are moved by {1000 * shift:.1f} ms, and the asset delays them by {1000 * delay:.1f} ms more."
            )
            yield Finding("offset_and_delay", "warning", cause, "If both stand for one lag, drop one.", name)


def _before_solving(bench: Bench, parameters: Sequence[Parameter], residuals: ResidualSettings) -> Json:
    problem = bench.problem(parameters, residuals, bench.fast_engine())
    start = problem.space.dynamics(problem.initial[None])[0]
    result: Json = {
        "drives": [vars(each) for each in drive_responses(bench.training[0], start)],
        "effort_gain": regress_gain(bench.training),
    }
    fit = LocalFit.at(problem, problem.initial)
    if not np.isfinite(fit.data.hessian).all():
        # The start diverges. The phase can still run if anything within its bounds does not.
        spread = np.random.default_rng(0).random((32, 1)) + 0 * problem.initial
        if not np.isfinite(problem.cost(problem.space.from_unit(np.vstack([spread, 0 * spread[:1]])))).any():
            raise divergence_error(bench.training, start)
        return result
    if bench.experiments("validation"):
        held_out = LocalFit.at(bench.problem(parameters, residuals, problem.engine, role="validation"), problem.initial)
        result["gradient_agreement"] = gradient_agreement(fit, held_out)
    return result | assess(fit, solved=False)
