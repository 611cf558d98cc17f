"""Machine code for one robot's rigid-body passes, which is several times as fast as the kernel's own loops."""

from functools import partial
from typing import Any

import numpy as np

from sysid_pipeline.engines.compiled.compiler import functions_from_ir
from sysid_pipeline.engines.compiled.records import LaneRecords
from sysid_pipeline.engines.compiled.symbols import unrolled
from sysid_pipeline.engines.featherstone.factors import accelerate
from sysid_pipeline.engines.featherstone.layout import Tree
from sysid_pipeline.engines.featherstone.rigid_tree import rigid_dynamics

# The time to compile grows faster than the code, and is a few seconds at this size. A humanoid has about 200 entries.
_MOST_ENTRIES = 600
_ENTRIES_PER_BODY = 6  # a mass matrix of this many has as much code as the articulated-body algorithm
_FOR_CONTACTS = ("rotation", "origin", "screw", "twist")
_addresses: dict[str, list[int]] = {}


def _as_python(value: Any) -> Any:
    return tuple(map(_as_python, value)) if isinstance(value, list) else value


def with_unrolled_code(tree: Tree, joints: LaneRecords, work: LaneRecords) -> Tree:
    """The tree with the addresses of its own code, unless it is too large. The records must hold no tangents."""
    if (_ENTRIES_PER_BODY * tree.size if tree.articulated else len(tree.column)) > _MOST_ENTRIES:
        return tree
    known = Tree._make(_as_python(np.asarray(field).tolist()) for field in tree)

    def source() -> str:
        kept = ("mass_matrix", "bias", "carried", *_FOR_CONTACTS, *(("turn", "offset") if tree.articulated else ()))
        dynamics = unrolled("dynamics", partial(rigid_dynamics, known), (joints, work), kept)
        return dynamics + unrolled(
            "accelerate", lambda _, work: accelerate(known, work), (joints, work), ["acceleration"]
        )

    key = repr((known, joints.starts))  # a user's effect moves the joints' arrays
    if key not in _addresses:
        _addresses[key] = functions_from_ir(key, source, ("dynamics", "accelerate"))
    return tree._replace(unrolled_dynamics=_addresses[key][0], unrolled_solve=_addresses[key][1])
