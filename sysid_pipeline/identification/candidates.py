"""What the model search may add to a model, and where each trial starts."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sysid_pipeline.actuator.friction import STICKS
from sysid_pipeline.actuator.registry import EFFECT_OF, value_of
from sysid_pipeline.engines.base import EXTERNAL_SUPPORTS
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.choices import open_choices
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.fitting.magnitudes import peak_efforts
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.selection import select_parameters
from sysid_pipeline.fitting.settings import FamilySettings
from sysid_pipeline.fitting.stability import drive_responses
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.policy import SET_UP_PRICE, USUAL_PRICE
from sysid_pipeline.identification.pooling import tied, untied
from sysid_pipeline.identification.priors import JOINT_TERMS, damping_shows
from sysid_pipeline.identification.score import Price
from sysid_pipeline.identification.trials import Fit, Trials
from sysid_pipeline.model.scene import POINT_LOAD, SURFACE
from sysid_pipeline.support.errors import unknown_name

_USUAL, _SET_UP = Price(USUAL_PRICE), Price(SET_UP_PRICE)
_ONE_OF_MANY = Price(USUAL_PRICE, float(np.log(len(EFFECT_OF))))  # Foster and George (1994)
_EASING = 5  # iterations
_BITING = (0.85, 0.5)  # of a simulated peak: a limit has no slope until the rollout reaches it
_TIEABLE = ("stiffness", "gain", "effort_limit", "integral", *EFFECT_OF)  # like motors may share these
_TILTS = tuple(f"surface.plane.{name}" for name in SURFACE[1:3])
_QUARTER = np.pi / 2
_MOUNTS = ((0, 0), (0, _QUARTER), (0, -_QUARTER), (_QUARTER, 0), (-_QUARTER, 0), (np.pi, 0))


@dataclass(frozen=True, eq=False)
class Candidate:
    """One thing that a model may have. `starts` gives no model where it does not apply, or is there already."""

    name: str
    sets: tuple[str, ...]  # the families and set values that go when it is taken out; the first shows that it is there
    starts: Callable[[Trials, Fit], list[Model]]
    price: Price = _USUAL
    afresh: bool = False  # the asset's values may be too far off to descend from
    forecast: bool = True  # if not, its start may be so far off that only a fit can tell its worth
    hides_error: bool = False  # it could hide any error, so it counts only if it leaves next to none

    def is_in(self, model: Model) -> bool:
        """Whether a model has it."""
        return bool(set(self.sets[:1]) & model.contents)


def opened(trials: Trials, fit: Fit, family: str, **settings: Any) -> list[Parameter]:
    """A family's default parameters on the joints that move, or none if the model has the family."""
    if family in fit.model.families:
        return []
    sizes, kind = trials.whole.magnitudes, family_named(family)
    found = select_parameters({family: FamilySettings.model_validate({"when": "useful"} | settings)}, sizes, "search")
    if kind.on_links and family != "payload":
        return [
            replace(each, initial=float(np.clip(each.value_in(fit.dynamics), each.lower, each.upper))) for each in found
        ]
    return [each for each in found if kind.on_links or kind.member or sizes.moves[list(each.members)].any()]


def _family(trials: Trials, fit: Fit, families: tuple[str, ...], **settings: Any) -> list[Model]:
    added = [each for family in families for each in opened(trials, fit, family, **settings)]
    if not added:
        return []
    model = fit.model.adding(added)
    starts = [model]
    choices = open_choices(fit.problem.space.robot, added, trials.whole.magnitudes, {*trials.whole.stated, "sticking"})
    for name, options in choices.items():
        starts += [model.adding(**{name: option}) for option in options[1:]]
    return starts


def _drive(trials: Trials, fit: Fit) -> list[Model]:
    """`hold_inseparable` afterwards takes `damping` or `viscous` out again wherever only their sum shows."""
    stiffness = opened(trials, fit, "stiffness")
    return [fit.model.adding(stiffness + opened(trials, fit, "damping"))] if stiffness else []


def _damping(trials: Trials, fit: Fit) -> list[Model]:
    sizes = trials.whole.magnitudes
    shows = damping_shows(sizes) | (fit.dynamics.viscous == 0)
    wanted = any(shows[each.members[0]] for each in opened(trials, fit, "damping"))
    return _family(trials, fit, ("damping",)) if wanted else []


def _gain(trials: Trials, fit: Fit) -> list[Model]:
    return [] if "motor" in fit.model.families else _family(trials, fit, ("gain",), when="logged_gains")


def _payload(trials: Trials, fit: Fit) -> list[Model]:
    """On one link. A load on each of several limbs is no more than their centres of mass."""
    if fit.model.families & {"com", "mass", "inertia"}:
        return []
    starts = _family(trials, fit, ("payload",), components=POINT_LOAD)
    return [start for start in starts if sum(each.family == "payload" for each in start.parameters) == len(POINT_LOAD)]


