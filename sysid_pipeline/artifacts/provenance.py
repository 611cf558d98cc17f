"""The record that an asset holds of how it was made, also written beside it as robot.provenance.json."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.analysis import Estimate, Trust
from sysid_pipeline.artifacts.calibration import Slip
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.recordings import FileRecord, RecordingRecord
from sysid_pipeline.artifacts.scores import BeforeAndAfter, Figures
from sysid_pipeline.artifacts.solution import CodeRecord, ParameterRecord
from sysid_pipeline.artifacts.verdicts import Rule
from sysid_pipeline.support.arrays import Json


class PhaseRecord(TypedDict):
    """One accepted phase, or the candidate of one that awaits its gate."""

    name: str
    verdict: Literal["candidate", "accepted"]
    parent_sha256: str
    recordings: dict[str, RecordingRecord]
    config: Json
    code: CodeRecord
    git: str | None
    seed: int
    engine: str | None
    timestep: float | None
    parameters: list[ParameterRecord]
    values: dict[str, float]
    scene: NotRequired[dict[str, list[list[float]]]]  # `Dynamics.scene`
    controller: NotRequired[dict[str, str]]  # found by a search, in place of the config's `auto`
    disturbances: NotRequired[list[Disturbance]]  # left out of the fit and of its gate
    slipped: NotRequired[list[Slip]]  # likewise, of a calibration
    unit: NotRequired[str]  # whose own refit of the phase this is
    judged_on: NotRequired[str]
    policy: NotRequired[Json]
    rules: NotRequired[list[Rule]]
    held_out: NotRequired[BeforeAndAfter]  # of the phase's input and of its result


class SourceRecord(TypedDict):
    """The user's model. `earlier` is the campaign behind a source that is itself a result."""

    kind: str
    files: list[FileRecord]
    prim: str | None
    variants: dict[str, str]
    generated: NotRequired[FileRecord]
    spheres: NotRequired[list[Json]]  # `robot.spheres`
    transmissions: NotRequired[Json]  # `robot.transmissions`
    plugins: NotRequired[list[FileRecord]]  # the user's own readers, effects and controller
    earlier: NotRequired["Lineage"]


class Lineage(TypedDict):
    """A source, and the phases that changed it, oldest first."""

    source: SourceRecord
    phases: list[PhaseRecord]


class ChangedValue(TypedDict):
    """In SI: one number, or a centre of mass or an inertia. None is no limit."""

    source: Any
    value: Any


class Evidence(TypedDict):
    """How good a run's result is. `disturbances` are the stretches that the fit left out."""

    held_out: BeforeAndAfter
    every_sample: BeforeAndAfter
    disturbances: list[Disturbance]
    trust: Trust | None
    parameters: dict[str, dict[str, Estimate]]


class ExportRecord(TypedDict):
    """What became of a result in one exported file. Earlier exports have only the required keys."""

    not_represented: list[str]
    sha256: NotRequired[list[str]]  # of the file without its record; a USD has `opinions` instead
    target: NotRequired[str]
    refitted: NotRequired[dict[str, float]]  # the fitted values that this file has otherwise
    held_out: NotRequired[Figures]  # of this file, where it could be replayed
    reasons: NotRequired[list[str]]  # why it was not accepted
    files: NotRequired[dict[str, str]]  # the digests of those written with it, by their paths from its folder


class Provenance(Lineage, total=False):
    """`opinions` has a digest of each attribute of the layer, and `seal` one of this record."""

    opinions: dict[str, dict[str, str]]
    seal: str
    changed: dict[str, ChangedValue]  # every value that differs from the source's, by FIELD.JOINT or FIELD.LINK
    evidence: Evidence  # in exports
    export: ExportRecord


class SetBy(TypedDict):
    """A fitted value, and the last phase that set it."""

    value: float
    phase: str


class Audit(Lineage):
    """What `sysid audit` found. `scope` says what was checked."""

    verified: bool
    problems: list[str]
    scope: str
    values: dict[str, SetBy]  # as the file has them
    changed: dict[str, ChangedValue]
    export: ExportRecord | None
    held_out: BeforeAndAfter  # these five are the run's `Evidence`, as far as the file or its workspace has it
    every_sample: BeforeAndAfter
    disturbances: list[Disturbance]
    trust: Trust | None
    parameters: dict[str, dict[str, Estimate]]
