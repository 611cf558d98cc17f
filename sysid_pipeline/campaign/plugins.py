"""A user's own readers and actuator effects: those that `plugins` names, and those of installed packages."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.user_code import load_module

ENTRY_POINTS = "sysid_pipeline.plugins"


@cache
def _installed() -> list[str]:
    return sorted({point.module for point in metadata.entry_points(group=ENTRY_POINTS)})


def _present(names: Sequence[str], root: Path) -> Iterator[str]:
    for name in (*_installed(), *names):
        if not name.endswith(".py"):
            yield name
        elif (root / name).is_file():
            yield str((root / name).absolute())


def load_plugins(names: Sequence[str], root: Path | None = None) -> None:
    """Register what each defines, for as long as this process lasts.

    With a `root`, the names are a config's, and a file that is missing is passed over: a stored run must still open
    without it, and a new run refuses a missing input.
    """
    for name in names if root is None else ():
        if name.endswith(".py") and not Path(name).is_file():
            raise InputError(name, "this plugin does not exist", "Check the path.", key="plugins")
    for name in _present(names, root or Path()):
        _register(load_module(name), name)


def plugin_files(names: Sequence[str], root: Path) -> list[Path]:
    """The source of each, for the digests."""
    return [Path(name if name.endswith(".py") else str(load_module(name).__file__)) for name in _present(names, root)]


def _register(module: ModuleType, name: str) -> None:
    is_reader = hasattr(module, "read") and (hasattr(module, "SUFFIXES") or hasattr(module, "accepts"))
    if not is_reader and not hasattr(module, "EFFECT"):
        fix = "Define `EFFECT`, or `read(path)` with `SUFFIXES`. docs/own-format.md has an example of each."
        raise InputError(name, "this plugin defines neither an effect nor a reader", fix, key="plugins")
    if is_reader:
        from sysid_pipeline.telemetry.readers import USER_READERS

        USER_READERS[name] = module
    if hasattr(module, "EFFECT"):
        from sysid_pipeline.estimation.terms.families import add_user_effect

        add_user_effect(module.EFFECT, name)
