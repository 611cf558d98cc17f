"""The guided page says what the server knows, and each edit does what was asked and no more."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.browser import serving
from sysid_pipeline import Workspace
from sysid_pipeline.telemetry.loading import load_as_saved
from sysid_pipeline.telemetry.mapping import load_mapping
from tests.pages import config_of, opened
from tests.support import LEG_JOINTS, edit, leg_log

pytestmark = pytest.mark.page


def test_a_log_that_is_tagged_shows_why_and_its_button_says_what_it_changes(awkward_logs, tmp_path):
    """Only the robot's dynamics show this fault, since every channel of the elbow is reversed."""
    setups = awkward_logs / "setups"
    workspace = Workspace.create(tmp_path / "work", robot=setups / "arm.xml", train=setups / "elbow_reversed.csv")
    with serving(workspace.root) as served, opened(served.address, webgl=False) as tab:
        tab.go("data")
        tab.page.locator(".heading .tag.bad").wait_for()
        tab.button(re.compile("^Findings")).click()
        assert "elbow" in tab.page.locator(".findings li").first.inner_text() and not tab.count("Nothing looks wrong")
        listed = tab.field("What it changes").first.locator("code").all_inner_texts()
        assert sorted(listed) == ["position.scale.elbow: -1", "position_command.scale.elbow: -1"]
        tab.button(re.compile("^Set position")).click()
        tab.sees("Nothing looks wrong in this log")
        assert not tab.page.locator(".heading .tag.bad").count()


def test_a_copy_of_the_training_log_cannot_validate_it(tab, leg):
    table = pd.read_csv(leg / "data/log/log.csv")
    table[100:500].round(7).to_csv(leg / "part.csv", index=False, sep=";")
    Workspace(leg).add(validation=leg / "part.csv")
    tab.go("data")
    tab.sees("share samples")
    tab.go("check")
    tab.press("Check again")
    tab.sees("1 error to correct")


def test_undo_and_redo_say_what_they_change_and_outlast_a_hand_edit(leg):
    def solver():
        return config_of(leg).phases["fit"].solver

    with serving(leg) as served, opened(served.address, width=1024, webgl=False) as tab:
        tab.go("parameters")
        tab.enter("Most iterations", "9")
        tab.sees("clears phases.fit.solver.max_iterations")
        tab.choose("Optimizer", "adam")
        tab.sees("sets phases.fit.solver.optimizer to auto")
        boxes = [control.bounding_box() for control in tab.page.locator("header.top :is(a, button)").all()]
        assert tab.count("Next: Check") and not any(
            overlap(one, other) for place, one in enumerate(boxes) for other in boxes[:place]
        )
        assert tab.page.locator("header.top").bounding_box()["height"] < 100
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= 1024
        edit(leg / "conf/phase/fit.yaml", "optimizer: adam", "optimizer: cma_es")
        tab.press("Undo")
        tab.sees("was changed on disk since that edit")
        tab.settles()
        assert tab.count("was changed on disk since that edit")
        tab.press("Undo")
        tab.sees("sets phases.fit.solver.max_iterations to 9")
        assert (solver().optimizer, solver().max_iterations) == ("cma_es", None)
        tab.press("Redo")
        tab.until(lambda: solver().max_iterations == 9)


def overlap(one, other):
    sides = (("x", "width"), ("y", "height"))
    return all(one[at] + 1 < other[at] + other[size] and other[at] + 1 < one[at] + one[size] for at, size in sides)


def test_bounds_that_are_typed_after_the_time_step_go_where_they_were_typed(tab, leg):
    gate, held = config_of(leg).phases["fit"].gate, []
    tab.go("parameters")
    tab.field("Lower bound of every friction").wait_for()
    tab.page.route("**/api/plan?*", lambda route: held.append(route), times=1)
    tab.field("Time step").fill("0.001")
    tab.field("Lower bound of every friction").click()
    tab.until(lambda: held)
    for text, key in (("0.8", "Tab"), ("1.2", "Enter")):
        tab.page.keyboard.type(text)
        tab.page.keyboard.press(key)
    held.pop().continue_()
    tab.choose("Kind of the friction bounds", "\N{MULTIPLICATION SIGN} the asset's")
    tab.sees("the asset's: 0.08 to 0.12")
    tab.enter("Upper bound of every friction", "3")
    tab.sees("the asset's: 0.08 to 0.3")
    phase = config_of(leg).phases["fit"]
    assert (phase.gate, phase.parameters["friction"].scale, phase.parameters["friction"].bounds) == (
        gate,
        (0.8, 3),
        None,
    )
    for family in ("friction", "viscous"):
        tab.press(f"Remove {family}")
    tab.go("check")
    tab.sees("Nothing is left to fit")


