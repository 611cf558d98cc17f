"""A joint that the log counts the other way round, on the other side of a gear, or under another's name.

Every channel of such a joint agrees with the others. Only the robot's dynamics can tell.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sysid_pipeline.support.arrays import Floats, Ints
from sysid_pipeline.support.changes import Change, rescale, swap_joints
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.checks.limits import exchange, reversal, reversing
from sysid_pipeline.telemetry.reading.command_scale import rounded
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.model_errors import FAULT_COST, beats_model_errors, joint_balances
from sysid_pipeline.telemetry.reading.regression import FLOOR, mean_unexplained

_MOST_STATES, _MOST_JOINTS = 8000, 12
_GEARS = (1 / 8, 1 / 4, 1 / 2.5, 1 / 1.6, 1.6, 2.5, 4.0, 8.0)
_LEAST_GEAR = 1.3
_MOST_STEPS, _BEAM = 3, 2
_CONVINCING = 0.55  # the product, over the joints, of their residuals' ratios
_LEAST_GAIN = 0.9
_EXPLAINED = 0.1  # the share that a geared joint may leave; twice that for a sign or a name, which cannot be tuned
_GIVE = 0.1  # rad by which a joint may pass its limits


class _Step(NamedTuple):
    """Multiply a column's motion by `factor`, or exchange its joint with the `other` column's."""

    column: int
    factor: float = 1.0
    other: int | None = None


Steps = tuple[_Step, ...]


class _Balances:
    """How well each joint balances when the log's columns are taken for other joints, or scaled."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        rows, self.balances = joint_balances(evidence)
        self.motion = evidence.motion[:, rows]
        self.spans = np.array(
            [np.nanmin(self.motion[0], axis=0, initial=np.inf), np.nanmax(self.motion[0], axis=0, initial=-np.inf)]
        )
        self.limits = np.array([[each.lower, each.upper] for each in evidence.facts]).T

    def layout(self, steps: Steps) -> tuple[Ints, Floats]:
        """(J,) each: the joint that each column is taken for, and its factor."""
        order, factors = np.arange(self.motion.shape[2]), np.ones(self.motion.shape[2])
        for column, factor, other in steps:
            factors[column] *= factor
            if other is not None:
                order[[column, other]] = order[[other, column]]
        return order, factors

    def beyond_limits(self, steps: Steps) -> float:
        """How far, in all, the motion would pass the joints' limits."""
        order, factors = self.layout(steps)
        low, high = np.sort(self.spans * factors, axis=0)
        return float(
            np.nansum(np.maximum(np.maximum(self.limits[0, order] - low, high - self.limits[1, order]) - _GIVE, 0))
        )

    def _terms(self, trials: Sequence[Steps]) -> Floats:
        """(4, trials, T, columns): the links' inertial effort, and their weight along each axis."""
        parts, size = [], max(_MOST_STATES // self.motion.shape[1], 1)
        for first in range(0, len(trials), size):
            layouts = [self.layout(each) for each in trials[first : first + size]]
            motion = np.concatenate(
                [(self.motion * factors)[..., np.argsort(order)] for order, factors in layouts], axis=1
            )
            inertial, weight = self.evidence.rigid_effort(motion)
            terms = np.concatenate([inertial[None], weight]).reshape(4, len(layouts), -1, self.motion.shape[2])
            parts += [terms[:, index][..., order] * np.sign(factors) for index, (order, factors) in enumerate(layouts)]
        return np.stack(parts, axis=1)

    def misfits(self, trials: Sequence[Steps], gravities: Floats) -> tuple[Floats, Floats]:
        """(trials,) each: the sum of the logarithms of the joints' residuals.

        First under the best of these gravities (G, 3), then with any gravity for each joint.
        """
        terms, mixes = self._terms(trials), np.column_stack([np.ones(len(gravities)), gravities])
        strict, lenient = np.zeros((len(trials), len(mixes))), np.zeros(len(trials))
        for joint, projector, target, floor in self.balances:
            own = terms[..., joint] @ projector
            gram, along = np.einsum("act,bct->cab", own, own), (own @ target).T
            power = np.einsum("ga,cab,gb->cg", mixes, gram, mixes) + 1e-12
            strict += np.log(np.maximum(target @ target - np.maximum(along @ mixes.T, 0) ** 2 / power, 0) + floor) / 2
            gram = gram + 1e-9 * np.eye(4) * (1e-3 + np.einsum("caa->c", gram))[:, None, None]
            whole = np.linalg.solve(gram, along[..., None])[..., 0]
            weight = np.linalg.solve(gram[:, 1:, 1:], along[:, 1:, None])[..., 0]
            explained = np.where(whole[:, 0] > 0, (whole * along).sum(axis=1), (weight * along[:, 1:]).sum(axis=1))
            lenient += np.log(np.maximum(target @ target - explained, 0) + floor) / 2
        return strict.min(axis=1), lenient


def _single_steps(joints: list[int]) -> Iterator[_Step]:
    for joint in joints:
        yield from (_Step(joint, factor) for factor in (-1.0, *_GEARS))
    yield from (_Step(one, other=other) for one, other in combinations(joints, 2))


def _search(balances: _Balances, joints: list[int], gravities: Floats) -> Steps:
    """A few steps, each added to the best sets so far. Faults hide each other, so the second best goes on too."""
    allowed = balances.beyond_limits(())
    scores = {Steps(): float(balances.misfits([()], gravities)[0][0])}
    frontier = [Steps()]
    for _ in range(_MOST_STEPS):
        trials = [(*steps, step) for steps in frontier for step in _single_steps(joints)]
        trials = [each for each in trials if balances.beyond_limits(each) <= allowed]
        if not trials:
            break
        found = balances.misfits(trials, gravities)[0]
        best = [_with_best_gear(balances, trials[index], gravities) for index in np.argsort(found)[:_BEAM]]
        best = [(steps, score) for steps, score in best if score < min(scores.values()) + np.log(_LEAST_GAIN)]
        if not best:
            break
        frontier = [steps for steps, _ in best]
        scores |= dict(best)
    # Each step must earn its place.
    return min(scores, key=lambda steps: scores[steps] + FAULT_COST * len(steps))


def _with_best_gear(balances: _Balances, steps: Steps, gravities: Floats) -> tuple[Steps, float]:
    *earlier, last = steps
    trials = [steps]
    for width in (1.5, 1.1) if abs(last.factor) != 1 else ():
        trials = [(*earlier, last._replace(factor=last.factor * each)) for each in np.geomspace(1 / width, width, 9)]
        last = trials[int(np.argmin(balances.misfits(trials, gravities)[0]))][-1]
    if abs(last.factor) != 1 and 1 / _LEAST_GEAR < last.factor < _LEAST_GEAR:
        return steps, np.inf
    return (*earlier, last), float(balances.misfits([(*earlier, last)], gravities)[0][0])


def _finding(evidence: Evidence, step: _Step, gain: float) -> Finding:
    name, why = evidence.names[step.column], f"the robot's dynamics then leave {1 / gain:.1f} times less unexplained"
    if step.other is not None:
        other = evidence.names[step.other]
        cause, changes = (
            f"The log's {name} and {other} are exchanged: {why}.",
            (swap_joints({name: other, other: name}),),
        )
        return Finding("swapped_joints", "error", cause, f"In the mapping, {exchange(name, other)}.", changes=changes)
    if step.factor == -1:
        cause = f"The log counts {name} the other way round than the model does: {why}."
        return Finding(
            "reversed_joint",
            "error",
            cause,
            f"In the mapping, {reversal(evidence.recording, name)}.",
            changes=reversing(name),
        )
    factor = rounded(step.factor)
    cause = (
        f"The log has {name} {max(factor, 1 / factor):.3g} times too {'large' if factor < 1 else 'small'}, "
        f"as on the other side of a {max(factor, 1 / factor):.3g}:1 gear: {why}."
    )
    fix = (
        f"In the mapping, give its position, velocity and their commands `scale: {factor:.6g}`, and its effort the "
        "inverse."
    )
    return Finding("joint_scale", "error", cause, fix, changes=_geared(name, factor))


def _geared(name: str, factor: float) -> tuple[Change, ...]:
    powers = {
        "position": 1,
        "velocity": 1,
        "position_command": 1,
        "velocity_command": 1,
        "effort": -1,
        "effort_command": -1,
    }
    return tuple(rescale(channel, factor**power, name) for channel, power in powers.items())


def test(evidence: Evidence) -> Reading | None:
    """The mended log must fit the model as it is, far better than the log as it is fits it on any mount."""
    robot = evidence.setting.robot
    if robot is None or not evidence.driven:
        return None
    shares = {joint: evidence.balance(joint).unexplained for joint in evidence.driven}
    if max(shares.values()) < 1.5 * FLOOR:
        return None
    balances, stated = _Balances(evidence), np.array([robot.gravity, np.zeros(3)])
    steps = _search(balances, sorted(sorted(shares, key=lambda joint: -shares[joint])[:_MOST_JOINTS]), stated)
    if not steps:
        return None
    mounts = np.linalg.norm(robot.gravity) * np.vstack([np.eye(3), -np.eye(3)])
    (before, lenient_before), (after, lenient_after) = (
        balances.misfits([()], np.vstack([stated, mounts])),
        balances.misfits([steps], stated),
    )
    gain = float(np.exp(after[0] - before[0]))
    if gain > _CONVINCING or lenient_after[0] > lenient_before[0] + 0.05:
        return None
    # A column's scale is stated under its present name, so it comes before any exchange.
    findings = [_finding(evidence, step, gain) for step in sorted(steps, key=lambda step: step.other is not None)]
    mended = evidence.after(*(change for finding in findings for change in finding.changes))
    left = [mended.balance(step.column).unexplained / (1 + (abs(step.factor) == 1)) for step in steps]
    if max(left) > _EXPLAINED:
        return None  # it only stands in for something else, such as a contact
    with_springs = [evidence.fit(joint, {"angle": evidence.motion[0, :, joint]}) for joint in evidence.driven]
    if mean_unexplained(with_springs) < mended.imbalance():
        return None  # a spring or a cable explains the log as it is, and better
    if not beats_model_errors(evidence, mended, len(steps)):
        return None
    return evidence.offering(findings[0])  # the rest are found again
