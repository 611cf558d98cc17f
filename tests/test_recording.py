"""`sysid record` on simulated robots, and `sysid drift`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import mujoco
import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline.telemetry.ingest import load_recording
from sysid_pipeline.telemetry.mapping import Mapping
from tests.support import (
    BIN,
    LEG_JOINTS,
    REPOSITORY,
    as_json,
    refused,
    succeed,
    summary_of,
    sysid,
    sysid_process,
)

# A robot that is where it was last told to be. From its `at`th read on, it has the `fault`.
DRIVER = """
import json, time, numpy as np

class Driver:
    joints = ["wrist", "elbow", "shoulder"]

    def __init__(self, diary, fault="", at="0", pose="0,0,0", clock="simulated"):
        self.diary, self.fault, self.at, self.reads, self.time = diary, fault, int(at), 0, 0.0
        self.pose, self.sent = np.array(pose.split(","), float), []
        if clock == "simulated":
            self.now, self.sleep = lambda: self.time, self.wait

    def wait(self, seconds):
        self.time += seconds

    def read(self):
        self.reads += 1
        fault = self.fault if self.reads > self.at else ""
        if fault == "exception":
            raise ConnectionError("no status packet")
        if fault == "ctrl_c":
            raise KeyboardInterrupt
        self.wait(0.1 * (fault == "late"))
        error = {"pushed": 0.5, "limit": 3.0, "nan": np.nan, "zero": 0.13}.get(fault, 0.0)
        return {"position": self.pose + [0, error, 0]}

    def send(self, targets):
        if self.fault == "failed_send" and self.reads == self.at + 1 and len(self.sent) == self.at - 2:
            self.sent.append([self.reads, self.pose.tolist()])
            raise OSError("the bus is busy")
        self.sent.append([self.reads, targets.tolist()])
        self.pose = targets * [1, {"reversed": -1, "dead": 0}.get(self.fault, 1), 1]
        return targets

    def stop(self):
        with open(self.diary, "w") as file:
            json.dump(self.sent, file)
