"""What stops a calibration before it is fitted, and what its poses were taken to be."""

from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.estimation.calibration.chain import Chain
from sysid_pipeline.estimation.calibration.residual import PoseResidual
from sysid_pipeline.model.couplings import loop_ends
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.tool_poses import ToolPoses
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.findings import Finding

_SAME_POSE = 0.02  # rad or m


def chain_to(robot: Robot, link: str) -> Chain:
    """The joints that a calibration of this link fits."""
    if link not in robot.link_names:
        raise unknown_name("--link", "link", link, robot.link_names)
    names = {robot.joint_names[joint] for joint in robot.joints_above(robot.link_names.index(link))}
    if len(names) < 2:
        raise InputError("--link", f"fewer than two joints move '{link}'", "Name the link that carries the tool.")
    for coupling in robot.couplings:
        if names & set(coupling.joints) and loop_ends(robot, coupling) is not None:
            cause = f"'{link}' is moved through {coupling.description}, which other placements would pull apart"
            raise InputError("--link", cause, "Calibrate a model of the serial chain alone.")
    return Chain(robot, robot.link_names.index(link))


def understood(chain: Chain, recordings: Sequence[ToolPoses]) -> Iterator[str]:
    """A line for the arm, and one for each recording."""
    yield f"The geometry of {len(chain)} joints, from {chain.names[0]} to {chain.robot.link_names[chain.link]}."
    for poses in recordings:
        if poses.point is not None:
            what = f"a tracked {'point' if poses.orientation is None else 'pose'}"
        else:
            what = "touches of one place" if len(poses.tables) == 1 else f"touches of {len(poses.tables)} places"
            what += f", {1000 * poses.spacing:g} mm apart" if poses.spacing else ""
        held_out = f", of which {poses.held_out.sum()} are held out" if poses.held_out.any() else ""
        yield f"{poses.name} ({poses.role}): {what}. It has {len(poses)} poses{held_out}."


def faults(chain: Chain, recordings: Sequence[ToolPoses]) -> Iterator[Finding]:
    """There must be enough poses to fit, and others to prove the fit on."""
    training = [poses for poses in recordings if poses.role == "train"]
    if not training:
        raise InputError("recordings", "none has the role `train`", "Give one that role under conf/recording.")
    residual = PoseResidual(chain, training)
    _, distinct = np.unique(np.round(residual.position[residual.is_training] / _SAME_POSE), axis=0, return_index=True)
    # Twice as many errors as values, since those that are left must also show the noise and any slip.
    needed = int(np.ceil(2 * residual.of_kinds("zeros", "tip", "setup").sum() / residual.size))
    if len(distinct) < needed:
        cause = f"There are {len(distinct)} different training poses, and even the zeros alone need {needed}."
        yield Finding("too_few_poses", "error", cause, "Record more, with every joint at many different angles.")
    yield from _held_out_faults(recordings)


def _held_out_faults(recordings: Sequence[ToolPoses]) -> Iterator[Finding]:
    position = np.concatenate([poses.position for poses in recordings])
    roles = np.concatenate([poses.roles for poses in recordings])
    trained, tested = (set(map(tuple, position[roles == role].round(6))) for role in ("train", "validation"))
    if not tested:
        fix = "Add a validation recording, or give the training tables a `holdout` and at least three rows each."
        yield Finding("no_held_out", "error", "No pose is held out, so the fit cannot be proved.", fix, "recordings")
    elif 2 * len(tested & trained) > len(tested):
        cause = f"{len(tested & trained)} of the {len(tested)} held-out poses are also fitted, so they prove nothing."
        yield Finding("held_out_overlap", "error", cause, "Validate on other poses than those fitted.", "recordings")
