"""An export speaks for itself: it carries its files, and its record says all that became of the fit."""

import json
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import trimesh
from pxr import Usd, UsdGeom, UsdUtils

from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from tests.meshed import CENTRE, SIZE, fit_with_meshes
from tests.support import LEG_JOINTS, as_json, leg_log, succeed, summary_of, sysid
from tests.test_delivery import export


def boxes_in_mjcf(file):
    model = mujoco.MjModel.from_xml_path(str(file))
    for geom in np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_MESH):
        mesh, rotation = model.geom_dataid[geom], np.zeros(9)
        mujoco.mju_quat2Mat(rotation, model.geom_quat[geom])
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        yield vertices @ rotation.reshape(3, 3).T + model.geom_pos[geom]


def boxes_in_urdf(file):
    for visual in ElementTree.parse(file).iterfind("link/visual"):
        mesh, origin = visual.find("geometry/mesh"), visual.find("origin")
        vertices = trimesh.load_scene(file.parent / mesh.get("filename")).to_mesh().vertices
        shift = np.array(origin.get("xyz").split(), float) if origin is not None else 0
        yield vertices * np.array(mesh.get("scale", "1 1 1").split(), float) + shift


def boxes_in_usd(file):
    _, textures, unresolved = UsdUtils.ComputeAllDependencies(str(file))
    assert not unresolved and all(Path(each).is_relative_to(file.parent) for each in textures)
    stage = Usd.Stage.Open(str(file))
    for mesh in (UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)):
        if mesh.ComputePurpose() == "default":
            yield np.array(mesh.GetPointsAttr().Get())


def boxes_in_runspec(file):
    return boxes_in_usd(file.parent / json.loads(file.read_text())["stage"]["input_path"])


READERS = {
    "mjcf": ("xml", boxes_in_mjcf),
    "urdf": ("urdf", boxes_in_urdf),
    "usd": ("usda", boxes_in_usd),
    "runspec": ("json", boxes_in_runspec),
}


@pytest.mark.parametrize("kind", ["mjcf", "urdf", "usd"])
def test_an_archive_loads_anywhere_with_its_meshes_once_the_source_is_gone(tmp_path, kind):
    # A copied USD is named by a relative path, which a frozen run must still find.
    root = fit_with_meshes(tmp_path, kind, *["--copy"] * (kind == "usd"))
    for target in READERS:
        done = sysid("export", "-C", root, "--to", target, "--output", tmp_path / f"{target}.zip")
        assert done.returncode == 0, done.stdout + done.stderr
    for folder in ("source", "work"):
        shutil.rmtree(tmp_path / folder)
    for target, (suffix, boxes) in READERS.items():
        zipfile.ZipFile(tmp_path / f"{target}.zip").extractall(folder := tmp_path / "else where" / target)
        found = [[each.min(axis=0), each.max(axis=0)] for each in boxes(folder / f"{target}.{suffix}")]
        assert np.allclose(found, [[CENTRE - SIZE / 2, CENTRE + SIZE / 2]] * 3, atol=1e-6), target
        assert bool(list(folder.rglob("paint.png"))) == (kind != "urdf" and kind == target.replace("runspec", "usd"))
    assert as_json("audit", tmp_path / "mjcf.zip")["verified"]
    next(file for file in (tmp_path / "else where/mjcf/assets").rglob("*") if file.is_file()).unlink()
    assert "is missing" in sysid("audit", tmp_path / "else where/mjcf/mjcf.xml").stdout


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    """A servo that moves its target at 0.8 rad/s at most, which no USD can say."""
    folder, (time, goals) = tmp_path_factory.mktemp("limited"), plain.multisine(5, np.zeros(3), 0)
    targets = np.zeros_like(goals)
    for row in range(1, len(goals)):
        targets[row] = targets[row - 1] + np.clip(goals[row] - targets[row - 1], -0.008, 0.008)
    log = plain.noisy(plain.record(plain.legs_xml(1, friction=0.25), time, targets))
    plain.write_csv(
        folder / "log.csv", {"time": time, "position": log["position"], "position_command": goals}, LEG_JOINTS
    )
    (folder / "leg.xml").write_text(plain.legs_xml(1))
    options = ("--robot", folder / "leg.xml", "--train", folder / "log.csv")
    succeed("fit", folder / "work", *options, "--identify", "friction,viscous,target_speed")
    return folder / "work"


