"""Effort that repeats with a joint's angle, as cogging or a gear's error does."""

import numpy as np

from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.reading.evidence import Evidence, Reading
from sysid_pipeline.telemetry.reading.regression import FLOOR

_FEWEST_CYCLES, _MOST_PER_TURN = 3.0, 150.0  # within the joint's travel; and in a whole turn
_BETTER = 0.65  # of a joint's residual, that may be left


def _cycles(evidence: Evidence, joint: int) -> float | None:
    """In a turn, if a ripple explains much of the joint's residual."""
    plain, rows = evidence.fit(joint, evidence.weight_terms(joint)), evidence.sliding[:, joint]
    position, speed = evidence.motion[:2, rows, joint]
    lowest = 2 * np.pi * _FEWEST_CYCLES / np.ptp(position)
    if plain.unexplained < FLOOR or lowest > _MOST_PER_TURN:
        return None
    cycles = np.arange(lowest, _MOST_PER_TURN, min(1 / np.ptp(position), 0.5))[:, None]
    # A window averages away a ripple that the joint passes quickly.
    waves = np.exp(1j * cycles * position - (cycles * speed * evidence.windows.spread) ** 2 / 2)
    power = np.abs(waves @ plain.residual[rows]) ** 2 / np.maximum((np.abs(waves) ** 2).sum(axis=1), 1e-300)
    best = float(cycles[np.argmax(power), 0])

    def wave(function: np.ufunc) -> Floats:
        return evidence.windows.mean(function(best * evidence.sampled("position")[..., joint]))

    rippled = evidence.fit(joint, evidence.weight_terms(joint) | {"sine": wave(np.sin), "cosine": wave(np.cos)})
    return best if rippled.ratio_to(plain) < _BETTER else None


def test(evidence: Evidence) -> Reading | None:
    """It is named. No family fits it, and it averages out of the others."""
    turning = [joint for joint in evidence.driven if not evidence.facts[joint].prismatic and evidence.setting.robot]
    found = [
        f"{evidence.names[joint]} ({cycles:.0f} cycles a turn)"
        for joint in turning
        if (cycles := _cycles(evidence, joint))
    ]
    if not found:
        return None
    cause = f"The effort ripples with the angle of {listing(found, 4)}, as cogging does. The model has no such term."
    fix = "Expect that much error at low speed. Faster sweeps average it out of the fit."
    return Reading(Finding("ripple", "warning", cause, fix), evidence.recording)
