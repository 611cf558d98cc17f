"""Errors that would replay these logs just as well, so that no fit to them can rule them out. The run names them."""

from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.rigid_body import gravity_effort
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_POSES = 30  # at which gravity is sampled
_WEIGHTLESS = 0.002  # share of the most that its limb's weight can load any joint


def blind_spots(dataset: Dataset, fitted: Sequence[Parameter]) -> Iterator[Finding]:
    """For a dataset on the fitted asset. On the ground, the floor's height is given and every leg bears weight."""
    if not dataset.magnitudes.support.moves_base:
        yield from _weightless_joints(dataset)
        yield from _guessed_contact_points(dataset, fitted)


def _weightless_joints(dataset: Dataset) -> Iterator[Finding]:
    """Inertia and friction look the same both ways. Only weight, or a neighbour's motion, shows a joint's sign."""
    robot, sizes = dataset.robot, dataset.magnitudes
    poses = np.random.default_rng(0).uniform(sizes.lowest, sizes.highest, (_POSES, len(robot.joints)))
    weight = np.abs(gravity_effort(robot, robot.dynamics, poses)).max(axis=0)
    weightless = sizes.moves & (weight < _WEIGHTLESS * sizes.limb_weight)
    if weightless.any():
        names = listing(np.array(robot.joint_names)[weightless], 4)
        cause = (
            f"Gravity hardly loads {names}, so a reversed sign or a wrong gear ratio there may not show in the logs."
        )
        fix = "Check that the report's playback turns the same way, and as far, as the robot did."
        yield Finding("weightless_joints", "note", cause, fix)


def _guessed_contact_points(dataset: Dataset, fitted: Sequence[Parameter]) -> Iterator[Finding]:
    """A longer tool on a lower table moves the joints in nearly the same way."""
    robot = dataset.robot
    links = [robot.link_names[toucher.link] for toucher in robot.touching if toucher.movable]
    if links and any(parameter.family == "surface" for parameter in fitted):
        cause = (
            f"The model has no collision shape at the end of {listing(links, 4)}, so the point that touches is a "
            "guess. The surface's height is only as right as that."
        )
        yield Finding("guessed_contact_point", "warning", cause, "State the point in robot.spheres.")
