"""A clock that runs at the wrong rate, as when a slow loop is stamped with its nominal rate."""

import numpy as np

from sysid_pipeline.support.changes import rescale
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.model_errors import beats_model_errors
from sysid_pipeline.telemetry.reading.regression import mean_unexplained

_LEAST = 1.15
_EXPLAINED, _BETTER = 0.1, 0.6  # the share that a joint may leave; and of its residual before


def clock_misfit(evidence: Evidence, rate: float) -> float:
    """The joints' mean unexplained share if each logged second lasts `rate` s: inertia shrinks, and weight does not."""
    inertial = evidence.rigid.inertial
    load = evidence.load - inertial + inertial / rate**2
    fits = [evidence.fit(joint, {"load": load[:, joint]}, load=False) for joint in evidence.driven]
    return mean_unexplained(fits)


def test(evidence: Evidence) -> Reading | None:
    """Wrong inertias look the same on one joint, so several must agree, and then be well explained."""
    if len(evidence.driven) < 2 or not evidence.gravity.any() or evidence.recording.has("velocity").any():
        return None
    before = clock_misfit(evidence, 1.0)
    if min(clock_misfit(evidence, rate) for rate in (1 / _LEAST, _LEAST)) > 0.95 * before:
        return None
    rate = 1.0
    for width in (4.0, 1.3, 1.04):
        rate = min(rate * np.geomspace(1 / width, width, 13), key=lambda each: clock_misfit(evidence, each))
    after = clock_misfit(evidence, rate)
    if 1 / _LEAST < rate < _LEAST or after > min(_EXPLAINED, _BETTER * before):
        return None
    if after > 0.8 * clock_misfit(evidence, np.inf):
        return None  # the links' inertia is not felt at all, as when one joint's logged motion is false
    rate = float(f"{rate:.2g}")
    if not beats_model_errors(evidence, evidence.after(rescale("time", rate))):
        return None
    cause = (
        f"The robot's weight and inertia balance on a clock on which each of the log's seconds lasts about {rate:g} s."
    )
    fix = f"Set `time: {{scale: {rate:g}}}` in the mapping, or the true rate if you know it."
    return evidence.offering(Finding("time_scale", "error", cause, fix, changes=(rescale("time", rate),)))
