"""What a run ends with: can I use it, how good is it, what changed, what is not known, what next, and where it is."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sysid_pipeline.artifacts.scores import main_channel
from sysid_pipeline.cli.calibration import show_calibration
from sysid_pipeline.cli.display import cell, error_unit, fix_hint, say, show_findings, show_left_out, table
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.shell import command_line

if TYPE_CHECKING:
    from sysid_pipeline.artifacts.analysis import Estimate
    from sysid_pipeline.artifacts.scores import BeforeAndAfter
    from sysid_pipeline.artifacts.summary import PhaseSummary, Summary

_TRUST = {
    "values": ("You can use this model, and its values are measurements of your robot.", "bold green"),
    "motion": ("You can use this model to simulate motion like that in your logs.", "bold yellow"),
    "none": ("Do not use this fit.", "bold red"),
}
_NOT_KNOWN = {
    "weak": "Known only roughly",
    "coupled": "Cannot be told apart from other values in these logs",
    "no_effect": "Makes no difference to this motion",
    "at_bound": "Stopped at a bound, so a limit and not a measurement",
}
# The lines on trust and on what is not known have said these.
_SAID = ("coupled", "no_effect", "at_bound", "above_noise", "held_out_repeats", "simulated_log")
_WARNINGS_SHOWN, _FAMILIES_ACROSS, _CHANGES_SHOWN = 3, 3, 3
_NOTABLE_LAG = 0.15  # s


def show_summary(root: Path, summary: "Summary") -> None:
    """In the order in which a person asks."""
    say()
    if trust := summary.get("trust"):
        meaning, style = _TRUST[trust["level"]]
        meaning = meaning.replace("simulate", "predict the torque of") if summary.get("torque_errors") else meaning
        if "calibration" in summary and summary["accepted"]:
            meaning = "You can use this geometry for poses like those that were measured."
        say(f"trust: {trust['level']}. {meaning}", style)
        say(" ".join(trust["reasons"]))
    if summary["stopped"]:
        say(f"next: {summary['next']}" + f"\n{fix_hint(root)}" * bool(summary["next_edits"]))
        return
    for line in _errors(summary):
        say(line)
    (show_calibration if "calibration" in summary else _show_dynamics)(summary)
    warnings = [entry for entry in summary["findings"] if entry["severity"] == "warning" and entry["code"] not in _SAID]
    unsaid = [entry for entry in warnings if not entry.get("edits") or entry["edits"] != summary.get("next_edits")]
    shown = unsaid[:_WARNINGS_SHOWN]
    show_findings(shown)
    _show_next(root, summary)
    _show_files(root, summary, sum(entry["severity"] != "error" for entry in summary["findings"]) - len(shown))


def _show_dynamics(summary: "Summary") -> None:
    parameters = summary["parameters"] if summary["accepted"] else {}
    for line in _unused_phases(summary):
        say(line)
    _show_torque_errors(summary)
    show_left_out(summary.get("disturbances", []))
    say()
    _show_values(parameters)
    for line in (*_base_parameters(summary), *_unfitted_changes(summary), *_unknown(parameters), *_lags(summary)):
        say(line)


def _errors(summary: "Summary") -> Iterator[str]:
    if not summary["accepted"]:
        return
    units = {entry["unit"] for entry in summary["parameters"].get("friction", {}).values()}
    channel = main_channel(summary["train"].get("after", {}))
    figure, quantity = f"{channel}_rmse", {"effort": "torque", "pose": "tool's"}.get(channel, channel)
    data, calm = (
        ("poses", "Without the slipped poses") if channel == "pose" else ("motion", "Where no outside force acted")
    )
    unit, factor = error_unit(figure, sliding=units == {"N"})
    unit += f" ({error_unit(figure, sliding=True)[0]} on sliding joints)" * ("N" in units and len(units) > 1)
    beside: dict[str, dict[str, BeforeAndAfter]] = {
        "With no stretch left out": summary.get("every_sample", {}),
        calm: summary.get("undisturbed", {}),
    }
    for key, where, figures in (
        ("held_out", f"{data} that the fit never saw", summary["held_out"]),
        ("test", "the test logs", summary["test"]),
    ):
        before, after = figures.get("before", {}).get(figure), figures.get("after", {}).get(figure)
        if after is None:
            continue
        original = "diverged" if before is None else cell(factor * before, 3)
        line = f"On {where}, the {quantity} error is {cell(factor * after, 3)} {unit} RMS; the original model"
        line += f" {original}." if before is None else f"'s was {original}."
        for words, others in beside.items():
            other = others.get(key, {}).get("after", {}).get(figure)
            if other and other != after:
                line += f" {words}, it is {cell(factor * other, 3)}."
        yield line
    unlike = summary.get("unlike_motion", {}).get(figure)
    if unlike:
        coverage = _coverage(summary, turning="N" not in units)
        yield f"On unlike {data}, expect {cell(factor * unlike, 3)} {unit} or more.{coverage}"


def _show_torque_errors(summary: "Summary") -> None:
    errors, reading = summary.get("torque_errors"), summary["analysis"].get("torque")
    if not errors or not reading or not summary["accepted"]:
        return

    def shown(error: float | None, percent: float | None) -> str:
        return cell(error, 3) + ("" if percent is None else f" ({percent:.1f}%)")

    titles = ["held-out torque error, N m", "before", "after"]
    if summary["current_scale"]:
        titles.append("N m per unit of effort")
    rows = []
    for joint, error in errors.items():
        row = [joint, shown(error["before"], error["before_percent"]), shown(error["after"], error["after_percent"])]
        if summary["current_scale"]:
            row.append(_effort_scale(reading["effort_scale"].get(joint, 1.0), summary["current_scale"].get(joint)))
        rows.append(row)
    table(titles, rows)


def _effort_scale(scale: float, current_scale: "Estimate | None") -> str:
    """With its interval, which is that of the current for each N m, turned over."""
    if current_scale is None:
        return ""
    low, high = sorted(scale * current_scale["value"] / end for end in (current_scale["low"], current_scale["high"]))
    return f"{cell(scale, 3)} ({cell(low, 3)} to {cell(high, 3)})"


def _base_parameters(summary: "Summary") -> Iterator[str]:
    entries = summary["analysis"].get("base_parameters", {}).values()
    if entries and summary["accepted"]:
        sure = sum(entry["high"] - entry["low"] < abs(entry["value"]) for entry in entries)
        yield (
            f"Torque depends on {len(entries)} sums of the inertials and armatures, the base parameters. "
            f"{sure} are known to half their size or better, and the report lists them all."
        )


def _coverage(summary: "Summary", *, turning: bool) -> str:
    covered = summary.get("covered", {}).values()
    if not covered or not turning:
        return ""
    speed, load = max(joint["speed"] for joint in covered), max(joint["load"] for joint in covered)
    return f" The logs reach {cell(speed, 2)} rad/s and {cell(load, 2)} N m, and prove nothing beyond."


def _unused_phases(summary: "Summary") -> Iterator[str]:
    reasons = summary["trust"]["reasons"] if "trust" in summary else []
    for each in summary["phases"]:
        why = "; ".join(_reasons(each))
        if not each["accepted"] and why not in " ".join(reasons):
            yield f"The phase '{each['name']}' was {'skipped' if each['skipped'] else 'rejected'}: {why}."


def _reasons(phase: "PhaseSummary") -> list[str]:
    """A fault of the log has been said in full, and is the cause of whatever else failed."""
    faults = [each["rule"].replace("_", " ") for each in phase["rules"] if not each["passed"] and "finding" in each]
    return faults or phase["reasons"]


def with_interval(entry: "Estimate") -> str:
    """With as many digits as it takes to tell the interval's ends apart."""
    value, low, high = entry["value"], entry["low"], entry["high"]
    if low is None or high is None:
        return cell(value, 3)
    size = max(abs(value), abs(low), abs(high))
    digits = min(max(math.ceil(math.log10(size / (high - low))) + 1, 2), 6) if high > low else 3
    value = 0.0 if abs(value) < 1e-4 * (high - low) else value
    return f"{cell(value, max(digits, 3))} ({cell(low, digits)} to {cell(high, digits)})"


