"""The guided page's routes, as a script uses them."""

import io
import os
import shutil
import socket
import tarfile
import zipfile

import mujoco
import numpy as np
import psutil
import pytest

from benchmarks.browser import serving
from sysid_pipeline import Workspace
from sysid_pipeline.campaign.history.frozen import open_run
from tests.client import Client
from tests.meshed import fit_with_meshes
from tests.support import LEG_JOINTS, REPOSITORY, edit, leg_log, refused, summary_of
from tests.test_report import unpacked


@pytest.fixture
def api(leg):
    with serving(leg) as served:
        yield Client(served)


def test_only_this_machines_page_with_the_token_is_answered(api, leg):
    assert api("summary") == summary_of(leg)
    for path in ("/", "/api/summary", "/api/downloads/report"):
        assert api.raw(path)[0] == api.raw(path, headers={"Authorization": ""}, token=api.token)[0] == 200
        assert api.raw(path, headers={"Authorization": ""})[0] == api.raw(path, token="wr\xf6ng")[0] == 401
        assert api.raw(path, headers={"Host": f"rebound.example:{api.parts.port}"})[0] == 403
        assert api.raw(path, headers={"Origin": "http://127.0.0.1:1"})[0] == 403
    listening = [each.laddr.ip for each in psutil.Process(api.process.pid).net_connections() if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert "not JSON" in api("runs", b"{", 400)["refused"]["cause"]
    assert api("runs", {"knd": "run"}, 400)["refused"]["key"] == "knd"


def test_only_opened_folders_are_read(api, leg, leg_files, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "notes.yaml").write_text("role: train\n")
    (leg / "shortcut").symlink_to(outside)
    for path in (outside, "..", "shortcut"):
        api("files", status=403, path=path)
    api.edit("robot", 403, robot={"path": str(leg_files.robot)})
    api.edit("recordings", 403, paths=[str(leg_files.log)])
    api.edit("config", 403, changes={"recordings.log.path": str(leg_files.log)})
    api.edit("config", 403, changes={"hydra.searchpath": [str(outside)]})
    (leg / "law.py").write_text("")
    api.edit("config", 403, changes={"robot": {"controller": {"file": "law.py"}}})
    api.edit("config", 400, changes={f"recordings.{outside}/notes.role": "test"})
    api.edit("mapping", 403, names=["log"], mapping={"definitions": str(outside)})
    api("runs", {"kind": "sweep", "overrides": [f"recordings.log.path=data/log/log.csv,{leg_files.log}"]}, 403)
    assert (outside / "notes.yaml").read_text() == "role: train\n" and api("runs")["runs"] == []
    api("folders", {"path": str(outside)})
    assert [each["name"] for each in api("files", path="shortcut")["entries"]] == ["notes.yaml"]


def test_a_script_submits_follows_and_cancels(api, leg):
    slow = [
        "phases.fit.solver.optimizer=cma_es",
        "phases.fit.solver.max_iterations=100000",
        "phases.fit.solver.patience=100000",
    ]
    job = api("runs", {"overrides": slow})
    assert "under way" in api("runs", {}, 409)["refused"]["cause"] == api.edit("config", 409)["refused"]["cause"]
    api(f"runs/{job['number']}/cancel", {})
    assert api.follow(job)[-1]["status"] == "cancelled"
    assert api("state")["fresh"] == {"check": True, "end": True}  # its overrides held for that job alone
    api.edit("config", changes={"phases.fit.solver.seed": 3})
    events = api.follow(api("runs", {}))
    assert events[-1]["status"] == "done" and {"stage_cached", "iteration"} <= {each["event"] for each in events}
    assert api("state")["fresh"] == {"check": True, "end": True} and len(api("history")["runs"]) == 2
    assert api("preview")["costs"][-1][1] >= open_run(leg).solution("fit")["cost"]
    (log := leg / "data/log/log.csv").write_text("nothing")
    assert not api("state")["fresh"]["check"] and log.name in api.follow(api("runs", {}))[-1]["error"]["message"]


def test_an_edit_never_overwrites_one_made_on_disk(api, leg):
    seen = api("state")["revision"]
    edit(leg / "conf/phase/fit.yaml", "seed: 0", "seed: 5")
    api("config", {"revision": seen, "changes": {"phases.fit.solver.seed": 1}}, 409)
    error = api.edit("config", 400, changes={"phases.fit.parameters.friction.bounds": [2, 1]})["refused"]
    assert error["key"] == "phases.fit.parameters.friction" and "lower bound first" in error["fix"]
    assert api("state")["config"]["phases"]["fit"]["solver"]["seed"] == 5
    edit(leg / "conf/phase/fit.yaml", "seed: 5", "sed: 5")
    assert api("state")["error"]["file"] == str(leg / "conf/phase/fit.yaml")


def test_a_wide_window_keeps_a_lone_peak_and_a_narrow_one_every_sample(api, leg):
    time = np.arange(300_000) / 1000
    position = np.sin(time)[:, None] * [0.1, 0.2, 0.3]
    position[123_457, 1] = 0.9
    np.savez(leg / "long.npz", time=time, position=position, position_command=position)
    api.edit("recordings", paths=["long.npz"], role="test")
    for start, end, exact in ((0, 300, False), (100, 200, False), (123.45, 123.46, True)):
        measured, _ = api("recordings/long/signals", start=start, end=end)["series"]
        at, values = unpacked(measured, "position")
        assert measured["exact"] == exact and values[:, 1].max() == np.float32(0.9)
        assert at[values[:, 1].argmax()] == pytest.approx(123.457, abs=(end - start) / 1000)


def test_phases_built_by_hand_take_their_edits_and_leave_the_recipes_alone(leg_files, tmp_path):
    Workspace.create(root := tmp_path / "auto", robot=leg_files.robot, train=leg_files.log)
    with serving(root) as served:
        (own := Client(served)).edit("recipe", recipe="custom")
        changes = {"phases.joints.parameters.viscous.bounds": [0.1, 0.6], "phases.payload.parameters.delay": {}}
        phases = own.edit("config", changes=changes | {"campaign": ["joints", "payload"]})["config"]["phases"]
        assert phases["joints"]["parameters"]["viscous"]["bounds"] == [0.1, 0.6]
        assert list(phases["payload"]["parameters"]) == ["delay"]
        assert (
            own.edit("recipe", recipe="auto")["config"]["phases"]["joints"]["parameters"]["viscous"]["bounds"] is None
        )


def test_a_change_to_every_mapping_keeps_what_each_has_of_its_own(api, leg):
    shutil.copy(leg / "data/log/log.csv", leg / "other.csv")
    api.edit("recordings", paths=["other.csv"], role="test")
    mapping = api("recordings/log")["mapping"]
    api.edit("mapping", names=["other"], mapping=mapping | {"unit": "deg"})
    mapping["position"]["scale"] = {"elbow": -1}
    api.edit("mapping", names=["log", "other"], mapping=mapping)
    assert [api(f"recordings/{name}")["mapping"] for name in ("log", "other")] == [mapping, mapping | {"unit": "deg"}]
    mapping["position"]["scale"]["wrist"] = -1
    api.edit("mapping", names=["log"], mapping=mapping)
    mapping["position"]["scale"] = {"shoulder": -1, "wrist": -1}
    api.edit("mapping", names=["log", "other"], mapping=mapping)
    assert api("recordings/other")["mapping"]["position"]["scale"] == {"shoulder": -1}


def test_a_workspace_of_the_first_release_shows_its_result(tmp_path):
    with tarfile.open(REPOSITORY / "tests/released/workspace_a292420.tar.xz") as archive:
        archive.extractall(tmp_path, filter="tar")
    root = next(tmp_path.rglob("dvc.yaml")).parent
    with serving(root) as served:
        content = Client(served)("results")
    assert content["summary"]["held_out"] == summary_of(root)["held_out"] and content["chunks"][0]["worst"]


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in refused("ui", tmp_path / "new", "--port", taken.getsockname()[1], "--no-browser")
    assert not (tmp_path / "new").exists()


def test_freshness_goes_by_content_and_the_result_needs_nothing_in_runs(api, leg):
    def fresh():
        return api("state")["fresh"]["end"]

    def move_over(file, text):
        (older := leg / "older").write_text(text)
        os.utime(older, (1e9, 1e9))
        older.replace(file)

    (leg / "conf/.config.yaml.swp").write_text("an editor's")
    (leg / "runs/report.html").rename(leg / "for a colleague.html")
    assert fresh() and api("results")["summary"]["accepted"] and b"<html" in api.raw("/api/downloads/report")[1]
    for name, old, new in (("conf/phase/fit.yaml", "seed: 0", "seed: 4"), ("data/log/log.csv", "0.01,", "0.011,")):
        text = (leg / name).read_text()
        move_over(leg / name, text.replace(old, new, 1))
        assert api("state")["fresh"] == {"check": False, "end": False}
        if name.endswith(".csv"):
            assert api.edit("restore", number=1)["changed_files"] == [name] and not fresh()
        move_over(leg / name, text)
        assert fresh()


def test_a_findings_button_does_the_same_when_pressed_twice(api, leg):
    mapping = api("recordings/log")["mapping"]
    mapping["position_command"]["scale"] = {"elbow": -1, "wrist": 1.01}
    api.edit("mapping", names=["log"], mapping=mapping)
    (finding,) = (each for each in api("recordings/log")["findings"] if each["code"] == "flipped_sign")
    for _ in range(2):
        api.edit("fix", edits=finding["edits"])
        assert api("recordings/log")["mapping"]["position_command"]["scale"] == {"wrist": 1.01}
    api.edit("fix", 403, edits=[{"file": "conf/config.yaml", "key": "robot.path", "value": "/elsewhere/robot.xml"}])


def test_a_download_carries_the_models_meshes(tmp_path):
    root = fit_with_meshes(tmp_path, "mjcf")
    with serving(root) as served:
        own = Client(served)
        made, content = own("exports", {"to": "mjcf"}), own.raw("/api/downloads/mjcf")[1]
        (root / "exports/mjcf/robot.zip").write_bytes(b"replaced since")
        assert own.raw("/api/downloads/mjcf", digest=made["digest"])[1] == content
        zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "elsewhere")
    shutil.rmtree(tmp_path / "source")
    assert mujoco.MjModel.from_xml_path(str(tmp_path / "elsewhere/robot.xml")).nmesh == 3


