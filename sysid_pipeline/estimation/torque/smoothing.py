"""Make a chunk ready for the torque residual: filter its motion and its effort alike, and thin them.

Acceleration is in the regressor, so its noise would shrink every inertia by the share that it has of the variance. The
cutoff is therefore lowered until that share is about 1%.
"""

from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.torque_laws import rest_speed
from sysid_pipeline.model.chunk import Chunk, Smoothing
from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.low_pass import Spectrum
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats, Mask

_USUAL_CUTOFF = 5.0  # Hz; above the motion of most arms, and below their gears' ripple and their first resonance
_LOWEST_CUTOFF, _STEP = 1.0, 1.4  # Hz, and the factor between the cutoffs that are tried
_SAMPLES_PER_PERIOD = 4  # of the cutoff, that are kept
_LOST = 0.002  # share of a joint's motion that the filter may remove, beside the noise
_NOISY = 0.05  # of the peak acceleration, which is about twice its RMS
_LONGEST_LAG = 0.05  # s, of a logged velocity


def smoothed(chunk: Chunk, robot: Robot | None = None) -> Chunk:
    """With no commands, and with the channels `acceleration` and `direction`.

    `direction` is the sign of each motor's velocity, filtered as the effort is. It is near 1 or -1 where that slides.
    The effort of the `robot`'s constrained joints is left out, since it holds their constraint's force.
    """
    data = chunk.data
    grid = np.linspace(chunk.time[0], chunk.time[-1], len(chunk.time))
    period = float(grid[1] - grid[0])

    def spectrum(values: Floats) -> Spectrum:
        return Spectrum(np.nan_to_num(values), period, _LOWEST_CUTOFF)

    position = np.nan_to_num(data.position.interpolated_at(grid))
    of_position, noise = spectrum(position), _noise(data.position)
    cutoff = _cutoff(of_position, position, noise, highest=1 / period / _SAMPLES_PER_PERIOD)
    rates = np.array([of_position.filtered(cutoff, order) for order in (1, 2)])
    if "velocity" in data.channels:
        logged = spectrum(data.channels["velocity"].interpolated_at(grid))
        rates = _with_logged_velocity(rates, of_position, logged, cutoff, data.has("velocity"))
    motors = Gearing.of_motors(robot, data.joints) if robot else Gearing({}, data.joints)
    speed = motors.motor_motion(rates[0])
    least = (
        np.maximum(rest_speed(np.abs(speed).max(axis=0)), 5 * noise * motors.ratio * of_position.noise_gain(cutoff, 1))
        + 1e-6
    )
    effort = data.channels.get("effort") or data.channels["effort_command"]
    filtered = {
        "position": of_position.filtered(cutoff),
        "velocity": rates[0],
        "acceleration": rates[1],
        "direction": spectrum(np.clip(speed / least, -1.0, 1.0)).filtered(cutoff),
        "effort": spectrum(effort.interpolated_at(grid)).filtered(cutoff),
    }
    # Within one period of either end, the filter has seen the mirrored signal.
    margin = min(round(1 / cutoff / period), len(grid) // 4)
    kept = slice(margin, len(grid) - margin, max(min(int(1 / (_SAMPLES_PER_PERIOD * cutoff * period)), margin), 1))
    channels = {name: Signal(grid[kept], values[kept].copy()) for name, values in filtered.items()}
    channels["position"].values[:, ~data.position.present] = np.nan
    channels["effort"].values[:, np.isin(data.joints, list(robot.constrained_joints if robot else ()))] = np.nan
    for signal in (data.position, effort):
        channels["effort"].values[_in_gaps(signal, grid[kept], 1 / cutoff / _SAMPLES_PER_PERIOD)] = np.nan
    # As in any log with no commands, the effort is what drives the joints.
    channels["effort_command"] = channels["effort"]
    smoothing = Smoothing(period, cutoff, _noise(effort) * of_position.noise_gain(cutoff), np.ones(len(data.joints)))
    data = replace(data, channels=channels, replays_effort=True)
    return replace(chunk, data=data, by_torque=True, smoothing=smoothing, error_integral=None)


def _noise(signal: Signal) -> Floats:
    return np.array([noise_level(column) for column in signal.values.T])


def _cutoff(spectrum: Spectrum, position: Floats, noise: Floats, highest: float) -> float:
    """The usual one, raised until the motion passes, and then lowered until its acceleration is clear of noise."""
    spread = position.std(axis=0)
    moves = spread >= spread.max() / 10
    cutoff, allowed = min(_USUAL_CUTOFF, highest), np.maximum(2 * noise, _LOST * spread)
    while cutoff * _STEP < highest and _mostly(((position - spectrum.filtered(cutoff)).std(axis=0) > allowed)[moves]):
        cutoff *= _STEP
    while cutoff / _STEP > _LOWEST_CUTOFF:
        peak = np.percentile(np.abs(spectrum.filtered(cutoff, 2)), 98, axis=0)
        if not _mostly((noise * spectrum.noise_gain(cutoff, 2) > _NOISY * peak)[moves]):
            break
        cutoff /= _STEP
    return cutoff


def _mostly(joints: Mask) -> bool:
    return bool(joints.mean() > 0.5)


def _with_logged_velocity(rates: Floats, position: Spectrum, velocity: Spectrum, cutoff: float, has: Mask) -> Floats:
    """Velocity and acceleration (2, N, J) from the logged velocity, on the joints where that gives the smoother ones.

    A drive filters the velocity that it reports. The position's slope has no lag, so it shows the filter's.
    """
    logged = np.array([velocity.filtered(cutoff, order) for order in range(3)])
    lag = ((rates[0] - logged[0]) * logged[1]).sum(axis=0) / ((logged[1] ** 2).sum(axis=0) + 1e-300)
    ahead = logged[:2] + np.clip(lag, -_LONGEST_LAG, _LONGEST_LAG) * logged[1:]
    slow = position.filtered(cutoff / 2, 2)
    smoother = np.abs(ahead[1] - slow).mean(axis=0) < np.abs(rates[1] - slow).mean(axis=0)
    agrees = np.abs(ahead[0] - rates[0]).mean(axis=0) < 0.1 * np.abs(rates[0]).mean(axis=0)
    return np.where(has & smoother & agrees, ahead, rates)


def _in_gaps(signal: Signal, time: Floats, reach: float) -> Mask:
    """(T, J) the instants that have no measurement within `reach` seconds."""
    reach = max(reach, signal.period)
    counts = np.vstack([np.zeros(signal.values.shape[1]), np.cumsum(np.isfinite(signal.values), axis=0)])
    return np.asarray(
        counts[np.searchsorted(signal.time, time + reach)] == counts[np.searchsorted(signal.time, time - reach)]
    )
