"""Each table's time in seconds, and samples put in order on it."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import (
    set_mapping,
    set_recording,
)
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.log import LOG_TIME, STAMP, Field, Log, Table
from sysid_pipeline.telemetry.mapping import TimeMap
from sysid_pipeline.telemetry.units import TIME_UNITS, si_factor
from sysid_pipeline.telemetry.vocabulary import time_field, unit_in_name

_EPOCH_UNITS = ((1e17, "ns"), (1e14, "us"), (1e11, "ms"))  # only a date since 1970 is this large
_LONGEST_PERIOD, _HIGHEST_RATE = 0.9, 50e3  # s and Hz
_SHORTEST_LOG = 0.09  # s, for a hundred samples or more
_SPREADSHEET_DAYS = (25_569, 73_050)  # the years 1970 to 2099
_SAME_CLOCK = 1.0  # s between a topic's stamps and its log times
_RESET = 0.5  # s backwards; less is taken as messages out of order
_RESET_PAUSE = 5.0  # s put where a clock was reset, so that no chunk spans it


@dataclass(frozen=True, eq=False)
class Clock:
    """Row times are `base` + `seconds`. Keeping them apart keeps nanoseconds beside a date."""

    base: Fraction
    seconds: Floats

    def since(self, origin: Fraction) -> Floats:
        """(N,) seconds from `origin`."""
        return self.seconds + float(self.base - origin)


def _read(where: str, field: Field, settings: TimeMap, is_main: bool) -> Clock:
    if field.problem or field.values.shape[1] != 1:
        raise InputError(
            where,
            f"time cannot be read: {field.problem or 'it has several columns'}",
            "Correct it, or give `time: {rate: HZ}`.",
        )
    raw = field.values[:, 0]
    if not np.isfinite(raw).any():
        raise InputError(where, "every time is missing", "Give `time: {rate: HZ}` in the mapping.")
    first = raw[np.isfinite(raw)][0].item()
    unit = settings.unit or field.unit or next((name for least, name in _EPOCH_UNITS if abs(first) > least), None)
    factor = Fraction(str(si_factor("time", unit or "s", where))) * Fraction(settings.scale)
    seconds = (raw - first) * float(factor.numerator) / float(factor.denominator)
    stated = unit is not None or settings.scale != 1
    _refuse_implausible(where, raw, float(factor), stated, is_main)
    return Clock(Fraction(first) * factor + Fraction(settings.offset), seconds)


def _refuse_implausible(where: str, raw: Floats, unit_seconds: float, stated: bool, is_main: bool) -> None:
    """`is_main` says that this is the positions' clock. Commands may be few and far between."""
    steps = np.abs(np.diff(raw[np.isfinite(raw)])).astype(float)
    if not steps.any():
        if is_main and len(steps):
            fix = "Save time with all its digits, or give `time: {rate: HZ}` in the mapping."
            raise InputError(where, f"every sample has the same time, {np.nanmax(raw):g}", fix)
        return
    step = float(np.median(steps[steps > 0]))
    # Samples may arrive in bursts, so the mean and not the median says how fast they come.
    rate, duration = len(steps) / (steps.sum() * unit_seconds), steps.sum() * unit_seconds
    if step * unit_seconds > _LONGEST_PERIOD and (is_main or not stated):
        cause = f"samples are {step * unit_seconds:g} s apart" if stated else f"samples are {step:g} apart"
        cause += ", too far for a log of motion" if stated else ", so time is not in seconds"
    elif is_main and (rate > _HIGHEST_RATE or (duration < _SHORTEST_LOG and len(steps) >= 100)):
        cause = f"its {len(steps) + 1} samples would last {duration:.3g} s, a rate of {rate:,.0f} Hz"
    else:
        return
    if _SPREADSHEET_DAYS[0] < np.nanmedian(raw) < _SPREADSHEET_DAYS[1] and step < 1e-5:
        raise InputError(
            where,
            f"{cause}: time is a spreadsheet's day number",
            "In the log's mapping, set `time: {unit: day}`.",
            changes=[set_mapping("time.unit", "day")],
        )
    likely = next((name for name in ("s", "ms", "us", "ns") if 5e-4 <= step * TIME_UNITS[name] < 0.5), None)
    line = f"`time: {{unit: {likely}}}`" if likely else "`time: {unit: UNIT}` or `time: {rate: HZ}`"
    changes = [set_mapping("time.unit", likely)] if likely else []
    raise InputError(where, cause, f"In the log's mapping, set {line}.", changes=changes)


