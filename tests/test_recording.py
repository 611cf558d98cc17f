"""`sysid record` on simulated robots, many of which misbehave."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline.telemetry.canonical import sidecar_path
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import Mapping
from tests.support import BIN, LEG_JOINTS, REPOSITORY, as_json, edit, refused, succeed, summary_of, sysid

RANGE, MOST_STEP = 2.0, 1.05 * 2.0 / 50  # rad: the leg's limits, and a period at the design's speed limit


@pytest.fixture(scope="module")
def motion(tmp_path_factory, leg_files):
    folder = tmp_path_factory.mktemp("motion")
    succeed("excite", "--robot", leg_files.robot, "--output", folder, "--duration", 8, "--rounds", 3, "--floor", 0.4)
    return folder


def arguments(motion, folder, *options):
    driver = ("--driver", REPOSITORY / "tests/faulty_driver.py", "--output", folder / "log.csv")
    return "record", motion, f"diary={folder / 'diary.jsonl'}", *options, *driver


def diary_of(folder):
    """The number of reads before each send, the targets (T, 3), and whether the driver was stopped, last of all."""
    entries = [json.loads(line) for line in (folder / "diary.jsonl").read_text().splitlines()]
    sends = [entry for entry in entries if "targets" in entry]
    targets = np.reshape([entry["targets"] for entry in sends], (-1, 3))
    return [entry["reads"] for entry in sends], targets, entries[len(sends) :] == [{"stopped": True}]


def assert_guarded(targets, start=(0, 0, 0)):
    assert np.abs(targets).max(initial=0) <= RANGE
    assert np.abs(np.diff([start, *targets], axis=0)).max(initial=0) <= MOST_STEP


def in_new_process(*words):
    """It fails the test if it does not end by itself."""
    command = list(map(str, [BIN / "sysid", *words]))
    return subprocess.run(command, capture_output=True, text=True, timeout=45)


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
    "wrap": "limit",
    "late": "late_read",
    "nan": "failed_read",
    "exception": "failed_read",
    "failed_send": "error",
    "exit": "error",
    "ctrl_c": "interrupted",
}


@pytest.mark.parametrize("fault", STOPS)
def test_the_robot_holds_within_three_periods_is_stopped_and_its_log_is_kept(motion, tmp_path, fault):
    done = sysid(*arguments(motion, tmp_path, f"fault={fault}", "at=500"), "--yes")
    assert done.returncode == (130 if fault == "ctrl_c" else 3) and f"[{STOPS[fault]}]" in done.stdout
    reads, targets, stopped = diary_of(tmp_path)
    assert stopped and 500 <= reads[-1] <= 503
    assert (targets[reads.index(500) :] == targets[-1]).all()  # whatever it read, it stays at its last target
    recording = load_recording(tmp_path / "log.csv", Mapping(), None)[0]
    assert len(recording.position.time) >= reads.index(500) and recording.joints == tuple(LEG_JOINTS)


def with_tolerance(motion, folder, tolerance):
    copy = shutil.copytree(motion, folder / "motion")
    plan = json.loads((copy / "chunks.json").read_text())
    (copy / "chunks.json").write_text(json.dumps(plan | {"most_tracking_error": [tolerance] * 3}))
    return copy


@pytest.mark.parametrize(
    ("echo", "tolerance", "cause"),
    [("", 0.11, "was told"), ("clipped", 0.11, "was told"), ("nan", 0.11, "was told"), ("", 1.0, "stands still")],
)
def test_a_jam_stops_the_motion_and_the_joint_stops_pushing(motion, tmp_path, echo, tolerance, cause):
    folder = with_tolerance(motion, tmp_path, tolerance)
    done = sysid(*arguments(folder, tmp_path, "fault=jam", "at=500", f"echo={echo}"), "--yes")
    assert done.returncode == 3 and "[tracking_error]: elbow" in done.stdout and cause in done.stdout
    reads, targets, stopped = diary_of(tmp_path)
    assert stopped and targets[-1, 1] == pytest.approx(targets[reads.index(500), 1])
    assert_guarded(targets)


def test_a_driver_that_dies_as_it_holds_is_not_said_to_have_stopped(motion, tmp_path):
    done = sysid(*arguments(motion, tmp_path, "fault=vanish_in_hold", "at=500"), "--yes")
    assert done.returncode == 3 and "[limit]" in done.stdout and "`stop` was not called" in done.stdout


def test_a_whole_motion_keeps_its_chunks_whatever_the_driver_returns_or_raises_at_its_end(motion, tmp_path):
    done = sysid(*arguments(motion, tmp_path, "echo=true", "fault=failed_stop"), "--yes")
    assert done.returncode == 3 and "the port is closed" in done.stdout
    assert len(json.loads(sidecar_path(tmp_path / "log.csv").read_text())["chunks"]) == 2


@pytest.mark.parametrize("fault", ["exception", "nan", "late", "failed_send"])
def test_one_lost_packet_does_not_end_a_recording(motion, tmp_path, fault):
    succeed(*arguments(motion, tmp_path, f"fault={fault}", "at=500", "reads=1"), "--yes")
    planned = np.loadtxt(motion / "commands.csv", delimiter=",", skiprows=1)[:, :0:-1]
    assert diary_of(tmp_path)[1][-len(planned) :] == pytest.approx(planned)
    assert np.isfinite(np.loadtxt(tmp_path / "log.csv", delimiter=",", skiprows=1)).all()


def test_a_false_first_reading_of_a_joint_that_is_not_moved_is_never_sent(leg_files, tmp_path):
    options = ("--duration", 4, "--rounds", 1, "--joints", "shoulder", "--centre", 0)
    succeed("excite", "--robot", leg_files.robot, "--output", tmp_path / "m", *options)
    for read in (0, 1):
        folder = tmp_path / str(read)
        folder.mkdir()
        succeed(*arguments(tmp_path / "m", folder, "fault=glitch", "size=0.1", f"at={read}", "reads=1"), "--yes")
        assert not diary_of(folder)[1][:, 1].any()


@pytest.mark.parametrize(
    "fault",
    [
        "block",
        "block_send",
        *(pytest.param(slow, marks=pytest.mark.installation) for slow in ("block_in_c", "block_stop")),
    ],
)
def test_a_driver_that_blocks_does_not_keep_the_player(motion, tmp_path, fault):
    done = in_new_process(*arguments(motion, tmp_path, f"fault={fault}", "at=300"), "--yes")
    assert done.returncode == 3 and "The log so far" in done.stdout, done.stdout + done.stderr
    assert diary_of(tmp_path)[2] == (fault != "block_in_c") == ("`stop` was not called" not in done.stdout)


FAULTS = ("glitch", "jam", "block", "vanish", "wrap", "nan", "exception", "failed_send", "late", "reversed", "exit")


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.installation] * (seed >= len(FAULTS))) for seed in range(44)]
)
def test_whatever_the_driver_does_every_target_is_guarded_and_the_player_ends(motion, tmp_path, seed):
    chance, fault = random.Random(seed), FAULTS[seed % len(FAULTS)]
    start = [round(chance.uniform(-0.6, 0.6), 3) for _ in range(3)]
    options = {
        "fault": fault,
        "at": chance.choice([chance.randrange(12), chance.randrange(12, 900), chance.randrange(12, 900)]),
        "reads": chance.choice([1, 2, "inf"]),
        "echo": chance.choice(["", "clipped", "nan"]),
        "pose": ",".join(map(str, start)),
    }
    if fault == "glitch":  # one that lasts from before the start cannot be told from the robot's true pose
        options |= {"size": chance.uniform(-3, 3), "reads": chance.choice([1, 2]) if options["at"] < 12 else "inf"}
    done = in_new_process(*arguments(motion, tmp_path, *(f"{key}={value}" for key, value in options.items())), "--yes")
    assert done.returncode in (0, 2, 3) and "Traceback" not in done.stderr, done.stderr
    _, targets, stopped = diary_of(tmp_path)
    assert_guarded(targets, start)
    assert stopped == (fault != "vanish")
    assert done.returncode or (fault not in ("block", "vanish", "exit") and options["reads"] != "inf"), options


@pytest.mark.parametrize(
    ("fault", "code"), [("reversed", "reversed_joint"), ("dead", "joint_not_moving"), ("zero", "wrong_zero")]
)
def test_the_first_pass_catches_a_joint_that_is_wrong(motion, tmp_path, fault, code):
    folder = with_tolerance(motion, tmp_path, 0.25)  # so that the tracking error is not what stops it
    done = sysid(*arguments(folder, tmp_path, f"fault={fault}"), "--yes")
    assert done.returncode == 3 and f"[{code}]: elbow" in done.stdout and "playing the motion" not in done.stderr


def test_a_joint_that_is_reversed_in_both_directions_is_caught_by_its_sag(leg_files, tmp_path):
    (robot := tmp_path / "arm.xml").write_text(plain.legs_xml(1).replace('pos=".01 .02 -.1"', 'pos=".1 .02 -.02"'))
    succeed("excite", "--robot", robot, "--output", tmp_path / "m", "--duration", 4, "--rounds", 1, "--centre", 0)
    succeed("record", tmp_path / "m", "--driver", "sim", "--output", tmp_path / "right.csv", "--yes")
    mirrored = shutil.copyfile(tmp_path / "m/designed_for.xml", tmp_path / "mirrored.xml")
    edit(mirrored, 'axis="0.0 1.0 0.0"', 'axis="0 -1 0"')
    done = sysid(
        "record", tmp_path / "m", f"like={mirrored}", "--driver", "sim", "--output", tmp_path / "a.csv", "--yes"
    )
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
    assert not (tmp_path / "diary.jsonl").exists() and (tmp_path / "log.csv").read_text() == "mine"


@pytest.mark.parametrize("changed", ["robot", "scene", "floor", "rate", "model"])
def test_a_motion_is_refused_for_anything_but_what_it_was_designed_for(leg_files, tmp_path, changed):
    robot, scene, folder = (
        shutil.copyfile(leg_files.robot, tmp_path / "leg.xml"),
        tmp_path / "scene.xml",
        tmp_path / "m",
    )
    scene.write_text('<mujoco><worldbody><geom type="box" size="1 1 .1" pos="0 0 0"/></worldbody></mujoco>')
    options = ("--scene", scene, "--floor", 0.25, "--duration", 2, "--rounds", 1)
    succeed("excite", "--robot", robot, "--output", folder, *options)
    edit(
        *{
            "robot": (robot, "0 0 -.22", "0 0 -.72"),
            "scene": (scene, "0 0 0", "0 0 .2"),
            "floor": (folder / "chunks.json", '"floor": 0.25', '"floor": 0.3'),
            "rate": (folder / "chunks.json", '"rate": 50.0', '"rate": 500.0'),
            "model": (folder / "designed_for.xml", "-0.22", "-0.2"),
        }[changed]
    )
    assert "Design the motion again" in refused(*arguments(folder, tmp_path), "--yes")
    assert not (tmp_path / "diary.jsonl").exists()


def test_a_way_through_the_table_is_not_taken(leg_files, tmp_path):
    options = ("--floor", 0.74, "--centre", "0,1.7,0", "--max-reach", 0.1, "--duration", 2, "--rounds", 1)
    succeed("excite", "--robot", leg_files.robot, "--output", tmp_path / "m", *options)
    done = sysid(*arguments(tmp_path / "m", tmp_path, "pose=0,-1.7,0"), "--yes")
    assert done.returncode == 3 and "[no_way]" in done.stdout and not (tmp_path / "log.csv").exists()
    _, targets, stopped = diary_of(tmp_path)
    assert stopped and not len(targets)


@pytest.mark.parametrize(
    ("name", "whole_group"), [("SIGINT", True), ("SIGHUP", True), ("SIGHUP", False), ("SIGKILL", False)]
)
def test_a_signal_stops_the_robot(motion, tmp_path, name, whole_group):
    command = list(map(str, [BIN / "sysid", *arguments(motion, tmp_path, "clock=real"), "--yes"]))
    log = tmp_path / "log.csv"
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # the tests may run under nohup
    ) as process:
        while process.poll() is None and not (log.exists() and log.stat().st_size > 1500):
            time.sleep(0.02)
        family = psutil.Process(process.pid).children()
        (os.killpg if whole_group else os.kill)(process.pid, getattr(signal, name))
        printed = process.communicate()[0]
    _, alive = psutil.wait_procs(family, timeout=3)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert diary_of(tmp_path)[2]
    assert name == "SIGKILL" or ("[interrupted]" in printed and process.returncode == 130)


@pytest.mark.parametrize("version", ["this", pytest.param("3.8", marks=pytest.mark.lerobot)])
def test_the_player_runs_in_the_robots_own_python(motion, tmp_path, version):
    python = sys.executable if version == "this" else REPOSITORY / ".venv/python3.8/bin/python"
    if not os.access(python, os.X_OK):
        pytest.skip("Python 3.8 is missing: `make test-lerobot` installs it")
    done = sysid(*arguments(motion, tmp_path, "fault=jam", "at=500"), "--yes", "--python", python)
    assert done.returncode == 3 and "[tracking_error]" in done.stdout and diary_of(tmp_path)[2], done.stderr
