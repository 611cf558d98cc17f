"""Commands that were stamped far too early or too late, or that are really the positions."""

from sysid_pipeline.support.changes import set_recording, swap_channels
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.tracking import tracking

_LONGEST_LAG, _LONGEST_LEAD = 0.5, 0.015  # s; a hobby servo under a slow profile has been seen to lag by 0.4
_USUAL_LAG = 0.05  # s, of a servo behind its commands
_ALIKE = 0.8


def test(evidence: Evidence) -> Reading | None:
    """No motion comes before its command. If the two are exchanged, undoing that balances better than any shift."""
    found = tracking(evidence)
    if found is None or abs(found.match).max() < _ALIKE or -_LONGEST_LEAD < found.lag < _LONGEST_LAG:
        return None
    if not evidence.exercised[found.joints].any():
        return None
    align = (set_recording("align", "auto"),)
    shifts = [evidence.of(evidence.recording.shifted(found.lag - lag)) for lag in (_USUAL_LAG, 2 * _USUAL_LAG)]
    shifted = min(shifts, key=Evidence.imbalance)
    if found.lag > 0:
        cause = (
            f"The motion comes {found.lag:.2f} s after its commands, far later than a servo would, so they were "
            "stamped early."
        )
        return Reading(
            Finding("commands_early", "error", cause, "Set `align: auto`.", changes=align), shifted.recording
        )
    exchange = swap_channels("position", "position_command")
    if -found.lag < _LONGEST_LAG and (exchanged := evidence.after(exchange)).imbalance() < shifted.imbalance():
        cause = (
            f"Commands and positions are exchanged: the position leads its command by {-found.lag:.3f} s, "
            "and the robot's dynamics balance the other way round."
        )
        fix = (
            "In the mapping, exchange their fields, as in `position: {field: position_command}` and "
            "`position_command: {field: position}`."
        )
        return Reading(Finding("exchanged_channels", "error", cause, fix, changes=(exchange,)), exchanged.recording)
    cause = f"The motion comes {-found.lag:.3f} s before its commands, so their stamps are late."
    return Reading(Finding("commands_late", "error", cause, "Set `align: auto`.", changes=align), shifted.recording)
