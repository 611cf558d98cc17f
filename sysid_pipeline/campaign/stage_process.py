"""The body of every script in stages/."""

import gc
import os
import sys
from contextlib import nullcontext, suppress
from importlib import import_module
from pathlib import Path

from sysid_pipeline.campaign.processes import ERROR_FILE, LOCK_HELD, exclusive, exit_with_parent
from sysid_pipeline.campaign.warm_start import delegate
from sysid_pipeline.model.errors import SysidError, from_os_error
from sysid_pipeline.model.progress import report, show_progress

INTERRUPTED = 130


def run_stage(stage: str) -> None:
    """Run a stage in the current folder, on the recording or phase that the command line names, and exit."""
    exit_with_parent()
    if (status := delegate(stage, sys.argv[1:])) is not None:
        sys.exit(status)
    tune_process()
    run_here(stage, sys.argv[1:])


def tune_process() -> None:
    # The engines use the cores. BLAS threads would only compete, and make sums depend on their number.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1", MUJOCO_GL="disable")
    gc.set_threshold(100_000)  # a stage is short, and most of what it allocates is imports


def run_here(stage: str, names: list[str]) -> None:
    exit_with_parent()
    show_progress(f"{' '.join([stage, *names])}: ")
    try:
        with nullcontext() if os.environ.get(LOCK_HELD) else exclusive(Path()):
            status = _run(stage, names)
    except SysidError as error:
        status = _failed(error)
    except KeyboardInterrupt:
        status = INTERRUPTED
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # unloading USD and MuJoCo takes longer than some stages do


def _run(stage: str, names: list[str]) -> int:
    from sysid_pipeline.campaign.workspace import Workspace

    module = import_module(f"{__package__}.stages.{'replay' if stage == 'baseline' else stage}")
    try:
        if stage != "configure":
            report("running")
        getattr(module, stage)(Workspace(), *names)
    except OSError as error:
        return _failed(from_os_error(error))
    except SysidError as error:
        if stage not in ("configure", "report"):
            from sysid_pipeline.campaign.stages.report import write_outcome

            with suppress(SysidError, OSError):
                write_outcome(Workspace(), {"stage": stage, "name": next(iter(names), None), "message": str(error)})
        return _failed(error)
    return 0


def _failed(error: SysidError) -> int:
    from sysid_pipeline.model.storage import write_json

    with suppress(SysidError):
        if os.environ.get(LOCK_HELD):
            write_json(ERROR_FILE, {"message": str(error), "status": error.exit_status})
            return error.exit_status
    print(f"error: {error}", file=sys.stderr)
    return error.exit_status
