"""What a campaign has found of all that a robot's asset does not hold."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.formats import kind_of
from sysid_pipeline.assets.usd.layer import read_provenance
from sysid_pipeline.model.robot import Robot


def with_scene(robot: Robot, asset: Path) -> Robot:
    """The robot, with what the campaign behind its asset found of its mount, its payload and the surface."""
    provenance = read_provenance(asset) if kind_of(asset) == "usd" else None
    scene = provenance["phases"][-1].get("scene", {}) if provenance and provenance["phases"] else {}
    return replace(
        robot, dynamics=replace(robot.dynamics, scene={name: np.array(rows) for name, rows in scene.items()})
    )
