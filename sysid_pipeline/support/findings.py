"""Something that the user should know about a robot, a log or a fit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.support.changes import Change, Edit
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.questions import Question, QuestionRecord, asked_once

Severity = Literal["error", "warning", "note"]
_CAUSES_SHOWN = 4
SEVERITIES = ("error", "warning", "note")


class FindingRecord(TypedDict):
    """A `Finding` as JSON holds it. Stages pass on its `changes`, and users get those as `edits`."""

    code: str
    severity: Severity
    message: str
    cause: str
    fix: str
    where: str
    recording: NotRequired[str]
    time: NotRequired[float]
    changes: NotRequired[list[dict[str, Any]]]
    edits: NotRequired[list[Edit]]
    questions: NotRequired[list[QuestionRecord]]


@dataclass(frozen=True)
class Finding:
    """`code` is stable, so that scripts can match it and users can waive it. Errors block the solve."""

    code: str
    severity: Severity
    cause: str
    fix: str = ""
    where: str = ""
    changes: tuple[Change, ...] = ()  # that would mend it
    recording: str | None = None
    time: float | None = None  # s from the recording's first sample
    questions: tuple[Question, ...] = ()  # if it has any, its `changes` are their likeliest answers

    @property
    def message(self) -> str:
        """Where, the cause and the fix."""
        return " ".join(part for part in (f"{self.where}:" if self.where else "", self.cause, self.fix) if part)

    def at(self, where: str) -> "Finding":
        """With this place, unless it has one."""
        return replace(self, where=self.where or where)

    def of(self, recording: str) -> "Finding":
        """As a finding about this recording."""

        def addressed(change: Change) -> Change:
            return change if change.action == "config" else replace(change, recording=recording)

        questions = tuple(question.with_changes(addressed) for question in self.questions)
        changes = tuple(map(addressed, self.changes))
        return replace(self.at(recording), recording=recording, changes=changes, questions=questions)

    def to_json(self) -> FindingRecord:
        """As JSON holds it."""
        record = FindingRecord(
            code=self.code,
            severity=self.severity,
            message=self.message,
            cause=self.cause,
            fix=self.fix,
            where=self.where,
        )
        if self.recording is not None:
            record["recording"] = self.recording
        if self.time is not None:
            record["time"] = float(self.time)
        if self.changes:
            record["changes"] = [each.to_json() for each in self.changes]
        if self.questions:
            record["questions"] = [question.to_json() for question in self.questions]
        return record

    @classmethod
    def from_json(cls, entry: FindingRecord) -> "Finding":
        """The inverse of `to_json`."""
        changes = tuple(Change(**each) for each in entry.get("changes", ()))
        said = entry["code"], entry["severity"], entry["cause"], entry["fix"], entry["where"]
        questions = tuple(map(Question.from_json, entry.get("questions", ())))
        return cls(*said, changes, entry.get("recording"), entry.get("time"), questions)


def leading_finding(findings: Iterable[FindingRecord]) -> FindingRecord | None:
    """The most important: of the errors, or else of the warnings, the first that offers edits, or else the first."""
    serious = [each for each in findings if each["severity"] != "note"]
    return min(serious, key=lambda each: (each["severity"] != "error", "edits" not in each), default=None)


def questions_of(findings: Iterable[FindingRecord]) -> list[QuestionRecord]:
    """Those of the errors."""
    return [asked for finding in findings if finding["severity"] == "error" for asked in finding.get("questions", ())]


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sorted by severity, each once."""
    return sorted(dict.fromkeys(findings), key=lambda finding: SEVERITIES.index(finding.severity))


def as_records(findings: Iterable[Finding]) -> list[FindingRecord]:
    """Findings as JSON holds them."""
    return [finding.to_json() for finding in findings]


def waive(findings: Iterable[Finding], codes: Iterable[str]) -> list[Finding]:
    """Turn the errors with these codes into warnings, so that they stay visible."""
    waived = set(codes)
    return [
        replace(finding, severity="warning", cause=f"(waived) {finding.cause}")
        if finding.severity == "error" and finding.code in waived
        else finding
        for finding in findings
    ]


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One for each code and severity, worst first. It says each cause once, and has the first fix and every change."""
    groups: dict[tuple[str, str], dict[str, list[Finding]]] = {}
    for each in worst_first(findings):
        groups.setdefault((each.code, each.severity), {}).setdefault(each.cause, []).append(each)
    result = []
    for causes in groups.values():
        alike = [
            replace(own[0], where=listing(dict.fromkeys(each.where for each in own), 3)) for own in causes.values()
        ]
        first, others = alike[0], alike[1:_CAUSES_SHOWN]
        said = [replace(each, fix="", where="" if each.where == first.where else each.where).message for each in others]
        more = [f"There are {len(alike) - _CAUSES_SHOWN} more like these."] * (len(alike) > _CAUSES_SHOWN)
        fix = next((each.fix for each in alike if each.fix), "")
        changes = tuple(dict.fromkeys(change for own in causes.values() for each in own for change in each.changes))
        questions = asked_once(asked for same in causes.values() for found in same for asked in found.questions)
        cause = " ".join([first.cause, *said, *more])
        result.append(replace(first, cause=cause, fix=fix, changes=changes, questions=questions))
    return result
