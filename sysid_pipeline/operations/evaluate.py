"""Replay a whole recording on an asset."""

from dataclasses import replace
from pathlib import Path

from sysid_pipeline.analysis.bench import ReplayBench, SimulationSettings
from sysid_pipeline.analysis.checks.setup import missing_gains
from sysid_pipeline.analysis.checks.signals import check_recording
from sysid_pipeline.analysis.disturbances.events import find_events
from sysid_pipeline.analysis.selection.robust_fit import sift
from sysid_pipeline.analysis.validation.correction import unexplained_effort
from sysid_pipeline.analysis.validation.scoring import Replay, by_joint, errors, replay_all
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.assets.formats import ReadOptions, Selection, kind_of, load_robot
from sysid_pipeline.campaign.config.schema import RecordingConfig
from sysid_pipeline.campaign.stages.align import aligned
from sysid_pipeline.campaign.surroundings import fitted_surface, with_touchers
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.engines.base import Engine
from sysid_pipeline.fitting.magnitudes import measure
from sysid_pipeline.fitting.stability import divergence_error
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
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
    *,
    scene: Path | None = None,
    base: str | None = None,
    skip_disturbances: bool = False,
) -> Json:
    """Without a workspace, `asset` is needed and every setting is the default.

    `correction` is a PD's frequency in Hz. `scene` is an MJCF file, and `base` is `fixed` or `free`.
    """
    if asset is None and workspace is None:
        raise InputError(Path().resolve(), "this is not a workspace", "Name one with -C, or give --asset.")
    assets = [asset] if asset or not workspace else [workspace.asset, workspace.source_asset]
    benches = [_bench(workspace, each, window, scene) for each in assets if each]
    robot, split, offset = benches[0].asset, SplitSettings(), 0.0
    if workspace is None:
        recording, _ = load_recording(path, load_mapping(mapping), joint_facts(robot))
    else:
        recording, split, offset = _as_in_campaign(workspace, path, mapping, robot, base)
    chunks, findings = cut(recording, split if workspace else SplitSettings.parse({"base": base}, "evaluate"))
    stated = [replace(chunk, role="test") for chunk in chunks]
    benches = [replace(each, chunks=[replace(chunk, skipped=()) for chunk in stated]) for each in benches]
    simulator, _ = benches[0].engine(engine)
    result: Json = {}
    if skip_disturbances:
        result["every_sample"] = errors(_replays(benches[0], simulator))
        benches = [replace(each, chunks=stated) for each in benches]
        result["disturbances"], said = _disturbances(benches[0], benches[-1])
        benches, findings = [each.skipping(result["disturbances"]) for each in benches], findings + said
    bench, replays = benches[0], _replays(benches[0], simulator)
    if len(benches) > 1 and simulator.fast:
        result |= {"before": errors(replay_all(benches[1].experiments(), simulator)), "after": errors(replays)}
    if correction:
        result["correction"] = unexplained_effort(bench, simulator, correction)
    findings += missing_gains(measure(bench.experiments()))
    return {
        **errors(replays),
        "asset": str(assets[0]),
        "engine": simulator.name,
        "timestep": bench.timestep,
        "window": window,
        "alignment": offset,
        "scene": str(scene) if scene else "surface" if any(each.touching for each in bench.experiments()) else None,
        "samples": sum(int(chunk.counted().sum()) for chunk in bench.chunks),
        "joints": by_joint(replays),
        "chunks": {each.experiment.chunk.name: errors([each]) for each in replays},
        **result,
        "findings": check_recording(recording, joint_facts(robot)) + findings,
    }


def _bench(workspace: WorkspaceFiles | None, asset: Path, window: float | None, scene: Path | None) -> ReplayBench:
    """With no chunks yet. Every asset is put in the workspace's scene."""
    if workspace is None:
        robot = with_touchers(load_robot(asset), asset)
        bench = ReplayBench(robot, [], Controller(), SimulationSettings())
    else:
        settings = workspace.config.robot
        is_source = asset.resolve() == (workspace.root / settings.path).resolve()
        options = ReadOptions(Selection(prim=settings.prim, variants=settings.variants)) if is_source else None
        bench = workspace.bench(asset, [], options)
        final = workspace.root / workspace.config.result / ASSET
        bench = bench.in_scene(fitted_surface(final, bench.asset) if final.is_file() else {})
    if scene:
        from sysid_pipeline.assets.mjcf.compile import read_scenery

        bench = replace(bench, asset=replace(bench.asset, scenery=read_scenery(scene, bench.asset.link_names)))
    simulation = bench.simulation.model_copy(update={"window": window or "none"})
    return replace(bench, simulation=simulation, usd=asset if kind_of(asset) == "usd" else None)


def _replays(bench: ReplayBench, engine: Engine) -> list[Replay]:
    replays = replay_all(bench.experiments(), engine)
    if any(each.diverged for each in replays):
        raise divergence_error(bench.experiments(), bench.robot.dynamics)
    return replays


def _disturbances(bench: ReplayBench, source: ReplayBench) -> tuple[list[Disturbance], list[Finding]]:
    # A log that has no position loop says nothing once its replay has drifted away.
    bench, source = (
        each
        if each.simulation.window != "none"
        else replace(each, simulation=each.simulation.model_copy(update={"window": "auto"}))
        for each in (bench, source)
    )
    found = sift(source, find_events(bench.experiments(), bench.fast_engine(), bench.robot.dynamics))
    return found.held_out, [replace(each, fix="") if each.code == "disturbed" else each for each in found.findings]


def _as_in_campaign(
    workspace: WorkspaceFiles, path: Path, mapping: Path | None, robot: Robot, base: str | None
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
    own = (known or RecordingConfig(path=str(path))).model_copy(
        update={"base": base or (known and known.base) or config.robot.base}
    )
    recording, alignment = aligned(workspace, recording, how, own)
    # Gains that only the config knows, chunk by chunk, are needed to replay at all.
    states_gains = any(chunk.stiffness is not None or chunk.damping is not None for chunk in own.chunks)
    whole = SplitSettings(exclude=own.exclude, clock=own.clock, base=own.base)
    return recording, own if states_gains else whole, alignment["offset"]
