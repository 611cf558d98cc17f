"""The workers' side of the protocol. A simulator has `load`, `reset` and `step`, all in SI and radians."""

import json
import os
import sys
from collections.abc import Callable
from typing import Any


def serve(make_simulator: Callable[[], Any]) -> None:
    """Answer calls until standard input closes."""
    # Simulators print from native code, so answers get a descriptor of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    simulator = make_simulator()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        answers.write(json.dumps(getattr(simulator, method)(*arguments)) + "\n")
    os._exit(0)
