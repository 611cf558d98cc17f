"""What a stage lets a user choose: its robots and its variants."""

from pathlib import Path

from pxr import UsdPhysics

from sysid_pipeline.assets.formats import Selection
from sysid_pipeline.assets.usd.stage import open_stage, prims
from sysid_pipeline.support.arrays import Json


def stage_choices(path: Path, selection: Selection) -> Json:
    """`prims` lists the articulations. `variants` has each set's options and selection, by its key in `Selection`."""
    stage = open_stage(path, selection)[0]
    every = prims(stage)
    return {
        "prims": [str(prim.GetPath()) for prim in every if prim.HasAPI(UsdPhysics.ArticulationRootAPI)],
        "variants": {
            f"{prim.GetPath()}:{name}": {"options": each.GetVariantNames(), "selected": each.GetVariantSelection()}
            for prim in every
            if not prim.IsInstanceProxy()
            for name in prim.GetVariantSets().GetNames()
            for each in [prim.GetVariantSet(name)]
        },
    }
