"""The page's table is what the check opens, and an edit changes no more than it was asked to."""

import json
import random
import re
import shutil

import pytest

from benchmarks.browser import serving
from sysid_pipeline import Workspace
from sysid_pipeline.campaign.processes import exclusive
from tests.client import Client
from tests.support import LEG_JOINTS, edit, refused, succeed

pytestmark = pytest.mark.page
BY_HAND = """# @package phases.fit
parameters:
  # Measured on the bench.
  friction:
    bounds:
      shoulder: [0, 2]  # the large motor
      # These two are alike.
      elbow: [0, 1]  # worn
      wrist: [0, 1.5]  # new
    initial: 0.2  # from the data sheet
  viscous: {bounds: [0, 1], offset: {elbow: [0, 0.05]}}  # grease
  mass: {}  # by CAD
solver: {optimizer: auto, seed: 0}  # as agreed
"""


@pytest.fixture
def api(leg):
    (leg / "conf/phase/fit.yaml").write_text(BY_HAND)
    with serving(leg) as served:
        yield Client(served)


def send(api, family, intent, member=None, value=None, status=200, phase="fit", **more):
    body = {"phase": phase, "family": family, "intent": intent, "member": member, "value": value}
    return api("values", body | more, status)


def shown(api, family, phase="fit"):
    rows = api("plan")["phases"][phase]["families"][family]["rows"]
    return {row["name"]: (row["key"], *row.get("opened", {}).values()) for row in rows if row["key"]}


def files_of(root):
    return {file: file.read_bytes() for file in (*root.glob("conf/**/*.yaml"), *root.glob("data/*.yaml"))}


def opened_by_the_check(root):
    succeed("run", "-C", root, "--until", "check")
    found = json.loads((root / "runs/fit/check/parameters.json").read_text())["parameters"]
    return {
        (each["family"], each["key"]): (len(each["members"]), each["initial"], each["lower"], each["upper"])
        for each in found
    }


def random_intent(draws, links):
    family = draws.choice(["friction", "viscous", "mass"])
    member, low = draws.choice(links if family == "mass" else LEG_JOINTS), round(draws.uniform(0.01, 0.1), 2)
    return family, *draws.choice(
        [
            ("fit", member, draws.random() < 0.5),
            ("tie", member, draws.choice(["near", "near", "far", None])),
            ("shared", None, draws.random() < 0.4),
            ("start", member, draws.choice([0.3, None])),
            ("bounds", draws.choice([member, None]), draws.choice([[low, 3 + low], [low, 3 + low], None])),
        ]
    )


def test_random_edits_show_what_the_check_opens_lose_nothing_and_can_be_undone(api, leg):
    draws, file, links, saved = random.Random(0), leg / "conf/phase/fit.yaml", list(shown(api, "mass")), 0
    for number in range(30):
        if number % 5 == 4:
            file.write_text(re.sub(r"seed: \d+", f"seed: {number}", file.read_text()) + f"# note {number}\n")
        before, config, (family, intent, member, value) = (
            files_of(leg),
            api("state")["config"],
            random_intent(draws, links),
        )
        body = {"phase": "fit", "family": family, "intent": intent, "member": member, "value": value}
        if api.raw("/api/values", body)[0] != 200 or files_of(leg) == before:
            assert files_of(leg) == before, body
            continue
        after, state, saved = files_of(leg), api("state"), saved + 1
        assert re.findall("#.*", after[file].decode()) == re.findall("#.*", before[file].decode()), body
        for each in (config, state["config"]):
            del each["phases"]["fit"]["parameters"][family]
        assert state["config"] == config
        table = {
            (name, key): (list(rows.values()).count((key, *values)), *values)
            for name in ("friction", "viscous", "mass")
            for rows in [shown(api, name)]
            for key, *values in rows.values()
        }
        assert table == {key: pytest.approx(each, rel=1e-4) for key, each in opened_by_the_check(leg).items()}, body
        api("undo", {})
        assert files_of(leg) == before
        api(*draws.choice([("values", body), ("redo", {})]))
        assert files_of(leg) == after
    assert saved >= 15


