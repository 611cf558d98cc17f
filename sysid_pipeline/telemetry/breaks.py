"""Where a recording cannot be replayed straight through."""

from itertools import pairwise

import numpy as np

from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.telemetry.resampling import on_clock

_LEAST_GAP, _GAP_PERIODS = 0.25, 10  # s, and usual periods
_LEAST_JUMP, _JUMP_RATIO = 0.02, 5  # rad or m, and times the steps on either side


def long_gaps(time: Floats) -> Ints:
    """The samples that follow a gap too long to simulate across."""
    steps = np.diff(time)
    return np.flatnonzero(steps > max(_LEAST_GAP, _GAP_PERIODS * np.median(steps))) + 1


def runs_of(mask: Mask) -> list[tuple[int, int]]:
    """The start and stop of each stretch of True."""
    edges = np.flatnonzero(np.diff(np.concatenate([[False], mask, [False]]))).tolist()
    return list(zip(edges[::2], edges[1::2]))


def stale_rows(position: Signal) -> Mask:
    """(N,) the samples that repeat the one before on every joint, in the midst of motion: no new reading was made."""
    steps = np.diff(position.values, axis=0)
    frozen = np.asarray((steps == 0).any(axis=1) & ~np.nan_to_num(steps).any(axis=1))
    stale = np.zeros(len(position.time), dtype=bool)
    if frozen.any():
        # Repeats would count as noise themselves, so it is judged without them.
        noise = np.array([noise_level(column) for column in position.values[np.append(True, ~frozen)].T])
        lively = np.asarray((np.abs(steps) > np.maximum(10 * noise, 1e-4)).any(axis=1))
        for start, stop in runs_of(frozen):
            stale[start + 1 : stop + 1] = start > 0 and stop < len(frozen) and lively[start - 1] and lively[stop]
    return stale


def jumps(recording: Recording) -> list[tuple[int, int, float]]:
    """The sample, joint and size of each step in position that the motion around it does not explain."""
    position, found = recording.position, []
    velocity = on_clock(recording.channels["velocity"], position.time) if "velocity" in recording.channels else None
    gaps = set(long_gaps(position.time).tolist())
    fresh = ~stale_rows(position)
    for joint in np.flatnonzero(position.present):
        rows = np.flatnonzero(np.isfinite(position.values[:, joint]) & fresh)
        values = position.values[rows, joint]
        steps = np.diff(position.time[rows])
        if len(rows) < 8:
            continue
        change = np.diff(values)
        speed = np.pad(np.abs(change) / steps, 4)
        around = np.max([speed[4 + shift : len(speed) - 4 + shift] for shift in (-4, -3, -2, -1, 1, 2, 3, 4)], axis=0)
        if velocity is not None:
            logged = np.abs(np.nan_to_num(velocity[rows, joint]))
            around = np.maximum(around, np.maximum(logged[1:], logged[:-1]) / 2)
        sudden = np.abs(change) > np.maximum(
            _JUMP_RATIO * around * np.maximum(steps, np.median(steps)), max(_LEAST_JUMP, 20 * noise_level(values))
        )
        found += [
            (int(rows[step + 1]), int(joint), float(change[step]))
            for step in np.flatnonzero(sudden)
            if rows[step + 1] not in gaps
        ]
    return sorted(found)


def segments(recording: Recording) -> list[slice]:
    """The unbroken runs of position samples."""
    cuts = sorted(
        {
            0,
            len(recording.position.time),
            *long_gaps(recording.position.time).tolist(),
            *(row for row, _, _ in jumps(recording)),
        }
    )
    return [slice(start, stop) for start, stop in pairwise(cuts)]
