"""Commands that design a motion, record it, and compare a new log with the fit."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sysid_pipeline
from sysid_pipeline.artifacts.scores import main_channel
from sysid_pipeline.cli.arguments import (
    VERDICT_NO,
    Options,
    add_command,
    finite,
    names,
    open_workspace,
    positive,
    variants_of,
)
from sysid_pipeline.cli.display import cell, error_unit, print_json, say, show_findings, show_left_out, table
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import Cancelled, InputError, listing
from sysid_pipeline.support.shell import command_line

_WORTH_RECORDING = 0.9  # of an interval, that a motion may leave
_LONGEST_ARGUMENT = 128 << 10  # bytes, on Linux


def _numbers(text: str) -> list[float]:
    return [finite(part) for part in names(text)]


def add_commands(commands: Any) -> None:
    """Add this module's subcommands."""
    parser = add_command(commands, excite, workspace=True, as_json=True)
    parser.add_argument(
        "--robot", type=Path, metavar="FILE", help="design a first motion from this model, with no workspace"
    )
    parser.add_argument("--prim", metavar="PATH", help="with --robot: which robot of a USD stage")
    parser.add_argument(
        "--variant", action="append", default=[], metavar="SET=NAME", help="with --robot: choose a USD variant"
    )
    parser.add_argument(
        "--base-rpy",
        type=_numbers,
        default=[0.0, 0.0, 0.0],
        metavar="ROLL,PITCH,YAW",
        help="with --robot: how its base is turned on its mount, in rad",
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="default in a workspace: runs/excite")
    parser.add_argument(
        "--floor", type=finite, metavar="HEIGHT", help="of a table or floor to keep clear of, in m in the model's world"
    )
    parser.add_argument("--scene", type=Path, metavar="FILE", help="an MJCF scene to keep clear of")
    parser.add_argument("--joints", type=names, metavar="NAME,...", help="the joints to move (default: all)")
    parser.add_argument(
        "--controller-joints",
        type=names,
        metavar="NAME,...",
        help="all the joints of your ROS trajectory controller, for ros2_goal.yaml (default: those that move)",
    )
    parser.add_argument(
        "--gains", type=Path, metavar="FILE", help="with --robot: the controller's stiffness and damping"
    )
    parser.add_argument(
        "--kind",
        choices=("multisine", "random", "chirp", "reversals", "holds"),
        default="multisine",
        help="random is a multisine that is not optimised",
    )
    parser.add_argument(
        "--parameters",
        type=names,
        metavar="NAME,...",
        help="families or FAMILY.JOINT to design for (default: all that motion can narrow)",
    )
    parser.add_argument(
        "--duration",
        type=positive,
        default=20.0,
        metavar="SECONDS",
        help="of the training motion; validation adds half (default 20)",
    )
    parser.add_argument("--rate", type=positive, metavar="HZ", help="of commands (default: the recordings', else 50)")
    parser.add_argument("--max-frequency", type=positive, default=3.0, metavar="HZ", help="default 3")
    parser.add_argument(
        "--centre",
        type=_numbers,
        metavar="Q,...",
        help="the start pose (default: the recordings' median, else near the middle of the ranges)",
    )
    for limit, usual in (
        ("reach", "0.6 rad"),
        ("velocity", "half the asset's limit, at most 2 rad/s"),
        ("acceleration", "10 rad/s^2"),
        ("effort", "80%% of the asset's limit"),
    ):
        parser.add_argument(
            f"--max-{limit}",
            type=lambda text: [positive(part) for part in names(text)],
            metavar="X[,...]",
            help=f"for all joints or each (default: {usual})",
        )
    parser.add_argument("--rounds", type=int, default=60, help="designs to try (default 60)")
    parser.add_argument("--seed", type=int, default=0)

    parser = add_command(commands, record)
    parser.add_argument("motion", type=Path, metavar="MOTION_DIR", help="as `sysid excite` wrote it")
    parser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE", help="options for the driver")
    parser.add_argument("--driver", required=True, metavar="FILE.py|sim|lerobot", help="what talks to the robot")
    parser.add_argument("--output", type=Path, required=True, metavar="LOG.csv", help="a new file")
    parser.add_argument("--port", help="the robot's serial port or address, for the driver; there is no default")
    parser.add_argument(
        "--python", type=Path, metavar="FILE", help="the Python that has the robot's library, if not this one"
    )
    parser.add_argument("--yes", action="store_true", help="do not ask before moving the robot")

    parser = add_command(commands, drift, workspace=True, as_json=True)
    parser.add_argument("recording", type=Path, metavar="RECORDING")
    parser.add_argument("--mapping", type=Path, metavar="FILE", help="default: the first training recording's")


