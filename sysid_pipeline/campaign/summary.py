"""Gather a campaign's artifacts, and condense them into runs/summary.json."""

from pathlib import Path
from typing import Any, cast

from sysid_pipeline.analysis.validation.trust import next_step, trust_in
from sysid_pipeline.artifacts.analysis import Analysis, Check, by_family
from sysid_pipeline.artifacts.scores import BeforeAndAfter, Scores, headline
from sysid_pipeline.artifacts.summary import PhaseSummary, Stopped, Summary
from sysid_pipeline.artifacts.verdicts import PhaseOutcome
from sysid_pipeline.campaign.edits import advised_changes, edits_for, readings_of, with_edits
from sysid_pipeline.campaign.provenance.record import sidecar_of
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.report.artifacts import Artifacts, PhaseArtifacts
from sysid_pipeline.support.findings import Finding, as_records, merged, waive
from sysid_pipeline.support.storage import read_artifact, read_json, restricted, sha256

_PHASE_FILES = {
    "check": "check.json",
    "baseline": "scores.json",
    "solve": "solution.json",
    "apply": None,
    "replay": "scores.json",
    "gate": "verdict.json",
}
# These describe the fit's start, so they hold only if the last phase that ran still finds them, and no search
# has dealt with them since.
_CURABLE = ("feedforward_mismatch", "large_lag", "unstable_drive")
_OF_THE_LAST_FIT = ("disturbed", "disturbance_kept", "surface_contact")
_ROLE_KEYS = {"validation": "held_out", "train": "train", "test": "test"}
_OF_A_PHASE = ("unstable_fit", "error")
_ANALYSIS = (
    "rank",
    "condition",
    "groups",
    "drives",
    "unexplained",
    "noise_ratio",
    "worst_joints",
    "unopened",
    "effort_gain",
    "leave_one_out",
    "step_dependence",
    "weighing",
    "assumed",
)


def _read(path: Path) -> Any:
    return read_json(path) if path.is_file() else None


def collect(workspace: WorkspaceFiles, stopped: Stopped | None) -> Artifacts:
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
            stage: _read(runs / name / stage / file) if stage in stages else None
            for stage, file in _PHASE_FILES.items()
            if file
        }
        phases.append(
            PhaseArtifacts(
                name,
                runs / name,
                read["check"] or Check(),
                read["baseline"],
                read["solve"],
                read["replay"],
                read["gate"] and read["gate"]["history"][-1],
            )
        )
        if name == culprit:
            break
    judged = [phase.name for phase in phases if phase.verdict]
    source = f"runs/source/asset/{ASSET}"
    asset = f"runs/{judged[-1]}/gate/{ASSET}" if judged else source
    replays = [workspace.source_replay(each.name) for each in phases if each.verdict and each.verdict["accepted"]]
    return Artifacts(
        asset=None if failed == "source" else asset,
        asset_sha256=None if failed == "source" else sha256(workspace.home / asset),
        source=(None, None) if failed == "source" else (source, sha256(workspace.home / source)),
        robot_findings=[]
        if failed == "source"
        else read_json(workspace.source_asset.with_name("verdict.json"))["findings"],
        recordings=workspace.recording_reports() if phases else {},
        phases=phases,
        analysis={} if stopped else read_artifact(runs / "analysis" / "analysis.json", Analysis),
        waived=config.waive,
        source_replay=(replays[-1], read_artifact(replays[-1] / "scores.json", Scores)) if replays else None,
    )


def _figures(artifacts: Artifacts, role: str) -> BeforeAndAfter:
    first, last = artifacts.before, artifacts.after
    if not first or not last or role not in first[1]["roles"]:
        return {}
    return {"before": headline(first[1]["roles"][role]), "after": headline(last[1]["roles"][role])}


def _on_every_sample(artifacts: Artifacts) -> dict[str, BeforeAndAfter]:
    first, last = (each[1].get("every_sample", {}) if each else {} for each in (artifacts.before, artifacts.after))
    return {name: {"before": first[role], "after": last[role]} for role, name in _ROLE_KEYS.items() if role in last}


