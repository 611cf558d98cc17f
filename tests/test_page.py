"""The guided page, in real Chromium."""

import json
import re
import shutil
import zipfile

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.browser import serving
from sysid_pipeline import Workspace, audit
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.telemetry.mapping import load_mapping
from tests.pages import config_of, follow_the_buttons, opened
from tests.support import LEG_JOINTS, codes, edit, leg_log, stages_run, succeed, summary_of

pytestmark = pytest.mark.page
STAGE = """#usda 1.0
(metersPerUnit = 1)
def Xform "{name}" (
    apiSchemas = ["PhysicsArticulationRootAPI"]
    variants = {{string size = "light"}}
    variantSets = "size"
) {{
    def Xform "link" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {{
        float3 physics:diagonalInertia = (1, 1, 1)
    }}
    def PhysicsRevoluteJoint "{name}_joint" {{
        rel physics:body1 = </{name}/link>
    }}
    variantSet "size" = {{
        "light" {{
            over "link" {{
                float physics:mass = 2
            }}
        }}
        "heavy" {{
            over "link" {{
                float physics:mass = 7
            }}
        }}
    }}
}}
"""


def test_an_empty_folder_becomes_an_asset(tmp_path, leg_files):
    (files := tmp_path / "<img src=x> files").mkdir()
    (broken := files / "<b>broken.xml").write_text("<mujoco><worldbody>")
    robot, log = (files / shutil.copy(each, files) for each in (leg_files.robot, leg_files.log))
    with serving(root := tmp_path / "work") as served, opened(served.address) as tab:
        tab.go("solve")
        tab.sees("Choose a robot.")
        tab.go("robot")
        tab.choose_robot(broken)
        tab.page.locator("dialog [role=alert]").wait_for()
        tab.field(robot.name).check()
        tab.press("Use this robot")
        tab.enter("Mount yaw", "90")
        tab.page.wait_for_timeout(500)
        tab.page.reload()
        tab.sees("3 joints")
        tab.pick_logs(log)
        tab.sees("Every sample is drawn")
        assert config_of(root).robot.base_rpy == pytest.approx((0, 0, np.pi / 2))
        tab.check_and_solve()
        tab.go("results")
        tab.sees("Trust the motion")
        assert audit(tab.download("USD", tmp_path / "robot.usda"))["phases"][0]["name"] == "joints"
        tab.press("Audit")
        tab.sees("Phase joints")
        assert tab.page.locator("img, b > b").count() == 0
    assert stages_run(succeed("run", "-C", root, dvc=True)) == []


def test_the_demo_starts_with_one_click(tmp_path):
    with serving(tmp_path) as served, opened(served.address, webgl=False) as tab:
        tab.press("Try the demo")
        tab.sees("7 joints")
        tab.check_and_solve()
        tab.go("data")
        tab.press("Alignment")
        tab.sees(f"drawn {1000 * summary_of(tmp_path)['alignment']['demo']:.0f} ms later")


def test_a_stage_with_two_robots_offers_its_prims_and_variants(tmp_path):
    (file := tmp_path / "two.usda").write_text(STAGE.format(name="left") + STAGE.format(name="right").split("\n", 2)[2])
    with serving(tmp_path / "work") as served, opened(served.address) as tab:
        tab.choose_robot(file)
        tab.sees("holds several robots")
        tab.choose("Prim", "/right")
        tab.sees("right_joint")
        tab.choose("Variant /right:size", "heavy")
        tab.sees("7 kg")


def test_dragging_zooms_and_edits_chunks(tab, leg):
    def recording():
        return config_of(leg).recordings["log"]

    tab.go("data")
    tab.sees("Every sample is drawn")
    ((_, last),) = set(tab.ranges())
    tab.drag(".u-over", 0.5, 0.6)
    tab.until(lambda: set(tab.ranges()) != {(0, last)})
    assert tab.ranges() == [pytest.approx((0.5 * last, 0.6 * last), abs=0.05)] * 3
    assert tab.page.locator(".playhead:visible").count() == 3
    tab.page.locator(".plot [tabindex]").first.press("0")
    tab.press("Exclude")
    tab.drag(".u-over", 0.1, 0.2)
    tab.until(lambda: recording().exclude)
    assert recording().exclude[0] == pytest.approx((0.1 * last, 0.2 * last), abs=0.05) and not recording().chunks
    tab.press("Test")
    tab.drag(".u-over", 0.4, 0.5)
    tab.enter("Weight of train_2", "2")
    tab.enter("Tag of test", "<chirp>")
    tab.until(lambda: recording().chunks[1].excitation == "<chirp>")
    tab.drag(".timeline", 0.497, 0.6)
    tab.until(lambda: recording().chunks[1].end > 0.55 * last)
    _, test, after, _ = recording().chunks
    assert (test.role, test.end, after.start, after.weight) == (
        "test",
        pytest.approx(0.6 * last, abs=0.05),
        test.end,
        2,
    )
    tab.enter("End of test", "7")
    tab.sees("would overlap")
    assert tab.field("End of test").input_value() == "7" and recording().chunks[1] == test
    tab.field("End of test").press("Escape")
    tab.check_and_solve()
    assert summary_of(leg)["test"]
    tab.sees(f"Training cost {open_run(leg).solution('fit')['cost']:.4g}")


