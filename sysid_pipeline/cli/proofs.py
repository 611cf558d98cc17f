"""Commands that test a result."""

from pathlib import Path
from typing import Any

import sysid_pipeline
from sysid_pipeline.cli.arguments import VERDICT_NO, Options, add_command, finite, names, open_workspace, positive
from sysid_pipeline.cli.audit_display import show_audit
from sysid_pipeline.cli.display import error_table, error_unit, print_json, say, show_findings, show_left_out, table


def _numbers(text: str) -> list[float]:
    return [finite(part) for part in text.split(",")]


def add_commands(commands: Any) -> None:
    """Add this module's subcommands."""
    parser = add_command(commands, evaluate, workspace=True, as_json=True)
    parser.add_argument("recording", type=Path, nargs="?", metavar="RECORDING")
    parser.add_argument(
        "--role", choices=("train", "validation", "test"), help="in place of a log: the run's own chunks of this role"
    )
    parser.add_argument("--run", type=int, metavar="N", help="a run of `sysid history` (default: the current one)")
    parser.add_argument("--mapping", type=Path, metavar="FILE", help="default: the first training recording's")
    parser.add_argument("--asset", type=Path, metavar="FILE", help="default: the final asset")
    parser.add_argument(
        "--engine", default="mujoco", metavar="NAME", help="mujoco (default), featherstone, newton, physx or warp"
    )
    parser.add_argument(
        "--window", type=positive, metavar="SECONDS", help="restart from the measured state at this interval"
    )
    parser.add_argument("--scene", type=Path, metavar="FILE", help="an MJCF scene, in place of the fitted surface")
    parser.add_argument("--base", choices=("fixed", "free"), help="default: as the workspace has it")
    parser.add_argument(
        "--skip-disturbances", action="store_true", help="leave out where an outside force acts, and what is excluded"
    )
    parser.add_argument(
        "--correction",
        type=positive,
        nargs="?",
        const=2.0,
        metavar="HZ",
        help="also replay effort under a weak PD (default 2 Hz), and report what it adds",
    )

    add_command(commands, audit, workspace=True, as_json=True).add_argument("asset", type=Path, metavar="ASSET")

    parser = add_command(commands, simsim, workspace=True, overrides=True, as_json=True)
    parser.add_argument(
        "--commands", type=Path, metavar="CSV", help="train on these commands, such as `sysid excite` writes"
    )

    parser = add_command(commands, rehearse, workspace=True, as_json=True)
    parser.add_argument(
        "--policy",
        type=Path,
        required=True,
        metavar="FILE",
        help="an ONNX file from mjlab, a YAML file that describes a network, or Python with a class `Policy`",
    )
    parser.add_argument("--python", type=Path, metavar="FILE", help="the Python that can run it, if not this one")
    parser.add_argument(
        "--command", dest="told", type=_numbers, metavar="X,Y,TURN", help="what a network is told to do, such as 1,0,0"
    )
    parser.add_argument("--seconds", type=positive, default=10.0, metavar="S", help="of each rollout (default 10)")
    parser.add_argument("--draws", type=int, default=16, metavar="N", help="robots drawn from the fit (default 16)")
    parser.add_argument("--log", type=Path, metavar="RECORDING", help="of the real robot under this policy, to compare")

    parser = add_command(commands, parity, workspace=True, as_json=True)
    parser.add_argument(
        "--engines", type=names, metavar="NAME,...", help="to compare with MuJoCo (default: config key parity.engines)"
    )
    parser.add_argument("--asset", type=Path, metavar="FILE", help="default: the final asset")
    parser.add_argument(
        "--tolerance", type=positive, metavar="RAD", help="RMS between engines (default: config key parity.difference)"
    )

    parser = add_command(commands, install_engine)
    parser.add_argument("engine", choices=("newton", "physx", "warp"))
    parser.add_argument(
        "--accept-licence",
        "--accept-license",
        action="store_true",
        help="needed for PhysX, which is under NVIDIA's own licence",
    )


