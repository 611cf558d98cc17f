"""Logs of one recorder get one diagnosis. A fault shows in the log whose motion exposes it, and is in them all."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.changes import MAPPING_ACTIONS, Change
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.borrowing import misfit_of, sizes_of
from sysid_pipeline.telemetry.reading.mending import mended
from sysid_pipeline.telemetry.reading.velocity import OR_THE_CLOCK, agreements

Diagnosis = tuple[Change, ...]


def as_one_recorder(findings: Sequence[Finding], logs: Mapping[str, Recording], robot: Robot | None) -> list[Finding]:
    """`logs` share a mapping, and `findings` are theirs. `robot` is None where its dynamics say nothing.

    The commonest diagnosis goes to every log whose numbers do not contradict it.
    """
    findings = _with_clock_judged(findings, logs.values())
    errors = {name: [found for found in findings if found.recording == name and _is_fault(found)] for name in logs}
    diagnoses = {name: _diagnosis(errors[name]) for name in logs}
    votes = Counter(diagnosis for diagnosis in diagnoses.values() if diagnosis)
    if not votes:
        return findings
    leading, count = votes.most_common(1)[0]
    witness = next(name for name in logs if diagnoses[name] == leading)
    usual = sizes_of(mended(logs[witness], leading))
    for name in (name for name in logs if diagnoses[name] != leading):
        alike = mended(logs[name], leading)
        if alike is logs[name]:  # no regression can test this edit, so most logs must call for it
            holds = 2 * count > len(logs)
        else:
            holds = not misfit_of(mended(logs[name], diagnoses[name]), usual, robot).is_below(
                misfit_of(alike, usual, robot)
            )
        if holds:
            findings = [found for found in findings if found not in errors[name]]
            findings += [replace(found, where="", time=None).of(name) for found in errors[witness]]
    return findings


def _is_fault(finding: Finding) -> bool:
    """One of how the log is read, as against one of some stretch of it."""
    mends_mapping = bool(finding.changes) and all(change.action in MAPPING_ACTIONS for change in finding.changes)
    return finding.severity == "error" and mends_mapping and not finding.questions


def _diagnosis(errors: Iterable[Finding]) -> Diagnosis:
    return tuple(replace(change, recording=None) for error in errors for change in error.changes)


def _with_clock_judged(findings: Sequence[Finding], logs: Iterable[Recording]) -> list[Finding]:
    """A few moving joints cannot say whether their velocity or the clock is wrong. Any sound velocity can."""
    doubts = [found for found in findings if found.code == OR_THE_CLOCK]
    if not doubts or any(agreements(log) for log in logs):
        return list(findings)
    return [replace(found, severity="error") if found in doubts else found for found in findings]
