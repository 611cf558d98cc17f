"""Commands that make and run workspaces."""

import argparse
import json
import re
import shlex
from pathlib import Path
from typing import Any

import sysid_pipeline
from sysid_pipeline.campaign.execution.dvc_child import starting_ahead
from sysid_pipeline.cli.arguments import (
    VERDICT_NO,
    Options,
    add_command,
    add_overrides,
    names,
    open_workspace,
    positive,
)
from sysid_pipeline.cli.asking import was_answered
from sysid_pipeline.cli.closing import show_summary
from sysid_pipeline.cli.display import main_error_shown, print_json, say, show_check, show_edits, table
from sysid_pipeline.cli.progress_bar import progress_bar
from sysid_pipeline.support.events import Event
from sysid_pipeline.support.shell import command_line

_ROLES = ("train", "validation", "test")
_OVERRIDE = re.compile(r"[+~]*[A-Za-z_][\w.-]*=.*", re.DOTALL)


def _add_logs(parser: argparse.ArgumentParser, train_required: bool) -> None:
    purposes = ("fitted", "that decide the gates (default: the end of each training log)", "only reported")
    for role, purpose in zip(_ROLES, purposes):
        parser.add_argument(
            f"--{role}",
            nargs="+",
            action="extend",
            default=[],
            required=train_required and role == "train",
            metavar="PATH",
            help=f"logs {purpose}",
        )
    parser.add_argument("--mapping", type=Path, metavar="FILE", help="which field is which channel (default: inferred)")
    parser.add_argument(
        "--copy", action="store_true", help="copy the files into the workspace instead of pointing at them"
    )


def add_commands(commands: Any) -> None:
    """Add this module's subcommands."""
    making, fitting = add_command(commands, init), add_command(commands, fit)
    for parser in (making, fitting):
        parser.add_argument("workspace", type=Path, metavar="DIR")
        parser.add_argument("--robot", type=Path, required=True, metavar="FILE", help="USD, MJCF or URDF")
        _add_logs(parser, train_required=True)
        what = parser.add_mutually_exclusive_group()
        what.add_argument(
            "--recipe",
            default="auto",
            metavar="NAME",
            help="auto, payload, hobby_servo, geared_joint, or another file of conf/recipe",
        )
        what.add_argument(
            "--identify", type=names, metavar="FAMILY,...", help="one phase, named fit, with these families"
        )
        add_overrides(parser)
    calibrating = add_command(commands, calibrate)
    calibrating.add_argument("workspace", type=Path, metavar="DIR")
    calibrating.add_argument("--robot", type=Path, required=True, metavar="FILE", help="USD, MJCF or URDF")
    calibrating.add_argument("--link", required=True, metavar="NAME", help="the link that carries the tip or marker")
    _add_logs(calibrating, train_required=True)
    calibrating.add_argument("--spacing", type=positive, metavar="METRES", help="between the two places of a folder")
    add_overrides(calibrating)
    running = add_command(commands, run, workspace=True, overrides=True)
    running.add_argument("--save", action="store_true", help="keep the overrides in conf/ for later runs")
    for parser in (fitting, calibrating, running):
        parser.add_argument("--until", choices=("check",), help="stop before the first solve")
        parser.add_argument(
            "--verbose", action="store_true", help="print a line for each stage and each step of the fit"
        )
        parser.add_argument(
            "--events", action="store_true", help="print events alone on standard output, as JSON lines"
        )
    _add_logs(add_command(commands, add, workspace=True), train_required=False)
    add_command(commands, fix, workspace=True, as_json=True).add_argument(
        "--answers",
        type=lambda text: list(map(positive, names(text))),
        default=[],
        metavar="N,...",
        help="an option's number for each open question (default: the first of each)",
    )
    parser = add_command(commands, sweep, workspace=True, overrides=True)
    parser.add_argument(
        "--launcher", choices=("basic", "joblib", "submitit_local", "submitit_slurm"), help="default: joblib"
    )
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="how many at once with joblib (default: one for each core)"
    )
    parser = add_command(commands, import_runspec)
    parser.add_argument("runspec", type=Path, metavar="RUNSPEC")
    parser.add_argument("workspace", type=Path, metavar="DIR")
    add_overrides(parser)


def _inputs(options: Options) -> dict[str, Any]:
    """What every new workspace is given."""
    # A list of logs swallows any overrides that follow it.
    words = {role: getattr(options, role) for role in _ROLES}
    overrides = [
        word for each in words.values() for word in each if _OVERRIDE.fullmatch(word) and not Path(word).exists()
    ]
    logs = {role: [word for word in given if word not in overrides] for role, given in words.items()}
    others = {"robot": options.robot, "mapping": options.mapping, "copy": options.copy}
    return logs | others | {"overrides": overrides + options.overrides}


