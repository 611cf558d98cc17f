"""`dvc repro`, as a child that ends with its parent. It imports DVC, then waits for one line of JSON on what to run.

DVC decides what runs, as ever. Four costs that it has for each stage are taken away here: a shell and a new Python,
a rewrite of dvc.lock, its own lock file, and parsing params.yaml several times.
"""

import json
import os
import re
import sys
from contextlib import nullcontext
from copy import deepcopy
from functools import lru_cache
from importlib import import_module
from typing import Any

from sysid_pipeline.campaign.execution.dvc_child import BUSY
from sysid_pipeline.campaign.execution.fork_server import ForkServer
from sysid_pipeline.campaign.execution.stage_process import tune_process
from sysid_pipeline.campaign.processes import exit_with_parent

# What DVC would import once it has its orders.
_NEEDED = (
    *(
        f"dvc.{name}"
        for name in ("repo.reproduce", "repo.index", "stage.cache", "stage.loader", "fs.data", "scm", "lock")
    ),
    *("dvc.repo.plots", "dvc_data.index", "networkx", "ruamel.yaml", "configobj"),
)
_STAGE_COMMAND = re.compile(r"python stages/\w+\.py(?: [\w-]+)?")


def _fork_stages(server: ForkServer) -> None:
    from dvc.stage import run
    from dvc.stage.exceptions import StageCmdFailedError

    in_a_shell = run._run

    def forked(executable: str, command: str, **options: Any) -> None:
        if not _STAGE_COMMAND.fullmatch(command):
            in_a_shell(executable, command, **options)
        elif status := server.run(command.split()[1:], options["cwd"], options["env"]):
            raise StageCmdFailedError(command, status)

    run._run = forked


def _parse_each_text_once() -> None:
    from dvc.utils.serialize import _yaml

    parse = _yaml.parse_yaml
    parsed = lru_cache(8)(parse)
    _yaml.parse_yaml = lambda text, path, typ="safe": (
        deepcopy(parsed(text, path)) if typ == "safe" else parse(text, path, typ)
    )


def _reproduce(targets: list[str]) -> None:
    """A run that is killed leaves the old dvc.lock, and DVC's run cache then supplies the stages that had finished."""
    from dvc import rwlock
    from dvc.repo import Repo
    from dvc.stage import Stage

    finished: list[Any] = []
    Stage.dump = lambda stage, **_: finished.append(stage)
    rwlock.rwlock = lambda *_, **__: nullcontext()  # our caller holds the whole workspace
    with Repo() as repo:
        try:
            # With no other pipeline in the workspace this is the same, and DVC reads dvc.yaml once, not twice.
            alone = not targets and {stage.relpath for stage in repo.index.stages} == {"dvc.yaml"}
            repo.reproduce(targets or None, all_pipelines=alone)
        finally:
            if any(not stage.always_changed for stage in finished):
                finished[0].dvcfile.dump_stages(finished, update_pipeline=False)


def main() -> int:
    """Returns the exit status."""
    exit_with_parent()
    tune_process()
    if sys.platform == "linux":
        _fork_stages(ForkServer(busy=BUSY in sys.argv))
    _parse_each_text_once()
    for module in _NEEDED:
        import_module(module)
    import_module("dvc.parsing.interpolate").get_parser()
    if not (line := sys.stdin.readline()):
        return 0
    folder, targets, environment = json.loads(line)
    os.chdir(folder)
    os.environ.update(environment)
    try:
        _reproduce(targets)
    except Exception as error:
        print(f"error: {error}{f' - {error.__cause__}' if error.__cause__ else ''}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # unloading takes as long as some stages do