def _designed_for(plan: Json) -> str:
    """What a motion is clear of, and for which robot on which mount."""
    setup = plan["designed_for"]
    choices = [f"{key} {setup[key]}" for key in ("prim", "variants") if setup[key]]
    if any(setup["base_rpy"]):
        choices.append(f"its base turned by {', '.join(f'{angle:.3g}' for angle in setup['base_rpy'])} rad")
    robot = Path(setup["robot"]).name + (f", with {' and '.join(choices)}" if choices else "")
    kept = [] if plan["floor"] is None else [f"a floor at {plan['floor']:.4g} m"]
    if plan["scene"]:
        kept.append(plan["scene"])
    if kept:
        around = f"It keeps clear of {' and '.join(kept)}."
    else:
        around = "No table or floor was given, so it may pass through one. Name it with --floor or --scene."
    return " ".join([f"The motion is for {robot}.", around, *plan["caveats"]])


def _show_ros_limits(plan: Json, goal: Path) -> None:
    left_out = [name for name in plan["held"] if name not in plan["controller_joints"]]
    if left_out:
        say(
            f"{goal.name} leaves out {listing(left_out, 4)}. A ROS controller rejects a goal that lacks one of its "
            "joints, so if it has these, name all of its joints with --controller-joints."
        )
    if goal.stat().st_size >= _LONGEST_ARGUMENT:
        say(f"{goal.name} is too long for a shell argument. Send it with `send_goal --stdin`, from ROS 2 Jazzy on.")


