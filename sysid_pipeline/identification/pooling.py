"""Joints with the same motor share a prior, whose centre and width come from their own estimates."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.fitting.families import CURRENT_SCALE, family_named
from sysid_pipeline.fitting.magnitudes import Magnitudes
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.scene_families import SCENE_FAMILIES
from sysid_pipeline.identification.intervals import LocalFit, intervals
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.policy import LIKE_MOTORS
from sysid_pipeline.identification.trials import Fit
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_SIGNATURE = ("effort_limit", "stiffness", "damping", "armature", "friction", "viscous")
_GROUP = "like motors "
_TIED_WIDTH = 0.02  # of values that cross-validation could not tell apart
_DETERMINED, _UNDETERMINED = 0.02, 0.7  # standard deviations of a logarithm
_CLEARLY_OFF = 3.0  # widths


def like_motors(sizes: Magnitudes) -> list[list[int]]:
    """The groups of commanded joints for which the asset states a drive, and the same one."""
    robot, groups = sizes.robot, defaultdict(list)
    for joint in np.flatnonzero(sizes.commanded | sizes.effort_replayed).tolist():
        stated = [float(getattr(robot.dynamics, name)[joint]) for name in _SIGNATURE]
        # An effort limit names a motor. The other values may have been identified joint by joint before.
        stated = stated[:1] if np.isfinite(stated[0]) else stated[1:]
        if any(stated):
            groups[robot.joints[joint].prismatic, *(f"{value:.4g}" for value in stated)].append(joint)
    return [joints for joints in groups.values() if len(joints) > 1]


def tied(model: Model, family: str, sizes: Magnitudes) -> Model | None:
    """With one value of a family for each group of like motors, starting at their median. None if nothing changes."""
    result = model
    for number, joints in enumerate(like_motors(sizes)):
        kinds = defaultdict(list)
        for each in model.parameters:
            if each.family == family and len(each.members) == 1 and each.members[0] in joints and _is_of_a_joint(each):
                kinds[each.component].append(each)
        for own in (own for own in kinds.values() if len(own) > 1):
            fields = {name: float(np.median([getattr(each, name) for each in own])) for name in ("initial", "typical")}
            shared = replace(
                own[0],
                key=f"{_GROUP}{number}{own[0].key.removeprefix(own[0].owner)}",
                members=tuple(each.members[0] for each in own),
                lower=min(each.lower for each in own),
                upper=max(each.upper for each in own),
                initial=fields["initial"],
                typical=fields["typical"],
            )
            result = result.adding([shared])
    return None if result is model else result


def has_ties(model: Model, family: str) -> bool:
    """Whether several joints share a value of this family."""
    return any(each.family == family and len(each.members) > 1 for each in model.parameters)


def untied(parameter: Parameter, sizes: Magnitudes) -> list[Parameter]:
    """One for each of its joints."""
    suffix = parameter.key.removeprefix(parameter.owner)
    return [
        replace(parameter, key=sizes.robot.joint_names[each] + suffix, members=(each,)) for each in parameter.members
    ]


def shared_prior(estimates: Floats, variances: Floats) -> tuple[float, float]:
    """The mean and standard deviation of the true values behind noisy estimates (Paule and Mandel, 1982)."""
    for width in np.geomspace(LIKE_MOTORS, 5.0, 40):
        weights = 1 / (variances + width**2)
        centre = float(weights @ estimates / weights.sum())
        if weights @ (estimates - centre) ** 2 <= len(estimates) - 1:
            break
    return centre, float(width)


def relative_variances(fit: LocalFit) -> tuple[Floats, float]:
    """Each value's variance (P,) over its size squared, and how many times narrower a prior must be stated.

    The cost takes its errors for more independent than they are, so a prior of the true width would weigh too little.
    """
    problem, space, found = fit.problem, fit.problem.space, intervals(fit)
    size = np.abs(fit.values) + space.typical
    variances = (found.half_width / 2 / size) ** 2
    assumed = np.diag(found.covariance) * (space.stretch(fit.values) / size) ** 2
    return variances, float(np.sqrt(np.median(variances / assumed) * problem.independent / problem.objective.count))


def pooled(fit: Fit, sizes: Magnitudes) -> tuple[Model, list[Finding]]:
    """Draw each uncertain value toward its siblings', or with none toward the asset's. Still joints may take theirs."""
    problem, space, values = fit.problem, fit.problem.space, fit.problem.initial
    local = LocalFit.at(problem, values)
    if not np.isfinite(local.data.hessian).all():
        return fit.model, []
    variances, narrower = relative_variances(local)
    parameters, fixed, names = list(fit.model.parameters), dict(fit.model.fixed), []
    poolable = [
        index
        for index, each in enumerate(parameters)
        if each.logarithmic and each.prior is None and len(each.members) == 1 and _is_of_a_joint(each)
    ]
    for index in (index for index in poolable if variances[index] > _UNDETERMINED**2):
        if parameters[index].family not in EFFECT_OF and parameters[index].value_in(sizes.robot.dynamics) > 0:
            parameters[index] = replace(parameters[index], prior=1 / narrower)
    for joints in like_motors(sizes):
        kinds = defaultdict(list)
        for index in (index for index in poolable if parameters[index].members[0] in joints):
            kinds[parameters[index].family, parameters[index].component].append(index)
        for (family, _), own in kinds.items():
            typical = space.typical[own].mean()
            centre, width = shared_prior(np.log(values[own] + typical), variances[own])
            value = max(float(np.exp(centre) - typical), 0.0)
            for index in (index for index in own if len(own) > 1 and variances[index] > _DETERMINED**2):
                parameters[index] = replace(parameters[index], prior=width / narrower, centre=value)
                names += joints
            if family not in EFFECT_OF and len(own) > 1:
                stated = np.array(fixed.get(family, getattr(sizes.robot.dynamics, family)))
                off = np.abs(np.log(stated + typical) - centre) > _CLEARLY_OFF * width
                if still := [joint for joint in joints if off[joint] and not sizes.moves[joint]]:
                    stated[still] = value
                    fixed[family] = stated
    for shared in [each for each in parameters if each.key.startswith(_GROUP)]:
        width = _TIED_WIDTH / narrower * (1.0 if shared.logarithmic else abs(shared.initial) + shared.typical)
        parameters.remove(shared)
        parameters += [replace(each, prior=width, centre=shared.initial) for each in untied(shared, sizes)]
        names += shared.members
    alike = listing((sizes.robot.joint_names[joint] for joint in sorted(set(names))), 6)
    cause = (
        f"{alike} have the same motor as other joints. Where the logs say little, they take values like those joints'."
    )
    return replace(fit.model, parameters=tuple(parameters), fixed=fixed), [
        Finding("pooled", "note", cause)
    ] if names else []


def _is_of_a_joint(parameter: Parameter) -> bool:
    family = family_named(parameter.family)
    return not (family.on_links or parameter.family in (*SCENE_FAMILIES, CURRENT_SCALE))
