"""Gather a campaign's artifacts, and condense them into runs/summary.json."""

import math
from pathlib import Path
from typing import Any, cast

from sysid_pipeline.artifacts.analysis import Analysis, Check, by_family
from sysid_pipeline.artifacts.scores import BeforeAndAfter, Figures, Scores, headline, main_channel
from sysid_pipeline.artifacts.summary import PhaseSummary, Stopped, Summary, TorqueError
from sysid_pipeline.artifacts.verdicts import PhaseOutcome
from sysid_pipeline.campaign.edits import advised_changes, edits_for, readings_of, with_edits, with_its_like
from sysid_pipeline.campaign.provenance.record import sidecar_of
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.estimation.conclusions.trust import NextStep, next_step, trust_in
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE
from sysid_pipeline.estimation.verdict import unlike_motion
from sysid_pipeline.report.artifacts import Artifacts, PhaseArtifacts
from sysid_pipeline.support.findings import Finding, as_records, merged, questions_of, waive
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
    "torque",
    "base_parameters",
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
    has_asset = failed != "source" and (workspace.home / asset).is_file()  # questions can come before any stage
    return Artifacts(
        asset=asset if has_asset else None,
        asset_sha256=sha256(workspace.home / asset) if has_asset else None,
        robot_findings=read_json(workspace.source_asset.with_name("verdict.json"))["findings"] if has_asset else [],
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


def _torque_errors(artifacts: Artifacts) -> dict[str, TorqueError]:
    first, last = (
        found[1]["roles"].get("validation") if found else None for found in (artifacts.before, artifacts.after)
    )
    if not first or not last or main_channel(last) != "effort":
        return {}
    return {
        name: {
            "before": first["joints"][name]["effort_rmse"],
            "after": last["joints"][name]["effort_rmse"],
            "before_percent": first["yardsticks"][name]["percent"],
            "after_percent": yardstick["percent"],
        }
        for name, yardstick in last["yardsticks"].items()
    }


def _on_every_sample(artifacts: Artifacts) -> dict[str, BeforeAndAfter]:
    first, last = (each[1].get("every_sample", {}) if each else {} for each in (artifacts.before, artifacts.after))
    return {name: {"before": first[role], "after": last[role]} for role, name in _ROLE_KEYS.items() if role in last}


def _undisturbed(artifacts: Artifacts) -> dict[str, BeforeAndAfter]:
    first, last = (found[1]["roles"] if found else {} for found in (artifacts.before, artifacts.after))
    return {
        name: {
            "before": headline(first[role].get("undisturbed", first[role])),
            "after": headline(scores["undisturbed"]),
        }
        for role, name in _ROLE_KEYS.items()
        for scores in [last.get(role)]
        if scores and "undisturbed" in scores
    }


def _findings(artifacts: Artifacts, *, accepted: bool) -> list[Finding]:
    checked = [phase for phase in artifacts.phases if phase.check and not (phase.verdict and phase.verdict["skipped"])]
    of_the_logs = [entry for log in artifacts.recordings.values() for entry in log["findings"]]
    # The check weighs each log's errors against the other logs of its recorder, and lists those that stand.
    entries = [
        *artifacts.robot_findings,
        *(entry for entry in of_the_logs if not checked or entry["severity"] != "error"),
    ]
    for phase in checked:
        searched = phase.solution and "path" in phase.solution and phase.verdict and phase.verdict["accepted"]
        current = phase is checked[-1] and not searched
        entries += [entry for entry in phase.check["findings"] if current or entry["code"] not in _CURABLE]
        for entry in phase.verdict["findings"] if phase.verdict else []:
            # What had one phase rejected is no fault of what another made. It stays among that phase's reasons.
            is_superseded = entry["code"] in _OF_THE_LAST_FIT or (accepted and entry["severity"] == "error")
            if phase is artifacts.decisive or not is_superseded:
                entries.append(entry)
    return merged(waive(map(Finding.from_json, entries + artifacts.analysis.get("findings", [])), artifacts.waived))


def _phase_summary(phase: PhaseArtifacts, verdict: PhaseOutcome) -> PhaseSummary:
    solution = phase.solution
    return {
        **restricted(verdict, PhaseSummary),
        "engine": solution.get("engine") if solution else None,
        "optimizer": solution.get("optimizer") if solution else None,
        "optimizer_reason": solution.get("reason") if solution else None,
        "check": cast(
            Check, {key: value for key, value in phase.check.items() if key not in ("format", "findings", "understood")}
        ),
    }


def summarise(
    workspace: WorkspaceFiles, artifacts: Artifacts, stopped: Stopped | None, failure: Finding | None = None
) -> Summary:
    """The content of runs/summary.json. `failure` is the error that stopped the run."""
    summary, step = condense(artifacts, stopped, failure)
    root, config, readings = workspace.root, workspace.config, readings_of(workspace)
    changes = step.changes or (advised_changes(step.advice, summary["parameters"], config) if step.advice else ())
    summary["next_edits"] = edits_for(with_its_like(changes, summary["findings"]), root, config, readings)
    summary["findings"] = with_edits(summary["findings"], root, config, readings)
    summary["questions"] = questions_of(summary["findings"])
    if artifacts.asset:
        summary["changed"] = read_json(sidecar_of(workspace.home / artifacts.asset)).get("changed", {})
    return summary


def condense(
    artifacts: Artifacts, stopped: Stopped | None = None, failure: Finding | None = None
) -> tuple[Summary, NextStep]:
    """All of the summary that needs no workspace: it has no edits, and no `changed` values."""
    parameters = by_family(artifacts.analysis.get("parameters", {}))
    verdicts = [phase.verdict for phase in artifacts.phases if phase.verdict]
    accepted = any(verdict["accepted"] for verdict in verdicts) and not stopped
    findings = _findings(artifacts, accepted=accepted)
    if failure and not any(finding.severity == "error" for finding in findings):
        findings.insert(0, failure)
    rejections = [
        f"Phase {verdict['name']}: {'; '.join(verdict['reasons'])}." for verdict in verdicts if verdict["reasons"]
    ]
    step = next_step(artifacts.analysis, findings, accepted, " ".join(rejections))
    last = artifacts.decisive
    chunks = [chunk for log in artifacts.recordings.values() for chunk in log["chunks"] if chunk["role"] == "train"]
    summary: Summary = {
        "trust": trust_in(artifacts.analysis, findings, None if accepted else rejections),
        "next": step.text,
        "next_action": step.advice["action"] if step.advice else None,
        "next_edits": [],
        "questions": [],
        "understood": next(
            (phase.check["understood"] for phase in artifacts.phases if "understood" in phase.check), []
        ),
        "accepted": accepted,
        "asset": artifacts.asset,
        "asset_sha256": artifacts.asset_sha256,
        "stopped": stopped,
        "base": "free" if any(chunk.get("base") == "free" for chunk in chunks) else "fixed",
        "alignment": {name: log["alignment"]["offset"] for name, log in artifacts.recordings.items()},
        "response_lag": {name: log["response_lag"] for name, log in artifacts.recordings.items()},
        "held_out": _figures(artifacts, "validation"),
        "train": _figures(artifacts, "train"),
        "test": _figures(artifacts, "test"),
        "torque_errors": _torque_errors(artifacts),
        "unlike_motion": _unlike_motion(last) if accepted and last else {},
        "covered": artifacts.analysis.get("covered", {}),
        "every_sample": _on_every_sample(artifacts),
        "undisturbed": _undisturbed(artifacts),
        "disturbances": last.solution.get("disturbances", []) if last and last.solution else [],
        "parameters": {family: entries for family, entries in parameters.items() if family != CURRENT_SCALE},
        "changed": {},
        "current_scale": parameters.get(CURRENT_SCALE, {}),
        "phases": [_phase_summary(phase, phase.verdict) for phase in artifacts.phases if phase.verdict],
        "units": artifacts.analysis.get("units", {}) if accepted else {},
        "advice": artifacts.analysis.get("advice", []),
        "analysis": cast(Analysis, {key: value for key, value in artifacts.analysis.items() if key in _ANALYSIS}),
        "findings": as_records(findings),
    }
    if "calibration" in artifacts.analysis:
        summary["calibration"] = artifacts.analysis["calibration"]
        summary["unlike_motion"] = _anywhere(summary) if accepted else {}
    return summary, step


def _anywhere(summary: Summary) -> Figures:
    """A calibration's error over the joints' whole ranges: the doubt in its geometry, on top of what it has shown."""
    shown = summary.get("undisturbed", {}).get("held_out") or summary["held_out"] or summary["train"]
    return {
        "pose_rmse": math.hypot(shown["after"]["pose_rmse"] or 0.0, summary["calibration"]["next_poses"]["expected"])
    }


def _unlike_motion(phase: PhaseArtifacts) -> Figures:
    """With the same keys as the held-out figures, and never less than those have shown."""
    if not phase.replay or not phase.solution:
        return {}
    roles = phase.replay["roles"]
    expected, held_out = unlike_motion(roles["train"], phase.solution), roles.get("validation", roles["train"])
    shown = headline(held_out.get("undisturbed", held_out))
    return {key: max(expected.get(key) or 0.0, error or 0.0) for key, error in shown.items()}
