"""Disturbances that keep occurring at one height, below which the robot never goes, are a table or a floor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.reach import glances, measured_poses, movers
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.outliers.events import Event
from sysid_pipeline.model.rigid_body import link_poses, robot_size
from sysid_pipeline.model.scene import LEVEL_GROUND, upright
from sysid_pipeline.model.touchers import NEAR, can_touch, clearances
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding

_FEWEST_CONTACTS = 2
_FRICTION = 0.5  # to start from
_LOWEST = 1.0  # percent of the time


class Contacts(NamedTuple):
    """`height` is in metres above the world's origin."""

    height: float
    events: list[Event]


def level_scene(height: float) -> dict[str, Floats]:
    """A level surface, as `Dynamics.scene` holds it."""
    return {"surface": np.array([[height, 0.0, 0.0, _FRICTION, *LEVEL_GROUND[4:]]])}


def _heights(experiment: Experiment, at: Floats) -> Floats:
    """(T, K) m, of each part that could come down on something. A base's own shapes stay at one height."""
    robot = experiment.robot
    touchers = movers(experiment, can_touch(robot))
    position = measured_poses(experiment, at) - robot.dynamics.encoder_bias
    return clearances(robot, touchers, replace(robot.dynamics, scene={}), position)


def _lowest(experiment: Experiment, at: Floats) -> Floats:
    """(T,) m, inf if nothing can touch."""
    travel = np.ptp(_heights(experiment, glances(experiment)), axis=0)
    return _heights(experiment, at)[:, travel > travel.max(initial=0) / 10].min(axis=1, initial=np.inf)


def contacts_among(events: Sequence[Event]) -> Contacts | None:
    """The largest group at one height, if there is one."""
    if len(events) < _FEWEST_CONTACTS or events[0].experiment.robot.support.is_level:
        return None
    near = NEAR * robot_size(events[0].experiment.robot)
    floors = {each: _lowest(each, glances(each)).min() for each in {event.experiment for event in events}}
    heights = {each: float(np.median(_lowest(each.experiment, each.pressed))) for each in events}
    low = {each: height for each, height in heights.items() if height < floors[each.experiment] + near}
    groups = ([each for each in low if abs(low[each] - height) < near] for height in low.values())
    group = max(groups, key=len, default=[])
    return Contacts(float(np.median([low[each] for each in group])), group) if len(group) >= _FEWEST_CONTACTS else None


def downwards(contacts: Contacts) -> Floats:
    """(L, 3) the mean direction of the surface from each link, in its own frame, while the robot presses on it."""
    robot = contacts.events[0].experiment.robot
    poses = [link_poses(robot, measured_poses(each.experiment, each.pressed)) for each in contacts.events]
    down = np.mean([(-upright(robot.gravity)[:, 2] @ each[..., :3, :3]).mean(axis=0) for each in poses], axis=0)
    return down / np.maximum(np.linalg.norm(down, axis=1, keepdims=True), 1e-9)


def starting_scene(dataset: Dataset) -> dict[str, Floats]:
    """For a phase that is told to fit a surface, if there is none yet: one as low as the training motion goes."""
    if dataset.robot.touching:
        return {}
    height = float(np.percentile(np.concatenate([_lowest(each, glances(each)) for each in dataset.training]), _LOWEST))
    if not np.isfinite(height):
        raise InputError("surface", "no part of the robot that moves can touch one", "List some in robot.spheres.")
    return level_scene(height)


def surface_findings(events: Sequence[Event], searched: bool) -> Iterator[Finding]:
    """For contacts that no fitted surface explains. `searched` says that the model search has run."""
    if (contacts := contacts_among(events)) is None:
        return
    names = listing(dict.fromkeys(each.recording for each in contacts.events), 4)
    cause = (
        f"{len(contacts.events)} disturbances in {names} occur at a height of about {contacts.height:.3f} m, "
        "as if the robot met a table there."
    )
    if sum(each.experiment.chunk.role == "train" for each in contacts.events) < _FEWEST_CONTACTS:
        fix = "To fit that surface, add a log that presses on it at several places with `sysid add --train`."
    elif searched:
        fix = "No plane explained them. If the model lacks the part that touches, name it in robot.spheres."
    else:
        fix = "To fit that surface and use those stretches, identify `surface` too, or use the recipe `auto`."
    yield Finding("surface_contact", "warning", cause, fix)
