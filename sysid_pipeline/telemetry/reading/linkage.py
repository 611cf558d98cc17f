"""Two neighbouring joints that the model has apart, and that a constant matrix couples.

Each of the log's angles, the position loop and the friction may be at the motors or at the joints. Every combination is
one regression for each of the two drives, on the same terms as a joint of the model as it stands.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from re import sub

import numpy as np

from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.newton_euler import RigidEffort
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.changes import Change, set_config, set_mapping
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import CONVINCING, Evidence, Reading
from sysid_pipeline.telemetry.reading.regression import FLOOR, regress

# From the angles of a joint and of the next to their motors': a differential, then two of a parallelogram or a belt.
_MATRICES = (((1, 1), (1, -1)), ((1, 0), (1, 1)), ((1, 0), (-1, 1)))
_EXPLAINED = 0.15  # the share that a drive may leave
_LEAST_ROWS = 60
_BOTH_GAIN = 0.8  # of its residual, that the other drive may keep
_AS_GOOD = 1.15  # a plainer coupling is taken if it leaves no more than this many times as much


@dataclass(frozen=True)
class _Coupling:
    """Of two of the log's columns. The last three say what is at the motors."""

    columns: tuple[int, int]
    matrix: tuple[tuple[float, ...], ...] = ((1, 0), (0, 1))
    logged: bool = False
    pd: bool = False
    friction: bool = False

    def to(self, at_motors: bool) -> Floats:
        """(2, 2) from the joints' angles to those of one side."""
        return np.array(self.matrix, dtype=float) if at_motors else np.eye(2)

    def from_log(self, at_motors: bool) -> Floats:
        """(2, 2) from the log's columns to the angles of one side."""
        return self.to(at_motors) @ np.linalg.inv(self.to(self.logged))


def _rigid_effort(evidence: Evidence, coupling: _Coupling) -> RigidEffort:
    if not coupling.logged:
        return evidence.rigid
    motion, pair = evidence.motion.copy(), list(coupling.columns)
    motion[..., pair] = motion[..., pair] @ np.linalg.inv(coupling.to(True)).T
    return evidence.rigid_effort(motion)


def _terms(
    evidence: Evidence, coupling: _Coupling, rigid: RigidEffort, direction: Floats, drive: int
) -> dict[str, Floats]:
    """What one drive's signal is made of, where the links take `rigid`, and friction acts along `direction` (T, 2).

    Both joints' speeds and accelerations are always among them, so that no error of the links passes for a coupling.
    """
    pair, to_drive = list(coupling.columns), coupling.from_log(coupling.pd)[drive]
    on_drive = np.linalg.inv(coupling.to(coupling.pd))[:, drive]
    weights = rigid.weight[..., pair] @ on_drive
    load = rigid.inertial[:, pair] @ on_drive + evidence.gravity @ weights
    terms = {"load": load, "offset": np.ones(len(load))}
    terms |= {f"weight_{axis}": weight for axis, weight in enumerate(weights)}
    first, second = (evidence.own_terms(column) for column in pair)
    for name in sorted(first.keys() & second.keys() - {"friction", "offset"}):
        if name in ("velocity", "acceleration"):
            terms |= {f"{name}_0": first[name], f"{name}_1": second[name]}
        else:
            terms[name] = to_drive @ [first[name], second[name]]
    for motor, share in enumerate(coupling.to(coupling.friction) @ on_drive):
        if share:
            terms[f"friction_{motor}"] = direction[:, motor] * np.sign(share)
            terms[f"load_friction_{motor}"] = direction[:, motor] * np.abs(load)
    return terms


def _direction(evidence: Evidence, coupling: _Coupling) -> Floats:
    """(T, 2) the mean sign of the speeds at which friction acts."""
    pair, to_friction = list(coupling.columns), coupling.from_log(coupling.friction)
    if np.array_equal(to_friction, np.eye(2)):
        return evidence.direction[:, pair]
    speeds = evidence.speeds[..., pair].reshape(-1, 2) @ to_friction.T
    return evidence.windows.mean(np.sign(speeds).reshape(*evidence.speeds.shape[:2], 2))


def _unexplained(
    evidence: Evidence,
    coupling: _Coupling,
    rigid: RigidEffort,
    direction: Floats,
    rows: Mask,
    *,
    is_stated: bool = False,
) -> Floats:
    """(2,) the share of each logged column's drive that is left, so that all couplings are judged on the same signals.

    The coupling that `is_stated` may also use the other drive's signal. In a simple motion, any further signal helps.
    """
    pair, to_drives = list(coupling.columns), coupling.from_log(coupling.pd)
    signals, residuals = evidence.drive[:, pair] @ to_drives.T, []
    for drive in range(2):
        terms = _terms(evidence, coupling, rigid, direction, drive) | (
            {"other": signals[:, 1 - drive]} if is_stated else {}
        )
        residuals.append(regress(signals[:, drive], terms, rows, ("load", "friction_0", "friction_1")).residual)
    left = np.linalg.solve(to_drives, residuals)[:, rows]
    return np.sqrt(np.mean(left**2, axis=1)) / np.maximum(evidence.drive[:, pair][rows].std(axis=0), 1e-300) + FLOOR


