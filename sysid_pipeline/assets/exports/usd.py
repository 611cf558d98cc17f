"""One flattened layer that needs no other file."""

from pathlib import Path
from typing import Any

from pxr import Sdf, UsdPhysics, UsdUtils

from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.assets.formats import Selection
from sysid_pipeline.assets.usd.joint_writer import write_joint
from sysid_pipeline.assets.usd.layer import stamp
from sysid_pipeline.assets.usd.stage import editable, open_stage, prims, put
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.storage import replacing

# In standard attributes. The whole model is kept beside them, as sysid:*.
SUPPORTS = ("sticking",)


def write(result: Result, path: Path) -> list[str]:
    """Write one flattened layer, and return what standard USD attributes cannot represent."""
    stage, missing = open_stage(result.asset, Selection())
    stage.SetEditTarget(stage.GetSessionLayer())
    if other_step := result.timestep != (result.robot.timestep or DEFAULT_TIMESTEP):
        _state_step(stage, result.timestep)
    for index in result.fitted_joints if result.retuned or other_step else ():
        values = result.robot.dynamics.of_joint(index)
        exact, plain = (values, None) if result.whole is None else (result.whole.of_joint(index), values)
        write_joint(stage, result.robot.joints[index], exact, result.timestep, plain)
    layer = Sdf.Layer.CreateAnonymous(".usda")
    textures = set()
    layer.TransferContent(stage.Flatten(False))

    def by_name_only(address: str) -> str:
        textures.add(Path(address).name)
        return Path(address).name

    UsdUtils.ModifyAssetPaths(layer, by_name_only)
    lost = [
        f"{phrase}, for readers of standard attributes alone; it is kept as sysid:*"
        for phrase in result.lost(("delay", "integral", "encoder_bias", "effort_gain", "tendon"))
    ]
    lost += result.lost(("feedforward", "clamp", "tilt", "surface"))
    lost += [
        f"{phrase}, for readers of standard attributes alone; it is kept as mjc:stiffness"
        for phrase in result.lost(("spring",))
    ]
    if result.source_kind != "usd":
        lost += [f"{each.description}, kept as sysid:couplings" for each in result.robot.couplings]
        lost += [f"{phrase}, kept as sysid:joint" for phrase in result.lost(("target_range",))]
        lost.append("visual meshes: only collision shapes come over from MJCF and URDF")
    if textures - {""}:
        lost.append(f"textures, which it now looks for beside itself: {listing(sorted(textures - {''}))}")
    if missing:
        lost.append(f"files that the source lacks too: {listing(missing)}")
    stamp(layer, result.provenance | {"export": {"not_represented": lost}})
    with replacing(path) as scratch:
        if not layer.Export(str(scratch)):
            raise InputError(path, "USD could not write it", "Check the path and the free space.")
    return lost


def _state_step(stage: Any, timestep: float) -> None:
    scenes = [editable(prim) for prim in prims(stage) if prim.IsA(UsdPhysics.Scene)]
    for scene in scenes or [stage.DefinePrim("/PhysicsScene", "PhysicsScene")]:
        for schema, prefix, kind in (("NewtonSceneAPI", "newton", "Int"), ("PhysxSceneAPI", "physxScene", "UInt")):
            scene.AddAppliedSchema(schema)
            put(scene, f"{prefix}:timeStepsPerSecond", kind, round(1 / timestep))
        put(scene, "mjc:option:timestep", "Double", timestep, uniform=True)
