"""Logs in memory, and a user's own reader and effect."""

import json
import shutil

import mujoco
import numpy as np
import pandas as pd
import pytest

import sysid_pipeline
from benchmarks import plain_mujoco as plain
from sysid_pipeline import InputError, Workspace
from tests.support import LEG_JOINTS, REPOSITORY, leg_log, run, summary_of, sysid

EXAMPLES = REPOSITORY / "examples/own_format"
AIR_DRAG = 0.15


def write_frames(path):
    """A leg in plain MuJoCo, with a torque that grows with the square of its speed."""
    model = mujoco.MjModel.from_xml_string(plain.legs_xml(1))
    data, (time, commands) = mujoco.MjData(model), plain.multisine(8, np.zeros(3), reach=0.9)
    frames = np.zeros(len(time), [("time", "<f8"), ("position", "<f4", 3), ("position_command", "<f4", 3)])
    noise = np.random.default_rng(0).normal(0, 1e-4, commands.shape)
    for row, command in enumerate(commands):
        frames[row], data.ctrl = (time[row], data.qpos + noise[row], command), command
        for _ in range(5):
            model.dof_damping = 0.05 + AIR_DRAG * np.abs(data.qvel)
            mujoco.mj_step(model, data)
    frames.tofile(path)


@pytest.mark.installation
def test_a_users_reader_and_effect_go_through_a_fit_an_export_and_an_audit(tmp_path):
    def command(*words):
        return run("sysid", *words, cwd=tmp_path)

    for name in ("frames_reader.py", "air_drag.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    (tmp_path / "leg.xml").write_text(plain.legs_xml(1))
    write_frames(tmp_path / "run1.frames")
    done = command(
        "fit", "work", "--robot", "leg.xml", "--train", "run1.frames", "plugins=[frames_reader.py,air_drag.py]"
    )
    assert done.returncode == 0, done.stderr
    fitted = summary_of(tmp_path / "work")["parameters"]["air_drag"]
    assert [row["value"] for row in fitted.values()] == pytest.approx([AIR_DRAG] * 3, rel=0.05)
    exported = json.loads(command("export", "-C", "work", "--to", "mjcf", "--output", "out.xml", "--json").stdout)
    assert "air_drag" in str(exported["not_represented"]) and mujoco.MjModel.from_xml_path(str(tmp_path / "out.xml"))
    kept = json.loads(command("export", "-C", "work", "--to", "controller", "--output", "out.py", "--json").stdout)
    assert kept["accepted"] and "add_air_drag" in (tmp_path / "out.py").read_text()
    audit = json.loads(command("audit", "-C", "work", "out.py", "--json").stdout)
    assert audit["verified"] and "air_drag.py" in str(audit) and "frames_reader.py" in str(audit)
    with (tmp_path / "air_drag.py").open("a") as file:
        file.write("# changed\n")
    assert "air_drag.py" in str(json.loads(command("audit", "-C", "work", "out.py", "--json").stdout)["problems"])


def test_an_effect_that_no_engine_could_run_is_refused_with_the_reason(tmp_path, leg_files):
    source = (EXAMPLES / "air_drag.py").read_text().replace("absolute(rate)", "(rate if rate > 0 else -rate)")
    (tmp_path / "bad.py").write_text(source)
    done = sysid("init", tmp_path / "work", f"plugins=[{tmp_path}/bad.py]", *leg_files.fit_options[:4])
    assert done.returncode == 2 and "a branch or a loop" in done.stderr


def test_the_notebook_finds_the_true_friction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells, names = json.loads((EXAMPLES / "from_arrays.ipynb").read_text())["cells"], {}
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        exec("".join(cell["source"]), names)
    assert names["friction"]["value"] == pytest.approx(0.3, rel=0.02)
    assert mujoco.MjModel.from_xml_path("pendulum_fitted.xml").dof_frictionloss[0] == pytest.approx(0.3, rel=0.02)


def test_calls_take_tables_arrays_and_a_spec(tmp_path, leg):
    log, spec = leg_log(), mujoco.MjSpec.from_string(plain.legs_xml(1))
    plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS)
    table = pd.read_csv(tmp_path / "log.csv")
    from_file = Workspace(leg).evaluate(tmp_path / "log.csv")["position_rmse"]
    assert [Workspace(leg).evaluate(given)["position_rmse"] for given in (table, log)] == pytest.approx([from_file] * 2)
    assert sysid_pipeline.inspect(table, robot=spec)["joints"] == list(LEG_JOINTS)
    workspace = Workspace.create(tmp_path / "new", robot=spec, train=[table])
    workspace.add(validation=leg_log(seed=1))
    assert workspace.run(until="check")["engine"]
    with pytest.raises(InputError, match="DataFrame"):
        Workspace.create(tmp_path / "other", robot=spec, train=[3])
