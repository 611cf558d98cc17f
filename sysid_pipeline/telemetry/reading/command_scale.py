"""A joint whose command and position disagree in sign, scale or zero, and which of the two is wrong."""

import numpy as np

from sysid_pipeline.support.changes import Change, rescale
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.tracking import Tracking, tracking
from sysid_pipeline.telemetry.reading.velocity import agreements

DEGREES = 180 / np.pi
_LEAST_SCALE, _GROSS_SCALE = 1.25, 3.0  # a servo that rings does not pass the second
_MOST_SAG = 10.0  # a weak servo under a weight has been seen to make a quarter of its motion
_LEAST_OFFSET = 0.15  # rad
_ALIKE = 0.8
_USUAL_TRAVEL = 0.7  # rad, of a joint that is being identified


def rounded(scale: float) -> float:
    """A measured scale as the simplest number that it could be: a unit's, a whole ratio, or three digits."""
    size = max(abs(scale), 1 / abs(scale))
    plain = min((1.0, DEGREES, 10.0, 100.0, 1000.0), key=lambda each: abs(np.log(size / each)))
    if abs(np.log(size / plain)) > (0.4 if plain == 1 and scale < 0 else 0.25 if plain == DEGREES else 0.03):
        plain = round(size) if abs(size / round(size) - 1) < 0.02 else float(f"{size:.3g}")
    return float(np.sign(scale) * (plain if abs(scale) >= 1 else 1 / plain))


def _scale(evidence: Evidence, joint: int, rough: float) -> float | None:
    """Command over position, where that is not 1. `rough` is the ratio of their sizes."""
    position = evidence.motion[0, :, joint]
    beyond_sag = not 1 / _GROSS_SCALE < rough < _MOST_SAG
    if not evidence.exercised[joint] or evidence.setting.gains_vary:
        return rounded(rough) if beyond_sag else None
    error = evidence.error[:, joint]
    scaled = evidence.fit(joint, {"position": position}, without=["offset"], target=error)
    scale = 1 + scaled.weights["position"]
    agrees = 1 / 1.5 < scale / rough < 1.5
    if beyond_sag:
        return rounded(scale if agrees else rough)
    if not agrees or 1 / _LEAST_SCALE < scale < _LEAST_SCALE:
        return None
    plain = evidence.fit(joint, evidence.rival_terms(joint), without=["offset"], target=error)
    return rounded(scale) if scaled.ratio_to(plain) < 0.7 or _too_stiff_to_sag(evidence, joint, scale) else None


def _too_stiff_to_sag(evidence: Evidence, joint: int, scale: float) -> bool:
    """Weight that grows with the angle looks like a scale. Stated gains tell, if the other joints bear them out."""
    others = [
        evidence.balance(other).weights["load"] * evidence.stated_gain("stiffness", other)
        for other in evidence.servos
        if other != joint
    ]
    if not (evidence.recording.has("stiffness")[joint] or (others and 0.5 < np.median(others) < 2)):
        return False
    rows = evidence.powered[:, joint]
    sag = evidence.load[rows, joint].std() / evidence.stated_gain("stiffness", joint)
    return bool(abs(scale - 1) * evidence.motion[0, rows, joint].std() > 4 * sag)


def _is_nearer(found: Tracking, column: int, scale: float) -> bool:
    """A scale acts about zero. Friction and sag shrink a motion about wherever it is."""
    commands, positions = found.commands[:, column], found.positions[:, column]
    misses = [np.sqrt(np.mean((commands / each - positions) ** 2)) for each in (scale, 1.0)]
    return bool(misses[0] < 0.85 * misses[1])


def _blames_position(evidence: Evidence, joint: int, scale: float) -> bool:
    """By velocity if that is logged, else by the joint's limits, the dynamics, or the likelier size of a motion."""
    name, facts = evidence.names[joint], evidence.facts[joint]
    speed = agreements(evidence.recording).get(name)
    if speed and speed.related:
        return abs(speed.ratio * scale - 1) < abs(speed.ratio - 1) and abs(np.log(abs(speed.ratio * scale))) < 0.2
    values = evidence.recording.position.column(joint)[1]
    inside = [bool(np.all((own > facts.lower - 0.1) & (own < facts.upper + 0.1))) for own in (values, values * scale)]
    if inside[0] != inside[1]:
        return inside[1]
    commands, positions = (
        evidence.after(change).imbalance()
        for change in (rescale("position_command", 1 / scale, name), rescale("position", scale, name))
    )
    if not 0.85 < positions / commands < 1 / 0.85:
        return positions < commands
    sizes = np.abs(np.log(np.ptp(values) * np.array([1, abs(scale)]) / _USUAL_TRAVEL))
    return bool(sizes[1] < sizes[0] - np.log(_GROSS_SCALE))


