"""Open a USD stage, and the small helpers that reading and writing share."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Pcp, Sdf, Tf, Usd, UsdGeom, UsdPhysics, UsdUtils

from sysid_pipeline.assets.formats import Selection
from sysid_pipeline.model.rotations import from_quaternion, to_quaternion, transform
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, first_line, unknown_name
from sysid_pipeline.support.storage import is_lfs_pointer, refuse_lfs_pointer

# USD prints a warning for each missing mesh layer. This collects them instead; they become one finding.
_QUIET = UsdUtils.CoalescingDiagnosticDelegate()
_ASKED = ContextVar[set[tuple[Any, str]] | None]("asked", default=None)


@dataclass(frozen=True)
class Units:
    """The SI value of one stage unit of each quantity, for one kind of joint."""

    metres: float
    kilograms: float
    prismatic: bool = False

    @classmethod
    def of(cls, stage: Any, prismatic: bool = False) -> "Units":
        """The units that a stage states."""
        return cls(UsdGeom.GetStageMetersPerUnit(stage), UsdPhysics.GetStageKilogramsPerUnit(stage), prismatic)

    @property
    def axis(self) -> str:
        """The name of the joint's drive instance."""
        return "linear" if self.prismatic else "angular"

    @property
    def position(self) -> float:
        """UsdPhysics measures angles in degrees."""
        return self.metres if self.prismatic else math.radians(1)

    @property
    def actuator_position(self) -> float:
        """Newton actuators and MuJoCo's attributes measure them in radians."""
        return self.metres if self.prismatic else 1.0

    @property
    def inertia(self) -> float:
        """kg m^2 for each of the stage's units."""
        return self.kilograms * self.metres**2

    @property
    def effort(self) -> float:
        """N m, or N, for each of the stage's units."""
        return self.kilograms * self.metres if self.prismatic else self.inertia

    @property
    def per_degree(self) -> float:
        """SI for each unit of a gain that is stated per degree."""
        return self.effort / self.position

    @property
    def per_radian(self) -> float:
        """SI for each unit of a gain that is stated per radian."""
        return self.effort / self.actuator_position


def open_layer(path: Path) -> Any:
    """A layer, read afresh from its file."""
    refuse_lfs_pointer(path)
    try:
        layer = Sdf.Layer.FindOrOpen(str(path.resolve()))
    except Tf.ErrorException as error:
        raise _unreadable(path, error) from None
    if layer is None:
        raise InputError(path, "USD cannot read it", "Check that the file exists and is whole.")
    return layer


def _unreadable(path: Path, error: Any) -> InputError:
    """USD's own words, without the places in its C++ source."""
    said = " ".join(error.args[-1].commentary.split())
    if place := re.search(r"([^\s:]*):(\d+):(\d+): (.*)", said):
        fault = re.sub(r"^parse error matching .* at '", "unexpected text at '", place[4])
        cause = f"it is not valid USD at line {place[2]}, column {place[3]}: {fault[:160]}"
        return InputError(path, cause, "Correct its syntax there.")
    return InputError(path, f"USD cannot read it ({said[:200]})", "Check that the file is whole.")


def open_stage(path: Path, selection: Selection) -> tuple[Any, list[str]]:
    """The stage, with variants chosen in its session layer, and the names of the files that it could not find."""
    stage = Usd.Stage.Open(open_layer(path), Usd.Stage.LoadAll)
    stage.Reload()  # USD keeps open layers in memory, and the files may have changed
    with Usd.EditContext(stage, stage.GetSessionLayer()):
        select_variants(stage, selection, path)
    missing = []
    for error in stage.GetCompositionErrors():
        layer_names = re.findall(r"@([^@]+)@", str(error))
        file = Path(layer_names[1]).parent / layer_names[0] if len(layer_names) > 1 else Path()
        # A layer that is there cannot be read. Only a payload, left as a pointer, may be done without.
        if file.is_file() and (error.errorType == Pcp.ErrorType_InvalidSublayerPath or not is_lfs_pointer(file)):
            open_layer(file)
        if error.errorType == Pcp.ErrorType_InvalidSublayerPath:
            fix = "Put it back, or use `sysid export --to usd` for a copy that opens anywhere."
            raise InputError(path, f"a sublayer is missing ({first_line(error)})", fix)
        if error.errorType == Pcp.ErrorType_InvalidAssetPath:
            missing.append(str(error).split("@")[1])
    _QUIET.TakeUncoalescedDiagnostics()
    return stage, sorted(set(missing))


