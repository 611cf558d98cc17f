"""Arms that are fitted by their torque. Plain MuJoCo makes the logs, and Pinocchio checks the exports."""

import runpy
from dataclasses import replace

import mujoco
import numpy as np
import pandas as pd
import pinocchio
import pytest

from benchmarks.harness import robot_from, without_dvc
from benchmarks.random_arms import Conditions, simulate
from benchmarks.stiff_arms import cascade_log, draw_stiff_arm, truths_held, with_currents
from sysid_pipeline import SysidError, Workspace, identify
from sysid_pipeline.assets.exports import torque
from sysid_pipeline.assets.exports.bodies import moving_bodies
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.estimation.terms.families import FAMILIES
from sysid_pipeline.estimation.torque.smoothing import smoothed
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.inertia import from_entries, linear_parameters
from sysid_pipeline.model.newton_euler import regressor
from sysid_pipeline.model.recording import Recording, Signal
from tests.support import codes, refused, report_of, succeed, summary_of

IN_AMPERES = {"effort": {"unit": "A"}}


@pytest.fixture(scope="module")
def arm():
    """The model of a four-joint arm, the robot, its N m for each ampere, and a log with exact torque."""
    random = np.random.default_rng(1)
    model, truth, constants = draw_stiff_arm(random)
    return model, truth, constants, cascade_log(truth, random)


def noisy(log, constants=1.0):
    return with_currents(log, constants, np.random.default_rng(0))


def fit(model, log, **options):
    return identify(mujoco.MjSpec.from_string(model if isinstance(model, str) else model.xml()), log, **options).summary


def save(path, log, joints):
    columns = {f"{name}.{joint}": log[name][:, k] for name in log if name != "time" for k, joint in enumerate(joints)}
    pd.DataFrame({"time": log["time"]} | columns).to_csv(path, index=False)
    return path


def mujoco_torque(xml, motion):
    """Without dry friction."""
    model, rows = mujoco.MjModel.from_xml_string(xml), []
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    data = mujoco.MjData(model)
    for data.qpos[:], data.qvel[:], data.qacc[:] in zip(*motion):
        mujoco.mj_inverse(model, data)
        rows.append(data.qfrc_inverse.copy())
    return np.array(rows)


@pytest.fixture(scope="module")
def fitted(arm, tmp_path_factory):
    """A workspace that was fitted to currents, and what the terminal said."""
    model, truth, constants, log = arm
    folder = tmp_path_factory.mktemp("torque")
    (folder / "arm.xml").write_text(model.xml())
    (folder / "amperes.yaml").write_text("effort: {unit: A}")
    log = save(folder / "log.csv", noisy(log, constants), truth.joints)
    options = ("--robot", folder / "arm.xml", "--train", log, "--mapping", folder / "amperes.yaml")
    return folder / "work", succeed("fit", folder / "work", *options, verbose=False).stdout


def test_currents_under_an_unknown_cascade_give_the_robots_values(arm, fitted):
    (_, truth, constants, _), (root, said) = arm, fitted
    summary = summary_of(root)
    held = [flag for flags in truths_held(summary, truth, constants).values() for flag in flags]
    assert len(held) > 30 and np.mean(held) > 0.85
    errors = summary["torque_errors"]
    assert all(error["after_percent"] < 8 and error["before_percent"] > 20 for error in errors.values())
    assert said.index("held-out torque error") < said.index("What changed") and "--to torque" in said
    assert "scale_from_model" in codes(summary["findings"])
    asset = load_robot(root / summary["asset"]).dynamics
    assert 1 / asset.current_scale == pytest.approx(list(summary["analysis"]["torque"]["effort_scale"].values()))
    assert 1 / asset.current_scale == pytest.approx(constants, rel=0.25)
    moments = np.linalg.eigvalsh(asset.inertia)
    assert (moments > 0).all() and (moments[:, 0] + moments[:, 1] >= moments[:, 2] * (1 - 1e-6)).all()
    assert all(chunk["judged"] == "effort" and "effort" in chunk["channels"] for chunk in report_of(root)["chunks"])


