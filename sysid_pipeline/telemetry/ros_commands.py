"""A bag's trajectories and controller states, as the commands that the joints really received."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from sysid_pipeline.model.recording import COMMANDS, Signal
from sysid_pipeline.support.changes import (
    set_recording,
)
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.clocks import arrivals, in_order
from sysid_pipeline.telemetry.columns import column_joints, fetch, field_names, to_si
from sysid_pipeline.telemetry.limits import check_size, number_budget
from sysid_pipeline.telemetry.log import DUE_IN, LOG_TIME, POINT_FIELDS, STAMP, TRAJECTORY, Field, Log, Table
from sysid_pipeline.telemetry.mapping import Approach, ChannelMap, JointFacts, Mapping
from sysid_pipeline.telemetry.trajectories import RESOLUTION, Playback, Points

_FASTER, _HUMBLE_RATE = 1.5, 50.0
_TRANSPORT = 0.05  # s; a trajectory logged this soon after its stamp counts as received then
_OTHER_CLOCK = 600.0  # s between a stamp and its receipt
_ALIKE = 1e-4  # rad or m, as a root mean square between two readings of the commands
_CLEARLY_BETTER = 0.8  # of the next reading's squared error
_SETTLING = 0.3  # s
_JUDGED = 120.0  # s of motion by which the readings are compared
_APPROACHES: dict[Approach, str] = {
    "from_measurement": "sets off from the measured position, as the controller does by default",
    "from_command": "sets off from the last command, as with interpolate_from_desired_state",
    "from_stamp": "waits for its stamp, and then sets off from the last command, as in ROS 1 and Rolling",
    "when_due": "takes over when its first point is due",
}
_OUTPUTS = dict(zip(COMMANDS, ("output.positions", "output.velocities", "output.effort")))


def sent_by_controller(table: Table, findings: list[Finding]) -> dict[str, str]:
    """The fields of a controller's state that hold its commands, by channel."""
    sent = {
        channel: name
        for channel, name in _OUTPUTS.items()
        if name in table.fields and np.isfinite(table.fields[name].values).any()
    }
    if sent and "position_command" not in sent:
        cause = f"The controller on {table.name} closes its own position loop, so what it sent is replayed."
        fix = "To fit that loop's gains instead, map its reference.positions and reference.velocities."
        findings.append(Finding("controller_output", "note", cause, fix))
    prefix = next((name for name in ("reference", "desired") if f"{name}.positions" in table.fields), None)
    if sent or not prefix:
        return sent
    if f"{prefix}.velocities" in table.fields:
        cause = f"{table.name} does not show what the controller sent, so it is taken to have sent positions alone."
        fix = f"If it sends velocities too, or runs a PID, map `velocity_command` to {prefix}.velocities."
        findings.append(Finding("controller_output", "warning", cause, fix))
    return {"position_command": f"{prefix}.positions"}


def faster_states(log: Log, controller: Table) -> Table | None:
    """The JointState topic that is much faster than a controller's state, which Humble publishes at 50 Hz."""
    if "ControllerState" not in controller.kind:
        return None
    joints = {name for field in controller.fields.values() for name in field.names or ()}
    states = [
        each
        for each in log.tables.values()
        if "JointState" in each.kind
        and "position" in each.fields
        and joints <= set(each.fields["position"].names or ())
    ]
    return next((each for each in states if _period(each) < _period(controller) / _FASTER), None)


def _period(table: Table) -> float:
    return float(np.ptp(table.fields[LOG_TIME].values) / max(table.rows - 1, 1) / 1e9)


def _between_samples(table: Table, period: float) -> Table:
    """A controller's state at its own `period`. Held, its few samples would take half of theirs off the delay."""
    from scipy.interpolate import Akima1DInterpolator

    rows = np.argsort(table.fields[LOG_TIME].values[:, 0], kind="stable")
    places = np.arange(0, table.rows - 1, 1 / round(_period(table) / period))
    before, after, share = rows[places.astype(int)], rows[places.astype(int) + 1], places[:, None] % 1
    steps = np.diff(table.fields[LOG_TIME].values[rows, 0])
    unbroken = steps[places.astype(int), None] < 2.5 * np.median(steps)  # nothing is made up within a gap

    def between(values: Any) -> Any:
        if values.dtype.kind == "f" and np.isfinite(values).all() and table.rows > 4:
            return np.where(
                unbroken,
                Akima1DInterpolator(np.arange(table.rows), values[rows], method="makima")(places),
                values[before],
            )
        return values[before] + (share * unbroken * (values[after] - values[before])).astype(values.dtype)

    return replace(
        table, fields={name: replace(each, values=between(each.values)) for name, each in table.fields.items()}
    )


