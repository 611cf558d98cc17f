"""A robot as a tree of links on a fixed base, whatever file it came from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.rotations import from_rpy, transform
from sysid_pipeline.model.supports import STAND, Support
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.findings import Finding

DEFAULT_TIMESTEP = 0.002  # s, for an asset that states none
FRAME_MASS = 1e-5  # kg; a link no heavier than this only marks a frame

_SOLREF, _SOLIMP = (0.02, 1.0), (0.9, 0.95, 0.001, 0.5, 2.0)
# How soft MuJoCo makes a joint's limits and dry friction, by MJCF attribute, where the asset does not say.
DEFAULT_SOFTNESS: Json = {
    "solreflimit": _SOLREF,
    "solimplimit": _SOLIMP,
    "solreffriction": _SOLREF,
    "solimpfriction": _SOLIMP,
    "margin": 0.0,
}

Owner = Literal["drive", "newton_actuator", "mjc_actuator"]


@dataclass(frozen=True, eq=False)
class Shape:
    """Collision geometry in a link's frame. `size` follows MuJoCo: radii and half lengths, long axis z."""

    kind: Literal["box", "sphere", "capsule", "cylinder", "ellipsoid", "mesh"]
    size: tuple[float, ...]
    shape_to_link: Floats  # (4, 4)
    vertices: Floats | None = None  # (V, 3) m, for a mesh, which counts as its convex hull


@dataclass(frozen=True, eq=False)
class Toucher:
    """A link's shape that can meet the surface. A `movable` one is shifted by the link's `tip` in the scene."""

    link: int
    shape: Shape
    movable: bool = False
    stand_ins: tuple[Shape, ...] = ()  # spheres, for an engine that has no contact of a shape of this kind


@dataclass(frozen=True, eq=False)
class Link:
    """A rigid body. Its inertial is in `Dynamics`."""

    name: str
    parent: int  # index of an earlier link, or -1 for the world
    link_to_parent: Floats  # (4, 4), with its joint at zero
    prim: str = ""
    gravity_compensation: float = 0.0  # the share of its weight that the asset says is carried for it
    shapes: tuple[Shape, ...] = ()
    ball: Json | None = None  # MJCF attributes of a passive ball joint to its parent
    sites: tuple[Floats, ...] = ()  # (3,) m each: points that the model marks, such as a tool's
    unread_shapes: tuple[str, ...] = ()  # names of collision shapes that are missing or cannot be read


@dataclass(frozen=True, eq=False)
class Joint:
    """One degree of freedom between a link and its parent."""

    name: str
    link: int
    axis: Floats  # (3,) unit vector in the link's frame
    anchor: Floats = field(default_factory=lambda: np.zeros(3))  # (3,) m, a point of the axis in the link's frame
    prismatic: bool = False
    prim: str = ""
    owner: Owner = "drive"  # which prim makes its effort
    actuator_prims: tuple[str, ...] = ()
    reference: float = 0.0  # MuJoCo's qpos0, the pose at which it sizes friction and limit constraints
    spring_stiffness: float = 0.0
    spring_rest: float = 0.0
    target_range: tuple[float, float] = (-np.inf, np.inf)  # position commands are clipped to this
    velocity_limit: float = np.inf  # no-load speed of a DC motor, and the limit of a designed motion
    stall_effort: float = np.inf  # finite if the asset describes a DC motor
    integral_limit: float = np.inf
    motor_compensates: bool = False  # the asset's gravity compensation is motor effort here, not an outside force
    softness: Json = field(default_factory=dict)  # where it differs from DEFAULT_SOFTNESS
    # If given, this joint's drive is a servo on a fixed tendon with these coefficients, and its values are that
    # servo's.
    tendon: dict[str, float] = field(default_factory=dict)
    # If given, this joint's friction, viscous friction and armature are those of a motor with these coefficients.
    motor: dict[str, float] = field(default_factory=dict)
    network: bool = False  # its actuator is a neural network, which only Newton can run


