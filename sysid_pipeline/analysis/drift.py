"""What has changed in a robot between the logs that it was fitted to and a new one.

Both are explained by one robot with every assumption carried, so that what they share cancels out. The new log alone
may have a few changes, which are added one at a time for as long as each is beyond chance.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import refine
from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.selection import select_parameters
from sysid_pipeline.fitting.settings import FamilySettings, ResidualSettings
from sysid_pipeline.identification.policy import FALSE_ALARMS, LEAST_CHANGE
from sysid_pipeline.identification.posterior import Carried, carried_excerpts, inverse
from sysid_pipeline.identification.priors import Belief, assumptions
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.scene import PAYLOAD, POINT_LOAD
from sysid_pipeline.support.arrays import Floats

_MAY_CHANGE = ("friction", "viscous", "armature", "gain", "delay", "encoder_bias")
_MOST_CHANGES, _ITERATIONS = 24, 10
_SPECK = 0.01  # of a link's mass: a load must weigh something for its place to have a slope
_Z = 1.96


class Change(NamedTuple):
    """Of one value, in SI, with a 95% interval for what it is now."""

    parameter: Parameter
    before: float
    after: float
    low: float
    high: float
    strength: float  # the cost that the new log would be left with, without this change


class _Verdict(NamedTuple):
    shift: Floats  # of each changed value, from where the new log was linearised
    deviation: Floats
    chance: Floats  # for each group of them: of so large a change, if there were none
    left: float  # of the new log's cost


def _beliefs(bench: ReplayBench, fitted: Sequence[Parameter], uncertainty: Uncertainty) -> list[Belief]:
    """Every value that may have changed or been wrong all along, each joint's and link's on its own."""
    sizes, present = bench.magnitudes, bench.robot.dynamics
    families = {
        name: FamilySettings(when="useful") for name in _MAY_CHANGE if not (sizes.standing and name == "encoder_bias")
    }
    own = [each for each in fitted if each.family not in (*_MAY_CHANGE, "payload", "mass", "com", "inertia")]
    assumed = {each.parameter.name: each for each in assumptions(own, sizes, present, uncertainty)}
    refitted = {each.family for each in fitted}
    beliefs = [Belief(each, each.initial, np.inf) for each in own]
    for each in select_parameters(families, sizes, "drift"):
        usual = assumed.pop(each.name, Belief(each, each.initial, 1e-3 * each.typical))
        beliefs.append(usual._replace(width=np.inf) if each.family in refitted - {"gain"} else usual)
    loads = select_parameters({"payload": FamilySettings(when="useful", components=PAYLOAD[:7])}, sizes, "drift")
    for each in loads:
        link, carried = each.members[0], each.value_in(present)
        if each.component == 0:  # a load may also have been taken off
            each = replace(
                each, initial=carried + _SPECK * present.mass[link], lower=carried - 0.9 * present.mass[link]
            )
        elif each.component < len(POINT_LOAD) and "payload" not in present.scene:
            each = replace(each, initial=float(np.clip(present.com[link, each.component - 1], each.lower, each.upper)))
        assumed[each.name] = Belief(each, each.initial, 1e-3 * each.typical)
    return beliefs + list(assumed.values())


class _Comparison:
    def __init__(self, old: ReplayBench, new: ReplayBench, beliefs: list[Belief], uncertainty: Uncertainty) -> None:
        self.old, self.new = (
            Carried(carried_excerpts(each), beliefs, ResidualSettings(), uncertainty, old.noise) for each in (old, new)
        )
        self.space, self.point = self.new.problem.space, self.new.start.copy()
        self._old, self._new = self.old.linearised(self.old.start), self.new.linearised(self.point)
        self._unchanged = self._new
        # Two logs of one robot may differ in their channels, and so in their filters' terms.
        self._terms = [self.old.names.index(name) if name in self.old.names else -1 for name in self.new.names]

    def refit(self, columns: list[int]) -> None:
        """Linearise the new log where these values explain it best, unless a rollout diverges there."""
        self.point, self._new = self.new.start, self._unchanged
        if not columns:
            return
        space, point = self.space, self.new.start.copy()
        robot = replace(space.robot, dynamics=space.dynamics(space.initial[None])[0])
        part = ParameterSpace(robot, [space.parameters[each] for each in columns])
        problem = Problem(part, self.new.problem.objective, self.new.problem.engine)
        point[columns] = refine(problem, part.initial, _ITERATIONS)[0]
        local = self.new.linearised(point)
        if np.isfinite(local[2]).all():
            self.point, self._new = point, local

    def without(self, group: list[int], chosen: list[list[int]]) -> float:
        """The new log's cost, to second order, with one group of values put back and the others refitted."""
        cost, gradient, hessian = self._new
        others = [each for own in chosen if own != group for each in own if hessian[each, each] > 0]
        step = np.zeros(len(self.point))
        step[group[0]] = (self.new.start - self.point)[group[0]]
        if others:
            step[others] = -inverse(hessian[np.ix_(others, others)]) @ (gradient + hessian @ step)[others]
        return float(cost + step @ (2 * gradient + hessian @ step))

    def judge(self, groups: list[list[int]]) -> _Verdict:
        """If these groups of values, and no others, differ between the logs."""
        columns, shared = [each for group in groups for each in group], len(self.old.start)
        to_old = np.eye(shared, shared + len(columns))
        to_new = np.zeros((len(self.point), shared + len(columns)))
        for row, column in enumerate(self._terms):
            to_new[row, column] = column >= 0
        to_new[columns, shared + np.arange(len(columns))] = 1.0
        # The place of a speck may move without limit, as a heavier load's would move a little.
        reach = [3e3 if self.space.parameters[each].family == "payload" else 3.0 for each in columns]
        held = np.diag(np.append(np.zeros(shared), 1 / (reach * (self.space.upper - self.space.lower)[columns]) ** 2))
        held[:shared, :shared] = self.old.precision(self.old.start)
        pull = held @ np.append(self.old.start - self.old.centre, np.zeros(len(columns)))
        sides = [(self.old, to_old, self._old), (self.new, to_new, self._new)]
        parts = [(cost, to.T @ gradient, to.T @ hessian @ to) for _, to, (cost, gradient, hessian) in sides]
        left = [part[0] for part in parts]
        for _ in range(4):  # the less is left of a log, the more it counts
            weights = [1 / side[0].variance(cost) for side, cost in zip(sides, left)]
            covariance = inverse(held + sum(weight * part[2] for weight, part in zip(weights, parts)))
            step = -covariance @ (pull + sum(weight * part[1] for weight, part in zip(weights, parts)))
            left = [
                max(cost + step @ (2 * gradient + hessian @ step), 1e-3 * cost) for cost, gradient, hessian in parts
            ]
        shift, spread = step[shared:], covariance[shared:, shared:]
        chances = []
        for group in groups:
            # Where a load sits means nothing unless it has a mass, which comes first.
            own = [columns.index(each) for each in group]
            change = shift[own] + (self.point - self.new.start)[group] * (np.arange(len(own)) == 0)
            chances.append(chdtrc(len(own), change @ inverse(spread[np.ix_(own, own)]) @ change))
        return _Verdict(shift, np.sqrt(np.diag(spread)), np.array(chances), left[1])