def _by_joint(trials: Trials, fit: Fit, family: str) -> list[Model]:
    shared = [each for each in fit.model.parameters if each.family == family and len(each.members) > 1]
    own = [one for each in shared for one in untied(each, trials.whole.magnitudes)]
    return [fit.model.adding(own)] if own else []


def _sticking(trials: Trials, fit: Fit) -> list[Model]:
    present = value_of(fit.dynamics, "sticking")
    if "sticking" in trials.whole.stated or present.any():
        return []
    return [fit.model.adding(sticking=np.where(trials.whole.magnitudes.simulated, STICKS, present))]


def _feedforward(trials: Trials, fit: Fit) -> list[Model]:
    first = trials.bench.training[0]
    if trials.bench.controller.feedforward != "auto" or trials.whole.magnitudes.standing:
        return []
    carried = first.actuation.gravity_compensation.any()
    # A measured effort already holds whatever the controller added.
    if first.chunk.data.replays_effort and not carried:
        return []
    return [replace(fit.model, controller=fit.model.controller | {"feedforward": "none" if carried else "gravity"})]


def _commands(trials: Trials, fit: Fit) -> list[Model]:
    if trials.bench.controller.commands != "auto":
        return []
    other = "hold" if trials.bench.controller.interpolates(trials.bench.chunks[0].data) else "interpolate"
    model = replace(fit.model, controller=fit.model.controller | {"commands": other})
    return [model.adding(opened(trials, fit, "delay"))]


def _hidden_servo(trials: Trials, fit: Fit) -> list[Model]:
    gains = opened(trials, fit, "hidden_servo") if trials.bench.controller.commands != "interpolate" else []
    return [replace(fit.model.adding(gains), controller=fit.model.controller | {"commands": "hold"})] if gains else []


def _mount(trials: Trials, fit: Fit) -> list[Model]:
    if not (angles := opened(trials, fit, "mount")):
        return []
    return [fit.model.adding([replace(each, initial=start) for each, start in zip(angles, tilt)]) for tilt in _MOUNTS]


def _encoder_zeros(trials: Trials, fit: Fit) -> list[Model]:
    """A zero that was set at the wrong pose is off by far more than an encoder's own error."""
    joints = fit.problem.space.robot.joints
    zeros = [
        each if joints[each.members[0]].prismatic else replace(each, lower=-np.pi, upper=np.pi, prior=0.3)
        for each in opened(trials, fit, "encoder_bias")
    ]
    return [fit.model.adding(zeros)] if zeros else []


def _effort_limits(trials: Trials, fit: Fit) -> list[Model]:
    if trials.bench.controller.clamp == "none" or not (limits := opened(trials, fit, "effort_limit")):
        return []
    peaks = peak_efforts(fit.problem.engine, fit.problem.experiments, fit.dynamics)
    limits = [each for each in limits if peaks[each.members[0]] > 0]
    return [
        fit.model.adding(
            [
                replace(each, initial=min(start, each.upper), lower=min(each.lower, start / 5))
                for each in limits
                for start in [share * peaks[each.members[0]]]
            ]
        )
        for share in _BITING
    ]


def _inertials(trials: Trials, fit: Fit, families: tuple[str, ...], **settings: Any) -> list[Model]:
    """They replace a payload, and `inertia` replaces them all."""
    return [] if "inertia" in fit.model.families else _family(trials, fit, families, **settings)


def _surface_tilt(trials: Trials, fit: Fit) -> list[Model]:
    sizes = replace(trials.whole.magnitudes, robot=fit.problem.space.robot)
    # A standing robot's feet are placed on level ground.
    if "surface" not in fit.model.families or sizes.standing or _TILTS[0] in fit.problem.names:
        return []
    return [fit.model.adding(select_parameters({"surface": FamilySettings(components=SURFACE[1:3])}, sizes, "search"))]


def _tip_depth(trials: Trials, fit: Fit) -> list[Model]:
    if "tip" not in fit.model.families or "tip_held" not in fit.model.scene:
        return []
    sizes = replace(trials.whole.magnitudes, robot=fit.problem.space.robot)
    tips = select_parameters({"tip": FamilySettings()}, sizes, "search")
    return [
        fit.model.without(["tip_held"]).adding([replace(each, initial=each.value_in(fit.dynamics)) for each in tips])
    ]


