"""What the data can determine, judged at the values from which a solve will start."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.estimation.checks.effort_gain import regress_gain
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.identifiability import assess
from sysid_pipeline.estimation.linear_model import LinearModel
from sysid_pipeline.estimation.linearising import linearise
from sysid_pipeline.estimation.posterior import as_assumed, posterior
from sysid_pipeline.estimation.residuals.layout import Layout
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.estimation.stability import divergence_error, drive_responses
from sysid_pipeline.estimation.terms.parameters import Parameter

_TRIED = 32  # points within the bounds, if the start diverges


def assess_start(dataset: Dataset, parameters: Sequence[Parameter], residuals: ResidualSettings) -> Check:
    """Raises if every rollout within the bounds diverges."""
    problem = dataset.problem(parameters, residuals, dataset.fast_engine())
    start = problem.space.dynamics(problem.initial[None])[0]
    result: Check = {
        "drives": [drive.to_json() for drive in drive_responses(dataset.training[0], start)],
        "effort_gain": regress_gain(dataset.training),
    }
    found = posterior(as_assumed(dataset), parameters, residuals, steps=1)
    if found is None:
        # The phase can still run if anything within its bounds does not diverge.
        spread = np.random.default_rng(0).random((_TRIED, 1)) + 0 * problem.initial
        if not np.isfinite(problem.cost(problem.space.from_unit(np.vstack([spread, 0 * spread[:1]])))).any():
            raise divergence_error(dataset.training, start)
        return result
    if dataset.experiments("validation"):
        held_out = dataset.problem(parameters, residuals, problem.engine, role="validation")
        other = linearise(held_out, Layout(held_out.objective, dataset.magnitudes.moves))
        if other.is_finite:
            result["gradient_agreement"] = _gradient_agreement(parameters, found.linear, other)
    return {**result, **assess(found, solved=False)}


def _gradient_agreement(
    parameters: Sequence[Parameter], training: LinearModel, held_out: LinearModel
) -> dict[str, float]:
    """The cosine between the two gradients, overall and by family. Near 1, what helps one helps the other."""
    (one, information), (other, more) = (linear.normal_equations(linear.errors) for linear in (training, held_out))
    scale = 1 / np.sqrt(np.diag(information + more) + 1e-300)
    families = np.array([parameter.family for parameter in parameters])
    subsets = {"all": families == families} | {str(name): families == name for name in dict.fromkeys(families)}
    cosines = {}
    for name, subset in subsets.items():
        first, second = (gradient[subset] * scale[subset] for gradient in (one, other))
        cosines[name] = float(first @ second / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-300))
    return cosines
