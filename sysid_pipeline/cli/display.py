"""Tables and findings on the terminal. Users' text is never read as markup."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sysid_pipeline.support.arrays import Json

if TYPE_CHECKING:
    from sysid_pipeline.artifacts.analysis import Check
    from sysid_pipeline.artifacts.summary import Summary

_COLOURS = {"error": "red", "warning": "yellow", "note": "dim"}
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


def show_check(check: "Check") -> None:
    """What is known before the first solve."""
    verdicts = Counter(entry["verdict"] for entry in check.get("parameters", {}).values())
    show_findings(check["findings"])
    counted = ", ".join(f"{count} {verdict.replace('_', ' ')}" for verdict, count in verdicts.most_common())
    say(f"The check passed.{f' Values, judged at their start: {counted}.' if counted else ''} Next: sysid run")


def show_summary(root: Path, summary: "Summary") -> None:
    """The closing table: what changed, held-out error before and after, and where the asset is."""
    say()
    _show_parameters(summary["parameters"] if summary["accepted"] else {})
    table(
        ["phase", "verdict"],
        [
            [
                each["name"],
                "accepted"
                if each["accepted"]
                else f"{'skipped' if each['skipped'] else 'rejected'}: {'; '.join(each['reasons'])}",
            ]
            for each in summary["phases"]
        ],
    )
    rows = [
        [
            f"{label} {key.replace('_rmse', ' RMSE')}",
            before,
            after,
            f"{after / before - 1:+.0%}" if after and before else None,
        ]
        for label, figures in (("held-out", summary["held_out"]), ("test", summary["test"]))
        for key, after in figures.get("after", {}).items()
        for before in [figures["before"][key]]
        if key != "cost"
    ]
    table(["error, SI", "before", "after", "change"], rows)
    for name, lag in summary["response_lag"].items():
        if summary["alignment"][name] or (lag or 0) > _NOTABLE_LAG:
            say(
                f"{name}: commands moved {summary['alignment'][name]:.4f} s later; "
                f"the motion lags them by {cell(lag, 3)} s"
            )
    show_findings(entry for entry in summary["findings"] if entry["severity"] != "note")
    for advice in summary["advice"][:2]:
        say(f"next: {advice['text']}")
    if summary["accepted"]:
        say(f"asset:  {root / str(summary['asset'])}", "bold")
    else:
        from sysid_pipeline.campaign.history import way_back

        say(f"This run has no asset of its own: no phase was accepted. {way_back(root)}".strip(), "bold")
    notes = sum(entry["severity"] == "note" for entry in summary["findings"])
    say(f"report: {root / 'runs' / 'report.html'}{f' (with {notes} more notes)' if notes else ''}")


def _show_parameters(parameters: Json) -> None:
    def change(entry: Json | None) -> str:
        return f"{cell(entry['initial'], 3)} > {cell(entry['value'], 3)}{_MARKS[entry['verdict']]}" if entry else ""

    by_joint = {
        family: entries
        for family, entries in parameters.items()
        if family not in ("com", "inertia", "limits") and list(entries) != ["all"]
    }
    for families in ([name for name in by_joint if name != "mass"], [name for name in by_joint if name == "mass"]):
        if keys := list(dict.fromkeys(key for name in families for key in by_joint[name])):
            table(["", *families], [[key, *(change(by_joint[name].get(key)) for name in families)] for key in keys])
    for family, entries in parameters.items():
        if family not in by_joint:
            sure = sum(entry["verdict"] == "identifiable" for entry in entries.values())
            counted = f"{len(entries)} values, {sure} of them identifiable; see the report"
            say(f"{family}: {change(entries.get('all')) or counted}")
    if any(entry["verdict"] != "identifiable" for entries in parameters.values() for entry in entries.values()):
        say("Not determined by the data: w weak, c coupled, n no effect, b at a bound.\n")