def _elasticity(trials: Trials, fit: Fit) -> list[Model]:
    """A soft surface may stand in for links that bend, beyond the encoders, about as much as the servos give."""
    starts = _family(trials, fit, ("elasticity",))
    if not starts or "surface" not in fit.model.families or trials.whole.magnitudes.standing:
        return starts
    drives = {each.joint: each.stiffness for each in drive_responses(fit.problem.experiments[0], fit.dynamics)}

    def start(each: Parameter) -> float:
        if each.family == "elasticity" and each.component == 0:
            return drives.get(each.owner, each.initial)
        return each.lower if each.name == "surface.plane.softness" else each.initial

    return [each.at(np.array(list(map(start, each.parameters)))) for each in starts]


def _eased(trials: Trials, fit: Fit, starts: Callable[[Trials, Fit], list[Model]]) -> list[Model]:
    """A limit has no slope unless it bites, so it starts far too low on most joints. It is first fitted by itself."""
    return [
        trials.fit_part(model, [each for each in model.parameters if each.family not in fit.model.families], _EASING)
        for model in starts(trials, fit)
    ]


def _effect(name: str) -> Candidate:
    choices = [each.name for each in EFFECT_OF[name].values if each.options]
    plain = partial(_family, families=(name,))
    starts: Callable[[Trials, Fit], list[Model]] = plain
    if name in ("elasticity", "torque_speed"):
        starts = _elasticity if name == "elasticity" else partial(_eased, starts=plain)
    return Candidate(name, (name, *choices), starts, _ONE_OF_MANY)


CANDIDATES = (
    Candidate("delay", ("delay",), partial(_family, families=("delay",))),
    Candidate("stiffness", ("stiffness", "damping"), _drive, afresh=True, forecast=False),
    Candidate("gain", ("gain",), _gain),
    Candidate("damping", ("damping",), _damping),
    Candidate("com", ("com",), partial(_inertials, families=("com",))),
    Candidate("mass", ("mass",), partial(_inertials, families=("mass",))),
    Candidate("inertia", ("inertia",), partial(_inertials, families=("inertia",), when="effort_known"), afresh=True),
    Candidate("sticking", ("sticking",), _sticking, _ONE_OF_MANY),
    Candidate("effort_limit", ("effort_limit",), partial(_eased, starts=_effort_limits), _ONE_OF_MANY),
    Candidate("integral", ("integral",), partial(_family, families=("integral",)), _ONE_OF_MANY),
    # A motor's constants show only through a gain register, and a log that has one opens them from the start.
    *(_effect(name) for name in EFFECT_OF if name != "motor"),
    Candidate("feedforward", ("feedforward",), _feedforward, _SET_UP),
    Candidate("commands", ("commands",), _commands, _SET_UP),
    Candidate("hidden_servo", ("hidden_servo",), _hidden_servo, _SET_UP, afresh=True, forecast=False, hides_error=True),
    Candidate("mount", ("mount",), _mount, _SET_UP),
    Candidate("encoder_bias", ("encoder_bias",), _encoder_zeros, _SET_UP),
    Candidate("payload", ("payload",), _payload, _SET_UP),
    Candidate("tip_depth", (), _tip_depth, _SET_UP),
    Candidate("surface_tilt", _TILTS, _surface_tilt, _SET_UP),
    *(
        Candidate(f"{name}_by_joint", (), partial(_by_joint, family=name), _ONE_OF_MANY)
        for name in ("delay", *JOINT_TERMS, *_TIEABLE)
    ),
)


def candidates_for(bench: ReplayBench, without: Collection[str]) -> list[Candidate]:
    """Those that the config allows, and that the engine which the result is for can simulate."""
    names = ["surface", *(each.name for each in CANDIDATES)]
    for name in set(without) - set(names):
        raise unknown_name("solver.search_without", "change", name, names)
    if not bench.engine()[0].fast:
        without = [*without, "mount", *(name for name in EFFECT_OF if name not in EXTERNAL_SUPPORTS)]
    if bench.magnitudes.standing:  # a restart places the feet by the encoders as they read
        without = [*without, "encoder_bias", "mass", "com"]  # and the base has a load, which is all that shows of those
    # `inertia` holds a mass and a centre too.
    banned = frozenset(without) | ({"inertia"} if {"mass", "com"} & set(without) else set())
    return [replace(each, starts=partial(_allowed, each, banned)) for each in CANDIDATES if each.name not in banned]


def _allowed(candidate: Candidate, banned: frozenset[str], trials: Trials, fit: Fit) -> list[Model]:
    """Like motors may share a value or have their own. A banned family cannot come in with another."""
    starts = candidate.starts(trials, fit)
    if candidate.name in _TIEABLE:
        shared = [model for start in starts if (model := tied(start, candidate.name, trials.whole.magnitudes))]
        starts = shared if shared and f"{candidate.name}_by_joint" in banned else shared + starts
    lacking = banned - fit.model.families - {"surface"}
    kept = (
        replace(start, parameters=tuple(each for each in start.parameters if each.family not in lacking))
        for start in starts
    )
    return [start for start in kept if start.parameters]
