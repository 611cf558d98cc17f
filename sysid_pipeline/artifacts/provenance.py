"""The record that an asset holds of how it was made, also written beside it as robot.provenance.json."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.recordings import FileRecord, RecordingRecord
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
    unit: NotRequired[str]  # whose own refit of the phase this is
    judged_on: NotRequired[str]
    policy: NotRequired[Json]
    rules: NotRequired[list[Rule]]


class SourceRecord(TypedDict):
    """The user's model. `earlier` is the campaign behind a source that is itself a result."""

    kind: str
    files: list[FileRecord]
    prim: str | None
    variants: dict[str, str]
    generated: NotRequired[FileRecord]
    spheres: NotRequired[list[Json]]  # `robot.spheres`
    earlier: NotRequired["Lineage"]


class Lineage(TypedDict):
    """A source, and the phases that changed it, oldest first."""

    source: SourceRecord
    phases: list[PhaseRecord]


class Provenance(Lineage, total=False):
    """`opinions` has a digest of each attribute of the layer, and `seal` one of this record."""

    opinions: dict[str, dict[str, str]]
    seal: str
    export: dict[str, list[str]]


class SetBy(TypedDict):
    """A fitted value, and the last phase that set it."""

    value: float
    phase: str


class Audit(Lineage):
    """What `sysid audit` found. `scope` says what was checked."""

    verified: bool
    problems: list[str]
    scope: str
    values: dict[str, SetBy]