def _by_family(names: Iterable[str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for name in names:
        grouped.setdefault(name.partition(".")[0], []).append(name)
    return grouped


def _percentages(widths: list[float]) -> str:
    ends = (f"±{100 * each:.0f}%" if each <= 1 else "over ±100%" for each in (min(widths), max(widths)))
    return " to ".join(dict.fromkeys(ends))


def excite(options: Options) -> None:
    """Design a motion to record: a first one from a model, or the next one for a fit. It is not certified safe."""
    ours = ("command", "workspace", "json", "robot", "output", "variant")
    settings = {key: value for key, value in vars(options).items() if key not in ours}
    settings["variants"] = variants_of(options)
    if options.robot and (options.workspace or not options.output):
        raise InputError(
            "excite", "a design from a model has no workspace to write to", "Give --output DIR, and no -C."
        )
    if options.robot:
        plan = sysid_pipeline.excite(options.robot, options.output, **settings)
    else:
        plan = open_workspace(options).excite(options.output, **settings)
    if options.json:
        print_json(plan)
        return
    folder = Path(plan["files"][0]).parent
    table(
        ("joint", "start pose, rad or m", "its motion is limited by"),
        [
            [name, f"{start:.2f}", plan["limited_by"][name]]
            for name, start in zip(plan["joints"], plan["limits"]["centre"])
        ],
    )
    table(
        ("expected uncertainty", "now", "with this motion"),
        [
            [family, *(_percentages([plan[when][name] for name in own]) for when in ("now", "predicted"))]
            for family, own in _by_family(plan["predicted"]).items()
        ],
    )
    if all(each > _WORTH_RECORDING * plan["now"][name] for name, each in plan["predicted"].items()):
        say("This motion would hardly narrow any interval. A higher --max-velocity or --max-reach may.", "yellow")
    for cure in dict.fromkeys(plan["unsettled"].values()):
        own = [name for name, each in plan["unsettled"].items() if each == cure]
        say(f"As far as the model shows, no motion can settle {listing(own, 4)}. That needs {cure}.")
    if assumed := plan.get("assumed_gains"):
        say(
            f"The model has no gains for {listing(assumed, 4)}, so usual ones were assumed. Give yours with --gains.",
            "yellow",
        )
    _show_ros_limits(plan, folder / "ros2_goal.yaml")
    say(f"It leaves {plan['self_collision']}. {_designed_for(plan)}")
    say(plan["safety"], "bold yellow")
    say(f"Preview: {folder / 'preview.html'}")
    say(f"Next, on a simulated robot: {command_line('record', folder, '--driver', 'sim', '--output', 'log.csv')}")


def _override_value(value: Any) -> str:
    """As Hydra reads it, which is JSON but for a dictionary's keys."""
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    keys = [key.replace(":", r"\:") for key in value]
    return "{" + ",".join(f"{key}:{_override_value(item)}" for key, item in zip(keys, value.values())) + "}"


def record(options: Options) -> int:
    """Play a designed motion on a robot, and write its log. This moves the robot."""
    if bare := [word for word in options.overrides if "=" not in word]:
        raise InputError(bare[0], "a driver's option is given as KEY=VALUE", "Correct it, or leave it out.")
    given = dict(word.split("=", 1) for word in options.overrides) | ({"port": options.port} if options.port else {})
    shown: Json = {}

    def confirm(plan: Json) -> bool:
        shown.update(plan)
        ends = zip(plan["commands"].min(axis=0), plan["commands"].max(axis=0))
        rows = zip(plan["joints"], plan["limits"]["centre"], ends, plan["most_tracking_error"])
        table(
            ("joint", "start pose, rad or m", "moves between", "stops at a tracking error of"),
            [
                [name, f"{start:.2f}", f"{low:.2f} and {high:.2f}", f"{most:.2f}"]
                for name, start, (low, high), most in rows
            ],
        )
        first, whole = (len(plan[key]) / plan["rate"] for key in ("first_pass_commands", "commands"))
        say(
            f"The robot will go slowly to the start pose, move each joint a little ({first:.0f} s), and then play the "
            f"motion ({whole:.0f} s). Ctrl-C stops it, and it then holds its pose. {_designed_for(plan)}"
        )
        try:
            return options.yes or input("Connect and move the robot? [yes/no] ").strip().lower() in ("y", "yes")
        except EOFError:
            return False

    result = sysid_pipeline.record(
        options.motion, options.driver, options.output, confirm=confirm, options=given, python=options.python
    )
    if result["stopped"]:
        kept = f"The log so far is in {result['log']}." if result["log"] else "Nothing was logged."
        say(f"Stopped [{result['stopped']}]: {result['reason']}. {kept}", "bold red")
        return Cancelled.exit_status if result["stopped"] == "interrupted" else VERDICT_NO
    setup, log = shown["designed_for"], Path(result["log"])
    if "workspace" in shown:
        step = command_line("add", "-C", Path(shown["workspace"]), "--train", log)
    else:
        mount = [
            f"robot.{key}={_override_value(setup[key])}"
            for key in ("prim", "variants", "base_rpy")
            if any(setup[key] or ())
        ]
        step = command_line("fit", "my_robot", "--robot", Path(shown["robot"]), "--train", log, *mount)
    say(f"Wrote {log}. The robot holds its start pose.\nNext: {step}")
    return 0


def drift(options: Options) -> int:
    """Say whether a new log still matches the accepted fit, and what has changed. Exits 3 unless it is unchanged."""
    result = open_workspace(options).drift(options.recording, mapping=options.mapping)
    status = 0 if result["answer"] == "unchanged" else VERDICT_NO
    if options.json:
        print_json(result)
        return status
    figure = f"{main_channel(result['before'])}_rmse"
    unit, factor = error_unit(figure)
    before, after, held_out = (factor * result[key].get(figure, 0.0) for key in ("before", "after", "held_out"))
    say(result["message"], "bold")
    if result["mismatches"]:
        table(
            ("joint", f"error, {unit}", "expected at most", "worst at, s"),
            [
                [
                    found["joint"],
                    cell(factor * found["error"], 3),
                    cell(factor * found["expected"], 3),
                    found["worst_at"],
                ]
                for found in result["mismatches"]
            ],
        )
    if result["changes"]:
        table(
            ("value", "was", "is now", "95% interval", "unit"),
            [
                [
                    f"{each['family']}.{each['key']}",
                    *(cell(each[key], 3) for key in ("before", "after")),
                    f"{cell(each['low'], 3)} to {cell(each['high'], 3)}",
                    each["unit"],
                ]
                for each in result["changes"]
            ],
        )
    with_changes = f", and to {after:.3g} with these changes" * bool(result["changes"])
    replayed = f"The fitted model replays this log to {before:.3g} {unit}{with_changes}."
    say(f"{replayed} Its held-out error was {held_out:.3g}.")
    show_left_out(result["disturbances"], "These errors leave out")
    show_findings(each for each in result["findings"] if each["severity"] != "note")
    return status
