"""Angles that wrap, or that two channels count a whole turn apart."""

from collections.abc import Mapping

import numpy as np

from sysid_pipeline.model.recording import Signal
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.mapping import JointFacts

_TURN = 2 * np.pi
_GIVE = 0.1  # rad by which a joint may pass its limits
_WRAP = 5.6  # rad between two samples


def without_wraps(signals: dict[str, Signal], names: list[str], robot: Mapping[str, JointFacts]) -> list[Finding]:
    """Make each turning joint's position continuous and its command lie on the same turn, in place."""
    position, commands, mended = signals["position"], signals.get("position_command"), []
    for column, joint in enumerate(robot.get(name, JointFacts(name)) for name in names):
        if joint.prismatic or not position.present[column]:
            continue
        time, measured = position.column(column)
        turned = np.unwrap(measured) if _wraps(measured) else measured
        if np.isfinite([joint.lower, joint.upper]).all() and not _fits(turned, joint):
            within = turned - _TURN * np.round((np.median(turned) - (joint.lower + joint.upper) / 2) / _TURN)
            turned = within if _fits(within, joint) else turned
        if wraps := not np.array_equal(turned, measured):
            position.values[np.isfinite(position.values[:, column]), column] = measured = turned
        moved = commands is not None and commands.present[column] and _follow(commands, column, time, measured)
        mended += [joint.name] if wraps or moved else []
    cause = f"The angles of {listing(mended)} wrap or differ by whole turns, and were made continuous."
    return [Finding("unwrapped", "note", cause)] if mended else []


def _fits(angles: Floats, joint: JointFacts) -> bool:
    return bool(joint.lower - _GIVE < angles.min() and angles.max() < joint.upper + _GIVE)


def _wraps(angles: Floats) -> bool:
    return len(angles) > 1 and bool(np.ptp(angles) < _TURN + 0.01 and np.abs(np.diff(angles)).max() > _WRAP)


def _follow(commands: Signal, column: int, time: Floats, measured: Floats) -> bool:
    """A real step can be nearly a turn long, so the commands change only if the joint then follows them far better."""
    stamps, sent = commands.column(column)
    reached = np.interp(stamps, time, measured)
    turned = np.unwrap(sent) if _wraps(sent) else sent.copy()
    turned -= _TURN * np.round(np.median(turned - reached) / _TURN)
    before, after = (np.sqrt(np.mean((each - reached) ** 2)) for each in (sent, turned))
    if not after < min(before / 3, 1.0):
        return False
    commands.values[np.isfinite(commands.values[:, column]), column] = turned
    return True
