"""Reach sysid-pipeline, even when DVC's `python` is not the one that it is installed in."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

# This folder's scripts have names, such as `chunk`, that must not hide real modules.
sys.path.pop(0)

if find_spec("sysid_pipeline") is None or find_spec("hydra") is None:
    recorded = Path(".dvc/tmp/sysid-python")  # written by `sysid init` and `sysid run`
    if recorded.is_file() and (python := recorded.read_text("utf-8")) != sys.executable and Path(python).is_file():
        if os.name == "nt":  # there, `execv` tells DVC at once that the stage has ended
            sys.exit(subprocess.call([python, *sys.argv]))
        os.execv(python, [python, *sys.argv])
    sys.exit(f"{sys.executable} does not have sysid-pipeline. Activate the environment that does, or use `sysid run`.")

from sysid_pipeline.campaign.execution.stage_process import run_stage

__all__ = ["run_stage"]