def _rivals(evidence: Evidence, stated: _Coupling) -> Iterator[tuple[_Coupling, RigidEffort]]:
    """The plainer ones first. Where the model has servos on tendons, only the friction's place is in doubt."""
    if stated.pd:
        yield replace(stated, friction=True), evidence.rigid
        return
    # An effort shows nothing of where the position loop is closed.
    has_targets = evidence.recording.has("position_command")[list(stated.columns)].all()
    for matrix, logged in product(_MATRICES, (False, True)):
        rigid = _rigid_effort(evidence, _Coupling(stated.columns, matrix, logged))
        for pd, friction in product((logged, not logged)[: 1 + has_targets], (True, False)):
            yield _Coupling(stated.columns, matrix, logged, pd, friction), rigid


def _best_coupling(evidence: Evidence, stated: _Coupling) -> tuple[float, _Coupling] | None:
    """The one that explains both drives, if one does, and the share of the model's own residual that it keeps."""
    direction = _direction(evidence, stated)
    sliding = np.asarray(evidence.powered[:, stated.columns].all(axis=1) & (np.abs(direction) > 0.9).all(axis=1))
    as_stated = partial(_unexplained, evidence, stated, evidence.rigid, direction, is_stated=True)
    if sliding.sum() < _LEAST_ROWS or as_stated(sliding).max() < FLOOR / CONVINCING:
        return None
    found = []
    for coupling, rigid in _rivals(evidence, stated):
        direction = _direction(evidence, coupling)
        rows = np.asarray(sliding & (np.abs(direction) > 0.9).all(axis=1))
        if rows.sum() < _LEAST_ROWS:
            continue
        left = _unexplained(evidence, coupling, rigid, direction, rows)
        if left.max() > _EXPLAINED:
            continue
        kept = left / as_stated(rows)
        if kept.max() < _BOTH_GAIN and kept.min() < CONVINCING:
            found.append((float(np.sqrt(kept.prod())), coupling))
    least = min((share for share, _ in found), default=0.0)
    return next(((share, coupling) for share, coupling in found if share <= _AS_GOOD * least), None)


def _as_modelled(evidence: Evidence, robot: Robot) -> Iterator[_Coupling]:
    """Each pair of neighbours that have their own motors, or a servo each on tendons of their own."""
    columns = {int(evidence.places[column]): column for column in np.flatnonzero(evidence.exercised).tolist()}
    for place, column in columns.items():
        above = robot.joints_above(robot.joints[place].link)[1:2]
        if not above or above[0] not in columns:
            continue
        pair, joints = (columns[above[0]], column), (robot.joints[above[0]], robot.joints[place])
        names = [joint.name for joint in joints]
        if set(pair) <= set(evidence.driven):
            yield _Coupling(pair)
        elif all(set(joint.tendon) == set(names) and not joint.motor for joint in joints):
            matrix = tuple(map(tuple, Gearing.of_drives(robot, names).matrix.tolist()))
            if np.isfinite(evidence.drive[:, pair]).all() and not robot.constrained_joints.intersection(names):
                yield _Coupling(pair, matrix, pd=True)


def _as_sum(row: dict[str, float]) -> str:
    terms = [
        f"{'+' if share > 0 else '-'} {f'{abs(share):g} ' * (abs(share) != 1)}{name}" for name, share in row.items()
    ]
    return " ".join(terms).removeprefix("+ ")


def _described(evidence: Evidence, coupling: _Coupling) -> tuple[str, list[Change]]:
    """A sentence, and the edits that state it."""
    names = [evidence.names[column] for column in coupling.columns]
    rows = {
        motor: {name: share for name, share in zip(names, row) if share} for motor, row in zip(names, coupling.matrix)
    }
    rows = {motor: row for motor, row in rows.items() if len(row) > 1}
    angles = " and ".join(map(_as_sum, rows.values()))
    parts = {"the logged angles": coupling.logged, "the position loop": coupling.pd, "the friction": coupling.friction}
    shown_by = " and ".join(part for part, at_motors in parts.items() if at_motors)
    motors = "two motors turn with" if len(rows) > 1 else "a motor turns with"
    sentence = f"{names[0]} and {names[1]} are coupled: going by {shown_by}, {motors} {angles}."
    changes = [set_mapping(f"motor_angles.{motor}", row) for motor, row in rows.items()] if coupling.logged else []
    if coupling.pd or coupling.friction:
        sides = {key: "motors" if getattr(coupling, key) else "joints" for key in ("pd", "friction")}
        changes.append(set_config("robot.transmissions." + sub(r"\W", "_", "_".join(names)), {"motors": rows} | sides))
    return sentence, changes


def test(evidence: Evidence) -> Reading | None:
    """Each joint is put in one pair at most."""
    robot = evidence.setting.robot
    if robot is None:
        return None
    found = filter(None, (_best_coupling(evidence, stated) for stated in _as_modelled(evidence, robot)))
    paired, sentences, changes = set[int](), list[str](), list[Change]()
    for _, coupling in sorted(found, key=lambda pair: pair[0]):
        if paired.isdisjoint(coupling.columns):
            paired.update(coupling.columns)
            sentence, edits = _described(evidence, coupling)
            sentences, changes = [*sentences, sentence], changes + edits
    if not sentences:
        return None
    cause = f"{' '.join(sentences)} A differential, a parallelogram or a belt does that, and the model does not say so."
    fix = "State it under `robot.transmissions`, and under the mapping's `motor_angles` if the log is of the motors."
    return Reading(Finding("linked_joints", "error", cause, fix, changes=tuple(changes)), evidence.recording)
