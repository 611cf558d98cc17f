"""What a calibration ends with, between its trust and its warnings."""

import math
from typing import TYPE_CHECKING

from sysid_pipeline.cli.display import cell, say, table
from sysid_pipeline.support.errors import listing

if TYPE_CHECKING:
    from sysid_pipeline.artifacts.analysis import Estimate
    from sysid_pipeline.artifacts.summary import Summary

_SHOWN = {"m": ("mm", 1000.0), "rad": ("degrees", 180 / math.pi)}
_ROLES = {"train": "fitted", "validation": "held out", "test": "test"}
_VERDICTS = {"identifiable": "yes", "weak": "roughly", "coupled": "no: the base, the tip or a socket takes it up"}
_LARGEST = 3


def show_calibration(summary: "Summary") -> None:
    """The errors, and if it was accepted, the values."""
    report = summary["calibration"]
    rows = [
        [
            f"{after['recording']}, {_ROLES[after['role']]}",
            len(after["errors"]),
            *(cell(1000 * errors["mean"], 3) for errors in (before, after)),
        ]
        for before, after in zip(report["before"], report["after"])
    ]
    table(("mean error of the tool, mm", "poses", "before", "after"), rows)
    if not summary["accepted"]:
        return
    say(f"The model has: {listing(report['model'])}.")
    if "rigid" in report:
        error = cell(1000 * report["rigid"]["pose_rmse"], 3)
        say(f"Exports hold no sag or backlash. Their geometry is refitted without, and is {error} mm RMS off.")
    for name, tip in report["tips"].items():
        place = ", ".join(f"{1000 * value:.2f}" for value in tip)
        what = "tip" if name == "touch" else name
        say(f"The {what} is at ({place}) mm in the frame of {report['link']}. That stays out of the asset.")
    say()
    placements = summary["parameters"].get("placement", {})
    zeros = {key.removesuffix(".zero"): entry for key, entry in placements.items() if key.endswith(".zero")}
    if zeros:
        say(
            "Zeros: true position = reading + offset. Use them in the robot's calibration or in the model, not both.",
            "bold",
        )
        table(
            ("joint", "offset, with its 95% interval", "in SI", "determined"),
            [
                [joint, _shown(entry), f"{entry['value']:+z.5f} {entry['unit']}", _VERDICTS[entry["verdict"]]]
                for joint, entry in zeros.items()
            ],
        )
    others = {"geometry": {key: entry for key, entry in placements.items() if not key.endswith(".zero")}}
    for name, entries in (others | {name: summary["parameters"].get(name, {}) for name in ("sag", "backlash")}).items():
        if entries:
            say(f"{name}: {_digest(entries)}")


def _shown(entry: "Estimate") -> str:
    unit, factor = _SHOWN[entry["unit"]]
    value, low, high = (factor * number for number in (entry["value"], entry["low"], entry["high"]))
    return f"{value:+z.2f} {unit} ({low:z.2f} to {high:z.2f})"


def _digest(entries: dict[str, "Estimate"]) -> str:
    """The values have two units, so each is measured by its range."""
    sure = sum(entry["verdict"] == "identifiable" for entry in entries.values())
    largest = sorted(entries, key=lambda key: -abs(entries[key]["value"]) / entries[key]["bounds"][1])[:_LARGEST]
    return (
        f"{len(entries)} values, of which the poses determine {sure}. "
        f"The largest: {'; '.join(f'{key} {_shown(entries[key])}' for key in largest)}."
    )
