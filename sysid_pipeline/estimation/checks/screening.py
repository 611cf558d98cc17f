"""Everything that is checked before a phase is solved, and the error that stops it."""

from collections.abc import Sequence
from dataclasses import replace

from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.estimation.checks.before_solving import assess_start
from sysid_pipeline.estimation.checks.held_out import check_held_out
from sysid_pipeline.estimation.checks.setup import check_double_lag, check_setup
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.torque_findings import meaning_findings
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.support.errors import SysidError, VerdictError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import Finding, worst_first
from sysid_pipeline.support.storage import digest
from sysid_pipeline.telemetry.reading.recorder import as_one_recorder
from sysid_pipeline.telemetry.reading.registry import JUDGED_BY_DYNAMICS


def faults_of_the_logs(dataset: Dataset, recordings: dict[str, RecordingReport]) -> list[Finding]:
    """What reading each log found, and what shows only when they are taken together."""
    findings = [Finding.from_json(entry) for found in recordings.values() for entry in found["findings"]]
    findings = [
        *_by_recorder(findings, dataset, recordings),
        *check_held_out(dataset, recordings),
        *meaning_findings(dataset),
    ]
    trained = {chunk.data.name for chunk in dataset.chunks if chunk.role == "train"}
    still = [finding for finding in findings if finding.code == "no_motion" and finding.recording in trained]
    return [replace(finding, severity="error") for finding in still if len(still) == len(trained)] + findings


def _by_recorder(findings: list[Finding], dataset: Dataset, recordings: dict[str, RecordingReport]) -> list[Finding]:
    """Logs with the same mapping are taken to be one recorder's. Each is judged on its longest chunk."""
    recorders: dict[str, dict[str, Chunk]] = {}
    for chunk in sorted(dataset.chunks, key=lambda chunk: chunk.duration):
        recorders.setdefault(digest(recordings[chunk.data.name]["mapping"]), {})[chunk.data.name] = chunk
    judged = []
    for chunks in recorders.values():
        logs = {name: chunks[name].data for name in recordings if name in chunks}
        robot = None if any(chunk.support.has_unknown_forces for chunk in chunks.values()) else dataset.robot
        judged += as_one_recorder([finding for finding in findings if finding.recording in logs], logs, robot)
    names = {chunk.data.name for chunk in dataset.chunks}
    return judged + [finding for finding in findings if finding.recording not in names]


def faults_of_the_setup(
    dataset: Dataset, parameters: Sequence[Parameter], recordings: dict[str, RecordingReport]
) -> list[Finding]:
    """What shows only when the logs meet the model and these parameters."""
    engine, reason = dataset.engine()
    findings = [*check_setup(dataset, parameters), *check_double_lag(dataset, parameters, recordings)]
    if dataset.simulation.engine == "auto" and engine.name == "mujoco":
        findings.append(_fallback(reason))
    return findings


def at_the_start(dataset: Dataset, parameters: Sequence[Parameter], residuals: ResidualSettings) -> Check:
    """The engine, and what the data can determine."""
    engine, reason = dataset.engine()
    result: Check = {"engine": engine.name, "engine_reason": reason, "timestep": dataset.timestep}
    result |= assess_start(dataset, parameters, residuals)
    if "rank" in result:
        report(f"at the starting values, the logs tell apart {result['rank']} of the {result['size']} parameters")
    return result


def _fallback(reason: str) -> Finding:
    """The note that MuJoCo runs the fit. It is a warning where even MuJoCo's time loop cannot be compiled."""
    from sysid_pipeline.engines.mujoco_engine import why_uncompiled

    if failure := why_uncompiled():
        cause = (
            f"Compiled code does not load on this computer ({failure}), so plain MuJoCo is used, which is far slower."
        )
        return Finding("engine_fallback", "warning", cause, "Reinstall numba and llvmlite, as in constraints.txt.")
    return Finding("engine_fallback", "note", f"MuJoCo is used, which is slower: {reason}.")


def stop_on_errors(findings: Sequence[Finding], advice: str = "") -> None:
    """Raise the errors among them, if any. It is a verdict if only the robot's dynamics speak against a log."""
    errors = [finding for finding in worst_first(findings) if finding.severity == "error"]
    if not errors:
        return
    is_verdict = all(error.code in JUDGED_BY_DYNAMICS and error.recording for error in errors)
    lines = [*(f"{error.message} [{error.code}]" for error in errors), advice]
    blocked = (VerdictError if is_verdict else SysidError)("\n".join(lines).strip())
    blocked.cause, blocked.fix = errors[0].cause, errors[0].fix
    blocked.key = errors[0].recording and f"recordings.{errors[0].recording}"
    raise blocked
