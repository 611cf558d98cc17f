"""Arguments that several commands share."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sysid_pipeline

if TYPE_CHECKING:
    from sysid_pipeline.api import Workspace

Options = argparse.Namespace
VERDICT_NO = 3


def add_command(
    commands: Any,
    run: Callable[[Options], int | None],
    workspace: bool = False,
    overrides: bool = False,
    as_json: bool = False,
) -> argparse.ArgumentParser:
    """A subcommand named after its function, whose docstring is its help."""
    name = run.__name__.rstrip("_").replace("_", "-")
    summary = (run.__doc__ or "").replace("%", "%%")
    parser = commands.add_parser(name, help=summary.splitlines()[0], description=summary, allow_abbrev=False)
    parser.set_defaults(command=run)
    if workspace:
        parser.add_argument("-C", dest="workspace", type=Path, metavar="DIR", help="the workspace (default: here)")
    if overrides:
        add_overrides(parser)
    if as_json:
        parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")
    return parser


def add_overrides(parser: argparse.ArgumentParser) -> None:
    """Let a command take KEY=VALUE overrides."""
    parser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE", help="Hydra overrides")


def finite(text: str) -> float:
    """An argument that is a finite number."""
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a finite number")
    return value


def positive(text: str) -> float:
    """An argument that is a number above zero."""
    if (value := finite(text)) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not above zero")
    return value


def names(text: str) -> list[str]:
    """An argument that is a list joined by commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


def variants_of(options: Options) -> dict[str, str]:
    """The choices of --variant SET=NAME."""
    return {key: name for key, _, name in (choice.rpartition("=") for choice in options.variant)}


def open_workspace(options: Options) -> "Workspace":
    """The workspace that -C names, or the current folder."""
    return sysid_pipeline.Workspace(options.workspace or Path())
