"""Keep a chosen model free of values that the data cannot speak for."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.registry import VALUES, value_of
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.fitting.magnitudes import Magnitudes
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.policy import IDLE
from sysid_pipeline.identification.pooling import like_motors
from sysid_pipeline.identification.priors import damping_shows
from sysid_pipeline.identification.trials import Fit
from sysid_pipeline.model.chunk import MAX_DELAY
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Mask
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_WIDENED = ("friction", "viscous", "armature", "stiffness", "damping", "integral", "delay", "mass", "payload")
_WIDER = 4.0
_STOPS = ("effort_limit", "target_speed")


def hold_inseparable(fit: Fit, sizes: Magnitudes) -> Model:
    """Where only viscous + damping shows, hold one at the asset's value and give the other the rest.

    That is `damping`, unless the asset's is alone more than the sum, on this joint or one like it.
    """
    model, source, fitted = fit.model, sizes.robot.dynamics, fit.dynamics
    own = {(each.family, each.members[0]): each for each in model.parameters if len(each.members) == 1}
    both = np.array([("viscous", joint) in own and ("damping", joint) in own for joint in range(len(source.gain))])
    if not (both := both & ~damping_shows(sizes)).any():
        return model
    total = fitted.viscous + fitted.gain * fitted.damping
    too_much, viscous = (
        both & (total < fitted.gain * source.damping),
        np.array(model.fixed.get("viscous", source.viscous)),
    )
    for group in like_motors(sizes):
        too_much[group] = too_much[group].any() & both[group]
    if (too_much & (total < 2 * viscous)).any():
        viscous[too_much] = 0.0  # the asset's would leave the drive no room
    for joint in np.flatnonzero(both).tolist():
        held, free = ("viscous", "damping") if too_much[joint] else ("damping", "viscous")
        gain, parameter = fitted.gain[joint], own[free, joint]
        rest = (
            (total[joint] - viscous[joint]) / gain if too_much[joint] else total[joint] - gain * source.damping[joint]
        )
        parameter = replace(parameter, initial=float(rest), upper=max(parameter.upper, 2 * float(rest)))
        model = model.without([own[held, joint].name]).adding([parameter])
    return model.adding(viscous=viscous) if too_much.any() else model


def held_pairs(model: Model, sizes: Magnitudes) -> list[Finding]:
    """A note on the sums of which one part was held."""
    hidden = (sizes.asset_damping & ~damping_shows(sizes)).nonzero()[0].tolist()
    notes = []
    for free, held in (("viscous", "damping"), ("damping", "viscous")):
        if joints := [each.key for each in model.parameters if each.family == free and each.members[0] in hidden]:
            cause = (
                f"On {listing(joints, 4)} only viscous + damping shows, "
                f"so `{held}` is held and `{free}` takes the rest."
            )
            notes.append(Finding("held_fixed", "note", cause, "Log effort to tell them apart."))
    if "tip" in model.families and "tip_held" in model.scene:
        cause = "The surface's height depends on where the model's tip is: a longer tool on a lower table fits too."
        notes.append(Finding("held_fixed", "note", cause, "Give the model collision shapes, or set robot.spheres."))
    return notes


def widened(model: Model, stated: Collection[str]) -> Model:
    """Move each default bound that a value has reached, unless it is zero. `stated` families keep the user's."""

    def wider(each: Parameter) -> Parameter:
        if each.family not in _WIDENED or each.family in stated or each.component:
            return each
        if each.initial >= each.upper * 0.999:
            return replace(each, upper=min(each.upper * _WIDER, MAX_DELAY if each.family == "delay" else np.inf))
        return replace(each, lower=each.lower / _WIDER) if 0 < each.initial <= each.lower * 1.001 else each

    parameters = tuple(map(wider, model.parameters))
    return model if parameters == model.parameters else replace(model, parameters=parameters)


def without_idle_values(fit: Fit) -> Model:
    """A limit that the motion hardly reaches, or a tilt that it does not feel, fits noise and harms other motion."""
    space = fit.problem.space
    doubtful = [index for index, each in enumerate(space.parameters) if each.family in (*_STOPS, "mount")]
    if not doubtful:
        return fit.model
    neutral = np.where([each.family == "mount" for each in space.parameters], space.source, space.upper)
    costs = fit.problem.cost(np.where(np.eye(len(space), dtype=bool)[doubtful], neutral, space.initial))
    idle = [space.names[index] for index, cost in zip(doubtful, costs) if cost < (1 + IDLE) * fit.cost]
    return fit.model.without(idle) if idle else fit.model


def without_joints(model: Model, joints: Mask, source: Dynamics) -> Model:
    """With these joints (J,) as the source has them, unless it gives them no drive at all."""

    def is_dropped(each: Parameter) -> bool:
        family = family_named(each.family)
        own = not (family.on_links or family.member) and joints[list(each.members)].all()
        return bool(own and (each.family not in ("stiffness", "damping") or source.stiffness[each.members[0]]))

    fixed = {
        name: np.where(joints, value_of(source, name) if name in VALUES else getattr(source, name), values)
        for name, values in model.fixed.items()
    }
    return replace(model, parameters=tuple(each for each in model.parameters if not is_dropped(each)), fixed=fixed)
