"""The last attempt, if it made no run: a check alone, a failure or a cancel. It is forgotten once a run finishes."""

from pathlib import Path
from typing import NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.support.findings import FindingRecord
from sysid_pipeline.support.storage import read_artifact, sha256, write_json

_FILE = ".dvc/tmp/sysid-attempt.json"


class Inputs(TypedDict):
    """Digests of a config, and by path, of the files that it names."""

    config: str
    files: dict[str, str]


class Attempt(TypedDict):
    """`checked` is there if the first phase's check passed, and says on what."""

    findings: NotRequired[list[FindingRecord]]
    checked: NotRequired[Inputs]
    params: NotRequired[str]  # the digest of params.yaml, which git replaces with the branch


def note_attempt(root: Path, attempt: Attempt) -> None:
    """Replace what is known of the last attempt."""
    write_json(root / _FILE, attempt | {"params": sha256(root / "params.yaml")})


def forget_attempt(root: Path) -> None:
    """From now on, runs/ is that of the current run."""
    (root / _FILE).unlink(missing_ok=True)


def last_attempt(root: Path) -> Attempt | None:
    """None if the last attempt finished, or was made on another branch."""
    if not ((root / _FILE).is_file() and (root / "params.yaml").is_file()):
        return None
    attempt, params = read_artifact(root / _FILE, Attempt), sha256(root / "params.yaml")
    return attempt if attempt.get("params", params) == params else None
