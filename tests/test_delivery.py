"""Audit and exports."""

import json
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import yaml

from benchmarks import plain_mujoco as plain
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.model.rigid_body import mass_matrix
from tests import support
from tests.support import as_json, edit, refused, succeed, summary_of, sysid

ASSET = "runs/fit/gate/robot.usda"


def test_audit_answers_from_the_file_alone(fitted_leg, tmp_path):
    (alone := tmp_path / "robot.usda").write_bytes((fitted_leg / ASSET).read_bytes())
    audit = as_json("audit", alone)
    (phase,) = audit["phases"]
    assert (
        audit["verified"]
        and audit["values"]["friction.elbow"]["phase"] == "fit"
        and "mujoco-core" in phase["code"]["versions"]
    )
    assert (
        phase["recordings"]["log"]["sha256"]
        == support.run("sha256sum", fitted_leg / "data/log/log.csv").stdout.split()[0]
    )
    assert "Verified" in succeed("audit", alone, "-C", fitted_leg).stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        (ASSET, "newton:friction = 0.", "newton:friction = 1.", "joints/shoulder.newton:friction"),
        (
            ASSET,
            'over "joints"',
            'over "wrist_link"\n{\nfloat physics:mass = 9\n}\nover "joints"',
            "wrist_link.physics:mass",
        ),
        (ASSET, "metersPerUnit = 1", "metersPerUnit = 0.01", "its units"),
        (ASSET, '"seed": 0', '"seed": 1', "record itself was edited"),
        ("data/robot/leg.xml", 'mass="0.4"', 'mass="0.5"', "source layer data/robot/leg.xml has changed"),
        ("runs/source/asset/generated.usda", "physics:mass = 0.4", "physics:mass = 0.5", "generated.usda has changed"),
        ("data/log/log.csv", "0.01,", "0.011,", "recording data/log/log.csv has changed"),
    ],
)
def test_audit_names_what_was_changed(leg, file, old, new, named):
    edit(leg / file, old, new)
    done = sysid("audit", leg / ASSET, "-C", leg)
    assert done.returncode == 3 and named in done.stdout


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    """A fit of inertials, gain and delay to a source with comments, classes, an include, degrees and a floating
    base.
    """
    folder = tmp_path_factory.mktemp("rich")
    root = ElementTree.fromstring(
        plain.legs_xml(1).replace('range="-2 2"', 'range="-115 115"').replace(' angle="radian"', "")
    )
    (folder / "drives.xml").write_text(
        f"<mujoco>{ElementTree.tostring(root.find('actuator'), encoding='unicode')}</mujoco>"
    )
    legs = "".join(ElementTree.tostring(body, encoding="unicode") for body in root.find("worldbody"))
    (folder / "leg.xml").write_text(
        '<mujoco><!-- keep me --><default><position ctrlrange="-3 3"/><default class="heavy"/></default>'
        '<worldbody><body name="trunk"><freejoint/><geom size=".05" '
        f'class="heavy"/>{legs}</body></worldbody><include file="drives.xml"/></mujoco>'
    )
    log = plain.write_csv(folder / "log.csv", support.leg_log(friction=0.2, gain=0.8, delay=0.012), support.LEG_JOINTS)
    succeed(
        "fit", folder / "work", "--robot", folder / "leg.xml", "--train", log, "--identify", "friction,gain,delay,mass"
    )
    return folder / "work"


def export(root, target, output, *options, status=0):
    done = sysid("export", "-C", root, "--to", target, "--output", output, "--json", *options)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_mjcf_is_the_users_file_with_the_values_and_runs_in_plain_mujoco(rich, tmp_path):
    errors = export(rich, "mjcf", tmp_path / "out.xml")["held_out"]
    assert errors["export"]["position_rmse"] == pytest.approx(errors["usd"]["position_rmse"], rel=0.01)
    text = (tmp_path / "out.xml").read_text()
    assert all(
        part in text
        for part in ("<!-- keep me -->", "<freejoint", 'class="heavy"', 'range="-115 115"', "log.csv sha256")
    )
    log = support.leg_log(3, seed=5, friction=0.2, gain=0.8, delay=0.012)
    assert (
        np.abs(
            plain.record(text.replace("<freejoint />", ""), log["time"], log["position_command"])["position"]
            - log["position"]
        ).max()
        < 1e-3
    )
    assert "would change the source" in refused(
        "export", "-C", rich, "--to", "mjcf", "--output", rich.parent / "drives.xml"
    )


