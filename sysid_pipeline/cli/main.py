"""The `sysid` command."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sysid_pipeline import __version__
from sysid_pipeline.cli import campaigns, files, history, motions, page, proofs
from sysid_pipeline.cli.display import fix_hint
from sysid_pipeline.support.errors import SysidError, from_os_error
from sysid_pipeline.support.events import show_progress
from sysid_pipeline.support.shell import command_line

INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    """The parser of every command."""
    parser = argparse.ArgumentParser(
        prog="sysid",
        description="Make a simulated robot move like the real one.",
        epilog="Exit status: 0 success, 2 bad input, 3 a result that did not pass. `sysid COMMAND --help` says more.",
    )
    parser.add_argument("--version", action="version", version=f"sysid-pipeline {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for group in (page, campaigns, motions, history, files, proofs):
        group.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    parser = build_parser()
    # Overrides may come anywhere, even between options, which argparse leaves over.
    options, rest = parser.parse_known_args(arguments)
    if rest and (not hasattr(options, "overrides") or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        options.overrides += rest
    show_progress("")
    try:
        return options.command(options) or 0
    except BrokenPipeError:
        return 0
    except (SysidError, OSError) as caught:
        error = from_os_error(caught) if isinstance(caught, OSError) else caught
        print(f"error: {error}", file=sys.stderr)
        if error.key == "mapping" and not error.edits:
            print(
                "A mapping is a YAML file, given with --mapping. `sysid inspect LOG` lists the fields.", file=sys.stderr
            )
        if error.edits and error.questions:
            command = command_line("fix", "-C", options.workspace or Path())
            print(f"To take each first answer: {command}", file=sys.stderr)
            if any(len(question["options"]) != 1 for question in error.questions):
                print("For others, add a number for each question, as in --answers 2,1.", file=sys.stderr)
        elif error.edits:
            print(fix_hint(options.workspace or Path()), file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print(
            "Interrupted. Run again to continue: finished stages and the solver's checkpoint are kept.", file=sys.stderr
        )
        return INTERRUPTED


def entry_point() -> None:
    """`main`, for a process of its own."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    # A closed terminal is an interruption too, unless `nohup` has said otherwise.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows code page lacks most letters of most scripts
    status = main()
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    gc.freeze()  # collecting the libraries at exit takes a tenth of a second
    sys.exit(status)