def _findings(artifacts: Artifacts) -> list[Finding]:
    checked = [phase for phase in artifacts.phases if phase.check and not (phase.verdict and phase.verdict["skipped"])]
    entries = [
        *artifacts.robot_findings,
        *(entry for each in artifacts.recordings.values() for entry in each["findings"]),
    ]
    for phase in checked:
        searched = phase.solution and "path" in phase.solution and phase.verdict and phase.verdict["accepted"]
        current = phase is checked[-1] and not searched
        entries += [entry for entry in phase.check["findings"] if current or entry["code"] not in _CURABLE]
        judged = phase.verdict["findings"] if phase.verdict else []
        entries += [entry for entry in judged if phase is artifacts.decisive or entry["code"] not in _OF_THE_LAST_FIT]
    return merged(waive(map(Finding.from_json, entries + artifacts.analysis.get("findings", [])), artifacts.waived))


def _phase_summary(phase: PhaseArtifacts, verdict: PhaseOutcome) -> PhaseSummary:
    solution = phase.solution
    return {
        **restricted(verdict, PhaseSummary),
        "engine": solution.get("engine") if solution else None,
        "optimizer": solution.get("optimizer") if solution else None,
        "optimizer_reason": solution.get("reason") if solution else None,
        "check": cast(Check, {key: value for key, value in phase.check.items() if key not in ("format", "findings")}),
    }


def summarise(
    workspace: WorkspaceFiles, artifacts: Artifacts, stopped: Stopped | None, failure: Finding | None = None
) -> Summary:
    """The content of runs/summary.json. `failure` is the error that stopped the run."""
    parameters = by_family(artifacts.analysis.get("parameters", {}))
    verdicts = [phase.verdict for phase in artifacts.phases if phase.verdict]
    findings = _findings(artifacts)
    if failure and not any(finding.severity == "error" for finding in findings):
        findings.insert(0, failure)
    passed = any(verdict["accepted"] for verdict in verdicts)
    # A fault that stopped one phase is no fault of what another phase made.
    relevant = [each for each in findings if stopped or not passed or (each.code, each.severity) != _OF_A_PHASE]
    rejections = [f"Phase {each['name']}: {'; '.join(each['reasons'])}." for each in verdicts if not passed]
    trust = trust_in(artifacts.analysis, relevant, rejections)
    accepted = trust["level"] != "none"
    asset, digest = (
        artifacts.source if passed and not accepted and not stopped else (artifacts.asset, artifacts.asset_sha256)
    )
    step = next_step(artifacts.analysis, relevant, accepted, " ".join(rejections))
    root, config, readings = workspace.root, workspace.config, readings_of(workspace)
    record = read_json(sidecar_of(workspace.home / asset)) if asset else {}
    changes = step.changes or (advised_changes(step.advice, parameters, config) if step.advice else ())
    return {
        "trust": trust,
        "next": step.text,
        "next_action": step.advice["action"] if step.advice else None,
        "next_edits": edits_for(changes, root, config, readings),
        "accepted": accepted,
        "asset": asset,
        "asset_sha256": digest,
        "stopped": stopped,
        "alignment": {name: each["alignment"]["offset"] for name, each in artifacts.recordings.items()},
        "response_lag": {name: each["response_lag"] for name, each in artifacts.recordings.items()},
        "held_out": _figures(artifacts, "validation"),
        "train": _figures(artifacts, "train"),
        "test": _figures(artifacts, "test"),
        "every_sample": _on_every_sample(artifacts),
        "disturbances": last.solution.get("disturbances", []) if (last := artifacts.decisive) and last.solution else [],
        "parameters": {family: entries for family, entries in parameters.items() if family != CURRENT_SCALE},
        "changed": record.get("changed", {}),
        "current_scale": parameters.get(CURRENT_SCALE, {}),
        "phases": [_phase_summary(phase, phase.verdict) for phase in artifacts.phases if phase.verdict],
        "units": artifacts.analysis.get("units", {}) if accepted else {},
        "advice": artifacts.analysis.get("advice", []),
        "analysis": cast(Analysis, {key: value for key, value in artifacts.analysis.items() if key in _ANALYSIS}),
        "findings": with_edits(as_records(findings), root, config, readings),
    }
