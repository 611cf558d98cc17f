"""Replay a whole recording on an asset, or a run's own chunks as it replayed them."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sysid_pipeline.actuator.transmissions.settings import with_transmissions
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.assets.formats import ReadOptions, Selection, kind_of, load_robot
from sysid_pipeline.campaign.config.schema import RecordingConfig
from sysid_pipeline.campaign.edits import readings_of
from sysid_pipeline.campaign.stages.align import aligned
from sysid_pipeline.campaign.surroundings import fitted_surface, found_disturbances, with_touchers
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.engines.base import Engine
from sysid_pipeline.estimation.checks.setup import missing_gains
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.outliers.events import find_events
from sysid_pipeline.estimation.outliers.finder import among
from sysid_pipeline.estimation.replays import Replay, by_joint, errors, replay_all
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.estimation.stability import divergence_error
from sysid_pipeline.estimation.terms.magnitudes import measure
from sysid_pipeline.model.chunk import ROLES, Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.operations.correction import unexplained_effort
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.shell import command_line
from sysid_pipeline.support.storage import sha256
from sysid_pipeline.telemetry.chunking import SplitSettings
from sysid_pipeline.telemetry.ingest import interpret, open_log
from sysid_pipeline.telemetry.loading import load_as_saved, load_recording
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts, load_mapping
from sysid_pipeline.telemetry.reading.borrowing import borrow_mapping
from sysid_pipeline.telemetry.reading.cutting import read_and_cut


class Subject(NamedTuple):
    """What is replayed. `disturbances` are those that the run left out of it, or None if it never saw this log."""

    chunks: list[Chunk]
    findings: list[Finding]
    offset: float | None = 0.0
    disturbances: list[Disturbance] | None = None


def evaluate(
    workspace: WorkspaceFiles | None,
    path: Path | None,
    mapping: Path | Json | None = None,
    asset: Path | None = None,
    engine: str = "mujoco",
    window: float | None = None,
    correction: float | None = None,
    *,
    scene: Path | None = None,
    base: str | None = None,
    skip_disturbances: bool = False,
    role: str | None = None,
) -> Json:
    """Without a workspace, `asset` is needed and every setting is the default.

    `correction` is a PD's frequency in Hz. `scene` is an MJCF file, and `base` is `fixed` or `free`. With a `role` in
    place of `path`, the run's chunks of that role are replayed, which gives the figures of its summary.
    """
    if workspace is None and (asset is None or role):
        raise InputError(Path().resolve(), "this is not a workspace", "Name one with -C, or give a log and --asset.")
    if workspace and workspace.config.calibration:
        add = command_line("add", "-C", workspace.root)
        fix = f"To score other poses, add them with `{add} --test PATH`, and run again."
        raise InputError(workspace.root, "it is a calibration, which has no motion to replay", fix)
    if (path is None) == (role is None) or (role and (mapping or base)):
        fix = "Give a log, or else --role alone, without --mapping or --base."
        raise InputError("evaluate", "it replays either one log or the run's chunks of one role", fix)
    assets = [asset] if asset or not workspace else [workspace.asset, workspace.source_asset]
    datasets = [_dataset(workspace, each, window, scene, as_run=bool(role)) for each in assets if each]
    if workspace and role:
        subject = _of_role(workspace, role)
    elif workspace and path:
        subject = read_as_in_campaign(workspace, path, mapping, datasets[0], base)
    else:
        assert path is not None
        recording, _ = load_recording(path, load_mapping(mapping), datasets[0].asset)
        subject = _whole(recording, SplitSettings.parse({"base": base or "auto"}, "evaluate"), datasets[0].asset)
    stated, findings = [replace(chunk, role="test") for chunk in subject.chunks], subject.findings
    # The run's own figures leave out what the user excluded.
    whole = [replace(chunk, skipped=chunk.excluded if role else ()) for chunk in stated]
    datasets = [replace(each, chunks=whole) for each in datasets]
    simulator, _ = datasets[0].engine(engine)
    result: Json = {}
    if skip_disturbances:
        result["every_sample"] = errors(_replays(datasets[0], simulator))
        datasets = [replace(each, chunks=stated) for each in datasets]
        result["disturbances"] = subject.disturbances
        if subject.disturbances is None:
            result["disturbances"], said = _disturbances(datasets[0], datasets[-1])
            findings = findings + said
        datasets = [each.skipping(result["disturbances"]) for each in datasets]
    dataset, replays = datasets[0], _replays(datasets[0], simulator)
    if len(datasets) > 1 and simulator.fast:
        result |= {"before": errors(replay_all(datasets[1].experiments(), simulator)), "after": errors(replays)}
    if correction:
        result["correction"] = unexplained_effort(dataset, simulator, correction)
    return {
        **errors(replays),
        "asset": str(workspace.shown(workspace.asset) if workspace and not asset else asset),
        "engine": simulator.name,
        "timestep": dataset.timestep,
        "window": window,
        "alignment": subject.offset,
        "scene": str(scene) if scene else "surface" if any(each.touching for each in dataset.experiments()) else None,
        "samples": sum(int(chunk.counted().sum()) for chunk in dataset.chunks),
        "joints": by_joint(replays),
        "chunks": {getattr(each.experiment.chunk, "label" if role else "name"): errors([each]) for each in replays},
        **result,
        "findings": [*findings, *missing_gains(measure(dataset.experiments()))],
    }


def _dataset(
    workspace: WorkspaceFiles | None, asset: Path, window: float | None, scene: Path | None, *, as_run: bool
) -> Dataset:
    """With no chunks yet. Every asset is put in the workspace's scene. `as_run` keeps the run's own restarts."""
    if workspace is None:
        robot = with_touchers(load_robot(asset), asset)
        dataset = Dataset(robot, [], Controller(), SimulationSettings())
    else:
        settings = workspace.config.robot
        is_source = asset.resolve() == (workspace.root / settings.path).resolve()
        options = ReadOptions(Selection(prim=settings.prim, variants=settings.variants)) if is_source else None
        dataset = workspace.dataset(asset, [], options)
        if is_source:
            dataset = replace(dataset, asset=with_transmissions(dataset.asset, settings.transmissions))
        final = workspace.home / workspace.config.result / ASSET
        if final.is_file():
            dataset = dataset.in_scene(fitted_surface(final, dataset.asset))
            dataset = replace(dataset, asset=replace(dataset.asset, support=workspace.robot(final).support))
    if scene:
        from sysid_pipeline.assets.mjcf.scenery import read_scenery

        dataset = replace(dataset, asset=replace(dataset.asset, scenery=read_scenery(scene, dataset.asset)))
    simulation = dataset.simulation.model_copy(
        update={"window": window or (dataset.simulation.window if as_run else "none")}
    )
    return replace(dataset, simulation=simulation, usd=asset if kind_of(asset) == "usd" else None)


def _replays(dataset: Dataset, engine: Engine) -> list[Replay]:
    replays = replay_all(dataset.experiments(), engine)
    if any(each.diverged for each in replays):
        raise divergence_error(dataset.experiments(), dataset.robot.dynamics)
    return replays


def _disturbances(dataset: Dataset, source: Dataset) -> tuple[list[Disturbance], list[Finding]]:
    # A log that has no position loop says nothing once its replay has drifted away.
    dataset, source = (
        each
        if each.simulation.window != "none"
        else replace(each, simulation=each.simulation.model_copy(update={"window": "auto"}))
        for each in (dataset, source)
    )
    found = among(source, find_events(dataset.experiments(), dataset.fast_engine(), dataset.robot.dynamics))
    return found.pushes, [replace(each, fix="") if each.code == "disturbed" else each for each in found.findings()]


def _whole(
    recording: Recording,
    split: SplitSettings,
    robot: Robot,
    waived: tuple[str, ...] = (),
    controller: Controller | None = None,
) -> Subject:
    chunks, _, findings = read_and_cut(recording, split, joint_facts(robot), robot, waived, controller=controller)
    return Subject(chunks, findings)


def _left_out_by(workspace: WorkspaceFiles, chunks: list[Chunk]) -> list[Disturbance]:
    return [
        each
        for each in found_disturbances(workspace.asset)
        if any(
            each["recording"] == chunk.data.name and each["start"] <= chunk.time[-1] and chunk.time[0] <= each["end"]
            for chunk in chunks
        )
    ]


def _of_role(workspace: WorkspaceFiles, role: str) -> Subject:
    if role not in ROLES:
        raise unknown_name("--role", "role", role, ROLES)
    if not (chunks := [chunk for chunk in workspace.chunks() if chunk.role == role]):
        raise InputError(workspace.root, f"no chunk of its run has the role `{role}`", "Choose another role.")
    return Subject(chunks, [], None, _left_out_by(workspace, chunks))


def read_as_in_campaign(
    workspace: WorkspaceFiles, path: Path, mapping: Path | Json | None, dataset: Dataset, base: str | None
) -> Subject:
    """Read and align a log as the run did, or if it is a new one, as it did its first training log."""
    config, readings = workspace.config, readings_of(workspace)
    content = sha256(path) if path.exists() else None
    at_path = [
        name for name, each in config.recordings.items() if (workspace.root / each.path).resolve() == path.resolve()
    ]
    same = [name for name, each in readings.items() if each["sha256"] == content]
    known = next(iter(at_path or same), None)
    like = known or next(name for name, each in config.recordings.items() if each is config.first_training)
    used = readings[like]["mapping"] if like in readings else workspace.mapping_of(config.recordings[like])
    if mapping:
        recording, _ = load_recording(path, load_mapping(mapping), dataset.asset, known)
    elif known in same or like not in readings:
        recording, _ = load_as_saved(path, load_mapping(used), dataset.asset, known)
    else:
        earlier = Recording.load(workspace.runs / "ingest" / like / "recording.npz")
        recording = _read_like(path, load_mapping(used), earlier, dataset.asset)
    how = config.align_of(like)
    if recording.command_shift and not known and how != "auto":
        how = "none"  # `sysid convert` has done it
    own = config.recordings[known] if known else RecordingConfig(path=str(path))
    own = own.model_copy(update={"base": base or own.base or config.robot.base})
    recording, alignment = aligned(workspace, recording, how, own)
    # Gains that only the config knows, chunk by chunk, are needed to replay at all.
    states_gains = any(chunk.stiffness is not None or chunk.damping is not None for chunk in own.chunks)
    split = own if states_gains else SplitSettings(exclude=own.exclude, clock=own.clock, base=own.base)
    # The source says what the log means, so that every asset is scored on the same samples.
    source = load_robot(workspace.source_asset).tilted(config.robot.base_rpy)
    subject = _whole(recording, split, source, config.waive, config.robot.controller)._replace(
        offset=alignment["offset"]
    )
    if (
        known in same
        and not mapping
        and workspace.file("runs/summary.json")
        and _was_searched_for_disturbances(workspace, known)
    ):
        return subject._replace(disturbances=_left_out_by(workspace, subject.chunks))
    return subject


def _was_searched_for_disturbances(workspace: WorkspaceFiles, name: str) -> bool:
    """Whether the fit behind the run's asset looked for disturbances in a recording."""
    summary = workspace.summary()
    accepted = [each["name"] for each in summary["phases"] if each["accepted"] and summary["accepted"]]
    looked = bool(accepted) and workspace.config.phases[accepted[-1]].residuals.skip_disturbances
    return looked and any(chunk.data.name == name for chunk in workspace.chunks())


def _read_like(path: Path, mapping: Mapping, earlier: Recording, robot: Robot) -> Recording:
    joints = joint_facts(robot)
    try:
        log = open_log(path, mapping)
        mapping, findings = borrow_mapping(log, mapping, earlier, robot)
        recording = interpret(log, mapping, joints, path.name)
    except InputError as error:
        try:  # a log of another kind, such as a canonical CSV, may need no mapping
            return load_recording(path, Mapping(), joints)[0]
        except InputError:
            raise error from None
    return replace(recording, findings=(*recording.findings, *findings))
