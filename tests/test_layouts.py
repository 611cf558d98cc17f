"""Logs as their owners save them: what they hold is worked out from the numbers, and the rest is asked once."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks import renamed_logs
from benchmarks.harness import recording_from, robot_from
from sysid_pipeline import InputError, Workspace, identify
from sysid_pipeline.model.recording import Signal
from sysid_pipeline.telemetry.chunking import SplitSettings
from sysid_pipeline.telemetry.mapping import joint_facts
from sysid_pipeline.telemetry.poses import in_base_frame
from sysid_pipeline.telemetry.reading.ground import with_base_decided
from sysid_pipeline.telemetry.reading.registry import read_meaning
from tests.support import LEG_JOINTS, codes, leg_log, succeed, summary_of, sysid
from tests.test_faults import assert_true_values

FITTED = {
    "no_known_words.csv": "waerme_0",
    "no_clock.csv": "at 50 Hz",
    "rows_by_topic.csv": "commands/data.0",
    "extra_gripper.csv": "Unused: state_2, action_2",
    "file_for_each_signal": "measured.txt",
    "episodes.json": "from goals",
    "reversed_first_half.csv reversed_second_half.csv": "-1",
}


def fit(awkward_logs, root, names):
    logs = [awkward_logs / "layouts" / name for name in names.split()]
    return sysid("fit", root, "--robot", awkward_logs / "setups/arm.xml", "--train", *logs)


@pytest.mark.real
@pytest.mark.parametrize("names", FITTED)
def test_each_layout_gives_the_true_values_after_at_most_one_fix(awkward_logs, tmp_path, names):
    if fit(awkward_logs, tmp_path / "work", names).returncode:
        succeed("fix", "-C", tmp_path / "work")
        succeed("run", "-C", tmp_path / "work")
    summary = summary_of(tmp_path / "work")
    assert_true_values(summary)
    assert FITTED[names] in " ".join(summary["understood"]) and not summary["questions"]


@pytest.mark.parametrize("code", ["copied_commands", "frozen_state"])
def test_a_useless_log_is_refused_for_its_true_cause_alone(awkward_logs, tmp_path, code):
    assert fit(awkward_logs, tmp_path / "work", f"{code}.csv").returncode == 2
    assert [found["code"] for found in summary_of(tmp_path / "work")["findings"] if found["severity"] == "error"] == [
        code
    ]


@pytest.mark.parametrize("seed", [1, 3, 5, 7, 9, 11])
def test_a_simulated_log_with_nonsense_names_and_decoys_gets_the_right_draft(seed):
    assert renamed_logs.renamed(None, seed) == "right"


def vague(path, **more):
    log = leg_log()
    np.savez(path, a=log["position_command"], b=log["position"], **more)
    return path


def test_everything_is_asked_at_once_and_one_fix_answers_it(tmp_path, leg_files):
    logs = [vague(tmp_path / f"{name}.npz") for name in ("one", "two")]
    assert sysid("fit", tmp_path / "work", "--robot", leg_files.robot, "--train", *logs).returncode == 2
    roles, joints, rate = summary_of(tmp_path / "work")["questions"]
    assert "position is b; its command is a" in roles["options"][0]["label"]
    assert "b[0] is shoulder" in joints["options"][0]["label"] and not rate["options"]
    succeed("fix", "-C", tmp_path / "work", "--answers", "1,1,100")
    assert "one, two: 16 s at 100 Hz" in Workspace(tmp_path / "work").run(until="check")["understood"]


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_a_terminal_is_asked(tmp_path, leg_files):
    ours, theirs = os.openpty()
    os.write(ours, b"\n7\n\n100\n")
    words = ["init", tmp_path / "work", "--robot", leg_files.robot, "--train", vague(tmp_path / "log.npz")]
    done = subprocess.run([sys.executable, "-m", "sysid_pipeline", *words], stdin=theirs, stdout=theirs, timeout=120)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    mapping = (tmp_path / "work/data/log.mapping.yaml").read_text()
    assert done.returncode == 0 and "Type a number from 1 to" in shown
    assert "rate: 100" in mapping and "questions" not in mapping


def test_a_partial_mapping_leaves_the_rest_to_be_worked_out(tmp_path, leg_files):
    log = vague(tmp_path / "log.npz")
    with pytest.raises(InputError) as asked:
        identify(leg_files.robot, log, mapping={"position": "b", "time": {"rate": 100}})
    assert asked.value.draft["position_command"] == {"field": "a"} and asked.value.draft["time"] == {"rate": 100}


def test_plain_numbers_overrule_a_name(leg_files):
    log = leg_log()
    with pytest.raises(InputError) as asked:
        identify(leg_files.robot, {"time": log["time"], "q": log["position"], "qd": log["position_command"]})
    assert asked.value.draft["position_command"] == {"field": "qd"} and "velocity" not in asked.value.draft


def test_a_pickle_gets_the_lines_that_save_it_as_npz(tmp_path):
    (tmp_path / "log.pkl").write_bytes(pickle.dumps(leg_log()))
    done = sysid("inspect", tmp_path / "log.pkl")
    assert done.returncode == 2
    lines = [line.strip() for line in done.stderr.splitlines() if "import " in line or "savez" in line]
    exec("\n".join(lines), {})
    assert np.array_equal(np.load(tmp_path / "log.npz")["position"], leg_log()["position"])


@pytest.mark.parametrize("is_gentle_one_reversed", [True, False])
def test_a_fault_of_one_log_is_mended_in_its_recorders_others_unless_they_contradict_it(
    tmp_path, leg_files, is_gentle_one_reversed
):
    brisk, other = leg_log(), leg_log(seed=1)
    if is_gentle_one_reversed:
        other = {name: values[:120] for name, values in other.items()}  # too short to show it
    for name, log in (("brisk", brisk), ("other", other)):
        sign = [1, -1 if name == "brisk" or is_gentle_one_reversed else 1, 1]
        plain.write_csv(
            tmp_path / f"{name}.csv", {key: log[key] * (1 if key == "time" else sign) for key in log}, LEG_JOINTS
        )
    sysid(
        "fit", tmp_path / "work", "--robot", leg_files.robot, "--train", tmp_path / "brisk.csv", tmp_path / "other.csv"
    )
    assert "reversed_joint" in codes(summary_of(tmp_path / "work")["findings"])
    files = {edit["file"] for edit in Workspace(tmp_path / "work").fix()["edits"]}
    assert len(files) == 1 + is_gentle_one_reversed


@pytest.mark.parametrize("kilograms", [1.0, 2.2, 3.0])
def test_a_load_on_a_panda_is_not_taken_for_a_fault_of_the_log(kilograms):
    xml = plain.panda_xml(plain.PANDA_TRUTH)
    loaded = xml.replace("</body>", f'<body pos="0.02 0 0.2"><geom size="0.04" mass="{kilograms}"/></body></body>', 1)
    log = plain.noisy(plain.record(loaded, *plain.multisine(16, np.array([0, -0.4, 0, -1.8, 0, 1.6, 0]))))
    robot = robot_from(xml)
    findings = read_meaning(recording_from(log, plain.PANDA_JOINTS), joint_facts(robot), robot).findings
    assert [finding.code for finding in findings if finding.severity == "error"] == []


def rocking(*, is_standing):
    """A quadruped with no gains in its model, and a log of its angles, its targets and its base's orientation."""
    legs = "".join(
        f'<body pos="{x} {y} 0"><joint name="hip{n}" axis="0 1 0"/><geom type="capsule" size=".02" '
        f'fromto="0 0 0 0 0 -.2" contype="0" conaffinity="0"/><body pos="0 0 -.2"><joint name="knee{n}" axis="0 1 0"/>'
        f'<geom size=".02" pos="0 0 -.2" mass=".1"/><site pos="0 0 -.2"/></body></body>'
        for n, (x, y) in enumerate([(0.25, 0.15), (0.25, -0.15), (-0.25, 0.15), (-0.25, -0.15)])
    )
    joints = [f"{part}{n}" for n in range(4) for part in ("hip", "knee")]
    xml = (
        '<mujoco><option integrator="implicitfast"/><default><joint armature=".01"/></default><worldbody>{floor}'
        '<body pos="0 0 .35">{free}<geom type="box" size=".25 .12 .04" mass="6"/>'
        f"{legs}</body></worldbody><actuator>{{drives}}</actuator></mujoco>"
    )
    drives = "".join(f'<position joint="{joint}" kp="80" kv="2"/>' for joint in joints)
    floor, free = ('<geom type="plane" size="3 3 .1"/>', "<freejoint/>") if is_standing else ("", "")
    model = mujoco.MjModel.from_xml_string(xml.format(floor=floor, free=free, drives=drives))
    data, time, rows = mujoco.MjData(model), np.arange(1000) / 100, []
    pitch, roll = np.outer(np.sin(3 * time), [1, 1, -1, -1]), np.outer(np.sin(4.7 * time), [1, -1, 1, -1])
    commands = ((0.6 + 0.12 * pitch + 0.08 * roll)[..., None] * [1, -2]).reshape(-1, 8)
    data.qpos[-8:] = commands[0]
    for data.ctrl in commands:
        rows.append([*data.qpos[-8:], *np.roll(data.xquat[1] if data.time else [1, 0, 0, 0], -1)])
        mujoco.mj_step(model, data, 5)
    position, orientation = np.split(np.array(rows), [8], axis=1)
    log = {"time": time, "position": position, "position_command": commands, "base_orientation": orientation}
    return recording_from(log, joints), robot_from(xml.format(floor="", free="", drives=""))


def decided(recording, robot):
    settings, findings = with_base_decided(SplitSettings(base="auto"), recording, robot)
    return settings.base, findings


def test_the_ground_and_a_turned_imu_are_noticed_with_no_torque_and_no_gains():
    assert decided(*rocking(is_standing=False)) == ("fixed", [])
    recording, robot = rocking(is_standing=True)
    assert decided(recording, robot) == ("free", [])

    def with_orientation(values):
        others = {name: signal for name, signal in recording.channels.items() if name != "base_orientation"}
        added = {} if values is None else {"base_orientation": Signal(recording.position.time, values)}
        return replace(recording, channels=others | added)

    straight = recording.channels["base_orientation"].values
    for mount in ([0, 0, np.pi / 2], [np.pi, 0, 0]):
        turned = in_base_frame("base_orientation", straight, mount)
        base, (finding,) = decided(with_orientation(turned), robot)
        mended = in_base_frame("base_orientation", turned, finding.changes[0].value)
        assert (base, finding.code) == ("free", "imu_mounting")
        assert np.abs((mended * straight).sum(axis=1)) == pytest.approx(1)
    _, (finding,) = decided(with_orientation(None), robot)
    assert finding.code == "on_the_ground" and "IMU" in finding.fix
