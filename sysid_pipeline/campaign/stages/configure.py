"""Keep params.yaml in step with conf/, since `dvc repro` never composes Hydra config itself."""

import os
from contextlib import suppress
from pathlib import Path

from sysid_pipeline.campaign.attempts import forget_attempt
from sysid_pipeline.campaign.config.params import conf_digest, read_params, read_stamp, settings_digest, write_params
from sysid_pipeline.campaign.history.keeping import expect_run
from sysid_pipeline.campaign.processes import LOCK_HELD
from sysid_pipeline.campaign.provenance.fingerprints import write_fingerprints
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import remove_file


def configure(workspace: WorkspaceFiles) -> None:
    """Writes runs/inputs, and under a plain `dvc repro`, params.yaml if it is out of date.

    `sysid run` has composed that already. What is saved under conf/ from then on is for the next run.
    """
    root = workspace.root
    if not os.environ.get(LOCK_HELD):
        expect_run(root)
        forget_attempt(root)
        _refresh_params(root)
    config = workspace.config
    # Later stages depend on the whole of runs/chunk, so a recording that was removed must leave nothing there.
    for folder in workspace.runs.glob("chunk/*/"):
        if folder.name not in config.recordings:
            for name in ("chunks.npz", "chunks.json"):
                remove_file(folder / name)
            with suppress(OSError):  # it holds something of the user's
                folder.rmdir()
    write_fingerprints(root, config)


def _refresh_params(root: Path) -> None:
    stamp = read_stamp(root)
    composed = stamp.get("composed", {})
    # Overrides last for the run that they were given to. What `dvc exp run` has set in params.yaml stands.
    expired = composed.get("overrides") and not os.environ.get("DVC_EXP_BASELINE_REV")
    stale = expired or composed.get("conf") != conf_digest(root)
    edited = composed.get("edited")
    newly_edited = composed.get("settings", "") != settings_digest(stamp)
    if stale:
        from sysid_pipeline.campaign.config.refreshing import next_config

        dropped = f", without the last run's {' '.join(composed['overrides'])}" if composed.get("overrides") else ""
        report(f"params.yaml is composed again from conf/{dropped}")
        config, overrides, edited = next_config(root), list[str](), None
    else:
        config, _, _, overrides = read_params(root)
        if newly_edited:
            from sysid_pipeline.campaign.config.refreshing import params_edits

            edited = params_edits(root)  # noted now, while conf/ is still what params.yaml was composed from
    if stale or newly_edited or config.plan() != stamp.get("plan"):
        write_params(root, config, overrides, edited)
    if config.plan() != stamp.get("plan"):
        raise InputError(
            root / "conf",
            "the recordings or phases changed after DVC had read its stages",
            "Run `dvc repro` again: params.yaml is now up to date.",
        )
