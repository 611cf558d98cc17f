"""runs/summary.json."""

from typing import NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.analysis import Advice, Analysis, Check, Covered, Estimate, Trust, UnitResult
from sysid_pipeline.artifacts.calibration import CalibrationReport
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.provenance import ChangedValue
from sysid_pipeline.artifacts.scores import BeforeAndAfter, Figure, Figures
from sysid_pipeline.artifacts.verdicts import Rule
from sysid_pipeline.support.changes import Edit
from sysid_pipeline.support.findings import FindingRecord
from sysid_pipeline.support.questions import QuestionRecord


class Stopped(TypedDict):
    """The stage that failed, its recording or phase, and its message."""

    stage: str
    name: str | None
    message: str


class PhaseSummary(TypedDict):
    """A phase's verdict, with how it was solved and what was known beforehand."""

    name: str
    accepted: bool
    skipped: bool
    reasons: list[str]
    rules: list[Rule]
    before: Figures
    after: Figures
    engine: str | None
    optimizer: str | None
    optimizer_reason: str | None
    check: Check


class TorqueError(TypedDict):
    """One joint's held-out RMS error: in N m or N, and as a percentage of its torque."""

    before: Figure
    after: Figure
    before_percent: Figure
    after_percent: Figure


class Summary(TypedDict):
    """The result of a run. docs/reference.md describes each key."""

    trust: NotRequired[Trust]  # the keys that are not required are absent from earlier summaries
    next: NotRequired[str]
    next_action: NotRequired[str | None]  # the `action` of the advice that `next` gives
    next_edits: NotRequired[list[Edit]]  # that take the next step, if edits can
    questions: NotRequired[list[QuestionRecord]]
    understood: NotRequired[list[str]]
    changed: NotRequired[dict[str, ChangedValue]]
    units: NotRequired[dict[str, UnitResult]]
    disturbances: NotRequired[list[Disturbance]]
    every_sample: NotRequired[dict[str, BeforeAndAfter]]
    undisturbed: NotRequired[dict[str, BeforeAndAfter]]
    unlike_motion: NotRequired[Figures]
    covered: NotRequired[dict[str, Covered]]
    base: NotRequired[str]
    torque_errors: NotRequired[dict[str, TorqueError]]  # by joint, of a fit by torque
    calibration: NotRequired[CalibrationReport]
    accepted: bool
    asset: str | None
    asset_sha256: str | None
    stopped: Stopped | None
    alignment: dict[str, float]
    response_lag: dict[str, float | None]
    held_out: BeforeAndAfter
    train: BeforeAndAfter
    test: BeforeAndAfter
    parameters: dict[str, dict[str, Estimate]]
    current_scale: dict[str, Estimate]
    phases: list[PhaseSummary]
    advice: list[Advice]
    analysis: Analysis
    findings: list[FindingRecord]
