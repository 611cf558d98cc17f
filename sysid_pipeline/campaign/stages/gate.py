"""Judge a phase's candidate on held-out data, and pass on an asset either way."""

from collections.abc import Iterator

from sysid_pipeline.analysis.gate import judge
from sysid_pipeline.analysis.scoring import headline
from sysid_pipeline.assets.usd_layer import restamp
from sysid_pipeline.campaign.provenance import provenance_of, write_sidecar
from sysid_pipeline.campaign.workspace import ASSET, REJECTED, Workspace
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.errors import VerdictError
from sysid_pipeline.model.findings import Finding
from sysid_pipeline.model.progress import report
from sysid_pipeline.model.storage import digest, read_json, sha256, write_bytes, write_csv, write_json

_SCORE_GAP = 0.02


def gate(workspace: Workspace, phase: str) -> None:
    settings = workspace.config.phases[phase]
    runs = workspace.runs / phase
    parent = workspace.input_asset(phase)
    solution = read_json(runs / "solve" / "solution.json")
    candidate = runs / "apply" / ASSET
    asset = runs / "gate" / ASSET
    before, after = (read_json(runs / stage / "scores.json")["roles"] for stage in ("baseline", "replay"))
    role = "validation" if "validation" in after else "train"
    skipped = not solution["parameters"]
    rules = [] if skipped else judge(settings.gate, before[role], after[role], solution["bound_hits"])
    if settings.gate.parity and rules and all(rule["passed"] for rule in rules):
        from sysid_pipeline.campaign.parity import parity_of, parity_text

        parity = parity_of(workspace, candidate, settings.gate.parity)
        rules.append({"rule": "parity", "passed": parity["passed"], "text": parity_text(parity)})
    reasons = (
        ["none of its families applies to these logs"]
        if skipped
        else [rule["text"] for rule in rules if not rule["passed"]]
    )
    verdict = {
        "name": phase,
        "accepted": not reasons,
        "skipped": skipped,
        "reasons": reasons,
        "judged_on": role,
        "rules": rules,
    }
    if reasons:
        write_bytes(asset, parent.read_bytes())
    else:
        provenance = provenance_of(candidate)
        provenance["phases"][-1] |= {
            "verdict": "accepted",
            "judged_on": role,
            "policy": settings.gate.model_dump(mode="json"),
            "rules": rules,
        }
        restamp(asset, candidate, provenance)
    write_sidecar(asset)
    rejected = read_json(parent.with_name(REJECTED))["phases"]
    write_json(asset.with_name(REJECTED), {"phases": rejected | ({phase: solution["parameters"]} if reasons else {})})

    figures = {"before": headline(before[role]), "after": headline(after[role])}
    # The last verdict stands, in DVC's graph, for everything that any phase produced.
    artifacts = digest([sha256(runs / name) for name in ("check", "baseline", "solve/solution.json", "replay")])
    entry = (
        verdict
        | figures
        | {
            "candidate_sha256": sha256(candidate),
            "artifacts": artifacts,
            "findings": [] if skipped else list(_findings(phase, solution, after)),
        }
    )
    history = [*read_json(parent.with_name("verdict.json"))["history"], entry]
    write_json(asset.with_name("verdict.json"), verdict | {"history": history})
    write_json(asset.with_name("metrics.json"), {"accepted": not reasons} | figures)
    rows = [
        [f"{joint} {when}", scores[role]["joints"][joint]["position_rmse"]]
        for joint in after[role]["joints"]
        for when, scores in (("before", before), ("after", after))
    ]
    write_csv(asset.with_name("joints.csv"), ("joint", "position_rmse"), rows)
    report(f"{'skipped' if skipped else 'rejected'}: {'; '.join(reasons)}" if reasons else "accepted")
    if reasons and settings.required:
        raise VerdictError(f"The required phase '{phase}' was rejected: {'; '.join(reasons)}. See runs/report.html.")


def _findings(phase: str, solution: Json, replayed: Json) -> Iterator[Finding]:
    own, other = solution["data_cost"], replayed["train"]["cost"]
    if other is None or abs(other - own) > _SCORE_GAP * own + 1e-6:
        cause = (
            f"The solve scored {own:.5g} in {solution['engine']}, but its asset replays at {other or float('inf'):.5g}."
        )
        yield Finding(
            "score_gap", "warning", cause, "Trust the replay. If the motion is chaotic, set simulation.window.", phase
        )
    if not solution["converged"] and solution["optimizer"] == "levenberg_marquardt":
        yield Finding(
            "budget_spent",
            "warning",
            "The solver was still improving when its budget ran out.",
            "Raise solver.max_iterations.",
            phase,
        )
