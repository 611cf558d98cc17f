"""`gain` from logged motor effort alone, as a check on the trajectory fit."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.artifacts.analysis import EffortGain
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.residuals.balance import SmoothedMotion, commanded_effort, feedforward_effort
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.model.smoothing import smooth_columns
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_SAMPLES, _LONGEST_DELAY = 1500, 0.1
_DISAGREE, _GOOD_FIT = 0.05, 0.8


def _moments(experiment: Experiment, delays: Floats) -> Floats:
    """(delays, 5, n) sums of z u, z y, u u, u y and y y, for commanded effort u and measured effort y.

    Noise in the velocity is also noise in u, and would shrink a plain slope. The sample before, z, shares the motion
    but not the noise, so it serves as an instrument.
    """
    joints = experiment.joints
    data = experiment.chunk.data
    time = experiment.chunk.time
    dynamics = experiment.robot.dynamics
    rows = np.arange(1, len(time), -(-len(time) // _SAMPLES))
    states = []
    for at in (time[rows], time[rows - 1]):
        position = joints.gather(data.position.interpolated_at(at))
        logged = data.channels.get("velocity", Signal(time, np.nan * data.position.values))
        velocity = joints.gather(logged.interpolated_at(at))
        if np.isnan(velocity).any():
            velocity = np.where(
                np.isnan(velocity), smooth_columns(time, joints.gather(data.position.values), at)[1], velocity
            )
        states.append(SmoothedMotion(at, experiment.all_positions(np.nan_to_num(np.stack([position, velocity])))))
    effort = joints.gather(data.channels["effort"].values[rows])
    usable = np.abs(effort) < 0.95 * dynamics.effort_limit[joints.simulated]
    y = np.where(usable, effort - feedforward_effort(experiment, states[0]), 0.0)
    u, z = (usable * commanded_effort(experiment, dynamics, state, delays) for state in states)
    y = np.broadcast_to(y, u.shape)
    return np.stack([np.einsum("dtn,dtn->dn", a, b) for a, b in ((z, u), (z, y), (u, u), (u, y), (y, y))], axis=1)


def regress_gain(experiments: Sequence[Experiment]) -> dict[str, EffortGain]:
    """For each joint with motor effort logged: `gain`, and the `delay` at which the commands explain the most of it."""
    logged = [
        experiment
        for experiment in experiments
        if experiment.effort and experiment.chunk.data.effort_meaning == "motor" and not experiment.chunk.by_torque
    ]
    if not logged:
        return {}
    robot, timestep = logged[0].robot, logged[0].timestep
    delays = np.arange(0, max(_LONGEST_DELAY, 1.5 * robot.dynamics.delay.max()), max(timestep, 0.002))
    sums = np.zeros((len(delays), 5, len(robot.joints)))
    for experiment in logged:
        sums[..., experiment.joints.simulated] += _moments(experiment, delays)
    found: dict[str, EffortGain] = {}
    for joint in np.flatnonzero((sums[0, 2] > 0) & (sums[0, 4] > 0) & (robot.dynamics.integral == 0)):
        zu, zy, uu, uy, yy = sums[:, :, joint].T
        explained = uy**2 / np.maximum(uu * yy, 1e-300)
        best = int(np.argmax(explained))
        found[robot.joints[joint].name] = {
            "gain": zy[best] / zu[best],
            "delay": delays[best],
            "explained": explained[best],
            "fitted": robot.dynamics.gain[joint],
        }
    return found


def gain_findings(regressed: dict[str, EffortGain]) -> list[Finding]:
    """A warning for joints whose logged effort implies another `gain` than the asset's."""
    apart = [
        f"{name} ({entry['gain']:.3g} against {entry['fitted']:.3g})"
        for name, entry in regressed.items()
        if entry["explained"] > _GOOD_FIT and abs(entry["gain"] / entry["fitted"] - 1) > _DISAGREE
    ]
    fix = "Fit `gain`. If it was fitted, check the effort's scale and the link masses."
    return (
        [
            Finding(
                "gain_disagrees",
                "warning",
                f"Logged effort implies another gain than the asset has on {listing(apart)}.",
                fix,
            )
        ]
        if apart
        else []
    )
