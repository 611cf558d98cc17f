"""For each thing that the search may add: the models that have it, at the values from which their trials start.

Each function gives no model where the thing does not apply, or is there already.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sysid_pipeline.actuator.friction import STICKS
from sysid_pipeline.actuator.registry import EFFECT_OF, value_of
from sysid_pipeline.engines.base import whole_rollout
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.settings import FamilySettings
from sysid_pipeline.estimation.stability import drive_responses
from sysid_pipeline.estimation.terms.assumptions import JOINT_TERMS
from sysid_pipeline.estimation.terms.choices import open_choices
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE, family_named
from sysid_pipeline.estimation.terms.like_motors import believed_alike, is_tied, untied
from sysid_pipeline.estimation.terms.magnitudes import peak_efforts
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import select_parameters
from sysid_pipeline.estimation.trials import Fit, Trials
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.scene import POINT_LOAD, SURFACE

TILTS = tuple(f"surface.plane.{name}" for name in SURFACE[1:3])
_EASING, _ITERATIONS = 5, 10  # of a descent
# Shares of a simulated peak. A limit has no slope until the rollout reaches it, and may be far below the peak.
_BITING, _DEEPER = 0.85, np.geomspace(0.5, 0.05, 7)
_UNBENT = (CURRENT_SCALE, *JOINT_TERMS)
_STANDS_OUT = 10.0  # times the other joints' squared error; it only decides where the search looks further
_QUARTER = np.pi / 2
_MOUNTS = ((0, 0), (0, _QUARTER), (0, -_QUARTER), (_QUARTER, 0), (-_QUARTER, 0), (np.pi, 0))
_WRONG_ZERO = 0.3  # rad, the prior's width for a zero that was set at the wrong pose


@dataclass(frozen=True)
class Scope:
    """What the config asks of a search."""

    families: Mapping[str, FamilySettings] = field(default_factory=dict)  # the phase's `parameters`
    without: Collection[str] = ()  # what may not be added

    @property
    def customised(self) -> set[str]:
        """The families whose members, ties, bounds, starts or prior the user has chosen. Those always hold."""
        return {name for name, settings in self.families.items() if settings.is_customised}


def opened(fit: Fit, scope: Scope, family: str, **settings: Any) -> list[Parameter]:
    """A family's parameters, on the moving joints that do not have it yet. The user's settings replace `settings`."""
    sizes, kind = fit.trials.whole.magnitudes, family_named(family)
    chosen = scope.families[family] if family in scope.customised else FamilySettings.model_validate(settings)
    found = select_parameters({family: chosen.model_copy(update={"when": "useful"})}, sizes, "search")
    present = {member for value in fit.model.parameters if value.family == family for member in value.members}
    if kind.on_links or kind.member:
        found = [] if present else found
    else:
        found = [value for value in found if sizes.moves[list(value.members)].any() and not present & {*value.members}]
    if kind.on_links and family != "payload" and family not in scope.customised:
        return [started(value, value.value_in(fit.dynamics)) for value in found]
    return found


def started(parameter: Parameter, value: float) -> Parameter:
    """From as near to a value as its bounds allow."""
    return replace(parameter, initial=float(np.clip(value, parameter.lower, parameter.upper)))


def with_family(fit: Fit, scope: Scope, family: str) -> list[Model]:
    """From its default start, with each option of any choice that it brings."""
    added = opened(fit, scope, family)
    if not added:
        return []
    whole, starts = fit.trials.whole, [fit.model.adding(added)]
    if family not in fit.model.families:
        choices = open_choices(fit.problem.space.robot, added, whole.magnitudes, {*whole.stated, "sticking"})
        for name, options in choices.items():
            starts += [starts[0].adding(**{name: option}) for option in options[1:]]
    return starts + (_on_the_worst_joint(fit, added) if whole.by_torque and family in EFFECT_OF else [])


def _on_the_worst_joint(fit: Fit, added: Sequence[Parameter]) -> list[Model]:
    """In torque, a joint's own effect shows on that joint alone, whose large error has then lost nearly all its weight.

    So where one joint stands out, the effect is fitted there, with every joint weighted by its noise again.
    """
    errors, trials = fit.linear.errors.mean_square, fit.trials
    worst = fit.linear.layout.columns[int(np.argmax(errors))][1]
    alone = [value for value in added if value.members == (worst,)]
    if not alone or errors.max() < _STANDS_OUT * np.median(errors):
        return []
    model, by_noise = fit.model.adding(alone), Trials(trials.dataset, trials.whole, trials.residuals, Journal(None))
    return [by_noise.fit_part(model, model.parameters, _ITERATIONS)]


def drive(fit: Fit, scope: Scope) -> list[Model]:
    """Stiffness and damping, which take over from a fitted gain."""
    stiffness = opened(fit, scope, "stiffness")
    joints = {joint for value in stiffness for joint in value.members}
    gains = [value.name for value in fit.model.parameters if value.family == "gain" and {*value.members} <= joints]
    added = stiffness + opened(fit, scope, "damping")
    if gains and not {"stiffness", "damping"} & scope.customised:
        added = [started(value, value.initial * fit.dynamics.gain[value.members[0]]) for value in added]
    return [fit.model.without(gains).adding(added)] if stiffness else []


def gain(fit: Fit, scope: Scope) -> list[Model]:
    """On the motors whose strength is not fitted otherwise."""
    fitted = {
        joint for value in fit.model.parameters if value.family in ("stiffness", "motor") for joint in value.members
    }
    added = [value for value in opened(fit, scope, "gain") if not {*value.members} <= fitted]
    return [fit.model.adding(added)] if added else []


def inertials(fit: Fit, scope: Scope, family: str) -> list[Model]:
    """Masses and centres replace a payload, and `inertia` replaces them all."""
    return [] if "inertia" in fit.model.families else with_family(fit, scope, family)


def payload(fit: Fit, scope: Scope) -> list[Model]:
    """On one link. A load on each of several limbs is no more than their centres of mass."""
    added = opened(fit, scope, "payload", components=POINT_LOAD)
    if fit.model.families & {"com", "mass", "inertia"} or len({value.members for value in added}) != 1:
        return []
    return [fit.model.adding(added)]


def by_joint(fit: Fit, scope: Scope, family: str) -> list[Model]:
    """A value for each joint, where the search or the family's default had one for several.

    One kind of motor may differ from joint to joint while the others do not, so each group is also tried alone.
    """
    sizes = fit.trials.whole.magnitudes
    groups: dict[tuple[int, ...], list[Parameter]] = {}
    for value in fit.model.parameters:
        if value.family == family and len(value.members) > 1 and (is_tied(value) or family not in scope.customised):
            groups.setdefault(value.members, []).extend(untied(value, sizes))
    choices = list(groups.values())
    if len(choices) > 1:
        choices.append([value for group in groups.values() for value in group])
    return [fit.model.adding(believed_alike(separate, sizes)) for separate in choices]


def sticking(fit: Fit, _: Scope) -> list[Model]:
    """Friction that holds a joint at rest."""
    whole, present = fit.trials.whole, value_of(fit.dynamics, "sticking")
    if "sticking" in whole.stated or present.any():
        return []
    return [fit.model.adding(sticking=np.where(whole.magnitudes.simulated, STICKS, present))]


def feedforward(fit: Fit, _: Scope) -> list[Model]:
    """Gravity compensation where the asset has none, and none where it has."""
    dataset = fit.trials.dataset
    if dataset.controller.feedforward != "auto" or fit.trials.whole.magnitudes.support.has_unknown_forces:
        return []
    carried = dataset.training[0].actuation.gravity_compensation.any()
    if dataset.training[0].chunk.data.replays_effort and not carried:
        return []  # a measured effort already holds whatever the controller added
    return [replace(fit.model, controller=fit.model.controller | {"feedforward": "none" if carried else "gravity"})]


def commands(fit: Fit, scope: Scope) -> list[Model]:
    """Interpolated where they were held, or the reverse. That shifts them by half a sample, so a delay comes too."""
    dataset = fit.trials.dataset
    if dataset.controller.commands != "auto":
        return []
    other = "hold" if dataset.controller.interpolates(dataset.chunks[0].data) else "interpolate"
    return [
        replace(fit.model, controller=fit.model.controller | {"commands": other}).adding(opened(fit, scope, "delay"))
    ]


def mount(fit: Fit, scope: Scope) -> list[Model]:
    """On the floor, each wall and the ceiling."""
    angles = opened(fit, scope, "mount")
    if "mount" in scope.customised or not angles:
        return with_family(fit, scope, "mount")
    models = [fit.model.adding([started(angle, start) for angle, start in zip(angles, tilt)]) for tilt in _MOUNTS]
    if not fit.trials.whole.by_torque:
        return models
    if not fit.is_gross and not fit.far_out(()):
        return models[:1]
    # The values may have bent to a wrong gravity, and then no forecast can rank these. A fit by torque is cheap.
    source = fit.trials.whole.robot.dynamics
    unbent = [model.at(np.array([_unbent(value, source) for value in model.parameters])) for model in models]
    free = [value.name for value in models[0].parameters if value.family in _UNBENT or value.family == "mount"]
    return [
        fit.trials.fit_part(model, [value for value in model.parameters if value.name in free], _ITERATIONS)
        for model in unbent
    ]


def _unbent(parameter: Parameter, source: Dynamics) -> float:
    return parameter.value_in(source) if parameter.family in (*_UNBENT, "inertia") else parameter.initial


def encoder_zeros(fit: Fit, scope: Scope) -> list[Model]:
    """From no offset, and from the best quarter or half turn of any one joint, as a wrongly turned frame gives."""
    if "encoder_bias" in {*scope.customised, *fit.model.families}:
        return [] if "encoder_bias" in fit.model.families else with_family(fit, scope, "encoder_bias")
    joints, zeros, turning = fit.problem.space.robot.joints, [], []
    for zero in opened(fit, scope, "encoder_bias"):
        if not joints[zero.members[0]].prismatic:
            zero = replace(zero, lower=-3 * _QUARTER, upper=3 * _QUARTER, prior=_WRONG_ZERO)
            turning.append(zero)
        zeros.append(zero)
    if not turning:
        return [fit.model.adding(zeros)] if zeros else []
    model = fit.model.adding(zeros)
    problem = fit.trials.problem(model)
    units = np.eye(len(model.parameters))[[model.parameters.index(zero) for zero in turning]]
    turned = problem.initial + np.vstack([turn * units for turn in (-_QUARTER, _QUARTER, np.pi)])
    return [model, model.at(turned[np.argmin(problem.cost(turned))])]


def effort_limits(fit: Fit, scope: Scope) -> list[Model]:
    """Just below each motor's simulated peak, and at the best of some far lower shares of it."""
    if fit.trials.dataset.controller.clamp == "none" or "effort_limit" in fit.model.families:
        return []
    peaks = peak_efforts(fit.problem.engine, fit.problem.experiments, fit.dynamics)
    limits = [limit for limit in opened(fit, scope, "effort_limit") if peaks[limit.members[0]] > 0]
    if not limits:
        return []
    if "effort_limit" not in scope.customised:
        limits = [replace(limit, lower=min(limit.lower, peaks[limit.members[0]] / 40)) for limit in limits]

    def at(share: float) -> Model:
        return fit.model.adding([started(limit, share * peaks[limit.members[0]]) for limit in limits])

    deeper = [at(share) for share in _DEEPER]
    costs = fit.trials.problem(deeper[0]).cost(np.array([model.initial for model in deeper]))
    return [eased(fit, at(_BITING)), eased(fit, deeper[int(np.argmin(costs))])]


