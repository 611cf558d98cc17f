"""Commands on a workspace's finished runs."""

from typing import TYPE_CHECKING, Any

from sysid_pipeline.artifacts.scores import main_channel, main_error
from sysid_pipeline.cli.arguments import Options, add_command, open_workspace
from sysid_pipeline.cli.display import cell, main_error_shown, print_json, say, table
from sysid_pipeline.support.shell import command_line

if TYPE_CHECKING:
    from sysid_pipeline.artifacts.analysis import Estimate
    from sysid_pipeline.artifacts.recordings import RecordingRecord


def add_commands(commands: Any) -> None:
    """Add this module's subcommands."""
    add_command(commands, history, workspace=True, as_json=True)
    parser = add_command(commands, compare, workspace=True, as_json=True)
    parser.add_argument("first", type=int, metavar="A")
    parser.add_argument("second", type=int, metavar="B")
    add_command(commands, restore, workspace=True).add_argument("run", type=int, metavar="RUN")


def history(options: Options) -> None:
    """List the finished runs."""
    workspace = open_workspace(options)
    runs = workspace.history()
    if options.json:
        print_json({"runs": runs})
    elif not runs:
        say(f"No run has finished yet. Start one with: {command_line('run', '-C', workspace.root)}")
    else:
        rows = [
            [
                run["number"],
                run["time"],
                "accepted" if run["accepted"] else "rejected",
                main_error_shown(run["held_out"].get("after", {})),
                ", ".join(run["recordings"]),
                " ".join(run["overrides"]),
                run["record"],
                "current" if run["current"] else "restorable" if run["restorable"] else "pruned or not pulled",
            ]
            for run in runs
        ]
        table(("run", "finished", "verdict", "held-out error, mrad", "recordings", "overrides", "record", ""), rows)
        if partly := [str(run["number"]) for run in runs if run["disturbances"]]:
            say(f"Stretches in which an outside force acted are left out of run {', '.join(partly)}.")


def _estimate(entry: "Estimate | None") -> str:
    if entry is None:
        return "not fitted"
    return f"{cell(entry['value'])} ({cell(entry['low'])} to {cell(entry['high'])}, {entry['verdict']})"


def _recording(entry: "RecordingRecord | None") -> str:
    if entry is None:
        return "not used"
    return f"{', '.join(dict.fromkeys(chunk['role'] for chunk in entry['chunks']))}; sha256 {entry['sha256'][:8]}"


def compare(options: Options) -> None:
    """Show two runs side by side: config, data, values, and errors on the same held-out logs."""
    result = open_workspace(options).compare(options.first, options.second)
    if options.json:
        print_json(result)
        return
    titles = [f"run {run['number']}, {'accepted' if run['accepted'] else 'rejected'}" for run in result["runs"]]
    one_sided = tuple(f"recordings.{name}." for name, pair in result["data"].items() if None in pair)
    sections: dict[str, list[list[Any]]] = {}
    for chunk, pair in result["held_out"].items():
        sections.setdefault(f"{main_channel(pair[1])} RMSE on", []).append([chunk, *map(main_error, pair)])
    sections |= {
        "setting": [[key, *pair] for key, pair in result["config"].items() if not key.startswith(one_sided)],
        "recording": [[name, *map(_recording, pair)] for name, pair in result["data"].items()],
        "value, with its 95% interval": [
            [f"{family}.{key}", *map(_estimate, pair)]
            for family, entries in result["parameters"].items()
            for key, pair in entries.items()
        ],
    }
    for heading, rows in sections.items():
        if rows:
            table((heading, *titles), rows)
    for note in result["notes"]:
        say(note, "yellow")


def restore(options: Options) -> None:
    """Bring back a run's config and outputs, without solving."""
    workspace = open_workspace(options)
    workspace.restore(options.run)
    say(f"Restored run {options.run}.\nasset:  {workspace.asset}")
    for problem in workspace.audit()["problems"]:
        say(f"Since that run, {problem}.", "yellow")