"""


@pytest.fixture(scope="module")
def motion(tmp_path_factory, leg_files):
    folder = tmp_path_factory.mktemp("motion")
    succeed("excite", "--robot", leg_files.robot, "--output", folder, "--duration", 8, "--rounds", 3, "--floor", 0.4)
    (folder / "driver.py").write_text(DRIVER)
    return folder


def arguments(motion, folder, *options):
    return (
        "record",
        motion,
        f"diary={folder / 'diary.json'}",
        *options,
        "--driver",
        motion / "driver.py",
        "--output",
        folder / "log.csv",
    )


def test_three_commands_take_a_model_to_an_accepted_fit_that_names_its_motion(motion, leg_files, tmp_path):
    done = succeed("record", motion, "--driver", "sim", "--output", tmp_path / "log.csv", "--yes")
    assert f"--robot {leg_files.robot}" in done.stdout
    succeed("fit", tmp_path / "work", "--robot", leg_files.robot, "--train", tmp_path / "log.csv", "--copy")
    summary = summary_of(tmp_path / "work")
    assert summary["parameters"]["delay"]["all"]["value"] == pytest.approx(0.01, abs=0.002)
    (log,) = as_json("audit", tmp_path / "work" / summary["asset"])["phases"][0]["recordings"].values()
    assert [chunk["role"] for chunk in log["chunks"]] == ["train", "validation"] and log["chunks"][1]["samples"] == 200
    assert log["motion"]["sha256"] == json.loads((motion / "chunks.json").read_text())["sha256"]


STOPS = {
    "pushed": "tracking_error",
    "limit": "limit",
    "late": "late_read",
    "nan": "failed_read",
    "exception": "failed_read",
    "failed_send": "error",
    "ctrl_c": "interrupted",
}


@pytest.mark.parametrize("fault", STOPS)
def test_the_robot_holds_within_three_periods_is_stopped_and_its_log_is_kept(motion, tmp_path, fault):
    done = sysid(*arguments(motion, tmp_path, f"fault={fault}", "at=500"), "--yes")
    assert done.returncode == (130 if fault == "ctrl_c" else 3) and f"[{STOPS[fault]}]" in done.stdout
    reads, targets = zip(*json.loads((tmp_path / "diary.json").read_text()))
    assert 500 < reads[-1] <= 503
    # It stays at its last target, or where it was pushed to.
    assert np.subtract(targets[-1], targets[-2]) == pytest.approx([0, {"pushed": 0.5, "limit": 3}.get(fault, 0), 0])
    recording = load_recording(tmp_path / "log.csv", Mapping(), None)[0]
    assert len(recording.position.time) >= 498 and recording.joints == tuple(LEG_JOINTS)


@pytest.mark.parametrize(
    ("fault", "code"), [("reversed", "reversed_joint"), ("dead", "joint_not_moving"), ("zero", "wrong_zero")]
)
def test_the_first_pass_catches_a_joint_that_is_wrong(motion, tmp_path, fault, code):
    folder = shutil.copytree(motion, tmp_path / "motion")
    plan = json.loads((folder / "chunks.json").read_text())
    plan["most_tracking_error"] = [0.25] * 3  # so that this rule is not the one that stops it
    (folder / "chunks.json").write_text(json.dumps(plan))
    done = sysid(*arguments(folder, tmp_path, f"fault={fault}"), "--yes")
    assert done.returncode == 3 and f"[{code}]: elbow" in done.stdout and "playing the motion" not in done.stderr


def test_a_joint_that_is_reversed_in_both_directions_is_caught_by_its_sag(leg_files, tmp_path):
    (robot := tmp_path / "arm.xml").write_text(plain.legs_xml(1).replace('pos=".01 .02 -.1"', 'pos=".1 .02 -.02"'))
    succeed("excite", "--robot", robot, "--output", tmp_path / "m", "--duration", 4, "--rounds", 1, "--centre", 0)
    model = tmp_path / "m/designed_for.xml"
    succeed("record", tmp_path / "m", "--driver", "sim", "--output", tmp_path / "right.csv", "--yes")
    model.write_text(model.read_text().replace('axis="0.0 1.0 0.0"', 'axis="0 -1 0"', 1))
    done = sysid("record", tmp_path / "m", "--driver", "sim", "--output", tmp_path / "wrong.csv", "--yes")
    assert done.returncode == 3 and "[reversed_joint]: elbow sags" in done.stdout


def test_a_joint_with_much_friction_for_its_gain_is_not_taken_for_dead(tmp_path):
    (robot := tmp_path / "arm.xml").write_text(plain.legs_xml(1, friction=2.0))
    succeed("excite", "--robot", robot, "--output", tmp_path / "m", "--duration", 4, "--rounds", 1)
    succeed("record", tmp_path / "m", "--driver", "sim", "--output", tmp_path / "log.csv", "--yes")
    recording = load_recording(tmp_path / "log.csv", Mapping(), None)[0]
    assert np.ptp(recording.position.values, axis=0).min() > 0.1


def test_nothing_moves_unless_it_is_confirmed_and_the_motion_is_the_one_that_was_checked(motion, tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: "no")
    assert "not confirmed" in refused(*arguments(motion, tmp_path))
    assert "port is not given" in refused(
        "record", motion, "--driver", "lerobot", "--output", tmp_path / "log.csv", "--yes"
    )
    edited = shutil.copytree(motion, tmp_path / "edited")
    (edited / "commands.csv").write_text((motion / "commands.csv").read_text().replace("0.1", "0.9"))
    assert "not the motion that was checked" in refused(*arguments(edited, tmp_path), "--yes")
    (tmp_path / "log.csv").write_text("mine")
    assert "replaces none" in refused(*arguments(motion, tmp_path), "--yes")
    assert not (tmp_path / "diary.json").exists() and (tmp_path / "log.csv").read_text() == "mine"


def test_a_way_through_the_table_is_not_taken(motion, tmp_path):
    folder = shutil.copytree(motion, tmp_path / "motion")
    plan = json.loads((folder / "chunks.json").read_text())
    plan["floor"], plan["limits"]["centre"] = 0.74, [0.0, 1.7, 0.0]
    (folder / "chunks.json").write_text(json.dumps(plan))
    done = sysid(*arguments(folder, tmp_path, "pose=0,-1.7,0"), "--yes")
    assert done.returncode == 3 and "[no_way]" in done.stdout and not (tmp_path / "log.csv").exists()
    assert json.loads((tmp_path / "diary.json").read_text()) == []


def test_ctrl_c_stops_a_player_in_another_python(motion, tmp_path):
    command = [BIN / "sysid", *arguments(motion, tmp_path, "clock=real"), "--yes", "--python", sys.executable]
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        while process.poll() is None and not ((log := tmp_path / "log.csv").exists() and log.stat().st_size > 1500):
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert "[interrupted]" in process.communicate()[0] and process.returncode == 130
    assert json.loads((tmp_path / "diary.json").read_text())


@pytest.mark.lerobot
def test_an_so101_goes_from_its_model_to_a_fit_through_lerobots_own_driver(datasets, tmp_path):
    from tests.servo_bus import TORQUE, ServoBus

    if not (python := REPOSITORY / ".venv/lerobot/bin/python").exists():
        pytest.skip("LeRobot's environment is missing: `make test-lerobot` makes it")
    robot, truth = datasets / "so101/so101_new_calib.xml", {"friction": 0.12, "armature": 0.035, "stiffness": 14.0}
    spec = mujoco.MjSpec.from_file(str(robot))
    for each in [*spec.geoms, *spec.meshes]:
        spec.delete(each)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=0)
    for name, place in (("gripper", spec.site("gripperframe").pos), ("wrist", [0, 0, 0]), ("lower_arm", [0, 0, 0])):
        spec.body(name).add_geom(size=[0.02, 0, 0], pos=place, conaffinity=0, mass=0)
    model = spec.compile()
    model.opt.timestep, model.opt.integrator = 0.0005, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    model.dof_frictionloss[:], model.dof_armature[:] = truth["friction"], truth["armature"]
    model.actuator_gainprm[:, 0], model.actuator_biasprm[:, 1:3] = truth["stiffness"], (-truth["stiffness"], -0.4)
    mujoco.mj_setConst(model, mujoco.MjData(model))
    succeed("excite", "--robot", robot, "--floor", 0, "--output", tmp_path / "motion")
    bus = ServoBus(model, np.array([0.0, -1.0, 1.0, 0.6, 0.0, 0.2]))
    bus.write_calibration(tmp_path / "my_arm.json")
    options = ("--driver", "lerobot", "--port", bus.port, "--python", python, "--output", tmp_path / "log.csv", "--yes")
    done = sysid_process("record", tmp_path / "motion", f"calibration_dir={tmp_path}", *options)
    bus.close()
    assert done.returncode == 0, done.stdout + done.stderr
    assert bus.contacts == 0 and all(memory[TORQUE] for memory in bus.memory)
    succeed("fit", tmp_path / "work", "--robot", robot, "--train", tmp_path / "log.csv")
    parameters = summary_of(tmp_path / "work")["parameters"]
    outside = {
        f"{family}.{key}": entry
        for family, true in truth.items()
        for key, entry in parameters[family].items()
        if not entry["low"] <= true <= entry["high"]
    }
    assert not outside


CHANGES = {
    "nothing": (None, None),
    "friction.elbow": (('name="elbow" axis="0 1 0" range="-2 2" frictionloss="0.25"', "0.25", "0.35"), 0.35),
    "gain.shoulder": (('joint="shoulder" kp="20.0" kv="1.0"', 'kp="20.0" kv="1.0"', 'kp="16" kv="0.8"'), 0.8),
    "payload.wrist_link.mass": (('mass="0.4"', "0.4", "0.6"), 0.2),
}


@pytest.mark.parametrize("name", CHANGES)
def test_drift_names_the_one_change_and_writes_nothing(fitted_leg, tmp_path, name):
    (edit, after), xml = CHANGES[name], plain.legs_xml(1, friction=0.25, viscous=0.15)
    xml = xml.replace(edit[0], edit[0].replace(*edit[1:])) if edit else xml
    log = plain.noisy(plain.record(xml, *plain.multisine(8, np.zeros(3), 5)), 5, levels={"position": 1e-4})
    file = plain.write_csv(tmp_path / "new.csv", log, LEG_JOINTS)
    kept = {
        each: each.read_bytes() for part in ("conf", "runs", "history") for each in (fitted_leg / part).rglob("*.*")
    }
    done = sysid("drift", "-C", fitted_leg, file, "--json")
    result = json.loads(done.stdout)
    assert [f"{each['family']}.{each['key']}" for each in result["changes"]] == [name] * bool(edit)
    assert done.returncode == 3 * bool(edit) and all(each.read_bytes() == content for each, content in kept.items())
    for change in result["changes"]:
        assert change["after"] == pytest.approx(after, rel=0.1) and change["low"] < change["after"] < change["high"]
        assert result["after"]["position_rmse"] < result["before"]["position_rmse"] / 2
