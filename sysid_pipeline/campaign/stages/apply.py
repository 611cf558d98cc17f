"""Write a phase's candidate asset."""

from sysid_pipeline.artifacts.provenance import PhaseRecord
from sysid_pipeline.artifacts.recordings import RecordingRecord
from sysid_pipeline.artifacts.solution import CodeRecord, ParameterRecord
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.layer import write_identified_layer
from sysid_pipeline.campaign.processes import git
from sysid_pipeline.campaign.provenance.record import changed_values, provenance_of, write_sidecar
from sysid_pipeline.campaign.surroundings import found_controller, with_scene
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.engines.joint_roles import joint_roles
from sysid_pipeline.estimation.records import opened_values, solved_dynamics, written_values
from sysid_pipeline.estimation.terms.logged_gains import with_logged_gains
from sysid_pipeline.support.storage import plain, restricted, sha256


def apply(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/apply."""
    parent = workspace.input_asset(phase)
    asset = workspace.runs / phase / "apply" / ASSET
    solution = workspace.solution(phase)
    robot = with_scene(load_robot(parent), parent)
    opened, fitted, dynamics = opened_values(solution), written_values(solution), solved_dynamics(robot, solution)
    training = [chunk for chunk in workspace.chunks() if chunk.role == "train"]
    joints = {
        int(joint)
        for chunk in training
        for joint in joint_roles(robot, chunk.data, workspace.controller(parent)).simulated
    }
    provenance = provenance_of(parent)
    values = {parameter.name: value for parameter, value in fitted.items()}
    provenance["phases"].append(
        candidate_record(workspace, phase, [parameter.to_json() for parameter in opened], values)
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


def candidate_record(
    workspace: WorkspaceFiles, phase: str, parameters: list[ParameterRecord], values: dict[str, float]
) -> PhaseRecord:
    """What a candidate's provenance says of the phase that made it."""
    solution, settings = workspace.solution(phase), workspace.config.phases[phase]
    return {
        "name": phase,
        "verdict": "candidate",
        "parent_sha256": sha256(workspace.input_asset(phase)),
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
        "parameters": parameters,
        "values": values,
    }
