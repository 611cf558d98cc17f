"""Two neighbouring joints that the model has apart, and that a constant matrix couples.

Each of the log's angles, the position loop and the friction may be at the motors or at the joints. Every combination is
one regression for each of the two drives, on the same terms as a joint of the model as it stands.
"""

from dataclasses import dataclass
from itertools import product
from re import sub

import numpy as np

from sysid_pipeline.model.newton_euler import RigidEffort
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import Change, set_config, set_mapping
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import CONVINCING, Evidence, Reading
from sysid_pipeline.telemetry.reading.regression import FLOOR, regress

# From the angles of a joint and of the next to their motors': a differential, then two of a parallelogram or a belt.
_MATRICES = (((1, 1), (1, -1)), ((1, 0), (1, 1)), ((1, 0), (-1, 1)))
_EXPLAINED = 0.15  # the share that a drive may leave
_LEAST_ROWS = 60
_AS_GOOD = 1.15  # a plainer coupling is taken if it leaves no more than this many times as much


@dataclass(frozen=True)
class _Coupling:
    """Of two of the log's columns. The last three say what is at the motors."""

    columns: tuple[int, int]
    matrix: tuple[tuple[int, int], tuple[int, int]] = ((1, 0), (0, 1))
    logged: bool = False
    pd: bool = False
    friction: bool = False

    def to(self, at_motors: bool) -> Floats:
        """(2, 2) from the joints' angles to those of one side."""
        return np.array(self.matrix, dtype=float) if at_motors else np.eye(2)


def _rigid_effort(evidence: Evidence, coupling: _Coupling) -> RigidEffort:
    if not coupling.logged:
        return evidence.rigid
    motion, pair = evidence.motion.copy(), list(coupling.columns)
    motion[..., pair] = motion[..., pair] @ np.linalg.inv(coupling.to(True)).T
    return evidence.rigid_effort(motion)


def _unexplained(evidence: Evidence, coupling: _Coupling, rigid: RigidEffort) -> Floats:
    """(2,) the share of each drive's signal that is left, where the links take `rigid`."""
    pair, from_log = list(coupling.columns), np.linalg.inv(coupling.to(coupling.logged))
    to_drives, to_rubbing = coupling.to(coupling.pd) @ from_log, coupling.to(coupling.friction) @ from_log
    load_on_drives = np.linalg.inv(coupling.to(coupling.pd))
    rubs_on_drives = coupling.to(coupling.friction) @ load_on_drives
    direction = evidence.windows.mean(np.sign(evidence.speeds[..., pair] @ to_rubbing.T))
    _, speed, acceleration = evidence.motion[..., pair] @ to_rubbing.T
    weights, load = rigid.weight[..., pair] @ load_on_drives, rigid.under(evidence.gravity)[:, pair] @ load_on_drives
    of_the_log = [evidence.own_terms(column) for column in pair]
    left = np.ones(2)
    for drive in range(2):
        rubbing = np.flatnonzero(rubs_on_drives[:, drive])
        terms = {"load": load[:, drive]} | {f"weight_{axis}": weights[axis, :, drive] for axis in range(3)}
        for name in of_the_log[0].keys() & of_the_log[1].keys() - {"acceleration", "friction", "offset"}:
            terms[name] = to_drives[drive] @ [of_the_log[0][name], of_the_log[1][name]]
        for motor in rubbing:
            terms[f"friction_{motor}"] = direction[:, motor] * np.sign(rubs_on_drives[motor, drive])
            terms[f"load_friction_{motor}"] = direction[:, motor] * np.abs(load[:, drive])
            terms[f"speed_{motor}"], terms[f"acceleration_{motor}"] = speed[:, motor], acceleration[:, motor]
        terms = dict(sorted(terms.items())) | {"offset": np.ones(len(load))}
        rows = np.asarray(evidence.powered[:, pair].all(axis=1) & (np.abs(direction[:, rubbing]) > 0.9).all(axis=1))
        if rows.sum() >= _LEAST_ROWS:
            positive = ["load", *(name for name in terms if name.startswith("friction"))]
            left[drive] = regress(evidence.drive[:, pair] @ to_drives[drive], terms, rows, positive).unexplained
    return left + FLOOR


def _best_coupling(evidence: Evidence, columns: tuple[int, int]) -> tuple[float, _Coupling] | None:
    """The one that explains both drives, if one does, and the share of the model's own residual that it keeps."""
    apart = _unexplained(evidence, _Coupling(columns), evidence.rigid)
    if apart.max() < 2 * FLOOR / CONVINCING:
        return None
    # An effort maps to the other side unlike an angle, and shows nothing of where the loop is closed.
    sides = (False, True) if evidence.recording.has("position_command")[list(columns)].all() else (False,)
    found = []
    for matrix, logged in product(_MATRICES, (False, True)):
        rigid = _rigid_effort(evidence, _Coupling(columns, matrix, logged))
        for pd_differs, friction in product(sides, (True, False)):
            coupling = _Coupling(columns, matrix, logged, logged != pd_differs, friction)
            left = _unexplained(evidence, coupling, rigid)
            if (
                left.max() < _EXPLAINED + FLOOR
                and (left < apart * _AS_GOOD).all()
                and (left / apart).min() < CONVINCING
            ):
                found.append((float(np.sqrt(np.prod(left / apart))), coupling))
    least = min((share for share, _ in found), default=0.0)
    return next(((share, coupling) for share, coupling in found if share <= _AS_GOOD * least), None)


def _described(evidence: Evidence, coupling: _Coupling) -> tuple[str, list[Change]]:
    """A sentence, and the edits that state it."""
    names = [evidence.names[column] for column in coupling.columns]
    rows = {
        motor: {name: share for name, share in zip(names, row) if share} for motor, row in zip(names, coupling.matrix)
    }
    rows = {motor: row for motor, row in rows.items() if len(row) > 1}
    angles = [" + ".join(name if share > 0 else f"-{name}" for name, share in row.items()) for row in rows.values()]
    parts = {"the logged angles": coupling.logged, "the position loop": coupling.pd, "the friction": coupling.friction}
    shown_by = " and ".join(part for part, at_motors in parts.items() if at_motors)
    motors = "two motors turn with" if len(rows) > 1 else "a motor turns with"
    sentence = f"{names[0]} and {names[1]} are coupled: going by {shown_by}, {motors} {' and '.join(angles).replace('+ -', '- ')}."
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
    columns = {int(evidence.places[joint]): joint for joint in evidence.driven}
    found: list[tuple[float, _Coupling]] = []
    for place, joint in columns.items():
        above = robot.joints_above(robot.joints[place].link)[1:2]
        if above and above[0] in columns:
            found += filter(None, [_best_coupling(evidence, (columns[above[0]], joint))])
    paired, sentences, changes = set[int](), list[str](), list[Change]()
    for _, coupling in sorted(found, key=lambda pair: pair[0]):
        if paired.isdisjoint(coupling.columns):
            paired.update(coupling.columns)
            sentence, edits = _described(evidence, coupling)
            sentences, changes = [*sentences, sentence], changes + edits
    if not sentences:
        return None
    cause = f"{' '.join(sentences)} A differential, a parallelogram or a belt does that. The model has none."
    fix = "State it under `robot.transmissions`, and under the mapping's `motor_angles` if the log is of the motors."
    return Reading(Finding("linked_joints", "error", cause, fix, changes=tuple(changes)), evidence.recording)
