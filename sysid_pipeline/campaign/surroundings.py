"""What a campaign has found of all that a robot's asset does not hold."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.provenance import PhaseRecord
from sysid_pipeline.assets.formats import kind_of
from sysid_pipeline.assets.usd.layer import read_provenance
from sysid_pipeline.model.robot import Robot


def _last_phase(asset: Path) -> PhaseRecord | None:
    provenance = read_provenance(asset) if kind_of(asset) == "usd" else None
    return provenance["phases"][-1] if provenance and provenance["phases"] else None


def with_scene(robot: Robot, asset: Path) -> Robot:
    """The robot, with what the campaign behind its asset found of its mount, its payload and the surface."""
    scene = phase.get("scene", {}) if (phase := _last_phase(asset)) else {}
    return replace(
        robot, dynamics=replace(robot.dynamics, scene={name: np.array(rows) for name, rows in scene.items()})
    )


def found_controller(asset: Path) -> dict[str, str]:
    """The settings of `robot.controller` that a model search behind this asset found."""
    return phase.get("controller", {}) if (phase := _last_phase(asset)) else {}


def found_disturbances(asset: Path) -> list[Disturbance]:
    """The stretches that the last fit behind this asset left out."""
    return phase.get("disturbances", []) if (phase := _last_phase(asset)) else []
