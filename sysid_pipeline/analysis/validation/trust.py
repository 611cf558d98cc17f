"""How far a campaign's result can be trusted, and the one thing to do next."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sysid_pipeline.analysis.bench import ReplayBench
from sysid_pipeline.analysis.uncertainty.identifiability import WIDE
from sysid_pipeline.analysis.validation.explained import guess_rmse
from sysid_pipeline.artifacts.analysis import Analysis, Estimate, Trust
from sysid_pipeline.artifacts.scores import RoleScores
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.model.chunk import ROLES
from sysid_pipeline.support.findings import Finding

# Public logs of real robots leave 0.02 to 0.35 of the guess's error; commands mistaken for positions leave 1 or more.
_UNEXPLAINED = {"train": 0.5, "validation": 0.75}
_NEAR_NOISE = 3.0
# With one of these, the values may be biased although their intervals are narrow.
_DOUBTS = {
    "above_noise": "the error is well above the noise",
    "better_model": "another model fits much better",
    "recording_disagrees": "one recording disagrees with the others",
    "recordings_disagree": "the recordings disagree",
    "needs_joint_refit": "values were fitted while others were held wrong",
    "disturbance_kept": "an outside force seems to act in data that was used",
    "mass_disputed": "the logged torque gives another mass",
    "stopped_short": "the solver stopped short",
}


def unexplained_shares(bench: ReplayBench, scores: Mapping[str, RoleScores]) -> dict[str, float]:
    """By role, the position error over a guess's. Held-out motion that is gentler than training has the latter's."""
    guesses = {role: guess_rmse(bench.experiments(role)) for role in ROLES if role in scores and role in _UNEXPLAINED}
    noise = _NEAR_NOISE * float(np.nanmedian(bench.noise["position"][bench.magnitudes.simulated]))
    return {
        role: error / max(guess, guesses["train"], noise / _UNEXPLAINED[role])
        for role, guess in guesses.items()
        if (error := scores[role]["position_rmse"]) is not None
    }


def unexplained_findings(shares: Mapping[str, float]) -> Iterator[Finding]:
    """An error if the model is little better than taking each joint to be where it was told to be."""
    if role := next((role for role, share in shares.items() if share > _UNEXPLAINED[role]), None):
        cause = (
            f"The model does not explain the logs: its {'training' if role == 'train' else 'held-out'} error is "
            f"{shares[role]:.0%} of that of a guess which needs no model."
        )
        fix = (
            "Check that the mapping has commands and positions the right way round, and each joint's name, sign and "
            "unit. The recipe `auto` looks for such faults, and for what the model lacks."
        )
        yield Finding("unexplained", "error", cause, fix)


def _is_determined(entry: Estimate) -> bool:
    """A value that is plainly zero stops at that bound, and is known all the same."""
    is_zero = entry["verdict"] == "at_bound" and entry["bounds"][0] == 0 and entry["value"] < entry["bounds"][1] / 1000
    return entry["verdict"] == "identifiable" or (is_zero and entry["relative_interval"] < WIDE)


def trust_in(analysis: Analysis, findings: Sequence[Finding], rejections: Sequence[str]) -> Trust:
    """`rejections` says why there is no result, if there is none."""
    if reasons := [each.cause for each in findings if each.severity == "error"] or list(rejections):
        return {"level": "none", "reasons": reasons}
    entries = [each for name, each in analysis.get("parameters", {}).items() if not name.startswith(CURRENT_SCALE)]
    unsure = Counter(each["verdict"].replace("_", " ") for each in entries if not _is_determined(each))
    codes = {each.code for each in findings}
    share = analysis.get("unexplained", {}).get("validation")
    reasons = [
        "No held-out motion has tested it."
        if share is None
        else f"It predicts held-out motion, leaving {share:.1%} of the error of a guess which needs no model."
    ]
    if "held_out_repeats" in codes:
        reasons.append("That motion nearly repeats the training motion.")
    if unsure:
        kinds = ", ".join(f"{count} {verdict}" for verdict, count in unsure.most_common())
        reasons.append(f"{unsure.total()} of its {len(entries)} values are not determined ({kinds}).")
    if doubts := [text for code, text in _DOUBTS.items() if code in codes]:
        reasons.append(f"Its values may be biased: {'; '.join(doubts)}.")
    if unsure or doubts or share is None or "unexplained" in codes or not entries:
        return {"level": "motion", "reasons": reasons}
    return {"level": "values", "reasons": [*reasons, f"All {len(entries)} values are determined."]}


def next_step(analysis: Analysis, findings: Sequence[Finding], accepted: bool) -> str:
    """The most valuable: mend an error, then improve the model, then the proof, then the data."""
    fixes = {each.code: each.fix for each in reversed(findings) if each.fix}
    advice = next(iter(analysis.get("advice", [])), None)
    errors = [each for each in findings if each.severity == "error"]
    if errors and not (advice and errors[0].code == "unexplained" and "better_model" in fixes):
        return errors[0].fix or "Correct that, and run again."
    if advice and advice["action"] not in ("record", "stop"):
        return advice["text"]
    if not accepted:
        return "Compare the replays in runs/report.html, and train on motion like that which was held out."
    proof = next((fixes[code] for code in ("held_out_still", "held_out_repeats") if code in fixes), None)
    return proof or (advice["text"] if advice else "Export the result with `sysid export`.")
