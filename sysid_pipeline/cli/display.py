"""Tables and findings on the terminal. Users' text is never read as markup."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sysid_pipeline.artifacts.scores import main_channel, main_error
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.shell import command_line

if TYPE_CHECKING:
    from sysid_pipeline.artifacts.analysis import Check
    from sysid_pipeline.artifacts.disturbances import Disturbance
    from sysid_pipeline.support.changes import Edit

_COLOURS = {"error": "red", "warning": "yellow", "note": "dim"}
_ERROR_UNITS = {
    "position": ("mrad", 1e3),
    "velocity": ("rad/s", 1.0),
    "effort": ("N m", 1.0),
    "pose": ("mm", 1e3),
    "orientation": ("mrad", 1e3),
}
_SLIDING_UNITS = {"position": "mm", "velocity": "m/s", "effort": "N"}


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
    if isinstance(value, float):
        return f"{float(f'{value:.{digits}g}'):g}"  # 540, and not 5.4e+02
    return "-" if value is None else str(value)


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


def show_left_out(disturbances: Sequence["Disturbance"], lead: str = "The fit left out") -> None:
    """Name the stretches in which an outside force acted, if any."""
    if disturbances:
        stretches = (f"{found['recording']} {found['start']:.1f} to {found['end']:.1f} s" for found in disturbances)
        say(f"{lead} where an outside force acted: {listing(stretches, 6)}.")


def show_edits(edits: Iterable["Edit"]) -> None:
    """Print a line for each."""
    for edit in edits:
        say(f"  {edit['file']}: {edit['key']} = {json.dumps(edit['value'], ensure_ascii=False)}")


def fix_hint(root: Path) -> str:
    """The line that follows a finding which offers edits."""
    return f"To make that edit: {command_line('fix', '-C', root)}"


def show_check(check: "Check", next_command: str) -> None:
    """What is known before the first solve."""
    verdicts = [entry["verdict"] for entry in check.get("parameters", {}).values()]
    show_findings(check["findings"])
    counted = f" The logs are expected to determine {verdicts.count('identifiable')} of {len(verdicts)} values."
    say(f"The check passed.{counted if verdicts else ''} Next: {next_command}")


def error_unit(key: str, *, sliding: bool = False) -> tuple[str, float]:
    """In which a figure such as `position_rmse` is shown, and the factor from SI."""
    unit, factor = _ERROR_UNITS[channel := key.removesuffix("_rmse")]
    return _SLIDING_UNITS.get(channel, unit) if sliding else unit, factor


def error_table(title: str, columns: Mapping[str, Mapping[str, Any]]) -> None:
    """A row for each channel's RMS error, from figures in SI by column."""
    keys = dict.fromkeys(key for figures in columns.values() for key in figures if key.endswith("_rmse"))
    table(
        (title, *columns),
        [
            [
                f"{key.removesuffix('_rmse')}, {' or '.join(dict.fromkeys([unit, error_unit(key, sliding=True)[0]]))}",
                *(each.get(key) and factor * each[key] for each in columns.values()),
            ]
            for key in keys
            for unit, factor in [error_unit(key)]
        ],
    )


def main_error_shown(figures: Mapping[str, Any]) -> float | str | None:
    """For a column of position errors in mrad. A fit by torque or a calibration has its own error there."""
    error, (unit, factor) = main_error(figures), error_unit(main_channel(figures))
    return error and (1000 * error if main_channel(figures) == "position" else f"{cell(factor * error, 3)} {unit}")