def test_a_wrong_mapping_is_found_by_the_check_and_mended_by_its_button(tab, leg):
    def scale():
        return load_mapping(leg / config_of(leg).recordings["log"].mapping).position_command.scale

    def command_at_cursor():
        return float(tab.page.locator(".plot", has_text="elbow").locator("output").first.inner_text() or "nan")

    tab.go("data")
    tab.press("Mapping")
    tab.press("elbow")
    tab.field("Time").fill("3")
    tab.until(lambda: abs(command_at_cursor()) > 0)
    logged = command_at_cursor()
    tab.enter("Columns of position", "no_such_column")
    tab.sees("unknown field 'no_such_column'")
    assert tab.field("Columns of position").input_value() == "no_such_column"
    tab.press("Discard")
    tab.field("Reverse the position command of elbow").check()
    tab.until(lambda: command_at_cursor() == -logged)
    assert scale() == {"elbow": -1}
    tab.go("check")
    tab.sees("The check is stale")
    tab.go("solve")
    tab.sees("has not passed since the last change")
    tab.go("check")
    tab.press("Check again")
    tab.sees("elbow moves opposite to its command")
    tab.page.get_by_role("button", name="Set position_command").click()
    tab.sees("The check passed")  # the mapping is again that of the finished run, so its check holds
    assert scale() == 1
    tab.sees("What the data can determine")


def test_parameters_are_validated_at_the_field_and_follow_edits_made_by_hand(tab, leg):
    def friction():
        return config_of(leg).phases["fit"].parameters["friction"]

    tab.go("parameters")
    tab.field("Lower bound of every friction").fill("2")
    tab.enter("Upper bound of every friction", "1")
    tab.sees("Give the lower bound first")
    assert tab.field("Upper bound of every friction").input_value() == "1" and friction().bounds is None
    tab.enter("Lower bound of every friction", "0")
    tab.until(lambda: tab.field("Upper bound of the friction of wrist").input_value() == "1")
    tab.enter("Start of the friction of wrist", "1,5")
    tab.sees("is not a number")
    tab.enter("Start of the friction of wrist", "1.5")
    tab.sees("is outside its bounds [0, 1]")
    tab.go("check")
    tab.sees("A field is not saved")
    assert tab.page.url.endswith("#parameters")
    tab.field("Start of the friction of wrist").press("Escape")
    tab.enter("Start of the friction of shoulder", "0.5")
    for joint in LEG_JOINTS[:2]:
        tab.enter(f"Tie group of the friction of {joint}", "upper")
    tab.field("Fit the friction of wrist").uncheck()
    tab.until(lambda: friction().joints == ("shoulder", "elbow"))
    assert (friction().tie, friction().bounds) == ({"upper": ("shoulder", "elbow")}, (0, 1))
    assert friction().initial == {"shoulder": 0.5}

    tab.field("Most iterations").fill("9")
    edit(leg / "conf/phase/fit.yaml", "optimizer: auto", "optimizer: adam, max_iterations: 4")
    tab.until(lambda: tab.field("Optimizer").locator("option:checked").inner_text() == "adam")
    tab.field("Most iterations").press("Enter")
    tab.sees("changed on disk to 4")
    assert config_of(leg).phases["fit"].solver.max_iterations == 4
    tab.field("Most iterations").press("Enter")
    tab.until(lambda: config_of(leg).phases["fit"].solver.max_iterations == 9)

    tab.enter("Name of a new phase", "late")
    tab.sees("2. late")
    tab.choose("Family to add", "delay")
    tab.press("Add the family")
    tab.press("Remove friction")
    tab.until(lambda: list(config_of(leg).phases["late"].parameters) == ["delay"])
    tab.choose("Plan", "Automatic")
    tab.sees("1. joints")
    for label in ("friction of elbow", "friction of wrist", "viscous of elbow", "viscous of wrist"):
        tab.field(f"Fit the {label}").click()
    tab.until(lambda: config_of(leg).phases["joints"].parameters["viscous"].joints == ("shoulder",))
    assert config_of(leg).phases["joints"].parameters["friction"].joints == ("shoulder",)
    tab.press("Undo")
    tab.until(lambda: tab.field("Fit the viscous of wrist").is_checked())


