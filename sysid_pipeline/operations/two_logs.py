"""One posterior over a fit's logs and a new one, in which some values may differ between them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.linear_model import inverse
from sysid_pipeline.estimation.optimizers.levenberg_marquardt import refine
from sysid_pipeline.estimation.optimizers.quadratic import bounded_step
from sysid_pipeline.estimation.posterior import AugmentedProblem
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.estimation.stability import divergence_error
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.prior import Prior
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

FAR_WORSE = np.log(4.0)  # twice the error
_ITERATIONS = 10


class Verdict(NamedTuple):
    """What two logs say of some changes between them."""

    shift: Floats  # of each changed value, from where the new log was linearised
    deviation: Floats
    chance: Floats  # for each group of them: of so large a change, if there were none
    left: float  # the change in chi-squared, of both logs and the prior together


class _Quadratic(NamedTuple):
    """One log's chi-squared, with half its gradient and half its Hessian."""

    cost: float
    gradient: Floats
    hessian: Floats
    error: float  # the mean over its columns of log(squared error / noise variance)

    def after(self, step: Floats) -> float:
        """To second order."""
        return float(self.cost + step @ (2 * self.gradient + self.hessian @ step))


def _quadratic(problem: AugmentedProblem, point: Floats) -> _Quadratic | None:
    """Weighted by the errors that are left with every value free. None if a rollout diverges."""
    linear = problem.linearised(point)
    if not linear.is_finite:
        return None
    unheld = Prior([Parameter("", name, (), 0) for name in problem.names], point)
    # The timing terms have no bounds, and all are far under one.
    lower, upper = (np.nan_to_num(ends, posinf=1.0, neginf=-1.0) for ends in (linear.lower, linear.upper))
    free = replace(linear, prior=unheld, lower=lower, upper=upper)
    step, errors = free.settled()
    errors = errors.before_fitting(free.set_by_data(errors, step))
    cost = float((linear.errors.mean_square / errors.variance).sum())
    return _Quadratic(cost, *linear.normal_equations(errors), float(np.log(linear.errors.mean_square).mean()))


