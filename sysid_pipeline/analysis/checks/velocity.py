"""Velocity that disagrees with position: in size, in sign or in time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.breaks import segments
from sysid_pipeline.telemetry.resampling import on_clock

_SPAN = 0.1  # s over which travel is compared
_FAR_OFF = 1.5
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


def _agreements(recording: Recording) -> dict[str, _Agreement]:
    if "velocity" not in recording.channels:
        return {}
    run = max(segments(recording), key=lambda rows: rows.stop - rows.start)
    time, position = recording.position.time[run], recording.position.values[run]
    velocity = Signal(time, on_clock(recording.channels["velocity"], time)).interpolated_at(time)
    period = recording.position.period
    return {
        name: agreement
        for index, name in enumerate(recording.joints)
        if (agreement := _agreement(time, position[:, index], velocity[:, index], period))
    }


def odd_joints(recording: Recording) -> dict[str, float]:
    """Travel over integrated velocity, for those joints where it is far from 1 although it is 1 on most."""
    ratios = {name: each.ratio for name, each in _agreements(recording).items() if each.related}
    odd = {name: ratio for name, ratio in ratios.items() if not 1 / _FAR_OFF < ratio < _FAR_OFF}
    return odd if 2 * len(odd) < len(ratios) else {}


def check_velocity(recording: Recording) -> Iterator[Finding]:
    """Where logged velocity disagrees with position, in size or in time."""
    found, period = _agreements(recording), recording.position.period
    ratios = {name: each.ratio for name, each in found.items() if each.related and not 0.8 < each.ratio < 1.25}
    usual = float(np.median(list(ratios.values()) or [0]))
    if ratios and len(ratios) == len(found) and np.allclose(list(ratios.values()), usual, rtol=0.05):
        yield _on_every_joint(usual)
        return
    # Sampled slowly and in step with held commands, a stiff joint's true velocity is off its average too.
    ratios = {name: ratio for name, ratio in ratios.items() if not 1 / _FAR_OFF < ratio < _FAR_OFF}
    details = [f"{name} (by {ratio:.3g})" for name, ratio in ratios.items()]
    details += [f"{name} (unrelated)" for name, each in found.items() if not each.related]
    if details:
        yield Finding(
            "velocity_mismatch",
            "error" if any(not 1 / 5 < ratio < 5 for ratio in ratios.values()) else "warning",
            f"Velocity disagrees with position on {listing(details)}.",
            "Give those joints a velocity `scale`, or leave velocity out of the mapping.",
        )
    lags = [each.lag for name, each in found.items() if each.related and name not in ratios]
    if lags and (lag := float(np.median(lags))) > max(_LEAST_LAG, period):
        yield Finding(
            "velocity_lag",
            "warning",
            f"Velocity trails position by {1000 * lag:.0f} ms, as a filtered one does. A fit takes that for inertia.",
            "Leave velocity out of the mapping.",
        )


def _on_every_joint(ratio: float) -> Finding:
    cause = (
        f"Velocity and position disagree by a factor of {max(ratio, 1 / ratio, key=abs):.3g} on every joint: "
        f"position changes {ratio:.3g} times as fast as velocity says."
    )
    clock = f"if the clock is wrong, give time `scale: {ratio:.3g}`; " if 0.1 < ratio < 10 else ""
    fix = f"In the mapping: {clock}if the unit is, give velocity a `unit` such as deg or rpm, or `scale: {ratio:.3g}`."
    return Finding("velocity_mismatch", "error", cause, fix)
