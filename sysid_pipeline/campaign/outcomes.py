"""Keep how a check or a failed run ended, together with the digests of what it read."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.campaign.attempts import Attempt, Inputs, Outcome, note_outcome
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.edits import last_check
from sysid_pipeline.campaign.freshness import present_inputs, used_inputs
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.errors import SysidError
from sysid_pipeline.support.storage import read_json

_AFTER_A_CHECK = ("check", "baseline", "solve", "apply", "replay", "gate", "analyse", "report")


def passed_check(files: WorkspaceFiles) -> Outcome:
    """The outcome of the check that these files hold, which has passed. `files` may be a finished run's."""
    return Outcome(
        inputs=used_inputs(files.config, files.file),
        check=_with_robots_findings(files),
        passed=True,
        error=None,
        stage=None,
        was_run=False,
    )


def _with_robots_findings(files: WorkspaceFiles) -> Check:
    check, verdict = last_check(files), files.file("runs/source/asset/verdict.json")
    if verdict:
        check["findings"] += read_json(verdict).get("findings", [])
    return check


def note_failure(
    root: Path, overrides: Sequence[str], error: SysidError, attempt: Attempt, started: int, *, was_run: bool
) -> None:
    """Keep the error of an attempt that began at `started`, in ns since the epoch.

    Nothing is kept if the config cannot be composed, since that error shows again whenever it is read.
    """
    with suppress(SysidError, OSError):
        files, stage = WorkspaceFiles(root), attempt.get("stage")
        # A stage ran on params.yaml. Without one, the attempt may not have got as far as writing that.
        config = files.config if stage else compose_config(root, overrides)
        was_checked = stage in _AFTER_A_CHECK
        is_blocked = stage == "check" and attempt.get("name") == config.campaign[0]
        outcome = Outcome(
            inputs=_as_they_were(root, present_inputs(root, config), started),
            check=_with_robots_findings(files) if was_checked else Check(findings=[]),
            passed=was_checked and not is_blocked,
            error=error.to_json(),
            stage=stage,
            was_run=was_run,
        )
        note_outcome(root, outcome)


def _as_they_were(root: Path, inputs: Inputs, started: int) -> Inputs:
    """A file that was saved during the attempt may not be the one that it read, so that gets no digest."""
    files = {
        name: "" if (root / name).stat().st_ctime_ns > started else found for name, found in inputs["files"].items()
    }
    return Inputs(config=inputs["config"], files=files)
