"""Replay an asset's held-out data in several simulators."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sysid_pipeline.actuator.registry import features_of, without
from sysid_pipeline.assets.formats import ReadOptions
from sysid_pipeline.campaign.engine_comparison import compare_engines
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.engines.base import EXTERNAL_SUPPORTS
from sysid_pipeline.engines.registry import EXTERNAL_ENGINES
from sysid_pipeline.estimation.gate import ParitySettings
from sysid_pipeline.estimation.torque.chunks import driven_by_effort
from sysid_pipeline.model.supports import STAND
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import write_json


def parity_of(workspace: WorkspaceFiles, asset: Path, settings: ParitySettings) -> Json:
    """MuJoCo and MuJoCo Warp replay the values that the fit identified.

    Newton and PhysX replay what their importers find in the file.
    """
    dataset = workspace.dataset(asset, options=ReadOptions(identified=True))
    dataset = replace(dataset, chunks=[driven_by_effort(chunk) for chunk in dataset.chunks])
    imported = bool(set(settings.engines) & set(EXTERNAL_ENGINES))
    # No importer reads these from the file, so all replay without them.
    unread = sorted(set(features_of(dataset.robot.dynamics)) - set(EXTERNAL_SUPPORTS)) if imported else []
    if unread:
        dataset = dataset.with_dynamics(without(dataset.robot.dynamics, unread))
    if imported and dataset.robot.touching:
        unread.append("contact")
        scene = {name: rows for name, rows in dataset.robot.dynamics.scene.items() if name not in ("surface", "tip")}
        asset_alone = replace(dataset.asset, dynamics=replace(dataset.asset.dynamics, scene=scene), support=STAND)
        hanging = [replace(chunk, support=STAND) for chunk in dataset.chunks]
        dataset = replace(dataset, asset=asset_alone, chunks=hanging)
    engines = [dataset.engine(name)[0] for name in dict.fromkeys(["mujoco", *settings.engines])]
    result = compare_engines(dataset.experiments("validation") or dataset.training, engines, settings)
    edited = [finding for finding in dataset.robot.findings if finding.code == "edited_asset"]
    cause = f"Every engine replayed without {listing(unread)}, which only this package's own engines simulate."
    notes = [
        Finding("effects_left_out", "warning", cause, "`sysid export --to usd` refits a plain model for the others.")
    ]
    return result | {"passed": result["passed"] and not edited, "findings": edited + notes * bool(unread)}


def parity_text(result: Json) -> str:
    """A parity result as one phrase."""
    pairs = ", ".join(
        f"{' and '.join(pair['engines'])} differ by {1000 * pair['rms']:.3g} mrad" for pair in result["pairs"]
    )
    return f"{pairs}, {'within' if result['passed'] else 'beyond'} the parity tolerances"


def run_parity(
    workspace: WorkspaceFiles, asset: Path | None, engines: Sequence[str] | None, tolerance: float | None
) -> Json:
    """Writes runs/parity.json. `tolerance` is in rad."""
    given = {key: value for key, value in (("engines", engines), ("difference", tolerance)) if value}
    result = parity_of(
        workspace,
        asset or workspace.shown(workspace.asset),
        ParitySettings.parse(workspace.config.parity.model_dump() | given, "parity"),
    )
    write_json(workspace.root / "runs" / "parity.json", result)
    return result
