"""Block a phase that cannot run, and say what its data can determine."""

from dataclasses import replace

from sysid_pipeline.analysis.checks.before_solving import assess_start
from sysid_pipeline.analysis.checks.held_out import check_held_out
from sysid_pipeline.analysis.checks.setup import check_double_lag, check_setup
from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.surroundings import found_disturbances
from sysid_pipeline.campaign.workspace import REJECTED, WorkspaceFiles
from sysid_pipeline.fitting.on_the_ground import ground_parameters
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.selection import (
    nuisance_parameters,
    select_parameters,
    with_inherited,
)
from sysid_pipeline.identification.reading.registry import JUDGED_BY_DYNAMICS, of_the_recorder
from sysid_pipeline.support.errors import SysidError, VerdictError
from sysid_pipeline.support.events import FindingRaised, emit, report
from sysid_pipeline.support.findings import Finding, as_records, waive, worst_first
from sysid_pipeline.support.storage import read_json, write_json


def check(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/check, or raises the findings that block the solve."""
    settings = workspace.config.phases[phase]
    folder = workspace.runs / phase / "check"
    asset = workspace.input_asset(phase)
    whole, disturbed = workspace.bench(asset, workspace.chunks()), found_disturbances(asset)
    recordings = workspace.recording_reports()
    findings = [Finding.from_json(entry) for each in recordings.values() for entry in each["findings"]] + list(
        check_held_out(whole.skipping(disturbed), recordings)
    )
    findings += of_the_recorder(findings, {name: each["channels"] for name, each in recordings.items()})
    trained = {chunk.data.name for chunk in whole.chunks if chunk.role == "train"}
    still = [each for each in findings if each.code == "no_motion" and each.recording in trained]
    findings = [replace(each, severity="error") for each in still if len(still) == len(trained)] + findings
    _block_on_errors(workspace, phase, findings)
    bench = workspace.fitting_bench(phase, whole).skipping(disturbed)
    has_data = settings.residuals.base == "any" or bool(bench.experiments("train"))
    parameters = (
        select_parameters(settings.parameters, bench.magnitudes, f"phases.{phase}.parameters") if has_data else []
    )
    if parameters or (has_data and not settings.parameters):
        rejected = read_json(asset.with_name(REJECTED))["phases"]
        earlier = [Parameter.from_json(entry) for name in settings.retry for entry in rejected.get(name, ())]
        earlier += accepted_parameters(provenance_of(asset)) if settings.refit else []
        parameters = with_inherited(parameters, earlier, bench.magnitudes)
    result: Check = {}
    if parameters:
        parameters += nuisance_parameters(bench.magnitudes)
        total_mass = workspace.config.robot.total_mass
        parameters = ground_parameters(parameters, bench.magnitudes, total_mass, searched=settings.solver.search)
        engine, reason = bench.engine()
        findings += [*check_setup(bench, parameters), *check_double_lag(bench, parameters, recordings)]
        if workspace.config.simulation.engine == "auto" and engine.name == "mujoco":
            findings.append(_fallback(reason))
        _block_on_errors(workspace, phase, findings)
        result = {"engine": engine.name, "engine_reason": reason, "timestep": bench.timestep}
        result |= assess_start(bench, parameters, settings.residuals)
        if "rank" in result:
            report(f"at the starting values, the logs tell apart {result['rank']} of the {result['size']} parameters")
    result["findings"] = as_records(worst_first(waive(findings, workspace.config.waive)))
    for entry in result["findings"]:
        emit(FindingRaised(None, None, entry["code"], entry["severity"], entry["message"]))
    write_json(folder / "check.json", result)
    write_json(folder / "parameters.json", {"parameters": parameters})
    # `baseline` waits on this, which stays the same when only the parameters change.
    write_json(folder / "passed.json", {"passed": True})


def _fallback(reason: str) -> Finding:
    """The note that MuJoCo runs the fit. It is a warning where even MuJoCo's time loop cannot be compiled."""
    from sysid_pipeline.engines.mujoco_engine import why_uncompiled

    if failure := why_uncompiled():
        cause = (
            f"Compiled code does not load on this computer ({failure}), so plain MuJoCo is used, which is far slower."
        )
        return Finding("engine_fallback", "warning", cause, "Reinstall numba and llvmlite, as in constraints.txt.")
    return Finding("engine_fallback", "note", f"MuJoCo is used, which is slower: {reason}.")


def _block_on_errors(workspace: WorkspaceFiles, phase: str, found: list[Finding]) -> None:
    findings = worst_first(waive(found, workspace.config.waive))
    if errors := [finding for finding in findings if finding.severity == "error"]:
        write_json(workspace.runs / phase / "check" / "check.json", {"findings": findings})
        for error in errors:
            emit(FindingRaised(None, None, error.code, error.severity, error.message))
        codes = ",".join(dict.fromkeys(error.code for error in errors))
        is_verdict = all(error.code in JUDGED_BY_DYNAMICS and error.recording for error in errors)
        blocked = (VerdictError if is_verdict else SysidError)(
            "\n".join(
                [
                    *(f"{error.message} [{error.code}]" for error in errors),
                    f"If a finding is mistaken, waive it. In the workspace's folder: sysid run 'waive=[{codes}]'",
                ]
            )
        )
        blocked.cause, blocked.fix = errors[0].cause, errors[0].fix
        blocked.key = errors[0].recording and f"recordings.{errors[0].recording}"
        raise blocked
