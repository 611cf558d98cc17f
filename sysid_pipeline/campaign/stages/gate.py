"""Judge a phase's candidate on held-out data, and pass on an asset either way."""

from statistics import fmean

from sysid_pipeline.analysis.validation.gate import judge, solve_findings
from sysid_pipeline.artifacts.scores import BeforeAndAfter, headline
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.artifacts.verdicts import PhaseOutcome, Verdict, VerdictFile
from sysid_pipeline.assets.usd.layer import restamp
from sysid_pipeline.campaign.provenance.record import provenance_of, write_sidecar
from sysid_pipeline.campaign.workspace import ASSET, REJECTED, WorkspaceFiles
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import VerdictError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import Finding, as_records, waive
from sysid_pipeline.support.storage import digest, read_json, sha256, write_bytes, write_csv, write_json


def gate(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/gate."""
    settings = workspace.config.phases[phase]
    runs = workspace.runs / phase
    parent = workspace.input_asset(phase)
    solution = workspace.solution(phase)
    candidate = runs / "apply" / ASSET
    asset = runs / "gate" / ASSET
    before, after = (
        each["roles"] | each.get("judged", {})
        for each in (workspace.scores_before(phase), workspace.scores(phase, "replay"))
    )
    role = "validation" if "validation" in after else "train"
    skipped = not solution["parameters"]
    rules = [] if skipped else judge(settings.gate, before[role], after[role], solution["bound_hits"])
    found = waive(map(Finding.from_json, solution.get("findings", [])), workspace.config.waive)
    rules += [
        {"rule": each.code, "passed": False, "text": each.message, "finding": True}
        for each in found
        if each.severity == "error"
    ]
    if settings.gate.parity and rules and all(rule["passed"] for rule in rules):
        from sysid_pipeline.campaign.parity import parity_of, parity_text

        parity = parity_of(workspace, candidate, settings.gate.parity)
        rules.append({"rule": "parity", "passed": parity["passed"], "text": parity_text(parity)})
    reasons = (
        ["none of its families applies to these logs"]
        if skipped
        else [rule["text"] for rule in rules if not rule["passed"]]
    )
    verdict: Verdict = {
        "name": phase,
        "accepted": not reasons,
        "skipped": skipped,
        "reasons": reasons,
        "judged_on": role,
        "rules": rules,
    }
    figures: BeforeAndAfter = {"before": headline(before[role]), "after": headline(after[role])}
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
    rejected = read_json(parent.with_name(REJECTED))["phases"]
    write_json(asset.with_name(REJECTED), {"phases": rejected | ({phase: solution["parameters"]} if reasons else {})})

    # The last verdict stands, in DVC's graph, for everything that any phase produced.
    artifacts = digest([sha256(runs / name) for name in ("check", "baseline", "solve/solution.json", "replay")])
    outcome: PhaseOutcome = {
        **verdict,
        "before": figures["before"],
        "after": figures["after"],
        "candidate_sha256": sha256(candidate),
        "artifacts": artifacts,
        "findings": [] if skipped else as_records([*found, *solve_findings(phase, solution, after)]),
    }
    write_json(asset.with_name("verdict.json"), VerdictFile(**verdict, history=[*workspace.outcomes(parent), outcome]))
    write_json(asset.with_name("metrics.json"), _metrics(not reasons, figures, solution))
    rows = [
        [f"{joint} {when}", scores[role]["joints"][joint]["position_rmse"]]
        for joint in after[role]["joints"]
        for when, scores in (("before", before), ("after", after))
    ]
    write_csv(asset.with_name("joints.csv"), ("joint", "position_rmse"), rows)
    report(f"{'skipped' if skipped else 'rejected'}: {'; '.join(reasons)}" if reasons else "accepted")
    if reasons and settings.required:
        raise VerdictError(f"The required phase '{phase}' was rejected: {'; '.join(reasons)}. See runs/report.html.")


def _metrics(accepted: bool, figures: BeforeAndAfter, solution: SolutionRecord) -> Json:
    """The few figures that DVC's tables compare: the held-out error, and each family's mean over its members."""
    values: dict[str, list[float]] = {}
    vectors = {each["family"] for each in solution["parameters"] if each["component"]}
    for each, value in zip(solution["parameters"], solution["values"]):
        if each["family"] not in vectors:
            values.setdefault(each["family"], []).append(value)
    errors = {"before": figures["before"].get("position_rmse"), "after": figures["after"].get("position_rmse")}
    return {"accepted": accepted, "position_rmse": errors, "mean": {name: fmean(own) for name, own in values.items()}}