def _finding(names: list[str], scale: float, of_position: bool, changes: tuple[Change, ...]) -> Finding:
    channel, other, factor = (
        ("position", "command", scale) if of_position else ("position_command", "position", 1 / scale)
    )
    line = f"`{channel}: {{scale: {{{names[0]}: {factor:.6g}}}}}`"
    if scale == -1:
        cause = f"{listing(names)} moves opposite to its command."
        return Finding(
            "flipped_sign", "error", cause, f"Give it `scale: -1` in the mapping, as in {line}.", changes=changes
        )
    size = f"{max(abs(factor), 1 / abs(factor)):.3g} times too {'small' if abs(factor) > 1 else 'large'}"
    cause = f"The {channel} of {listing(names)} is {size} for its {other}{', and of the opposite sign' * (scale < 0)}"
    if np.isclose(factor, 1 / DEGREES):
        return Finding(
            "degrees", "error", f"{cause}, so it is in degrees.", f"Add `unit: deg` to {channel}.", changes=changes
        )
    cause += ", as if converted to radians twice." if np.isclose(factor, DEGREES) else "."
    return Finding(
        "position_scale" if of_position else "command_scale",
        "error",
        cause,
        f"In the mapping, set {line}.",
        changes=changes,
    )


def _offset(evidence: Evidence, joint: int) -> Reading | None:
    """Weight from any direction and of any size must fail to explain it."""
    rows, weight, error = evidence.powered[:, joint], evidence.rival_terms(joint), evidence.error[:, joint]
    least = _LEAST_OFFSET / (10 if evidence.facts[joint].prismatic else 1)
    if abs(np.median(error[rows])) < least / 2 or evidence.setting.robot is None:
        return None
    shifted = evidence.fit(joint, target=error, rows=rows)
    offset = shifted.weights["offset"]
    if abs(offset) < max(least, 5 * shifted.errors["offset"], 3 * shifted.rms):
        return None
    # A weight that hardly varies looks like an offset. But then the other joints sag as well.
    others = [
        np.abs(evidence.error[evidence.powered[:, each], each]).max() for each in evidence.servos if each != joint
    ]
    stands_out = len(others) > 1 and abs(error[rows].mean()) > 2.5 * max(np.median(others), 2 * error[rows].std())
    if (
        not stands_out
        and shifted.rms > 0.7 * evidence.fit(joint, weight, without=["offset"], target=error, rows=rows).rms
    ):
        return None
    name, offset = evidence.names[joint], float(f"{offset:.3g}")
    cause = (
        f"The command of {name} is always {abs(offset):g} {'above' if offset > 0 else 'below'} where the joint goes, "
        "whatever its load."
    )
    fix = (
        f"If the two count from different zeros, set `position_command: {{offset: {{{name}: {-offset:g}}}}}` in the "
        "mapping."
    )
    changes = (rescale("position_command", 1, name, -offset),)
    return evidence.offering(Finding("command_offset", "error", cause, fix, changes=changes))


def test(evidence: Evidence) -> Reading | None:
    """Joints that are off by the same scale are named together."""
    found = tracking(evidence)
    if found is None:
        return None
    rough = np.sign(found.match) * found.commands.std(axis=0) / np.maximum(found.positions.std(axis=0), 1e-12)
    alike = [(joint, ratio) for joint, ratio, match in zip(found.joints, rough, found.match) if abs(match) > _ALIKE]
    scales = {joint: scale for joint, ratio in alike if (scale := _scale(evidence, joint, ratio)) not in (None, 1)}
    scales = {
        joint: scale for joint, scale in scales.items() if scale and _is_nearer(found, found.joints.index(joint), scale)
    }
    if not scales:
        return next(filter(None, (_offset(evidence, joint) for joint, _ in alike if joint in evidence.servos)), None)
    joint, scale = next(iter(scales.items()))
    of_position = _blames_position(evidence, joint, scale)
    names = [evidence.names[each] for each, own in scales.items() if own == scale]
    channel, factor = ("position", scale) if of_position else ("position_command", 1 / scale)
    return evidence.offering(
        _finding(names, scale, of_position, tuple(rescale(channel, factor, name) for name in names))
    )
