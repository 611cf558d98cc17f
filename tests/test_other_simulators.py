"""The written USD in Newton and PhysX, each through its own importer."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import robot_from
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.generator import generate_usd
from sysid_pipeline.engines.external.environments import engine_python
from sysid_pipeline.support.errors import InputError
from tests.support import LEG_JOINTS, REPOSITORY, as_json, codes, leg_log, refused, run, succeed, summary_of, sysid


@pytest.fixture(params=["newton", "physx"])
def engine(request):
    try:
        engine_python(request.param)
    except InputError as error:
        pytest.skip(str(error))
    return request.param


def test_a_missing_engine_gives_the_command_and_physx_its_licence(fitted_leg, tmp_path):
    assert "sysid install-engine newton" in refused("parity", "-C", fitted_leg, SYSID_CACHE=str(tmp_path))
    assert "licence" in refused("install-engine", "physx", SYSID_CACHE=str(tmp_path)) and not list(tmp_path.iterdir())


@pytest.mark.engines
@pytest.mark.parametrize("workspace", ["demo", "go2"])
def test_parity(request, workspace, engine):
    (pair,) = as_json("parity", "-C", request.getfixturevalue(workspace), "--engines", engine)["pairs"]
    assert 0 < pair["rms"] < (1e-5 if engine == "newton" else 0.003)


@pytest.mark.engines
def test_a_wrong_unit_fails_parity(demo, engine, tmp_path):
    root = shutil.copytree(demo, tmp_path / "demo")
    asset = root / summary_of(root)["asset"]
    per_radian = re.sub(
        r"(drive:angular:physics:damping = )(\S+)",
        lambda found: f"{found[1]}{np.degrees(float(found[2]))}",
        asset.read_text(),
    )
    asset.write_text(per_radian)
    done = sysid("parity", "-C", root, "--engines", engine, "--json")
    assert done.returncode == 3 and json.loads(done.stdout)["pairs"][0]["rms"] > 0.02


@pytest.mark.engines
def test_held_joints_a_tilted_stand_and_a_gate_that_requires_parity(leg, engine):
    (leg / "data/log.mapping.yaml").write_text("joints: {elbow: null}")
    settings = (
        "robot.base_rpy=[0.05,0,0]",
        "robot.controller.hold={elbow:0.3}",
        "phases.fit.gate.cost_falls_percent=null",
        "phases.fit.gate.worsen_percent.position=null",
    )
    succeed("run", "-C", leg, *settings, f"phases.fit.gate.parity.engines=[{engine}]")
    assert summary_of(leg)["phases"][0]["rules"][-1]["rule"] == "parity"
    assert (
        sysid("run", "-C", leg, *settings, f"phases.fit.gate.parity={{engines:[{engine}],difference:1e-12}}").returncode
        == 3
    )


@pytest.mark.engines
def test_limbs_that_are_fixed_to_the_world_apart_replay_as_one_robot(engine, tmp_path):
    xml = re.sub(
        r'(<body name="shoulder(\d)_link".*?</body></body></body>)',
        r'<body name="stand\2">\1</body>',
        plain.legs_xml(2),
    )
    (tmp_path / "legs.xml").write_text(xml)
    generate_usd(robot := load_robot(tmp_path / "legs.xml"), tmp_path / "legs.usda")
    log = plain.write_csv(tmp_path / "log.csv", plain.record(xml, *plain.multisine(1, np.zeros(6))), robot.joint_names)
    done = succeed("evaluate", log, "--asset", "legs.usda", "--engine", engine, "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["position_rmse"] < 0.003


@pytest.mark.engines
def test_a_short_solve_recovers_friction_and_damping(engine, tmp_path):
    robot = REPOSITORY / "examples/simulated_pendulum/pendulum.xml"
    truth = (
        robot.read_text()
        .replace('frictionloss="0.1"', 'frictionloss="0.25"')
        .replace('kv="1.2"', 'kv="0.9"')
        .replace('kv="0.4"', 'kv="0.6"')
    )
    log = plain.noisy(plain.record(truth, *plain.multisine(4, np.zeros(2), reach=0.8)), levels={"position": 1e-4})
    file = plain.write_csv(tmp_path / "log.csv", log, ["shoulder", "elbow"])
    succeed(
        "fit",
        tmp_path / "work",
        "--robot",
        robot,
        "--train",
        file,
        "--identify",
        "friction,damping",
        f"simulation.engine={engine}",
        "phases.fit.solver.max_iterations=3",
    )
    summary = summary_of(tmp_path / "work")
    found = [entry["value"] for family in ("friction", "damping") for entry in summary["parameters"][family].values()]
    assert summary["phases"][0]["engine"] == engine and np.allclose(found, [0.25, 0.25, 0.9, 0.6], rtol=0.15)
    assert as_json("evaluate", "-C", tmp_path / "work", file, "--engine", engine)["position_rmse"] < 0.002


NETWORK = """
import sys, numpy, onnx
from onnx import helper, numpy_helper
ends = [helper.make_tensor_value_info(name, 1, ["batch", width]) for name, width in (("x", 2), ("y", 1))]
layer = {"w": numpy.array([[20.0, -1.0]]), "b": numpy.zeros(1)}
weights = [numpy_helper.from_array(values.astype("f"), name) for name, values in layer.items()]
nodes = [helper.make_node("Gemm", ["x", "w", "b"], ["y"], transB=1)]
model = helper.make_model(helper.make_graph(nodes, "pd", ends[:1], ends[1:], weights))
helper.set_model_props(model, {"model_type": '"mlp"'})
onnx.save(model, sys.argv[1])
"""


@pytest.mark.engines
def test_a_neural_actuator_runs_in_newton_and_is_not_fitted(tmp_path, monkeypatch):
    """The network is a PD law, so plain MuJoCo can say what it must do."""
    from pxr import Sdf, Usd

    monkeypatch.chdir(tmp_path)
    assert run(engine_python("newton"), "-c", NETWORK, tmp_path / "pd.onnx").returncode == 0
    robot = robot_from(plain.legs_xml(1))
    unpowered = robot.dynamics.with_values(stiffness=[20, 20, 0], damping=[1, 1, 0])
    root = generate_usd(replace(robot, dynamics=unpowered), tmp_path / "leg.usda")
    stage = Usd.Stage.Open(str(tmp_path / "leg.usda"))
    prim = stage.DefinePrim(f"{root}/network", "NewtonActuator")
    prim.AddAppliedSchema("NewtonNeuralControlAPI")
    prim.CreateRelationship("newton:targets").SetTargets([f"{root}/joints/wrist"])
    prim.CreateAttribute("newton:modelPath", Sdf.ValueTypeNames.Asset).Set("./pd.onnx")
    stage.Save()
    log = plain.write_csv(tmp_path / "log.csv", leg_log(2), LEG_JOINTS)
    result = as_json("evaluate", log, "--asset", tmp_path / "leg.usda", "--engine", "newton")
    assert result["position_rmse"] < 1e-3 and result["effort_rmse"] < 0.05 and not codes(result["findings"], "error")
    assert "neural actuator of wrist" in refused("evaluate", log, "--asset", tmp_path / "leg.usda")
