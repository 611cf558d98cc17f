"""Block a phase that cannot run, and say what its data can determine."""

from pathlib import Path

from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.campaign.planning import require_runnable
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.surroundings import found_disturbances
from sysid_pipeline.campaign.workspace import REJECTED, WorkspaceFiles
from sysid_pipeline.estimation.checks.screening import (
    at_the_start,
    faults_of_the_logs,
    faults_of_the_setup,
    stop_on_errors,
)
from sysid_pipeline.estimation.checks.understood import understood
from sysid_pipeline.estimation.phase import PhaseConfig, open_parameters
from sysid_pipeline.estimation.terms.parameters import Parameter, stored_parameters
from sysid_pipeline.support.events import FindingRaised, LogsUnderstood, emit
from sysid_pipeline.support.findings import Finding, as_records, waive, worst_first
from sysid_pipeline.support.storage import read_json, write_json


def check(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/check, or raises the findings that block the solve."""
    settings = workspace.config.phases[phase]
    asset = workspace.input_asset(phase)
    whole, disturbed = workspace.dataset(asset, workspace.chunks()), found_disturbances(asset)
    recordings = workspace.recording_reports()
    said = understood(whole, recordings)
    if phase == workspace.config.campaign[0]:
        emit(LogsUnderstood(None, None, said))
    findings = faults_of_the_logs(whole.skipping(disturbed), recordings)
    block_on_errors(workspace, phase, findings, said)

    dataset = workspace.fitting_dataset(phase, whole).skipping(disturbed)
    total_mass = workspace.config.robot.total_mass
    parameters = open_parameters(dataset.training_only(), settings, phase, _inherited(asset, settings), total_mass)
    result: Check = {}
    if parameters:
        findings += faults_of_the_setup(dataset, parameters, recordings)
        block_on_errors(workspace, phase, findings, said)
        result = at_the_start(dataset, parameters, settings.residuals)
    elif phase == workspace.config.campaign[0]:
        require_runnable(workspace.config, whole)
    result["understood"] = said
    write_check(workspace, phase, result, findings, parameters)


def write_check(
    workspace: WorkspaceFiles, phase: str, result: Check, findings: list[Finding], parameters: list[Parameter]
) -> None:
    """The files of a check that has passed."""
    folder = workspace.runs / phase / "check"
    result["findings"] = as_records(worst_first(waive(findings, workspace.config.waive)))
    for entry in result["findings"]:
        emit(FindingRaised(None, None, entry["code"], entry["severity"], entry["message"]))
    write_json(folder / "check.json", result)
    write_json(folder / "parameters.json", {"parameters": parameters})
    # `baseline` waits on this, which stays the same when only the parameters change.
    write_json(folder / "passed.json", {"passed": True})


def _inherited(asset: Path, settings: PhaseConfig) -> list[Parameter]:
    """What earlier phases fitted. A refit also takes up those that helped, but did not yet explain the logs."""
    rejected = read_json(asset.with_name(REJECTED))
    retried = [*settings.retry, *(rejected.get("unfinished", ()) if settings.refit else ())]
    earlier = [parameter for name in retried for parameter in stored_parameters(rejected["phases"].get(name, ()))]
    return earlier + (accepted_parameters(provenance_of(asset)) if settings.refit else [])


def block_on_errors(workspace: WorkspaceFiles, phase: str, found: list[Finding], said: list[str]) -> None:
    """Raise the errors that are not waived, once check.json has them with what the logs were taken to be."""
    findings = worst_first(waive(found, workspace.config.waive))
    if errors := [finding for finding in findings if finding.severity == "error"]:
        write_json(workspace.runs / phase / "check" / "check.json", {"understood": said, "findings": findings})
        for error in errors:
            emit(FindingRaised(None, None, error.code, error.severity, error.message))
        codes = ",".join(dict.fromkeys(error.code for error in errors))
        advice = f"If a finding is mistaken, waive it. In the workspace's folder: sysid run 'waive=[{codes}]'"
        stop_on_errors(errors, advice)
