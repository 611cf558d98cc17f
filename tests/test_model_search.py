"""With nothing but the files, the default recipe finds the right model or names what is wrong with the log."""

import re

import numpy as np
import pytest
import yaml

from benchmarks import plain_mujoco as plain
from benchmarks.coverage import coverage
from sysid_pipeline import Workspace
from sysid_pipeline.campaign.history.frozen import open_run
from tests.support import ALL_KNOWN, LEG_JOINTS, as_json, codes, leg_log, report_of, succeed, summary_of, sysid

ARM = {"friction": (0.4, 0.2), "viscous": (0.3, 0.1), "armature": (0.05, 0.02)}
BY_TORQUE = ("inertia", "effort_offset", "effort_lag")  # what every such fit has beside the joints' terms
PANDA = plain.panda_xml(plain.PANDA_TRUTH)


def values(summary, family):
    return [entry["value"] for entry in summary["parameters"][family].values()]


def assert_true_values(summary, truth, tolerance):
    assert summary["accepted"] and set(summary["parameters"]) == set(truth)
    for family, true in truth.items():
        assert values(summary, family) == pytest.approx(true, rel=tolerance), family


def follow_the_advice(folder, robot, log):
    """Fit again, with the mapping lines of the last run's next step."""
    mapping = yaml.safe_load("\n".join(re.findall(r"`(\w+: \{.*?\})`", summary_of(folder / "work")["next"])))
    (folder / "mended.yaml").write_text(yaml.safe_dump(mapping))
    succeed("fit", folder / "mended", "--robot", robot, "--train", log, "--mapping", folder / "mended.yaml")
    return summary_of(folder / "mended")


SETUPS = {
    "plain": ("arm", ARM),
    "on_a_wall": ("arm", ARM | {"mount": [np.pi / 2]}),
    "zero_offset": ("arm", ARM | {"encoder_bias": (0.15, -0.2)}),
    "saturates": ("arm_25Nm", ARM | {"effort_limit": (4, 1.5)}),
    "profile_velocity": ("arm", ARM | {"target_speed": (1.5, 1.5)}),
    "wraps_at_pi": ("turret", ARM),
    "speed_mode": ("wheel", {"friction": [0.4], "viscous": [0.03], "armature": [0.01]}),
    "differential": ("differential", ARM),
}


@pytest.mark.real
@pytest.mark.parametrize("name", SETUPS)
def test_a_setup_gives_its_true_values_and_no_other_family(awkward_logs, tmp_path, name):
    robot, truth = SETUPS[name]
    folder = awkward_logs / "setups"
    succeed("fit", tmp_path, "--robot", folder / f"{robot}.xml", "--train", folder / f"{name}.csv", ALL_KNOWN)
    summary = summary_of(tmp_path)
    assert_true_values(summary, truth, 0.01)
    assert summary["trust"]["level"] == "values"
    if name == "speed_mode":
        for family in ARM:
            for entry, true in zip(summary["parameters"][family].values(), truth[family]):
                assert entry["low"] <= true <= entry["high"]


@pytest.mark.real
def test_a_log_with_no_commands_gives_friction_and_holds_the_rest_in_its_intervals(awkward_logs, tmp_path):
    """Samples of a servo's effort miss its feedback in between, which looks like viscous friction and armature."""
    folder = awkward_logs / "setups"
    succeed("fit", tmp_path, "--robot", folder / "arm_motors.xml", "--train", folder / "no_commands.csv")
    summary = summary_of(tmp_path)
    assert set(summary["parameters"]) == {*ARM, *BY_TORQUE}
    assert values(summary, "friction") == pytest.approx(ARM["friction"], rel=0.06)
    for family, truth in ARM.items():
        for entry, true in zip(summary["parameters"][family].values(), truth):
            assert entry["low"] <= true <= entry["high"]


@pytest.mark.real
def test_wrapped_angles_give_the_same_with_a_mapping_that_unwraps(awkward_logs, tmp_path):
    folder = awkward_logs / "setups"
    files = ("--robot", folder / "turret.xml", "--train", folder / "wraps_at_pi.csv")
    succeed("fit", tmp_path, *files, "--mapping", folder / "unwrap.yaml")
    assert_true_values(summary_of(tmp_path), ARM, 0.01)


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("elbow_reversed", "reversed_joint"),
        ("joints_swapped", "swapped_joints"),
        ("commands_as_positions", "exchanged_channels"),
    ],
)
def test_a_faulty_setup_is_named_with_the_lines_that_mend_it(awkward_logs, tmp_path, name, code):
    robot, log = awkward_logs / "setups/arm.xml", awkward_logs / f"setups/{name}.csv"
    assert sysid("fit", tmp_path / "work", "--robot", robot, "--train", log).returncode == 3
    summary = summary_of(tmp_path / "work")
    assert summary["trust"]["level"] == "none" and codes(summary["findings"], "error") == {code}
    mended = follow_the_advice(tmp_path, robot, log)
    for family, true in ARM.items():
        assert sorted(values(mended, family)) == pytest.approx(sorted(true), rel=0.01)