def recording_read(root, name):
    settings = config_of(root).recordings[name]
    mapping = load_mapping(root / settings.mapping if isinstance(settings.mapping, str) else settings.mapping)
    return load_as_saved(root / settings.path, mapping, None)[0]


@pytest.mark.parametrize("named_by_joint", [False, True])
def test_choosing_a_columns_joint_moves_every_channel(tab, leg, named_by_joint):
    log, commands = leg_log(), ["u1", "u2", "u3"]
    positions = [f"position.{joint}" for joint in LEG_JOINTS] if named_by_joint else ["q1", "q2", "q3"]
    table = pd.DataFrame(np.hstack([log["position"], log["position_command"]]), columns=positions + commands)
    table.assign(time=log["time"]).to_csv(leg / "other.csv", index=False)
    mapping = {
        "position": {"field": "position"} if named_by_joint else {"field": positions, "joints": LEG_JOINTS},
        "position_command": {"field": commands, "joints": LEG_JOINTS, "scale": {"shoulder": 1.01}},
    }
    Workspace(leg).add(test=leg / "other.csv", mapping=mapping)
    before = recording_read(leg, "other")
    tab.go("data")
    tab.button(re.compile("^other")).click()
    tab.sees("other.csv")
    tab.press("Mapping")
    tab.page.get_by_label(re.compile("^Joint of ")).first.select_option(label="elbow")
    tab.until(lambda: tab.button("Undo").is_enabled())
    after = recording_read(leg, "other")
    for channel in ("position", "position_command"):
        for was, now in (("shoulder", "elbow"), ("elbow", "shoulder"), ("wrist", "wrist")):
            values = after.channels[channel].values[:, after.joints.index(now)]
            assert np.array_equal(values, before.channels[channel].values[:, before.joints.index(was)])


def test_the_dialog_adds_the_mapping_that_it_shows_and_says_which_logs_get_it(tab, leg):
    log = leg_log(seed=2)
    np.savez(leg / "vague.npz", t=log["time"], a=log["position_command"], b=log["position"])
    shutil.copy(leg / "vague.npz", leg / "vaguer.npz")
    tab.go("data")
    plain.write_csv(leg / "first.csv", log, LEG_JOINTS)
    tab.press("Add logs")
    tab.enter("Folder to open", str(leg / "first.csv"))
    tab.press("Edit the mapping")
    tab.field("Reverse the position of elbow").check()
    tab.press("Logs (1)")
    tab.field("first.csv").uncheck()
    assert not tab.count("Infer the mapping instead")  # its edits go with it
    for name in ("vague.npz", "vaguer.npz"):
        tab.field(name).check()
    tab.press("Edit the mapping")
    tab.sees("This mapping is used for all 2 ticked logs. The form shows vague.npz.")
    tab.press("Add only vague.npz")
    tab.field("Field of position").wait_for()
    tab.settles()
    assert tab.field("Field of position").locator("option:checked").inner_text() == "b [3]"
    tab.press("Add 1 log")
    tab.sees("vague.npz: 7.99 s at 100 Hz")
    assert list(config_of(leg).recordings) == ["log", "vague"]


def test_the_worst_moment_is_back_once_the_pointer_has_crossed_a_plot(tab):
    def clock():
        return tab.page.locator(".clock").inner_text()

    moment = tab.page.get_by_role("button", name=" mrad at ").first
    worst = re.search(r"at (\S+ s)", moment.inner_text())[1]
    moment.click()
    tab.until(lambda: clock() == worst)
    tab.page.locator(".u-over").first.hover(position={"x": 20, "y": 20})
    tab.until(lambda: clock() != worst)
    tab.page.locator(".viewer").hover()
    tab.until(lambda: clock() == worst)


def test_messages_name_the_pages_controls_and_not_the_terminals(tab, leg):
    def reworded(text):
        return tab.page.evaluate("text => import('wording.js').then((words) => words.inThePagesWords(text))", text)

    log = leg_log(friction=0.25, viscous=0.15, seed=0, noise={"position": 2e-4, "velocity": 5e-3, "effort": 0.01})
    Workspace(leg).add(validation=plain.write_csv(leg / "again.csv", log, LEG_JOINTS))
    Workspace(leg).edit({"recordings.log.holdout": 0})
    tab.go("check")
    tab.press("Check again")
    tab.sees("add it with “Add logs” on the Data step, as validation")
    assert not re.search(r"--\w|sysid ", tab.page.locator("main").inner_text())
    assert (
        reworded("Check --floor, or give --centre.") == "Check the floor's height, or give `--centre` (in a terminal)."
    )
    assert reworded("/logs/a--b/--c.csv is empty") == "/logs/a--b/--c.csv is empty"
