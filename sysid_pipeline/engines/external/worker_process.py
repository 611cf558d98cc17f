"""Talk to a worker: one line of JSON for each call, and one for its answer."""

import json
import os
import subprocess
import tempfile
import weakref
from pathlib import Path
from typing import Any

from sysid_pipeline.engines.external.environments import engine_python
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import plain


class Worker:
    """It ends when its standard input closes, so it cannot outlive this process."""

    def __init__(self, name: str) -> None:
        self.name, self._log = name, tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        command = [str(engine_python(name)), str(Path(__file__).parent / "workers" / f"{name}_worker.py")]
        environment = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "PYTHONHOME")}
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            bufsize=1,
            env=environment,
        )
        weakref.finalize(self, self._process.communicate)

    def call(self, method: str, *arguments: Any) -> Any:
        """Call a method of the worker's simulator, and return its answer."""
        assert self._process.stdin is not None and self._process.stdout is not None
        try:
            self._process.stdin.write(json.dumps([method, *plain(arguments)]) + "\n")
            answer = self._process.stdout.readline()
        except BrokenPipeError:
            answer = ""
        if not answer:
            self._process.wait()
            self._log.seek(0)
            last_words = " ".join(self._log.read().split("\n")[-3:]).strip()
            raise InputError(
                f"engine '{self.name}'",
                f"it stopped during `{method}` ({last_words[-500:]})",
                "Check that the asset opens in that simulator.",
            )
        return json.loads(answer)
