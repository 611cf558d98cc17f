"""Tables and findings on the terminal. Users' text is never read as markup."""

import json
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sysid_pipeline.support.errors import listing

if TYPE_CHECKING:
    from sysid_pipeline.artifacts.analysis import Check
    from sysid_pipeline.artifacts.disturbances import Disturbance
    from sysid_pipeline.artifacts.scores import BeforeAndAfter
    from sysid_pipeline.artifacts.summary import PhaseSummary, Summary
    from sysid_pipeline.support.arrays import Json
    from sysid_pipeline.support.changes import Edit

_COLOURS = {"error": "red", "warning": "yellow", "note": "dim"}
_TRUST_STYLES = {"values": "bold green", "motion": "bold yellow", "none": "bold red"}
# The line on trust and the marks in the table have said these.
_SAID = ("coupled", "no_effect", "at_bound", "above_noise", "held_out_repeats")
_WARNINGS_SHOWN = 3
_NOTABLE_LAG = 0.15  # s
_MARKS = {"identifiable": "", "weak": " w", "coupled": " c", "no_effect": " n", "at_bound": " b"}


def say(content: Any = "", style: str | None = None) -> None:
    """Print text or a table on standard output."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)
    console.print(content, style=style, soft_wrap=isinstance(content, str))


def print_json(content: Mapping[str, Any]) -> None:
    """Print a result as JSON, with its format version."""
    from sysid_pipeline.support.storage import dump_json

    print(dump_json(content))


def cell(value: Any, digits: int = 4) -> str:
    """A value as a table shows it."""
    return "-" if value is None else f"{value:.{digits}g}" if isinstance(value, float) else str(value)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a table and an empty line."""
    from rich.box import SIMPLE_HEAD
    from rich.table import Column, Table

    grid = Table(
        *(Column(title, overflow="fold") for title in header), box=SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    for row in rows:
        grid.add_row(*map(cell, row))
    say(grid)
    say()


def show_findings(findings: Iterable[Any]) -> None:
    """Print findings or their records, coloured by severity."""
    for each in findings:
        entry = each if isinstance(each, dict) else each.to_json()
        say(f"{entry['severity']} [{entry['code']}] {entry['message']}", _COLOURS[entry["severity"]])


def show_left_out(disturbances: Sequence["Disturbance"]) -> None:
    """Say which stretches the errors just shown leave out, if any."""
    if disturbances:
        stretches = (f"{each['recording']} {each['start']:.1f} to {each['end']:.1f} s" for each in disturbances)
        say(f"These errors leave out where an outside force acted: {listing(stretches, 6)}.")


def show_edits(edits: Iterable["Edit"]) -> None:
    """Print a line for each."""
    for edit in edits:
        say(f"  {edit['file']}: {edit['key']} = {json.dumps(edit['value'], ensure_ascii=False)}")


def fix_hint(root: Path) -> str:
    """The line that follows a finding which offers edits."""
    return f"To make that edit: sysid fix -C {shlex.quote(str(root))}"


def show_check(check: "Check") -> None:
    """What is known before the first solve."""
    verdicts = Counter(entry["verdict"] for entry in check.get("parameters", {}).values())
    show_findings(check["findings"])
    counted = ", ".join(f"{count} {verdict.replace('_', ' ')}" for verdict, count in verdicts.most_common())
    say(f"The check passed.{f' Values, judged at their start: {counted}.' if counted else ''} Next: sysid run")


def show_summary(root: Path, summary: "Summary") -> None:
    """The closing table: what changed, held-out error before and after, and where the asset is."""
    say()
    if trust := summary.get("trust"):
        say(f"trust: {trust['level']}. {' '.join(trust['reasons'])}\n", _TRUST_STYLES[trust["level"]])
    if summary["stopped"]:
        say(f"next: {summary['next']}" + f"\n{fix_hint(root)}" * bool(summary["next_edits"]))
        return
    _show_parameters(summary["parameters"] if summary["accepted"] else {})
    _show_unfitted_changes(summary)
    table(
        ["phase", "verdict"],
        [
            [
                each["name"],
                "accepted"
                if each["accepted"]
                else f"{'skipped' if each['skipped'] else 'rejected'}: {'; '.join(_reasons(each))}",
            ]
            for each in summary["phases"]
        ],
    )
    rows = [
        [
            label.format(key.replace("_rmse", " RMSE")),
            before,
            after,
            f"{after / before - 1:+.0%}" if after and before else None,
        ]
        for label, figures in _scored(summary)
        for key, after in figures.get("after", {}).items()
        for before in [figures["before"][key]]
        if key != "cost"
    ]
    table(["error, SI", "before", "after", "change"], rows)
    show_left_out(summary.get("disturbances", []))
    lags = {name: lag or 0.0 for name, lag in summary["response_lag"].items()}
    for name, lag in lags.items():
        if moved := summary["alignment"][name]:
            say(f"{name}: commands moved {moved:.4f} s later; the motion lags them by {cell(lag, 3)} s")
        elif lag > _NOTABLE_LAG and name == max(lags, key=lambda each: lags[each]):
            say(f"{name}: commands are as logged; the motion lags them by {cell(lag, 3)} s")
    shown = [each for each in summary["findings"] if each["severity"] == "warning" and each["code"] not in _SAID]
    show_findings(shown := shown[:_WARNINGS_SHOWN])
    if step := summary.get("next"):
        say(f"next: {step}")
    if any("edits" in each and each["severity"] == "error" for each in summary["findings"]):
        say(fix_hint(root))
    for name, unit in summary.get("units", {}).items():
        say(f"unit {name}: {root / unit['asset'] if unit['asset'] else 'rejected: ' + '; '.join(unit['reasons'])}")
    if summary["accepted"]:
        say(f"asset:  {root / str(summary['asset'])}", "bold")
    else:
        from sysid_pipeline.campaign.history.records import way_back

        why = (
            "it is not to be trusted"
            if any(each["accepted"] for each in summary["phases"])
            else "no phase was accepted"
        )
        say(f"This run has no asset of its own: {why}. {way_back(root)}".strip(), "bold")
    notes = sum(entry["severity"] != "error" for entry in summary["findings"]) - len(shown)
    say(f"report: {root / 'runs' / 'report.html'}{f' (more findings: {notes})' if notes else ''}")


def _show_unfitted_changes(summary: "Summary") -> None:
    """A value may be set without being fitted, as when two cannot be told apart and one takes up both."""
    from sysid_pipeline.model.dynamics import JOINT_DEFAULTS

    fitted = summary["parameters"]
    changes = [
        f"{name} {cell(each['source'], 3)} to {cell(each['value'], 3)}"
        for name, each in summary.get("changed", {}).items()
        for field, _, joint in [name.partition(".")]
        if field in JOINT_DEFAULTS
        and field not in ("lower", "upper")
        and not {joint, "all"} & set(fitted.get(field, ()))
    ]
    if changes:
        say(f"Also set, without being fitted: {listing(changes, 6)}.\n")


def _scored(summary: "Summary") -> Iterator[tuple[str, "BeforeAndAfter"]]:
    """Each label has a place for the figure's name."""
    for key, label, figures in (("held_out", "held-out", summary["held_out"]), ("test", "test", summary["test"])):
        whole = summary.get("every_sample", {}).get(key, {})
        if whole and any(value != figures["after"].get(name) for name, value in whole["after"].items()):
            yield f"{label} {{}}, undisturbed", figures
            yield f"{label} {{}}, every sample", whole
        else:
            yield f"{label} {{}}", figures


def _reasons(phase: "PhaseSummary") -> list[str]:
    """A fault of the log has been said in full, and is the cause of whatever else failed."""
    faults = [each["rule"].replace("_", " ") for each in phase["rules"] if not each["passed"] and "finding" in each]
    return faults or phase["reasons"]


def _show_parameters(parameters: "Json") -> None:
    def change(entry: "Json | None") -> str:
        return f"{cell(entry['initial'], 3)} > {cell(entry['value'], 3)}{_MARKS[entry['verdict']]}" if entry else ""

    def has_components(family: str) -> bool:
        from sysid_pipeline.fitting.families import FAMILIES

        return bool(FAMILIES[family].components[0])

    # The families are slow to import, and only a key with a dot can name a component.
    several = [name for name, keys in parameters.items() if any("." in key for key in keys) and has_components(name)]
    single = [name for name, entries in parameters.items() if name not in several and list(entries) != ["all"]]
    for families in ([name for name in single if name != "mass"], [name for name in single if name == "mass"]):
        if keys := list(dict.fromkeys(key for name in families for key in parameters[name])):
            table(["", *families], [[key, *(change(parameters[name].get(key)) for name in families)] for key in keys])
    for family, entries in parameters.items():
        if family in several and len({key.rpartition(".")[0] for key in entries}) == 1:
            say(f"{family}: {', '.join(f'{key} {change(entry)}' for key, entry in entries.items())}")
        elif family not in single:
            sure = sum(entry["verdict"] == "identifiable" for entry in entries.values())
            counted = f"{len(entries)} values, {sure} of them identifiable; see the report"
            say(f"{family}: {change(entries.get('all')) or counted}")
    if any(entry["verdict"] != "identifiable" for entries in parameters.values() for entry in entries.values()):
        say("Not determined by the data: w weak, c coupled, n no effect, b at a bound.\n")
