"""Velocity that disagrees with position: in size, in sign or in time."""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import (
    rescale,
    set_mapping,
)
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.breaks import segments
from sysid_pipeline.telemetry.reading.clock import clock_misfit
from sysid_pipeline.telemetry.reading.evidence import SLOW_LOG, Evidence, Reading
from sysid_pipeline.telemetry.reading.mending import without_values
from sysid_pipeline.telemetry.resampling import on_clock

OR_THE_CLOCK = "velocity_or_clock"

_SPAN = 0.1  # s over which travel is compared
_OFF, _FAR_OFF = 1.12, 1.5  # on one joint: where the two are closely related, and where they are not
_ALL_OFF = 1.2
_LEAST_LAG = 0.005  # s; and at least one sample, since a plain difference is half a sample late


class _Agreement(NamedTuple):
    match: float  # the correlation of travel with integrated velocity
    ratio: float  # travel over integrated velocity, with the sign of `match`
    lag: float  # s by which velocity trails position

    @property
    def related(self) -> bool:
        return abs(self.match) >= 0.6


def _agreement(time: Floats, position: Floats, velocity: Floats, period: float) -> _Agreement | None:
    """Compare travel with integrated velocity, which needs no differentiation of noisy positions. None if still."""
    span = max(2, round(_SPAN / period))
    integral = np.append(0.0, np.cumsum((velocity[1:] + velocity[:-1]) / 2 * np.diff(time)))
    changes = np.array([values[span:] - values[:-span] for values in (position, integral, velocity)])
    travel, implied, speeding = changes[:, np.isfinite(changes).all(axis=0)]
    if len(travel) < 8 or np.sqrt((travel**2).mean()) < max(10 * noise_level(position), 1e-3):
        return None
    # The part of the integral that is the velocity's own noise must not count against it.
    blur = len(travel) * span * (period * noise_level(velocity)) ** 2
    power = max(implied @ implied - blur, 0.5 * implied @ implied, 1e-300)
    match = travel @ implied / np.sqrt(travel @ travel * power)
    # A velocity that is late by some time misses that time's worth of each change in speed.
    lag = (travel - implied) @ speeding / max(speeding @ speeding, 1e-300)
    return _Agreement(float(match), float(np.sign(match) * np.sqrt(travel @ travel / power)), float(lag))


def agreements(recording: Recording) -> dict[str, _Agreement]:
    """For each joint that moves and has a velocity."""
    if "velocity" not in recording.channels:
        return {}
    run = max(segments(recording), key=lambda rows: rows.stop - rows.start)
    time = recording.position.time[run]
    position = recording.position.rows(run).interpolated_at(time)
    velocity = Signal(time, on_clock(recording.channels["velocity"], time)).interpolated_at(time)
    period = recording.position.period
    for start, end in recording.skipped:
        position = np.where(((time >= start) & (time <= end))[:, None], np.nan, position)
    return {
        name: agreement
        for index, name in enumerate(recording.joints)
        if (agreement := _agreement(time, position[:, index], velocity[:, index], period))
    }


def test(evidence: Evidence) -> Reading | None:
    """Velocity that disagrees is left out. If every joint's does alike, the clock may be what is wrong."""
    recording, found = evidence.recording, agreements(evidence.recording)
    related = {name: each.ratio for name, each in found.items() if each.related}
    ratios = {name: ratio for name, ratio in related.items() if not 1 / _ALL_OFF < ratio < _ALL_OFF}
    usual = float(np.median(list(ratios.values()) or [0]))
    if ratios and len(ratios) == len(found) and np.allclose(list(ratios.values()), usual, rtol=0.05):
        return _on_every_joint(evidence, usual, list(found))
    # Sampled slowly and in step with held commands, a stiff joint's true velocity is off its average too.
    ratios = {
        name: ratio
        for name, ratio in related.items()
        if not 1 / (limit := _OFF if found[name].match > 0.99 and recording.position.period < SLOW_LOG else _FAR_OFF)
        < ratio
        < limit
    }
    if wrong := [*ratios, *(name for name in found if name not in related)]:
        details = (f"{name} (by {ratios[name]:.3g})" if name in ratios else f"{name} (unrelated)" for name in wrong)
        gross = any(not 1 / 5 < ratio < 5 for ratio in ratios.values())
        cause = (
            f"Velocity disagrees with position on {listing(details)}{'.' if gross else ', so it is left out there.'}"
        )
        changes = tuple(rescale("velocity", float(f"{ratio:.3g}"), name) for name, ratio in ratios.items())
        fix = "To use it, give those joints a velocity `scale` in the mapping."
        finding = Finding("velocity_mismatch", "error" if gross else "warning", cause, fix, changes=changes)
        return Reading(finding, without_values(recording, "velocity", np.isin(evidence.names, wrong)))
    lag = float(np.median([each.lag for each in found.values()] or [0]))
    if lag <= max(_LEAST_LAG, recording.position.period):
        return None
    cause = (
        f"Velocity trails position by {1000 * lag:.0f} ms, as a filtered one does. "
        "A fit would take that for inertia, so velocity is left out."
    )
    finding = Finding(
        "velocity_lag", "warning", cause, "Take it out of the mapping.", changes=(set_mapping("velocity", None),)
    )
    return evidence.offering(finding)


def _on_every_joint(evidence: Evidence, ratio: float, moving: list[str]) -> Reading:
    cause = (
        f"Velocity and position disagree by a factor of {max(ratio, 1 / ratio, key=abs):.3g} on every joint: "
        f"position changes {ratio:.3g} times as fast as velocity says."
    )
    clock = f"if the clock is wrong, give time `scale: {ratio:.3g}`; " if 0.1 < ratio < 10 else ""
    fix = f"In the mapping: {clock}if the unit is, give velocity a `unit` such as deg or rpm, or `scale: {ratio:.3g}`."
    # Only the robot's dynamics can say which.
    gain = clock_misfit(evidence, ratio) / clock_misfit(evidence, 1.0) if clock else np.inf
    wrong = ["time"] if gain < 0.8 else ["velocity"] if gain > 1 / 0.8 else []
    changes = tuple(rescale(channel, float(f"{ratio:.3g}")) for channel in wrong)
    cause += f" The robot's dynamics say that it is the {wrong[0]} that is wrong." if wrong and clock else ""
    if clock and wrong != ["time"] and len(moving) < len(evidence.names):  # the recorder's other logs may tell
        cause = f"Only {listing(moving)} moved, and there position changes {ratio:.3g} times as fast as velocity says."
        finding = Finding(OR_THE_CLOCK, "warning", f"{cause} That velocity is left out.", fix, changes=changes)
        return Reading(finding, without_values(evidence.recording, "velocity", np.isin(evidence.names, moving)))
    finding = Finding("velocity_mismatch", "error", cause, fix, changes=changes)
    return evidence.offering(finding) if wrong else Reading(finding, evidence.recording)
