"""Judge a fit joint by joint, and refuse values that no such robot has."""

from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.engines.base import Engine
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.identification import policy
from sysid_pipeline.identification.explained import JointErrors, joint_errors
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Mask
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_ZERO_DOUBT = 0.05  # rad, of an encoder's zero


def moving_joints(bench: ReplayBench, errors: JointErrors) -> Mask:
    """(J,) those that move enough, in the chunks behind `errors`, for a replay of them to prove anything."""
    noise = np.nan_to_num(bench.noise["position"])
    travel = np.where(bench.magnitudes.moves, bench.magnitudes.highest - bench.magnitudes.lowest, np.inf)
    return np.nan_to_num(errors.still) > np.maximum(2 * policy.NEAR_NOISE * noise, 0.01 * travel)


def unexplained_joints(
    bench: ReplayBench,
    experiments: Sequence[Experiment],
    engine: Engine,
    fitted: Dynamics,
    source: Dynamics | None = None,
) -> tuple[Mask, JointErrors]:
    """(J,) the moving joints that are replayed no better than by holding them still, or worse than by the `source`."""
    errors = joint_errors(experiments, engine, fitted)
    failed = errors.model > policy.NO_BETTER_THAN_STILL * errors.still
    if source is not None:
        slack = np.nanmedian(errors.model) + policy.NEAR_NOISE * np.nan_to_num(bench.noise["position"])
        failed |= errors.model > policy.WORSE_THAN_SOURCE * joint_errors(experiments, engine, source).model + slack
    return failed & moving_joints(bench, errors), errors


def _is_far(parameter: Parameter, value: float, stated: float, source: Dynamics, uncertainty: Uncertainty) -> bool:
    if parameter.family == "friction":
        limit = source.effort_limit[parameter.members[0]] or np.inf
        return bool(value > max(policy.MOST_FRICTION * limit, stated))
    doubts = {"com": max(uncertainty.com, Uncertainty().com, parameter.typical / 8), "encoder_bias": _ZERO_DOUBT}
    return abs(value - stated) > policy.IMPLAUSIBLE * doubts.get(parameter.family, np.inf)


def implausible(
    parameters: Sequence[Parameter], fitted: Dynamics, source: Dynamics, uncertainty: Uncertainty
) -> Iterator[Finding]:
    """A value far outside its prior is evidence of a wrong set-up, however well it fits."""
    far: dict[str, list[str]] = {}
    for each in parameters:
        value, stated = each.value_in(fitted), each.value_in(source)
        if _is_far(each, value, stated, source, uncertainty):
            shown = value - stated if each.family == "com" else value
            far.setdefault(each.family, []).append(f"{each.key} ({shown:.2g})")
    explanations = {
        "friction": (
            "The fit needs friction near the motor's own limit on {}, so something outside holds those joints.",
            "If the robot stands, map its IMU and set robot.base=free. If it touches something, exclude that time.",
        ),
        "com": (
            "The best fit would move centres of mass further than a model is ever off, in m: {}. So a load is "
            "missing from it.",
            "Add any tool or load to the model, and check robot.base and robot.base_rpy. If the model is that rough, "
            "raise robot.uncertainty.com.",
        ),
        "encoder_bias": (
            "The best fit would need encoder offsets, in rad, of {}, and still leaves more than noise. So they stand "
            "in for something else.",
            "If the log counts from other zeros than the model, give `offset` in the mapping. Otherwise add any tool "
            "or load to the model.",
        ),
    }
    for family, names in far.items():
        yield Finding(
            "implausible", "error", explanations[family][0].format(listing(names, 4)), explanations[family][1]
        )
