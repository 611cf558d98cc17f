"""Write a phase's candidate asset."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd_layer import write_identified_layer
from sysid_pipeline.campaign.processes import git
from sysid_pipeline.campaign.provenance import provenance_of, write_sidecar
from sysid_pipeline.campaign.workspace import ASSET, Workspace
from sysid_pipeline.engines.participation import participation
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.storage import read_json, sha256

_RECORDED = ("path", "sha256", "files", "mapping", "alignment", "origin", "chunks")


def apply(workspace: Workspace, phase: str) -> None:
    parent = workspace.input_asset(phase)
    asset = workspace.runs / phase / "apply" / ASSET
    solution = read_json(workspace.runs / phase / "solve" / "solution.json")
    robot = load_robot(parent)
    settings = workspace.config.phases[phase]
    opened = {
        Parameter.from_json(entry): value
        for entry, value in zip(solution["parameters"], solution["values"])
        if entry["family"] != CURRENT_SCALE
    }
    fitted = {each: value for each, value in opened.items() if each.name not in solution["held"]}
    dynamics = ParameterSpace(robot, list(fitted)).dynamics(np.array([list(fitted.values())]))[0]
    training = [chunk for chunk in workspace.chunks() if chunk.role == "train"]
    joints = {
        int(joint)
        for chunk in training
        for joint in participation(robot, chunk.data, workspace.config.robot.controller).simulated
    }
    provenance = provenance_of(parent)
    provenance["phases"].append(
        {
            "name": phase,
            "verdict": "candidate",
            "parent_sha256": sha256(parent),
            "recordings": {
                name: {key: report[key] for key in _RECORDED} for name, report in workspace.recording_reports().items()
            },
            "config": solution["config"]
            | settings.model_dump(mode="json", include={"parameters", "refit", "retry"}, exclude_defaults=True),
            "code": {key: solution["code"][key] for key in ("sha256", "versions")},
            "git": git(workspace.root, "rev-parse", "HEAD"),  # recorded, but no dependency of any stage
            "seed": settings.solver.seed,
            "engine": solution.get("engine"),
            "timestep": solution.get("timestep"),
            "parameters": list(opened),
            "values": {each.name: value for each, value in fitted.items()},
        }
    )
    write_identified_layer(
        asset, parent, robot, _with_logged_gains(robot, dynamics, training), sorted(joints), provenance
    )
    write_sidecar(asset)


def _with_logged_gains(robot: Robot, dynamics: Dynamics, training: list[Chunk]) -> Dynamics:
    """The asset's drives reproduce the first training recording, unless another takes its gains from the asset."""
    for name in GAINS:
        gains = getattr(dynamics, name).copy()
        settled = set[str]()
        logs = [chunk.data for chunk in training]
        relied_on = {
            joint
            for data in logs
            for joint, bare in zip(data.joints, data.has("position_command") & ~data.has(name))
            if bare
        }
        for data in (data for data in logs if name in data.channels):
            for joint, value in zip(data.joints, data.channels[name].held_at(data.position.time[:1])[0]):
                if np.isfinite(value) and joint not in settled | relied_on:
                    gains[robot.joint_names.index(joint)] = value
                    settled.add(joint)
        dynamics = replace(dynamics, **{name: gains})
    return dynamics
