"""Accept or reject a fit: by the verdict on its written asset, and by the policy that the user declared beforehand."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from sysid_pipeline.artifacts.scores import (
    BeforeAndAfter,
    Figures,
    RoleScores,
    Scores,
    headline,
    main_channel,
    main_error,
)
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.artifacts.verdicts import Rule, Verdict
from sysid_pipeline.estimation.calibration.verdict import pose_findings
from sysid_pipeline.estimation.settings import NotNegative, Positive
from sysid_pipeline.estimation.verdict import verdict
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding, waive
from sysid_pipeline.support.settings import Settings

ScoredChannel = Literal["position", "velocity", "effort", "pose", "orientation"]
Percent = Annotated[float, Field(ge=0, lt=100)]
_ROUND_OFF = 1e-9
_SCORE_GAP = 0.02


class ParitySettings(Settings):
    """How closely other simulators must agree with MuJoCo."""

    # Compared with MuJoCo.
    engines: tuple[Literal["mujoco", "featherstone", "newton", "physx", "warp"], ...] = ("newton",)
    difference: Positive = 0.005  # rad RMS between any two engines
    error_percent: NotNegative = 25.0  # by which an engine's error against the recording may exceed MuJoCo's,
    error_slack: NotNegative = 0.001  # plus this many rad


class GatePolicy(Settings):
    """Every rule is judged on the validation chunks, against the phase's own input.

    Where nothing is replayed, the rules on position apply to the effort.
    """

    cost_falls_percent: Percent | None = 0.0  # null drops the rule
    improve_percent: dict[ScoredChannel, Percent | None] = {}  # RMSE must fall by at least this
    worsen_percent: dict[ScoredChannel, NotNegative | None] = {"position": 2.0}  # RMSE may rise by at most this
    # A joint's position RMSE may rise by this, plus half of all the joints' RMSE.
    joint_worsen_percent: NotNegative | None = None
    no_bound_hits: bool = False
    no_regression: bool = False  # no channel of any joint or chunk may get worse at all
    parity: ParitySettings | None = None


def _change(before: float | None, after: float | None) -> float:
    """In percent. A figure is None where its replay diverged."""
    if after is None:
        return np.inf
    if before is None:
        return -100.0
    return 100 * (after / before - 1) if before else (np.inf if after else 0.0)


def _limit_rule(
    name: str, label: str, before: Figures, after: Figures, key: str, most: float, *, strict: bool = False
) -> Rule:
    if key not in after:
        return {"rule": name, "passed": False, "text": f"{label} is not measured in the held-out data"}
    change = _change(before[key], after[key])
    passed = change < most - _ROUND_OFF if strict else change <= most + _ROUND_OFF
    need = (
        f"may rise by at most {most:g}%"
        if most > 0
        else f"must fall by at least {-most:g}%"
        if most
        else "must fall"
        if strict
        else "must not rise"
    )
    happened = f"changed by {change:+.1f}%" if np.isfinite(change) else "diverged"
    return {
        "rule": name,
        "passed": bool(passed),
        "before": before[key],
        "after": after[key],
        "change_percent": change,
        "text": f"{label} {happened} and {need}",
    }


def _regressions(before: RoleScores, after: RoleScores) -> Iterator[str]:
    for breakdown in ("joints", "chunks"):
        for name, figures in after[breakdown].items():
            for key, value in figures.items():
                if key.endswith("_rmse") and _change(before[breakdown][name][key], value) > _ROUND_OFF:
                    yield f"{key.removesuffix('_rmse')} of {name}"


def _joint_rule(percent: float, before: RoleScores, after: RoleScores) -> Rule:
    """A total can fall while one joint drifts away. A joint that was nearly exact may still change a little."""
    slack, key = (main_error(after) or 0.0) / 2, f"{main_channel(after)}_rmse"
    worse = [
        f"{name} ({old:.3g} to {new:.3g})"
        for name, figures in after["joints"].items()
        for old, new in [(before["joints"][name].get(key), figures.get(key))]
        if old is not None and new is not None and new > (1 + percent / 100) * old + slack
    ]
    return {
        "rule": "joints",
        "passed": not worse,
        "text": f"{main_channel(after)} RMSE got worse on {listing(worse, 4) or 'no joint'}",
    }


def judge(policy: GatePolicy, before: RoleScores, after: RoleScores, bound_hits: Sequence[str]) -> list[Rule]:
    """Each rule with its figure, from one role's scores."""
    old, new = headline(before), headline(after)
    rules: list[Rule] = [
        {
            "rule": "stable",
            "passed": not after["diverged"],
            "text": f"the replay {'diverged' if after['diverged'] else 'stayed stable'}",
        }
    ]
    if policy.cost_falls_percent is not None:
        rules.append(_limit_rule("cost_falls", "cost", old, new, "cost", -policy.cost_falls_percent, strict=True))
    for name, sign, limits in (("improve", -1, policy.improve_percent), ("worsen", 1, policy.worsen_percent)):
        for asked, percent in limits.items():
            channel = main_channel(new) if asked == "position" else asked
            if percent is not None:
                label, key = f"{channel} RMSE", f"{channel}_rmse"
                rules.append(_limit_rule(f"{name}.{channel}", label, old, new, key, sign * percent))
    if policy.joint_worsen_percent is not None:
        rules.append(_joint_rule(policy.joint_worsen_percent, before, after))
    if policy.no_bound_hits:
        rules.append(
            {
                "rule": "no_bound_hits",
                "passed": not bound_hits,
                "text": f"at a bound: {listing(bound_hits) or 'no parameter'}",
            }
        )
    if policy.no_regression:
        worse = list(_regressions(before, after))
        rules.append(
            {"rule": "no_regression", "passed": not worse, "text": f"worse than before: {listing(worse) or 'nothing'}"}
        )
    return rules