def test_the_module_predicts_other_motion_and_agrees_with_pinocchio_on_the_exported_urdf(arm, fitted, tmp_path):
    (_, truth, constants, _), (root, _) = arm, fitted
    for target, name in (("torque", "model.py"), ("urdf", "arm.urdf")):
        succeed("export", "-C", root, "--to", target, "--output", tmp_path / name)
    module, reference = runpy.run_path(str(tmp_path / "model.py")), pinocchio.buildModelFromUrdf(tmp_path / "arm.urdf")
    assert module["JOINTS"] == truth.joints
    q, v, a = np.random.default_rng(0).uniform(0.2, 1.0, (3, 50, 4)) * [1, -1, 1, -1]
    true_current = (mujoco_torque(truth.xml(), (q, v, a)) + truth.friction * np.sign(v)) / constants
    missed = module["torque"](q, v, a) / module["EFFORT_SCALE"] - true_current
    assert (np.linalg.norm(missed, axis=0) < 0.05 * np.linalg.norm(true_current, axis=0)).all()

    def rigid(angles, *rates):
        circle = np.column_stack([np.cos(angles), np.sin(angles)]).ravel()  # as it holds an endless joint
        return pinocchio.rnea(reference, reference.createData(), circle, *rates)

    joint_terms = module["friction"](v) + module["VALUES"]["armature"] * a + module["VALUES"]["effort_offset"]
    assert module["torque"](q, v, a) - joint_terms == pytest.approx(np.array(list(map(rigid, q, v, a))), abs=1e-9)
    assert module["gravity"](q) == pytest.approx(np.array(list(map(rigid, q, 0 * v, 0 * a))), abs=1e-9)
    assert module["torque"](q[3], v[3], a[3]) == pytest.approx(module["torque"](q, v, a)[3], abs=1e-12)
    with pytest.raises(ValueError, match="a column for each of"):
        module["gravity"]([0.0, 0.0])


BRANCHED = """<mujoco><compiler angle="radian"/><worldbody><body pos=".1 0 .2" euler=".3 .2 0">
<geom size=".05" pos=".02 0 0"/><joint name="a" axis="0 1 1" pos=".01 .02 0"/>
<body pos="0 .1 .3" euler="1 0 .4"><geom type="box" size=".05 .1 .02" pos="0 .03 .1"/>
<joint name="b" type="slide" axis="1 0 .5"/>
<body pos=".1 0 0" euler="0 .5 0"><geom size=".04" pos="0 0 .05"/>
<body pos="0 0 .2"><geom type="box" size=".03 .01 .02" pos=".1 0 0"/><joint name="held" axis="1 0 0"/>
<body pos="0 .1 0"><geom size=".03" pos=".1 0 0"/><joint name="c" axis="0 0 -1" pos="0 .05 0"/></body></body></body>
<body pos="0 .2 0"><geom size=".03" pos="0 0 .1"/><joint name="d" axis="1 0 0"/></body>
</body></body></worldbody></mujoco>"""


def test_the_regressor_and_the_modules_bodies_are_right_for_a_tree_with_sliding_fixed_and_held_joints():
    robot, moving = robot_from(BRANCHED), [0, 1, 3, 4]
    motion = np.random.default_rng(0).normal(size=(3, 20, 5))
    motion[:, :, 2] = [[0.7], [0.0], [0.0]]
    expected, values = mujoco_torque(BRANCHED, motion), robot.dynamics
    inertials = linear_parameters(values.mass, values.com, values.inertia)
    assert np.einsum("tjlk,lk->tj", regressor(robot, motion, robot.gravity), inertials) == pytest.approx(expected)
    links = runpy.run_path(str(torque._RUNTIME))["_links"]
    constants = {"BODIES": moving_bodies(robot, robot.dynamics, moving, motion[0, 0]), "GRAVITY": robot.gravity}
    links.__globals__.update(constants, VALUES={"encoder_bias": 0.0})
    assert links(*motion[..., moving]) == pytest.approx(expected[:, moving])