def stops(fit: Fit, scope: Scope) -> list[Model]:
    """At the end of the measured travel, on each side where the replay goes on beyond it by more than its own error."""
    sizes, passed = fit.trials.whole.magnitudes, set()
    for experiment in fit.problem.experiments:
        joints, position = (
            experiment.joints.simulated,
            whole_rollout(fit.problem.engine, experiment, fit.dynamics)[:, 0],
        )
        error = np.sqrt(np.mean(np.nan_to_num(position - experiment.measured_position) ** 2, axis=0))
        beyond = np.array([sizes.lowest[joints] - position.min(axis=0), position.max(axis=0) - sizes.highest[joints]])
        passed |= {(side, int(joints[column])) for side, column in np.argwhere(beyond > error).tolist()}
    added = [
        started(
            stop,
            (sizes.lowest, sizes.highest)[stop.component][stop.members[0]] - fit.dynamics.encoder_bias[stop.members[0]],
        )
        for stop in opened(fit, scope, "limits")
        if (stop.component, stop.members[0]) in passed
    ]
    return [fit.model.adding(added)] if added else []


def torque_speed(fit: Fit, scope: Scope) -> list[Model]:
    """A line that cuts into the simulated efforts."""
    return [eased(fit, start) for start in with_family(fit, scope, "torque_speed")]