def decide(
    name: str, policy: GatePolicy, before: Scores, after: Scores, solution: SolutionRecord, waived: Sequence[str] = ()
) -> tuple[Verdict, BeforeAndAfter, list[Finding]]:
    """A phase's verdict, the figures that it rests on, and all that the solve and the verdict have found."""
    old, new = (scores["roles"] | scores.get("judged", {}) for scores in (before, after))
    role = "validation" if "validation" in new else "train"
    figures: BeforeAndAfter = {"before": headline(old[role]), "after": headline(new[role])}
    skipped = not solution["parameters"]
    rules, findings = list[Rule](), list[Finding]()
    if not skipped:
        # A push would drown what the rules compare. The verdict below has every sample.
        calm = [scores[role].get("undisturbed", scores[role]) for scores in (old, new)]
        rules = judge(policy, calm[0], calm[1], solution["bound_hits"])
        found = pose_findings(before, after) if "calibration" in solution else verdict(old, new, solution)
        findings = waive([*map(Finding.from_json, solution.get("findings", [])), *found], waived)
        findings += _solve_findings(name, solution, new)
    for error in (finding for finding in findings if finding.severity == "error"):
        rules.append({"rule": error.code, "passed": False, "text": error.message, "finding": True})
    reasons = (
        ["none of its families applies to these logs"]
        if skipped
        else [rule["text"] for rule in rules if not rule["passed"]]
    )
    decided = Verdict(name=name, accepted=not reasons, skipped=skipped, reasons=reasons, judged_on=role, rules=rules)
    return decided, figures, findings


def _solve_findings(phase: str, solution: SolutionRecord, replayed: dict[str, RoleScores]) -> Iterator[Finding]:
    """Where a solve ran out of budget, or its own score and its asset's replay differ."""
    own, other = solution["data_cost"], replayed["train"].get("undisturbed", replayed["train"])["cost"]
    if other is None or abs(other - own) > _SCORE_GAP * own + 1e-6:
        cause = (
            f"The solve scored {own:.5g} in {solution['engine']}, but its asset replays at {other or float('inf'):.5g}."
        )
        yield Finding(
            "score_gap", "warning", cause, "Trust the replay. If the motion is chaotic, set simulation.window.", phase
        )
    if not solution["converged"] and solution["optimizer"] == "levenberg_marquardt" and "path" not in solution:
        yield Finding(
            "budget_spent",
            "warning",
            "The solver was still improving when its budget ran out.",
            "Raise solver.max_iterations.",
            phase,
        )
