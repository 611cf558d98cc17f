"""Write a phase's candidate asset."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.artifacts.recordings import RecordingRecord
from sysid_pipeline.artifacts.solution import CodeRecord
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.layer import write_identified_layer
from sysid_pipeline.campaign.processes import git
from sysid_pipeline.campaign.provenance.record import changed_values, provenance_of, write_sidecar
from sysid_pipeline.campaign.surroundings import found_controller, with_scene
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.engines.joint_roles import joint_roles
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.fitting.logged_gains import with_logged_gains
from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.fitting.scene_families import SCENE_FAMILIES
from sysid_pipeline.identification.models import Model
from sysid_pipeline.support.storage import plain, restricted, sha256


def apply(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/apply."""
    parent = workspace.input_asset(phase)
    asset = workspace.runs / phase / "apply" / ASSET
    solution = workspace.solution(phase)
    robot = with_scene(load_robot(parent), parent)
    settings = workspace.config.phases[phase]
    opened = {
        Parameter.from_json(entry): value
        for entry, value in zip(solution["parameters"], solution["values"])
        if entry["family"] != CURRENT_SCALE
    }
    # An effect's start is not the asset's value, so its components are written together or not at all.
    moved = {(each.family, each.owner) for each in opened if each.name not in solution["held"]}
    fitted = {
        each: value
        for each, value in opened.items()
        if each.name not in solution["held"]
        or (each.family in (*EFFECT_OF, *SCENE_FAMILIES) and (each.family, each.owner) in moved)
    }
    model = Model.of(solution)
    start = replace(robot.dynamics, scene=robot.dynamics.scene | model.scene)
    settled = replace(robot, dynamics=start.with_values(**model.fixed))
    dynamics = ParameterSpace(settled, list(fitted)).dynamics(np.array([list(fitted.values())]))[0]
    training = [chunk for chunk in workspace.chunks() if chunk.role == "train"]
    joints = {
        int(joint)
        for chunk in training
        for joint in joint_roles(robot, chunk.data, workspace.config.robot.controller).simulated
    }
    provenance = provenance_of(parent)
    provenance["phases"].append(
        {
            "name": phase,
            "verdict": "candidate",
            "parent_sha256": sha256(parent),
            "recordings": {
                name: restricted(report, RecordingRecord) for name, report in workspace.recording_reports().items()
            },
            "config": solution["config"]
            | settings.model_dump(mode="json", include={"parameters", "refit", "retry"}, exclude_defaults=True),
            "code": restricted(solution["code"], CodeRecord),
            "git": git(workspace.root, "rev-parse", "HEAD"),  # recorded, but no dependency of any stage
            "seed": settings.solver.seed,
            "engine": solution.get("engine"),
            "timestep": solution.get("timestep"),
            "parameters": [parameter.to_json() for parameter in opened],
            "values": {each.name: value for each, value in fitted.items()},
        }
    )
    if dynamics.scene:
        provenance["phases"][-1]["scene"] = plain(dynamics.scene)
    if disturbances := solution.get("disturbances"):
        provenance["phases"][-1]["disturbances"] = disturbances
    if found := found_controller(parent) | solution.get("controller", {}):
        provenance["phases"][-1]["controller"] = found
    written = with_logged_gains(robot, dynamics, training)
    provenance["changed"] = changed_values(robot, robot.dynamics, written, provenance.get("changed"))
    write_identified_layer(asset, parent, robot, written, sorted(joints), provenance)
    write_sidecar(asset)