def as_received(log: Log, mapping: Mapping, robot: dict[str, JointFacts], findings: list[Finding]) -> Log:
    """The log, with each mapped topic of trajectories played out."""
    tables = dict(log.tables)
    for table in (each for each in log.tables.values() if "ControllerState" in each.kind and each.rows > 2):
        if faster := faster_states(log, table):
            measures = mapping.position and mapping.position.source == table.name
            tables[table.name] = table if measures else _between_samples(table, _period(faster))
        elif abs(_period(table) * _HUMBLE_RATE - 1) < 0.1:
            cause = (
                f"{table.name} comes at 50 Hz, as Humble publishes it however fast the controller runs. If it runs "
                "faster, the fitted delay is up to 10 ms too short."
            )
            findings.append(
                Finding("controller_rate", "warning", cause, "Record /joint_states too, or raise state_publish_rate.")
            )
    if not any(DUE_IN in table.fields or "output.positions" in table.fields for table in tables.values()):
        return replace(log, tables=tables)
    for channel, entry in mapping.channels.items():
        names = field_names(channel, entry)
        if entry.value is not None or not set(names) & {*POINT_FIELDS, "reference.velocities", "desired.velocities"}:
            continue
        table = tables[log.table(entry.source, [*names, *([DUE_IN] if names[0] in POINT_FIELDS else [])], channel).name]
        if DUE_IN in table.fields and channel not in COMMANDS:
            raise InputError(f"{log.path}: {channel}", f"{table.name} holds commands", "Map what the robot measured.")
        if DUE_IN in table.fields:
            tables[table.name] = _played(log, table, mapping, robot, findings)
        elif "output.positions" in table.fields and "velocity_command" not in sent_by_controller(table, []):
            cause = f"The controller on {table.name} sent positions alone, but its reference velocities are mapped."
            findings.append(Finding("controller_output", "warning", cause, f"Remove `{channel}` from the mapping."))
    return replace(log, tables=tables)


def _played(log: Log, table: Table, mapping: Mapping, robot: dict[str, JointFacts], findings: list[Finding]) -> Table:
    goals = table.fields.get(POINT_FIELDS[0])
    if goals is None or goals.names is None or mapping.position is None:
        cause = f"the trajectories on {table.name} do not give a position for each joint that they name"
        raise InputError(log.path, cause, "Record the controller's state topic, and map its `output`.")
    if mapping.time.rate is not None or mapping.time.field not in (None, STAMP, LOG_TIME):
        cause = f"the trajectories on {table.name} are timed by the bag's own clock, which the mapping replaces"
        raise InputError(log.path, cause, f"Remove `time`, or give `time: {{field: {LOG_TIME}}}`.")
    states = log.table(mapping.position.source, field_names("position", mapping.position), "position")
    state_times, received, latency = arrivals(states, table)
    origin = int(state_times.min())
    time = (state_times - origin) / 1e9
    position, velocity = (
        _measured(states, mapping, robot, channel, goals, time) for channel in ("position", "velocity")
    )
    if position is None:
        return table  # reading the positions names the fault
    points = _points(table, goals.names, received, origin, findings)
    if "/msg/" in table.kind and log.format != "ROS 1 bag":
        points = _accepted(table.name, points, position, findings)
        findings += _unrecorded_settings(log, table)
    until = time.max() + 1.0
    if points.received[0] >= time.max():
        cause = f"the first trajectory on {table.name} comes after the last position"
        raise InputError(log.path, cause, "Record the joints' states while the robot moves.")
    moving = min(until - points.received[0], np.maximum(points.due - points.received, 0).sum())
    size = 50 * 8 * len(goals.names) * int(max(moving, 0) / RESOLUTION)  # a quintic's terms, as they are summed
    check_size(log.path, f"the size in bytes of the commands on {table.name}", size, number_budget())
    approach = mapping.trajectories
    if approach == "auto":
        approach = _likeliest_approach(table.name, points, position, velocity, findings)
    cause = (
        f"The bag does not say when the controller sampled the trajectories on {table.name}, so a fitted `delay` "
        "may be off by up to one period of that controller."
    )
    findings.append(Finding("controller_rate", "note", cause, "Record the controller's state to be sure."))
    commands = Playback(points, approach, position, velocity).commands(until)
    stamps = origin + np.round(commands.time * 1e9).astype(np.int64)[:, None]
    fields = {STAMP: Field(stamps, unit="ns"), LOG_TIME: Field(stamps + latency, unit="ns")}
    for name, values in zip(POINT_FIELDS, np.split(commands.values, len(POINT_FIELDS), axis=1)):
        fields[name] = Field(values, goals.names, by_name=True)
    return Table(table.name, fields, table.kind)


def _columns(data: Field | None, names: tuple[str, ...], rows: int) -> Any:
    own = (data and data.names) or ()
    columns = [data.values[:, own.index(name)] if data and name in own else np.full(rows, np.nan) for name in names]
    return np.column_stack(columns)