def _create(options: Options) -> None:
    sysid_pipeline.Workspace.create(
        options.workspace, recipe=options.recipe, identify=options.identify, **_inputs(options)
    )


def _print_event(event: Event) -> None:
    print(json.dumps(event.to_json()), flush=True)


def _run(options: Options, overrides: list[str]) -> int:
    workspace = open_workspace(options)
    results: list[Any] = []

    def attempt() -> None:
        with progress_bar(verbose=options.verbose) as bar:
            results.append(
                workspace.run(overrides, until=options.until, on_event=_print_event if options.events else bar)
            )

    while was_answered(options, attempt):
        continue
    (result,) = results
    if options.until:
        if not options.events:
            show_check(result, command_line("run", "-C", workspace.root, *overrides))
        return 0
    if not options.events:
        show_summary(workspace.root, result)
    return 0 if result["accepted"] else VERDICT_NO


def init(options: Options) -> None:
    """Write a workspace for a robot and its logs. Overrides are saved in its config files."""
    was_answered(options, lambda: _create(options))
    say(f"Wrote {options.workspace}. Look through its conf/, then: {command_line('run', '-C', options.workspace)}")


def run(options: Options) -> int:
    """Fit again, redoing only what an edit or a new log has changed. Overrides hold for this run alone."""
    with starting_ahead():
        if options.save:
            open_workspace(options).edit(options.overrides)
        return _run(options, [] if options.save else options.overrides)


def add(options: Options) -> None:
    """Add recordings to a workspace."""
    workspace = open_workspace(options)
    logs = {role: getattr(options, role) for role in _ROLES}
    added: list[str] = []
    was_answered(options, lambda: added.extend(workspace.add(**logs, mapping=options.mapping, copy=options.copy)))
    say(f"Added {', '.join(added) or 'the logs'}. Next: {command_line('run', '-C', workspace.root)}")


def fix(options: Options) -> None:
    """Answer the last run's questions, or apply the edits that its most important finding offers, and print them."""
    workspace = open_workspace(options)
    result = workspace.fix(options.answers)
    if options.json:
        print_json(result)
        return
    say(f"{result['finding']['cause']}\nEdited:")
    show_edits(result["edits"])
    say(f"Next: {command_line('run', '-C', workspace.root)}")


def fit(options: Options) -> int:
    """Fit a robot model to its logs, in a new workspace. This is init, then run."""
    with starting_ahead(busy=True):
        was_answered(options, lambda: _create(options))
        return _run(options, [])


def calibrate(options: Options) -> int:
    """Fit a robot's joint zeros and link placements to touches of a socket or to a tracker, in a new workspace."""
    with starting_ahead(busy=True):
        sysid_pipeline.Workspace.for_calibration(
            options.workspace, link=options.link, spacing=options.spacing, **_inputs(options)
        )
        return _run(options, [])


def sweep(options: Options) -> int:
    """Run every combination of KEY=A,B,... and rank the results in runs/sweep.csv."""
    workspace = open_workspace(options)
    rows = workspace.sweep(options.overrides, launcher=options.launcher, jobs=options.jobs)
    columns = ("rank", "job", "status", "position_rmse", "cost", "overrides")
    titles = ("rank", "job", "status", "held-out error, mrad", "cost", "overrides")
    in_mrad = [row | {"position_rmse": main_error_shown(row)} for row in rows]
    table(titles, [[row[column] for column in columns] for row in in_mrad])
    for row in rows:
        if row["error"]:
            say(f"job {row['job']}: {row['error']}", "red")
        elif row["reasons"]:
            say(f"job {row['job']} was rejected: {row['reasons']}", "yellow")
    say(f"table: {workspace.runs / 'sweep.csv'}")
    if rows[0]["status"] != "accepted":
        return VERDICT_NO if any(row["status"] == "rejected" for row in rows) else 2
    say(
        f"plot:  {workspace.runs / 'sweep.png'}\nAdopt the best from the cache: "
        f"{command_line('run', '--save', '-C', workspace.root, *shlex.split(rows[0]['overrides']))}"
    )
    return 0


def import_runspec(options: Options) -> None:
    """Turn an Isaac Sim RunSpec into a workspace, and list the settings that have no meaning here."""
    for line in sysid_pipeline.Workspace.from_runspec(options.runspec, options.workspace, options.overrides)[1]:
        say(f"not carried over: {line}")
    say(f"Wrote {options.workspace}. Run it with: {command_line('run', '-C', options.workspace)}")
