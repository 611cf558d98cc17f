"""`sysid record` through LeRobot's own code, on a simulated servo bus."""

from contextlib import closing

import mujoco
import numpy as np
import pytest

from sysid_pipeline.support.storage import read_json
from tests.servo_bus import LEAST, MOST, STEP, TORQUE, ServoBus
from tests.support import REPOSITORY, succeed, summary_of, sysid_process

pytestmark = pytest.mark.lerobot
LEROBOT = REPOSITORY / ".venv/lerobot"
TRUTH = {"friction": 0.12, "armature": 0.035, "stiffness": 14.0}
RAISED = np.array([0.0, -1.0, 1.0, 0.6, 0.0, 0.2])
# Release 0.4.3 imports its training libraries with its motors. An arm uses none of them.
WITHOUT_TRAINING = """
import sys
from unittest.mock import MagicMock
for name in ("accelerate", "datasets", "datasets.utils", "datasets.utils.logging", "lerobot.processor"):
    sys.modules[name] = MagicMock()
"""


@pytest.fixture(scope="module")
def robot(datasets):
    if not (LEROBOT / "bin/python").exists():
        pytest.skip("LeRobot's environment is missing: `make test-lerobot` makes it")
    return datasets / "so101/so101_new_calib.xml"


@pytest.fixture(scope="module")
def short_motion(robot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("short")
    succeed("excite", "--robot", robot, "--floor", 0, "--output", folder, "--duration", 4, "--rounds", 1)
    return folder


@pytest.fixture
def model(robot):
    spec = mujoco.MjSpec.from_file(str(robot))
    for each in [*spec.geoms, *spec.meshes]:
        spec.delete(each)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=0)
    for name, place in (("gripper", spec.site("gripperframe").pos), ("wrist", [0, 0, 0]), ("lower_arm", [0, 0, 0])):
        spec.body(name).add_geom(size=[0.02, 0, 0], pos=place, conaffinity=0, mass=0)
    model = spec.compile()
    model.opt.timestep, model.opt.integrator = 0.0005, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    model.dof_frictionloss[:], model.dof_armature[:] = TRUTH["friction"], TRUTH["armature"]
    model.actuator_gainprm[:, 0], model.actuator_biasprm[:, 1:3] = TRUTH["stiffness"], (-TRUTH["stiffness"], -0.4)
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model


def record(motion, bus, folder, release=None):
    bus.write_calibration(folder / "my_arm.json")
    options = ("--driver", "lerobot", "--port", bus.port, "--output", folder / "log.csv", "--yes")
    python = folder / "python"
    path = f"{LEROBOT / release}:{folder / 'site'}" if release else ""
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{path}" exec "{LEROBOT}/bin/python" "$@"\n')
    python.chmod(0o755)
    (folder / "site").mkdir()
    (folder / "site/sitecustomize.py").write_text(WITHOUT_TRAINING)
    with closing(bus):
        return sysid_process("record", motion, f"calibration_dir={folder}", *options, "--python", python)


def test_an_so101_goes_from_its_model_to_a_fit_although_a_packet_is_lost(robot, model, tmp_path):
    succeed("excite", "--robot", robot, "--floor", 0, "--output", tmp_path / "motion")
    bus = ServoBus(model, RAISED, lost_read=1200)
    done = record(tmp_path / "motion", bus, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    log = np.loadtxt(tmp_path / "log.csv", delimiter=",", skiprows=1)
    stops_at = read_json(tmp_path / "motion/chunks.json")["most_tracking_error"]
    assert (1.25 * np.abs(log[1:, 1:7] - log[:-1, 7:13]).max(axis=0) < stops_at).all()  # no hiccup would stop it
    assert bus.contacts == 0 and all(memory[TORQUE] for memory in bus.memory)
    succeed("fit", tmp_path / "work", "--robot", robot, "--train", tmp_path / "log.csv")
    parameters = summary_of(tmp_path / "work")["parameters"]
    outside = {
        f"{family}.{key}": entry
        for family, true in TRUTH.items()
        for key, entry in parameters[family].items()
        if not entry["low"] <= true <= entry["high"]
    }
    assert not outside


def test_connecting_never_cuts_the_torque_of_a_raised_arm(short_motion, model, tmp_path):
    bus = ServoBus(model, RAISED, holding=True)
    done = record(short_motion, bus, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert bus.torque_cuts == 0 and [memory[21:24] for memory in bus.memory] == [bytes([16, 32, 0])] * 6  # P, D and I


@pytest.mark.parametrize("release", [None, "0.4.3"])
def test_every_servo_moves_as_far_as_the_log_says_and_never_jumps(short_motion, model, tmp_path, release):
    bus = ServoBus(model, RAISED)
    bus.put(5, MOST, bus.get(5, LEAST) + 1000)  # a gripper that opens less far than the model's
    done = record(short_motion, bus, tmp_path, release)
    assert done.returncode == 0, done.stdout + done.stderr
    logged = np.loadtxt(tmp_path / "log.csv", delimiter=",", skiprows=1)[:, 7:13]
    assert np.ptp(bus.goals, axis=0) == pytest.approx(np.ptp(logged, axis=0), abs=3 * STEP)
    assert np.abs(np.diff([RAISED, *bus.goals], axis=0)).max() < 0.05


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("other_zeros", "its zero is not LeRobot's"), ("part_swept", "from stop to stop"), ("narrow", "takes gripper")],
)
def test_an_arm_that_is_not_the_models_is_refused_before_it_moves(short_motion, robot, model, tmp_path, fault, cause):
    bus, motion = ServoBus(model, RAISED), short_motion
    if fault == "other_zeros":  # as so101_old_calib.xml has for this joint
        text = robot.read_text().replace("-1.7453292519943224 1.7453292519943366", "-3.316 0.175")
        (tmp_path / "old.xml").write_text(text)
        motion = tmp_path / "motion"
        succeed("excite", "--robot", tmp_path / "old.xml", "--output", motion, "--duration", 4, "--rounds", 1)
    else:
        servo = 2 if fault == "part_swept" else 5
        bus.put(servo, MOST, bus.get(servo, MOST) - 700)
    done = record(motion, bus, tmp_path)
    assert done.returncode == 2 and cause in done.stderr, done.stdout + done.stderr
    assert not bus.goals and not (tmp_path / "log.csv").exists()
