"""The body of every script in stages/."""

import gc
import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from sysid_pipeline.campaign.processes import EVENT_MARK, LOCK_HELD, exclusive, exit_with_parent
from sysid_pipeline.support.errors import InputError, SysidError, from_os_error
from sysid_pipeline.support.events import Event, Listener, StageStarted, emit, listening, log_event, show_progress

INTERRUPTED = 130
ends_the_process = True  # at the end of a stage; the fork server does that itself
# The stages that a calibration does otherwise, and their modules.
_OF_A_CALIBRATION = dict.fromkeys(("ingest", "align", "chunk"), "poses")
_OF_A_CALIBRATION |= dict.fromkeys(("check", "baseline", "solve", "apply", "replay", "analyse"), "geometry")


def run_stage(stage: str) -> None:
    """Run a stage in the current folder, on the recording or phase that the command line names, and exit."""
    tune_process()
    run_here(stage, sys.argv[1:])


def tune_process() -> None:
    """Settings for a process that exists to run stages."""
    # The engines use the cores. BLAS threads would only compete, and make sums depend on their number.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1", MUJOCO_GL="disable")
    gc.set_threshold(100_000)  # a stage is short, and most of what it allocates is imports


def run_here(stage: str, names: list[str]) -> None:
    """Do a stage's work in this process, and end the process."""
    exit_with_parent()
    show_progress("")
    supervised = bool(os.environ.get(LOCK_HELD))
    status = 0
    try:
        with nullcontext() if supervised else exclusive(Path()):
            perform(Path(), stage, names, _send_event if supervised else log_event)
            if stage == "report" and not supervised:
                _keep_plain_run(Path())
    except SysidError as error:
        if supervised:
            _send(error.to_json())
        else:
            print(f"error: {error}", file=sys.stderr)
        status = error.exit_status
    except KeyboardInterrupt:
        status = INTERRUPTED
    sys.stdout.flush()
    sys.stderr.flush()
    if not ends_the_process:
        sys.exit(status)
    os._exit(status)  # unloading USD and MuJoCo takes longer than some stages do


def _keep_plain_run(root: Path) -> None:
    """At the end of a plain `dvc repro`, between whose stages nothing holds the workspace."""
    from sysid_pipeline.campaign.history.keeping import keep_run
    from sysid_pipeline.campaign.history.lock import is_one_whole_run

    if not is_one_whole_run(root, reporting=True):
        cause = "the earlier stages were run with another config, as before a git checkout, so no result is kept"
        raise InputError(root / "params.yaml", cause, "Run `dvc repro` again.")
    keep_run(root)


def _send_event(event: Event) -> None:
    _send(event.to_json())


def _send(record: Mapping[str, object]) -> None:
    """Write a whole line at once. DVC writes to the same pipe, and `print` may send the newline separately."""
    sys.stderr.write(f"{EVENT_MARK}{json.dumps(record)}\n")
    sys.stderr.flush()


def perform(root: Path, stage: str, names: Sequence[str], listener: Listener) -> None:
    """One stage's work, with its events labelled. If it fails, the summary and the report say why."""
    from sysid_pipeline.campaign.provenance.fingerprints import require_unchanged
    from sysid_pipeline.campaign.workspace import WorkspaceFiles
    from sysid_pipeline.support.storage import read_bytes

    name = next(iter(names), None)
    with listening(lambda event: listener(replace(event, stage=stage, name=name))):
        emit(StageStarted(stage, name))
        try:
            params = read_bytes(root / "params.yaml") if stage != "configure" else None
            workspace = WorkspaceFiles(root)
            module = "replay" if stage == "baseline" else stage
            if stage in _OF_A_CALIBRATION and workspace.config.calibration:
                module = f"calibration.{_OF_A_CALIBRATION[stage]}"
            getattr(import_module(f"sysid_pipeline.campaign.stages.{module}"), stage)(workspace, *names)
            if params and params != read_bytes(root / "params.yaml"):
                cause = "it was changed during the run, as by a git checkout, so no result is kept"
                raise InputError(root / "params.yaml", cause, "Run again.")
            require_unchanged(root, stage, name)
        except OSError as error:
            raise from_os_error(error) from None
        except SysidError as error:
            if stage not in ("configure", "report"):
                from sysid_pipeline.campaign.stages.report import write_failure

                with suppress(SysidError, OSError):
                    write_failure(WorkspaceFiles(root), stage, name, error)
            raise
