"""Commands whose columns are in another order than the positions'."""

import numpy as np

from sysid_pipeline.support.changes import swap_joints
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.tracking import tracking


def test(evidence: Evidence) -> Reading | None:
    """Each misplaced command is far nearer to another joint's position than to its own joint's."""
    found = tracking(evidence)
    if found is None or len(found.joints) < 2:
        return None
    every = slice(None, None, len(found.positions) // 2000 + 1)
    commands, positions = found.commands[every], found.positions[every]
    misses = np.min(
        [
            [np.sqrt(((positions - column[:, None]) ** 2).mean(axis=0)) for column in sent.T]
            for sent in (commands, found.as_logged[every])
        ],
        axis=0,
    )
    own, spread = np.diag(misses), commands.std(axis=0)
    suspects = (own > 0.7 * spread) & (misses.min(axis=1) < np.minimum(0.35 * own, 0.7 * spread))
    if not suspects.any():
        return None
    from scipy.optimize import linear_sum_assignment

    # Among many joints that move alike, some stranger always follows a command better than a joint that sags or
    # lags does. Columns are out of order only if passing them round a whole ring brings each much nearer.
    partner, renamed = linear_sum_assignment(misses)[1], dict[str, str]()
    names = [evidence.names[joint] for joint in found.joints]
    for joint in np.flatnonzero(suspects).tolist():
        ring = [joint]
        while partner[ring[-1]] != joint:
            ring.append(int(partner[ring[-1]]))
        nearer = misses[ring, partner[ring]] < 0.7 * np.minimum(own[ring], own[partner[ring]])
        if nearer.all() and misses[joint, partner[joint]] < min(0.35 * own[joint], 0.7 * spread[joint]):
            renamed |= {names[member]: names[partner[member]] for member in ring}
    if not renamed:
        return None
    cause = (
        f"Joints are out of order: {listing(f'the command for {one} moves {other}' for one, other in renamed.items())}."
    )
    fix = "Give position_command its own `joints` list, in the right order."
    changes = (swap_joints(renamed, "position_command"),)
    return evidence.offering(Finding("swapped_joints", "error", cause, fix, changes=changes))