def test_mjcf_overrides_what_the_source_would_add_or_hide(tmp_path):
    """A velocity servo with its own armature, a passive joint, gravity compensation and a second <option>."""

    def model(friction):
        return (
            '<mujoco><option timestep="0.002" integrator="implicitfast"/><default><velocity armature="0.03"/></default>'
            f'<worldbody><body gravcomp="1"><joint name="wheel" axis="0 1 0" frictionloss="{friction}"/>'
            '<geom size=".05" pos="0 0 -.1"/><body pos="0 0 -.1" gravcomp="1">'
            f'<joint name="bob" axis="0 1 0" damping="{friction / 10}"/><geom size=".05" pos="0 0 -.1"/></body></body>'
            '</worldbody><actuator><velocity joint="wheel" kv="2" forcerange="-9 9"/></actuator></mujoco>'
        )

    truth = mujoco.MjModel.from_xml_string(
        model(0.3).replace('pos="0 0 -.1" gravcomp="1"', 'pos="0 0 -.1"').replace(' gravcomp="1"', "")
    )
    data, rows = mujoco.MjData(truth), []
    for step in range(600):
        data.ctrl = 2 * np.sin(step / 20) + np.sin(step / 7)
        rows.append([data.time, *data.qpos, *data.qvel, *data.ctrl])
        mujoco.mj_step(truth, data, 5)
    header = "time,position.wheel,position.bob,velocity.wheel,velocity.bob,velocity_command.wheel"
    np.savetxt(tmp_path / "log.csv", rows, delimiter=",", header=header, comments="")
    (tmp_path / "arm.xml").write_text(model(0.1).replace("</mujoco>", '<option integrator="RK4"/></mujoco>'))
    root, options = tmp_path / "work", ("--identify", "friction,viscous,armature", "robot.controller.feedforward=none")
    succeed("fit", root, "--robot", tmp_path / "arm.xml", "--train", tmp_path / "log.csv", *options)
    export(root, "mjcf", tmp_path / "out.xml")
    written = mujoco.MjModel.from_xml_path(str(tmp_path / "out.xml"))
    data, replayed = mujoco.MjData(written), []
    for row in rows:
        data.ctrl = row[-1]
        replayed.append(data.qpos.copy())
        mujoco.mj_step(written, data, 5)
    assert np.abs(np.array(rows)[:, 1:3] - replayed).max() < 2e-3
    export(root, "isaaclab", tmp_path / "lab.py")
    lines = (tmp_path / "lab.py").read_text().splitlines()
    assert ["bob" in line for line in lines if line.startswith(("JOINTS =", "DRIVEN ="))] == [True, False]
    assert any(line.startswith(" 'damping': [2.0,") for line in lines)


def test_exported_gravity_feedforward_obeys_the_effort_limit(leg, tmp_path):
    loose = ("phases.fit.gate.cost_falls_percent=null", "phases.fit.gate.worsen_percent.position=null")
    succeed("run", "-C", leg, "robot.controller.feedforward=gravity", "waive=[unexplained]", *loose)
    errors = export(leg, "mjcf", tmp_path / "out.xml")["held_out"]
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "out.xml"))
    assert model.jnt_actgravcomp.all() and model.jnt_actfrclimited.all() and model.body_gravcomp[-3:].all()
    assert errors["export"]["position_rmse"] == pytest.approx(errors["usd"]["position_rmse"], rel=0.01)


def test_usd_opens_anywhere_and_still_audits(rich, tmp_path):
    for name in ("alone.usda", "alone.usdc"):
        errors = export(rich, "usd", tmp_path / name)["held_out"]
        assert errors["export"] == pytest.approx(errors["usd"]) and as_json("audit", tmp_path / name)["verified"]
    assert "subLayers" not in (tmp_path / "alone.usda").read_text()


def test_urdf_holds_the_inertials_and_lists_what_it_lacks(rich, tmp_path):
    assert any("delay" in line for line in export(rich, "urdf", tmp_path / "out.urdf", status=3)["not_represented"])
    urdf, usd = load_robot(tmp_path / "out.urdf"), load_robot(rich / ASSET)
    assert np.allclose(urdf.dynamics.friction, usd.dynamics.friction)
    assert np.allclose(
        mass_matrix(urdf, urdf.dynamics, np.ones(3)) + np.diag(usd.dynamics.armature),
        mass_matrix(usd, usd.dynamics, np.ones(3)),
    )


