"""Every use of DVC's private parts. They take away costs that it has for each stage.

Those are a shell and a new Python, a rewrite of dvc.lock, its own lock file, opening its settings and its database
again, and reading params.yaml and the stage's inputs several times.
DVC still decides what runs. pyproject.toml admits only the release that these are tested with.
"""

import re
import shutil
from contextlib import nullcontext, suppress
from copy import deepcopy
from functools import reduce
from importlib import import_module
from operator import getitem
from pathlib import Path
from typing import Any

from sysid_pipeline.campaign.execution.fork_server import ForkServer
from sysid_pipeline.support.storage import replacing

# What DVC would import once it has its orders.
_NEEDED = (
    *(
        f"dvc.{name}"
        for name in ("repo.reproduce", "repo.index", "stage.cache", "stage.loader", "fs.data", "scm", "lock")
    ),
    *("dvc.repo.plots", "dvc_data.index", "networkx", "ruamel.yaml", "configobj"),
)
_LOCK = "dvc.lock"
_STAGE_COMMAND = re.compile(r"python stages/\w+\.py(?: [\w-]+)?")


def get_ready(server: ForkServer | None) -> None:
    """Replace DVC's slow parts, and load what it will need."""
    if server:
        _fork_stages(server)
    _read_params_quickly()
    _ask_once_if_cacheable()
    _allow_braces_in_paths()
    for module in _NEEDED:
        import_module(module)
    import_module("dvc.parsing.interpolate").get_parser()


def _fork_stages(server: ForkServer) -> None:
    from dvc.stage import run
    from dvc.stage.exceptions import StageCmdFailedError

    in_a_shell, unlocked = run._run, run.unlocked_repo

    def forked(executable: str, command: str, **options: Any) -> None:
        if not _STAGE_COMMAND.fullmatch(command):
            in_a_shell(executable, command, **options)
        elif status := server.run(command.split()[1:], options["cwd"], options["env"]):
            raise StageCmdFailedError(command, status)

    def unlocked_for_others(command: Any) -> Any:
        """A stage of the user's own may call DVC. Ours do not."""

        def either(stage: Any, **options: Any) -> Any:
            is_ours = isinstance(stage.cmd, str) and _STAGE_COMMAND.fullmatch(stage.cmd)
            return (command if is_ours else unlocked(command))(stage, **options)

        return either

    run._run, run.unlocked_repo = forked, unlocked_for_others


def _ask_once_if_cacheable() -> None:
    """DVC asks four times whether a stage can be in its run cache, and hashes all its inputs for each answer."""
    from dvc.stage import cache

    can_hash, cacheable = cache._can_hash, set[tuple[str, str]]()

    def remembered(stage: Any) -> bool:
        name = getattr(stage, "name", None)
        if not name:  # it was made from the run cache
            return bool(can_hash(stage))
        if (stage.path, name) not in cacheable and can_hash(stage):
            cacheable.add((stage.path, name))
        return (stage.path, name) in cacheable

    cache._can_hash = remembered


def _read_params_quickly() -> None:
    """DVC parses params.yaml several times for each stage, and searches all of it for each key."""
    from dvc.dependency import param

    read, parsed = param.read_param_file, dict[bytes, Any]()

    def read_keys(fs: Any, path: str, key_paths: list[str] | None = None, flatten: bool = False, **options: Any) -> Any:
        if not (key_paths and flatten):
            return read(fs, path, key_paths, flatten, **options)
        if (text := fs.read_bytes(path)) not in parsed:
            parsed[text] = read(fs, path, **options)
        found = {}
        for key in key_paths:
            with suppress(KeyError, TypeError):
                found[key] = deepcopy(reduce(getitem, key.split("."), parsed[text]))
        return found

    param.read_param_file = read_keys


def _allow_braces_in_paths() -> None:
    """DVC uses its cache's path as a format string, in the title of a progress bar that we never show."""
    progress_bar = import_module("dvc_data.hashfile._progress").QueryingProgress
    make = progress_bar.__init__

    def make_untitled(bar: Any, *arguments: Any, name: str | None = None, **options: Any) -> None:
        make(bar, *arguments, **options)

    progress_bar.__init__ = make_untitled


def _drop_damaged_lock(repo: Any) -> None:
    """DVC writes dvc.lock in place, so a full disk can leave it empty or cut short. The run cache makes up for it."""
    from dvc.dvcfile import Lockfile
    from dvc.utils.serialize import ParseError
    from dvc.utils.strictyaml import YAMLSyntaxError, YAMLValidationError

    try:
        Lockfile(repo, str(Path(_LOCK).absolute())).load()
    except (ParseError, YAMLSyntaxError, YAMLValidationError):
        Path(_LOCK).unlink()


def _write_lock(repo: Any, stages: list[Any]) -> None:
    """Whole, or not at all."""
    from dvc.dvcfile import Lockfile

    with replacing(Path(_LOCK).absolute()) as scratch:
        if Path(_LOCK).is_file():
            shutil.copyfile(_LOCK, scratch)
        Lockfile(repo, str(scratch)).dump_stages(stages)


def reproduce(targets: list[str]) -> None:
    """A run that is killed leaves the old dvc.lock, and DVC's run cache then supplies the stages that had finished."""
    from dvc import rwlock
    from dvc.repo import Repo
    from dvc.stage import Stage

    finished: list[Any] = []
    Stage.dump = lambda stage, **_: finished.append(stage)
    rwlock.rwlock = lambda *_, **__: nullcontext()  # our caller holds the whole workspace
    with Repo() as repo:
        _drop_damaged_lock(repo)
        try:
            repo.reproduce(targets or None)
        finally:
            if any(not stage.always_changed for stage in finished):
                _write_lock(repo, finished)
