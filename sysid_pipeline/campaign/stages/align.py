"""Move one recording's commands, once, by a stated or estimated offset."""

from dataclasses import replace

from sysid_pipeline.artifacts.recordings import Alignment, Offset
from sysid_pipeline.campaign.config.schema import Align, RecordingConfig
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.support.changes import (
    set_recording,
)
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import read_json, write_json


def aligned(
    workspace: WorkspaceFiles, recording: Recording, how: Align, settings: RecordingConfig
) -> tuple[Recording, Alignment]:
    """The recording with its commands moved, and the record of that."""
    alignment: Offset = {"offset": 0.0 if isinstance(how, str) else how}
    findings: list[Finding] = []
    if how == "auto":
        from sysid_pipeline.estimation.checks.alignment import estimate_offset
        from sysid_pipeline.telemetry.reading.ground import with_base_decided

        config = workspace.config
        split = settings.model_copy(update={"manifest": settings.manifest and str(workspace.root / settings.manifest)})
        robot = workspace.robot(workspace.source_asset)
        alignment, findings = estimate_offset(
            recording,
            with_base_decided(split, recording, robot)[0],
            robot,
            config.robot.controller.within(workspace.root),
            config.simulation,
        )
        report(
            f"commands move {1000 * alignment['offset']:.1f} ms later; "
            f"the joints agree within {1000 * alignment['spread']:.1f} ms"
        )
    elif alignment["offset"] and recording.command_shift:
        cause = (
            f"`sysid convert` already moved these commands by {recording.command_shift:g} s, "
            f"and `align` moves them by {alignment['offset']:g} s more."
        )
        findings.append(
            Finding(
                "shifted_twice",
                "error",
                cause,
                "Set `align: none` for this recording.",
                changes=(set_recording("align", "none"),),
            )
        )
    moved = replace(recording.shifted(alignment["offset"]), findings=(*recording.findings, *findings))
    return moved, {
        "method": how if isinstance(how, str) else "stated",
        "already_shifted": recording.command_shift,
        **alignment,
    }


def align(workspace: WorkspaceFiles, name: str) -> None:
    """Writes runs/align/RECORDING."""
    read, folder = workspace.runs / "ingest" / name, workspace.runs / "align" / name
    recording, alignment = aligned(
        workspace,
        Recording.load(read / "recording.npz"),
        workspace.config.align_of(name),
        workspace.config.recording(name),
    )
    recording.save(folder / "recording.npz")
    write_json(folder / "alignment.json", read_json(read / "recording.json") | {"alignment": alignment})
