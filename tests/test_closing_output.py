"""What a fit ends with, for a person who has not read the manual."""

import re
import shlex

import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline.cli.closing import with_interval
from tests.support import ALL_KNOWN, LEG_JOINTS, leg_log, succeed, summary_of, sysid

NUMBER = r"[-+]?\d+(\.\d+)?(e[-+]\d+)?"
ACCEPTED = [
    "trust: values. You can use this model, and its values are measurements of your robot.",
    "It predicts held-out motion. All # values are determined.",
    "On motion that the fit never saw, the position error is # mrad RMS; the original model's was #.",
    "On unlike motion, expect # mrad or more. The logs reach # rad/s and # N m, and prove nothing beyond.",
    "What changed, with ninety-five percent intervals:",
    "friction, N m (was #) viscous, N m s/rad (was #) armature, kg m^# (was #)",
    *(f"{joint} # (# to #) # (# to #) # (# to #)" for joint in LEG_JOINTS),
    "next: Nothing is left to improve: the error is as small as the sensors' noise.",
    "To use the model: sysid export -C WORK --to mjcf --output identified.zip",
    "asset: WORK/runs/joints/gate/robot.usda",
    "report: WORK/runs/report.html (with # more note)",
]


def shape_of(text, root):
    """Its lines, without the figures and the layout."""
    text = re.sub(r"\b95%", "ninety-five percent", text.replace(str(root), "WORK"))
    return [" ".join(re.sub(NUMBER, "#", line).split()) for line in text.splitlines() if line.strip("─ ")]


def positions_alone(folder, elbow=1):
    log = {name: leg_log(6, friction=0.3)[name] for name in ("time", "position", "position_command")}
    log["position_command"][:, 1] *= elbow
    return plain.write_csv(folder / "log.csv", log, LEG_JOINTS)


def test_an_accepted_fit_says_what_a_person_asks_in_that_order(leg_files, tmp_path, monkeypatch):
    root = tmp_path / "work"
    done = succeed("fit", root, "--robot", leg_files.robot, "--train", leg_files.log, ALL_KNOWN, verbose=False)
    assert len((done.stdout + done.stderr).splitlines()) <= 30 and "running" not in done.stderr
    assert shape_of(done.stdout, root) == ACCEPTED
    assert f"{1000 * summary_of(root)['held_out']['after']['position_rmse']:.3g} mrad" in done.stdout
    monkeypatch.chdir(tmp_path)
    succeed(*shlex.split(done.stdout.partition("To use the model:")[2].splitlines()[0])[1:])
    assert (tmp_path / "identified.zip").is_file()


def test_a_partly_accepted_fit_names_what_is_not_known_and_the_phase_that_was_rejected(leg_files, tmp_path):
    root, files = tmp_path / "work", ("--robot", leg_files.robot, "--train", positions_alone(tmp_path))
    second = ("+phases.second={parameters:{encoder_bias:{}},gate:{cost_falls_percent:90}}", "campaign=[fit,second]")
    succeed("init", root, *files, "--identify", "friction,viscous,armature,damping")
    lines = shape_of(succeed("run", "-C", root, *second, verbose=False).stdout, root)
    assert lines[0] == "trust: motion. You can use this model to simulate motion like that in your logs."
    assert lines[4] == "The phase 'second' was rejected: cost changed by #% and must fall by at least #%."
    assert any(line.startswith("Cannot be told apart from other values in these logs: ") for line in lines)


def test_a_refused_fit_gives_the_cause_and_the_commands_that_mend_it(leg_files, tmp_path):
    file, root = positions_alone(tmp_path, elbow=-1), tmp_path / "work"
    done = sysid("fit", root, "--robot", leg_files.robot, "--train", file, verbose=False)
    cause, waiver, command = done.stderr[done.stderr.index("error:") :].splitlines()
    assert waiver == "If a finding is mistaken, waive it. In the workspace's folder: sysid run 'waive=[flipped_sign]'"
    assert done.returncode == 2 and "elbow" in cause and not done.stdout
    assert command == f"To make that edit: sysid fix -C {root}"
    succeed("fix", "-C", root)
    done = sysid("run", "-C", root, "phases.joints.gate.improve_percent.position=99.99", verbose=False)
    assert done.returncode == 3 and shape_of(done.stdout, root)[0] == "trust: none. Do not use this fit."
    assert "What changed" not in done.stdout and "sysid export" not in done.stdout and "no asset" in done.stdout


@pytest.mark.parametrize(
    ("low", "value", "high", "text"),
    [(0.06, 0.0913, 0.12, "0.0913 (0.06 to 0.12)"), (0.39991, 0.40002, 0.40013, "0.40002 (0.39991 to 0.40013)")],
)
def test_an_interval_has_the_digits_that_part_its_ends(low, value, high, text):
    assert with_interval({"low": low, "value": value, "high": high}) == text
