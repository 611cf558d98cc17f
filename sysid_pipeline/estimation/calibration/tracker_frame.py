"""A first guess at how a tracker stands, which may be any way round, and at how its marker sits on the link."""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.rotations import nearest_rotation
from sysid_pipeline.support.arrays import Floats

_ROUNDS = 20
_TIP_RIDGE = 1e-3  # keeps the marker near the link where the link hardly turns


class TrackerFrame(NamedTuple):
    """Rotations (3, 3)."""

    turn: Floats  # from the tracker's axes to the world's
    marker: Floats  # from the marker's axes to the link's


def tracker_frame(rotation: Floats, origin: Floats, point: Floats, orientation: Floats | None) -> TrackerFrame:
    """From the link's rotations (N, 3, 3) and origins (N, 3) by the model, and what the tracker read at each."""
    turning, moving, seen = (values - values.mean(axis=0) for values in (rotation, origin, point))
    across = np.einsum("nij,nik->jk", turning, turning) + _TIP_RIDGE * len(point) * np.eye(3)

    def descend(tip: Floats) -> tuple[float, Floats]:
        """Turn the tracker to match the tip's path, and move the tip to match the tracker's, in turn."""
        for _ in range(_ROUNDS):
            turn = nearest_rotation((moving + turning @ tip).T @ seen)
            tip = np.linalg.solve(across, np.einsum("nij,ni->j", turning, seen @ turn.T - moving))
        return float(np.linalg.norm(moving + turning @ tip - seen @ turn.T)), turn

    # A marker on a long tool may move quite unlike the link's origin.
    starts = float(seen.std()) * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    turn = min(map(descend, starts), key=lambda found: found[0])[1]
    if orientation is None:
        return TrackerFrame(turn, np.eye(3))
    return TrackerFrame(turn, nearest_rotation((np.swapaxes(rotation, 1, 2) @ turn @ orientation).sum(axis=0)))
