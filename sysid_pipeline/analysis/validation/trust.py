"""How far a campaign's result can be trusted, and the one thing to do next."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.artifacts.analysis import Advice, Analysis, Estimate, Trust
from sysid_pipeline.artifacts.scores import RoleScores
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.identification.acceptance import moving_joints, unexplained_joints
from sysid_pipeline.identification.explained import guess_rmse
from sysid_pipeline.identification.policy import NEAR_NOISE, UNEXPLAINED, WIDE
from sysid_pipeline.identification.reading.registry import HYPOTHESES
from sysid_pipeline.model.chunk import ROLES
from sysid_pipeline.support.changes import Change
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

# With one of these, the values may be biased although their intervals are narrow.
_DOUBTS = {
    "above_noise": "the error is well above the sensors' noise, as on most real robots",
    "better_model": "another model fits much better",
    "recording_disagrees": "one recording disagrees with the others",
    "recordings_disagree": "the recordings disagree",
    "needs_joint_refit": "some were fitted while others were still wrong",
    "disturbance_kept": "an outside force seems to act in data that was used",
    "mass_disputed": "the logged torque gives another mass",
    "stopped_short": "the solver stopped short",
    "joint_unexplained": "a joint's motion is not explained",
    "implausible": "an implausible change would fit better",
    "drift": "the drives change through the log",
}
_OF_THE_LOG = ("implausible", "effort_mismatch", "velocity_mismatch", "drift", "ripple", "joint_unexplained")


def unexplained_shares(bench: ReplayBench, scores: Mapping[str, RoleScores]) -> dict[str, float]:
    """By role, the position error over a guess's. Held-out motion that is gentler than training has the latter's."""
    guesses = {role: guess_rmse(bench.experiments(role)) for role in ROLES if role in scores and role in UNEXPLAINED}
    noise = NEAR_NOISE * float(np.nanmedian(bench.noise["position"][bench.magnitudes.simulated]))
    return {
        role: error / max(guess, guesses["train"], noise / UNEXPLAINED[role])
        for role, guess in guesses.items()
        if (error := scores[role]["position_rmse"]) is not None
    }


def unexplained_findings(bench: ReplayBench, shares: Mapping[str, float]) -> Iterator[Finding]:
    """An error if the model is little better than a guess, or most joints no better than if they were held still."""
    names, engine = np.array(bench.robot.joint_names), bench.fast_engine()
    named = np.zeros(len(names), dtype=bool)
    for role in (role for role in ROLES if role in shares):
        failed, errors = unexplained_joints(bench, bench.experiments(role), engine, bench.robot.dynamics)
        moving, which = moving_joints(bench, errors), "training" if role == "train" else "held-out"
        if role == "validation" and not moving.any():
            cause = "The robot hardly moves in the held-out data, so that proves nothing of the fit."
            yield Finding("held_out_still", "warning", cause, "Hold out a stretch or a log in which it moves.")
            continue
        order = [joint for joint in np.argsort(-np.nan_to_num(errors.model)) if failed[joint] or not failed.any()]
        places = listing(
            (
                f"{names[joint]} at {errors.worst[joint][1]:.1f} s of {errors.worst[joint][0]}"
                for joint in order[:3]
                if errors.worst[joint][0]
            ),
            3,
        )
        fix = (
            f"It is furthest off on {places}: look at what the robot did then. No sign was found of "
            f"{', '.join(HYPOTHESES.values())}. That leaves an outside force, a controller that is no PD law, or a "
            "model of another robot."
        )
        still = f"{listing(names[failed], 4)} no better than by holding {'it' if failed.sum() == 1 else 'them'} still"
        # A few joints that fail are named, and the rest are judged without them.
        model, guess = (np.sqrt(np.nansum(each[~failed] ** 2)) for each in (errors.model, errors.guess))
        share = min(shares[role], model / max(guess, 1e-12)) if failed.any() else shares[role]
        if share > UNEXPLAINED[role] or 2 * failed.sum() > moving.sum():
            why = (
                f"replays {still} in the {which} data"
                if failed.any()
                else f"has {shares[role]:.0%} of the {which} error of a robot that just followed its commands"
            )
            yield Finding("unexplained", "error", f"The model does not explain the logs: it {why}.", fix)
            return
        if (failed & ~named).any():
            named |= failed
            yield Finding("joint_unexplained", "warning", f"The model replays {still} in the {which} data.", fix)


def _is_determined(entry: Estimate) -> bool:
    """A value that is plainly zero stops at that bound, and is known all the same."""
    is_zero = entry["verdict"] == "at_bound" and entry["bounds"][0] == 0 and entry["value"] < entry["bounds"][1] / 1000
    return entry["verdict"] == "identifiable" or (is_zero and entry["relative_interval"] < WIDE)


def trust_in(analysis: Analysis, findings: Sequence[Finding], rejections: Sequence[str]) -> Trust:
    """`rejections` says why there is no result, if there is none."""
    if reasons := [each.cause for each in findings if each.severity == "error"] or list(rejections):
        return {"level": "none", "reasons": reasons}
    of_the_log = (CURRENT_SCALE, "hidden_servo")  # these are not written to the asset
    entries = [each for name, each in analysis.get("parameters", {}).items() if not name.startswith(of_the_log)]
    unsure = sum(not _is_determined(each) for each in entries)
    codes = {each.code for each in findings}
    share = analysis.get("unexplained", {}).get("validation")
    untested = any(each.code == "held_out_still" for each in findings)
    reasons = ["No held-out motion has tested it." if share is None else "It predicts held-out motion."]
    if "simulated_log" in codes:
        reasons.insert(0, "It was fitted to a simulated robot, and says nothing about a real one.")
    if "held_out_repeats" in codes:
        reasons.append("That motion nearly repeats the training motion.")
    if unsure:
        reasons.append(f"{unsure} of its {len(entries)} values are too uncertain to serve as measurements.")
    if doubts := [text for code, text in _DOUBTS.items() if code in codes]:
        reasons.append(f"Its values may be biased: {'; '.join(doubts)}.")
    if untested:
        reasons.append("Some joints do not move in the held-out data, so it has not tested them.")
    if unsure or doubts or untested or share is None or "unexplained" in codes or not entries:
        return {"level": "motion", "reasons": reasons}
    return {"level": "values", "reasons": [*reasons, f"All {len(entries)} values are determined."]}


class NextStep(NamedTuple):
    """A sentence, and where it came from: a finding with its `changes`, or `advice`."""

    text: str
    changes: tuple[Change, ...] = ()
    advice: Advice | None = None


def next_step(analysis: Analysis, findings: Sequence[Finding], accepted: bool, reason: str = "") -> NextStep:
    """The most valuable: mend an error, then improve the model, then the proof, then the data.

    `reason` is why the result was not accepted.
    """
    fixes = {each.code: each.fix for each in reversed(findings) if each.fix}
    advice = next(iter(analysis.get("advice", [])), None)
    errors = sorted((each for each in findings if each.severity == "error"), key=lambda each: not each.changes)
    if errors and not (advice and errors[0].code == "unexplained" and "better_model" in fixes):
        return NextStep(f"{errors[0].cause} {errors[0].fix}".strip(), errors[0].changes)
    # A fault of the log comes before any advice on the model, which would only bend to it.
    faults = (each for each in findings if each.code in _OF_THE_LOG)
    if fault := next(
        (each for each in faults if each.code != "joint_unexplained" or "better_model" not in fixes), None
    ):
        return NextStep(f"{fault.cause} {fault.fix}".strip(), fault.changes)
    if advice and advice["action"] not in ("record", "stop"):
        return NextStep(advice["text"], advice=advice)
    if not accepted:
        return NextStep(
            f"{reason} Train on motion like that which was held out, or hold out motion like the rest.".strip()
        )
    if proof := next((fixes[code] for code in ("held_out_still", "held_out_repeats") if code in fixes), None):
        return NextStep(proof)
    return NextStep(advice["text"], advice=advice) if advice else NextStep("Export the model.")