def _measured(
    states: Table, mapping: Mapping, robot: dict[str, JointFacts], channel: str, goals: Field, time: Any
) -> Signal | None:
    """In the trajectories' own columns and units."""
    entry, sent = mapping.channels.get(channel), mapping.position_command or ChannelMap()
    if entry is None or not any(states.find(name) for name in field_names(channel, entry)):
        return None

    def in_si(kind: str, own: ChannelMap, data: Field, rows: Any) -> tuple[Field, list[str | None]]:
        joints = column_joints(data, own.joints or mapping.joints, f"{states.name}: {kind}")
        values = to_si(kind, own, replace(data, values=rows), joints, mapping.unit, robot, f"{states.name}: {kind}")
        return Field(values, tuple(filter(None, joints))), joints

    data = fetch(states, entry, channel, states.name)
    ends, joints = in_si("position_command", sent, goals, np.outer([0, 1], np.ones(goals.values.shape[1])))
    names = tuple(joint or "" for joint in joints)
    zero, one = _columns(ends, names, 2)
    measured = _columns(in_si(channel, entry, data, data.values)[0], names, len(time))
    with np.errstate(divide="ignore", invalid="ignore"):
        return in_order(channel, time, (measured - zero * (channel == "position")) / (one - zero), [])


def _points(table: Table, names: tuple[str, ...], received: Any, origin: int, findings: list[Finding]) -> Points:
    number, due_in, stamps = (table.fields[name].values[:, 0] for name in (TRAJECTORY, DUE_IN, STAMP))
    age = (received - stamps) / 1e9
    if (foreign := (stamps != 0) & (np.abs(age) > _OTHER_CLOCK)).any():
        cause = f"{table.name} is stamped by another clock than the positions, so each trajectory starts on receipt."
        findings.append(
            Finding("mixed_clocks", "warning", cause, "Set `align: auto`.", changes=(set_recording("align", "auto"),))
        )
    start = np.where((stamps == 0) | foreign, received, stamps)
    receipt = np.where(np.abs(age) < _TRANSPORT, start, received)
    rows = np.lexsort((number, receipt))
    if len(unordered := np.unique(number[1:][(np.diff(number) == 0) & (np.diff(due_in) <= 0)])):
        cause = f"The times of {len(unordered)} trajectories on {table.name} do not increase"
        if not len(rows := rows[~np.isin(number[rows], unordered)]):
            raise InputError(table.name, f"{cause}, and a controller rejects those", "Map the controller's state.")
        findings.append(Finding("damaged_messages", "warning", f"{cause}. As a controller would, we leave them out."))
    state = np.stack([_columns(table.fields.get(name), names, table.rows) for name in POINT_FIELDS], axis=1)
    first = np.append(True, np.diff(number[rows]) != 0)
    begins = (start[rows] - origin) / 1e9
    late = ((stamps != 0) & ~foreign & (age > due_in))[rows]
    return Points((receipt[rows] - origin) / 1e9, begins + due_in[rows], first, state[rows], begins, late)


def _accepted(topic: str, points: Points, position: Signal, findings: list[Finding]) -> Points:
    """Without those that ROS 2 rejects, during which the earlier motion goes on."""
    last, trajectory = np.append(points.first[1:], True), np.cumsum(points.first) - 1
    ends = points.state[last]
    rejected = {"are empty": ~np.isfinite(ends[:, 0]).any(axis=1), "end in the past": points.late[last]}
    # Humble accepts one that ends moving, and Jazzy does not. Where the joints then go says which this was.
    moving = (np.abs(np.nan_to_num(ends[:, 1])) > 1e-6).any(axis=1)
    reached = position.interpolated_at(points.due[last] + _SETTLING)
    own, earlier = (np.nansum((reached - each) ** 2, axis=1) for each in (ends[:, 0], np.roll(ends[:, 0], 1, axis=0)))
    if moving.any() and moving.mean() <= 0.5 and (earlier < own)[moving].mean() > 0.5:
        rejected["end moving, which Jazzy and later do not allow by default,"] = moving
    # The stamps of a stream that the robot plainly follows cannot all be too old.
    rejected = {why: which for why, which in rejected.items() if which.any() and which.mean() <= 0.5}
    for why, which in rejected.items():
        cause = f"{which.sum()} trajectories on {topic} {why} and are left out, as the controller rejects them."
        findings.append(Finding("rejected_trajectories", "warning", cause, "Record the controller's state to be sure."))
    dropped = np.any([moving & False, *rejected.values()], axis=0)
    return points if dropped.all() else points.rows(~dropped[trajectory])


