"""Does an asset mean the same in several simulators?"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sysid_pipeline.engines.base import Engine, whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.gate import ParitySettings
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.events import report


def _rms(differences: Floats) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.sqrt(np.mean(differences**2)))


def compare_engines(experiments: Sequence[Experiment], engines: Sequence[Engine], settings: ParitySettings) -> Json:
    """Position differences between each pair, and each one's error against the recording.

    The first is the reference.
    """
    measured = np.concatenate([each.joints.gather(each.chunk.data.position.values).ravel() for each in experiments])
    positions = {}
    for engine in engines:
        report(f"replaying in {engine.name}")
        positions[engine.name] = np.concatenate(
            [whole_rollout(engine, each, each.robot.dynamics)[:, 0].ravel() for each in experiments]
        )
    errors = {name: _rms((values - measured)[np.isfinite(measured)]) for name, values in positions.items()}
    allowed = errors[engines[0].name] * (1 + settings.error_percent / 100) + settings.error_slack
    pairs: list[Json] = [
        {
            "engines": [one, other],
            "rms": (rms := _rms(positions[one] - positions[other])),
            "max": float(np.abs(positions[one] - positions[other]).max()),
            "passed": rms <= settings.difference,
        }
        for one, other in combinations(positions, 2)
    ]
    against: Json = {name: {"position_rmse": error, "passed": error <= allowed} for name, error in errors.items()}
    return {
        "passed": all(entry["passed"] for entry in (*pairs, *against.values())),
        "pairs": pairs,
        "engines": against,
        "tolerances": {"difference": settings.difference, "position_rmse": allowed},
    }
