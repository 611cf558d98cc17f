"""The most probable values of a calibration, together with the sizes of its noise and of its priors.

A pose's errors have three sources: the socket or tracker, the joints' readings, and the tracker's orientation. Each
one's variance, and each kind of value's width, is that under which the poses are most likely.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from sysid_pipeline.estimation.calibration.residual import Linearised, PoseResidual
from sysid_pipeline.estimation.linear_model import inverse
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.prior import Prior
from sysid_pipeline.support.arrays import Floats, Mask

_CALIPER = 1e-4  # m, to which a distance between sockets is measured or printed
_MOST_STEPS = 60
_LONGEST_STEP = 0.3  # rad, or share of the reach
_SETTLED = 0.05  # standard deviations in a step, and the share by which a width or a noise changes
_LEAST_NOISE = 1e-6  # rad, or share of the reach: below what any instrument reads
_STATED_WIDTH_COUNTS = 2.0  # as much as so many values of that size would
_HEAVY_TAILS = 4.0  # degrees of freedom of the errors, while slipped poses are still among them


@dataclass(frozen=True, eq=False)
class CalibrationFit:
    """For N poses with D errors each, and P values."""

    residual: PoseResidual
    values: Floats  # (P,)
    free: Mask  # (P,) the others stay as they are
    weights: Floats  # (N,) 0 for a pose that takes no part
    widths: Floats  # (P,) of the priors
    variances: Floats  # (3,) of the point in m^2, the joints in rad^2, and the orientation in rad^2
    spaced: bool = False  # the known distances between sockets take part
    steps: int = 0
    converged: bool = False

    @property
    def used(self) -> Mask:
        """(N,) the poses that take part."""
        return self.weights > 0

    @cached_property
    def linear(self) -> Linearised:
        """About the values."""
        return self.residual.linearised(self.values)

    def noise_shapes(self, by_joint: Floats, is_measured: Mask) -> Floats:
        """(3, N, D, D) the covariance that each of `variances` adds, for slopes (N, D, n) and rows (N, D)."""
        chain, size = self.residual.chain, is_measured.shape[1]
        levers = by_joint * np.where(chain.slides[:, -1], chain.reach, 1.0)
        is_point = np.arange(size) < 3
        point, orientation = ((is_measured & rows)[..., None] * np.eye(size) for rows in (is_point, ~is_point))
        return np.stack([point, levers @ np.swapaxes(levers, 1, 2), orientation])

    @cached_property
    def shapes(self) -> Floats:
        """The same for the poses at hand."""
        return self.noise_shapes(self.linear.by_joint, self.residual.is_measured)

    def whitening_for(self, shapes: Floats, is_measured: Mask) -> Floats:
        """(N, D, D) what makes each pose's errors independent and of size one."""
        noise = np.einsum("k,knij->nij", self.variances, shapes)
        return np.linalg.inv(np.linalg.cholesky(noise + ~is_measured[..., None] * np.eye(is_measured.shape[1])))

    @cached_property
    def whitening(self) -> Floats:
        """(N, D, D) for the poses at hand."""
        return self.whitening_for(self.shapes, self.residual.is_measured)

    @cached_property
    def errors(self) -> Floats:
        """(N, D) whitened."""
        return (self.whitening @ self.linear.errors[..., None])[..., 0]

    @cached_property
    def slopes(self) -> Floats:
        """(N, D, F) whitened, for the free values."""
        return self.whitening @ self.linear.slopes[..., self.free]

    def from_poses(self, weights: Floats) -> tuple[Floats, Floats]:
        """Half of chi-squared's gradient (F,) and Hessian (F, F), from poses with these weights (N,)."""
        used = weights > 0
        root = np.sqrt(weights[used])[:, None]
        slopes = (self.slopes[used] * root[..., None]).reshape(-1, self.slopes.shape[-1])
        return (self.errors[used] * root).ravel() @ slopes, slopes.T @ slopes

    @cached_property
    def spacing_doubt(self) -> float:
        """In m. What the model lacks may shift all of a socket's poses alike, so each may be off as far as one pose."""
        variance = np.einsum("k,knii->n", self.variances, self.shapes[..., :3, :3]).mean() / 3
        return float(np.sqrt(_CALIPER**2 + 2 * variance))

    @cached_property
    def from_spacings(self) -> tuple[Floats, Floats]:
        """The same, from the known distances."""
        errors, slopes = self.residual.spacings(self.values)
        slopes = self.spaced * slopes[:, self.free] / self.spacing_doubt
        return errors / self.spacing_doubt @ slopes, slopes.T @ slopes

    @cached_property
    def from_prior(self) -> tuple[Floats, Floats]:
        """The same, from the prior."""
        widths = self.widths[self.free]
        pull, precision = _unit_prior(len(widths)).normal_equations(self.values[self.free] / widths)
        return pull / widths, precision / np.outer(widths, widths)

    @cached_property
    def normal_equations(self) -> tuple[Floats, Floats]:
        """The same, from all three."""
        gradients, hessians = zip(self.from_poses(self.weights), self.from_spacings, self.from_prior)
        return np.sum(gradients, axis=0), np.sum(hessians, axis=0)

    @cached_property
    def covariance(self) -> Floats:
        """(F, F)."""
        return inverse(self.normal_equations[1])

    @cached_property
    def from_data(self) -> Floats:
        """(F,) the share of each value that the poses set, and not its prior."""
        return np.clip(1 - np.diag(self.covariance) * np.diag(self.from_prior[1]), 0.0, 1.0)