def evaluate(options: Options) -> None:
    """Replay a whole recording open loop, and report the error."""
    from sysid_pipeline.campaign.workspace import is_workspace

    # A workspace that one merely stands in, and that has never run, says nothing about another asset.
    here = is_workspace(Path()) and (options.asset is None or Path("runs/summary.json").is_file())
    workspace = open_workspace(options) if options.workspace or here else None
    result = sysid_pipeline.evaluate(
        options.recording,
        workspace=workspace,
        mapping=options.mapping,
        asset=options.asset,
        engine=options.engine,
        window=options.window,
        correction=options.correction,
        scene=options.scene,
        base=options.base,
        skip_disturbances=options.skip_disturbances,
        role=options.role,
        run=options.run,
    )
    if options.json:
        print_json(result)
        return
    keys = [key for key in result if key.endswith("_rmse")]
    place = {None: "", "surface": " on the surface"}.get(result["scene"], f" with {result['scene']}")
    totals = {
        "this model": result,
        "with no stretch left out": result.get("every_sample"),
        "before the fit": result.get("before"),
    }
    moved = f", commands moved {result['alignment']:.4g} s" if result["alignment"] else ""
    say(f"{result['asset']} in {result['engine']}{place}, {result['samples']} samples{moved}.\n")
    error_table("RMS error", {name: own for name, own in totals.items() if own})
    table(
        ("joint", *(f"{key.removesuffix('_rmse')}, {error_unit(key)[0]}" for key in keys)),
        [
            [name, *(own.get(key) and error_unit(key)[1] * own[key] for key in keys)]
            for name, own in result["joints"].items()
        ],
    )
    show_left_out(result.get("disturbances", []), "These errors leave out")
    if "correction" in result:
        table(
            ("joint", "unexplained effort, RMS", "effort, RMS"),
            [[name, *own.values()] for name, own in result["correction"]["joints"].items()],
        )
    show_findings(result["findings"])


def audit(options: Options) -> int:
    """Show and verify which data, config and code produced an asset."""
    result = sysid_pipeline.audit(options.asset, open_workspace(options) if options.workspace else None)
    if options.json:
        print_json(result)
    else:
        show_audit(result)
    return 0 if result["verified"] else VERDICT_NO


def simsim(options: Options) -> int:
    """Hide a known truth in simulated logs, run the campaign on them, and score what it recovers."""
    result = open_workspace(options).simsim(options.overrides, commands=options.commands)
    if options.json:
        print_json(result)
    else:
        rows = [
            [
                name,
                own["worst_error"],
                own["tolerance"],
                "a difference" if own["absolute"] else "a share of the truth",
                len(own["undetermined"]),
                "passed" if own["passed"] else "FAILED",
            ]
            for name, own in (result["families"] | result["combinations"]).items()
        ]
        table(("family", "worst error", "tolerance", "as", "undetermined", ""), rows)
        if not result["passed"]:
            say("A family fails if it is off, or if nothing of it was determined. The campaign on those logs said:")
            show_findings(result["findings"])
        widest = result["worst_relative_interval"] or 0
        share = f"{widest:.2%} of" if widest < 1 else "wider than"
        say(f"Simulated data. Widest interval: {share} its value. Details: {result['file']}")
    return 0 if result["passed"] else VERDICT_NO


def rehearse(options: Options) -> None:
    """Run your policy or controller in closed loop: on the source model, the fitted one, and draws from the fit."""
    from sysid_pipeline.operations.rehearsing.wording import rehearsal_notes, rehearsal_table

    settings = {"seconds": options.seconds, "draws": options.draws, "log": options.log, "python": options.python}
    result = open_workspace(options).rehearse(options.policy, command=options.told, **settings)
    if options.json:
        print_json(result)
        return
    header, *rows = rehearsal_table(result)
    table(header, rows)
    if gaits := result.get("gait"):
        compared = [
            [name, each["period"], *(each[key] and sum(each[key]) / len(each[key]) for key in ("ranges", "efforts"))]
            for name, each in gaits.items()
        ]
        table(("gait", "period, s", "mean range, rad", "mean RMS effort, N m"), compared)
    say("\n".join([*rehearsal_notes(result), f"Playback: {result['playback']}"]))


def parity(options: Options) -> int:
    """Replay the held-out data in several simulators, each reading the asset itself, and compare them."""
    result = open_workspace(options).parity(asset=options.asset, engines=options.engines, tolerance=options.tolerance)
    if options.json:
        print_json(result)
    else:
        marks, limits = {True: "ok", False: "BEYOND"}, result["tolerances"]
        table(
            ("engines", "RMS difference, rad", "largest", "tolerance", ""),
            [
                [" - ".join(pair["engines"]), pair["rms"], pair["max"], limits["difference"], marks[pair["passed"]]]
                for pair in result["pairs"]
            ],
        )
        table(
            ("engine", "RMSE against the recording", "tolerance", ""),
            [
                [name, own["position_rmse"], limits["position_rmse"], marks[own["passed"]]]
                for name, own in result["engines"].items()
            ],
        )
        show_findings(result["findings"])
    return 0 if result["passed"] else VERDICT_NO


def install_engine(options: Options) -> None:
    """Create the environment for Newton, PhysX or MuJoCo Warp. This is the one command that downloads, with pip."""
    folder = sysid_pipeline.install_engine(options.engine, accept_licence=options.accept_licence)
    say(f"{options.engine} is installed in {folder}")