@dataclass(frozen=True)
class Coupling:
    """Physics beyond a tree, which matters only while one of `joints` moves.

    `elements` holds it for MuJoCo: each has a `section`, a `tag` and `attributes`, and may have `children`
    and, for a site, a `link`. With no elements, no engine can simulate it.
    """

    description: str
    joints: tuple[str, ...]
    elements: tuple[Json, ...] = ()

    @property
    def is_equality(self) -> bool:
        """Whether it is a constraint, and not a force such as a tendon's spring."""
        return bool(self.elements) and self.elements[-1]["section"] == "equality"


@dataclass(frozen=True, eq=False)
class Robot:
    """L links and J joints, in SI."""

    name: str
    links: tuple[Link, ...]  # parents first
    joints: tuple[Joint, ...]  # in the order of their links
    dynamics: Dynamics
    source_dynamics: Dynamics  # holds the inertials before any fit, which feedforward and priors use
    gravity: Floats = field(default_factory=lambda: np.array([0.0, 0.0, -9.81]))  # (3,) m/s^2, world frame
    timestep: float | None = None  # s, if the asset states one
    floating: bool = False  # the asset's base is free; we fix it in place
    prim: str = ""
    couplings: tuple[Coupling, ...] = ()
    findings: tuple[Finding, ...] = ()
    touching: tuple[Toucher, ...] = ()  # what can meet the surface; with none, there is no contact
    support: Support = STAND  # the surface is this support's, and only the chunks that have it touch that
    read_touchers: Callable[[], tuple[Toucher, ...]] | None = None  # shapes are slow to read, and seldom needed
    scenery: Any = None  # a `mujoco.MjSpec` that takes the place of the surface

    @property
    def joint_names(self) -> list[str]:
        """In the order of `joints`."""
        return [joint.name for joint in self.joints]

    @property
    def link_names(self) -> list[str]:
        """In the order of `links`."""
        return [link.name for link in self.links]

    @property
    def coupled_groups(self) -> list[set[str]]:
        """The joints of each constraint, tendon and geared motor."""
        rows = [{joint.name, *row} for joint in self.joints for row in (joint.tendon, joint.motor) if row]
        return [set(coupling.joints) for coupling in self.couplings] + rows

    @property
    def constrained_joints(self) -> set[str]:
        """Those on which a loop or a passive tendon acts, with a force that no log holds."""
        return {name for coupling in self.couplings for name in coupling.joints}

    def joint_of_link(self) -> dict[int, int]:
        """For each link that has a joint to its parent, that joint's index."""
        return {joint.link: index for index, joint in enumerate(self.joints)}

    def joints_above(self, link: int) -> list[int]:
        """The joints that move a link, nearest first."""
        joint_of, found = self.joint_of_link(), []
        while link >= 0:
            if link in joint_of:
                found.append(joint_of[link])
            link = self.links[link].parent
        return found

    def tool_links(self, moving: Iterable[int]) -> list[int]:
        """Where an arm with these moving joints carries a load: its last link, not counting a gripper's fingers.

        Limbs that share no joint have one each.
        """
        above = {int(joint): self.joints_above(self.joints[joint].link) for joint in moving}
        ends = [joint for joint in above if not any(joint in chain[1:] for chain in above.values())]
        shared = [joint for joint in above if all(joint in above[end] for end in ends)]
        return [self.joints[joint].link for joint in shared[-1:] or ends]

    def leaves(self) -> list[int]:
        """The links with no child."""
        return sorted(set(range(len(self.links))) - {link.parent for link in self.links})

    def tilted(self, rpy: tuple[float, float, float]) -> "Robot":
        """The robot with its base turned about the world's axes (rad)."""
        turn = transform(from_rpy(rpy))
        links = [
            replace(link, link_to_parent=turn @ link.link_to_parent) if link.parent < 0 else link for link in self.links
        ]
        return replace(self, links=tuple(links))
