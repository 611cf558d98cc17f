"""The rule that no physics attribute is dropped: one that the reader never asked for is named in a finding."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from sysid_pipeline.assets.builder import RobotBuilder
from sysid_pipeline.assets.usd.stage import authored

_PHYSICS = re.compile(r"(physics|drive|limit|physx\w*|omniphysics|newton|mjc):")
# How a solver works and where a simulation starts. Neither is a property of the robot.
_SOLVER_OR_START = re.compile(
    r"physxScene:|physx\w+:(solver|sleep|stabilization|enable\w*CCD|enableProjection|cfmScale|retainAccelerations)"
    r"|newton:(maxSolverIterations|kamino|mpm|vbd|xpbd:\w*(Relaxation|Weighting)|jointsAddMobility)"
    r"|mjc:option:(\w*iterations|\w*tolerance|integrator|jacobian|solver|sdf_|magnetic)"
    r"|mjc:flag:(autoreset|energy|eulerdamp|fwdinv|invdiscrete|island|midphase|\w+ccd|refsafe|sensor|warmstart)"
    r"|mjc:compiler:(alignFree|angle|fitAABB|fuseStatic|saveInertial|useThread)|mjc:(group|jointInParent|lengthRange)"
    r"|mjc:(act|ctrl|mpos|mquat|qpos|qvel)$|physics:(velocity|angularVelocity|startsAsleep|simulationOwner)"
    r"|drive:\w+:physics:target"
)
_CONTACT = re.compile(
    r"(?i:.*(collision|contact|filter|hull|sdf|hydroelastic|depenetration))|physxMaterial:"
    r"|.*(static|dynamic|rolling|torsional)[fF]riction$|physics:(restitution|approximation|mergeGroup)"
    r"|mjc:(condim|gap|margin|priority|solimp|solmix|solref|option:cone|option:impratio)$"
)
# The schemas' defaults, where those are not zero, false, empty or unlimited.
_DEFAULTS: dict[str, Any] = {
    r"mjc:flag:(?!override).*|mjc:compiler:autoLimits": True,
    r".*(rigidBody|articulation|joint|mimic|selfCollision)Enabled": True,
    r"physxRigidBody:enableGyroscopicForces|physxArticulation:enabledSelfCollisions": True,
    r"physxRigidBody:angularDamping": 0.05,
    r"physxRigidBody:maxAngularVelocity": 5729.578,
    r"physics:coneAngle.*|mjc:actDim|mjc:compiler:setTotalMass": -1,
    r"mjc:compiler:inertiaGroupRange:max": 5,
    r"mjc:dynPrm": [1] + [0] * 9,
    r"newton:massModel": "solid",
    r"drive:.*:type": "force",
    r"mjc:\w+[lL]imited|mjc:compiler:inertiaFromGeom": "auto",
}
_UNLIMITED = 1e30


def _is_default(name: str, value: Any) -> bool:
    default = next((value for pattern, value in _DEFAULTS.items() if re.fullmatch(pattern, name)), None)
    try:
        numbers = np.array(value, dtype=float)
    except (TypeError, ValueError):
        return bool(value == default)
    if default is None:
        return bool(((numbers == 0) | (np.abs(numbers) > _UNLIMITED)).all())
    return not isinstance(default, str) and np.shape(default) == numbers.shape and np.allclose(numbers, default, 1e-4)


def name_unread(prims: Iterable[Any], asked: set[tuple[Any, str]], builder: RobotBuilder) -> None:
    """`asked` holds the prim's path and the name of each property that was read."""
    holders: dict[str, list[str]] = {}
    for prim in prims:
        for each in prim.GetAuthoredProperties():
            name = each.GetName()
            if not _PHYSICS.match(name) or (prim.GetPath(), name) in asked or _SOLVER_OR_START.match(name):
                continue
            value = len(each.GetTargets()) if prim.HasRelationship(name) else authored(prim, name)
            if value is not None and not _is_default(name, value):
                holders.setdefault(name, []).append(prim.GetName())
    for name, own in holders.items():
        if _CONTACT.match(name) and not name.startswith("physxLimit"):
            builder.remark("contact_attributes", name)
        else:
            builder.remark(
                "unsimulated_attributes", f"{name} on {own[0]}{f' and {len(own) - 1} more' * (len(own) > 1)}"
            )