def test_a_run_outlasts_its_tab_and_can_be_cancelled_and_resumed(leg):
    solver = {"optimizer": "cma_es", "max_iterations": 1200, "patience": 100_000, "tolerance": 0}
    Workspace(leg).edit({"phases.fit.solver": solver, "phases.fit.parameters.mass": {}, "simulation.engine": "mujoco"})
    with serving(leg) as served:
        with opened(served.address) as tab:
            tab.go("check")
            tab.press("Check again")
            tab.sees("The check passed")
            tab.go("solve")
            tab.press("Solve")
            tab.sees("Best rollout so far")
        with opened(served.address) as tab:
            tab.sees(" left")
            assert tab.field("ingest: cached").count() == tab.field("solve: running").count() == 1
            edit(leg / "conf/config.yaml", "defaults:", "defaults: [")
            tab.sees("The config on disk is not valid")
            tab.press("Cancel")
            edit(leg / "conf/config.yaml", "defaults: [", "defaults:")
            tab.sees("Cancelled")
            tab.page.reload()
            tab.press("Resume")
            tab.sees("resuming from the checkpoint")


def test_the_next_step_is_applied_and_its_run_compared_and_undone(tmp_path, leg_files):
    plain.write_csv(log := tmp_path / "log.csv", leg_log(delay=0.02, friction=0.3), LEG_JOINTS)
    succeed(
        "fit", root := tmp_path / "work", "--robot", leg_files.robot, "--train", log, "--identify", "friction", dvc=True
    )
    first = summary_of(root)
    with serving(root) as served, opened(served.address) as tab:
        tab.page.get_by_role("button", name=" mrad at ").first.click()
        tab.press("Apply and solve")
        tab.sees("The run is finished")
        assert summary_of(root)["held_out"]["after"]["position_rmse"] < first["held_out"]["after"]["position_rmse"] / 2
        tab.go("results")
        tab.press("History")
        for number in (1, 2):
            tab.field(f"Compare run {number}").check()
        tab.sees("Settings that differ")
        assert tab.page.get_by_text("not set").count() <= 3
        tab.press("Restore run 1")
        tab.until(lambda: summary_of(root) == first and config_of(root).campaign == ("fit",))
        tab.until(lambda: tab.page.get_by_text("1 of 1 phases accepted").count())
        tab.press("Sweep")
        tab.enter("Settings to sweep", "align=none,0.02")
        tab.press("Adopt job 1")
        tab.sees("has changed since this result")
    assert config_of(root).align == 0.02 and Workspace(root).history()[1]["accepted"]


def test_a_rejected_fit_shows_its_own_error_and_the_gate(leg):
    Workspace(leg).edit({"phases.fit.gate.improve_percent.position": 99.999})
    summary = Workspace(leg).run()
    assert "at_bound" not in codes(summary["findings"]) and "Widen" not in summary["next"]
    with serving(leg) as served, opened(served.address) as tab:
        tab.sees("Do not trust this fit")
        shown = float(tab.page.locator(".tile strong").inner_text().split()[0])
        assert shown == pytest.approx(1000 * summary["phases"][0]["after"]["position_rmse"], rel=0.01)
        tab.press("Export")
        tab.sees("There is nothing to export")
        tab.press("Audit")
        tab.sees("This run gave no model that can be trusted")
        assert not tab.page.locator(".card .tag.good").count()
        assert tab.page.locator("nav .faulty").all_inner_texts() == ["!\nSolve", "!\nResults"]
        tab.go("solve")
        tab.sees("The fit was refused")


def test_a_log_with_no_clock_is_mapped_in_the_dialog(tab, leg):
    log = leg_log()
    np.savez(leg / "bare.npz", position=log["position"], position_command=log["position_command"])
    tab.pick_logs(leg / "bare.npz")
    tab.press("Correct the mapping")
    tab.field("Sample rate in Hz").fill("5")
    tab.field("Sample rate in Hz").press("Escape")
    tab.enter("Sample rate in Hz", "100")
    tab.field("Joint of column 1").wait_for()
    tab.press("Add 1 log")
    tab.sees("bare.npz: 7.99 s at 100 Hz")


def test_a_log_with_meaningless_names_gets_its_questions_beside_plots(tab, leg):
    log = leg_log()
    np.savez(leg / "vague.npz", a=log["position_command"], b=log["position"])
    tab.pick_logs(leg / "vague.npz")
    tab.page.get_by_role("img", name="b as position, and a as position_command").first.wait_for()
    tab.page.get_by_role("spinbutton").fill("100")
    tab.press("Add with these answers")
    tab.sees("vague.npz: 7.99 s at 100 Hz")
    assert load_mapping(config_of(leg).recordings["vague"].mapping).position.field == "b"


