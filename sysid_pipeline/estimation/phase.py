"""One phase of a campaign: its settings, and the parameters that it opens."""

from collections.abc import Sequence
from typing import Any

from pydantic import field_validator

from sysid_pipeline.actuator.controllers.law import LAW_VALUES
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.gate import GatePolicy
from sysid_pipeline.estimation.settings import FamilySettings, ResidualSettings, SolverSettings
from sysid_pipeline.estimation.terms.families import EFFORT_SENSOR, FAMILIES
from sysid_pipeline.estimation.terms.on_the_ground import ground_parameters
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import lacking, nuisance_parameters, select_parameters, with_inherited
from sysid_pipeline.model.placement import PLACEMENT
from sysid_pipeline.support.errors import InputError, choices
from sysid_pipeline.support.settings import Settings


class PhaseConfig(Settings):
    """One entry of `phases`."""

    parameters: dict[str, FamilySettings]
    refit: bool = False  # also fit what earlier phases had accepted
    retry: tuple[str, ...] = ()  # earlier phases whose families are opened again here if their gate rejected them
    required: bool = False  # a rejection stops the campaign
    residuals: ResidualSettings = ResidualSettings()
    solver: SolverSettings = SolverSettings()
    gate: GatePolicy = GatePolicy()

    @field_validator("parameters", mode="before")
    @classmethod
    def _known_families(cls, given: Any) -> Any:
        """A family with no settings takes the defaults, and `false` drops it."""
        given = dict.fromkeys(given) if isinstance(given, list) else given
        if not isinstance(given, dict):
            return given
        for name in given:
            if name not in FAMILIES and name != PLACEMENT:
                raise ValueError(f"unknown family '{name}'. {choices(name, FAMILIES)}")
        return {
            name: {} if value is None or value is True else value for name, value in given.items() if value is not False
        }


def open_parameters(
    dataset: Dataset,
    phase: PhaseConfig,
    name: str,
    inherited: Sequence[Parameter] = (),
    total_mass: float | None = None,
) -> list[Parameter]:
    """Those that it lists, the `inherited` ones of earlier phases, and those that go with any fit of these logs.

    Empty if the phase has no training data, or if none of its families applies. `total_mass` is in kg.
    """
    if PLACEMENT in phase.parameters:
        raise InputError(PLACEMENT, "it is fitted to poses of the tool, and not to motion", "Use `sysid calibrate`.")
    if phase.residuals.base != "any" and not dataset.experiments("train"):
        return []
    sizes = dataset.magnitudes
    parameters = select_parameters(phase.parameters, sizes, f"phases.{name}.parameters")
    if parameters or not phase.parameters:
        parameters = with_inherited(parameters, inherited, sizes)
    if not parameters:
        return []
    parameters += lacking(parameters, ["load", LAW_VALUES, *([] if phase.solver.search else EFFORT_SENSOR)], sizes)
    # A load and the N m for each ampere trade against each other, so a load is weighed with the asset's, if it has any.
    weighs = "payload" in phase.parameters and dataset.states_current_scale
    return ground_parameters(
        parameters + ([] if weighs else nuisance_parameters(sizes)), sizes, total_mass, searched=phase.solver.search
    )


def ready_for(dataset: Dataset, phase: PhaseConfig) -> Dataset:
    """On the chunks that the phase uses, and with a surface to start from if it fits one."""
    dataset = dataset.on_base(phase.residuals.base)
    if {"surface", "tip"} & set(phase.parameters) and dataset.experiments("train"):
        from sysid_pipeline.estimation.outliers.surface import starting_scene

        return dataset.in_scene(starting_scene(dataset))
    return dataset