def table_clock(log: Log, table: Table, name: str | None, settings: TimeMap, rows: int, is_main: bool = False) -> Clock:
    """From a table's own time field. The positions' clock, `is_main`, must have a plausible rate."""
    where = f"{log.path}: {table.name}" if len(log.tables) > 1 else str(log.path)
    if settings.rate is not None and name is None:
        return _by_episode(Clock(Fraction(settings.offset), np.arange(rows) / settings.rate * settings.scale), table)
    name = name or settings.field or time_field(table)
    if name is None:
        raise InputError(
            where, "no time column was found", "Give `time: {field: NAME}` or `time: {rate: HZ}` in the mapping."
        )
    # Files with no header all have a column `0`, so there the stated source decides.
    has_its_own = table.find(name) is not None and not (name.isdigit() and settings.source)
    holder = table if has_its_own or settings.source is None else log.table(settings.source, [name], "time")
    if (field := holder.find(name)) is None:
        raise unknown_name(where, "time field", name, holder.fields)
    if len(field.values) != rows:
        raise InputError(
            where,
            f"'{name}' has {len(field.values)} rows where a channel has {rows}",
            "Give that channel its own `time` field.",
        )
    field = replace(field, unit=field.unit or (unit_in_name(name) if settings.scale == 1 else None))
    return _by_episode(_read(where, field, settings, is_main), table)


def _by_episode(clock: Clock, table: Table) -> Clock:
    """With each episode beginning a pause after the last, whatever its own clock says."""
    if table.episodes is None or len(table.episodes) != len(clock.seconds):
        return clock
    seconds, end = clock.seconds.copy(), -_RESET_PAUSE
    for part in np.split(seconds, np.flatnonzero(np.diff(table.episodes)) + 1):
        if np.isfinite(part).any():
            part += end + _RESET_PAUSE - np.nanmin(part)
            end = np.nanmax(part)
    return Clock(clock.base, seconds)


def bag_clocks(tables: list[Table], settings: TimeMap, findings: list[Finding]) -> dict[str, Clock]:
    """One clock for a bag's topics, of which the first holds the positions. Header stamps are preferred."""
    stamps, logged = ({table.name: table.fields[key].values[:, 0] for table in tables} for key in (STAMP, LOG_TIME))
    usable = {name: bool(each.all() and (len(each) < 2 or np.ptp(each) > 0)) for name, each in stamps.items()}
    for table in tables:
        in_arrival_order = stamps[table.name][np.argsort(logged[table.name], kind="stable")]
        if usable[table.name] and np.diff(in_arrival_order).min(initial=0) < -_RESET * 1e9:
            usable[table.name] = False
            findings.append(
                Finding(
                    "clock_reset",
                    "warning",
                    f"The header stamps on {table.name} jump back, so log times are used.",
                    "Check the robot's clock.",
                )
            )
        elif not usable[table.name]:
            findings.append(
                Finding(
                    "no_stamps", "note", f"Header stamps on {table.name} are zero or absent, so its log times are used."
                )
            )
    main = tables[0].name
    latency = {name: np.median(logged[name] - stamps[name]) / 1e9 for name in stamps}
    chosen = {}
    for name in stamps:
        own_clock = usable[name] and abs(latency[name] - (latency[main] if usable[main] else 0.0)) < _SAME_CLOCK
        if usable[name] and not own_clock:
            findings.append(
                Finding(
                    "mixed_clocks",
                    "warning",
                    f"{name} is stamped by another clock than {main}, so its log times are used.",
                    "Set `align: auto`.",
                    changes=(set_recording("align", "auto"),),
                )
            )
        chosen[name] = stamps[name] if own_clock else logged[name]
        if not own_clock and usable[main] and abs(latency[main]) >= _SAME_CLOCK:
            # Simulation time, or a robot with the wrong date: carry log times over to the positions' clock.
            chosen[name] = _carried_over(logged[name], logged[main], stamps[main])
    return {
        name: _read(name, Field(times[:, None], unit="ns"), settings, name == main) for name, times in chosen.items()
    }