def test_joints_with_other_names_are_matched_and_scaled_in_the_dialog(tab, leg):
    plain.write_csv(leg / "other.csv", leg_log(), ["j1", "j2", "j3"])
    tab.go("data")
    tab.press("Add logs")
    tab.enter("Folder to open", f"'{leg / 'other.csv'}'")
    tab.press("Add 1 log")
    tab.press("Correct the mapping")
    assert "--mapping" not in tab.page.locator("dialog").inner_text()
    for label, text in (("Scale of elbow", "-1"), ("Scale of position", "2")):
        tab.enter(label, text)
        tab.page.wait_for_timeout(300)
        tab.until(lambda: not tab.page.get_by_text("Reading…").count())
    tab.press("Add 1 log")
    tab.until(lambda: "other" in config_of(leg).recordings)
    mapping = load_mapping(config_of(leg).recordings["other"].mapping)
    assert mapping.position.scale == {"shoulder": 2, "elbow": -2, "wrist": 2}


def test_a_user_with_no_log_gets_a_motion(tmp_path, leg_files):
    with serving(tmp_path / "work") as served, opened(served.address) as tab:
        tab.choose_robot(leg_files.robot)
        tab.sees("3 joints")
        tab.go("data")
        tab.press("I have no log yet")
        tab.enter("Height of the floor", "-2")
        tab.press("Design a motion")
        tab.sees("NOT certified")
        with tab.page.expect_download() as made:
            tab.press("Download the motion")
        with zipfile.ZipFile(made.value.path()) as archive:
            assert json.loads(archive.read("chunks.json"))["floor"] == -2
        tab.enter("Height of the floor", "0.5")
        tab.sees("was for another height")
        assert not tab.page.get_by_role("button", name="Download the motion").count()


def test_a_result_is_compared_with_a_new_log(tab, leg):
    plain.write_csv(leg / "later.csv", leg_log(friction=0.6), LEG_JOINTS)
    tab.press("New log")
    tab.field("later.csv").check()
    tab.press("Compare with the fit")
    tab.sees("The robot has changed since the fit")
    tab.sees("friction elbow")


def test_a_folder_that_is_being_left_offers_none_of_its_files(tab, tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        plain.write_csv(tmp_path / name / "run.csv", leg_log(), LEG_JOINTS)
    tab.go("data")
    tab.press("Add logs")
    tab.enter("Folder to open", str(tmp_path / "first"))
    tab.field("run.csv").wait_for()
    held = []
    for request, folder in (("folders", "second"), ("files", "first")):
        tab.page.route(f"**/api/{request}?*", lambda route: held.append(route), times=1)
        tab.enter("Folder to open", str(tmp_path / folder))
        tab.until(lambda: held)
        assert tab.field("run.csv").count() == 0
        held.pop().continue_()
        tab.field("run.csv").wait_for()


def test_a_reversed_joint_is_mended_by_the_offered_buttons_alone(tmp_path, leg_files):
    log = leg_log(friction=0.3)
    log["position_command"][:, 1] *= -1
    with serving(tmp_path / "work") as served, opened(served.address, webgl=False) as tab:
        tab.choose_robot(leg_files.robot)
        tab.sees("3 joints")
        tab.pick_logs(plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS))
        tab.page.locator("nav .faulty").wait_for()
        follow_the_buttons(tab)
        assert audit(tab.download("USD", tmp_path / "robot.usda"))["verified"]


@pytest.mark.parametrize(
    ("robot", "logs", "export"),
    [
        ("acromonk/acromonk.urdf", "acromonk/*.csv", "USD"),
        ("sts3250/bench.xml", "sts3250/*.json", "Controller"),  # a model file cannot hold its effects
    ],
)
def test_a_strangers_log_becomes_an_asset_by_the_offered_buttons_alone(datasets, tmp_path, robot, logs, export):
    with serving(tmp_path / "work") as served, opened(served.address, webgl=False) as tab:
        tab.choose_robot(datasets / robot)
        tab.sees(re.compile(r"\d joints?"))
        tab.pick_logs(*sorted(datasets.glob(logs)))
        follow_the_buttons(tab)
        assert audit(tab.download(export, tmp_path / {"USD": "robot.usda"}.get(export, "actuators.py")))["verified"]


def test_an_old_error_does_not_hide_a_new_one(tab, leg):
    log = leg_log()
    log["position_command"][:, 1] *= -1
    plain.write_csv(leg / config_of(leg).recordings["log"].path, log, LEG_JOINTS)
    tab.go("check")
    tab.press("Check again")
    tab.sees("1 error to correct")
    Workspace(leg).edit({"robot.spheres": [{"link": "nowhere", "radius": 0.01}]})
    tab.go("check")
    tab.sees("The check is stale")
    tab.press("Check again")
    tab.sees("The check stopped")
    tab.sees("nowhere")