def panda_log(xml=PANDA):
    return plain.noisy(plain.record(xml, *plain.multisine(16, plain.PANDA_HOME)), levels={"position": 1e-4})


def with_limited_speed(most):
    time, commands = plain.multisine(16, plain.PANDA_HOME)
    targets, step = np.repeat(commands, 5, axis=0), 0.002
    for row in range(1, len(targets)):
        targets[row] = targets[row - 1] + np.clip(targets[row] - targets[row - 1], -most * step, most * step)
    position = plain.record(PANDA, step * np.arange(len(targets)), targets)["position"][::5]
    return plain.noisy({"time": time, "position": position, "position_command": commands}, levels={"position": 1e-4})


def changed(log, change, channels=("position", "position_command")):
    return log | {name: change(log[name]) for name in channels}


def fit_panda(folder, log, *options):
    (folder / "panda.xml").write_text(plain.panda_xml(plain.PANDA_NOMINAL))
    plain.write_csv(folder / "log.csv", log, plain.PANDA_JOINTS)
    done = sysid("fit", folder / "work", "--robot", folder / "panda.xml", "--train", folder / "log.csv", *options)
    return done, summary_of(folder / "work")


ZEROS = np.array([0, 0.15, -0.1, 0.2, 0, -0.15, 0])
PHYSICAL = {
    "nothing": (panda_log, set()),
    "ceiling": (lambda: panda_log(PANDA.replace("<option ", '<option gravity="0 0 9.81" ')), {"mount"}),
    "wall": (lambda: panda_log(PANDA.replace("<option ", '<option gravity="9.81 0 0" ')), {"mount"}),
    "zeros": (lambda: changed(panda_log(), lambda angles: angles + ZEROS), {"encoder_bias"}),
    "saturation": (lambda: panda_log(PANDA.replace("-87 87", "-38 38")), {"effort_limit"}),
    "speed limit": (lambda: with_limited_speed(0.8), {"target_speed"}),
    "wrap": (lambda: changed(panda_log(), lambda angles: angles % (2 * np.pi)), set()),
}


@pytest.mark.real
@pytest.mark.parametrize("name", PHYSICAL)
def test_a_pandas_true_values_come_back_from_positions_and_commands(tmp_path, name):
    log, families = PHYSICAL[name]
    summary = fit_panda(tmp_path, log())[1]
    assert summary["accepted"] and set(summary["parameters"]) == {*plain.PANDA_TRUTH, *families}
    for family, true in plain.PANDA_TRUTH.items():
        assert values(summary, family) == pytest.approx(true, rel=0.04)


def exchanged(log):
    return log | {"position": log["position_command"], "position_command": log["position"]}


FAULTS = {
    **{
        f"joint{number} reversed": (
            lambda log, joint=number - 1: changed(log, lambda q: q * np.where(np.arange(7) == joint, -1, 1)),
            f"joint{number}: -1",
        )
        for number in (1, 2, 3, 4, 5)
    },
    "1 and 3 exchanged": (lambda log: changed(log, lambda q: q[:, [2, 1, 0, 3, 4, 5, 6]]), "joint1: joint3"),
    "2 and 5 exchanged": (lambda log: changed(log, lambda q: q[:, [0, 4, 2, 3, 1, 5, 6]]), "joint2: joint5"),
    "channels exchanged": (exchanged, "field: position_command"),
    "slow clock": (lambda log: log | {"time": log["time"] * 2}, "scale: 0.5"),
}


@pytest.mark.real
@pytest.mark.parametrize("name", FAULTS)
def test_a_pandas_faulty_log_is_refused_with_its_mapping_line(tmp_path, name):
    fault, line = FAULTS[name]
    done, summary = fit_panda(tmp_path, fault(panda_log()))
    assert done.returncode in (2, 3) and not summary["accepted"] and line in summary["next"]


