"""What a calibration's user is told: how far to trust it, what was left out, and what to record next."""

from collections.abc import Iterator, Sequence

from sysid_pipeline.artifacts.analysis import Advice, Analysis, Estimate, Trust
from sysid_pipeline.artifacts.calibration import CalibrationRecord, CalibrationReport, NextPoses, PoseErrors
from sysid_pipeline.artifacts.scores import Scores
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.model.placement import PLACEMENT, ZERO
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding, as_records

_WORTH_MORE_POSES = 0.8  # share of the expected error that they must get it under


def conclude(solution: SolutionRecord, before: Scores, after: Scores) -> Analysis:
    """From the phase's solution, and the scores of the source and of its candidate."""
    record = solution["calibration"]
    report: CalibrationReport = {**record, "before": before["poses"], "after": after["poses"]}
    return {
        "parameters": solution["estimates"],
        "calibration": report,
        "trust": _trust(solution["estimates"], after["poses"]),
        "advice": [_advice(record["next_poses"])],
        "findings": as_records(_slip_findings(record)),
    }


def _trust(estimates: dict[str, Estimate], errors: Sequence[PoseErrors]) -> Trust:
    """Never `values`: the base takes up the first joint's placement, whatever is measured."""
    fitted, held_out = (
        {entry["recording"] for entry in errors if entry["role"] == role} for role in ("train", "validation")
    )
    if held_out - fitted:
        tested = "It predicts the poses of other recordings."
    elif held_out:
        tested = "It predicts held-out poses, but only of the recordings that it was fitted to."
    else:
        tested = "No held-out pose has tested it."
    zeros = [entry for name, entry in estimates.items() if name.startswith(PLACEMENT) and name.endswith(f".{ZERO}")]
    known = sum(entry["verdict"] == "identifiable" for entry in zeros)
    return {"level": "motion", "reasons": [tested, f"The poses determine {known} of the {len(zeros)} joints' zeros."]}


def _advice(poses: NextPoses) -> Advice:
    now, then = (f"{1000 * error:.2g} mm" for error in (poses["expected"], poses["expected_after"]))
    if poses["expected_after"] > _WORTH_MORE_POSES * poses["expected"]:
        return {"action": "stop", "text": "Export the model. A few more poses would add little."}
    where = "with the tracker"
    if poses["socket"]:
        where = f"with a socket near ({', '.join(f'{value:.2f}' for value in poses['socket'])}) m"
    text = (
        f"Over the joints' whole ranges, the geometry is in doubt by {now}. {len(poses['positions'])} more poses "
        f"{where} would make that {then}. The report lists them. They are not checked for collisions."
    )
    return {"action": "record", "text": text}


def _slip_findings(record: CalibrationRecord) -> Iterator[Finding]:
    for slip in record["slipped"]:
        rows = slip["rows"]
        is_run = len(rows) > 2 and rows[-1] - rows[0] == len(rows) - 1
        named = f"{rows[0]} to {rows[-1]}" if is_run else listing(map(str, rows), 12)
        cause = (
            f"In {slip['table']}, the tool is {1000 * slip['error']:.2g} mm from where the other poses put it "
            f"in {'row' if len(rows) == 1 else 'rows'} {named}, not counting any header."
        )
        use = "is not fitted" if slip["role"] == "train" else "does not decide the gate"
        fix = f"It may have slipped, or something was moved. Such a pose {use}, but counts in the errors shown."
        yield Finding("slipped_pose", "warning", cause, fix).of(slip["recording"])