def select_variants(stage: Any, selection: Selection, where: object) -> None:
    """Apply the chosen variants to a stage."""
    for key, variant in selection.variants.items():
        prim_path, _, set_name = key.rpartition(":")
        prim_path = prim_path or selection.prim or str(stage.GetDefaultPrim().GetPath())
        variant_sets = editable(find_prim(stage, prim_path, where)).GetVariantSets()
        if not variant_sets.HasVariantSet(set_name):
            raise unknown_name(where, "variant set", set_name, variant_sets.GetNames())
        if variant not in variant_sets.GetVariantSet(set_name).GetVariantNames():
            raise unknown_name(where, "variant", variant, variant_sets.GetVariantSet(set_name).GetVariantNames())
        variant_sets.SetSelection(set_name, variant)


def find_prim(stage: Any, path: str, where: object) -> Any:
    """The prim at a path. An unknown path is the user's error."""
    prim = stage.GetPrimAtPath(path) if path.startswith("/") and Sdf.Path.IsValidPathString(path) else None
    if not prim:
        raise unknown_name(
            where, "prim", path, [str(each.GetPath()) for each in prims(stage) if each.GetPath().pathElementCount < 3]
        )
    return prim


def prims(root: Any) -> list[Any]:
    """Every prim of a stage or below a prim, those inside instances included."""
    start = root.GetPseudoRoot() if isinstance(root, Usd.Stage) else root
    return [prim for prim in Usd.PrimRange(start, Usd.TraverseInstanceProxies()) if not prim.IsPseudoRoot()]


def editable(prim: Any) -> Any:
    """The prim, with instancing turned off above it, since an opinion inside an instance is ignored."""
    stage, path = prim.GetStage(), prim.GetPath()
    for ancestor in path.GetPrefixes()[:-1]:
        if stage.GetPrimAtPath(ancestor).IsInstance():
            stage.GetPrimAtPath(ancestor).SetInstanceable(False)
    return stage.GetPrimAtPath(path)


def schemas(prim: Any) -> list[str]:
    """Applied schemas, including those whose plug-in is not installed."""
    return list(prim.GetPrimTypeInfo().GetAppliedAPISchemas())


@contextmanager
def noting_reads() -> Iterator[set[tuple[Any, str]]]:
    """Yield a set that gathers the prim's path and the name of each property that the block asks for."""
    token = _ASKED.set(asked := set[tuple[Any, str]]())
    try:
        yield asked
    finally:
        _ASKED.reset(token)


def note_read(prim: Any, *names: str) -> None:
    """Count these properties as applied."""
    if (asked := _ASKED.get()) is not None:
        asked.update((prim.GetPath(), name) for name in names)


def authored(prim: Any, name: str, default: Any = None) -> Any:
    """An attribute's value, or the default if it has none."""
    note_read(prim, name)
    attribute = prim.GetAttribute(name)
    value = attribute.Get(Usd.TimeCode.EarliestTime()) if attribute and attribute.HasAuthoredValue() else None
    return default if value is None else value


def put(prim: Any, name: str, kind: str, value: Any, uniform: bool = False) -> None:
    """Set an attribute, creating it with the Sdf type `kind` if the prim lacks it."""
    variability = Sdf.VariabilityUniform if uniform else Sdf.VariabilityVarying
    attribute = prim.GetAttribute(name) or prim.CreateAttribute(
        name, getattr(Sdf.ValueTypeNames, kind), name.startswith("sysid:"), variability
    )
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list) and not attribute.GetTypeName().isArray:
        value = attribute.GetTypeName().type.pythonClass(*value)
    attribute.Set(value)


def target(prim: Any, name: str) -> Any:
    """The first prim that a relationship points at, or None."""
    note_read(prim, name)
    relationship = prim.GetRelationship(name)
    paths = relationship.GetTargets() if relationship else []
    return (prim.GetStage().GetPrimAtPath(paths[0]) or None) if paths else None


def rotation_of(quaternion: Any) -> Floats:
    """USD uses the zero quaternion for "not stated"."""
    if quaternion is None or not quaternion.GetLength():
        return np.eye(3)
    return from_quaternion([quaternion.GetReal(), *quaternion.GetImaginary()])


def quaternion_of(rotation: Floats) -> Any:
    """A rotation (3, 3) as USD's quaternion."""
    return Gf.Quatf(*to_quaternion(rotation).tolist())


def world_pose(prim: Any, metres: float) -> tuple[Floats, Floats]:
    """A prim's rigid pose (4, 4) in metres, and its scale (3,) along its own axes."""
    matrix = np.array(UsdGeom.XformCache(Usd.TimeCode.EarliestTime()).GetLocalToWorldTransform(prim)).T
    scale = np.linalg.norm(matrix[:3, :3], axis=0) * (-1 if np.linalg.det(matrix[:3, :3]) < 0 else 1)
    left, _, right = np.linalg.svd(matrix[:3, :3] / np.where(scale == 0, 1, scale))
    return transform(left @ right, matrix[:3, 3] * metres), scale