def test_a_urdf_source_is_edited_in_place_and_gives_an_mjcf(rich, tmp_path):
    export(rich, "urdf", source := tmp_path / "leg.urdf", status=3)
    edit(source, "<link ", "<!-- mine --><link ")
    (tmp_path / "map.yaml").write_text("stiffness: {value: 20}\ndamping: {value: 1}")
    succeed(
        "fit",
        tmp_path / "work",
        "--robot",
        source,
        "--train",
        rich.parent / "log.csv",
        "--mapping",
        tmp_path / "map.yaml",
        "--identify",
        "friction,armature,gain,delay",
    )
    export(tmp_path / "work", "urdf", tmp_path / "again.urdf", status=3)
    friction = summary_of(tmp_path / "work")["parameters"]["friction"]["elbow"]["value"]
    assert "<!-- mine -->" in (tmp_path / "again.urdf").read_text()
    assert load_robot(tmp_path / "again.urdf").dynamics.friction[1] == pytest.approx(friction)
    export(tmp_path / "work", "mjcf", tmp_path / "made.xml")
    assert mujoco.MjModel.from_xml_path(str(tmp_path / "made.xml")).actuator("elbow").gainprm[0] == pytest.approx(
        16, rel=0.02
    )


def test_ranges_follow_the_uncertainty(leg, tmp_path):
    succeed("run", "-C", leg, "phases.fit.parameters.com={links:[shoulder_link]}")
    export(leg, "ranges", tmp_path / "ranges.yaml")
    export(leg, "ranges", tmp_path / "ranges.json")
    ranges, summary = yaml.safe_load((tmp_path / "ranges.yaml").read_text()), summary_of(leg)["parameters"]
    assert ranges == json.loads((tmp_path / "ranges.json").read_text())
    known, unknown = ranges["parameters"]["friction"]["elbow"], ranges["parameters"]["com"]["shoulder_link.x"]
    assert [known[end] for end in ("low", "high")] == [summary["friction"]["elbow"][end] for end in ("low", "high")]
    assert known["high"] - known["low"] < 0.01
    lower, upper = summary["com"]["shoulder_link.x"]["bounds"]
    assert unknown["basis"] == "usual" and 0 < unknown["high"] - unknown["low"] < (upper - lower) / 5


def test_a_keyframe_holds_its_pose_when_motors_become_servos_and_losses_are_listed(tmp_path):
    motors = "".join(f'<motor joint="{name}" gear="10"/>' for name in support.LEG_JOINTS[:2])
    servo = '<position joint="wrist" kp="20" kv="1" ctrlrange="-1 1"/>'
    bodies = plain.legs_xml(1).partition("<actuator>")[0]
    keyframe = '<keyframe><key qpos=".1 .2 .3" ctrl="1 1 .5"/></keyframe>'
    (tmp_path / "leg.xml").write_text(f"{bodies}<actuator>{motors}{servo}</actuator>{keyframe}</mujoco>")
    gains = {"stiffness": np.full((400, 3), 20.0), "damping": np.ones((400, 3))}
    log = plain.write_csv(tmp_path / "log.csv", support.leg_log(4, friction=0.25) | gains, support.LEG_JOINTS)
    root, options = tmp_path / "work", ("--identify", "friction", "robot.base_rpy=[0.001,0,0]")
    succeed("fit", root, "--robot", tmp_path / "leg.xml", "--train", log, *options)
    assert "tilt" in " ".join(export(root, "mjcf", tmp_path / "out.xml")["not_represented"])
    assert np.allclose(mujoco.MjModel.from_xml_path(str(tmp_path / "out.xml")).key_ctrl, [0.1, 0.2, 0.5])
    assert "commands of wrist" in " ".join(export(root, "mjlab", tmp_path / "out.py")["not_represented"])


def test_audit_goes_back_through_a_source_that_is_itself_a_result(rich, leg_files, tmp_path):
    export(rich, "usd", tmp_path / "first.usda")
    succeed(
        "fit", tmp_path / "work", "--robot", tmp_path / "first.usda", "--train", leg_files.log, "--identify", "viscous"
    )
    shown = succeed("audit", tmp_path / "work" / ASSET).stdout
    assert all(support.run("sha256sum", log).stdout[:64] in shown for log in (rich.parent / "log.csv", leg_files.log))


def test_a_runspec_opens_only_the_components_that_it_selects_and_always_holds_data_out(fitted_leg, tmp_path):
    export(fitted_leg, "runspec", tmp_path / "spec.json")
    spec = json.loads((tmp_path / "spec.json").read_text())
    spec["telemetry"]["chunks"] = [chunk for chunk in spec["telemetry"]["chunks"] if chunk["role"] == "train"]
    spec["parameters"]["selected"] = [
        {"param_type": f"link_com_offset_{axis}", "link_index": link, "min": -0.01, "max": 0.01}
        for link, axis in ((2, "x"), (2, "z"), (3, "x"))
    ]
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    assert "none is for validation" in succeed("import-runspec", tmp_path / "spec.json", tmp_path / "work").stdout
    sysid("run", "-C", tmp_path / "work")
    assert set(summary_of(tmp_path / "work")["parameters"]["com"]) == {"elbow_link.x", "elbow_link.z", "wrist_link.x"}
