"""The identified robot for mjlab 1.6: see `runtimes/mjlab.py`."""

from pathlib import Path

import numpy as np

from sysid_pipeline.assets.exports import mjcf
from sysid_pipeline.assets.exports.result import DynamicResult
from sysid_pipeline.assets.exports.trainers import Trainer, write_for_trainer
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import principal
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing

SUPPORTS = None
KEEPS = ("loops",)


def write(result: DynamicResult, path: Path) -> list[str]:
    """Write the module, and in an archive the model beside it. Returns what mjlab cannot represent."""
    # mjlab takes whatever comes before a slash for the name of an entity.
    joints, links = (
        [name.rpartition("/")[2] for name in names] for names in (result.robot.joint_names, result.robot.link_names)
    )
    trainer, lost = Trainer("mjlab", joints, links, _inertials, path.with_suffix(".xml")), []
    if result.destination is None:
        lost += mjcf.write_model(result, trainer.model)
    elif result.feet:
        lost.append("the softness of the feet's contact with the ground, which the archive's model holds")
    balls = [link.name for link in result.robot.links if link.ball]
    if balls:
        lost.append(f"resets of the ball joints of {listing(balls)}: mjlab's own calls write one number for each joint")
    if any(joint.motor for joint in result.original.joints):
        lost.append("the model's tendons: their friction is in this actuator, so take it off them")
    return write_for_trainer(result, path, trainer, lost)


def _inertials(dynamics: Dynamics) -> Floats:
    """Mass, centre, principal moments and their axes."""
    return np.concatenate([dynamics.mass[..., None], dynamics.com, *principal(dynamics.inertia)], axis=-1)