def test_a_load_is_weighed_against_the_fitted_arm_and_a_known_one_gives_the_scale(arm, fitted, tmp_path):
    (model, truth, constants, log), (root, _) = arm, fitted
    loaded = noisy(cascade_log(replace(truth, load=0.4), np.random.default_rng(5)), constants)
    logs = [
        save(tmp_path / f"{name}.csv", rows, truth.joints)
        for name, rows in (("free", noisy(log, constants)), ("loaded", loaded))
    ]
    Workspace(root).export("usd", tmp_path / "fitted.usda")
    (tmp_path / "heavy.xml").write_text(replace(model, mass=1.25 * truth.mass).xml())
    with without_dvc():
        weighed = Workspace.create(
            tmp_path / "a", robot=tmp_path / "fitted.usda", train=logs[1:], mapping=IN_AMPERES, recipe="payload"
        ).run()
        known = Workspace.create(tmp_path / "b", robot=tmp_path / "heavy.xml", train=logs, mapping=IN_AMPERES).run(
            ["recordings.loaded.load=0.4"]
        )
    mass = weighed["parameters"]["payload"]["link4.mass"]
    assert mass["low"] < 0.4 < mass["high"] and mass["value"] == pytest.approx(0.4, rel=0.2)
    assert list(known["analysis"]["torque"]["effort_scale"].values()) == pytest.approx(constants, rel=0.04)
    assert "scale_from_model" not in codes(known["findings"])


def test_a_payloads_inertia_is_one_that_a_body_can_have(arm):
    batch = robot_from(arm[0].xml()).dynamics.batch()
    FAMILIES["payload"].write(batch, 3, np.array([[1.0, 0, 0, 0, 0.1, 0.1, 0.0, 0, 0, -0.05]]))
    moments = np.linalg.eigvalsh(from_entries(FAMILIES["payload"].read(batch[0], 3)[4:]))
    assert moments[0] >= 0 and moments[0] + moments[1] >= moments[2] - 1e-12


def test_reversed_link_torque_with_no_commands_is_recognised(arm):
    model, truth, _, log = arm
    time, path = log["time"], log["position_command"]
    speed = np.gradient(path, time, axis=0)
    links_alone = replace(truth, viscous=0 * truth.viscous, armature=0 * truth.armature)
    effort = -mujoco_torque(links_alone.xml(), (path, speed, np.gradient(speed, time, axis=0)))
    summary = fit(model, noisy({"time": time, "position": path, "effort": effort}))
    assert summary["accepted"] and "at the link, with its sign reversed" in " ".join(summary["understood"])
    assert summary["analysis"]["torque"]["meaning"] == "link"
    assert set(summary["analysis"]["torque"]["effort_scale"].values()) == {-1.0}


def test_an_effort_in_an_unknown_unit_on_a_tilted_base_with_an_offset_and_a_push(arm):
    model, _, constants, log = arm
    effort = log["effort"] + [0.0, 0.5, 0.0, 0.0]
    effort[(log["time"] > 6) & (log["time"] < 7.5), :2] += 3 * effort[:, :2].std(axis=0)
    tilted = model.xml().replace('<body name="link1" ', '<body name="link1" euler="0.4 0 0" ')
    summary = fit(tilted, noisy(log | {"effort": effort}, constants))
    assert summary["accepted"] and summary["analysis"]["torque"]["meaning"] == "current"
    assert summary["parameters"]["mount"]["base.roll"]["value"] == pytest.approx(-0.4, abs=0.04)
    assert [round(stretch["start"]) for stretch in summary["disturbances"]] == [6]


