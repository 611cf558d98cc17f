"""The last attempt, if it made no run: a check alone, a failure or a cancel. It is forgotten once a run finishes.

An attempt replaces the last one as soon as it starts. Its outcome replaces the last outcome only when it has one, so a
cancel leaves that as it was.
"""

from pathlib import Path
from typing import NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.findings import FindingRecord
from sysid_pipeline.support.storage import read_artifact, sha256, write_json

_FILE = ".dvc/tmp/sysid-attempt.json"
_OUTCOME = ".dvc/tmp/sysid-outcome.json"


class Inputs(TypedDict):
    """Digests of a config, and by path, of the files that it names."""

    config: str
    files: dict[str, str]


class Attempt(TypedDict):
    """What an attempt found. If a stage stopped it, `stage` is that one, and `name` its recording or phase."""

    findings: NotRequired[list[FindingRecord]]
    stage: NotRequired[str]
    name: NotRequired[str | None]
    params: NotRequired[str]  # the digest of params.yaml, which git replaces with the branch


class Outcome(TypedDict):
    """How a check or a run ended on some `inputs`. `check` is the first phase's, and is empty if it was not reached."""

    inputs: Inputs
    check: Check
    passed: bool  # that check
    error: Json | None  # that stopped the attempt
    stage: str | None  # that raised it
    was_run: bool  # the attempt was to go on past the check


def note_attempt(root: Path, attempt: Attempt) -> None:
    """Replace what is known of the last attempt."""
    write_json(root / _FILE, attempt | {"params": sha256(root / "params.yaml")})


def forget_attempt(root: Path) -> None:
    """From now on, runs/ is that of the current run."""
    (root / _FILE).unlink(missing_ok=True)
    (root / _OUTCOME).unlink(missing_ok=True)


def note_outcome(root: Path, outcome: Outcome) -> None:
    """Replace the last outcome."""
    write_json(root / _OUTCOME, outcome)


def last_outcome(root: Path) -> Outcome | None:
    """None if a run has finished or was restored since. Its `inputs` say whether it still holds."""
    return read_artifact(root / _OUTCOME, Outcome) if (root / _OUTCOME).is_file() else None


def last_attempt(root: Path) -> Attempt | None:
    """None if the last attempt finished, or was made on another branch."""
    if not ((root / _FILE).is_file() and (root / "params.yaml").is_file()):
        return None
    attempt, params = read_artifact(root / _FILE, Attempt), sha256(root / "params.yaml")
    return attempt if attempt.get("params", params) == params else None
