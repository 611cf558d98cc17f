"""A workspace's last phase as an Isaac Sim RunSpec, with its first training log as a CSV beside it."""

import json
import os
from dataclasses import replace
from pathlib import Path

from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of, provenance_text
from sysid_pipeline.campaign.runspec import names
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.storage import plain, sha256, write_text
from sysid_pipeline.telemetry.canonical import write_canonical
from sysid_pipeline.telemetry.isaac_maps import column_map


def export_runspec(workspace: WorkspaceFiles, output: Path) -> list[str]:
    """The RunSpec starts from the final asset, so that Isaac Sim refines what was accepted here.

    Returns what it lacks.
    """
    config = workspace.config
    reports = workspace.recording_reports()
    robot = workspace.robot(workspace.asset)
    name = next(name for name, report in reports.items() if any(chunk["role"] == "train" for chunk in report["chunks"]))
    recording = Recording.load(workspace.runs / "ingest" / name / "recording.npz")
    provenance = provenance_of(workspace.asset)
    kept = ["position", "velocity", "position_command", *(["effort"] if recording.effort_meaning == "link" else [])]
    lost = [f"the recording {other}: a RunSpec has one" for other in reports if other != name]
    lost += [f"the channel {channel}" for channel in recording.channels if channel not in kept]
    lost += ["the gates, and the order of the phases: every family is fitted at once"]
    recording = replace(
        recording, channels={channel: signal for channel, signal in recording.channels.items() if channel in kept}
    )
    joints = [joint for joint, commanded in zip(recording.joints, recording.has("position_command")) if commanded]
    table = output.with_suffix(".telemetry.csv")
    mapping = output.with_suffix(".columns.json")
    write_canonical(table, recording)
    write_text(mapping, json.dumps(column_map(joints, list(recording.channels)), indent=2) + "\n")

    parameters = {
        each.name: each for each in accepted_parameters(provenance) or workspace.parameters(config.campaign[0])
    }
    selected = {name: _selected(each, robot, joints) for name, each in parameters.items()}
    if missing := [name for name, entries in selected.items() if not entries]:
        lost.append(f"the parameters {listing(missing)}")
    phase, controller = config.phases[config.campaign[-1]], config.robot.controller
    solver = {
        "optimizer": {ours: theirs for theirs, ours in names.OPTIMIZERS.items()}.get(phase.solver.optimizer, "auto"),
        "max_iterations": phase.solver.max_iterations,
    }
    solver |= {
        theirs: getattr(phase.solver, ours)
        for theirs, ours in names.SOLVER_KEYS.get(phase.solver.optimizer, {}).items()
    }
    if any(config.robot.base_rpy):
        lost.append("the stand's tilt, base_rpy")
    if phase.residuals.by_noise:
        lost.append("weighting by noise: set the residual weights yourself")
    compensated = any(link.gravity_compensation for link in robot.links)
    spec = {
        "schema_version": names.SCHEMA_VERSION,
        "provenance": provenance_text(provenance, sha256(workspace.asset)),
        "stage": {"input_path": Path(os.path.relpath(workspace.asset.resolve(), output.resolve().parent)).as_posix()},
        "telemetry": {
            "source_type": "csv",
            "source_path": table.name,
            "mapping_path": mapping.name,
            "command_alignment_seconds": reports[name]["alignment"]["offset"],
            "chunks": [
                {key: value for key, value in chunk.items() if key != "samples"}
                for chunk in reports[name]["chunks"]
                if chunk["role"] != "test"
            ],
        },
        "simulation": {
            "engine": "newton",
            "robot_prim_path": robot.prim,
            "newton": {
                "feedforward": ("gravity" if compensated else "none")
                if controller.feedforward == "auto"
                else controller.feedforward,
                "effort_clamp": "max_effort" if controller.clamp == "auto" else controller.clamp,
            },
        },
        "sampling": {
            "command_interpolation": next(
                theirs
                for theirs, ours in names.INTERPOLATION.items()
                if ours == controller.commands.replace("auto", "hold")
            )
        },
        "parameters": {"selected": [entry for entries in selected.values() for entry in entries]},
        "solver": {key: value for key, value in solver.items() if value is not None},
        "residuals": {
            theirs: weight
            for theirs, ours in names.WEIGHTS.items()
            for channel, weight in phase.residuals.weights.items()
            if channel == ours
        },
    }
    write_text(output, json.dumps(plain(spec), indent=2) + "\n")
    return lost


def _selected(parameter: Parameter, robot: Robot, joints: list[str]) -> list[Json]:
    """No entries if a RunSpec cannot say it."""
    family = family_named(parameter.family)
    value = parameter.value_in(robot.dynamics)
    ours = (
        {theirs: (family_name, "") for theirs, family_name in (names.SCALED | names.ABSOLUTE).items()}
        | names.LIMIT_SCALES
        | names.COM_OFFSETS
    )
    kind = next(
        (theirs for theirs, each in ours.items() if each == (parameter.family, family.components[parameter.component])),
        None,
    )
    order = [robot.joint_names.index(name) for name in joints]
    order = [robot.joints[joint].link for joint in order] if family.on_links else order
    if kind is None or (kind not in names.ABSOLUTE | names.COM_OFFSETS and not 0 < abs(value) < float("inf")):
        return []
    ends = parameter.lower, value, parameter.upper
    low, start, high = sorted(
        end if kind in names.ABSOLUTE else end - value if kind in names.COM_OFFSETS else end / value for end in ends
    )
    indices = (
        [-1] if parameter.key == "all" else [order.index(member) for member in parameter.members if member in order]
    )
    return [
        {
            "param_type": kind,
            "dof_index": -1 if family.on_links else index,
            "link_index": index if family.on_links else -1,
            "initial": start,
            "min": low,
            "max": high,
        }
        for index in indices
    ]
