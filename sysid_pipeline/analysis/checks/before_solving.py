"""What the data can determine, judged at the values from which a solve will start."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.analysis.checks.effort_gain import regress_gain
from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.fitting.stability import divergence_error, drive_responses
from sysid_pipeline.identification.identifiability import assess, gradient_agreement
from sysid_pipeline.identification.intervals import LocalFit


def assess_start(bench: ReplayBench, parameters: Sequence[Parameter], residuals: ResidualSettings) -> Check:
    """Raises if every rollout within the bounds diverges."""
    problem = bench.problem(parameters, residuals, bench.fast_engine())
    start = problem.space.dynamics(problem.initial[None])[0]
    result: Check = {
        "drives": [each.to_json() for each in drive_responses(bench.training[0], start)],
        "effort_gain": regress_gain(bench.training),
    }
    fit = LocalFit.at(problem, problem.initial)
    if not np.isfinite(fit.data.hessian).all():
        # The start diverges. The phase can still run if anything within its bounds does not.
        spread = np.random.default_rng(0).random((32, 1)) + 0 * problem.initial
        if not np.isfinite(problem.cost(problem.space.from_unit(np.vstack([spread, 0 * spread[:1]])))).any():
            raise divergence_error(bench.training, start)
        return result
    if bench.experiments("validation"):
        held_out = LocalFit.at(bench.problem(parameters, residuals, problem.engine, role="validation"), problem.initial)
        result["gradient_agreement"] = gradient_agreement(fit, held_out)
    return {**result, **assess(fit, solved=False)}
