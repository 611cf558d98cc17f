"""Whether a calibration is a model of this robot. A closer fit does not excuse a geometry that no such robot has."""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.artifacts.scores import Scores
from sysid_pipeline.estimation.calibration.fit import CalibrationFit
from sysid_pipeline.estimation.calibration.scores import judged
from sysid_pipeline.model.rotations import from_rotation_vector
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_UNEXPLAINED = 0.02  # share of the reach. A hobby arm with a degree of play in every joint leaves about half of it.
_IMPLAUSIBLE = 50.0  # widths of a machining error: 5% of the reach, or 3 degrees
_DISAGREES = 4.0  # standard deviations
_BETTER = 0.9  # share of the source's squared error; a smaller gain on a few held-out poses is chance
_RESCALED = 0.01  # share of every length: ten machining errors, all the same way
_CAUSES = "Check the columns' order, signs and units, that `--link` carries the tool, and that nothing moved."


def spacing_findings(unspaced: CalibrationFit) -> Iterator[Finding]:
    """A wrong distance would scale the whole robot, and no socket's error would show it."""
    errors, slopes = unspaced.residual.spacings(unspaced.values)
    slopes = slopes[:, unspaced.free]
    deviations = np.sqrt(np.diag(slopes @ unspaced.covariance @ slopes.T) + unspaced.spacing_doubt**2)
    spaced = [poses for poses in unspaced.residual.recordings if poses.spacing]
    for poses, error, deviation in zip(spaced, errors, deviations):
        if poses.spacing and abs(error) > _DISAGREES * deviation:
            cause = (
                f"The sockets of {poses.name} are said to be {1000 * poses.spacing:g} mm apart, but the robot finds "
                f"{1000 * (poses.spacing + error):.2f} mm, give or take {2000 * deviation:.2f}."
            )
            fix = "Correct `calibration.spacing`, which is in metres and between the centres, or set it to null."
            yield Finding("spacing_disagrees", "error", cause, fix)


def scale_findings(zeros: CalibrationFit) -> Iterator[Finding]:
    """So would a tracker with a wrong scale. That explains most of what the zeros alone leave, as no machining does."""
    weights = np.sqrt(zeros.weights)[:, None]
    for setup in zeros.residual.setups:
        if setup.point is None or setup.frame is None:
            continue
        stretch = np.zeros_like(zeros.errors)
        turned = setup.point @ from_rotation_vector(zeros.values[setup.frame]).T
        stretch[setup.rows] = (zeros.whitening[setup.rows, :, :3] @ turned[..., None])[..., 0] * weights[setup.rows]
        shared = np.einsum("nd,ndf->f", stretch * weights, zeros.slopes)
        errors = (zeros.errors * weights)[setup.rows]
        pull = (stretch[setup.rows] * errors).sum()
        excess = -pull / ((stretch**2).sum() - shared @ zeros.covariance @ shared)
        if abs(excess) > _RESCALED and -excess * pull > (errors**2).sum() / 2:
            cause = f"The tracker of {setup.poses.name} finds every length {1 / (1 - excess) - 1:+.1%} off the model's."
            fix = "Check its calibration, or give its channel a `scale`. If the robot really is that size, waive this."
            yield Finding("scale_disagrees", "error", cause, fix)


def geometry_findings(fit: CalibrationFit) -> Iterator[Finding]:
    """A zero may be anything, since conventions differ. A link's length or an axis may not."""
    residual = fit.residual
    far = residual.of_kinds("shifts", "tilts") & (np.abs(fit.values) > _IMPLAUSIBLE * residual.widths)
    if far.any():
        changes = listing(
            (
                f"{residual.names[index]} by {fit.values[index]:.3g} {residual.terms[index].unit}"
                for index in np.flatnonzero(far)
            ),
            3,
        )
        cause = f"The fit moves {changes}, which is another robot and no machining error."
        yield Finding("implausible", "error", cause, f"Check that this is the robot's model. {_CAUSES}")


def pose_findings(before: Scores, after: Scores) -> Iterator[Finding]:
    """Of the written asset."""
    old, new = (judged(scores).get("pose_rmse") or 0.0 for scores in (before, after))
    training = after["roles"]["train"]
    worst = max(new, training.get("undisturbed", training).get("pose_rmse") or 0.0)
    if worst > _UNEXPLAINED * after["reach"]:
        cause = f"No geometry explains these poses: the tool is still {1000 * worst:.3g} mm off."
        yield Finding("unexplained", "error", cause, _CAUSES)
    elif (judged(after)["cost"] or 0.0) >= _BETTER * (judged(before)["cost"] or 0.0):
        cause = f"The model is {1000 * old:.3g} mm off on held-out poses as it is, and {1000 * new:.3g} mm calibrated."
        fix = "Keep the model as it is, or record more poses, at several places and with every joint at many angles."
        yield Finding("no_better", "error", cause, fix)
