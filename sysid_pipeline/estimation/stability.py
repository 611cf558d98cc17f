"""How each drive behaves on the inertia that it really moves, and whether the time step can follow it."""

from dataclasses import asdict, dataclass
from typing import cast

import numpy as np

from sysid_pipeline.artifacts.analysis import DriveRecord
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.rigid_body import mass_matrix
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import (
    Change,
    set_config,
)
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding

_POSES = 12
PER_DEGREE = "If its gains were meant per radian, they are 57 times too high: USD drives are per degree."


@dataclass(frozen=True)
class DriveResponse:
    """A position loop as a mass on a spring."""

    joint: str
    stiffness: float  # delivered, N m/rad
    inertia: float  # links and armature with the other joints held, kg m^2
    natural_frequency: float  # Hz
    damping_ratio: float
    stable_step: float  # s; the longest at which the integrator stays stable, with the other joints free

    def to_json(self) -> DriveRecord:
        """As JSON holds it."""
        return cast(DriveRecord, asdict(self))


def delivered_gains(experiment: Experiment, dynamics: Dynamics) -> Floats:
    """(2, n) the mean stiffness and damping, from the log or else the asset."""
    joints, commands = experiment.joints.simulated, experiment.commands
    logged = np.array([commands.stiffness.mean(axis=0), commands.damping.mean(axis=0)])
    stated = np.array([dynamics.stiffness, dynamics.damping])[:, joints]
    by_law = np.diagonal(experiment.law.joint_gains(dynamics, experiment.joints.held), axis1=1, axis2=2)[:, joints]
    return dynamics.gain[joints] * (np.where(np.isnan(logged), stated, logged) + by_law)


def _felt_inertia(experiment: Experiment, dynamics: Dynamics) -> tuple[Floats, Floats]:
    """(n,) kg m^2 on each drive at the chunk's median pose: with the other drives held, and with them free."""
    joints, transmission = experiment.joints.simulated, experiment.transmission
    inertia = mass_matrix(experiment.robot, dynamics, experiment.joints.held)[np.ix_(joints, joints)]
    freedoms = transmission.freedoms()
    to_drives = transmission.drives.matrix @ freedoms
    give = to_drives @ np.linalg.pinv(freedoms.T @ inertia @ freedoms) @ to_drives.T
    free, motors = 1 / np.maximum(np.diag(give), 1e-300), transmission.has_motor(experiment.chunk.data)
    held = free.copy()
    held[motors] = np.diag(np.linalg.pinv(give[np.ix_(motors, motors)]))
    return held, free


def drive_responses(experiment: Experiment, dynamics: Dynamics) -> list[DriveResponse]:
    """For each joint with a position loop, at the chunk's median pose and its mean gains."""
    joints = experiment.joints.simulated
    dynamics = experiment.as_driven(dynamics)
    held, free = _felt_inertia(experiment, dynamics)
    stiffness, drive = delivered_gains(experiment, dynamics)
    damping = drive + dynamics.viscous[joints]
    # Stable while k h^2 < 4 m + 2 c h, where damping that is integrated explicitly counts against.
    helpful = damping - 2 * drive * (experiment.actuation.explicit | experiment.actuation.by_law)
    return [
        DriveResponse(
            name,
            k,
            m,
            np.sqrt(k / m) / (2 * np.pi),
            c / (2 * np.sqrt(k * m)),
            (aid + np.sqrt(aid**2 + 4 * k * least)) / k,
        )
        for name, k, m, least, c, aid in zip(
            experiment.joint_names, *(each.tolist() for each in (stiffness, held, free, damping, helpful))
        )
        if k > 0
    ]


def least_armature(experiment: Experiment, dynamics: Dynamics) -> Floats:
    """(J,) kg m^2, without which a saturated drive's damping overshoots in one step, and the joint chatters."""
    least, joints = dynamics.armature.copy(), experiment.joints.simulated
    damping = delivered_gains(experiment, experiment.as_driven(dynamics))[1]
    least[joints] += np.maximum(2 * damping * experiment.timestep - _felt_inertia(experiment, dynamics)[1], 0.0)
    return least


def stiffest_drive(experiments: list[Experiment], dynamics: Dynamics) -> DriveResponse | None:
    """The drive that needs the shortest step."""
    responses = [response for experiment in experiments for response in drive_responses(experiment, dynamics)]
    return min(responses, key=lambda response: response.stable_step, default=None)


def is_stable(experiments: list[Experiment], dynamics: Dynamics, timestep: float) -> bool:
    """Whether these drives stay stable together at poses from all through the logs."""
    drive = dynamics.gain * dynamics.damping
    allowance = (drive + dynamics.viscous) * timestep / 2 - dynamics.gain * dynamics.stiffness * timestep**2 / 4
    for experiment in experiments[:: len(experiments) // _POSES + 1]:
        joints, chunk, pose = experiment.joints.simulated, experiment.chunk, experiment.joints.held.copy()
        logged = chunk.data.position.interpolated_at(np.linspace(chunk.time[0], chunk.time[-1], _POSES))
        for row in np.nan_to_num(experiment.joints.gather(logged)):
            pose[joints] = row
            inertia = mass_matrix(experiment.robot, dynamics, pose)[np.ix_(joints, joints)]
            inertia += experiment.transmission.drives.at_joints(allowance[joints])
            if np.linalg.eigvalsh(inertia)[0] <= 0:
                return False
    return True


def step_advice(drive: DriveResponse) -> tuple[str, str, Change]:
    """Cause, fix and change for a drive that is too stiff for the step."""
    cause = (
        f"the stiffest drive is '{drive.joint}', at {drive.stiffness:.4g} per rad, "
        f"which needs a step below {drive.stable_step:.2g} s"
    )
    step = float(f"{drive.stable_step / 2:.1g}")
    fix = f"Set simulation.timestep={step:g}, or lower the gains. {PER_DEGREE}"
    return cause, fix, set_config("simulation.timestep", step)


def divergence_error(experiments: list[Experiment], dynamics: Dynamics) -> InputError:
    """The message for a replay that diverges, with its likeliest cause."""
    where = "simulation"
    cause = f"every rollout diverged at a step of {experiments[0].timestep:g} s"
    if (drive := stiffest_drive(experiments, dynamics)) is None:
        return InputError(
            where, cause, "Check the units of the commands and inertials, or shorten simulation.timestep."
        )
    detail, fix, change = step_advice(drive)
    return InputError(where, f"{cause}; {detail}", fix, changes=[change])


def newly_unstable(experiments: list[Experiment], source: Dynamics, fitted: Dynamics) -> list[Finding]:
    """An error for drives that the step could follow before the fit, and cannot after it."""
    before, after = (
        {
            drive.joint
            for each in experiments
            for drive in drive_responses(each, values)
            if drive.stable_step < each.timestep
        }
        for values in (source, fitted)
    )
    cause = f"The fitted drives of {listing(sorted(after - before))} are too stiff for the time step."
    return [Finding("unstable_fit", "error", cause, "Shorten simulation.timestep.")] if after - before else []
