"""A workspace's last phase as an Isaac Sim RunSpec, with its asset and its first training log beside it."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.registry import features_of
from sysid_pipeline.assets.exports.usd import save_flattened
from sysid_pipeline.assets.formats import Selection
from sysid_pipeline.assets.usd.generator import add_visuals
from sysid_pipeline.assets.usd.layer import stamp_file
from sysid_pipeline.assets.usd.stage import open_stage
from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.runspec import names
from sysid_pipeline.campaign.runspec.indices import indexed_links, prim_names, top_prim
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.storage import plain, write_text
from sysid_pipeline.telemetry.canonical import write_canonical
from sysid_pipeline.telemetry.isaac_maps import column_map


def export_runspec(workspace: WorkspaceFiles, output: Path, *, carrying: bool) -> list[str]:
    """The RunSpec starts from a copy of the final asset, so that Isaac Sim refines what was accepted here.

    If `carrying`, the asset's textures are copied too.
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
    driven = recording.has("position_command") & recording.has("position")
    if not (joints := [joint for joint, commanded in zip(recording.joints, driven) if commanded]):
        cause = f"a RunSpec needs position commands, and the recording '{name}' has none"
        raise InputError(workspace.root, cause, "Export --to usd instead.")
    whole = [channel for channel in kept if recording.has(channel)[driven].all()]
    recording = replace(recording, channels={channel: _without_gaps(recording, channel) for channel in whole})
    table = output.with_suffix(".telemetry.csv")
    mapping = output.with_suffix(".columns.json")
    columns = column_map(joints, whole) | {"joint_names": [prim_names(robot)[joint] for joint in joints]}
    usd, stage = output.with_suffix(".robot.usda"), open_stage(workspace.asset, Selection())[0]
    if provenance["source"]["kind"] != "usd":
        stage.SetEditTarget(stage.GetSessionLayer())
        add_visuals(stage, robot, read_visuals(workspace.root / config.robot.path, config.robot, robot))
    lost += save_flattened(stage, usd, carrying=carrying)
    stamp_file(usd, provenance | {"export": {"not_represented": []}})
    write_canonical(table, recording)
    write_text(mapping, json.dumps(columns, indent=2) + "\n")

    parameters = {
        each.name: each for each in accepted_parameters(provenance) or workspace.parameters(config.campaign[0])
    }
    bodies = indexed_links(workspace.asset, robot)
    selected = {name: _selected(each, robot, joints, bodies) for name, each in parameters.items()}
    entries = [entry for own in selected.values() for entry in own]
    if missing := [name for name, own in selected.items() if not own]:
        lost.append(f"the parameters {listing(missing)}")
    phase, controller = config.phases[config.campaign[-1]], workspace.controller(workspace.asset)
    solver = {
        "optimizer": {ours: theirs for theirs, ours in names.OPTIMIZERS.items()}.get(phase.solver.optimizer, "auto"),
        "max_iterations": phase.solver.max_iterations,
        "max_rollout_steps": max(chunk["samples"] for chunk in reports[name]["chunks"]),  # or it cuts them short
    }
    solver |= {
        theirs: getattr(phase.solver, ours)
        for theirs, ours in names.SOLVER_KEYS.get(phase.solver.optimizer, {}).items()
    }
    if any(config.robot.base_rpy):
        lost.append("the stand's tilt, base_rpy")
    if robot.support.moves_base or robot.dynamics.scene.keys() & {"surface", "mount"}:
        lost.append("the ground, the surface and the fitted mount: Isaac Sim replays on a fixed base, with no contact")
    lost += [f"the actuator's {feature}" for feature in features_of(robot.dynamics) if feature != "sticking"]
    weights: Json = plain(phase.residuals.weights)
    if phase.residuals.by_noise:
        lost.append("weighting each joint by its own noise: each channel is weighted by its median")
        noise = {channel: np.nanmedian(levels) for channel, levels in workspace.dataset(workspace.asset).noise.items()}
        weights = {channel: (noise["position"] / level) ** 2 for channel, level in noise.items()} | weights
    compensated = any(link.gravity_compensation for link in robot.links)
    integrates = robot.dynamics.integral.any() or any(each["param_type"] == "joint_integral_gain" for each in entries)
    space = {
        flag: any(each["param_type"].startswith(kind) for each in entries) for flag, kind in names.SPACE_FLAGS.items()
    }
    space["include_per_link_mass"] = any(
        each["param_type"] == "link_mass" and each["link_index"] >= 0 for each in entries
    )
    spec = {
        "schema_version": names.SCHEMA_VERSION,
        "stage": {"input_path": usd.name},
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
            "robot_prim_path": top_prim(robot),
            "newton": {
                "controller": "pid" if integrates else "pd",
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
        "parameters": {"space": {"include_basic": True, **space}, "selected": entries},
        "solver": {key: value for key, value in solver.items() if value is not None},
        "residuals": {theirs: weights.get(ours, 0.0) * (ours in whole) for theirs, ours in names.WEIGHTS.items()},
    }
    write_text(output, json.dumps(plain(spec), indent=2) + "\n")
    return lost


def _without_gaps(recording: Recording, channel: str) -> Signal:
    """Isaac Sim needs a number in every cell."""
    signal, time = recording.channels[channel], recording.position.time
    if channel != "position_command":
        return Signal(time, signal.interpolated_at(time))
    time = np.union1d(time[:1], signal.time) if signal.time[0] > time[0] else signal.time
    return Signal(time, signal.held_at(time))


def _selected(parameter: Parameter, robot: Robot, joints: list[str], bodies: list[str | None]) -> list[Json]:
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
    order = bodies if family.on_links else joints
    members = [(robot.link_names if family.on_links else robot.joint_names)[member] for member in parameter.members]
    if kind is None or (kind not in names.ABSOLUTE | names.COM_OFFSETS and not 0 < abs(value) < float("inf")):
        return []
    start, *ends = (
        end if kind in names.ABSOLUTE else end - value if kind in names.COM_OFFSETS else end / value
        for end in (value, parameter.lower, parameter.upper)
    )
    low, high = min(start, *ends), max(start, *ends)
    if not -np.inf < low < high < np.inf:
        return []
    # Isaac Sim has one value for all only of the delay.
    shared = parameter.key == "all" and parameter.family == "delay"
    indices = [-1] if shared else [order.index(name) for name in members if name in order]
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