def test_bounds_and_starts_outlast_ties_sharing_and_leaving_a_joint_out(api):
    assert shown(api, "viscous")["elbow"][2:] == pytest.approx((0.05, 0.1))  # the model has 0.05
    alone = shown(api, "friction")
    for joint in LEG_JOINTS[:2]:
        send(api, "friction", "tie", joint, "upper")
    assert shown(api, "friction")["elbow"] == ("upper", 0.2, 0, 2)
    send(api, "friction", "fit", "elbow", False)
    assert list(shown(api, "friction")) == ["shoulder", "wrist"]
    send(api, "friction", "fit", "elbow", True)
    send(api, "friction", "tie", "shoulder", None)
    send(api, "friction", "shared", value=True)
    assert set(shown(api, "friction").values()) == {("all", 0.2, 0, 2)}
    send(api, "friction", "shared", value=False)
    assert shown(api, "friction") == alone


def test_choosing_a_kind_of_bounds_keeps_the_numbers_and_the_bounds_of_another_kind(api):
    send(api, "viscous", "bounds", value=[0.8, 1.2])
    send(api, "viscous", "kind", kind="scale")
    bounds = {joint: row[2:] for joint, row in shown(api, "viscous").items()}  # the model has 0.05
    assert bounds == {joint: pytest.approx((0.05, 0.1) if joint == "elbow" else (0.04, 0.06)) for joint in LEG_JOINTS}
    send(api, "viscous", "bounds", value=[0.5, 2], kind="scale")
    assert shown(api, "viscous")["wrist"][2:] == pytest.approx((0.025, 0.1))


@pytest.mark.parametrize("recipe", ["hobby_servo", "standing"])
def test_an_edit_to_a_recipe_keeps_the_rest_of_it_and_its_files_still_count(leg_files, tmp_path, recipe):
    root = tmp_path / "work"
    before = Workspace.create(root, robot=leg_files.robot, train=leg_files.log, recipe=recipe).compose().model_dump()
    phase = before["campaign"][0]
    with serving(root) as served:
        api = Client(served)
        api.edit("phases", changes={f"phases.{phase}.solver.seed": 4})
        before["phases"][phase]["solver"]["seed"] = 4
        assert Workspace(root).compose().model_dump() == before
        edit(root / f"conf/phase/{phase}.yaml", "friction: {}", "friction: {bounds: [0, 0.7]}")
        assert api("state")["config"]["phases"][phase]["parameters"]["friction"]["bounds"] == [0, 0.7]
        assert api.edit("robot", robot={"base": "fixed"})["robot"]["base"] == "fixed"
        send(api, "friction", "bounds", "elbow", [0, 0.3], phase=phase)
        assert [row[3] for row in shown(api, "friction", phase).values()] == [0.7, 0.3, 0.7]
        edit(root / f"conf/phase/{phase}.yaml", "viscous: {}", "viscous: {bonds: 1}")
        assert api("state")["error"]["file"] == str(root / f"conf/phase/{phase}.yaml")


def test_a_phase_that_is_added_again_starts_afresh(api, leg):
    fresh = api.edit("phases", add="other")["config"]["phases"]["other"]
    send(api, "friction", "tie", "elbow", "arm", phase="other")
    api.edit("phases", changes={"phases.other.refit": True, "phases.other.gate.improve_percent.position": 5})
    for name, kept in (("other", "fit"), ("fit", "other")):
        api.edit("phases", changes={"campaign": [kept]})
        assert api.edit("phases", add=name)["config"]["phases"][name] == fresh
    api.edit("recipe", recipe="hobby_servo")
    api.edit("phases", changes={"campaign": ["servo"]})
    assert api.edit("phases", add="gears")["config"]["phases"]["gears"] == fresh


def test_a_campaign_with_nothing_to_fit_fails_the_check(leg):
    Workspace(leg).edit({"phases.fit.parameters": {name: {"joints": []} for name in ("friction", "viscous")}})
    for options in ([], ["--until", "check"]):
        assert "nothing to fit" in refused("run", "-C", leg, *options)


