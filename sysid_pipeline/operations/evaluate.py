"""Replay a whole recording on an asset."""

from dataclasses import replace
from pathlib import Path

from sysid_pipeline.analysis.bench import ReplayBench, SimulationSettings
from sysid_pipeline.analysis.checks.setup import missing_gains
from sysid_pipeline.analysis.checks.signals import check_recording
from sysid_pipeline.analysis.validation.correction import unexplained_effort
from sysid_pipeline.analysis.validation.scoring import by_joint, errors, replay
from sysid_pipeline.assets.formats import ReadOptions, Selection, kind_of, load_robot
from sysid_pipeline.campaign.config.schema import RecordingConfig
from sysid_pipeline.campaign.stages.align import aligned
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.fitting.magnitudes import measure
from sysid_pipeline.fitting.stability import divergence_error
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.chunking import SplitSettings, cut
from sysid_pipeline.telemetry.ingest import load_recording
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts, load_mapping


def evaluate(
    workspace: WorkspaceFiles | None,
    path: Path,
    mapping: Path | None = None,
    asset: Path | None = None,
    engine: str = "mujoco",
    window: float | None = None,
    correction: float | None = None,
) -> Json:
    """Without a workspace, `asset` is needed and every setting is the default.

    `correction` is a PD's frequency in Hz.
    """
    if asset is None:
        if workspace is None:
            raise InputError(Path().resolve(), "this is not a workspace", "Name one with -C, or give --asset.")
        asset = workspace.asset
    controller = Controller()
    simulation = SimulationSettings()
    split = SplitSettings()
    offset = 0.0
    if workspace is None:
        robot = load_robot(asset)
        recording, _ = load_recording(path, load_mapping(mapping), joint_facts(robot))
    else:
        config = workspace.config
        controller, simulation = workspace.controller(asset), config.simulation
        is_source = asset.resolve() == (workspace.root / config.robot.path).resolve()
        robot = workspace.robot(
            asset, ReadOptions(Selection(prim=config.robot.prim, variants=config.robot.variants)) if is_source else None
        )
        recording, split, offset = _as_in_campaign(workspace, path, mapping, robot)
    chunks, findings = cut(recording, split)
    simulation = simulation.model_copy(update={"window": window or "none"})
    bench = ReplayBench(
        robot,
        [replace(chunk, role="test") for chunk in chunks],
        controller,
        simulation,
        asset if kind_of(asset) == "usd" else None,
    )
    simulator, _ = bench.engine(engine)
    replays = [replay(experiment, simulator) for experiment in bench.experiments()]
    if any(each.diverged for each in replays):
        raise divergence_error(bench.experiments(), robot.dynamics)
    result: Json = {
        **errors(replays),
        "asset": str(asset),
        "engine": simulator.name,
        "timestep": bench.timestep,
        "window": window,
        "alignment": offset,
    }
    result |= {
        "samples": sum(len(chunk.time) for chunk in chunks),
        "joints": by_joint(replays),
        "chunks": {each.experiment.chunk.name: errors([each]) for each in replays},
    }
    if correction:
        result["correction"] = unexplained_effort(bench, simulator, correction)
    findings += missing_gains(measure(bench.experiments()))
    return result | {"findings": check_recording(recording, joint_facts(robot)) + findings}


def _as_in_campaign(
    workspace: WorkspaceFiles, path: Path, mapping: Path | None, robot: Robot
) -> tuple[Recording, SplitSettings, float]:
    """Read and align a log as the campaign does, or if it is a new one, as it does its first training log."""
    config, joints = workspace.config, joint_facts(robot)
    known = next(
        (each for each in config.recordings.values() if (workspace.root / each.path).resolve() == path.resolve()), None
    )
    like = known or config.first_training
    try:
        recording, _ = load_recording(path, load_mapping(mapping or workspace.mapping_of(like)), joints)
    except InputError as error:
        if mapping or known:
            raise
        try:  # a log of another kind, such as a canonical CSV, may need no mapping
            recording, _ = load_recording(path, Mapping(), joints)
        except InputError:
            raise error from None
    how = config.align if like.align is None else like.align
    if recording.command_shift and not known and how != "auto":
        how = "none"  # `sysid convert` has done it
    recording, alignment = aligned(workspace, recording, how, known or RecordingConfig(path=str(path)))
    # Gains that only the config knows, chunk by chunk, are needed to replay at all.
    states_gains = known and any(chunk.stiffness is not None or chunk.damping is not None for chunk in known.chunks)
    return recording, known if known and states_gains else SplitSettings(), alignment["offset"]
