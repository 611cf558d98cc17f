"""Closed loops between two points of a robot: as `Coupling`s, and back."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.rigid_body import joint_motion
from sysid_pipeline.model.robot import Coupling, Joint, Link, Robot
from sysid_pipeline.model.rotations import to_quaternion
from sysid_pipeline.support.arrays import Floats, Json

# As rigid as MuJoCo can hold. It lengthens the time constant to two steps.
_RIGID = {"solref": [0.001, 1.0], "solimp": [0.9999, 0.9999, 0.001, 0.5, 2.0]}


class Attachment(NamedTuple):
    """A point or a frame on a link."""

    link: int  # -1 for the world
    point: Floats  # (3,) m, in the link's frame
    axes: Floats | None = None  # (3, 3)


def _joints_between(links: Sequence[Link], joints: Sequence[Joint], ends: Sequence[Attachment]) -> tuple[str, ...]:
    between: set[int] = set()
    for link, _, _ in ends:
        while link >= 0:
            between ^= {link}
            link = links[link].parent
    return tuple(joint.name for joint in joints if joint.link in between)


def _element(section: str, tag: str, attributes: Json, children: Sequence[Json] = ()) -> Json:
    return {"section": section, "tag": tag, "attributes": attributes, "children": list(children)}


def _name(description: str, part: object) -> str:
    return "sysid_" + hashlib.sha256(f"{description} {part}".encode()).hexdigest()[:10]


def _sites(description: str, links: Sequence[Link], ends: Sequence[Attachment]) -> list[Json]:
    sites = []
    for side, end in enumerate(ends):
        attributes: Json = {"name": _name(description, side), "pos": end.point.tolist()}
        if end.axes is not None:
            attributes["quat"] = to_quaternion(end.axes).tolist()
        sites.append(
            _element("site", "site", attributes) | {"link": links[end.link].name if end.link >= 0 else "world"}
        )
    return sites


def joining_coupling(
    description: str, links: Sequence[Link], joints: Sequence[Joint], ends: Sequence[Attachment]
) -> Coupling:
    """Holds two points together or, if they have axes, two frames."""
    sites = _sites(description, links, ends)
    names = {f"site{side + 1}": site["attributes"]["name"] for side, site in enumerate(sites)}
    equality = _element("equality", "connect" if ends[0].axes is None else "weld", names | _RIGID)
    return Coupling(description, _joints_between(links, joints, ends), (*sites, equality))


def _reference_pose(links: Sequence[Link], joints: Sequence[Joint], link: int) -> Floats:
    """(4, 4) from a link to the world, with every joint at its reference."""
    pose, joint_of = np.eye(4), {joint.link: joint for joint in joints}
    while link >= 0:
        if link in joint_of:
            pose = joint_motion(joint_of[link], joint_of[link].reference) @ pose
        pose, link = links[link].link_to_parent @ pose, links[link].parent
    return pose


def _reference_distance(links: Sequence[Link], joints: Sequence[Joint], ends: Sequence[Attachment]) -> float:
    one, other = (_reference_pose(links, joints, end.link) @ np.append(end.point, 1.0) for end in ends)
    return float(np.linalg.norm(one - other))


def rod_coupling(
    description: str, links: Sequence[Link], joints: Sequence[Joint], ends: Sequence[Attachment], length: float | None
) -> Coupling:
    """A massless rod that keeps two points `length` metres apart; by default as they are in the reference pose."""
    sites, name = _sites(description, links, ends), _name(description, "rod")
    path = [_element("", "site", {"site": site["attributes"]["name"]}) for site in sites]
    longer = 0.0 if length is None else length - _reference_distance(links, joints, ends)
    rod = _element("tendon", "spatial", {"name": name}, path)
    equality = _element("equality", "tendon", {"tendon1": name, "polycoef": [longer, 0.0, 0.0, 0.0, 0.0]} | _RIGID)
    return Coupling(description, _joints_between(links, joints, ends), (*sites, rod, equality))


def loop_ends(robot: Robot, coupling: Coupling) -> tuple[list[Attachment], float] | None:
    """The two points that a coupling keeps at a distance, and that distance (m). None if it is of another kind."""
    if not coupling.elements:
        return None
    *parts, equality = coupling.elements
    attributes, number = (
        equality["attributes"],
        {"world": -1} | {name: link for link, name in enumerate(robot.link_names)},
    )
    ends = [Attachment(number[part["link"]], np.array(part["attributes"]["pos"])) for part in parts if "link" in part]
    if equality["tag"] == "tendon" and len(ends) == 2 and "tendon2" not in attributes:
        return ends, attributes["polycoef"][0] + _reference_distance(robot.links, robot.joints, ends)
    if equality["tag"] != "connect":
        return None
    if not ends:
        links, anchor = [number[attributes.get(side, "world")] for side in ("body1", "body2")], attributes["anchor"]
        one, other = (_reference_pose(robot.links, robot.joints, link) for link in links)
        points = np.array(anchor), np.linalg.solve(other, one @ np.append(anchor, 1.0))[:3]
        ends = [Attachment(link, point) for link, point in zip(links, points)]
    return ends, 0.0
