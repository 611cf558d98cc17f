"""Payloads, several units of one robot, and ranges to train on."""

import mujoco
import numpy as np
import pytest
import yaml

from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from tests.support import LEG_JOINTS, as_json, leg_log, refused, succeed, summary_of

LOAD = '<body pos=".02 0 .12"><inertial mass="1.5" pos="0 0 0" diaginertia=".004 .004 .002"/></body>'


@pytest.mark.real
@pytest.mark.parametrize("gravcomp", [0, 1])
def test_a_payload_comes_back_and_survives_the_export(tmp_path, gravcomp):
    def arm(terms):
        return plain.panda_xml(terms).replace("<body ", f'<body gravcomp="{gravcomp}" ')

    (tmp_path / "arm.xml").write_text(arm(plain.PANDA_NOMINAL))
    truth = arm(plain.PANDA_TRUTH).replace("</body>", LOAD + "</body>", 1)
    log = plain.noisy(plain.record(truth, *plain.multisine(16, plain.PANDA_HOME)), levels={"position": 1e-4})
    file, root = plain.write_csv(tmp_path / "log.csv", log, plain.PANDA_JOINTS), tmp_path / "work"
    done = succeed("fit", root, "--robot", tmp_path / "arm.xml", "--train", file, "--recipe", "payload")
    load = {key: entry["value"] for key, entry in summary_of(root)["parameters"]["payload"].items()}
    assert load["link7.mass"] == pytest.approx(1.5, rel=0.02) and "link7.mass" in done.stdout
    assert [load[f"link7.{axis}"] for axis in "xyz"] == pytest.approx([0.02, 0, 0.12], abs=0.002)

    succeed("export", "-C", root, "--to", "mjcf", "--output", tmp_path / "out.xml")
    exported, motion = (tmp_path / "out.xml").read_text(), plain.multisine(5, plain.PANDA_HOME, seed=3)
    assert mujoco.MjModel.from_xml_string(exported).body("link7").mass == pytest.approx(0.735522 + 1.5, rel=0.02)
    assert np.abs(plain.record(exported, *motion)["position"] - plain.record(truth, *motion)["position"]).max() < 5e-4


def test_each_unit_gets_its_own_values_and_asset(tmp_path, leg_files):
    frictions, root = {"a": 0.2, "b": 0.35}, tmp_path / "work"
    logs = [
        plain.write_csv(tmp_path / f"{unit}.csv", leg_log(5, friction=own), LEG_JOINTS)
        for unit, own in frictions.items()
    ]
    units = ("recordings.a.unit=a", "recordings.b.unit=b")
    succeed("fit", root, "--robot", leg_files.robot, "--train", *logs, "--identify", "friction,viscous", *units)
    found = summary_of(root)["units"]
    for log, (unit, friction) in zip(logs, frictions.items()):
        asset = root / found[unit]["asset"]
        assert found[unit]["parameters"]["friction"]["elbow"]["value"] == pytest.approx(friction, rel=0.02)
        assert as_json("evaluate", "-C", root, log, "--asset", asset)["position_rmse"] < 2e-4
        assert as_json("audit", asset)["verified"]
        succeed("export", "-C", root, "--to", "mjcf", "--output", tmp_path / "out.xml", "--unit", unit)
        assert mujoco.MjModel.from_xml_path(str(tmp_path / "out.xml")).dof_frictionloss == pytest.approx(
            friction, rel=0.02
        )
    succeed("export", "-C", root, "--to", "ranges", "--output", tmp_path / "ranges.yaml")
    spread = yaml.safe_load((tmp_path / "ranges.yaml").read_text())["parameters"]["friction"]["elbow"]
    assert spread["basis"] == "units" and spread["high"] == pytest.approx(0.35, rel=0.02)
    assert "unknown unit 'c'" in refused(
        "export", "-C", root, "--to", "mjcf", "--output", tmp_path / "c.xml", "--unit", "c"
    )


def test_samples_of_values_that_stand_in_for_each_other_replay_in_plain_mujoco(tmp_path, leg_files):
    log, root = leg_log(6, friction=0.25, delay=0.004, noise={"position": 1e-3}), tmp_path / "work"
    file = plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS)
    families = ("--identify", "friction,viscous,damping,delay", "analysis.enabled=false")
    succeed("fit", root, "--robot", leg_files.robot, "--train", file, *families)
    succeed("export", "-C", root, "--to", "ranges", "--output", tmp_path / "ranges.yaml")
    content = yaml.safe_load((tmp_path / "ranges.yaml").read_text())
    ranges, random = content["parameters"], np.random.default_rng(1)
    assert list(ranges["delay"]) == LEG_JOINTS and ranges["delay"]["elbow"]["high"] < 0.008
    samples = dict(zip(content["samples"]["names"], np.transpose(content["samples"]["values"])))
    assert np.corrcoef(samples["viscous.elbow"], samples["damping.elbow"])[0, 1] < -0.5

    assert "use `samples`" in " ".join(content["not_represented"])
    for row in random.integers(len(content["samples"]["values"]), size=5):
        spec = mujoco.MjSpec.from_string(plain.legs_xml(1))
        for name in LEG_JOINTS:
            drawn = {family: samples[f"{family}.{name}"][row] for family in (*ranges, "gain", "armature")}
            joint, drive, body = spec.joint(name), spec.actuator(name), spec.body(f"{name}_link")
            joint.frictionloss, joint.damping[0], joint.armature = (
                drawn["friction"],
                drawn["viscous"],
                drawn["armature"],
            )
            drive.gainprm[0] *= drawn["gain"]
            drive.biasprm[1:3] = -drive.gainprm[0], -drawn["gain"] * drawn["damping"]
            body.inertia *= samples[f"mass.{name}_link"][row] / body.mass
            body.mass = samples[f"mass.{name}_link"][row]
            body.ipos = [samples[f"com.{name}_link.{axis}"][row] for axis in "xyz"]
        replayed = plain.record(spec.to_xml(), log["time"], log["position_command"], delay=drawn["delay"])
        assert np.std(replayed["position"] - log["position"]) < 3e-3


def test_draws_are_widened_and_given_the_spread_between_units(fitted_leg, tmp_path):
    def friction(**options):
        Workspace(fitted_leg).export("ranges", tmp_path / "ranges.yaml", **options)
        content = yaml.safe_load((tmp_path / "ranges.yaml").read_text())
        drawn = np.array(content["samples"]["values"])[:, content["samples"]["names"].index("friction.elbow")]
        span = content["parameters"]["friction"]["elbow"]
        assert np.mean((span["low"] <= drawn) & (drawn <= span["high"])) > 0.85
        return np.std(drawn)

    usual = friction()
    assert friction(widen=2) == pytest.approx(2 * usual, rel=0.2)
    assert friction(unit_spread=0.1) == pytest.approx(np.hypot(usual, 0.025), rel=0.2)
    assert "--widen" in refused("export", "-C", fitted_leg, "--to", "ranges", "--output", tmp_path / "a", "--widen", 0)


def test_held_out_motion_that_repeats_the_training_motion_is_a_warning(tmp_path, leg_files):
    again = plain.write_csv(tmp_path / "again.csv", leg_log(friction=0.26, viscous=0.15), LEG_JOINTS)
    succeed("init", tmp_path / "work", *leg_files.fit_options, "--validation", again)
    assert "held_out_repeats" in succeed("run", "-C", tmp_path / "work", "--until", "check").stdout
