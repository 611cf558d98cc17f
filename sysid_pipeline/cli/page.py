"""The command that serves the guided page."""

import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from sysid_pipeline.cli.arguments import Options, add_command


def add_commands(commands: Any) -> None:
    """Add this module's subcommand."""
    parser = add_command(commands, ui)
    parser.add_argument(
        "workspace", type=Path, nargs="?", default=Path(), metavar="DIR", help="a workspace, or a new folder"
    )
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--open", type=Path, action="append", default=[], metavar="FOLDER", help="another folder that the page may read"
    )
    parser.add_argument("--policy", type=Path, metavar="FILE", help="a policy that the page may rehearse on the result")


def ui(options: Options) -> None:
    """Serve the guided page, which takes a robot and its logs to an asset."""
    import webbrowser

    from sysid_pipeline.web.server import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        print("Open that address. Ctrl+C stops the server, and any run that it started.", file=sys.stderr)
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(options.workspace, options.port, options.open, announce, options.policy)