@pytest.mark.real
@pytest.mark.parametrize("meaning", ["motor", "current"])
def test_a_panda_is_identified_from_position_and_effort_alone(tmp_path, meaning):
    time, commands = plain.multisine(12, plain.PANDA_HOME, rate=500)
    log = plain.noisy(plain.record(PANDA, time, commands), levels={"position": 1e-5, "velocity": 1e-3, "effort": 0.01})
    del log["position_command"]
    log["effort"] /= 1 if meaning == "motor" else 8.0
    (tmp_path / "mapping.yaml").write_text(f"effort: {{meaning: {meaning}}}")
    summary = fit_panda(tmp_path, log, "--mapping", tmp_path / "mapping.yaml")[1]
    assert summary["accepted"] and "gain" not in summary["parameters"]
    # The last joint carries next to nothing, so its current has no scale.
    assert values(summary, "friction")[:6] == pytest.approx(plain.PANDA_TRUTH["friction"][:6], rel=0.05)


@pytest.mark.real
def test_no_joint_of_a_humanoid_gets_worse_although_half_of_them_hardly_move(tmp_path):
    random, names = np.random.default_rng(0), plain.HUMANOID_JOINTS
    truth = plain.humanoid_xml(random.uniform(0.6, 1.8, (3, len(names))))
    (tmp_path / "robot.xml").write_text(plain.humanoid_xml(np.ones((3, len(names)))))
    for name, seed, reach in (("train", 0, np.where(np.arange(len(names)) < 15, 0.4, 0.004)), ("new", 1, 0.4)):
        time, commands = plain.multisine(12, np.zeros(len(names)), seed, reach=1.0)
        log = plain.noisy(
            plain.record(truth, time, commands * reach), seed, levels={"position": 2e-4, "velocity": 0.01}
        )
        plain.write_csv(tmp_path / f"{name}.csv", log, names)
    succeed(
        "fit",
        tmp_path / "work",
        "--robot",
        tmp_path / "robot.xml",
        "--train",
        tmp_path / "train.csv",
        "--test",
        tmp_path / "new.csv",
    )
    before, after = (
        open_run(tmp_path / "work").scores("joints", stage)["roles"]["test"]["joints"]
        for stage in ("baseline", "replay")
    )
    ratios = {name: after[name]["position_rmse"] / before[name]["position_rmse"] for name in names}
    assert max(ratios.values()) < 1.02 and np.median([ratios[name] for name in names[:15]]) < 0.2, ratios


def test_the_search_adds_what_a_leg_lacks_and_every_later_command_uses_it(tmp_path):
    (robot := tmp_path / "leg.xml").write_text(plain.legs_xml(1))
    truth = plain.legs_xml(1, friction=0.25).replace("<body ", '<body gravcomp="1" ')
    log = plain.noisy(plain.record(truth, *plain.multisine(6, np.zeros(3)), delay=0.014), levels={"position": 1e-4})
    file, root = plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS), tmp_path / "work"
    done = succeed("fit", root, "--robot", robot, "--train", file, ALL_KNOWN)
    summary, solution = summary_of(root), open_run(root).solution("joints")
    assert {step["change"] for step in solution["path"] if step["outcome"] == "kept"} == {"feedforward", "delay"}
    assert values(summary, "friction") == pytest.approx([0.25] * 3, rel=0.02)
    assert done.stdout.split()[:2] == ["trust:", "values."] and done.stdout.count("next:") == 1
    assert "kept" in [step["outcome"] for step in report_of(root)["solves"][0]["path"]]
    assert as_json("evaluate", "-C", root, file)["position_rmse"] < 2e-4
    assert Workspace(root).problem("joints").solve().values == pytest.approx(solution["values"])
    exported = as_json("export", "-C", root, "--to", "mjcf", "--output", tmp_path / "out.xml")["held_out"]["export"]
    assert exported["position_rmse"] < 3e-4


def test_an_explicit_fit_that_explains_nothing_is_not_accepted(tmp_path, leg_files):
    log = plain.write_csv(tmp_path / "log.csv", exchanged(leg_log(4, noise={"position": 1e-4})), LEG_JOINTS)
    options = ("--identify", "stiffness,damping", "analysis.enabled=false", "waive=[exchanged_channels,commands_late]")
    assert sysid("fit", tmp_path / "work", "--robot", leg_files.robot, "--train", log, *options).returncode == 3
    summary = summary_of(tmp_path / "work")
    assert not summary["phases"][0]["accepted"] and summary["trust"]["level"] == "none"
    assert not summary["changed"]
    assert sysid("export", "-C", tmp_path / "work", "--to", "mjcf", "--output", tmp_path / "out.xml").returncode == 3


@pytest.mark.real
@pytest.mark.parametrize(("autocorrelation", "most"), [(0.0, 0.99), (0.85, 1.0)])
def test_clean_logs_get_no_extra_family_and_their_intervals_hold(autocorrelation, most):
    """Filtered noise in the positions counts as misfit, which widens the intervals."""
    assert 0.9 <= coverage(10, autocorrelation, seconds=12, search=True) <= most
