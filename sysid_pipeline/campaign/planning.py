"""What each phase of a campaign would open, worked out before any of them has run."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.on_the_ground import ground_parameters
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import select_parameters, with_inherited
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.support.errors import InputError


class PlannedPhase(NamedTuple):
    """`sizes` is None for a phase that has no training data, and is skipped."""

    name: str
    sizes: Magnitudes | None
    parameters: list[Parameter]  # with those that it refits, and those that go with standing on the ground
    error: InputError | None


def sizes_by_base(dataset: Dataset) -> dict[str, Magnitudes]:
    """For each value of a phase's `residuals.base` that leaves it training data."""
    datasets = {base: dataset.on_base(base) for base in ("any", "fixed", "free")}
    return {base: part.magnitudes for base, part in datasets.items() if part.experiments("train")}


def planned_phases(config: Config, sizes_of: Mapping[str, Magnitudes]) -> Iterator[PlannedPhase]:
    """Later phases start from what earlier ones find. Here that is the source's value, or a typical one for a zero."""
    earlier: list[Parameter] = []
    for name in config.campaign:
        phase = config.phases[name]
        if (sizes := sizes_of.get(phase.residuals.base)) is None:
            yield PlannedPhase(name, None, [], None)
            continue
        if earlier:
            space = ParameterSpace(sizes.robot, earlier)
            found = np.clip(np.where(space.initial == 0, space.typical, space.initial), space.lower, space.upper)
            sizes = replace(sizes, robot=replace(sizes.robot, dynamics=space.dynamics(found[None])[0]))
        try:
            own = select_parameters(phase.parameters, sizes, f"phases.{name}.parameters")
            if own or not phase.parameters:
                own = with_inherited(own, earlier if phase.refit else [], sizes)
            own = own and ground_parameters(own, sizes, config.robot.total_mass, searched=phase.solver.search)
        except InputError as error:
            yield PlannedPhase(name, sizes, [], error)
            continue
        yield PlannedPhase(name, sizes, own, None)
        earlier = with_inherited(own, earlier, sizes)


def require_runnable(config: Config, dataset: Dataset) -> None:
    """Refuse a campaign that would fit nothing, or has a phase whose parameters cannot be opened.

    `dataset` is that of the source asset.
    """
    phases = list(planned_phases(config, sizes_by_base(dataset)))
    for phase in phases:
        if phase.error:
            raise phase.error
    if not any(phase.parameters for phase in phases):
        key = f"phases.{config.campaign[0]}.parameters"
        cause = "there is nothing to fit, since no phase has a family that applies to a joint or a link of these logs"
        raise InputError(
            key, cause, "Add a family such as friction, or put back the joints that were left out.", key=key
        )
