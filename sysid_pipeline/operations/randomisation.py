"""Ranges and joint samples for domain randomisation, proved by replaying draws.

A range covers the value's interval, and every unit's. Values that stand in for each other do not do so when drawn
apart, so such draws may replay badly. That is measured and reported, and the joint samples keep the correlations.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.analysis import Estimate
from sysid_pipeline.artifacts.ranges import Randomisation, RangeRecord
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.posterior import as_assumed, normal_draws, posterior
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.replay import Objective
from sysid_pipeline.estimation.settings import Channel, ResidualSettings
from sysid_pipeline.estimation.terms.families import EFFORT_SENSOR, family_named
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.scene_families import SCENE_FAMILIES
from sysid_pipeline.estimation.terms.selection import with_inherited
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.support.arrays import Floats

_PLAUSIBLE = 0.5  # of a value
_DRAWS, _SAMPLES, _SECONDS = 96, 64, 60.0
_HALVINGS = 8
_PROMISED, _AIMED = 3.0, 2.2  # times the fit's error

Estimates = Mapping[str, Mapping[str, Estimate]]


def randomisation(
    dataset: Dataset, fitted: Sequence[Parameter], estimates: Estimates, units: Sequence[Estimates] = ()
) -> Randomisation:
    """`dataset` has the accepted values. `estimates` are its summary's, and `units` those of every unit."""
    own = [
        each for each in with_inherited([], fitted, dataset.magnitudes) if _is_of_the_robot(each, dataset, estimates)
    ]
    if not own:
        return {"parameters": {}, "samples": {"names": [], "values": []}, "verified": {}}
    replays = _Replays(dataset, own)
    values = np.array([each.value_in(dataset.robot.dynamics) for each in own])
    entries = [estimates[each.family][each.key] for each in own]
    plausible = np.array([_plausible(each, value, dataset) for each, value in zip(own, values)])
    unfelt = np.array([entry["verdict"] == "no_effect" for entry in entries])
    least = np.array([-np.inf if each.lower < 0 else 0.0 for each in own])
    intervals = np.array([[entry["low"], entry["high"]] for entry in entries]).T
    low, high = np.where(unfelt, [np.maximum(values - plausible, least), values + plausible], intervals)
    of_units = np.array([_over_units(each, value, units) for each, value in zip(own, values)]).T
    bases = np.select([(of_units[0] < low) | (of_units[1] > high), unfelt], ["units", "usual"], "interval")
    low, high = np.minimum(low, of_units[0]), np.maximum(high, of_units[1])
    random = np.random.default_rng(0)
    ranges: dict[str, dict[str, RangeRecord]] = {}
    for index, parameter in enumerate(own):
        for key, share in _members(parameter, dataset):
            ranges.setdefault(parameter.family, {})[key] = {
                "value": share * values[index],
                "low": share * low[index],
                "high": share * high[index],
                "unit": entries[index]["unit"],
                "verdict": entries[index]["verdict"],
                "basis": str(bases[index]),
            }
    share = float(np.mean(replays.ratios(random.uniform(low, high, (_DRAWS, len(own)))) <= _PROMISED))
    samples = np.clip(_joint_samples(dataset, own, random), low, high)
    for _ in range(_HALVINGS):  # the correlations hold only to first order
        if not (far := replays.ratios(samples) > _AIMED).any():
            break
        samples[far] = (samples[far] + values) / 2
    columns = [
        (f"{each.family}.{key}", index, part) for index, each in enumerate(own) for key, part in _members(each, dataset)
    ]
    return {
        "parameters": ranges,
        "samples": {
            "names": [name for name, _, _ in columns],
            "values": [
                [part * row[index] for _, index, part in columns]
                for row in samples[replays.ratios(samples) <= _PROMISED][:_SAMPLES]
            ],
        },
        "verified": {"draws": _DRAWS, "times_the_fits_error": _PROMISED, "share_within": share},
    }


def _is_of_the_robot(parameter: Parameter, dataset: Dataset, estimates: Estimates) -> bool:
    """Not of its surroundings, and not an effect that the export has dropped."""
    family, dynamics = family_named(parameter.family), dataset.robot.dynamics
    present = np.isfinite(parameter.value_in(dynamics)) and not family.is_absent(dynamics, parameter.members[0])
    outside = parameter.family in SCENE_FAMILIES and parameter.family != "payload"
    outside |= parameter.family in EFFORT_SENSOR
    is_of_the_feet = parameter.name == "surface.plane.friction" and dataset.robot.support.moves_base
    outside &= not is_of_the_feet
    return bool(present and not outside and parameter.key in estimates.get(parameter.family, {}))


def _members(parameter: Parameter, dataset: Dataset) -> list[tuple[str, float]]:
    """The key of each joint or link, and its share of the value."""
    names, masses = family_named(parameter.family).members(dataset.magnitudes), dataset.robot.dynamics.mass
    total, suffix = parameter.value_in(dataset.robot.dynamics), parameter.key.removeprefix(parameter.owner)
    return [
        (names[each] + suffix, masses[each] / total if parameter.family == "mass" else 1.0)
        for each in parameter.members
    ]


def _plausible(parameter: Parameter, value: float, dataset: Dataset) -> float:
    """How far to go where the data sets no limit."""
    usual = family_named(parameter.family).default_range(dataset.magnitudes, parameter.members[0], parameter.component)
    if usual.lower < 0 or parameter.family == "limits":  # a place or an offset, whose size says nothing
        return usual.typical / 2
    return max(_PLAUSIBLE * value, 0.0 if usual.positive or value > usual.typical else usual.typical / 2)


def _over_units(parameter: Parameter, value: float, units: Sequence[Estimates]) -> tuple[float, float]:
    found = [unit[parameter.family][parameter.key] for unit in units if parameter.key in unit.get(parameter.family, {})]
    ends = [entry[end] for entry in found if entry["verdict"] != "no_effect" for end in ("low", "high")]
    return min([value, *ends]), max([value, *ends])


class _Replays:
    """The error in position, or in torque, on held-out data and on training excerpts, which may be harder."""

    def __init__(self, dataset: Dataset, parameters: Sequence[Parameter]) -> None:
        weights: dict[Channel, float] = {"effort" if dataset.by_torque else "position": 1.0}
        settings = ResidualSettings(weights=weights, settle=0.0)
        space = ParameterSpace(dataset.robot, [replace(parameter, prior=None) for parameter in parameters])
        self.problems = [
            Problem(space, Objective(experiments, dataset.noise, settings), dataset.fast_engine())
            for experiments in (dataset.experiments("validation"), dataset.excerpts(_SECONDS, abrupt=True).training)
            if experiments
        ]
        self.costs = [max(problem.cost(space.initial)[0], 1e-300) for problem in self.problems]

    def ratios(self, draws: Floats) -> Floats:
        """(B,) each draw's error over the fit's, on whichever data that is larger."""
        return np.sqrt(np.max([problem.cost(draws) / cost for problem, cost in zip(self.problems, self.costs)], axis=0))


def _joint_samples(dataset: Dataset, parameters: Sequence[Parameter], random: np.random.Generator) -> Floats:
    """(draws, P) about the asset's values. Nothing else varies with them, so the assumptions are taken as exact."""
    found = posterior(as_assumed(dataset), parameters, ResidualSettings(), steps=1)
    if found is None:
        return np.tile([parameter.initial for parameter in parameters], (_DRAWS, 1))
    return normal_draws(found.space, found.space.initial, found.covariance, _DRAWS, random)
