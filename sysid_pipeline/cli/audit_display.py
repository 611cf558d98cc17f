"""What `sysid audit` prints."""

from collections.abc import Mapping
from typing import Any

from sysid_pipeline.cli.display import cell, error_table, say, show_left_out, table


def show_audit(result: Mapping[str, Any]) -> None:
    """What made the file, what it holds, how good that is, and whether all is as it was."""
    _show_campaign(result)
    _show_values(result)
    _show_evidence(result)
    for problem in result["problems"]:
        say(f"FAILED: {problem}", "red")
    say(f"{'Verified' if result['verified'] else 'Checked'}: {result['scope']}.")


def _show_campaign(result: Mapping[str, Any]) -> None:
    if earlier := result["source"].get("earlier"):
        _show_campaign(earlier)
        say("That campaign's result is the source of the next.\n", "bold")
    table(("source", "sha256"), [[each["path"], each["sha256"]] for each in result["source"]["files"]])
    if "plugins" in result["source"]:
        table(("plugin", "sha256"), [[file["path"], file["sha256"]] for file in result["source"]["plugins"]])
    for phase in result["phases"]:
        versions = ", ".join(f"{name} {version}" for name, version in phase["code"]["versions"].items())
        commit = f", at git commit {phase['git']}" if phase["git"] else ""
        say(
            f"Phase {phase['name']}: {phase['verdict']}. Fitted in the engine {phase['engine']}, with the optimizer "
            f"{phase['config']['solver']['optimizer']} and seed {phase['seed']}{commit}.",
            "bold",
        )
        say(f"code {phase['code']['sha256']}; {versions}\n")
        chunks = {name: ", ".join(map(_chunk, own["chunks"])) for name, own in phase["recordings"].items()}
        table(
            ("recording", "sha256", "offset", "chunks"),
            [
                [own["path"], own["sha256"], own["alignment"]["offset"], chunks[name]]
                for name, own in phase["recordings"].items()
            ],
        )
        for own in phase["recordings"].values():
            if motion := own.get("motion"):
                kind = "a simulated recording" if own.get("simulated") else "a recording"
                say(f"{own['path']} is {kind} of the motion {motion['path']}, sha256 {motion['sha256']}\n")


def _chunk(chunk: Mapping[str, Any]) -> str:
    if chunk.get("residual") == "points":
        return f"{chunk['role']} {chunk['name']} rows {chunk['start']:g}-{chunk['end']:g}"
    return f"{chunk['role']} {chunk['start']:.2f}-{chunk['end']:.2f} s"


def _numbers(value: Any) -> str:
    return " ".join(map(_numbers, value)) if isinstance(value, list) else "no limit" if value is None else cell(value)


def _show_values(result: Mapping[str, Any]) -> None:
    rows = []
    for name, own in result["values"].items():
        family, _, key = name.partition(".")
        estimate = result["parameters"].get(family, {}).get(key)
        interval = f"{cell(estimate['low'])} to {cell(estimate['high'])}" if estimate else None
        unit, verdict = (estimate and estimate.get(key) for key in ("unit", "verdict"))
        rows.append([name, own["value"], unit, own["phase"], interval, verdict])
    table(("fitted value", "in this file", "unit", "set by phase", "the fit's 95% interval", "verdict"), rows)
    if result["changed"]:
        changes = result["changed"].items()
        table(
            ("differs from the source", "source", "in this file"),
            [[name, _numbers(each["source"]), _numbers(each["value"])] for name, each in changes],
        )


def _show_evidence(result: Mapping[str, Any]) -> None:
    export = result["export"] or {}
    for phrase in export.get("not_represented", ()):
        say(f"not represented: {phrase}", "yellow")
    if export.get("not_represented"):
        say("")
    if fitted := result["held_out"].get("after"):
        whole = result["every_sample"].get("after")
        columns = {
            "before the fit": result["held_out"]["before"],
            "the fit": fitted,
            "the fit, on every sample": whole if whole != fitted else None,
            "this file": export.get("held_out"),
        }
        columns = {title: figures for title, figures in columns.items() if figures}
        error_table("held-out RMS error", columns)
        show_left_out(result["disturbances"])
    if trust := result["trust"]:
        say(f"The fit's trust: {trust['level']}. {' '.join(trust['reasons'])}")
