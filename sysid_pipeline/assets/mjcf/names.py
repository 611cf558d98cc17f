"""Names for the parts of a compiled MJCF, which need not have any."""

from typing import Any

import mujoco

FREE, BALL, SLIDE, HINGE = (
    int(getattr(mujoco.mjtJoint, f"mjJNT_{kind}")) for kind in ("FREE", "BALL", "SLIDE", "HINGE")
)


def body_name(model: Any, body: int) -> str:
    """The body's name, or one made from its index."""
    return model.body(body).name or f"body{body}"


def joint_name(model: Any, joint: int) -> str:
    """The joint's name, or one made from its index."""
    return model.joint(joint).name or f"joint{joint}"


def joints_of(model: Any, body: int) -> range:
    """The indices of a body's joints."""
    return range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body])


def joints_above(model: Any, body: int) -> set[str]:
    """The hinges and slides that move a body."""
    found = set()
    while body > 0:
        found |= {
            joint_name(model, joint) for joint in joints_of(model, body) if model.jnt_type[joint] in (SLIDE, HINGE)
        }
        body = model.body_parentid[body]
    return found


def joints_between(model: Any, bodies: list[int]) -> set[str]:
    """The joints that move these bodies relative to each other."""
    above = [joints_above(model, body) for body in bodies]
    return set.union(*above) - set.intersection(*above)
