"""Judge a phase's candidate on held-out data, and pass on an asset either way."""

from pathlib import Path
from statistics import fmean

from sysid_pipeline.artifacts.scores import BeforeAndAfter, main_channel
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.artifacts.verdicts import PhaseOutcome, Verdict, VerdictFile
from sysid_pipeline.assets.usd.layer import restamp
from sysid_pipeline.campaign.provenance.record import provenance_of, write_sidecar
from sysid_pipeline.campaign.workspace import ASSET, REJECTED, WorkspaceFiles
from sysid_pipeline.estimation.gate import ParitySettings, decide
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import VerdictError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import as_records
from sysid_pipeline.support.storage import digest, read_json, sha256, write_bytes, write_csv, write_json


def gate(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/gate."""
    settings = workspace.config.phases[phase]
    runs = workspace.runs / phase
    parent = workspace.input_asset(phase)
    solution = workspace.solution(phase)
    candidate = runs / "apply" / ASSET
    asset = runs / "gate" / ASSET
    scores = workspace.scores_before(phase), workspace.scores(phase, "replay")
    verdict, figures, findings = decide(phase, settings.gate, *scores, solution, workspace.config.waive)
    if settings.gate.parity and verdict["accepted"]:
        _require_parity(workspace, candidate, settings.gate.parity, verdict)
    role, rules, reasons, skipped = verdict["judged_on"], verdict["rules"], verdict["reasons"], verdict["skipped"]
    if reasons:
        write_bytes(asset, parent.read_bytes())
    else:
        provenance = provenance_of(candidate)
        provenance["phases"][-1] |= {
            "verdict": "accepted",
            "judged_on": role,
            "policy": settings.gate.model_dump(mode="json"),
            "rules": rules,
            "held_out": figures if role == "validation" else {},
        }
        restamp(asset, candidate, provenance)
    write_sidecar(asset)
    write_json(asset.with_name(REJECTED), _rejected(read_json(parent.with_name(REJECTED)), verdict, solution))

    # The last verdict stands, in DVC's graph, for everything that any phase produced.
    artifacts = digest([sha256(runs / name) for name in ("check", "baseline", "solve/solution.json", "replay")])
    outcome: PhaseOutcome = {
        **verdict,
        "before": figures["before"],
        "after": figures["after"],
        "candidate_sha256": sha256(candidate),
        "artifacts": artifacts,
        "findings": as_records(findings),
    }
    write_json(asset.with_name("verdict.json"), VerdictFile(**verdict, history=[*workspace.outcomes(parent), outcome]))
    write_json(asset.with_name("metrics.json"), _metrics(not reasons, figures, solution))
    before, after = ((found["roles"] | found.get("judged", {}))[role]["joints"] for found in scores)
    keys = ("position_rmse", "effort_rmse")
    rows = [
        [f"{joint} {when}", *map(joints[joint].get, keys)]
        for joint in after
        for when, joints in (("before", before), ("after", after))
    ]
    write_csv(asset.with_name("joints.csv"), ("joint", *keys), rows)
    report(f"{'skipped' if skipped else 'rejected'}: {'; '.join(reasons)}" if reasons else "accepted")
    if reasons and settings.required:
        raise VerdictError(f"The required phase '{phase}' was rejected: {'; '.join(reasons)}. See runs/report.html.")


def _require_parity(workspace: WorkspaceFiles, candidate: Path, settings: ParitySettings, verdict: Verdict) -> None:
    """Add one more rule to a verdict. It takes other simulators, so it is tried only once all else has passed."""
    from sysid_pipeline.campaign.parity import parity_of, parity_text

    parity = parity_of(workspace, candidate, settings)
    verdict["rules"].append({"rule": "parity", "passed": parity["passed"], "text": parity_text(parity)})
    if not parity["passed"]:
        verdict["accepted"], verdict["reasons"] = False, [parity_text(parity)]


def _rejected(earlier: Json, verdict: Verdict, solution: SolutionRecord) -> Json:
    """The parameters of each rejected phase so far. One is `unfinished` if it met all the rules of its own policy."""
    phases, unfinished = dict(earlier["phases"]), list(earlier.get("unfinished", ()))
    if not verdict["accepted"]:
        phases[verdict["name"]] = solution["parameters"]
        if all(rule["passed"] or "finding" in rule for rule in verdict["rules"]):
            unfinished.append(verdict["name"])
    return {"phases": phases, "unfinished": unfinished}


def _metrics(accepted: bool, figures: BeforeAndAfter, solution: SolutionRecord) -> Json:
    """The few figures that DVC's tables compare: the held-out error, and each family's mean over its members."""
    values: dict[str, list[float]] = {}
    vectors = {each["family"] for each in solution["parameters"] if each["component"]}
    for each, value in zip(solution["parameters"], solution["values"]):
        if each["family"] not in vectors:
            values.setdefault(each["family"], []).append(value)
    key = f"{main_channel(figures['after'])}_rmse"
    errors = {"before": figures["before"].get(key), "after": figures["after"].get(key)}
    return {"accepted": accepted, key: errors, "mean": {name: fmean(own) for name, own in values.items()}}