class TwoLogs:
    """The old logs are linearised at the asset, and the new one wherever it was last refitted."""

    def __init__(self, old: Dataset, new: Dataset, unknowns: list[Parameter]) -> None:
        self.old, self.new = (
            AugmentedProblem(logs.excerpts(logs.affordable_seconds), unknowns, ResidualSettings(), old.noise)
            for logs in (old, new)
        )
        self.space, self.point = self.new.problem.space, self.new.start.copy()
        before, after = _quadratic(self.old, self.old.start), _quadratic(self.new, self.point)
        if before is None or after is None:
            raise divergence_error(new.training, new.robot.dynamics)
        self._old, self._new, self._unchanged = before, after, after
        # Two logs of one robot may differ in their channels, and so in their filters' terms.
        self._terms = [self.old.names.index(name) if name in self.old.names else -1 for name in self.new.names]
        self._to_new = np.array([np.arange(len(self.old.start)) == column for column in self._terms], dtype=float)
        self._of_the_robot = [column for column, value in enumerate(unknowns) if value.family != "payload"]
        self._changes_alone = self.point
        self._moved = np.zeros(len(self.old.start))  # how far the values that both logs share are from the asset's

    @property
    def change(self) -> Floats:
        """How each value differs between the logs, where the new one is linearised."""
        return self.point - self.new.start - self._to_new @ self._moved

    @property
    def excess_error(self) -> float:
        """The logarithm of the new log's squared error over the old ones', with the changes fitted so far."""
        return self._new.error - self._old.error

    def refit(self, columns: list[int]) -> None:
        """Linearise the new log where changes in these values explain it best, unless a rollout diverges there."""
        self.point, self._new, self._moved = self.new.start, self._unchanged, 0 * self._moved
        if columns:
            self._descend(columns, [])
        self._changes_alone = self.point
        if columns and self.excess_error > FAR_WORSE:
            # The asset's values may have stood in for each other. A load can show that a gain was never 1.
            self._descend(columns, [column for column in self._of_the_robot if column not in columns])

    def _best_point(self, changed: list[int], shared: list[int]) -> tuple[Floats, float]:
        """For the new log alone, with its cost."""
        # In the space's own order, since a load is added to a link after that link's mass is set.
        point, columns = self.new.start.copy(), sorted([*changed, *shared])
        free = {column: self.space.parameters[column] for column in columns}
        free |= {column: replace(free[column], prior=None) for column in changed}
        part = ParameterSpace(self.space.robot, list(free.values()))
        problem = Problem(part, self.new.problem.objective, self.new.problem.engine)
        point[columns], cost = refine(problem, part.initial, _ITERATIONS * (3 if shared else 1))
        return point, cost

    def cost_with(self, columns: list[int]) -> float:
        """The new log's least cost, with changes in these values and nothing else moved."""
        return self._best_point(columns, [])[1]

    def _descend(self, changed: list[int], shared: list[int]) -> None:
        point = self._best_point(changed, shared)[0]
        found = _quadratic(self.new, point)
        if found and (not shared or found.error < self._new.error - FAR_WORSE):
            self.point, self._new = point, found
            self._moved[shared] = (point - self.new.start)[shared]

    @property
    def cost(self) -> float:
        """The new log's chi-squared, with the changes fitted so far."""
        return self._new.cost

    def changed_robots(self, columns: list[int]) -> Dynamics:
        """A batch of two: the asset with these changes alone, and with the shared values as the new log has them.

        Neither has the specks that stood for loads which were not found.
        """
        space = self.space
        points = np.array([self._changes_alone, self.point])[:, : len(space)]
        for column in set(range(len(space))) - {*self._of_the_robot, *columns}:
            points[:, column] = space.parameters[column].value_in(space.robot.dynamics)
        return space.dynamics(points)

    def without(self, group: list[int], chosen: list[list[int]]) -> float:
        """The new log's cost, to second order, with one group of values put back and the others refitted."""
        gradient, hessian = self._new.gradient, self._new.hessian
        others = [column for other in chosen if other != group for column in other if hessian[column, column] > 0]
        step = np.zeros(len(self.point))
        step[group[0]] = -self.change[group[0]]
        if others:
            step[others] = -inverse(hessian[np.ix_(others, others)]) @ (gradient + hessian @ step)[others]
        return self._new.after(step)

    def _room(self, columns: list[int]) -> tuple[Floats, Floats]:
        """How far the shared values and then the changed ones may move. A change keeps its value within bounds."""
        parameters = [self.space.parameters[column] for column in columns]
        is_bounded = [parameter.family != "payload" or parameter.component == 0 for parameter in parameters]
        lower = np.where(is_bounded, np.minimum(self.new.lower - self.point, 0.0)[columns], -np.inf)
        upper = np.where(is_bounded, np.maximum(self.new.upper - self.point, 0.0)[columns], np.inf)
        unbounded = np.full(len(self._moved), np.inf)
        return np.append(-unbounded, lower), np.append(unbounded, upper)

    def _with_changes(self, columns: list[int]) -> Floats:
        """From the shared values and then the changes, to the new log's values."""
        return np.hstack([self._to_new, np.eye(len(self.point))[:, columns]])

    def _normal_equations(self, columns: list[int]) -> tuple[Floats, Floats]:
        """Half the gradient and Hessian of both logs and the prior, over the shared values and then the changes."""
        shared = len(self._moved)
        to_old, to_new = np.eye(shared, shared + len(columns)), self._with_changes(columns)
        # The place of a speck may move without limit, as a heavier load's would move a little.
        reach = [3e3 if self.space.parameters[column].family == "payload" else 3.0 for column in columns]
        spans = np.append(3 * (self.old.upper - self.old.lower), reach * (self.space.upper - self.space.lower)[columns])
        pull, precision = self.old.prior.normal_equations(self.old.start + self._moved)
        of_old = pull + self._old.gradient + self._old.hessian @ self._moved
        information = to_old.T @ (precision + self._old.hessian) @ to_old + to_new.T @ self._new.hessian @ to_new
        return to_old.T @ of_old + to_new.T @ self._new.gradient, information + np.diag(1 / spans**2)

    def judge(self, groups: list[list[int]]) -> Verdict:
        """If these groups of values, and no others, differ between the logs."""
        columns, shared = [column for group in groups for column in group], len(self.old.start)
        gradient, information = self._normal_equations(columns)
        covariance, step = inverse(information), bounded_step(information, gradient, *self._room(columns))
        shift, spread = step[shared:], covariance[shared:, shared:]
        chances = []
        for group in groups:
            # Where a load sits means nothing unless it has a mass, which comes first.
            places = [columns.index(column) for column in group]
            change = shift[places] + self.change[group] * (np.arange(len(places)) == 0)
            chances.append(chdtrc(len(places), change @ inverse(spread[np.ix_(places, places)]) @ change))
        return Verdict(
            shift, np.sqrt(np.diag(spread)), np.array(chances), float(step @ (2 * gradient + information @ step))
        )
