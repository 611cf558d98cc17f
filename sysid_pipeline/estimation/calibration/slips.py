"""Poses at which the tool was not where the others say: it was out of its socket, or something was moved.

One rule finds them. A pose, or a run of them at either end of a table, has slipped if a fit to the others misses it by
several times their median error.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.artifacts.calibration import Slip
from sysid_pipeline.estimation.calibration.fit import CalibrationFit, fitted
from sysid_pipeline.estimation.calibration.residual import PoseResidual
from sysid_pipeline.support.arrays import Floats, Ints, Mask

FAR = 4.0  # times the median error. Normal errors in three directions are this far once in 40 million poses.
MOST_SLIPPED = 0.25  # share of the poses; beyond it, they are no exceptions
_LEAST_RUN = 3  # poses


def without_slips(start: CalibrationFit, free: Mask, used: Mask) -> CalibrationFit:
    """A robust fit of the `free` values (P,), to those of the `used` poses (N,) that have not slipped."""
    fit, most = fitted(start, free, used, robustly=True), MOST_SLIPPED * used.sum()
    for _ in list(fit.residual.tables()):
        run = _likeliest_run(fit)
        if (used & ~fit.used).sum() + len(run) > most or not len(run):
            break
        others = fitted(fit, free, fit.used & ~np.isin(np.arange(len(used)), run), robustly=True)
        surprise = _surprise(others)
        if np.median(surprise[run]) < FAR * np.median(surprise[others.used]):
            break
        fit = others
    surprise = _surprise(fit)
    far = fit.used & (surprise > FAR * np.median(surprise[fit.used]))
    if not far.any() or (used & ~fit.used).sum() + far.sum() > most:
        return fit
    return fitted(fit, free, fit.used & ~far, robustly=True)


def _surprise(fit: CalibrationFit) -> Floats:
    """(N,) each pose's RMS error by a fit to the others, over what that fit would leave by chance."""
    known = fit.slopes @ fit.covariance @ np.swapaxes(fit.slopes, 1, 2)
    unit = np.eye(known.shape[1])
    kept = np.linalg.inv(unit - fit.weights[:, None, None] * known)  # undoes the pose's own pull on the fit
    errors = kept @ fit.errors[..., None]
    squares = (errors * np.linalg.solve(unit + kept @ known, errors)).sum(axis=(1, 2))
    return np.sqrt(squares / fit.residual.is_measured.sum(axis=1))


def _likeliest_run(fit: CalibrationFit) -> Ints:
    """The poses, from one end of a table and at most half of it, that would gain most by a place of their own."""
    best, most = np.zeros(0, dtype=int), 0.0
    for _, _, table in fit.residual.tables():
        rows = table[fit.used[table]]
        for ordered in (rows, rows[::-1]):
            half = ordered[: len(rows) // 2]
            if len(half) < _LEAST_RUN:
                continue
            shift = np.swapaxes(fit.whitening[half, :, :3], 1, 2)
            weighted = shift * fit.weights[half, None, None]
            alone, shared, pull = (
                np.cumsum(weighted @ part, axis=0)[_LEAST_RUN - 1 :]
                for part in (np.swapaxes(shift, 1, 2), fit.slopes[half], fit.errors[half, :, None])
            )
            information = alone - shared @ fit.covariance @ np.swapaxes(shared, 1, 2)
            gains = (pull * np.linalg.solve(information, pull)).sum(axis=(1, 2))
            if gains.max() > most:
                best, most = half[: _LEAST_RUN + gains.argmax()], gains.max()
    return best


def named_slips(residual: PoseResidual, slipped: Mask, distances: Floats) -> Iterator[Slip]:
    """A record for each table and role that has any of these poses (N,). `distances` (N,) are the errors in m."""
    rows = np.concatenate([poses.row for poses in residual.recordings])
    roles = np.concatenate([poses.roles for poses in residual.recordings])
    for poses, name, table in residual.tables():
        for role in dict.fromkeys(roles[table[slipped[table]]].tolist()):
            found = table[slipped[table] & (roles[table] == role)]
            error = float(distances[found].mean())
            yield {"recording": poses.name, "table": name, "rows": rows[found].tolist(), "role": role, "error": error}


def slipped_poses(residual: PoseResidual, slips: Sequence[Slip]) -> Mask:
    """(N,) the inverse of `named_slips`."""
    named = {(slip["recording"], slip["table"], row) for slip in slips for row in slip["rows"]}
    return np.array(
        [
            (poses.name, poses.tables[table], row) in named
            for poses in residual.recordings
            for table, row in zip(poses.table, poses.row)
        ]
    )
