"""What is believed of a vector of values before any log: Student's t about each one's centre.

    -2 log p = sum over blocks of (3 + d) log(1 + |z|^2 / (3 + d))

z is a distance from the centre over the prior's width, taken between logarithms for a size such as a mass. A block is
one value, or the d values of one link. Near its centre this is a normal prior of that width. Far out it lets go, since
models are often grossly wrong in one place, and that one value must not drag the others with it. What the user has
measured, such as the robot's weight, keeps a normal prior.

Values that are `alike`, such as the frictions of like motors, have one z for their mean and one for each one's
deviation from it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.support.arrays import Floats

FAR_OUT = 5.0  # widths; the prior puts about one value in fifty beyond
_DEGREES_OF_FREEDOM = 3.0
_AS_GOOD_AS_NORMAL = 1e9  # degrees of freedom
_ONE_BLOCK_FOR_A_LINK = ("com", "inertia")


class Prior:
    """Over P parameters. One with no `centre` has its entry of `source` (P,), and one with no width is left free."""

    def __init__(self, parameters: Sequence[Parameter], source: Floats) -> None:
        self.centre = np.array(
            [stated if value.centre is None else value.centre for value, stated in zip(parameters, source)]
        )
        self.width = np.array([value.prior or np.inf for value in parameters])
        self._offset = np.array([value.typical for value in parameters])  # keeps a logarithm finite at zero
        self._is_size = np.array([value.logarithmic for value in parameters], dtype=bool)
        self.is_relative = self._is_size & ~np.array([value.linear_prior for value in parameters], dtype=bool)
        self._arrange(parameters)

    def _arrange(self, parameters: Sequence[Parameter]) -> None:
        """Build the matrices that give z from `distances` and from `_likeness`, and number each row's block."""
        groups: dict[object, list[int]] = defaultdict(list)
        for index, value in enumerate(parameters):
            if value.prior is not None:
                groups[(value.family, value.component, value.alike) if value.alike else index].append(index)
        count = len(groups) + sum(len(members) for members in groups.values() if len(members) > 1)
        self._means, self._deviations = np.zeros((2, count, len(parameters)))
        self._group_offset = self._offset.copy()
        labels: list[object] = []
        for members in groups.values():
            first = parameters[members[0]]
            self._means[len(labels), members] = 1 / len(members)
            labels.append((first.family, first.members) if first.family in _ONE_BLOCK_FOR_A_LINK else len(labels))
            if len(members) == 1:
                continue
            self._group_offset[members] = self._offset[members].mean()
            size = 1.0 if first.logarithmic else abs(self.centre[members].mean()) + first.typical
            for member in members:
                deviation = (np.array(members) == member) - 1 / len(members)
                self._deviations[len(labels), members] = deviation / (size * (first.alike_width or np.inf))
                labels.append(len(labels))
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        self._blocks = np.eye(len(numbers))[[numbers[label] for label in labels]].reshape(count, len(numbers))
        measured = np.array([value.measured for value in parameters], dtype=float) @ self._means.T @ self._blocks
        self._tails = np.where(measured > 0, _AS_GOOD_AS_NORMAL, _DEGREES_OF_FREEDOM + self._blocks.sum(axis=0))

    def distances(self, values: Floats) -> Floats:
        """(..., P) how far each value lies from its own centre, in widths."""
        moved, centre = (_logarithms(point, self._offset, self.is_relative) for point in (values, self.centre))
        return (moved - centre) / self.width

    def shrunk(self, values: Floats, factor: float) -> Floats:
        """(P,) the values whose logarithms are less by that of `factor`."""
        return (values + self._offset) / factor - self._offset

    def _likeness(self, values: Floats) -> Floats:
        return _logarithms(values, self._group_offset, self._is_size)

    def errors(self, values: Floats) -> Floats:
        """(..., Z) every z, for values (..., P)."""
        return self.distances(values) @ self._means.T + self._likeness(values) @ self._deviations.T

    def penalty(self, values: Floats, furthest: float = np.inf) -> Floats:
        """(...) -2 log p, which is 0 at the centre and is counted as chi-squared is. |z| counts up to `furthest`."""
        squares = np.minimum(self.errors(values) ** 2 @ self._blocks, furthest**2)
        return np.log1p(squares / self._tails) @ self._tails

    def normal_equations(self, values: Floats) -> tuple[Floats, Floats]:
        """Half the penalty's gradient (P,), and the precision (P, P) of the normal prior that has the same gradient."""
        errors = self.errors(values)
        slopes = self._means * _log_slopes(values, self._offset, self.is_relative) / self.width
        slopes += self._deviations * _log_slopes(values, self._group_offset, self._is_size)
        weights = self._blocks @ (1 / (1 + errors**2 @ self._blocks / self._tails))
        return (weights * errors) @ slopes, slopes.T @ (weights[:, None] * slopes)


def _logarithms(values: Floats, offset: Floats, chosen: np.ndarray) -> Floats:
    return np.where(chosen, np.log(np.maximum(values + offset, 1e-300)), values)


def _log_slopes(values: Floats, offset: Floats, chosen: np.ndarray) -> Floats:
    return 1 / np.where(chosen, np.maximum(values + offset, 1e-100), 1.0)
