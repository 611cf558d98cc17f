"""Each fault gives its finding, and a clean log gives none."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, recording_from, robot_from
from sysid_pipeline.estimation.checks.setup import check_setup
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts
from sysid_pipeline.telemetry.reading.registry import read_meaning
from tests.support import LEG_JOINTS, codes, leg_log

LEG = robot_from(plain.legs_xml(1))
LOG = leg_log()
ROWS = np.arange(len(LOG["time"]))


def rows(chosen):
    return {name: values[chosen] for name, values in LOG.items()}


def changed(channel, column, values):
    copy = LOG[channel].copy()
    copy[:, column] = values
    return LOG | {channel: copy}


def still_wrist(motion):
    return {
        name: changed(name, 2, values)[name] for name, values in (("position", motion), ("position_command", motion))
    } | {"time": LOG["time"]}


FAULTS = {
    "gaps": rows((ROWS < 300) | (ROWS > 360)),
    "jitter": LOG | {"time": LOG["time"] + np.random.default_rng(0).uniform(0, 0.009, len(ROWS))},
    "duplicates": rows(np.sort(np.append(ROWS, [5, 9]))),
    "conflicting_stamps": LOG | {"time": (ROWS // 2) / 50},
    "clock_reset": LOG | {"time": LOG["time"] % 4},
    "low_rate": rows(ROWS[::60]),
    "missing_values": changed("position", 1, np.where(ROWS % 9, LOG["position"][:, 1], np.nan)),
    "stale_samples": rows(ROWS - (ROWS % 7 == 3)) | {"time": LOG["time"]},
    "frozen_sensor": changed("position", 0, np.where(ROWS > 300, LOG["position"][300, 0], LOG["position"][:, 0])),
    "jumps": rows(np.append(ROWS[:300], ROWS[550:])) | {"time": LOG["time"][:550]},
    "unwrapped": changed("position", 0, LOG["position"][:, 0] % (2 * np.pi)),
    "clipping": LOG | {"velocity": np.clip(LOG["velocity"], -1, 1)},
    "saturation": LOG | {"effort": np.clip(30 * LOG["effort"], -30, 30)},
    "degrees": LOG | {"position_command": np.degrees(LOG["position_command"])},
    "flipped_sign": changed("position_command", 1, -LOG["position_command"][:, 1]),
    "swapped_joints": LOG | {"position_command": LOG["position_command"][:, [1, 0, 2]]},
    "velocity_mismatch": changed("velocity", 2, np.degrees(LOG["velocity"][:, 2])),
    "velocity_lag": LOG | {"velocity": lfilter([0.25], [1, -0.75], LOG["velocity"], axis=0)},
    "effort_unsigned": LOG | {"effort": np.abs(LOG["effort"])},
    "effort_not_torque": LOG | {"effort": 1000 * LOG["effort"]},
    "joint_still": still_wrist(0.0),
    "no_reversal": still_wrist(LOG["time"] / 8),
    "outside_limits": still_wrist(LOG["position"][:, 2] + 2.5),
    "no_commands": {"time": LOG["time"], "position": LOG["position"]},
}


@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_is_found(tmp_path, code):
    recording, _ = load_recording(
        plain.write_csv(tmp_path / "log.csv", FAULTS[code], LEG_JOINTS), Mapping(), joint_facts(LEG)
    )
    found = {finding.code: finding for finding in list(read_meaning(recording, joint_facts(LEG)).findings)}
    assert code in found and (found[code].fix or found[code].severity == "note")


@pytest.mark.parametrize("seed", range(4))
def test_clean_logs_raise_nothing(seed):
    panda = robot_from(plain.panda_xml(plain.PANDA_NOMINAL))
    motion = plain.multisine(10, plain.PANDA_HOME, seed, rate=(25, 50, 100, 500)[seed])
    for robot, log in (
        (LEG, leg_log(seed=seed, friction=0.2, delay=0.01)),
        (panda, plain.noisy(plain.record(plain.panda_xml(plain.PANDA_TRUTH), *motion), seed, 0.85 * (seed % 2))),
    ):
        assert list(read_meaning(recording_from(log, robot.joint_names), joint_facts(robot)).findings) == []
        assert list(check_setup(dataset_from(robot, log), [])) == []


def test_a_robot_that_does_not_sag():
    log = plain.noisy(
        plain.record(plain.legs_xml(1).replace("<body ", '<body gravcomp="1" '), *plain.multisine(8, np.full(3, 0.7)))
    )
    (finding,) = check_setup(dataset_from(LEG, log), [])
    assert finding.code == "feedforward_mismatch" and "feedforward=gravity" in finding.fix
    assert list(check_setup(dataset_from(LEG, log, feedforward="gravity"), [])) == []


def test_a_lag_beyond_any_delay_suggests_auto_alignment():
    (finding,) = check_setup(dataset_from(LEG, leg_log(delay=0.536)), [])
    assert finding.code == "large_lag" and "0.53" in finding.cause and "align: auto" in finding.fix


@pytest.mark.parametrize(("stiffness", "code"), [(0.0, "no_gains"), (2e5, "unstable_drive")])
def test_gains_that_cannot_work(stiffness, code):
    robot = replace(LEG, dynamics=replace(LEG.dynamics, stiffness=np.full(3, stiffness)))
    assert code in codes(check_setup(dataset_from(robot, LOG), []))


def test_a_fast_wheel_is_only_suspected_of_degrees():
    time = LOG["time"][:, None]
    wheel = {"time": LOG["time"], "position": 40 * time, "velocity_command": 40 + 0 * time}
    findings = list(read_meaning(recording_from(wheel, ["wheel"]), None).findings)
    assert "degrees" in codes(findings, "warning") and not codes(findings, "error")
