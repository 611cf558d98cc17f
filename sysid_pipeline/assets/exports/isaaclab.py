"""The identified robot for Isaac Lab 3.0: see `runtimes/isaaclab.py`."""

from pathlib import Path

import numpy as np

from sysid_pipeline.assets.exports import usd
from sysid_pipeline.assets.exports.result import DynamicResult
from sysid_pipeline.assets.exports.trainers import Trainer, write_for_trainer
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing

SUPPORTS = None
KEEPS = ("loops",)


def write(result: DynamicResult, path: Path) -> list[str]:
    """Write the module, and in an archive the model beside it. Returns what Isaac Lab cannot represent."""
    robot = result.robot
    joints, links = ([part.prim.rpartition("/")[2] for part in parts] for parts in (robot.joints, robot.links))
    trainer = Trainer("isaaclab", joints, links, _inertials, path.with_suffix(".usda"))
    lost = (
        usd.write_model(result, trainer.model) if result.destination is None else result.lost(("inertials", "limits"))
    )
    doubled = [joint.name for joint in robot.joints if joint.owner == "newton_actuator"]
    if doubled:
        lost.append(f"the removal of the NewtonActuator of {listing(doubled)}: deactivate it, or it acts beside these")
    if "load_external" in result.actuators.values:
        lost.append("contact and motion as loads in load friction: Isaac Lab's actuator knows only the links' weight")
    if result.feet:
        lost.append("the ground's softness, and its friction's ties to other values: events() draws that on its own")
    return write_for_trainer(result, path, trainer, lost)


def _inertials(dynamics: Dynamics) -> Floats:
    """Mass, centre, and the inertia about it."""
    tensors = dynamics.inertia.reshape(*dynamics.mass.shape, 9)
    return np.concatenate([dynamics.mass[..., None], dynamics.com, tensors], axis=-1)
