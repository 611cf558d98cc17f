"""`dvc`, as a child that ends with its parent. Run as a module, with DVC's own arguments."""

import gc
import sys

from sysid_pipeline.campaign.processes import exit_with_parent

if __name__ == "__main__":
    gc.set_threshold(100_000)
    exit_with_parent()
    from dvc.cli import main

    sys.exit(main(sys.argv[1:]))
