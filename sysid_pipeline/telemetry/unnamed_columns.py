"""Guess a mapping from the numbers alone, for a table whose columns have no names that say what they hold."""

from itertools import permutations

import numpy as np

from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.telemetry.log import Table

_ROWS, _MOST_CHANNELS = 5000, 8
_ALIKE = 0.6


def _match(one: Floats, other: Floats) -> float:
    """1 less the joints' median misfit, over their size."""
    size = np.maximum(one.std(axis=0), other.std(axis=0))
    moves = size > 1e-9
    return float(1 - np.median((one - other).std(axis=0)[moves] / size[moves])) if moves.any() else 0.0


def _channels(time: Floats, blocks: list[Floats]) -> tuple[float, dict[str, int]]:
    """Positions follow their commands, a little later, and velocity is their slope."""
    slopes = [np.gradient(block, time, axis=0) for block in blocks]
    pairs = list(permutations(range(len(blocks)), 2))
    speeds = {speed for place, speed in pairs if _match(slopes[place], blocks[speed]) > _ALIKE / 2}
    following = [
        (_match(blocks[position], blocks[command]), position, command)
        for position, command in pairs
        if not {position, command} & speeds and ((blocks[command] - blocks[position]) * slopes[position]).sum() > 0
    ]
    if not following:
        return 0.0, {}
    match, position, command = max(following)
    found = {"position": position, "position_command": command}
    if speeds:
        found["velocity"] = max(speeds, key=lambda speed: _match(slopes[position], blocks[speed]))
    return match, found


def guess_from_numbers(table: Table, robot: list[str]) -> Json | None:
    """The columns must be the time and then, in either order, each channel of each of the robot's joints."""
    columns = {
        name: each.values[:_ROWS, 0]
        for name, each in table.fields.items()
        if each.values.shape == (table.rows, 1) and not each.problem
    }
    known = np.isfinite(list(columns.values())).all(axis=0) if columns else np.zeros(0, dtype=bool)
    clock = next(
        (name for name, values in columns.items() if known.sum() > 20 and (np.diff(values[known]) > 0).all()), None
    )
    names = [name for name in columns if name != clock]
    if clock is None or not robot or len(names) % len(robot) or not 1 < len(names) // len(robot) <= _MOST_CHANNELS:
        return None
    time = (columns[clock][known] - columns[clock][known][0]).astype(float)
    while np.median(np.diff(time)) >= 0.5:
        time /= 1000
    layouts = np.reshape(names, (-1, len(robot))).tolist(), np.reshape(names, (len(robot), -1)).T.tolist()
    (match, channels), layout = max(
        (
            (_channels(time, [np.column_stack([columns[name][known] for name in block]) for block in each]), each)
            for each in layouts
        ),
        key=lambda each: each[0][0],
    )
    if match < _ALIKE / 2:
        return None
    return {"joints": robot, "time": {"field": clock}} | {
        name: {"field": layout[place]} for name, place in channels.items()
    }
