"""The fixed tendons of a compiled MJCF that stand for motors, so that friction and armature are fitted on them."""

from dataclasses import replace
from typing import Any

import numpy as np

from sysid_pipeline.assets.mjcf.couplings import tendon_coupling
from sysid_pipeline.assets.mjcf.drives import tendon_coefficients, tendon_hosts
from sysid_pipeline.assets.mjcf.names import joint_name
from sysid_pipeline.model.gearing import Gearing
from sysid_pipeline.model.robot import DEFAULT_SOFTNESS, Robot
from sysid_pipeline.support.storage import plain

_TERMS = {"friction": "tendon_frictionloss", "viscous": "tendon_damping", "armature": "tendon_armature"}


def _candidates(model: Any) -> dict[int, dict[str, float]]:
    """Those with a motor's terms, and no spring or limit."""
    found = {}
    for tendon in range(model.ntendon):
        row = {joint_name(model, joint): share for joint, share in tendon_coefficients(model, tendon).items()}
        has_terms = any(getattr(model, name)[tendon] for name in _TERMS.values())
        if row and has_terms and not (model.tendon_limited[tendon] or model.tendon_stiffness[tendon]):
            found[tendon] = row
    return found


def with_tendon_motors(model: Any, robot: Robot) -> Robot:
    """Each such tendon takes the place of a joint that has no friction, damping or armature of its own."""
    rows, names = _candidates(model), robot.joint_names
    bare = [joint for joint in range(len(names)) if not any(getattr(robot.dynamics, term)[joint] for term in _TERMS)]
    free = {}
    for tendon, row in rows.items():
        servo = [joint for joint in bare if robot.joints[joint].tendon == row]
        free[tendon] = servo or [joint for joint in bare if names[joint] in row]
    hosts = tendon_hosts(free)
    matrix = Gearing({names[joint]: rows[tendon] for joint, tendon in hosts.items()}, names).matrix
    if not hosts or np.linalg.matrix_rank(matrix) < len(names):
        return robot
    joints, values = list(robot.joints), {term: getattr(robot.dynamics, term).copy() for term in _TERMS}
    for joint, tendon in hosts.items():
        stated = {"solreffriction": model.tendon_solref_fri[tendon], "solimpfriction": model.tendon_solimp_fri[tendon]}
        softness = {name: plain(value) for name, value in (joints[joint].softness | stated).items()}
        softness = {name: value for name, value in softness.items() if not np.allclose(value, DEFAULT_SOFTNESS[name])}
        joints[joint] = replace(joints[joint], motor=plain(rows[tendon]), softness=softness)
        for term, name in _TERMS.items():
            values[term][joint] = getattr(model, name)[tendon]
    taken = [tendon_coupling(model, tendon) for tendon in hosts.values()]
    return replace(
        robot,
        joints=tuple(joints),
        dynamics=robot.dynamics.with_values(**values),
        source_dynamics=robot.source_dynamics.with_values(**values),
        couplings=tuple(coupling for coupling in robot.couplings if coupling not in taken),
    )
