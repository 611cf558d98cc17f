"""runs/chunk/RECORDING/chunks.json: what ingest, align and chunk found."""

from typing import NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.findings import FindingRecord


class FileRecord(TypedDict):
    """A file's path, relative to the workspace if it is inside it, and its digest."""

    path: str
    sha256: str


class Offset(TypedDict):
    """Seconds by which commands were moved later; if estimated, also by joint."""

    offset: float
    spread: NotRequired[float]
    joints: NotRequired[dict[str, float]]


class Alignment(Offset):
    """`method` is none, auto or stated. `already_shifted` is what `sysid convert` had done."""

    method: str
    already_shifted: float


class ChunkRecord(TypedDict):
    """Times are in seconds from the recording's first sample. A calibration's chunks have their first and last row."""

    name: str
    role: str
    weight: float
    excitation: str
    residual: NotRequired[str]  # replay, torque, or a calibration's points
    start: float
    end: float
    samples: int
    base: NotRequired[str]  # fixed, or free on the ground


class RecordingRecord(FileRecord):
    """What an asset's provenance keeps of a recording."""

    files: list[FileRecord]
    mapping: Json
    alignment: Alignment
    origin: float
    chunks: list[ChunkRecord]
    motion: NotRequired[FileRecord]  # the designed commands that `sysid record` played
    simulated: NotRequired[bool]  # on its simulated robot


class RecordingReport(RecordingRecord):
    """The whole file."""

    columns: NotRequired[dict[str, list[list[str | None]]]]  # see `Recording.columns`
    unused: NotRequired[list[str]]  # the log's columns that no channel reads
    duration: float
    rate: float
    channels: list[str]
    response_lag: float | None
    findings: list[FindingRecord]