def find_changes(
    old: ReplayBench, new: ReplayBench, fitted: Sequence[Parameter], uncertainty: Uncertainty
) -> tuple[list[Change], Dynamics]:
    """The significant changes, largest first, and the robot with them. Both benches have the accepted values."""
    comparison = _Comparison(old, new, _beliefs(old, fitted, uncertainty), uncertainty)
    space, moves = comparison.space, old.magnitudes.moves & new.magnitudes.moves
    by_owner: dict[str, list[int]] = {}
    for index, each in enumerate(space.parameters):
        family = family_named(each.family)
        of_a_joint = not (family.on_links or family.member) and each.family not in ("stiffness", "damping")
        if each.family == "payload" or (of_a_joint and moves[list(each.members)].any()):
            by_owner.setdefault(each.owner if each.family == "payload" else each.name, []).append(index)
    candidates, chosen = list(by_owner.values()), list[list[int]]()
    significant = FALSE_ALARMS / max(len(candidates), 1)
    for _ in range(min(_MOST_CHANGES, len(candidates))):
        # A load is tried as a point, or its moments would stand in for armature. Once taken, it has them too.
        trials = [
            (comparison.judge([*chosen, each[: len(POINT_LOAD)]]), each) for each in candidates if each not in chosen
        ]
        verdict, best = min(trials, key=lambda trial: (trial[0].chance[-1] > significant, trial[0].left))
        if verdict.chance[-1] > significant:
            break
        chosen.append(best)
        comparison.refit([each for group in chosen for each in group])
    # An early choice may only have stood in for a later one.
    while chosen and (chance := comparison.judge(chosen).chance).max() > significant:
        chosen.pop(int(chance.argmax()))
        comparison.refit([each for group in chosen for each in group])
    return _changes(comparison, chosen, old.robot.dynamics), space.dynamics(comparison.point[None, : len(space)])[0]


def _changes(comparison: _Comparison, chosen: list[list[int]], present: Dynamics) -> list[Change]:
    if not chosen:
        return []
    verdict, columns, found = comparison.judge(chosen), [each for group in chosen for each in group], []
    for group in chosen:
        place, parameter = columns.index(group[0]), comparison.space.parameters[group[0]]
        before, half = parameter.value_in(present), _Z * verdict.deviation[place]
        change = float(comparison.point[group[0]] + verdict.shift[place] - parameter.initial)
        if abs(change) > LEAST_CHANGE * max(abs(before), parameter.typical):
            after, without = before + change, comparison.without(group, chosen)
            found.append(Change(parameter, before, after, after - half, after + half, without))
    return sorted(found, key=lambda each: -each.strength)
