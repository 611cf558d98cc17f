"""URDF to `Robot`."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from sysid_pipeline.actuator.transmissions.settings import check_rows, with_gearing
from sysid_pipeline.assets.builder import MASSLESS, MAX_LINKS, Inertial, RobotBuilder, check_count
from sysid_pipeline.assets.formats import ReadOptions
from sysid_pipeline.assets.geometry import joined, mesh_vertices, solid_inertial
from sysid_pipeline.assets.urdf.macros import parse_urdf
from sysid_pipeline.assets.urdf.transmissions import motor_rows
from sysid_pipeline.model.inertia import from_entries
from sysid_pipeline.model.robot import Joint, Link, Robot, Shape
from sysid_pipeline.model.rotations import from_rpy, transform
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, listing, unknown_name

INERTIA_ATTRIBUTES = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
_JOINT_TYPES = ("revolute", "continuous", "prismatic", "fixed", "floating")


def files(path: Path) -> list[Path]:
    """The files that the model includes, and the meshes that it names."""
    root, included = parse_urdf(path)
    return included + [mesh_file(path, mesh.get("filename", "")) for mesh in root.iterfind("link/collision//mesh")]


def mesh_file(urdf: Path, address: str) -> Path:
    """Where a mesh is, searching the folders above the URDF for a `package://` address."""
    address = address.replace("\\", "/")
    if not address.startswith("package://"):
        return urdf.parent / address.removeprefix("file://")
    package, _, inside = address.removeprefix("package://").partition("/")
    places = [folder / part / inside for folder in urdf.resolve().parents for part in (package, "")]
    return next((place for place in places if place.is_file()), urdf.parent / inside)


def read(path: Path, options: ReadOptions) -> Robot:
    """The robot, in SI."""
    return Reader(path, options).robot()


class Reader:
    """Reads one file's elements."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self.options = options
        self.builder = RobotBuilder(path)
        self.root = parse_urdf(path)[0]
        check_count(path, "links", len(self.root.findall("link")), MAX_LINKS)

    def robot(self) -> Robot:
        """The whole model."""
        links: dict[str, Element | None] = {link.get("name", ""): link for link in self.root.findall("link")}
        if len(links) < len(self.root.findall("link")):
            raise InputError(self.path, "two links share a name", "Give each its own name.")
        below: dict[str, list[tuple[str, Element]]] = {}
        for joint in self.root.findall("joint"):
            parent, child = (self._end(joint, end, links) for end in ("parent", "child"))
            below.setdefault(parent, []).append((child, joint))
        children = [child for pairs in below.values() for child, _ in pairs]
        roots = [name for name in dict.fromkeys([*links, *below]) if name not in children and name in below]
        if len(roots) != 1 or len(set(children)) < len(children):
            cause = f"its joints do not form one tree (roots: {listing(roots) or 'none'})"
            raise InputError(self.path, cause, "Give every link but one exactly one parent joint.")
        pending: list[tuple[str, Element | None, int]] = [(roots[0], None, -1)]
        while pending:
            name, above, parent_index = pending.pop()
            index = -1 if name == "world" and above is None else self._add(name, links[name], above, parent_index)
            pending += [(child, joint, index) for child, joint in reversed(below.get(name, []))]
        kinds = [joint.get("type") for joint in self.root.findall("joint")]
        robot = self.builder.finish(self.root.get("name") or self.path.stem, floating="floating" in kinds)
        try:
            rows = motor_rows(self.root)
        except ValueError as error:
            raise InputError(self.path, f"a transmission's reduction is no number ({error})", "Correct it.") from None
        check_rows(rows, robot.joint_names, f"{self.path}: transmission")
        return with_gearing(robot, rows)

    def _end(self, joint: Element, end: str, links: dict[str, Element | None]) -> str:
        element = joint.find(end)
        name = "" if element is None else element.get("link", "")
        if name not in links and (name, end) != ("world", "parent"):
            raise unknown_name(f"{self.path}: joint '{joint.get('name')}'", f"{end} link", name, links)
        return name

    def numbers(self, element: Element | None, attribute: str, *default: float) -> Floats:
        """As many as there are defaults."""
        text = None if element is None else element.get(attribute)
        if element is None or text is None or not text.strip():
            return np.array(default)
        try:
            return np.array(text.split(), dtype=float).reshape(len(default))
        except ValueError:
            cause = f'<{element.tag} {attribute}="{text}"> is not {len(default)} number(s)'
            raise InputError(self.path, cause, "Separate numbers by spaces and use decimal points.") from None

    def _number(self, element: Element | None, attribute: str, default: float) -> float:
        return float(self.numbers(element, attribute, default)[0])

    def origin(self, element: Element | None) -> Floats:
        """(4, 4) the pose that an element states."""
        origin = None if element is None else element.find("origin")
        return transform(from_rpy(self.numbers(origin, "rpy", 0, 0, 0)), self.numbers(origin, "xyz", 0, 0, 0))

    def _add(self, name: str, link: Element | None, joint: Element | None, parent: int) -> int:
        assert link is not None
        inertial = link.find("inertial")
        derived = inertial is None or inertial.find("inertia") is None
        shapes, unread = self._collisions(link) if derived or self.options.shapes else ((), ())
        moves = joint is not None and joint.get("type") not in ("fixed", "floating")
        if derived and moves and unread:
            cause = f"link '{name}' has no inertial, and its collision shape {unread[0]} is missing or cannot be read"
            raise InputError(self.path, cause, "Add an <inertial>, or supply the mesh.")
        index = self.builder.add_link(
            Link(name, parent, self.origin(joint), shapes=shapes, unread_shapes=unread),
            self._inertial(name, inertial, shapes),
        )
        if joint is not None:
            self._add_joint(joint, index)
        return index

    def _collisions(self, link: Element) -> tuple[tuple[Shape, ...], tuple[str, ...]]:
        """A link's collision shapes, and the names of the meshes among them that cannot be read."""
        shapes, unread = [], []
        for collision in link.findall("collision"):
            shape, mesh = self.shape(collision), collision.find("geometry/mesh")
            if shape is not None:
                shapes.append(shape)
            elif mesh is not None:
                unread.append(mesh.get("filename", ""))
        return tuple(shapes), tuple(unread)

    def _inertial(self, name: str, element: Element | None, shapes: tuple[Shape, ...]) -> Inertial:
        mass = 0.0 if element is None else self._number(element.find("mass"), "value", 0.0)
        tensor = None if element is None else element.find("inertia")
        origin = self.origin(element)
        if tensor is not None or not shapes:
            inertia = from_entries(np.array([self._number(tensor, entry, 0.0) for entry in INERTIA_ATTRIBUTES]))
            return (
                (mass, origin[:3, 3], origin[:3, :3] @ inertia @ origin[:3, :3].T) if element is not None else MASSLESS
            )
        self.builder.remark("derived_inertia", name)
        solid, com, inertia = joined([solid_inertial(shape) for shape in shapes])
        return (solid, com, inertia) if element is None else (mass, origin[:3, 3], inertia * mass / solid)

    def shape(self, collision: Element) -> Shape | None:
        """An element's geometry, or None if it cannot be read."""
        pose = self.origin(collision)
        if (box := collision.find("geometry/box")) is not None:
            shape = Shape("box", tuple(self.numbers(box, "size", 0, 0, 0) / 2), pose)
        elif (sphere := collision.find("geometry/sphere")) is not None:
            shape = Shape("sphere", (self._number(sphere, "radius", 0),), pose)
        elif (rod := collision.find("geometry/*[@length]")) is not None:
            size = (self._number(rod, "radius", 0), self._number(rod, "length", 0) / 2)
            shape = Shape("capsule" if rod.tag == "capsule" else "cylinder", size, pose)
        elif (mesh := collision.find("geometry/mesh")) is not None:
            file = mesh_file(self.path, mesh.get("filename", ""))
            vertices = mesh_vertices(file, self.numbers(mesh, "scale", 1, 1, 1))
            return None if vertices is None else Shape("mesh", (), pose, vertices)
        else:
            return None
        return shape if min(shape.size) > 0 else None

    def _add_joint(self, element: Element, link: int) -> None:
        name = element.get("name", "")
        kind = element.get("type", "")
        if kind not in _JOINT_TYPES:
            raise unknown_name(f"{self.path}: joint '{name}'", "or unsupported type", kind, _JOINT_TYPES)
        if kind == "floating" and self.builder.joints and self.builder.links[link].parent > 0:
            raise InputError(self.path, f"floating joint '{name}' is not at the base", "Make it fixed or remove it.")
        if kind in ("fixed", "floating"):
            return
        limit = element.find("limit")
        dynamics = element.find("dynamics")
        bounded = kind != "continuous" and limit is not None
        joint = Joint(
            name,
            link,
            self.numbers(element.find("axis"), "xyz", 1, 0, 0),
            prismatic=kind == "prismatic",
            velocity_limit=self._number(limit, "velocity", 0) or np.inf,
        )
        self.builder.add_joint(
            joint,
            friction=self._number(dynamics, "friction", 0),
            viscous=self._number(dynamics, "damping", 0),
            effort_limit=abs(self._number(limit, "effort", np.inf)),
            lower=self._number(limit, "lower", 0) if bounded else -np.inf,
            upper=self._number(limit, "upper", 0) if bounded else np.inf,
        )
        if (mimic := element.find("mimic")) is not None:
            offset = self._number(mimic, "offset", 0)
            multiplier = self._number(mimic, "multiplier", 1)
            self.builder.mimic(name, mimic.get("joint", ""), offset, multiplier)
