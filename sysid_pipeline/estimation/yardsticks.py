"""Predictions that need no model, against which a replay is measured.

A real robot's replay error is always far above its sensors' noise, and so is that of a wrong set-up. So the noise is no
yardstick. These are: their error grows with how hard the motion is, as a model's does.
"""

import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.support.arrays import Floats


def guess_errors(experiment: Experiment) -> Floats:
    """(S, n) for the guess that a servo is where it was told to be, and that any other joint keeps its speed."""
    chunk, restarts, window = experiment.chunk, experiment.restarts, _windows(experiment)
    since = (experiment.sample_steps - restarts.steps[window])[:, None] * experiment.timestep
    guess = restarts.position[window] + restarts.velocity[window] * since * restarts.windowed
    logged = experiment.joints.gather(chunk.data.position.held_at(chunk.time))
    asked = experiment.law.asked_positions(chunk.time, experiment.all_positions(np.nan_to_num(logged)))
    asked = asked[:, experiment.joints.simulated]
    return np.where(np.isfinite(asked), asked, guess) - experiment.measured_position


def still_errors(experiment: Experiment) -> Floats:
    """(S, n) for holding each joint at its mean, or where the replay last restarted."""
    measured = experiment.measured_position
    if experiment.restarts.windowed:
        return experiment.restarts.position[_windows(experiment)] - measured
    return np.nansum(measured, axis=0) / np.maximum(np.isfinite(measured).sum(axis=0), 1) - measured


def _windows(experiment: Experiment) -> np.ndarray:
    """(S,) the restart that each sample follows."""
    return np.searchsorted(experiment.restarts.steps, experiment.sample_steps, side="right") - 1
