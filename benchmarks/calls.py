"""Times the public calls on one robot's files, and prints their seconds as JSON. `interfaces` runs it as a script.

Usage: python calls.py FOLDER. It imports only the package, so that any installation of that can run it.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import sysid_pipeline as sysid

SECONDS: dict[str, float] = {}


def timed(name: str, call: Callable[[], Any]) -> Any:
    start = time.perf_counter()
    result = call()
    SECONDS[name] = time.perf_counter() - start
    return result


def main() -> None:
    """Only those that no command wraps: the rest take their command's time, less that of starting Python."""
    workspace, logs = sysid.Workspace("work"), sorted(Path().glob("log*.csv"))
    estimate = timed("identify", lambda: sysid.identify("robot.xml", logs))
    timed("Estimate.draws", estimate.draws)
    timed("Estimate.export", lambda: estimate.export("mjcf", "estimated.xml"))
    timed("Workspace.summary", workspace.summary)
    timed("Workspace.traces", lambda: workspace.traces(logs[0].stem))
    timed("Workspace.compose", workspace.compose)
    timed("Workspace.edit", lambda: workspace.edit({"align": "none"}))
    problem = timed("Workspace.problem", lambda: workspace.problem(workspace.config.campaign[0]))
    candidates = np.tile(problem.initial, (64, 1))
    timed("problem.cost, 64", lambda: problem.cost(candidates))
    timed("problem.residuals, 64", lambda: problem.residuals(candidates))
    problem.jacobian(problem.initial)  # its kernel is compiled once for an installation
    timed("problem.jacobian", lambda: problem.jacobian(problem.initial))
    timed("problem.solve", problem.solve)
    print(json.dumps(SECONDS))


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    main()
