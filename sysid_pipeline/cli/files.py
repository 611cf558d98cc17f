"""Commands that read or write single files."""

from pathlib import Path
from typing import Any

import sysid_pipeline
from sysid_pipeline.assets.exports import EXPORTS
from sysid_pipeline.cli.arguments import VERDICT_NO, Options, add_command, finite, open_workspace, variants_of
from sysid_pipeline.cli.display import error_table, print_json, say, show_findings, show_left_out, table
from sysid_pipeline.support.errors import listing


def add_commands(commands: Any) -> None:
    """Add this module's subcommands."""
    looking = add_command(commands, inspect, as_json=True)
    converting = add_command(commands, convert)
    looking.add_argument("path", type=Path, metavar="PATH", help="a robot or a recording")
    looking.add_argument("--variant", action="append", default=[], metavar="SET=NAME", help="choose a USD variant")
    looking.add_argument("--preview", type=Path, metavar="OUT.png", help="draw a recording's signals")
    converting.add_argument("path", type=Path, metavar="RECORDING")
    converting.add_argument("output", type=Path, metavar="OUT.csv")
    converting.add_argument("--shift-commands", type=finite, default=0.0, metavar="SECONDS", help="move commands later")
    for parser in (looking, converting):
        parser.add_argument("--mapping", type=Path, metavar="FILE", help="default: inferred")
        parser.add_argument(
            "--robot", type=Path, metavar="FILE", help="match a recording's joints and limits to this robot"
        )
        parser.add_argument("--prim", metavar="PATH", help="which robot of a USD stage")
        parser.add_argument(
            "--plugin", action="append", default=[], metavar="FILE.py", help="your own reader or effect"
        )
    parser = add_command(commands, export, workspace=True, as_json=True)
    parser.add_argument("--unit", help="which physical robot's result (default: the first)")
    parser.add_argument("--to", required=True, choices=[*EXPORTS, "runspec"])
    parser.add_argument(
        "--output", type=Path, required=True, metavar="PATH", help="NAME.zip carries the model's meshes too"
    )
    parser.add_argument("--run", type=int, metavar="N", help="a run of `sysid history` (default: the current one)")
    parser.add_argument("--timestep", type=finite, metavar="SECONDS", help="the other tool's step (default: the fit's)")
    parser.add_argument(
        "--gains", type=Path, metavar="FILE", help="YAML with the stiffness and damping that it will use"
    )
    parser.add_argument(
        "--widen", type=finite, default=1.0, metavar="FACTOR", help="spread the drawn robots this many times as far"
    )
    parser.add_argument(
        "--unit-spread",
        type=finite,
        default=0.0,
        metavar="SHARE",
        help="how much the drawn robots differ as other units would, such as 0.1",
    )


def inspect(options: Options) -> None:
    """Show a robot or a recording as it was understood, with findings."""
    description = sysid_pipeline.inspect(
        options.path,
        mapping=options.mapping,
        robot=options.robot,
        prim=options.prim,
        variants=variants_of(options),
        preview=options.preview,
        plugins=options.plugin,
    )
    if options.json:
        print_json(description)
    else:
        (_show_robot if "links" in description else _show_log)(description)
        show_findings(description["findings"])


def _show_robot(robot: dict[str, Any]) -> None:
    base = "floating base, fixed in place" if robot["floating_base"] else "fixed base"
    say(
        f"{robot['name']}: {len(robot['joints'])} joints, {len(robot['links'])} links, "
        f"{robot['mass']:.4g} kg, {base}. All values are SI.\n"
    )
    columns = (
        "name",
        "type",
        "stiffness",
        "damping",
        "friction",
        "viscous",
        "armature",
        "effort_limit",
        "lower",
        "upper",
    )
    table(columns, [[joint[column] for column in columns] for joint in robot["joints"]])
    table(("link", "mass"), [[link["name"], link["mass"]] for link in robot["links"]])
    for coupling in robot["couplings"]:
        say(f"also: {coupling}")


def _show_log(log: dict[str, Any]) -> None:
    import yaml

    say(f"{log['path']}: {log['container']}\n")
    fields = [
        ", ".join(name if width == 1 else f"{name}[{width}]" for name, width in source["fields"].items())
        or "not decoded"
        for source in log["sources"]
    ]
    table(
        ("source", "type", "rows", "fields"),
        [[source["name"], source["type"], source["rows"], own] for source, own in zip(log["sources"], fields)],
    )
    if "mapping" in log:
        say(f"mapping:\n{yaml.safe_dump(log['mapping'], sort_keys=False, default_flow_style=None, allow_unicode=True)}")
        say(f"{log['duration']:.4g} s of {', '.join(log['joints'])}\n")
        columns = ("samples", "rate", "joints", "min", "max")
        table(
            ("channel", *columns),
            [[name, *(channel[column] for column in columns)] for name, channel in log["channels"].items()],
        )
        if (log["response_lag"] or 0.0) < 0:
            say(
                f"The motion seems to lead its commands by {-log['response_lag']:.3f} s. Either they were logged late, "
                "or the joints do not follow them throughout, as when torque is switched off."
            )
        elif log["response_lag"] is not None:
            say(f"The motion lags its commands by {log['response_lag']:.3f} s, the servo's own lag included.")


def convert(options: Options) -> None:
    """Write a recording as the canonical CSV, which needs no mapping."""
    findings = sysid_pipeline.convert(
        options.path,
        options.output,
        mapping=options.mapping,
        robot=options.robot,
        prim=options.prim,
        shift_commands=options.shift_commands,
        plugins=options.plugin,
    )
    show_findings(findings)
    say(f"Wrote {options.output}")


def export(options: Options) -> int:
    """Write the accepted result for another tool, and say what that tool cannot represent."""
    result = open_workspace(options).export(
        options.to,
        options.output,
        options.unit,
        timestep=options.timestep,
        gains=options.gains,
        run=options.run,
        widen=options.widen,
        unit_spread=options.unit_spread,
    )
    (print_json if options.json else _show_export)(result)
    return 0 if result["accepted"] else VERDICT_NO


def _show_export(result: dict[str, Any]) -> None:
    for line in result["not_represented"]:
        say(f"not represented: {line}", "yellow")
    if "held_out" in result:
        error_table(
            "held-out RMS error", {"the fit": result["held_out"]["usd"], "this export": result["held_out"]["export"]}
        )
        show_left_out(result["disturbances"])
    if result["refitted"]:
        families = dict.fromkeys(name.partition(".")[0] for name in result["refitted"])
        say(f"refitted for this export: {listing(families)}. `sysid audit` on the file shows the values.", "yellow")
        if "delay" in families:
            say("The delay also stands in for any effect on the commands that this export cannot hold.", "yellow")
    if result["written"]:
        say(f"Wrote {result['output']}, from run {result['run']}.")
    for reason in result["reasons"]:
        say(reason, "red")
    if not result["written"]:
        say(f"{result['output']} is left as it was. To write this export anyway, give it a new name.", "red")
