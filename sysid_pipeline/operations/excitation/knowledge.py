"""What is known of a robot's values now, and what would be known after one more motion."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.draws import normal
from sysid_pipeline.estimation.linear_model import LinearModel, inverse
from sysid_pipeline.estimation.noise import ErrorModel, error_model
from sysid_pipeline.estimation.posterior import Z_95, AugmentedProblem
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.estimation.terms.assumptions import what_settles
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

FIRST_AIMS = ("friction", "viscous", "armature", "delay")  # what a first motion is designed for
# Before any log: a hobby servo's encoder (rad), and an error of twice that which is all misfit.
_USUAL_NOISE, _USUAL_MEAN_SQUARE = 1e-3, 4.0
_ENDLESS = 100.0  # times a motion's information: more than any longer or better motion would give
_SOFTEST_SPAN = 0.3  # rad of error at which the softest servos reach their effort limit
_TIMING = ("clock", "period", "step", "velocity_lag", "effort_lag")


class Knowledge:
    """The posterior over these parameters, of which the first `fitted` are sought and the rest assumed.

    Unless `logged`, the dataset has only a planned motion, and the posterior is the prior.
    """

    def __init__(self, dataset: Dataset, parameters: Sequence[Parameter], fitted: int, *, logged: bool) -> None:
        self.dataset, self.parameters, self.fitted, self.logged = dataset, parameters, fitted, logged
        self.noise = dataset.noise if logged else {"position": np.full(len(dataset.robot.joints), _USUAL_NOISE)}
        excerpts = dataset.excerpts(dataset.affordable_seconds, abrupt=True)
        self._old = old = AugmentedProblem(excerpts, parameters, ResidualSettings(), self.noise)
        self.space, self.names = old.problem.space, old.names
        self._seconds = sum(chunk.duration for chunk in excerpts.chunks) * logged
        columns, size = len(old.layout.columns), len(old.start)
        linear = LinearModel(old.layout, old.start, np.zeros(0), np.zeros((size, 0)), old.prior, old.lower, old.upper)
        self._errors = error_model(np.full(columns, _USUAL_MEAN_SQUARE), np.zeros(columns), 1.0)
        self._information, self._precision = np.zeros((size, size)), linear.precision()
        if logged and (linear := old.linearised(old.start)).is_finite:
            self._errors = linear.settled()[1]
            self._information = linear.normal_equations(self._errors)[1]

    def hessian_of(self, chunk: Chunk, *, roughly: bool = False) -> Floats:
        """A planned motion's information, if it leaves the errors that the logs do. `roughly` omits the timing."""
        known = dict.fromkeys(_TIMING, 0.0) if roughly else {}
        planned = replace(self.dataset, chunks=[chunk], uncertainty=self.dataset.uncertainty.model_copy(update=known))
        new = AugmentedProblem(planned, self.parameters, ResidualSettings(), self.noise, self._old.secant)
        linear, old_columns = new.linearised(new.start), self._old.layout.columns
        places = [old_columns.index(column) if column in old_columns else 0 for column in new.layout.columns]
        with np.errstate(over="ignore", invalid="ignore"):
            information = linear.normal_equations(ErrorModel(*(part[places] for part in self._errors)))[1]
        return np.nan_to_num(information, posinf=0.0, neginf=0.0)

    def covariance(self, hessian: Floats | None = None, seconds: float = 0.0, times: float = 1.0) -> Floats:
        """After `seconds` of a motion with this information are added to the logs, or with none, now."""
        if hessian is None:
            return inverse(self._information + self._precision)
        shared, total = slice(len(hessian)), self._seconds + seconds
        mean = (self._seconds * self._information[shared, shared] + seconds * hessian) / total
        # More samples shrink the part of an error that is noise, and leave the misfit.
        errors, kept = self._errors, self._seconds / min(total, self.dataset.affordable_seconds) if self.logged else 1.0
        sharper = np.median(errors.variance / (kept * errors.from_noise + errors.from_misfit))
        return inverse(times * sharper * mean + self._precision[shared, shared])

    def widths(self, covariance: Floats) -> Floats:
        """(P,) the 95% half-widths, over the values."""
        sizes = np.maximum(np.abs(self.space.initial), self.space.typical)
        if not self.logged:  # a model's zero says nothing of a value's size, and its prior does
            sizes = np.where(self.space.initial, sizes, np.maximum(sizes, self.space.prior.width))
        return Z_95 * np.sqrt(np.diag(covariance))[: len(sizes)] / sizes

    def floors(self, hessian: Floats, seconds: float) -> tuple[Floats, list[str]]:
        """(P,) the widths that no amount of such motion would narrow, and for each, what would."""
        covariance = self.covariance(hessian, seconds, _ENDLESS)
        shares = np.abs(covariance) / np.sqrt(np.diag(covariance))
        shares[:, : self.fitted] = 0.0
        owed = np.argmax(shares, axis=1)
        cures = [what_settles(each.family, self.names[other]) for each, other in zip(self.space.parameters, owed)]
        return self.widths(covariance), cures

    def draws(self, count: int, random: np.random.Generator) -> Dynamics:
        """A batch of robots that this one could be. The first is the model itself."""
        space, size = self.space, len(self.space)
        is_size = space.prior.is_relative | [parameter.family == "armature" for parameter in space.parameters]
        least = np.where(is_size, np.maximum(space.initial / 3, space.lower), space.lower)
        drawn = np.clip(space.initial + normal(self.covariance()[:size, :size], count, random), least, space.upper)
        drawn[0] = space.initial
        batch = space.dynamics(drawn)
        return self.softened(batch, np.append(np.zeros(count - 2), [0.5, 1.0]))

    def softened(self, batch: Dynamics, shares: Floats) -> Dynamics:
        """Each robot's gains are taken its share (B,) of the way to the softest servo's, unless logs have shown them.

        A model's gains are often far stiffer than its robot's.
        """
        if self.logged:
            return batch
        softest = np.nan_to_num(batch.effort_limit, posinf=1e12) / _SOFTEST_SPAN
        factors = np.minimum(softest / np.maximum(batch.stiffness, 1e-12), 1.0) ** shares[:, None]
        return replace(batch, stiffness=batch.stiffness * factors, damping=batch.damping * np.sqrt(factors))