def _was(entry: "Estimate") -> str:
    return "unlimited" if entry.get("initial") is None else cell(entry["initial"], 3)


def _in_words(entry: "Estimate") -> str:
    value, _, interval = with_interval(entry).partition(" ")
    return f"{' '.join(filter(None, (value, entry['unit'], interval)))}, was {_was(entry)}"


def _show_values(parameters: dict[str, dict[str, "Estimate"]]) -> None:
    def has_components(family: str) -> bool:
        from sysid_pipeline.estimation.terms.families import FAMILIES

        return family not in FAMILIES or bool(FAMILIES[family].components[0])  # a stored run may have any

    if parameters:
        say("What changed, with 95% intervals:", "bold")
    # The families are slow to import, and only a key with a dot can name a component.
    several = [name for name, keys in parameters.items() if any("." in key for key in keys) and has_components(name)]
    single = [name for name, entries in parameters.items() if name not in several and list(entries) != ["all"]]
    of_joints = [name for name in single if name != "mass"]
    groups = [of_joints[start : start + _FAMILIES_ACROSS] for start in range(0, len(of_joints), _FAMILIES_ACROSS)]
    for families in groups + [["mass"]] * ("mass" in single):
        keys = list(dict.fromkeys(key for name in families for key in parameters[name]))
        titles, *rows = zip(["", *keys], *(_column(name, parameters[name], keys) for name in families))
        table(titles, rows)
    for family, entries in parameters.items():
        if family in several and len({key.rpartition(".")[0] for key in entries}) == 1:
            say(f"{family}: {'; '.join(f'{key} {_in_words(entry)}' for key, entry in entries.items())}")
        elif "all" in entries and family not in single:
            say(f"{family}: {_in_words(entries['all'])}")
        elif family not in single:
            sure = sum(entry["verdict"] == "identifiable" for entry in entries.values())
            largest = "; ".join(f"{key} {_in_words(entries[key])}" for key in _most_changed(entries))
            say(f"{family}: {len(entries)} values, of which the logs determine {sure}. The largest changes: {largest}")