def test_the_same_change_is_the_same_in_a_log_that_is_laid_out_otherwise(api, leg):
    log = leg_log(seed=1)
    np.savez(leg / "other.npz", time=log["time"], q=log["position"], goal=log["position_command"])
    stated = {"joints": LEG_JOINTS, "position": {"field": "q", "scale": {"elbow": -1}}, "position_command": "goal"}
    api.edit("recordings", paths=["other.npz"], role="test", mapping=stated)

    def change(first, second, changed):
        mapping = api(f"recordings/{first}", findings=False)["mapping"]
        api.edit("mapping", names=[first, second], mapping=mapping | changed(mapping))
        return [api(f"recordings/{name}", findings=False) for name in (first, second)]

    views = change("log", "other", lambda mapping: {"position": mapping["position"] | {"scale": {"elbow": -1}}})
    assert [view["mapping"]["position"]["scale"] for view in views] == [{"elbow": -1}] * 2
    for names, joints, expected in (
        (("other", "log"), ["wrist", "elbow", "shoulder"], ["wrist", "elbow", "shoulder"]),
        (("log", "other"), {"shoulder": None, "wrist": "shoulder"}, [None, "elbow", "shoulder"]),
    ):
        for view in change(*names, lambda _, joints=joints: {"joints": joints}):
            for channel in ("position", "position_command"):
                assert [column["joint"] for column in view["channel_columns"][channel]] == expected


def test_a_controller_that_does_not_suit_the_robot_is_not_saved(api, leg):
    error = api.edit("config", 400, changes={"robot.controller.cartesian": {"link": "wrist_link", "stiffness": [1, 2]}})
    assert "2 numbers" in error["refused"]["cause"] and Workspace(leg).compose().robot.controller.cartesian is None
