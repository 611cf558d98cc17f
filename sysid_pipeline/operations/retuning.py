"""An accepted model as another tool will run it: at that tool's step, and with its gains."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.identifiability import WIDE
from sysid_pipeline.estimation.stability import is_stable
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.operations.randomisation import Estimates
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.settings import Settings, per_joint, read_settings_file

_Gain = Annotated[float, Field(ge=0)]
_NAMES = {"stiffness": "stiffness", "damping": "damping", "kp": "stiffness", "kd": "damping"}


class Gains(Settings):
    """A gains file: what the controller will be set to, before the motors' fitted `gain`."""

    stiffness: _Gain | dict[str, _Gain] | None = None  # N m/rad, for all joints or by name
    damping: _Gain | dict[str, _Gain] | None = None  # N m s/rad


def _by_gain(file: Path, given: Any) -> Any:
    """A file may also be laid out by joint, or as a mapping's constants."""
    if not isinstance(given, dict) or not given:
        raise InputError(file, "it holds no gains", "Give `stiffness` and `damping`, each one number or some by joint.")
    if all(key not in _NAMES and isinstance(own, dict) for key, own in given.items()):
        kinds = dict.fromkeys(kind for own in given.values() for kind in own)
        given = {kind: {joint: own[kind] for joint, own in given.items() if kind in own} for kind in kinds}
    return {
        _NAMES.get(key, key): own["value"] if isinstance(own, dict) and list(own) == ["value"] else own
        for key, own in given.items()
    }


def read_gains(file: Path, robot: Robot) -> dict[str, Any]:
    """Stiffness and damping (J,). Joints that the file leaves out keep the fit's."""
    gains = Gains.parse(_by_gain(file, read_settings_file(file)), file)
    names, values = robot.joint_names, robot.dynamics
    return {name: per_joint(getattr(gains, name), names, getattr(values, name), f"{file}: {name}") for name in GAINS}


def refuse_hidden_damping(file: Path, dataset: Dataset, gains: dict[str, Any], estimates: Estimates) -> None:
    """Another damping replaces only the drive's part of a sum, so that part must have been told from the joint's."""
    values, unsure = dataset.robot.dynamics, []
    for joint in np.flatnonzero(~np.isclose(gains["damping"], values.damping)):
        entries = [estimates.get(family, {}).get(dataset.robot.joint_names[joint]) for family in ("viscous", "damping")]
        doubt = max(
            (each["value"] - each["low"] for each in entries if each and each["verdict"] == "coupled"), default=0.0
        )
        if doubt > WIDE * (values.viscous[joint] + values.gain[joint] * gains["damping"][joint]):
            unsure.append(dataset.robot.joint_names[joint])
    if unsure:
        cause = (
            f"the log did not tell the drive's damping from viscous friction on {listing(unsure)}, so another damping "
            "cannot be put in its place"
        )
        raise InputError(
            file, cause, "Map the gains that made the log as `stiffness` and `damping`, or log effort, and fit again."
        )


def at_step(dataset: Dataset, timestep: float) -> Dataset:
    """The same model and logs, at another step (s)."""
    return replace(dataset, simulation=dataset.simulation.model_copy(update={"timestep": timestep}))


def _driving(dataset: Dataset, values: Dynamics) -> Dynamics:
    sizes = dataset.magnitudes
    return values.with_values(
        stiffness=values.stiffness * sizes.servo, damping=values.damping * (sizes.servo | sizes.speed_commanded)
    )


def unstable_drives(dataset: Dataset, gains: dict[str, Any]) -> list[str]:
    """The reason, if other gains than the logged ones, which no replay can try, are too stiff for the step."""
    values = _driving(dataset, dataset.robot.dynamics.with_values(**gains))
    if not gains or is_stable(dataset.training, values, dataset.timestep):
        return []
    return [f"These gains are too stiff for a step of {dataset.timestep:g} s. Lower them, or shorten --timestep."]
