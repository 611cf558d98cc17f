"""What a campaign has found of all that a robot's asset does not hold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.provenance import PhaseRecord
from sysid_pipeline.assets.formats import ReadOptions, kind_of, load_robot
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.supports import SUPPORTS, least_held
from sysid_pipeline.model.touchers import Sphere, touchers_of
from sysid_pipeline.support.arrays import Floats


def _last_phase(asset: Path) -> PhaseRecord | None:
    from sysid_pipeline.assets.usd.layer import read_provenance  # pxr is slow to import

    provenance = read_provenance(asset) if kind_of(asset) == "usd" else None
    return provenance["phases"][-1] if provenance and provenance["phases"] else None


def with_scene(robot: Robot, asset: Path) -> Robot:
    """The robot, with what the campaign behind its asset found of its mount, its payload and the surface."""
    if (phase := _last_phase(asset)) is None:
        return replace(robot, dynamics=replace(robot.dynamics, scene={}))
    scene = {name: np.array(rows) for name, rows in phase.get("scene", {}).items()}
    bases = {chunk.get("base", "fixed") for recording in phase["recordings"].values() for chunk in recording["chunks"]}
    return replace(
        robot, dynamics=replace(robot.dynamics, scene=scene), support=least_held(*(SUPPORTS[base] for base in bases))
    )


def found_controller(asset: Path) -> dict[str, str]:
    """The settings of `robot.controller` that a model search behind this asset found."""
    return phase.get("controller", {}) if (phase := _last_phase(asset)) else {}


def found_disturbances(asset: Path) -> list[Disturbance]:
    """The stretches that the last fit behind this asset left out."""
    return phase.get("disturbances", []) if (phase := _last_phase(asset)) else []


def with_touchers(
    robot: Robot, asset: Path, options: ReadOptions | None = None, spheres: Sequence[Sphere] = ()
) -> Robot:
    """The robot, able to read its asset's collision shapes when something needs them."""
    shaped = replace(options or ReadOptions(), shapes=True)
    return replace(robot, read_touchers=cache(lambda: touchers_of(load_robot(asset, shaped), spheres)))


def fitted_surface(asset: Path, robot: Robot) -> dict[str, Floats]:
    """The surface and tips that the campaign behind an asset found, for another model of the same robot."""
    scene = phase.get("scene", {}) if (phase := _last_phase(asset)) else {}
    found = {"surface": np.array(scene["surface"])} if "surface" in scene else {}
    if "tip" in scene:
        tips = dict(zip(load_robot(asset).link_names, scene["tip"]))
        found["tip"] = np.array([tips.get(name, [0.0] * 3) for name in robot.link_names])
    return found
