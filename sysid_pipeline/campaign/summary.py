"""Gather a campaign's artifacts, and condense them into runs/summary.json."""

from pathlib import Path

from sysid_pipeline.analysis.scoring import headline
from sysid_pipeline.campaign.workspace import ASSET, Workspace
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.findings import Finding, waive, worst_first
from sysid_pipeline.model.storage import read_json, sha256
from sysid_pipeline.report.artifacts import Artifacts, PhaseArtifacts

_PHASE_FILES = {
    "check": "check.json",
    "baseline": "scores.json",
    "solve": "solution.json",
    "apply": None,
    "replay": "scores.json",
    "gate": "verdict.json",
}
# These describe the fit's start, so they hold only if the last phase that ran still finds them.
_CURABLE = ("feedforward_mismatch", "large_lag", "unstable_drive")
_ANALYSIS = (
    "rank",
    "condition",
    "groups",
    "drives",
    "noise_ratio",
    "worst_joints",
    "unopened",
    "effort_gain",
    "leave_one_out",
    "step_dependence",
)


def _read(path: Path) -> Json:
    return read_json(path) if path.is_file() else {}


def collect(workspace: Workspace, stopped: Json | None) -> Artifacts:
    """Only what this run reached: beyond a stage that failed, files are left over from other runs."""
    config, runs = workspace.config, workspace.runs
    failed, culprit = (stopped["stage"], stopped["name"]) if stopped else (None, None)
    phases = []
    for name in config.campaign if failed in (None, "analyse", *_PHASE_FILES) else ():
        stages = (
            list(_PHASE_FILES)[: list(_PHASE_FILES).index(failed) + 1]
            if name == culprit and failed
            else list(_PHASE_FILES)
        )
        read = {
            stage: _read(runs / name / stage / file) if stage in stages else {}
            for stage, file in _PHASE_FILES.items()
            if file
        }
        phases.append(
            PhaseArtifacts(
                name,
                runs / name,
                read["check"],
                read["baseline"],
                read["solve"],
                read["replay"],
                (read["gate"].get("history") or [{}])[-1],
            )
        )
        if name == culprit:
            break
    judged = [phase.name for phase in phases if phase.verdict]
    asset = f"runs/{judged[-1]}/gate/{ASSET}" if judged else f"runs/source/asset/{ASSET}"
    return Artifacts(
        asset=None if failed == "source" else asset,
        asset_sha256=None if failed == "source" else sha256(workspace.root / asset),
        robot_findings=[]
        if failed == "source"
        else _read(workspace.source_asset.with_name("verdict.json")).get("findings", []),
        recordings=workspace.recording_reports() if phases else {},
        phases=phases,
        analysis={} if stopped else read_json(runs / "analysis" / "analysis.json"),
        waived=config.waive,
    )


def _figures(artifacts: Artifacts, role: str) -> Json:
    first, last = artifacts.before, artifacts.after
    if not first or not last or role not in first[1]["roles"]:
        return {}
    return {"before": headline(first[1]["roles"][role]), "after": headline(last[1]["roles"][role])}


def _findings(artifacts: Artifacts) -> list[Finding]:
    checked = [phase for phase in artifacts.phases if phase.check and not phase.verdict.get("skipped")]
    entries = [
        *artifacts.robot_findings,
        *(entry for each in artifacts.recordings.values() for entry in each["findings"]),
    ]
    for phase in checked:
        entries += [entry for entry in phase.check["findings"] if phase is checked[-1] or entry["code"] not in _CURABLE]
        entries += phase.verdict.get("findings", [])
    return worst_first(
        waive(map(Finding.from_json, entries + artifacts.analysis.get("findings", [])), artifacts.waived)
    )


def summarise(artifacts: Artifacts, stopped: Json | None) -> Json:
    parameters: Json = {}
    for name, entry in artifacts.analysis.get("parameters", {}).items():
        family, _, key = name.partition(".")
        parameters.setdefault(family, {})[key] = {"initial": entry["initial"]} | entry
    verdicts = [phase.verdict for phase in artifacts.phases if phase.verdict]
    findings = _findings(artifacts)
    if stopped and not any(finding.severity == "error" for finding in findings):
        findings.insert(0, Finding("stopped", "error", stopped["message"]))
    return {
        "accepted": not stopped and any(verdict["accepted"] for verdict in verdicts),
        "asset": artifacts.asset,
        "asset_sha256": artifacts.asset_sha256,
        "stopped": stopped,
        "alignment": {name: each["alignment"]["offset"] for name, each in artifacts.recordings.items()},
        "response_lag": {name: each["response_lag"] for name, each in artifacts.recordings.items()},
        "held_out": _figures(artifacts, "validation"),
        "train": _figures(artifacts, "train"),
        "test": _figures(artifacts, "test"),
        "parameters": {family: entries for family, entries in parameters.items() if family != CURRENT_SCALE},
        "current_scale": parameters.get(CURRENT_SCALE, {}),
        "phases": [
            {key: phase.verdict[key] for key in ("name", "accepted", "skipped", "reasons", "rules", "before", "after")}
            | {
                "engine": phase.solution.get("engine"),
                "optimizer": phase.solution.get("optimizer"),
                "optimizer_reason": phase.solution.get("reason"),
            }
            | {"check": {key: value for key, value in phase.check.items() if key not in ("format", "findings")}}
            for phase in artifacts.phases
            if phase.verdict
        ],
        "advice": artifacts.analysis.get("advice", []),
        "analysis": {key: artifacts.analysis[key] for key in _ANALYSIS if key in artifacts.analysis},
        "findings": findings,
    }