def _unrecorded_settings(log: Log, table: Table) -> Iterator[Finding]:
    fix = "Record the controller's state, which shows what it sent."
    if POINT_FIELDS[3] in table.fields:
        cause = f"The trajectories on {table.name} have efforts. A controller with no effort interface rejects them."
        yield Finding("rejected_trajectories", "warning", cause, fix)
    factors = [
        each.fields[name].values
        for each in log.tables.values()
        if "speed_scaling" in each.name
        for name in ("data", "factor")
        if name in each.fields
    ]
    if any(not (np.allclose(each, 1) or np.allclose(each, 100)) for each in factors):
        cause = f"The speed factor is not always full, so the controller stretched the trajectories on {table.name}."
        yield Finding("speed_scaled", "error", cause, fix)


def _likeliest_approach(
    topic: str, points: Points, position: Signal, velocity: Signal | None, findings: list[Finding]
) -> Approach:
    """That is a setting of the controller, which no bag records. The motion shows it."""
    start = max(points.due[0], position.time[0] if len(position.time) else 0.0)
    stop = min(start + _JUDGED, position.time[-1] if len(position.time) else 0.0)
    grid = np.arange(start, stop, RESOLUTION)
    options = list(get_args(Approach))
    # Only where most are replaced before their first point is due can trajectories be meant as timed steps.
    if not (points.due[points.first][:-1] >= points.received[points.first][1:] - 1e-9).sum() > points.first.sum() / 2:
        options.remove("when_due")
    if not (points.start > points.received + _TRANSPORT).any():
        options.remove("from_stamp")
    kept = points.received < stop
    if not len(grid) or not position.present.any() or not kept.any():
        return "from_measurement"
    early = points.rows(kept)
    joints = np.flatnonzero(position.present & np.isfinite(early.state[:, 0]).any(axis=0))
    sent = {each: Playback(early, each, position, velocity).commands(stop).held_at(grid)[:, joints] for each in options}
    if not any(np.mean((each - sent["from_measurement"]) ** 2) > _ALIKE**2 for each in sent.values()):
        return "from_measurement"
    measured = position.interpolated_at(grid)[:, joints]
    errors = {each: _servo_error(commands, measured, position.period) for each, commands in sent.items()}
    best, runner_up = sorted(options, key=errors.__getitem__)[:2]
    clear = errors[best] < _CLEARLY_BETTER * errors[runner_up]
    cause = f"Each trajectory on {topic} {_APPROACHES[best]}"
    cause += ": the motion fits that best." if clear else f", though the motion fits `{runner_up}` about as well."
    fix = f"Record the controller's state to be sure, or set `trajectories` in the mapping: {', '.join(_APPROACHES)}."
    findings.append(Finding("trajectory_start", "note" if clear else "warning", cause, fix))
    return best


def _servo_error(commands: Any, measured: Any, period: float) -> float:
    """How badly any servo-driven arm turns these commands into this motion, both (T, J) at RESOLUTION.

    Commands enter at one instant only. They may be made of the measured position, whose history would explain itself.
    """
    lag = round(max(period, 0.02) / RESOLUTION)
    if len(measured) < 20 * lag:
        return 1.0
    sent, reached = (_averaged(each, lag) for each in (commands, measured))
    before, now, after = reached[: -2 * lag], reached[lag:-lag], reached[2 * lag :]
    # A second difference is the acceleration averaged twice over, so the forces are averaged likewise.
    error, velocity, direction = (
        _averaged(_averaged(each, lag), lag)[1:-1:lag]
        for each in (sent - reached, np.gradient(reached, axis=0), np.sign(np.gradient(reached, axis=0)))
    )
    acceleration, errors = (before - 2 * now + after)[::lag], []
    for joint, wanted in enumerate(acceleration.T):
        near = slice(max(joint - 2, 0), joint + 3)
        # Gravity and coupling are of unknown size, and vary with the neighbouring joints' angles.
        angles, others = now[::lag, near], np.delete(acceleration[:, near], joint - near.start, axis=1)
        postures = np.column_stack([np.ones(len(wanted)), np.sin(angles), np.cos(angles)])
        rates = np.column_stack([np.ones(len(wanted)), others, velocity[:, near], velocity[:, near] ** 2])
        dynamics = (postures[:, :, None] * rates[:, None]).reshape(len(wanted), -1)
        known = np.column_stack([error[:, joint, None] * postures, direction[:, joint], dynamics])
        if len(wanted) < 2 * known.shape[1]:
            return 1.0
        errors.append(np.mean((known @ np.linalg.lstsq(known, wanted)[0] - wanted) ** 2))
    return float(np.exp(np.mean(np.log(np.array(errors) + 1e-18))))


def _averaged(values: Any, rows: int) -> Any:
    sums = np.cumsum(np.vstack([0 * values[:1], values]), axis=0)
    return (sums[rows:] - sums[:-rows]) / rows
