"""Ranges and joint samples for domain randomisation, proved by replaying draws.

A range covers the value's interval, and every unit's. Values that stand in for each other do not do so when drawn
apart, so such draws may replay badly. That is measured and reported, and the joint samples keep the correlations.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.analysis import Estimate
from sysid_pipeline.artifacts.ranges import Randomisation, RangeRecord
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import WIDE_SECANT
from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.residuals import Objective
from sysid_pipeline.fitting.scene_families import SCENE_FAMILIES
from sysid_pipeline.fitting.selection import with_inherited
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.support.arrays import Floats

_PLAUSIBLE = 0.5  # of a value
_DRAWS, _SAMPLES, _SECONDS = 96, 64, 60.0
_HALVINGS = 8
_PROMISED, _AIMED = 3.0, 2.2  # times the fit's error

Estimates = Mapping[str, Mapping[str, Estimate]]


def randomisation(
    bench: ReplayBench, fitted: Sequence[Parameter], estimates: Estimates, units: Sequence[Estimates] = ()
) -> Randomisation:
    """`bench` has the accepted values. `estimates` are its summary's, and `units` those of every unit."""
    own = [each for each in with_inherited([], fitted, bench.magnitudes) if _is_of_the_robot(each, bench, estimates)]
    if not own:
        return {"parameters": {}, "samples": {"names": [], "values": []}, "verified": {}}
    replays = _Replays(bench, own)
    values = np.array([each.value_in(bench.robot.dynamics) for each in own])
    entries = [estimates[each.family][each.key] for each in own]
    plausible = np.array([_plausible(each, value, bench) for each, value in zip(own, values)])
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
        for key, share in _members(parameter, bench):
            ranges.setdefault(parameter.family, {})[key] = {
                "value": share * values[index],
                "low": share * low[index],
                "high": share * high[index],
                "unit": entries[index]["unit"],
                "verdict": entries[index]["verdict"],
                "basis": str(bases[index]),
            }
    share = float(np.mean(replays.ratios(random.uniform(low, high, (_DRAWS, len(own)))) <= _PROMISED))
    samples = np.clip(replays.correlated(values, np.maximum(values - low, high - values), random), low, high)
    for _ in range(_HALVINGS):  # the correlations hold only to first order
        if not (far := replays.ratios(samples) > _AIMED).any():
            break
        samples[far] = (samples[far] + values) / 2
    columns = [
        (f"{each.family}.{key}", index, part) for index, each in enumerate(own) for key, part in _members(each, bench)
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


def _is_of_the_robot(parameter: Parameter, bench: ReplayBench, estimates: Estimates) -> bool:
    """Not of its surroundings, and not an effect that the export has dropped."""
    family, dynamics = family_named(parameter.family), bench.robot.dynamics
    present = np.isfinite(parameter.value_in(dynamics)) and not family.is_absent(dynamics, parameter.members[0])
    outside = parameter.family in SCENE_FAMILIES and parameter.family != "payload"
    outside &= not (parameter.name == "surface.plane.friction" and bench.robot.on_ground)  # that is the feet's too
    return bool(present and not outside and parameter.key in estimates.get(parameter.family, {}))


def _members(parameter: Parameter, bench: ReplayBench) -> list[tuple[str, float]]:
    """The key of each joint or link, and its share of the value."""
    names, masses = family_named(parameter.family).members(bench.robot), bench.robot.dynamics.mass
    total, suffix = parameter.value_in(bench.robot.dynamics), parameter.key.removeprefix(parameter.owner)
    return [
        (names[each] + suffix, masses[each] / total if parameter.family == "mass" else 1.0)
        for each in parameter.members
    ]


def _plausible(parameter: Parameter, value: float, bench: ReplayBench) -> float:
    """How far to go where the data sets no limit."""
    usual = family_named(parameter.family).default_range(bench.magnitudes, parameter.members[0], parameter.component)
    if usual.lower < 0 or parameter.family == "limits":  # a place or an offset, whose size says nothing
        return usual.typical / 2
    return max(_PLAUSIBLE * value, 0.0 if usual.positive or value > usual.typical else usual.typical / 2)


def _over_units(parameter: Parameter, value: float, units: Sequence[Estimates]) -> tuple[float, float]:
    found = [unit[parameter.family][parameter.key] for unit in units if parameter.key in unit.get(parameter.family, {})]
    ends = [entry[end] for entry in found if entry["verdict"] != "no_effect" for end in ("low", "high")]
    return min([value, *ends]), max([value, *ends])


class _Replays:
    """Position error on held-out data, and on training excerpts, which may be harder."""

    def __init__(self, bench: ReplayBench, parameters: Sequence[Parameter]) -> None:
        free = [replace(each, prior=None) for each in parameters]
        by_position, short = (
            ResidualSettings(weights={"position": 1.0}, settle=0.0),
            bench.excerpts(_SECONDS, abrupt=True),
        )
        space, engine = ParameterSpace(bench.robot, free), bench.fast_engine()
        self.values = np.array([each.value_in(bench.robot.dynamics) for each in free])
        self.problems = [
            Problem(space, Objective(experiments, bench.noise, by_position), engine)
            for experiments in (bench.experiments("validation"), short.training)
            if experiments
        ]
        local = [each.linearise(self.values, secant=WIDE_SECANT * each.rough) for each in self.problems]
        self.costs = [max(each.cost, 1e-300) for each in local]
        self.curvature = np.nan_to_num(
            np.mean([each.hessian / cost for each, cost in zip(local, self.costs)], axis=0), posinf=0.0, neginf=0.0
        )

    def ratios(self, draws: Floats) -> Floats:
        """(B,) each draw's error over the fit's, on whichever data that is larger."""
        return np.sqrt(np.max([each.cost(draws) / cost for each, cost in zip(self.problems, self.costs)], axis=0))

    def correlated(self, values: Floats, half: Floats, random: np.random.Generator) -> Floats:
        """(draws, P) spread as far as `half` along what the data leaves open, and little along what it determines."""
        scaled = self.curvature * np.outer(half, half) / 3
        strengths, directions = np.linalg.eigh(scaled)
        # Within what the independent errors allow; and together, the directions may only double the cost.
        errors = max(self.problems[-1].independent, len(values))
        reach = 1 / np.sqrt(1 + np.maximum(strengths, 0.0) * errors)
        steps = (random.uniform(-1, 1, (_DRAWS, len(values))) * reach) @ directions.T
        return values + half * np.clip(steps, -1, 1)
