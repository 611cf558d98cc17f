"""What is left in the residuals."""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.artifacts.analysis import Analysis
from sysid_pipeline.artifacts.scores import RoleScores
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_FAR_ABOVE_NOISE = 5.0
_MATTERS = 0.001  # of the joints' travel


def distance_from_noise(bench: ReplayBench, training_scores: RoleScores) -> Analysis:
    """Each channel's RMSE over its noise, where 1 is the floor, and the joints that are furthest from it."""
    names = bench.robot.joint_names
    ratios = dict[str, dict[str, float]]()
    for joint, figures in training_scores["joints"].items():
        for channel, levels in bench.noise.items():
            if (error := figures.get(f"{channel}_rmse")) is not None:
                ratios.setdefault(channel, {})[joint] = error / levels[names.index(joint)]
    position = ratios.get("position", {})
    return {
        "noise_ratio": {
            channel: float(np.sqrt(np.mean(np.square(list(own.values()))))) for channel, own in ratios.items()
        },
        "worst_joints": [
            {
                "joint": joint,
                "position_rmse": training_scores["joints"][joint]["position_rmse"],
                "noise_ratio": position[joint],
            }
            for joint in sorted(position, key=lambda joint: -position[joint])[:3]
        ],
    }


def misfit_findings(bench: ReplayBench, distance: Analysis, training_scores: RoleScores) -> Iterator[Finding]:
    """A log with next to no noise is always far above it, so the error must also matter beside the motion."""
    ratio = distance["noise_ratio"].get("position", 0.0)
    travel = (bench.magnitudes.highest - bench.magnitudes.lowest)[bench.magnitudes.simulated]
    if ratio > _FAR_ABOVE_NOISE and (training_scores["position_rmse"] or 0.0) > _MATTERS * np.sqrt(np.mean(travel**2)):
        worst = listing(entry["joint"] for entry in distance["worst_joints"])
        yield Finding(
            "above_noise",
            "warning",
            f"The position error is still {ratio:.0f} times the noise, most of all on {worst}. "
            "The model lacks something, so values may be biased beyond their intervals.",
            "Look at the residuals in the report for backlash, saturation, contact or joints that yield.",
        )
