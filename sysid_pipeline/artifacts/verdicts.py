"""runs/PHASE/gate/verdict.json."""

from typing import NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.scores import Figure, Figures
from sysid_pipeline.support.findings import FindingRecord


class Rule(TypedDict):
    """One rule of a gate, and how the candidate met it."""

    rule: str
    passed: bool
    before: NotRequired[Figure]
    after: NotRequired[Figure]
    change_percent: NotRequired[Figure]
    text: str
    finding: NotRequired[bool]  # the rule is the code of an error that the solve found


class Verdict(TypedDict):
    """A phase is `skipped` if it had nothing to fit."""

    name: str
    accepted: bool
    skipped: bool
    reasons: list[str]
    judged_on: str
    rules: list[Rule]


class PhaseOutcome(Verdict):
    """A verdict with its figures, and digests of the candidate and of the phase's other files."""

    before: Figures
    after: Figures
    candidate_sha256: str
    artifacts: str
    findings: list[FindingRecord]


class VerdictFile(Verdict):
    """`history` has every phase so far, oldest first."""

    history: list[PhaseOutcome]
