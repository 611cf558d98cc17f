"""history/run-ID.json, and what `sysid history` and `sysid compare` make of it."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.analysis import Estimate
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.recordings import RecordingRecord
from sysid_pipeline.artifacts.scores import BeforeAndAfter, Figures
from sysid_pipeline.artifacts.summary import Summary


class RunEntry(TypedDict):
    """A finished run. `time` is ISO 8601 in UTC, and `recordings` has each one's role."""

    number: int
    time: str
    accepted: bool
    overrides: list[str]
    recordings: dict[str, str]
    held_out: BeforeAndAfter
    asset_sha256: str | None


class RunRecord(RunEntry):
    """`texts` has the small files that configured the run, and `outputs` the MD5 of each of the rest.

    `name` and `file` are not stored, and are filled in when the record is read.
    """

    identity: str
    summary: Summary
    texts: dict[str, str]
    outputs: dict[str, str]
    name: NotRequired[str]
    file: NotRequired[str]


class ListedRun(RunEntry):
    """The `current` run is the workspace's result, and one is `restorable` if its files are on this machine."""

    record: str  # its file, from the workspace
    disturbances: list[Disturbance]  # what `held_out` leaves out
    current: bool
    restorable: bool


class RunComparison(TypedDict):
    """Each list of two has the first run's entry, then the second's, with None where a run has none."""

    runs: list[RunEntry]
    config: dict[str, list[Any]]  # the dotted keys that differ
    data: dict[str, list[RecordingRecord | None]]
    parameters: dict[str, dict[str, list[Estimate | None]]]
    held_out: dict[str, list[Figures]]  # by chunk that neither run was fitted on, and under `all`
    notes: list[str]