@cache
def _unit_prior(count: int) -> Prior:
    """Every fit's heavy-tailed prior, for values that are measured in their widths."""
    return Prior([Parameter("", "", (), 0, prior=1.0)] * count, np.zeros(count))


def first_guess(residual: PoseResidual) -> CalibrationFit:
    """The model as it is, with noise as large as the errors that it leaves."""
    errors, reach = residual.linearised(residual.start).errors, residual.chain.reach
    point = max(float(np.mean(errors[:, :3] ** 2)), (_LEAST_NOISE * reach) ** 2)
    variances = np.array([point, point / reach**2, point / reach**2])
    everything = np.ones(len(residual.terms), dtype=bool)
    # A tip may be anywhere, and a zero may be another convention's, until the poses say otherwise.
    widths = np.where(residual.of_kinds("tip", "zeros"), residual.sizes, residual.widths)
    return CalibrationFit(residual, residual.start, everything, np.ones(len(errors)), widths, variances)


def fitted(start: CalibrationFit, free: Mask, used: Mask, *, robustly: bool = False) -> CalibrationFit:
    """With the `free` values (P,) on the `used` poses (N,), and the others at zero. `robustly` discounts far poses."""
    fit = replace(start, values=start.values * free, free=free, weights=used.astype(float))
    for _ in range(_MOST_STEPS):
        fit = _stepped(fit, used, robustly=robustly)
        if fit.converged:
            break
    return fit


def _stepped(fit: CalibrationFit, used: Mask, *, robustly: bool) -> CalibrationFit:
    """One step of Gauss and Newton, and the widths, noise and weights that go with its end."""
    step = -fit.covariance @ fit.normal_equations[0]
    left = fit.errors + fit.slopes @ step
    values = fit.values.copy()
    values[fit.free] += _shortened(step, fit.residual, fit.free)
    # The prior has let go of a value that is far out, so that one does not widen the others'.
    held = np.diag(fit.from_prior[1]) * fit.widths[fit.free] ** 2
    widths, variances = likeliest_widths(fit, values, held), _variances(fit, left)
    weights = used.astype(float)
    if robustly:
        weights *= (_HEAVY_TAILS + fit.residual.is_measured.sum(axis=1)) / (_HEAVY_TAILS + (left**2).sum(axis=1))
    changes = [
        *(step / np.sqrt(np.diag(fit.covariance))),
        *np.log(widths / fit.widths),
        *_noise_changes(fit, variances),
    ]
    converged = bool(np.abs(changes).max() < _SETTLED)
    return replace(
        fit,
        values=values,
        widths=widths,
        variances=variances,
        weights=weights,
        steps=fit.steps + 1,
        converged=converged,
    )


def _shortened(step: Floats, residual: PoseResidual, free: Mask) -> Floats:
    """A step (F,), or as much of it as first order can be trusted for."""
    lengths = residual.sizes[free]
    return step / max(float(np.abs(step / lengths).max(initial=0.0)) / _LONGEST_STEP, 1.0)


def _noise_changes(fit: CalibrationFit, variances: Floats) -> Floats:
    """(D,) by what share the variance of each of a pose's errors changes."""
    sizes = np.einsum("knii->ki", fit.shapes)
    return np.log(variances @ sizes / (fit.variances @ sizes))


def likeliest_widths(fit: CalibrationFit, values: Floats, weights: Floats | float = 1.0) -> Floats:
    """(P,) each kind's RMS, over as many of its values as the poses determine (MacKay, 1992). `weights` is (F,)."""
    widths, squares = fit.widths.copy(), weights * (values / fit.residual.widths)[fit.free] ** 2
    for members in fit.residual.sharing_a_width & fit.free:
        among = members[fit.free]
        count = fit.from_data[among].sum() + _STATED_WIDTH_COUNTS
        widths[members] = fit.residual.widths[members] * np.sqrt((squares[among].sum() + _STATED_WIDTH_COUNTS) / count)
    return widths


def _variances(fit: CalibrationFit, left: Floats) -> Floats:
    """(3,) each times what it leaves in the whitened errors (N, D), over what it would leave after such a fit."""
    shapes = fit.whitening @ fit.shapes @ np.swapaxes(fit.whitening, 1, 2)
    absorbed = fit.slopes @ fit.covariance @ np.swapaxes(fit.slopes, 1, 2) * fit.weights[:, None, None]
    seen = np.einsum("n,ni,knij,nj->k", fit.weights, left, shapes, left)
    expected = np.einsum("n,knij,nij->k", fit.used, shapes, np.eye(left.shape[1]) - absorbed)
    factors = np.divide(seen, expected, out=np.ones(3), where=expected > 0)
    return np.maximum(fit.variances * factors, _LEAST_NOISE**2 * np.array([fit.residual.chain.reach**2, 1.0, 1.0]))