def test_the_search_finds_friction_that_grows_with_the_load(arm):
    model, truth, _, log = arm
    speed = np.gradient(log["position_command"], log["time"], axis=0)
    rigid = replace(truth, viscous=0 * truth.viscous, armature=0 * truth.armature)
    load = mujoco_torque(rigid.xml(), (log["position_command"], speed, np.gradient(speed, log["time"], axis=0)))
    summary = fit(model, noisy(log | {"effort": log["effort"] + 0.15 * np.abs(load) * np.sign(speed)}))
    assert summary["parameters"]["load_friction"]["joint2.external"]["value"] == pytest.approx(0.15, abs=0.02)


def test_exchanged_effort_columns_are_refused(arm):
    model, _, _, log = arm
    summary = fit(model, noisy(log | {"effort": log["effort"][:, [1, 0, 2, 3]]}))
    assert not summary["accepted"] and "unexplained" in codes(summary["findings"], "error")


def test_a_brief_motion_cannot_overrule_the_model(arm):
    model, _, _, log = arm
    brief = {name: values[500:1050] for name, values in noisy(log).items()}
    summary = fit(replace(model, com=np.roll(model.com, 1, axis=1)), brief, mapping={"effort": {"meaning": "motor"}})
    assert not summary["accepted"] and "too_little_motion" in codes(summary["findings"], "error")


def test_a_stiff_arm_with_no_effort_is_told_that_positions_cannot_show_its_dynamics(arm):
    model, _, _, log = arm
    with pytest.raises(SysidError, match="positions cannot show its dynamics"):
        fit(model, {name: values for name, values in log.items() if name != "effort"})


def test_derivatives_have_no_lag_even_from_a_velocity_that_has():
    time = np.arange(5000) / 500
    noise = np.random.default_rng(0).normal(0, 3e-4, (len(time), 1))
    angle, late = 4 * time[:, None], 4 * (time[:, None] - 0.02)
    signals = {"position": np.sin(angle) + noise, "velocity": 4 * np.cos(late), "effort": np.sin(angle)}
    data = Recording("log", ("joint",), {name: Signal(time, values) for name, values in signals.items()})
    chunk = smoothed(Chunk("all", "train", data))
    found = {name: signal.values[:, 0] for name, signal in chunk.data.channels.items()}
    assert found["velocity"] == pytest.approx(4 * np.cos(4 * chunk.time), abs=0.02)
    assert found["acceleration"] == pytest.approx(-16 * np.sin(4 * chunk.time), abs=0.1)


def test_a_motion_is_designed_for_the_torque_and_simsim_says_why_it_cannot_run(fitted, tmp_path):
    root, _ = fitted
    plan = Workspace(root).excite(tmp_path / "motion", rounds=3, duration=8.0)
    assert plan["rate"] == 250 and any(name.startswith("inertia.") for name in plan["predicted"])
    assert any(plan["predicted"][name] < 0.9 * width for name, width in plan["now"].items())
    succeed("record", tmp_path / "motion", "--driver", "sim", "--output", tmp_path / "log.csv", "--yes")
    assert "fitted by torque" in refused("simsim", "-C", root)


def test_a_replayed_log_with_a_known_load_and_one_fitted_by_torque_train_one_robot(arm, tmp_path):
    model, truth, _, log = arm
    soft = simulate(replace(truth, load=0.4), np.random.default_rng(0), 10.0, Conditions())
    logs = [
        save(tmp_path / f"{name}.csv", rows, truth.joints) for name, rows in (("stiff", noisy(log)), ("soft", soft))
    ]
    (tmp_path / "arm.xml").write_text(model.xml())
    with without_dvc():
        workspace = Workspace.create(tmp_path / "work", robot=tmp_path / "arm.xml", train=logs)
        summary = workspace.run(["recordings.soft.load=0.4"])
    assert summary["accepted"] and " ".join(summary["understood"]).count("fitted by torque") == 1
    assert summary["held_out"]["after"]["position_rmse"] < 0.002
    assert [entry["value"] for entry in summary["parameters"]["friction"].values()] == pytest.approx(
        truth.friction, rel=0.1
    )
