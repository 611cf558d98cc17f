"""Domain randomisation: whole robots drawn from the posterior and replayed, and a range for each fitted value."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from sysid_pipeline.artifacts.analysis import Estimate
from sysid_pipeline.artifacts.ranges import Randomisation, RangeRecord
from sysid_pipeline.campaign.provenance.record import accepted_parameters, provenance_of
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.draws import draws
from sysid_pipeline.estimation.posterior import Z_95, posterior
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.replay import Objective
from sysid_pipeline.estimation.settings import Channel, ResidualSettings
from sysid_pipeline.estimation.stability import divergence_error
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE, EFFORT_SENSOR, family_named
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.scene_families import SCENE_FAMILIES
from sysid_pipeline.estimation.terms.selection import with_inherited
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import InputError

_PLAUSIBLE = 0.5  # of a value
_DRAWS, _SECONDS = 128, 60.0
_PROMISED = 3.0  # times the fit's error
_MOST_WIDENING = 10.0

Estimates = Mapping[str, Mapping[str, Estimate]]


class Spread(NamedTuple):
    """How much further than the fit's own uncertainty the robots should differ."""

    widen: float = 1.0  # times that uncertainty
    between_units: float = 0.0  # the standard deviation of each size, such as a friction or a mass, as a share of it

    def checked(self) -> "Spread":
        """Itself, unless either is out of range."""
        if not 0 < self.widen <= _MOST_WIDENING:
            raise InputError("--widen", f"{self.widen:g} is out of range", f"Give a factor up to {_MOST_WIDENING:g}.")
        if not 0 <= self.between_units <= 1:
            cause = f"{self.between_units:g} is not a share"
            raise InputError("--unit-spread", cause, "Give one from 0 to 1, such as 0.1 for 10%.")
        return self


AS_FITTED = Spread()


def randomisation(
    workspace: WorkspaceFiles, dataset: Dataset, spread: Spread, count: int = _DRAWS
) -> tuple[Dynamics, Randomisation]:
    """A batch of up to `count` robots, and their record. `dataset` has the accepted values."""
    summary, provenance = workspace.summary(), provenance_of(workspace.asset)
    estimates, units = summary["parameters"], [unit["parameters"] for unit in summary.get("units", {}).values()]
    fitted = with_inherited([], accepted_parameters(provenance), dataset.magnitudes)
    fitted = [parameter for parameter in fitted if _is_present(parameter, dataset)]
    residuals = workspace.config.phases[provenance["phases"][-1]["name"]].residuals
    if not fitted:
        return dataset.robot.dynamics.batch(), {
            "parameters": {},
            "samples": {"names": [], "values": []},
            "verified": {},
        }
    found, random = posterior(dataset.training_only(), fitted, residuals), np.random.default_rng(0)
    if found is None:
        raise divergence_error(dataset.training, dataset.robot.dynamics)
    space, replays = found.space, _Replays(dataset, found.space.parameters)
    entries = [estimates.get(parameter.family, {}).get(parameter.key) for parameter in space.parameters[: found.fitted]]
    of_robot = np.array([_is_of_the_robot(parameter, dataset) for parameter in space.parameters])
    of_sensor = np.array([parameter.family in (CURRENT_SCALE, *EFFORT_SENSOR) for parameter in space.parameters])
    ranged = {column: entry for column, entry in enumerate(entries) if entry and of_robot[column]}
    spans = {
        column: _range(space.parameters[column], entry, dataset, units, spread) for column, entry in ranged.items()
    }
    apart = np.tile(space.initial, (count, 1))
    for column, span in spans.items():
        apart[:, column] = random.uniform(span["low"], span["high"], count)
    samples = draws(found, count, random, held=~of_robot & ~of_sensor, widen=spread.widen)
    unfelt = [column for column, entry in ranged.items() if entry["verdict"] == "no_effect"]
    samples[:, unfelt] = apart[:, unfelt]  # the posterior of such a value is only its bounds
    ratios = replays.ratios(samples)
    verified = {
        "draws": count,
        "times_the_fits_error": _PROMISED,
        "share_within": float(np.mean(ratios <= _PROMISED)),
        "median_times_the_fits_error": float(np.median(np.nan_to_num(ratios, nan=np.inf))),
        "share_within_if_drawn_apart": float(np.mean(replays.ratios(apart) <= _PROMISED)),
    }
    # A draw that the logs refute is no robot that this one could be. Widened ones are meant to go further.
    kept = samples[ratios <= _PROMISED * max(spread.widen, 1.0)]
    samples = _as_other_units(kept if len(kept) else space.initial[None], space, of_robot, units, spread, random)
    return space.dynamics(samples), _record(dataset, space, spans, samples, of_robot) | {"verified": verified}


