"""`dvc repro`, as a child that ends with its parent. It imports DVC, then waits for one line of JSON on what to run."""

import json
import os
import sys

from sysid_pipeline.campaign.execution import dvc_shortcuts
from sysid_pipeline.campaign.execution.dvc_child import BUSY
from sysid_pipeline.campaign.execution.fork_server import ForkServer
from sysid_pipeline.campaign.execution.stage_process import tune_process
from sysid_pipeline.campaign.processes import can_fork, exit_with_parent


def main() -> int:
    """Returns the exit status."""
    exit_with_parent()
    tune_process()
    server = ForkServer(busy=BUSY in sys.argv) if can_fork() else None  # before DVC is loaded, or starts a thread
    dvc_shortcuts.get_ready(server)
    if not (line := sys.stdin.readline()):
        return 0
    folder, targets, environment = json.loads(line)
    os.chdir(folder)
    os.environ.update(environment)
    try:
        dvc_shortcuts.reproduce(targets)
    except Exception as error:
        print(f"error: {error}{f' - {error.__cause__}' if error.__cause__ else ''}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # unloading takes as long as some stages do
