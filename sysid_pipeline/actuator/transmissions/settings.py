"""The config's `robot.transmissions`, and the robot that has them."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from sysid_pipeline.model.couplings import Attachment, rod_coupling
from sysid_pipeline.model.gearing import Gearing, Rows
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.settings import Settings

Side = Literal["motors", "joints"]


class RodEnd(Settings):
    """Where a rod's ball joint sits."""

    link: str
    point: tuple[float, float, float]  # m, in the link's frame


class TransmissionConfig(Settings):
    """One mechanism: either a matrix, or a rod between two links."""

    motors: dict[str, dict[str, float]] = {}  # by the joint that each is named after: each joint's share of its angle
    pd: Side = "motors"  # where the position loop acts
    friction: Side = "motors"  # and where friction, viscous friction and armature do
    rod: tuple[RodEnd, RodEnd] | None = None
    length: PositiveFloat | None = None  # m, of the rod; by default as long as in the model's own pose

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.motors) == bool(self.rod):
            raise ValueError("it needs either `motors` or `rod`. See docs/machines.md.")
        return self


def check_rows(rows: Rows, joints: list[str], where: str) -> None:
    """Refuse a matrix that names an unknown joint, or from whose motor angles the joints' do not follow."""
    for name in (name for motor, row in rows.items() for name in (motor, *row)):
        if name not in joints:
            raise unknown_name(where, "joint", name, joints)
    matrix = Gearing(rows, joints).matrix
    if not all(rows.values()) or not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix) < len(joints):
        cause = f"the angles of the motors of {listing(rows)} do not determine those of their joints"
        raise InputError(where, cause, "Give each motor its own combination of joints, such as a sum and a difference.")


def with_gearing(robot: Robot, rows: Rows, pd: Side = "motors", friction: Side = "motors") -> Robot:
    """The robot with these motors, in place of any that its model gives those joints."""
    joints = list(robot.joints)
    for name, row in rows.items():
        index, shares = robot.joint_names.index(name), {} if row == {name: 1.0} else dict(row)
        joints[index] = replace(
            joints[index], tendon=shares if pd == "motors" else {}, motor=shares if friction == "motors" else {}
        )
    return replace(robot, joints=tuple(joints))


def with_transmissions(robot: Robot, transmissions: dict[str, TransmissionConfig]) -> Robot:
    """The robot with what the config adds to its model."""
    for name, stated in transmissions.items():
        where = f"robot.transmissions.{name}"
        if stated.rod is None:
            check_rows(stated.motors, robot.joint_names, f"{where}.motors")
            robot = with_gearing(robot, stated.motors, stated.pd, stated.friction)
            continue
        for end in stated.rod:
            if end.link not in robot.link_names:
                raise unknown_name(f"{where}.rod", "link", end.link, robot.link_names)
        first, second = (Attachment(robot.link_names.index(end.link), np.array(end.point)) for end in stated.rod)
        coupling = rod_coupling(f"the rod '{name}'", robot.links, robot.joints, (first, second), stated.length)
        if not coupling.joints:
            raise InputError(
                f"{where}.rod", "no joint lies between its two links", "Name the crank and the link that it moves."
            )
        robot = replace(robot, couplings=(*(known for known in robot.couplings if known != coupling), coupling))
    return robot