def _carried_over(times: Any, logged: Any, stamps: Any) -> Any:
    order = np.argsort(logged, kind="stable")
    known, behind = logged[order], (logged - stamps)[order]
    return times - behind[0] - np.interp(times - known[0], known - known[0], behind - behind[0]).astype(np.int64)


def arrivals(positions: Table, other: Table) -> tuple[Any, Any, int]:
    """In nanoseconds on the positions' clock: their times, when `other` was logged, and how far log times lead."""
    stamps, logged = (positions.fields[key].values[:, 0] for key in (STAMP, LOG_TIME))
    received, doubts = other.fields[LOG_TIME].values[:, 0], list[Finding]()
    bag_clocks([positions], TimeMap(), doubts)
    if doubts:
        return logged, received, 0
    latency = int(np.median(logged - stamps))
    return stamps, _carried_over(received, logged, stamps) if abs(latency) >= _SAME_CLOCK * 1e9 else received, latency


def without_resets(time: Floats, where: str, alone: bool, findings: list[Finding]) -> Floats:
    """A clock that starts again is continued after a pause. `alone` says that no other clock must be kept in step."""
    known = np.flatnonzero(np.isfinite(time))
    steps = np.diff(time[known])
    usual = np.median(np.abs(steps)) if len(steps) else 0.0
    resets = np.flatnonzero(steps < -max(_RESET, 10 * usual))
    if not len(resets):
        return time
    cause = (
        f"time jumps back at row {known[resets[0] + 1] + 1}, "
        f"from {time[known[resets[0]]]:.3f} s to {time[known[resets[0] + 1]]:.3f} s"
    )
    if not alone:
        raise InputError(
            where,
            f"{cause}, and the other files cannot be matched to it",
            "Split the files there into separate recordings.",
        )
    findings.append(
        Finding(
            "clock_reset",
            "warning",
            f"The clock was reset: {cause}. What follows is read as a separate run.",
            "Split the file if that is wrong.",
        )
    )
    added = np.zeros(len(time))
    added[known[resets + 1]] = _RESET_PAUSE - steps[resets]
    return time + np.cumsum(added)


def in_order(channel: str, time: Floats, values: Floats, findings: list[Finding]) -> Signal:
    """Sorted, without empty rows, and with the rows of one instant merged."""
    filled = np.isfinite(values).any(axis=1)
    if untimed := int((filled & ~np.isfinite(time)).sum()):
        findings.append(
            Finding(
                "missing_values", "warning", f"{untimed} rows have no time and are left out.", "Check the recorder."
            )
        )
    rows = np.flatnonzero(filled & np.isfinite(time))
    if len(rows) < len(time) or (np.diff(time) < 0).any():
        rows = rows[np.argsort(time[rows], kind="stable")]
        time, values = time[rows], values[rows]
    fresh = np.append(True, np.diff(time) > 0)[: len(time)]
    if fresh.all():
        return Signal(time, values)
    merged = np.full((fresh.sum(), values.shape[1]), np.nan)
    instant = np.cumsum(fresh) - 1
    for column in range(values.shape[1]):
        known = np.isfinite(values[:, column])
        merged[instant[known], column] = values[known, column]
    repeats = int(np.isfinite(values).sum(axis=0).max() - np.isfinite(merged).sum(axis=0).max())
    if conflicts := int((np.isfinite(values) & (values != merged[instant])).any(axis=1).sum()):
        cause = (
            f"{conflicts} {channel} samples share a stamp with a different value, and only the last of each is kept."
        )
        coarse = conflicts > 0.2 * len(time)
        findings.append(
            Finding(
                "conflicting_stamps",
                "error" if coarse else "warning",
                cause,
                "If the clock is too coarse, give `time: {rate: HZ}`.",
            )
        )
    elif repeats:
        findings.append(Finding("duplicates", "note", f"{repeats} duplicate {channel} samples are dropped."))
    return Signal(time[fresh], merged)
