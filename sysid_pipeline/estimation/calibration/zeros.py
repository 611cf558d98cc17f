"""A first fit, of the zeros alone, and what it says of the joints' signs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sysid_pipeline.estimation.calibration.fit import CalibrationFit, first_guess, fitted
from sysid_pipeline.estimation.calibration.residual import PoseResidual
from sysid_pipeline.model.tool_poses import ToolPoses
from sysid_pipeline.support.arrays import Mask
from sysid_pipeline.support.changes import rescale
from sysid_pipeline.support.findings import Finding

_WORTH_A_LOOK = 0.002  # share of the reach: with less of an error, no sign that matters is wrong
_CLEARLY_BETTER = 3.0  # times


def zeros_alone(residual: PoseResidual, opened: Mask) -> CalibrationFit:
    """Robustly, with the tip and the setups, as far as they are `opened` (P,)."""
    free = opened & residual.of_kinds("zeros", "tip", "setup")
    return fitted(first_guess(residual), free, residual.is_training, robustly=True)


def reversed_joints(fit: CalibrationFit) -> Iterator[Finding]:
    """Turning a joint over is no placement that a fit should find. `fit` is that of the zeros alone."""
    chain, error = fit.residual.chain, _median_error(fit)
    if error < _WORTH_A_LOOK * chain.reach:
        return
    errors = {}
    for joint in chain.names:
        residual = PoseResidual(chain, [_with_reversed(poses, joint) for poses in fit.residual.recordings])
        errors[joint] = _median_error(zeros_alone(residual, fit.free))
    best = min(errors, key=lambda joint: errors[joint])
    if _CLEARLY_BETTER * errors[best] < error:
        cause = (
            f"{best} seems to be read with the wrong sign: with the zeros fitted, the error is {1000 * error:.3g} mm "
            f"as it is, and {1000 * errors[best]:.3g} mm with it reversed."
        )
        fix = f"Reverse it in each recording's mapping: `position: {{scale: {{{best}: -1}}}}`."
        yield Finding("reversed_joint", "error", cause, fix, changes=(rescale("position", -1.0, best),))


def _median_error(fit: CalibrationFit) -> float:
    return float(np.median(np.linalg.norm(fit.linear.errors[fit.used, :3], axis=1)))


def _with_reversed(poses: ToolPoses, joint: str) -> ToolPoses:
    signs = np.where(np.array(poses.joints) == joint, -1.0, 1.0)
    return replace(poses, position=poses.position * signs, speed=poses.speed * signs)
