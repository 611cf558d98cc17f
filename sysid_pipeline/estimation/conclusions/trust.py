"""How far a campaign's result can be trusted, and the one thing to do next."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.artifacts.analysis import Advice, Analysis, Estimate, Trust
from sysid_pipeline.estimation.identifiability import WIDE
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE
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
    "unexplained": "it does not explain the logs",
    "missing_effect": "the robot has something that the model lacks",
    "channel_worse": "it makes a logged channel worse",
    "too_little_motion": "the joints move too briefly",
    "drift": "the drives change through the log",
}
_NAMES = {"viscous": "viscous friction", "delay": "the delay"}
_OF_THE_LOG = (
    "implausible",
    "effort_mismatch",
    "velocity_mismatch",
    "drift",
    "ripple",
    "joint_unexplained",
    "too_little_motion",
)


def _is_determined(entry: Estimate) -> bool:
    """A value that is plainly zero stops at that bound, and is known all the same."""
    is_zero = entry["verdict"] == "at_bound" and entry["bounds"][0] == 0 and entry["value"] < entry["bounds"][1] / 1000
    return entry["verdict"] == "identifiable" or (is_zero and entry["relative_interval"] < WIDE)


def what_is_known(parameters: Mapping[str, Estimate]) -> str:
    """Such as "Friction is known to 12%, and armature to 40%. Viscous friction is not known."

    A family's figure is the median of its intervals' reach over their values.
    """
    reaches = defaultdict[str, list[float]](list)
    for name, entry in parameters.items():
        family = name.partition(".")[0]
        # A place or an offset is not known to a share of itself.
        if entry["bounds"][0] >= 0 and family != "inertia":
            reach = max(entry["value"] - entry["low"], entry["high"] - entry["value"])
            reaches[family].append(reach / entry["value"] if entry["value"] > 0 else np.inf)
    shares = {
        _NAMES.get(family, family.replace("_", " ")): float(np.median(found)) for family, found in reaches.items()
    }
    known = [
        (family, max(share, 0.01)) for family, share in sorted(shares.items(), key=lambda pair: pair[1]) if share < 1
    ]
    unknown = [family for family, share in shares.items() if share >= 1]
    phrases = [
        f"{family} {'to' if place else 'is known to'} {share:.0%}" for place, (family, share) in enumerate(known)
    ]
    sentences = [listing(phrases, 5)] if known else []
    sentences += [f"{listing(unknown, 5)} {'is' if len(unknown) == 1 else 'are'} not known"] if unknown else []
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)


def trust_in(analysis: Analysis, findings: Sequence[Finding], rejections: Sequence[str] | None) -> Trust:
    """`rejections` says why there is no result, and is None if there is one. That is the gates' decision alone."""
    if rejections is not None:
        errors = [finding.cause for finding in findings if finding.severity == "error"]
        return {"level": "none", "reasons": errors or list(rejections)}
    if "trust" in analysis:
        return analysis["trust"]
    entries = {
        name: entry for name, entry in analysis.get("parameters", {}).items() if not name.startswith(CURRENT_SCALE)
    }
    all_determined = bool(entries) and all(map(_is_determined, entries.values()))
    codes = {finding.code for finding in findings}
    tested = "validation" in analysis.get("unexplained", {})
    reasons = ["It predicts held-out motion." if tested else "No held-out motion has tested it."]
    if "simulated_log" in codes:
        reasons.insert(0, "It was fitted to a simulated robot, and says nothing about a real one.")
    if "held_out_repeats" in codes:
        reasons.append("That motion nearly repeats the training motion.")
    if not all_determined:
        reasons.append(what_is_known(entries) or "Its values are too uncertain to serve as measurements.")
    doubts = [text for code, text in _DOUBTS.items() if code in codes]
    if doubts:
        reasons.append(f"Its values may be biased: {'; '.join(doubts)}.")
    if "held_out_still" in codes:
        reasons.append("Some joints do not move in the held-out data, so it has not tested them.")
    if all_determined and tested and not doubts and "held_out_still" not in codes:
        return {"level": "values", "reasons": [*reasons, f"All {len(entries)} values are determined."]}
    return {"level": "motion", "reasons": reasons}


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