def test_an_export_that_fails_says_so_in_its_record_and_replaces_no_good_file(limited, fitted_leg, tmp_path):
    outcome = export(limited, "usd", new := tmp_path / "new.usda", status=3)
    done = sysid("audit", new, "--json")
    audit = json.loads(done.stdout)
    assert done.returncode == 3 and "not accepted" in audit["problems"][0]
    assert audit["export"]["not_represented"] == outcome["not_represented"]
    assert "target_speed" in outcome["not_represented"][0] and audit["values"]["viscous.elbow"]["phase"] == "export"
    stage = Usd.Stage.Open(str(new))
    prim = next(each for each in stage.Traverse() if each.GetName() == "elbow")
    assert np.degrees(prim.GetAttribute("newton:damping").Get()) == pytest.approx(
        audit["values"]["viscous.elbow"]["value"]
    )
    assert audit["export"]["held_out"]["position_rmse"] > 5 * audit["held_out"]["after"]["position_rmse"]
    export(fitted_leg, "usd", good := tmp_path / "good.usda")
    before = good.read_bytes()
    assert not export(limited, "usd", good, status=3)["written"] and good.read_bytes() == before
    assert export(limited, "usd", new, status=3)["written"]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["good.usda", "new.usda"]


@pytest.mark.parametrize(("target", "name"), [("mjcf", "leg.xml"), ("ranges", "ranges.json")])
def test_a_file_has_its_own_record_wherever_its_export_is_interrupted(
    fitted_leg, limited, tmp_path, monkeypatch, target, name
):
    Workspace(limited if target == "ranges" else fitted_leg).export(target, file := tmp_path / name)
    before, replace, verdicts = file.read_bytes(), Path.replace, []

    def audit_after_each_write(path, place):
        replace(path, place)
        if Path(place).parent == tmp_path and not Path(place).name.startswith("."):
            verdicts.append(sysid("audit", file).returncode)

    monkeypatch.setattr(Path, "replace", audit_after_each_write)
    Workspace(fitted_leg).export(target, file, timestep=0.001)
    assert set(verdicts) == {0} and file.read_bytes() != before


def test_audit_lets_whoever_receives_a_file_judge_it(leg_files, tmp_path):
    # With positions alone, the drive's damping and the joint's viscous friction are one number.
    log = {name: leg_log(4, friction=0.25)[name] for name in ("time", "position", "position_command")}
    gains = {"stiffness": np.full((400, 3), 20.0), "damping": np.ones((400, 3))}
    (tmp_path / "leg.xml").write_text(plain.legs_xml(1).replace('kp="20', 'kp="35'))
    plain.write_csv(tmp_path / "log.csv", log | gains, LEG_JOINTS)
    options = ("--robot", tmp_path / "leg.xml", "--train", tmp_path / "log.csv", "--identify", "friction")
    assert "stiffness.elbow = 20 (was 35)" in succeed("fit", tmp_path / "work", *options).stdout
    export(tmp_path / "work", "mjcf", tmp_path / "out.xml")
    audit, summary = as_json("audit", tmp_path / "out.xml"), summary_of(tmp_path / "work")
    assert all(audit[key] == summary[key] for key in ("held_out", "trust", "parameters"))
    assert set(audit["changed"]) == {f"{name}.{joint}" for name in ("friction", "stiffness") for joint in LEG_JOINTS}
    assert audit["changed"]["stiffness.elbow"] == {"source": 35, "value": 20} == summary["changed"]["stiffness.elbow"]
    shown = succeed("audit", tmp_path / "out.xml").stdout
    assert all(text in shown for text in ("held-out RMS error", "trust: ", "95% interval", "stiffness.elbow"))
    assert as_json("audit", tmp_path / "work" / summary["asset"])["trust"] == summary["trust"]
