"""Find one robot's bodies and joints in a stage, and order them as a tree."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pxr import UsdPhysics

from sysid_pipeline.assets.usd.base import is_base
from sysid_pipeline.assets.usd.stage import authored, find_prim, prims, target
from sysid_pipeline.support.errors import InputError, listing

MOVABLE = ("PhysicsRevoluteJoint", "PhysicsPrismaticJoint")


@dataclass(frozen=True)
class Edge:
    """A joint between two bodies; None is the world. `flipped` means that its body0 is the child."""

    joint: Any
    parent: Any
    child: Any
    flipped: bool = False

    def reversed(self) -> "Edge":
        """The same joint, seen from its child."""
        return replace(self, parent=self.child, child=self.parent, flipped=not self.flipped)


def _body(prim: Any) -> Any:
    while prim and not prim.HasAPI(UsdPhysics.RigidBodyAPI):
        prim = prim.GetParent()
    return prim if prim and not is_base(prim) else None


def _edges(stage: Any, path: Path) -> list[Edge]:
    edges = []
    for prim in prims(stage):
        if prim.IsA(UsdPhysics.Joint) and authored(prim, "physics:jointEnabled", True):
            ends = [_body(target(prim, f"physics:body{side}")) for side in (0, 1)]
            for side in (0, 1):
                if prim.GetRelationship(f"physics:body{side}").GetTargets() and not target(prim, f"physics:body{side}"):
                    raise InputError(
                        path,
                        f"body{side} of joint {prim.GetPath()} does not exist",
                        "Supply the layer that defines it.",
                    )
            if ends[0] != ends[1]:
                edges.append(Edge(prim, *ends))
    return edges


def _mechanisms(edges: list[Edge]) -> list[list[Edge]]:
    """The sets of joints that are connected through bodies, in the stage's order."""
    group: dict[Any, set[Any]] = {}
    for edge in edges:
        ends = [group.setdefault(body, {body}) for body in (edge.parent, edge.child) if body]
        smaller, larger = min(ends, key=len), max(reversed(ends), key=len)
        if smaller is not larger:
            larger |= smaller
            group |= dict.fromkeys(smaller, larger)
    found: dict[int, list[Edge]] = {}
    for edge in edges:
        found.setdefault(id(group[edge.parent or edge.child]), []).append(edge)
    return list(found.values())


def _touches(mechanism: list[Edge], root: Any) -> bool:
    parts = (part for edge in mechanism for part in (edge.joint, edge.parent, edge.child) if part)
    return any(part.GetPath().HasPrefix(root.GetPath()) for part in parts)


def choose_robot(stage: Any, path: Path, prim_path: str | None) -> tuple[Any, list[list[Edge]]]:
    """The prim that stands for the robot, and its mechanisms."""
    mechanisms = _mechanisms(_edges(stage, path))
    moving = [each for each in mechanisms if any(edge.joint.GetTypeName() in MOVABLE for edge in each)]
    roots = [prim for prim in prims(stage) if prim.HasAPI(UsdPhysics.ArticulationRootAPI)]
    roots = [root for root in roots if any(_touches(each, root) for each in moving)]
    roots += [each[0].parent or each[0].child for each in moving if not any(_touches(each, root) for root in roots)]
    if prim_path is not None:
        chosen = find_prim(stage, prim_path, path)
        roots = [root for root in roots if any(_touches(each, root) and _touches(each, chosen) for each in moving)]
    # A stage may mark one robot twice, on its top prim and on its base.
    distinct = {tuple(_touches(each, root) for each in moving): root for root in reversed(roots)}
    if not distinct:
        fix = "Check the file, its variant selections and `robot.prim`."
        raise InputError(
            path, f"no articulation with revolute or prismatic joints is in {prim_path or 'the stage'}", fix
        )
    if len(distinct) > 1:
        paths = listing(sorted(str(root.GetPath()) for root in distinct.values()))
        raise InputError(
            path, f"it holds several robots: {paths}", "Choose one with robot.prim=PATH (--prim for `inspect`)."
        )
    (root,) = distinct.values()
    return root, [each for each in mechanisms if _touches(each, root)]


def as_tree(mechanism: list[Edge], root: Any) -> tuple[list[Edge], list[Edge]]:
    """Edges from the base outwards, depth first, and the joints that close loops. A free base has no joint."""
    usable = [edge for edge in mechanism if not authored(edge.joint, "physics:excludeFromArticulation", False)]
    usable = [edge for edge in usable or mechanism if edge.joint.GetTypeName() != "PhysicsDistanceJoint"]
    anchor = next(
        (edge if edge.parent is None else edge.reversed() for edge in usable if not (edge.parent and edge.child)), None
    )
    if anchor is None:
        parents = [edge.parent for edge in usable]
        children = [edge.child for edge in usable]
        base = (
            root if root in parents + children else next((body for body in parents if body not in children), parents[0])
        )
        anchor = Edge(None, None, base)
    tree, pending, reached = [], [anchor], {None, anchor.child}
    while pending:
        tree.append(pending.pop())
        below = []
        for edge in usable:
            outward = edge if edge.parent == tree[-1].child else edge.reversed()
            if outward.parent == tree[-1].child and outward.child not in reached:
                reached.add(outward.child)
                below.append(outward)
        pending += reversed(below)
    used = {edge.joint for edge in tree}
    return tree, [edge for edge in mechanism if edge.joint not in used]