def _most_changed(entries: dict[str, "Estimate"]) -> list[str]:
    """A family's values may have several units, so each change is measured by the range of its value."""

    def change(key: str) -> float:
        entry = entries[key]
        return abs(entry["value"] - (entry.get("initial") or 0.0)) / (entry["bounds"][1] - entry["bounds"][0])

    return sorted(entries, key=change, reverse=True)[:_CHANGES_SHOWN]


def _column(family: str, entries: dict[str, "Estimate"], keys: list[str]) -> list[str]:
    """Its title, and a cell for each key. What all of them share goes in the title."""
    units, before = (list(dict.fromkeys(map(part, entries.values()))) for part in (lambda each: each["unit"], _was))
    title = ", ".join(filter(None, (family, " or ".join(units)))) + f" (was {before[0]})" * (len(before) == 1)
    cells = {key: with_interval(each) + f", was {_was(each)}" * (len(before) > 1) for key, each in entries.items()}
    return [title, *(cells.get(key, "") for key in keys)]


def _unfitted_changes(summary: "Summary") -> Iterator[str]:
    """A value may be set without being fitted, as when two cannot be told apart and one takes up both."""
    from sysid_pipeline.model.dynamics import JOINT_DEFAULTS

    fitted = summary["parameters"]
    changes = [
        f"{name} = {cell(each['value'], 3)} (was {cell(each['source'], 3)})"
        for name, each in summary.get("changed", {}).items()
        for field, _, joint in [name.partition(".")]
        if field in JOINT_DEFAULTS
        and field not in ("lower", "upper")
        and not {joint, "all"} & set(fitted.get(field, ()))
    ]
    if changes:
        yield f"Also set, without being fitted: {listing(changes, 4)}."


def _unknown(parameters: dict[str, dict[str, "Estimate"]]) -> Iterator[str]:
    for verdict, words in _NOT_KNOWN.items():
        parts = [
            family if len(own) == len(entries) else f"{family} of {listing(own, 3)}"
            for family, entries in parameters.items()
            if (own := [key for key, each in entries.items() if each["verdict"] == verdict])
        ]
        if parts:
            yield f"{words}: {'; '.join(parts)}."


def _lags(summary: "Summary") -> Iterator[str]:
    lags = {name: lag or 0.0 for name, lag in summary["response_lag"].items()}
    for name, lag in lags.items():
        if moved := summary["alignment"][name]:
            yield f"In {name}, the commands were moved {moved:.4f} s later, as `align` asks."
        elif lag > _NOTABLE_LAG and name == max(lags, key=lambda each: lags[each]):
            yield (
                f"In {name}, the motion trails the commands by {cell(lag, 3)} s. That includes the time that the "
                "servos take to respond, where `delay` is only the time before they start."
            )


def _show_next(root: Path, summary: "Summary") -> None:
    fix, run, excite, export = (command_line(name, "-C", root) for name in ("fix", "run", "excite", "export"))
    say(f"next: {summary.get('next', '')}")
    if summary.get("next_edits"):
        say(f"  To make that edit and fit again:  {fix} && {run}")
    elif summary.get("next_action") == "record" and "calibration" in summary:
        say(f"  To add them and fit again:  {command_line('add', '-C', root)} --train PATH && {run}")
    elif summary.get("next_action") == "record":
        say(f"  To see what more motion would give:  {excite}")
    if summary["accepted"] and summary.get("torque_errors"):
        say(f"  To use the model in a controller:  {export} --to torque --output arm_model.py")
    elif summary["accepted"] and "calibration" in summary:
        say(f"  To use the model:  {export} --to urdf --output calibrated.urdf")
    elif summary["accepted"]:
        say(f"  To use the model:  {export} --to mjcf --output identified.zip")
        from sysid_pipeline.actuator.registry import EFFECT_OF

        if effects := listing([family for family in summary["parameters"] if family in EFFECT_OF], 4):
            command = f"{export} --to controller --output actuators.py"
            say(f"  To simulate {effects} exactly as fitted:  {command}")


def _show_files(root: Path, summary: "Summary", unshown: int) -> None:
    for name, unit in summary.get("units", {}).items():
        say(f"unit {name}: {root / unit['asset'] if unit['asset'] else 'rejected: ' + '; '.join(unit['reasons'])}")
    if summary["accepted"]:
        say(f"asset:  {root / str(summary['asset'])}", "bold")
    else:
        from sysid_pipeline.campaign.history.records import way_back

        some = any(each["accepted"] for each in summary["phases"])
        why = "it is not to be trusted" if some else "no phase was accepted"
        say(f"This run has no asset of its own: {why}. {way_back(root)}".strip(), "bold")
    more = f" (with {unshown} more {'note' if unshown == 1 else 'notes'})" * bool(unshown)
    say(f"report: {root / 'runs' / 'report.html'}{more}")
