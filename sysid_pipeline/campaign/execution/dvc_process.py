"""`dvc`, as a child that ends with its parent. Run as a module, with DVC's own arguments."""

import sys

from sysid_pipeline.campaign.execution.fork_server import start_server
from sysid_pipeline.campaign.execution.stage_process import run_here, tune_process
from sysid_pipeline.campaign.processes import exit_with_parent

if __name__ == "__main__":
    exit_with_parent()
    tune_process()
    start_server(run_here)
    from dvc.cli import main

    sys.exit(main(sys.argv[1:]))
