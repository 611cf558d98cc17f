"""One flattened layer that needs no other file."""

import glob
from pathlib import Path
from typing import Any

from pxr import Sdf, UsdPhysics, UsdShade, UsdUtils

from sysid_pipeline.assets.exports.mesh_files import COLOURS, carry, has_meshes, missing_files, missing_meshes
from sysid_pipeline.assets.exports.result import Result
from sysid_pipeline.assets.formats import Selection, load_robot
from sysid_pipeline.assets.usd.generator import add_visuals
from sysid_pipeline.assets.usd.joint_writer import write_joint
from sysid_pipeline.assets.usd.layer import save_layer
from sysid_pipeline.assets.usd.placements import write_placements
from sysid_pipeline.assets.usd.stage import editable, open_stage, prims, put
from sysid_pipeline.model.couplings import loop_ends
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP
from sysid_pipeline.support.errors import listing

# In standard attributes. The whole model is kept beside them, as sysid:*.
SUPPORTS = ("sticking",)
KEEPS = ("loops",)
_GROUND = (
    "the ground's softness and rolling friction. Give your floor the feet's friction too, since PhysX averages the "
    "two; but leave Isaac Lab's terrain at 1, since that multiplies them"
)


def write(result: Result, path: Path) -> list[str]:
    """Write one flattened layer, and return what standard USD attributes cannot represent."""
    lost = [
        f"{phrase}: simulators ignore the sysid:* attribute that holds it"
        for phrase in result.lost(("delay", "integral", "encoder_bias", "effort_gain"))
    ]
    lost += result.lost(("law", "feedforward", "clamp", "tilt"))
    lost += [_GROUND] if result.feet else result.lost(("surface",))
    lost += [
        f"{phrase}, for readers of standard attributes alone; it is kept as mjc:stiffness"
        for phrase in result.lost(("spring",))
    ]
    if result.source_kind != "usd":
        lost += [f"{phrase}, kept as sysid:joint" for phrase in result.lost(("target_range",))]
    return lost + write_model(result, path)


def write_model(result: Result, path: Path) -> list[str]:
    """Write the layer, and return what it lacks that no actuator of another tool's could supply."""
    stage, missing = open_stage(result.asset, Selection())
    stage.SetEditTarget(stage.GetSessionLayer())
    if other_step := result.timestep != (result.robot.timestep or DEFAULT_TIMESTEP):
        _state_step(stage, result.timestep)
    for index in result.fitted_joints if result.retuned or other_step else ():
        values = result.robot.dynamics.of_joint(index)
        exact, plain = (values, None) if result.whole is None else (result.whole.of_joint(index), values)
        write_joint(stage, result.robot.joints[index], exact, result.timestep, plain)
    if result.retuned:
        write_placements(stage, load_robot(result.asset), result.robot)
    if result.feet:
        _bind_ground_friction(stage, result)
    lost = []
    if result.source_kind != "usd":
        lost += [
            f"{coupling.description}, kept as sysid:couplings"
            for coupling in result.robot.couplings
            if loop_ends(result.robot, coupling) is None
        ]
        add_visuals(stage, result.robot, visuals := result.visuals())
        lost += [COLOURS] * has_meshes(visuals) + missing_meshes(result.source)
    return lost + save_flattened(stage, path, carrying=result.destination is None) + missing_files(missing)


def _bind_ground_friction(stage: Any, result: Result) -> None:
    """As the feet's physics material."""
    material = UsdShade.Material.Define(stage, Sdf.Path(result.robot.links[0].prim).AppendChild("sysid_feet"))
    physics = UsdPhysics.MaterialAPI.Apply(material.GetPrim())
    physics.CreateStaticFrictionAttr(result.ground["friction"])
    physics.CreateDynamicFrictionAttr(result.ground["friction"])
    for link in result.feet:
        binding = UsdShade.MaterialBindingAPI.Apply(editable(stage.GetPrimAtPath(result.robot.links[link].prim)))
        binding.Bind(material, UsdShade.Tokens.strongerThanDescendants, "physics")


def save_flattened(stage: Any, path: Path, *, carrying: bool) -> list[str]:
    """Write a stage as one layer, with its textures if `carrying`. Returns a phrase for those that it lacks."""
    layer = Sdf.Layer.CreateAnonymous(".usda")
    layer.TransferContent(stage.Flatten(False))
    named: set[str] = set()

    def note(address: str) -> str:
        named.add(address)
        return address

    UsdUtils.ModifyAssetPaths(layer, note)
    # What is left of a tiled texture's name, once the tile's number is taken out, is the same for every tile.
    tiles = {
        address: sorted(Path(address).parent.glob(glob.escape(Path(address).name).replace("<UDIM>", "[0-9]" * 4)))
        for address in (named if carrying else ())
        if Path(address).is_absolute()
    }
    carried = carry([file for files in tiles.values() for file in files], path.parent)
    addresses = {
        address: f"./{Path(carried[files[0]]).with_name(Path(address).name).as_posix()}"
        for address, files in tiles.items()
        if files and files[0] in carried
    }
    UsdUtils.ModifyAssetPaths(layer, lambda address: addresses.get(address, Path(address).name))
    save_layer(layer, path)
    others = sorted({Path(address).name for address in named - set(addresses) - {""}})
    return [f"textures, which it now looks for beside itself: {listing(others)}"] if others else []


def _state_step(stage: Any, timestep: float) -> None:
    scenes = [editable(prim) for prim in prims(stage) if prim.IsA(UsdPhysics.Scene)]
    for scene in scenes or [stage.DefinePrim("/PhysicsScene", "PhysicsScene")]:
        for schema, prefix, kind in (("NewtonSceneAPI", "newton", "Int"), ("PhysxSceneAPI", "physxScene", "UInt")):
            scene.AddAppliedSchema(schema)
            put(scene, f"{prefix}:timeStepsPerSecond", kind, round(1 / timestep))
        put(scene, "mjc:option:timestep", "Double", timestep, uniform=True)