def _is_present(parameter: Parameter, dataset: Dataset) -> bool:
    """Not of an effect that the export has dropped."""
    dynamics = dataset.robot.dynamics
    is_absent = family_named(parameter.family).is_absent(dynamics, parameter.members[0])
    return bool(np.isfinite(parameter.value_in(dynamics)) and not is_absent)


def _is_of_the_robot(parameter: Parameter, dataset: Dataset) -> bool:
    """Not of its surroundings, nor of the sensor that logged its effort."""
    if parameter.name == "surface.plane.friction":
        return dataset.robot.support.moves_base
    return parameter.family == "payload" or parameter.family not in (*SCENE_FAMILIES, *EFFORT_SENSOR)


def _range(
    parameter: Parameter, entry: Estimate, dataset: Dataset, units: Sequence[Estimates], spread: Spread
) -> RangeRecord:
    """It covers the value's interval, and every unit's."""
    value, least = parameter.value_in(dataset.robot.dynamics), -np.inf if parameter.lower < 0 else 0.0
    low, high, basis = entry["low"], entry["high"], "interval"
    if entry["verdict"] == "no_effect":
        reach = _plausible(parameter, value, dataset)
        low, high, basis = value - reach, value + reach, "usual"
    if spread != AS_FITTED:
        further = Z_95 * spread.between_units * abs(value) * parameter.logarithmic
        low = value - np.hypot(spread.widen * (value - low), further)
        high = value + np.hypot(spread.widen * (high - value), further)
    lowest, highest = _over_units(parameter, value, units)
    return {
        "value": value,
        "low": min(max(low, least), lowest),
        "high": max(high, highest),
        "unit": entry["unit"],
        "verdict": entry["verdict"],
        "basis": "units" if lowest < max(low, least) or highest > high else basis,
    }


def _as_other_units(
    samples: Floats,
    space: ParameterSpace,
    of_robot: Mask,
    units: Sequence[Estimates],
    spread: Spread,
    random: np.random.Generator,
) -> Floats:
    """Each draw is moved to one of the fitted units in turn, and then by the spread that the user expects."""
    samples = samples.copy()
    for column, parameter in enumerate(space.parameters):
        for number, unit in enumerate(units):
            entry = unit.get(parameter.family, {}).get(parameter.key)
            if of_robot[column] and entry:
                samples[number :: len(units), column] += entry["value"] - space.initial[column]
    is_size = of_robot & [parameter.logarithmic for parameter in space.parameters]
    samples *= np.exp(spread.between_units * is_size * random.standard_normal(samples.shape))
    return np.maximum(samples, np.where(space.lower < 0, -np.inf, space.lower))


def _record(
    dataset: Dataset, space: ParameterSpace, spans: dict[int, RangeRecord], samples: Floats, of_robot: Mask
) -> Randomisation:
    """By joint and by link, where one value is shared by several."""
    ranges: dict[str, dict[str, RangeRecord]] = {}
    columns: dict[str, Floats] = {}
    for column in np.flatnonzero(of_robot).tolist():
        parameter = space.parameters[column]
        for key, share in _members(parameter, dataset):
            columns[f"{parameter.family}.{key}"] = share * samples[:, column]
            span = spans.get(column)
            if span:
                ends = {"value": share * span["value"], "low": share * span["low"], "high": share * span["high"]}
                ranges.setdefault(parameter.family, {})[key] = cast(RangeRecord, span | ends)
    rows = np.transpose(list(columns.values())).tolist()
    return {"parameters": ranges, "samples": {"names": list(columns), "values": rows}, "verified": {}}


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
