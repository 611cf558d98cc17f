"""Commands that make and run workspaces."""

import re
from pathlib import Path
from typing import Any

from sysid_pipeline.cli.arguments import VERDICT_NO, Options, add_command, add_overrides, names, open_workspace
from sysid_pipeline.cli.display import say, show_summary, table

_ROLES = ("train", "validation", "test")
_OVERRIDE = re.compile(r"[+~]*[A-Za-z_][\w.-]*=.*", re.DOTALL)


def add_commands(commands: Any) -> None:
    for command in (init, fit):
        parser = add_command(commands, command)
        parser.add_argument("workspace", type=Path, metavar="DIR")
        parser.add_argument("--robot", type=Path, required=True, metavar="FILE", help="USD, MJCF or URDF")
        for role, purpose in zip(
            _ROLES, ("fitted", "that decide the gates (default: the end of each training log)", "only reported")
        ):
            parser.add_argument(
                f"--{role}",
                nargs="+",
                action="extend",
                default=[],
                required=role == "train",
                metavar="PATH",
                help=f"logs {purpose}",
            )
        parser.add_argument(
            "--mapping", type=Path, metavar="FILE", help="which field is which channel (default: inferred)"
        )
        what = parser.add_mutually_exclusive_group()
        what.add_argument(
            "--recipe",
            default="auto",
            metavar="NAME",
            help="auto, drive_calibration_inair, full_inertial_inair or manipulator",
        )
        what.add_argument(
            "--identify", type=names, metavar="FAMILY,...", help="one phase, named fit, with these families"
        )
        parser.add_argument(
            "--copy", action="store_true", help="copy the robot and logs into the workspace instead of pointing at them"
        )
        add_overrides(parser)
    add_command(commands, run, workspace=True, overrides=True)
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


def _create(options: Options) -> None:
    from sysid_pipeline.campaign.scaffold import Blueprint, create_workspace, recordings_for

    # A list of logs swallows any overrides that follow it.
    words = {role: getattr(options, role) for role in _ROLES}
    overrides = [
        word for each in words.values() for word in each if _OVERRIDE.fullmatch(word) and not Path(word).exists()
    ]
    paths = {role: [Path(word) for word in each if word not in overrides] for role, each in words.items()}
    phase = {
        "parameters": {family: {} for family in options.identify or ()},
        "solver": {"optimizer": "auto", "seed": 0},
    }
    phases = {} if options.identify is None else {"fit": phase}
    blueprint = Blueprint(
        options.robot,
        recordings_for(paths, options.mapping),
        options.recipe,
        phases,
        overrides=overrides + options.overrides,
        copy=options.copy,
    )
    create_workspace(options.workspace, blueprint)


def _run(options: Options, overrides: list[str]) -> int:
    workspace = open_workspace(options)
    summary = workspace.run(overrides)
    show_summary(workspace.root, summary)
    return 0 if summary["accepted"] else VERDICT_NO


def init(options: Options) -> None:
    """Write a workspace for a robot and its logs. Overrides are saved in its config files."""
    _create(options)
    say(f"Wrote {options.workspace}. Look through its conf/, then: sysid run -C {options.workspace}")


def run(options: Options) -> int:
    """Compose the config, and run the stages that are out of date."""
    return _run(options, options.overrides)


def fit(options: Options) -> int:
    """init, then run."""
    _create(options)
    return _run(options, [])


def sweep(options: Options) -> int:
    """Run every combination of KEY=A,B,... and rank the results in runs/sweep.csv."""
    import shlex

    from sysid_pipeline.campaign.sweep import run_sweep

    workspace = open_workspace(options)
    rows = run_sweep(workspace, options.overrides, options.launcher, options.jobs)
    columns = ("rank", "job", "status", "position_rmse", "cost", "overrides")
    table(columns, [[row[column] for column in columns] for row in rows])
    for row in rows:
        if row["error"]:
            say(f"job {row['job']}: {row['error']}", "red")
    say(f"table: {workspace.runs / 'sweep.csv'}")
    if rows[0]["status"] != "accepted":
        return VERDICT_NO if any(row["status"] == "rejected" for row in rows) else 2
    say(
        f"plot:  {workspace.runs / 'sweep.png'}\nAdopt the best from the cache: "
        f"sysid run -C {shlex.quote(str(workspace.root))} {rows[0]['overrides']}"
    )
    return 0


def import_runspec(options: Options) -> None:
    """Turn an Isaac Sim RunSpec into a workspace, and list the settings that have no meaning here."""
    from sysid_pipeline.campaign.runspec_import import import_runspec as convert

    for line in convert(options.runspec, options.workspace, options.overrides):
        say(f"not carried over: {line}")
    say(f"Wrote {options.workspace}. Run it with: sysid run -C {options.workspace}")
