"""Closed loops as a few constraints on a tree of hinges and slides, which the fast engine can simulate.

A rod on two ball joints only keeps its ends at a distance. It becomes that one constraint, and its mass is shared
between its ends, which keeps its weight and its inertia along its length.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np

from sysid_pipeline.actuator.transmissions.loops import Loops
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Json

_SHORTEST_ROD = 1e-4  # m


class TieKind(IntEnum):
    """What a tie holds."""

    LINEAR = 0  # `coefficients` times the joints' positions, at `constant`
    POINT = 1  # two points together
    ROD = 2  # two points at the distance `constant`
    CABLE = 3  # the same, as MuJoCo does it for a spatial tendon: with no term for the turning of the line


@dataclass(frozen=True, eq=False)
class Tie:
    """One of MuJoCo's soft equalities, for n simulated joints."""

    kind: TieKind
    solref: Floats
    solimp: Floats
    coefficients: Floats  # (n,)
    sides: Floats  # (2, n) the two sums of joints that a linear tie relates, whose inertias size its softness
    constant: float = 0.0
    links: tuple[int, int] = (-1, -1)  # -1 is the world
    # m, in those links' frames. A rod's first link is the rod itself, and it has a third row for its own far end.
    points: Floats = field(default_factory=lambda: np.zeros((2, 3)))
    inverse_weight: float = 0.0  # 1/kg, which sizes the softness between two bodies


def as_ties(loops: Loops) -> list[Tie] | str:
    """The ties, or a phrase for what does not reduce to one."""
    robot, ties = loops.robot, []
    equalities: list[Json] = []
    for coupling in loops.couplings:
        if not coupling.is_equality:
            return coupling.description
        if coupling.elements[-1] in equalities:  # the model has it only once
            continue
        tie = _tie(loops, len(equalities))
        equalities.append(coupling.elements[-1])
        if tie is None:
            return coupling.description
        ties.append(tie)
    rods = [tie.links[0] for tie in ties if tie.kind == TieKind.ROD]
    ends = [link for tie in ties for link in tie.links]
    for index, link in enumerate(robot.links):
        if link.ball is not None and (index not in rods or ends.count(index) > 1):
            return f"the ball joint of '{link.name}'"
    return ties


def _tie(loops: Loops, index: int) -> Tie | None:
    import mujoco

    model, kinds = loops.model, mujoco.mjtEq
    if model.eq_solimp[index, 4] != 2:
        return None
    if model.eq_type[index] == kinds.mjEQ_CONNECT:
        return _connection(loops, index)
    if model.eq_type[index] == kinds.mjEQ_WELD or model.eq_data[index, 2:5].any():
        return None
    (offset, ratio), softness = model.eq_data[index, :2], (model.eq_solref[index], model.eq_solimp[index])
    sides = np.zeros((2, model.njnt))
    for side, end in enumerate((model.eq_obj1id[index], model.eq_obj2id[index])):
        if end >= 0 and model.eq_type[index] == kinds.mjEQ_JOINT:
            sides[side, end] = 1.0
        elif end >= 0:
            wraps = slice(model.tendon_adr[end], model.tendon_adr[end] + model.tendon_num[end])
            if model.wrap_type[wraps.start] != mujoco.mjtWrap.mjWRAP_JOINT:
                return _cable(loops, index, model.wrap_objid[wraps].tolist())
            sides[side, model.wrap_objid[wraps]] = model.wrap_prm[wraps]
    sides = sides[:, loops.joints]
    coefficients = sides[0] - ratio * sides[1]
    at_reference = coefficients @ model.qpos0[model.jnt_qposadr[loops.joints]]
    return Tie(TieKind.LINEAR, *softness, coefficients, sides, offset + at_reference)


def _link_of(robot: Robot, model: Any, body: int) -> int:
    names = ["world_link" if name == "world" else name for name in robot.link_names]
    return names.index(model.body(body).name) if body else -1


def _between(loops: Loops, index: int, kind: TieKind, links: list[int], points: Floats, **more: Any) -> Tie:
    model, nothing = loops.model, np.zeros((2, len(loops.names)))
    softness = model.eq_solref[index], model.eq_solimp[index]
    return Tie(kind, *softness, nothing[0], nothing, links=(links[0], links[1]), points=points, **more)


def _cable(loops: Loops, index: int, sites: list[int]) -> Tie | None:
    model = loops.model
    if len(sites) != 2 or model.eq_obj2id[index] >= 0:
        return None
    links = [_link_of(loops.robot, model, body) for body in model.site_bodyid[sites]]
    length = model.tendon_length0[model.eq_obj1id[index]] + model.eq_data[index, 0]
    return _between(loops, index, TieKind.CABLE, links, model.site_pos[sites], constant=length)


def _connection(loops: Loops, index: int) -> Tie:
    import mujoco

    model, robot = loops.model, loops.robot
    ends = [model.eq_obj1id[index], model.eq_obj2id[index]]
    if model.eq_objtype[index] == mujoco.mjtObj.mjOBJ_SITE:
        bodies, points = model.site_bodyid[ends], model.site_pos[ends]
    else:
        bodies, points = np.array(ends), model.eq_data[index, :6].reshape(2, 3)
    links, give = [_link_of(robot, model, body) for body in bodies], float(model.body_invweight0[bodies, 0].sum())
    for rod, other in ((0, 1), (1, 0)):
        if _is_rod(robot, links[rod]):
            ball = np.array((robot.links[links[rod]].ball or {})["pos"], dtype=float)
            length = float(np.linalg.norm(points[rod] - ball))
            if length > _SHORTEST_ROD:
                ordered, both = [links[rod], links[other]], np.array([ball, points[other], points[rod]])
                return _between(loops, index, TieKind.ROD, ordered, both, constant=length, inverse_weight=give)
    return _between(loops, index, TieKind.POINT, links, points, inverse_weight=give)


def _is_rod(robot: Robot, link: int) -> bool:
    """It hangs on a free ball joint, and carries nothing."""
    ball = robot.links[link].ball if link >= 0 else None
    if ball is None or link not in robot.leaves():
        return False
    return not (ball.get("stiffness") or ball.get("frictionloss") or "range" in ball)
