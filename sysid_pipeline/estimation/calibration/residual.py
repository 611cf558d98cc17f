"""The tool's predicted pose against what is known of it, for the N poses of any recordings and P values.

    error = tip(reading + give, placements) - (place + frame * measured)

A socket is a place with nothing measured. A pose has D errors: three in m, and three in rad if any is oriented.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.estimation.calibration.chain import Chain, Kinematics, Placed
from sysid_pipeline.estimation.calibration.terms import (
    GIVING,
    RIGID,
    Kind,
    Term,
    giving_terms,
    placement_terms,
    tip_terms,
    vector_terms,
)
from sysid_pipeline.estimation.calibration.tracker_frame import tracker_frame
from sysid_pipeline.model.rotations import from_rotation_vector, rotation_vector, skew
from sysid_pipeline.model.tool_poses import ToolPoses
from sysid_pipeline.support.arrays import Floats, Ints, Mask

_ANYWHERE = 10.0  # m or rad: the width for where a socket or a tracker stands
_LAG = 10.0  # samples: the width for how late a tracker's readings are
_LOADED = 0.02  # share of a joint's largest load, from which that takes up its play
_SINGULAR = 0.02  # share of the reach: a joint with less of a lever does not move the tip that way


class Linearised(NamedTuple):
    """About one set of values."""

    errors: Floats  # (N, D)
    slopes: Floats  # (N, D, P)
    by_joint: Floats  # (N, D, n) for each joint's position


class _Setup(NamedTuple):
    """One recording's rows, and the columns of what only its own setup needs."""

    poses: ToolPoses
    rows: slice
    tip: slice
    places: list[slice]  # for each table
    frame: slice | None = None  # a tracker's turn from where it was first taken to stand
    marker: slice | None = None  # likewise for the marker on the link
    lag: slice | None = None
    point: Floats | None = None  # (N, 3) about their mean, on the world's axes as first taken
    orientation: Floats | None = None  # (N, 3, 3) of the link, likewise