def test_a_recipes_files_are_left_alone_and_another_robot_starts_afresh(leg_files, tmp_path):
    overrides = ["robot.controller.feedforward=gravity", "robot.base_rpy=[0.1,0,0]"]
    Workspace.create(
        root := tmp_path / "work", robot=leg_files.robot, train=leg_files.log, recipe="payload", overrides=overrides
    )
    recipes = {file: content for file, content in files_of(root).items() if file.parent.name in ("phase", "recipe")}
    with serving(root) as served:
        (link,) = shown(api := Client(served), "payload", "payload")
        send(api, "payload", "fit", link, False, phase="payload")
        assert shown(api, "payload", "payload") == {} and api("choices")["recipe"] == "custom"
        assert list(api.edit("phases", add="drive")["config"]["phases"]["drive"]["parameters"]) == ["friction"]
        state = api.edit("robot", robot={"path": str(shutil.copy(leg_files.robot, root / "other.xml"))})
        robot = state["config"]["robot"]
        assert (robot["controller"]["feedforward"], robot["base_rpy"]) == ("auto", [0, 0, 0])
        assert api("choices")["recipe"] == "auto" and "Undo" in state["notice"]
        assert api("undo", {})["config"]["campaign"] == ["payload", "drive"]
    assert {file: file.read_bytes() for file in recipes} == recipes


def test_a_second_phase_that_cannot_run_fails_the_check(api, leg):
    second = {"friction": {"scale": [0.5, 2]}, "armature": {"joints": ["knee"]}}
    api.edit("config", changes={"phases.second.parameters": second, "campaign": ["fit", "second"]})
    assert "knee" in api("plan")["phases"]["second"]["error"]["cause"]
    assert "knee" in refused("run", "-C", leg, "--until", "check") and not api("state")["fresh"]["check"]
    api.edit("phases", changes={"phases.second.parameters.armature": False})
    assert api("plan")["phases"]["second"]["error"] is None


def test_every_log_is_read_and_its_removal_undone(api, leg):
    shutil.copy(leg / "data/log/log.csv", leg / "other.csv")
    api.edit("recordings", paths=["other.csv"], role="validation")
    api.edit("config", changes={"recordings.other.chunks": [{"name": "whole", "role": "train"}]})
    assert api("plan")["logs"]["other"]["roles"] == ["train"]
    for stretch, cause in (([[20, 30]], "runs from"), ([[0, 5], [4, 9]], "nothing of the log")):
        assert cause in api.edit("config", 400, changes={"recordings.other.exclude": stretch})["refused"]["cause"]
    (leg / "other.csv").write_text("not a log")
    assert api("plan")["logs"]["other"]["error"] and not api("plan")["logs"]["log"]["error"]
    before = files_of(leg)
    api.edit("config", unset=["recordings.other"])
    assert list(api("undo", {})["config"]["recordings"]) == ["log", "other"] and files_of(leg) == before


def test_undo_never_loses_a_hand_edit_and_a_restore_says_where_edits_went(api, leg):
    file, key = leg / "conf/phase/fit.yaml", "phases.fit.parameters.friction.joints"
    state = send(api, "friction", "fit", "elbow", False)
    assert state["undo"] == [{"key": key, "before": ["shoulder", "wrist"], "after": None}] and not state["redo"]
    api.edit("phases", changes={"phases.fit.solver.seed": 3})
    edit(file, "seed: 3", "seed: 5")
    assert "`solver.seed` was changed on disk" in api("undo", {}, 400)["refused"]["cause"]
    assert api("undo", {})["redo"] == [{"key": key, "before": None, "after": ["shoulder", "wrist"]}]
    assert file.read_text() == BY_HAND.replace("seed: 0", "seed: 5")
    api("redo", {})
    assert list(shown(api, "friction")) == ["shoulder", "wrist"] and "seed: 5" in file.read_text()
    assert "history/unsaved_" in api.edit("restore", number=1)["notice"]
    assert api("undo", {})["config"]["phases"]["fit"]["solver"]["seed"] == 5
    with exclusive(leg):
        assert api("state")["elsewhere"]
    assert not api("state")["elsewhere"]
