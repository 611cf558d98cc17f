"""Machine code for one robot's rigid-body passes, which is several times as fast as the kernel's own loops."""

from functools import partial
from typing import Any

import numpy as np

from sysid_pipeline.engines.compiled.compiler import functions_from_ir
from sysid_pipeline.engines.compiled.records import LaneRecords
from sysid_pipeline.engines.compiled.symbols import unrolled
from sysid_pipeline.engines.featherstone.factors import accelerate, solve_loaded
from sysid_pipeline.engines.featherstone.layout import Tree
from sysid_pipeline.engines.featherstone.rigid_tree import rigid_dynamics

# The time to compile grows faster than the code, and is a few seconds at this size. A humanoid has about 200 entries.
_MOST_ENTRIES = 600
_ENTRIES_PER_BODY = 6  # a mass matrix of this many has as much code as the articulated-body algorithm
_FOR_CONTACTS = ("rotation", "origin", "screw", "twist")
_addresses: dict[str, list[int]] = {}


def _as_python(value: Any) -> Any:
    return tuple(map(_as_python, value)) if isinstance(value, list) else value


def with_unrolled_code(tree: Tree, joints: LaneRecords, work: LaneRecords, *, loads_matrix: bool) -> Tree:
    """The tree with the addresses of its own code, unless it is too large. The records must hold no tangents.

    `loads_matrix` says that contacts, ties or gears add to the mass matrix before it is solved.
    """
    if (_ENTRIES_PER_BODY * tree.size if tree.articulated else len(tree.column)) > _MOST_ENTRIES:
        return tree
    # The code is kept by all that it may read, so what changes with the step or the feet is left out.
    bare = tree._replace(
        spheres=min(tree.spheres, 1), limit_softness=(), tie_softness=(), sphere_body=(), sphere_radius=()
    )
    known = Tree._make(_as_python(np.asarray(field).tolist()) for field in bare)

    solvers = {"unrolled_solve": accelerate} | ({"unrolled_loaded": solve_loaded} if loads_matrix else {})

    def source() -> str:
        kept = ("mass_matrix", "bias", "carried", *_FOR_CONTACTS, *(("turn", "offset") if tree.articulated else ()))
        code = unrolled("dynamics", partial(rigid_dynamics, known), (joints, work), (*kept, *["motion"] * known.ties))
        for name, solver in solvers.items():
            code += unrolled(name, lambda _, work, solver=solver: solver(known, work), (joints, work), ["acceleration"])
        return code

    key = repr((known, joints.starts, loads_matrix))  # a user's effect moves the joints' arrays
    if key not in _addresses:
        _addresses[key] = functions_from_ir(key, source, ("dynamics", *solvers))
    return tree._replace(**dict(zip(("unrolled_dynamics", *solvers), _addresses[key])))