class PoseResidual:
    """`terms` begins with the chain's placements, and then has its give."""

    def __init__(self, chain: Chain, recordings: Sequence[ToolPoses]) -> None:
        self.chain, self.recordings = chain, list(recordings)
        self.terms: list[Term] = [*placement_terms(chain), *giving_terms(chain)]
        self.position, self.speed, approach = (
            np.vstack([getattr(poses, name)[:, [*map(poses.joints.index, chain.names)]] for poses in recordings])
            for name in ("position", "speed", "approach")
        )
        load = chain.load(self.position)
        self._give = np.stack([load, np.tanh(load / _LOADED) / 2, -approach / 2], axis=1)  # (N, GIVING, n)
        self.size = 6 if any(poses.orientation is not None for poses in recordings) else 3
        self._is_measured_row = np.ones((len(self.position), 6), dtype=bool)
        self.is_measured = self._is_measured_row[:, : self.size]
        self.is_touch = np.concatenate([np.full(len(poses), poses.point is None) for poses in recordings])
        self._tips = {tip: self._add(tip_terms(chain, tip)) for tip in dict.fromkeys(poses.tip for poses in recordings)}
        ends = np.cumsum([len(poses) for poses in recordings])
        nominal = chain.at(chain.placed(np.zeros((len(chain), 6))), self.position, np.zeros(3))
        self.setups = [
            self._setup(poses, slice(end - len(poses), end), nominal) for poses, end in zip(recordings, ends)
        ]
        self.names = [term.name for term in self.terms]
        large = {"m": chain.reach, "rad": 1.0, "samples": _LAG}
        self.sizes = np.array([large[term.unit] for term in self.terms])  # what counts as a large change of each
        self._kinds = np.array([term.kind for term in self.terms])
        self.widths = np.array([term.width for term in self.terms])
        tips = [np.isin(self.names, self.names[columns]) for columns in self._tips.values()]
        self.sharing_a_width = np.array([*map(self.of_kinds, (*RIGID, *GIVING)), *tips])  # (groups, P)
        self.start = np.zeros(len(self.terms))
        for setup in self.setups:
            for table, place in enumerate(setup.places):
                here = nominal.point[setup.rows][setup.poses.table == table]
                self.start[place] = here.mean(axis=0) if len(here) else 0.0

    def _add(self, terms: list[Term]) -> slice:
        self.terms += terms
        return slice(len(self.terms) - len(terms), len(self.terms))

    def _setup(self, poses: ToolPoses, rows: slice, nominal: Kinematics) -> _Setup:
        def vector(name: str, unit: str) -> slice:
            return self._add(vector_terms(f"setup.{poses.name}.{name}", "setup", unit, _ANYWHERE))

        setup = _Setup(poses, rows, self._tips[poses.tip], [vector(table, "m") for table in poses.tables])
        self._is_measured_row[rows, 3:] = poses.orientation is not None
        if poses.point is None:
            return setup
        frame = tracker_frame(nominal.rotation[rows], nominal.point[rows], poses.point, poses.orientation)
        setup = setup._replace(
            frame=vector("frame", "rad"), point=(poses.point - poses.point.mean(axis=0)) @ frame.turn.T
        )
        if poses.orientation is not None:
            setup = setup._replace(
                marker=vector("marker", "rad"), orientation=frame.turn @ poses.orientation @ frame.marker.T
            )
        if poses.speed.any():
            setup = setup._replace(lag=self._add([Term(f"setup.{poses.name}.lag", "setup", "samples", _LAG)]))
        return setup

    @property
    def is_training(self) -> Mask:
        """(N,) which poses may be fitted."""
        return np.array([role == "train" for poses in self.recordings for role in poses.roles])

    def tables(self) -> Iterator[tuple[ToolPoses, str, Ints]]:
        """Each table's recording, its name, and its poses among all."""
        for setup in self.setups:
            for index, table in enumerate(setup.poses.tables):
                yield setup.poses, table, setup.rows.start + np.flatnonzero(setup.poses.table == index)

    def of_kinds(self, *kinds: Kind) -> Mask:
        """(P,) which values are of these kinds."""
        return (self._kinds[:, None] == kinds).any(axis=1)

    def placed(self, values: Floats) -> Placed:
        """The chain with the placements among values (P,)."""
        return self.chain.placed(values[: 6 * len(self.chain)].reshape(-1, 6))

    def tip_columns(self, tip: str) -> slice:
        """Of the values."""
        return self._tips[tip]

    def linearised(self, values: Floats, *, plainly: bool = False) -> Linearised:
        """About values (P,). Unless `plainly`, a touch's slopes are taken where the tip would be in its socket.

        A touch measures the joints, and not the tip. Slopes at the readings would hold the errors themselves, so the
        fit would shrink the arm to make those smaller.
        """
        count = len(self.chain)
        give = slice(6 * count, (6 + len(GIVING)) * count)
        position = self.position + (self._give * values[give].reshape(-1, count)).sum(axis=1)
        tips = np.zeros((len(position), 3))
        for setup in self.setups:
            tips[setup.rows] = values[setup.tip]
            if setup.lag:
                position[setup.rows] -= values[setup.lag] * self.speed[setup.rows]
        placed = self.placed(values)
        found = self.chain.at(placed, position, tips)
        errors, slopes = np.zeros((len(position), 6)), np.zeros((len(position), 6, len(values)))
        for setup in self.setups:
            _compare(setup, found, values, errors[setup.rows], slopes[setup.rows])
        if self.is_touch.any() and not plainly:
            steps = joint_steps(found, errors[:, :3] * self.is_touch[:, None], self.chain.reach)
            found = self.chain.at(placed, position - steps, tips)
        by_placement = found.slopes() * self._is_measured_row[..., None, None]
        by_joint = by_placement[..., -1]
        slopes[..., : give.start] = by_placement.reshape(len(position), 6, -1)
        slopes[..., give] = (by_joint[:, :, None] * self._give[:, None]).reshape(len(position), 6, -1)
        for setup in self.setups:
            slopes[setup.rows, :3, setup.tip] = found.rotation[setup.rows]
            if setup.lag:
                slopes[setup.rows, :, setup.lag] = -by_joint[setup.rows] @ self.speed[setup.rows, :, None]
        return Linearised(errors[:, : self.size], slopes[:, : self.size], by_joint[:, : self.size])

    def spacings(self, values: Floats) -> tuple[Floats, Floats]:
        """By how much each known distance between sockets is too long (S,) in m, and its slopes (S, P)."""
        spaced = [setup for setup in self.setups if setup.poses.spacing]
        errors, slopes = np.zeros(len(spaced)), np.zeros((len(spaced), len(values)))
        for row, setup in enumerate(spaced):
            first, second = setup.places
            between = values[second] - values[first]
            distance = max(float(np.linalg.norm(between)), 1e-12)
            errors[row] = distance - (setup.poses.spacing or 0.0)
            slopes[row, first], slopes[row, second] = -between / distance, between / distance
        return errors, slopes


def _compare(setup: _Setup, found: Kinematics, values: Floats, errors: Floats, slopes: Floats) -> None:
    """Fill in one recording's errors (N, 6), and their slopes (N, 6, P) for its places and frames."""
    errors[:, :3] = found.point[setup.rows]
    for table, place in enumerate(setup.places):
        errors[setup.poses.table == table, :3] -= values[place]
        slopes[setup.poses.table == table, :3, place] = -np.eye(3)
    if setup.frame is None or setup.point is None:
        return
    turn = from_rotation_vector(values[setup.frame])
    errors[:, :3] -= setup.point @ turn.T
    slopes[:, :3, setup.frame] = skew(setup.point @ turn.T)
    if setup.marker and setup.orientation is not None:
        predicted = found.rotation[setup.rows] @ from_rotation_vector(values[setup.marker])
        errors[:, 3:] = rotation_vector(predicted @ np.swapaxes(turn @ setup.orientation, 1, 2))
        slopes[:, 3:, setup.frame], slopes[:, 3:, setup.marker] = -np.eye(3), found.rotation[setup.rows]


def joint_steps(found: Kinematics, moves: Floats, reach: float) -> Floats:
    """(N, n) the least motion of the joints that moves the tip by (N, 3) m, to first order."""
    levers = found.by_joint()[:, :3]
    gram = levers @ np.swapaxes(levers, 1, 2) + (_SINGULAR * reach) ** 2 * np.eye(3)
    return (np.swapaxes(levers, 1, 2) @ np.linalg.solve(gram, moves[..., None]))[..., 0]
