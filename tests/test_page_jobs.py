"""Each kind of job goes from an empty folder to a download by the page alone. Every log here is simulated."""

import json
import re
import runpy
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.browser import serving
from benchmarks.simulated_arms import random_arm, socket_places
from sysid_pipeline import audit
from tests.pages import config_of, follow_the_buttons, opened
from tests.support import summary_of

pytestmark = pytest.mark.page
TRUE_FRICTION = {"shoulder": 0.4, "elbow": 0.2}  # of the arm in `setups`


@pytest.fixture
def empty(tmp_path):
    with serving(tmp_path / "work") as served, opened(served.address, webgl=False) as tab:
        yield tab


def friction_in(root):
    return {joint: entry["value"] for joint, entry in summary_of(root)["parameters"]["friction"].items()}


def test_a_torque_arm_becomes_a_torque_function(empty, awkward_logs, tmp_path):
    empty.choose_robot(awkward_logs / "setups/arm_motors.xml")
    empty.sees("2 joints")
    empty.pick_logs(awkward_logs / "setups/no_commands.csv")
    follow_the_buttons(empty)
    empty.sees("Held-out torque error")
    model = runpy.run_path(empty.download("Torque model", tmp_path / "arm_model.py"))
    assert empty.page.locator(".card h3").first.inner_text() == "For the real robot's controller"
    dry = 2 * model["friction"](np.ones(2)) - model["friction"](np.full(2, 2.0))  # without the viscous part
    assert dict(zip(model["JOINTS"], dry)) == pytest.approx(TRUE_FRICTION, rel=0.1)
    empty.go("parameters")
    empty.sees("fitted by torque")


def lerobot_with_a_gripper(table, folder):
    """The log of the arm in `setups` as LeRobot saves one: in degrees, and with a gripper that the model lacks."""
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    gripper = 50 + 40 * np.sin(rows[:, :1])
    state = np.hstack([np.degrees(rows[:, 1:3]), np.roll(gripper, 3, axis=0)])
    action = np.hstack([np.degrees(rows[:, 3:5]), gripper])
    names = {"names": ["shoulder.pos", "elbow.pos", "gripper.pos"]}
    (folder / "meta").mkdir(parents=True)
    (folder / "data/chunk-000").mkdir(parents=True)
    info = {"codebase_version": "v3.0", "fps": 50, "features": {"action": names, "observation.state": names}}
    (folder / "meta/info.json").write_text(json.dumps(info))
    columns = {"timestamp": rows[:, 0], "episode_index": [0] * len(rows)}
    columns |= {"observation.state": list(state), "action": list(action)}
    pq.write_table(pa.table(columns), folder / "data/chunk-000/file-000.parquet")
    return folder


def test_a_lerobot_log_with_a_gripper_too_many_becomes_a_trainers_archive(empty, awkward_logs, tmp_path):
    dataset = lerobot_with_a_gripper(awkward_logs / "setups/plain.csv", tmp_path / "pick cube")
    empty.choose_robot(awkward_logs / "setups/arm.xml")
    empty.sees("2 joints")
    empty.go("data")
    empty.press("Add logs")
    empty.enter("Folder to open", str(dataset))
    empty.press("Add 1 log")
    follow_the_buttons(empty)
    archive = empty.download("mjlab", tmp_path / "mjlab.zip")
    assert friction_in(tmp_path / "work") == pytest.approx(TRUE_FRICTION, rel=0.05)
    assert audit(archive)["verified"] and "actuators.py" in zipfile.ZipFile(archive).namelist()


def test_touches_become_a_calibrated_urdf(empty, tmp_path):
    arm = random_arm(6, tmp_path / "arm.xml")
    places = socket_places(arm, 0.1)
    (tmp_path / "poses").mkdir()
    arm.write_touches(tmp_path / "poses/front", places, 25)
    arm.write_touches(tmp_path / "poses/left", places[:, [1, 0, 2]], 15)
    empty.choose_robot(tmp_path / "arm.xml")
    empty.field("What to fit").select_option(index=1)
    empty.choose("Link of the tool", "tool")
    empty.enter("Distance between the sockets", "100")
    empty.pick_logs(tmp_path / "poses/front")
    empty.sees("socket_1.csv")
    empty.press("Add logs")
    empty.enter("Folder to open", str(tmp_path / "poses/left"))
    empty.field("This whole folder, as one log").check()
    empty.press("validation")
    empty.press("Add 1 log")
    empty.sees("poses/left")
    empty.go("parameters")
    empty.field("Plan").select_option(index=1)
    empty.until(lambda: config_of(tmp_path / "work").phases["calibrate"].parameters["placement"].components)
    empty.press("Undo")
    empty.check_and_solve()
    empty.go("results")
    empty.sees("Trust the geometry")
    exported = audit(empty.download("URDF", tmp_path / "robot.urdf"))
    assert exported["verified"] and config_of(tmp_path / "work").calibration.spacing == 0.1
    before, after = (exported["held_out"][when]["pose_rmse"] for when in ("before", "after"))
    assert after < before / 5 and not empty.count("Torque model")
    for name in empty.page.get_by_role("group", name="Details").get_by_role("button").all():
        name.click()
        empty.settles()
        assert not empty.page.get_by_role("alert").count(), name.inner_text()


def test_a_cartesian_controller_is_stated_on_the_page(empty, awkward_logs, tmp_path):
    empty.choose_robot(awkward_logs / "machines/panda.xml")
    empty.sees("7 joints")
    empty.pick_logs(awkward_logs / "machines/cartesian.csv")
    empty.sees("Every sample is drawn")
    empty.go("parameters")
    empty.choose("Controller", "Cartesian impedance")
    empty.choose("Controller's link", "link7")
    empty.enter("Controller's stiffness", "400, 400, 400, 30, 30, 30")
    empty.go("check")
    empty.press("Run the check")
    empty.sees(re.compile("The check passed"))
    empty.sees("Cartesian")
    law = config_of(tmp_path / "work").robot.controller.cartesian
    assert (law.link, law.stiffness, law.damping) == ("link7", (400, 400, 400, 30, 30, 30), None)
