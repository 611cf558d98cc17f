"""What the user is told of a fit by torque."""

from collections.abc import Iterator

import numpy as np

from sysid_pipeline.artifacts.analysis import TorqueReading
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.noise import EFFECTIVE_SAMPLES_PER_JOINT
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_MEANINGS = {
    "motor": "the motor's torque",
    "link": "the torque at the link",
    "current": "a current, or a torque in an unknown unit",
}


def in_words(chunk: Chunk) -> str:
    """How a smoothed chunk is used, and what its effort was taken to be."""
    smoothing = chunk.smoothing
    assert smoothing is not None
    meaning = _MEANINGS[smoothing.found_meaning or chunk.data.effort_meaning]
    reversed_joints = np.array(chunk.data.joints)[smoothing.effort_sign < 0]
    where = "" if len(reversed_joints) == len(chunk.data.joints) else f" on {listing(reversed_joints, 4)}"
    sign = f", with its sign reversed{where}" if len(reversed_joints) else ""
    return (
        f"It is fitted by torque, below {smoothing.cutoff:.2g} Hz, which needs no commands and finds no controller. "
        f"The effort {'behaves as' if smoothing.found_meaning else 'is'} {meaning}{sign}."
    )


def meaning_findings(dataset: Dataset) -> Iterator[Finding]:
    """A warning where the effort is not what a mapping means by default."""
    chunk = next((chunk for chunk in dataset.chunks if chunk.smoothing and chunk.role == "train"), None)
    found = chunk.smoothing.found_meaning if chunk and chunk.smoothing else None
    if found == "link":
        cause = (
            "The effort shows little friction, as a torque does that is measured at the link. Unless the joints are "
            "direct drives, these logs say nothing of the gears' friction or the rotors' inertia."
        )
        yield Finding(
            "effort_meaning", "warning", cause, "Give the effort its `meaning` in the mapping: link or motor."
        )
    elif found == "current":
        cause = "The effort is far from the size of the torque that the model's links need, so its scale is fitted."
        fix = "If it is in N m, check the model's masses, and give it `meaning: motor` in the mapping."
        yield Finding("effort_meaning", "warning", cause, fix)


def too_little_motion(dataset: Dataset, *, overrules_the_model: bool) -> Iterator[Finding]:
    """The estimator counts ten independent errors for each joint, and a filtered log has one in each period at most.

    With fewer, values that are far from the model's cannot be told from other explanations.
    """
    seconds, periods = np.zeros((2, len(dataset.robot.joints)))
    for experiment in dataset.training if dataset.by_torque else ():
        chunk = experiment.chunk
        assert chunk.smoothing is not None
        sliding = experiment.sliding[chunk.counted()].sum(axis=0) * chunk.data.position.period
        seconds[experiment.joints.simulated] += sliding
        periods[experiment.joints.simulated] += sliding * chunk.smoothing.cutoff
    moves = dataset.magnitudes.moves
    if not dataset.by_torque or np.median(periods[moves]) >= EFFECTIVE_SAMPLES_PER_JOINT:
        return
    cause = f"The training data has too little motion: most joints move for only {np.median(seconds[moves]):.1f} s."
    if overrules_the_model:
        cause += (
            " Its torque is far from the model's, and so short a motion cannot tell a wrong link from a tilted base."
        )
    fix = "Record 20 s or more in which every joint moves both ways. `sysid excite --robot FILE` designs such a motion."
    yield Finding("too_little_motion", "error" if overrules_the_model else "warning", cause, fix)


def scale_from_the_model(dataset: Dataset) -> Iterator[Finding]:
    """Currents alone stay the same if all masses, frictions and torque constants grow together."""
    if dataset.magnitudes.logs_current.any() and not dataset.magnitudes.loaded:
        cause = (
            "The N m for each ampere rests on the model's masses, and so does every value in N m or kg. "
            "Predicted currents do not."
        )
        fix = "To measure it, add a log with a known weight on the last link, and set recordings.NAME.load=KG."
        yield Finding("scale_from_model", "warning", cause, fix)


def torque_reading(dataset: Dataset) -> TorqueReading:
    """How the first training log's effort becomes torque, for a dataset on the fitted asset."""
    experiment = dataset.training[0]
    data, smoothing = experiment.chunk.data, experiment.chunk.smoothing
    scale = 1 / experiment.effort_scale(dataset.robot.dynamics)
    if smoothing:
        scale = scale * experiment.joints.gather(smoothing.effort_sign, 1.0)
    return {
        "meaning": (smoothing and smoothing.found_meaning) or data.effort_meaning,
        "cutoff": smoothing.cutoff if smoothing else None,
        "effort_scale": dict(zip(experiment.joint_names, scale.tolist())),
    }
