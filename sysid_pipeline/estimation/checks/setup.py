"""Faults that show only when the log meets the model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.estimation.checks.alignment import simulated_lag
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.stability import step_advice, stiffest_drive
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import (
    set_config,
    set_recording,
)
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.checks.lag import response_lag

_SECONDS = 30.0  # of training motion that is simulated
_PLAUSIBLE_DELAY, _PLAUSIBLE_LEAD = 0.15, 0.05  # s


def check_setup(dataset: Dataset, parameters: Sequence[Parameter]) -> Iterator[Finding]:
    """What is wrong or doubtful in this pairing of robot, logs and parameters."""
    yield from missing_gains(dataset.magnitudes, parameters)
    yield from _uncommanded(dataset)
    yield from max(dataset.training, key=lambda experiment: experiment.chunk.duration).law.faults()
    if dataset.by_torque:
        return
    if (drive := stiffest_drive(dataset.training, dataset.robot.dynamics)) and drive.stable_step < dataset.timestep:
        cause, fix, change = step_advice(drive)
        yield Finding(
            "unstable_drive",
            "warning",
            f"At a step of {dataset.timestep:g} s the replay chatters or diverges: {cause}.",
            fix,
            changes=(change,),
        )
    short = dataset.shortened(_SECONDS)
    yield from _feedforward(short)
    yield from _lag(short)


def missing_gains(sizes: Magnitudes, parameters: Sequence[Parameter] = ()) -> Iterator[Finding]:
    """An error for joints that get position commands and have no gain to follow them with."""
    fitted = {member for each in parameters if each.family == "stiffness" for member in each.members}
    limp = [
        name
        for index, name in enumerate(sizes.robot.joint_names)
        if sizes.asset_stiffness[index] and not sizes.robot.dynamics.stiffness[index] and index not in fitted
    ]
    if limp:
        cause = f"{listing(limp)} get position commands, but neither the asset nor the log gives a stiffness."
        yield Finding(
            "no_gains",
            "error",
            cause,
            "Put `stiffness: {value: KP}` and `damping: {value: "
            "KD}` in the mapping, or identify stiffness and damping.",
        )


def _uncommanded(dataset: Dataset) -> Iterator[Finding]:
    held, swinging, passive = (dict[str, int]() for _ in range(3))
    for experiment in dataset.training:
        data, names = experiment.chunk.data, experiment.joint_names
        limp = ~experiment.actuation.commanded & experiment.transmission.has_motor(data)
        passive |= dict.fromkeys(np.array(names)[limp & ~np.isin(names, list(dataset.robot.constrained_joints))], 0)
        for name in (name for name in dataset.robot.joint_names if name not in names):
            held[name] = 0
            if (
                name in data.joints
                and np.ptp(
                    data.position.column(data.joints.index(name))[1]
                    if data.has("position")[data.joints.index(name)]
                    else [0]
                )
                > 0.1
            ):
                swinging[name] = 0
    if held:
        fix = "Those that the log lacks are held at zero; set robot.controller.hold to change that."
        yield Finding("held_joints", "note", f"{listing(held)} have no commands and are held still.", fix)
    if swinging:
        fix = "Map their commands, or list them in robot.controller.passive if they swing freely."
        yield Finding(
            "held_joint_moves", "warning", f"{listing(swinging)} move in the log but are held still in the replay.", fix
        )
    if passive:
        yield Finding("passive_joints", "note", f"{listing(passive)} have no commands and are simulated with no motor.")


def _mean_errors(dataset: Dataset) -> Floats:
    experiment = max(dataset.training, key=lambda each: each.chunk.duration)
    simulated = whole_rollout(dataset.fast_engine(), experiment, dataset.robot.dynamics)[:, 0]
    errors = np.nan_to_num(
        simulated - experiment.joints.gather(experiment.chunk.data.position.values), posinf=0.0, neginf=0.0
    )
    # Averages over seconds keep the sag and lose the errors of friction and inertia, which come and go.
    parts = np.array_split(
        errors[:, experiment.actuation.servo], int(np.clip(experiment.chunk.duration / 3, 1, len(errors)))
    )
    return np.ravel([part.mean(axis=0) for part in parts])


def _feedforward(dataset: Dataset) -> Iterator[Finding]:
    first = dataset.training[0]
    if (
        not first.actuation.servo.any()
        or dataset.magnitudes.support.has_unknown_forces
        or (dataset.magnitudes.asset_stiffness & (dataset.robot.dynamics.stiffness == 0)).any()
    ):
        return
    compensates = first.actuation.gravity_compensation.any() or dataset.controller.feedforward == "inverse_dynamics"
    other = "none" if compensates else "gravity"
    own, alternative = (
        np.abs(_mean_errors(each))
        for each in (dataset, replace(dataset, controller=dataset.controller.model_copy(update={"feedforward": other})))
    )
    if own.max(initial=0) > 0.003 and np.linalg.norm(alternative) < 0.4 * np.linalg.norm(own):
        cause = (
            "The robot sags under gravity where the model does not"
            if compensates
            else "The robot does not sag under gravity where the model does"
        )
        cause += (
            f": the steady error is up to {1000 * own.max():.3g} mrad, "
            f"and {1000 * alternative.max():.3g} with feedforward `{other}`."
        )
        yield Finding(
            "feedforward_mismatch",
            "warning",
            cause,
            f"Set robot.controller.feedforward={other} if the controller works that way; otherwise fit the gains.",
            changes=(set_config("robot.controller.feedforward", other),),
        )


def _lag(dataset: Dataset) -> Iterator[Finding]:
    lag = simulated_lag(dataset)
    against = "the simulated response"
    longest = max(dataset.training, key=lambda each: each.chunk.duration).chunk
    if lag is None:
        lag = response_lag(longest.data)
        against = "its commands"
    if lag is not None and not -_PLAUSIBLE_LEAD < lag < _PLAUSIBLE_DELAY:
        cause = f"The motion {'lags' if lag > 0 else 'leads'} {against} by {abs(lag):.3f} s, beyond a plausible delay."
        yield Finding(
            "large_lag",
            "warning",
            cause,
            "If commands and motion were stamped apart, set `align: auto`. "
            "If the servo is that slow, fit its gains and `delay`.",
            changes=(set_recording("align", "auto"),),
        ).of(longest.data.name)


def check_double_lag(
    dataset: Dataset, parameters: Sequence[Parameter], recordings: dict[str, RecordingReport]
) -> Iterator[Finding]:
    """An alignment offset and a delay may stand for one lag."""
    fitted = any(each.family == "delay" for each in parameters)
    for name, recording in recordings.items():
        alignment = recording["alignment"]
        shift = alignment["offset"] + alignment["already_shifted"]
        if fitted and abs(shift) > dataset.timestep:
            cause = (
                f"Commands are already moved by {1000 * shift:.1f} ms, and the log cannot tell that from a delay. "
                "The fitted `delay` is only what remains."
            )
            yield Finding(
                "offset_and_delay",
                "note",
                cause,
                "If the lag is the robot's own, set `align: none`, so that the asset carries all of it.",
                name,
                recording=name,
            )
        elif (
            not fitted
            and alignment["method"] != "auto"
            and shift > 0
            and (delay := dataset.robot.source_dynamics.delay.max()) > 0
        ):
            cause = (
                f"Commands are moved by {1000 * shift:.1f} ms, and the asset delays them by {1000 * delay:.1f} ms more."
            )
            yield Finding("offset_and_delay", "warning", cause, "If both stand for one lag, drop one.").of(name)
