"""How far one set of signals trails another."""

import numpy as np

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.telemetry.breaks import segments

MAX_LAG = 2.0  # s
_MOST_SAMPLES = 30_000
# A periodic motion matches equally well a period later. This loss of correlation for each second prefers the nearest.
_PREFERENCE = 0.05


def correlations(leading: Floats, trailing: Floats, most: int) -> Floats:
    """(2 most + 1, J) Pearson's r over the overlap, with `trailing` (N, J) moved earlier by -most to most samples."""
    size = 1 << (len(leading) + most).bit_length()
    lags = np.arange(-most, most + 1)

    def sums(first: Floats, second: Floats) -> Floats:
        return np.fft.irfft(np.fft.rfft(first, size, axis=0).conj() * np.fft.rfft(second, size, axis=0), size, axis=0)[
            lags
        ]

    x = leading - leading.mean(axis=0)
    y = trailing - trailing.mean(axis=0)
    ones = np.ones((len(leading), 1))
    count = (len(x) - np.abs(lags))[:, None]
    sum_x = sums(x, ones)
    sum_y = sums(ones, y)
    spread = (sums(x**2, ones) - sum_x**2 / count) * (sums(ones, y**2) - sum_y**2 / count)
    return np.clip((sums(x, y) - sum_x * sum_y / count) / np.sqrt(np.maximum(spread, 1e-24)), -1, 1)


def common_lag(leading: Floats, trailing: Floats, period: float, either_sign: bool = False) -> tuple[float, Floats]:
    """The lag (s) that suits all columns, to a fraction of a sample, and each column's correlation there."""
    most = min(int(MAX_LAG / period), len(leading) // 3)
    found = correlations(leading, trailing, most)
    match = (np.abs(found) if either_sign else found).mean(axis=1)
    best = int(np.argmax(match - _PREFERENCE * period * np.abs(np.arange(-most, most + 1))))
    for direction in (1, -1):  # the preference only chooses the peak
        while 0 < best < len(match) - 1 and match[best + direction] > match[best]:
            best += direction
    fraction = 0.0
    if 0 < best < len(match) - 1 and (curve := match[best - 1] - 2 * match[best] + match[best + 1]) < 0:
        fraction = (match[best - 1] - match[best + 1]) / (2 * curve)
    return float((best - most + fraction) * period), found[best]


def tracking_pairs(recording: Recording) -> tuple[list[str], Floats, Floats, Floats]:
    """The joints with position commands; an even clock over the longest unbroken run; and their commands and
    positions on it.
    """
    joints = np.flatnonzero(recording.has("position_command") & recording.has("position"))
    run = max(segments(recording), key=lambda rows: rows.stop - rows.start)
    first, last = recording.position.time[[run.start, run.stop - 1]]
    period = max(recording.position.period, 0.002)
    time = first + period * np.arange(min(int((last - first) / period) + 1, _MOST_SAMPLES))
    commands = recording.channels["position_command"].held_at(time) if len(joints) else np.empty((len(time), 0))
    return (
        [recording.joints[joint] for joint in joints],
        time,
        commands[:, joints],
        recording.position.interpolated_at(time)[:, joints],
    )


def response_lag(recording: Recording) -> float | None:
    """Seconds by which motion trails its commands: the servo's own lag plus any offset. None if nothing moves."""
    _, time, commands, positions = tracking_pairs(recording)
    moving = (np.ptp(commands, axis=0) > 1e-3) & (np.ptp(positions, axis=0) > 1e-3)
    return (
        common_lag(commands[:, moving], positions[:, moving], time[1] - time[0])[0]
        if moving.any() and len(time) > 8
        else None
    )
