"""What `export` and `compare` do otherwise for a calibration."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from sysid_pipeline.artifacts.scores import Figures, Scores, headline
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.provenance.record import provenance_of, provenance_text
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.calibration.chain import Chain
from sysid_pipeline.estimation.calibration.scores import PoseScorer, judged
from sysid_pipeline.model.placement import PLACEMENT, with_placements
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP
from sysid_pipeline.model.tool_poses import ToolPoses
from sysid_pipeline.operations.delivery import where_it_will_be
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import listing


def export_geometry(workspace: WorkspaceFiles, target: str, staged: Path, output: Path, *, in_archive: bool) -> Json:
    """Write `staged` as USD, MJCF or URDF, and return the outcome, with the error of the file as it reads back."""
    phase = provenance_of(workspace.asset)["phases"][-1]
    record = workspace.solution(phase["name"])["calibration"]
    rigid = record["rigid"]["values"] if "rigid" in record else {}
    values = rigid or phase["values"]
    result = _result(workspace, target, rigid, None if in_archive else output)
    giving = [term for term in record["model"] if term not in ("zeros", "geometry")]
    lost = [f"the {listing(giving)}: the geometry was refitted to do without"] if giving else []
    header = [*result.header, *(f"Not represented: {phrase}" for phrase in lost)]
    lost += import_module(f"sysid_pipeline.assets.exports.{target}").write(replace(result, header=header), staged)
    with where_it_will_be(staged, output) as placed:
        chain = workspace.chain(placed)
    # A generated URDF has each link's frame on its joint.
    shift = dict(zip("xyz", _anchor(chain) - _anchor(workspace.chain(workspace.asset))))
    tips = {name: value + shift[name[-1]] for name, value in values.items() if name.startswith("tip.")}
    exported = PoseScorer(chain, workspace.tool_poses(), tips).scores(record["slipped"])
    before, after = (judged(scores)["cost"] or 0.0 for scores in (workspace.scores_before(phase["name"]), exported))
    return {
        "not_represented": lost,
        "reasons": ["On held-out poses, this export is no better than the source."] * (after >= before),
        "refitted": {name: value for name, value in rigid.items() if name.startswith(PLACEMENT)},
        "held_out": {"usd": _held_out(workspace.scores(phase["name"], "replay")), "export": _held_out(exported)},
    }


def _result(workspace: WorkspaceFiles, target: str, rigid: dict[str, float], destination: Path | None) -> Result:
    provenance, summary = provenance_of(workspace.asset), workspace.summary()
    source, kind = workspace.root / workspace.config.robot.path, provenance["source"]["kind"]
    original = load_robot(workspace.source_asset, ReadOptions(shapes=True))
    robot = with_placements(original, rigid) if rigid else load_robot(workspace.asset, ReadOptions(shapes=True))
    # Only a generated MJCF needs its drives written. Every other export keeps the source's as they are.
    servo = (robot.dynamics.stiffness > 0) & (target == "mjcf" and kind != "mjcf")
    return Result(
        asset=workspace.asset,
        robot=robot,
        original=original,
        source=source,
        source_kind=kind,
        commanded=servo,
        servo=servo,
        speed_servo=np.zeros_like(servo),
        gravity_compensation=np.array([link.gravity_compensation for link in robot.links]),
        motor_compensates=np.array([joint.motor_compensates for joint in robot.joints]),
        timestep=robot.timestep or DEFAULT_TIMESTEP,
        controller_terms={},
        parameters=summary["parameters"],
        provenance=provenance,
        header=provenance_text(provenance, str(summary["asset_sha256"])),
        visuals=partial(read_visuals, source, workspace.config.robot, robot),
        destination=destination,
        retuned=bool(rigid),
    )


def _anchor(chain: Chain) -> Floats:
    """(3,) m: where the measured link has its own joint, if it has one."""
    return chain.joints[-1].anchor if chain.joints[-1].link == chain.link else np.zeros(3)


def _held_out(scores: Scores) -> Figures:
    return headline(scores["roles"].get("validation", scores["roles"]["train"]))


def compared_errors(pair: list[WorkspaceFiles]) -> tuple[dict[str, list[Figures]], list[str]]:
    """By recording, two calibrations' errors on the poses that either held out and neither was fitted to; and notes."""
    if len({run.config.calibration and run.config.calibration.link for run in pair}) > 1:
        return {}, ["The runs do not calibrate the same link, so their errors cannot be compared."]
    by_digest = [{run.recording_reports()[poses.name]["sha256"]: poses for poses in run.tool_poses()} for run in pair]
    fair: list[ToolPoses] = []
    for digest, poses in (by_digest[0] | by_digest[1]).items():
        uses = [known[digest] for known in by_digest if digest in known]
        if all(use.role != "train" for use in uses):
            fair.append(replace(poses, role="test"))
        elif poses.held_out.any() and all(np.array_equal(use.held_out, poses.held_out) for use in uses):
            fair.append(poses)
    if not fair:
        return {}, ["Every held-out pose of one run was fitted by the other, so their errors cannot be compared."]
    errors: dict[str, list[Figures]] = {}
    for run in pair:
        known = {name: value for phase in provenance_of(run.asset)["phases"] for name, value in phase["values"].items()}
        for poses in fair:
            roles = PoseScorer(run.chain(run.asset), [poses], known).scores()["roles"]
            errors.setdefault(poses.name, []).append(headline(roles.get("test") or roles["validation"]))
    return errors, []