def load_friction(fit: Fit, scope: Scope) -> list[Model]:
    """Torque alone cannot tell the share of the motor's effort from that of the load, so it fits only the load's."""
    if not fit.trials.whole.by_torque:
        return with_family(fit, scope, "load_friction")
    added = opened(fit, scope, "load_friction", components=["external"])
    return [fit.model.adding(added)] if added else []


def eased(fit: Fit, start: Model) -> Model:
    """A limit has no slope unless it bites, so it starts far too low on most joints. It is first fitted by itself."""
    return fit.trials.fit_part(start, added_to(fit.model, start), _EASING)


def added_to(model: Model, larger: Model) -> Sequence[Parameter]:
    """The parameters that only the larger model has."""
    names = model.contents
    return [parameter for parameter in larger.parameters if parameter.name not in names]


def elasticity(fit: Fit, scope: Scope) -> list[Model]:
    """A soft surface may stand in for links that bend, beyond the encoders, about as much as the servos give."""
    starts = with_family(fit, scope, "elasticity")
    if (
        "surface" not in fit.model.families
        or fit.trials.whole.magnitudes.support.is_level
        or "elasticity" in scope.customised
    ):
        return starts
    drives = {found.joint: found.stiffness for found in drive_responses(fit.problem.experiments[0], fit.dynamics)}

    def start_of(parameter: Parameter) -> float:
        if parameter.family == "elasticity" and parameter.component == 0:
            return drives.get(parameter.owner, parameter.initial)
        return parameter.lower if parameter.name == "surface.plane.softness" else parameter.initial

    return [model.at(np.array([start_of(parameter) for parameter in model.parameters])) for model in starts]


def surface_tilt(fit: Fit, scope: Scope) -> list[Model]:
    """For a surface that was taken to be level. A standing robot's feet are placed on level ground."""
    sizes = replace(fit.trials.whole.magnitudes, robot=fit.problem.space.robot)
    if (
        "surface" not in fit.model.families - scope.customised
        or sizes.support.is_level
        or TILTS[0] in fit.problem.names
    ):
        return []
    return [fit.model.adding(select_parameters({"surface": FamilySettings(components=SURFACE[1:3])}, sizes, "search"))]


def tip_depth(fit: Fit, _: Scope) -> list[Model]:
    """Let the sphere that stands in for a missing shape move toward the surface too."""
    if "tip" not in fit.model.families or "tip_held" not in fit.model.scene:
        return []
    sizes = replace(fit.trials.whole.magnitudes, robot=fit.problem.space.robot)
    tips = select_parameters({"tip": FamilySettings()}, sizes, "search")
    return [fit.model.without(["tip_held"]).adding([started(tip, tip.value_in(fit.dynamics)) for tip in tips])]
