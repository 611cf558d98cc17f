"""The package outside its checkout: from a wheel and from a git URL."""

import os
import shlex
import shutil
import sys
import sysconfig

import pytest

from benchmarks.browser import serving
from sysid_pipeline import inspect
from tests.pages import opened
from tests.support import BIN, REPOSITORY, run, stages_run, summary_of
from tests.test_docs import blocks

pytestmark = pytest.mark.installation


def installed_python(tmp_path, source):
    if not (uv := shutil.which("uv", path=BIN) or shutil.which("uv")):
        pytest.skip("uv is not installed")
    if source == "git" and not (REPOSITORY / ".git").exists():
        pytest.skip("this is not a git checkout")
    python, package = tmp_path / "venv/bin/python", f"git+{REPOSITORY.as_uri()}"
    if source == "wheel":
        assert run(uv, "build", "--wheel", "--out-dir", tmp_path, REPOSITORY).returncode == 0
        package = next(tmp_path.glob("*.whl"))
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    installed = run(uv, "pip", "install", "--no-deps", "--compile-bytecode", "--python", python, package)
    assert installed.returncode == 0, installed.stderr
    # The dependencies are borrowed from this environment. Its editable link to the checkout is not followed.
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_paths()["purelib"])
    assert run(python, "-c", "import sysid_pipeline; print(sysid_pipeline.__file__)", cwd=tmp_path).stdout.startswith(
        str(site)
    )
    return python


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_fits_the_go2(datasets, tmp_path, source):
    python = installed_python(tmp_path, source)
    robot, log = datasets / "usd/go2/go2.usda", datasets / "go2/iit_2026-04.npz"
    done = run(
        python.with_name("sysid"),
        "fit",
        "work",
        "--robot",
        robot,
        "--train",
        log,
        "--identify",
        "friction,viscous,armature,gain,delay",
        cwd=tmp_path,
    )
    assert done.returncode == 0 and summary_of(tmp_path / "work")["accepted"], done.stderr


def test_a_plain_install_follows_the_readme_on_the_go2_and_mends_a_damaged_lock(datasets, tmp_path):
    """With the newest libraries that pyproject.toml admits, as users get them, and not those of constraints.txt."""
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    scripts = tmp_path / "venv/bin"
    installed = run(BIN / "uv", "pip", "install", "--compile-bytecode", "--python", scripts / "python", REPOSITORY)
    assert installed.returncode == 0, installed.stderr
    commands = blocks("README.md", "text")[0].replace("arm.usda", shlex.quote(str(datasets / "go2/go2.xml")))
    commands = commands.replace("log.mcap", shlex.quote(str(datasets / "go2/xing_traj_0.npz")))
    commands += "head -c 700 my_arm/dvc.lock > cut && mv cut my_arm/dvc.lock && sysid run -C my_arm"
    done = run("bash", "-e", "-c", commands, cwd=tmp_path, PATH=f"{scripts}{os.pathsep}{os.defpath}")
    assert done.returncode == 0, done.stdout + done.stderr
    errors = summary_of(tmp_path / "my_arm")["held_out"]
    assert errors["after"]["position_rmse"] < errors["before"]["position_rmse"] / 2
    assert len(inspect(tmp_path / "arm_identified.xml")["joints"]) == 12


@pytest.mark.parametrize(
    ("robot", "log", "remedy"),
    [
        ("go2/go2.xml", "go2/xing_traj_0.npz", None),
        ("so101/so101_new_calib.xml", "so101/step_response", "Add with these answers"),
    ],
)
def test_an_installed_page_takes_a_real_robot_to_an_asset(datasets, tmp_path, robot, log, remedy):
    python, root = installed_python(tmp_path, "wheel"), tmp_path / "work"
    with serving(root, python=python) as served, opened(served.address) as tab:
        tab.choose_robot(datasets / robot)
        tab.pick_logs(datasets / log)
        if remedy:
            tab.press(remedy)
        tab.sees("with every peak kept")
        tab.check_and_solve()
        tab.go("results")
        asset = tab.download("USD", tmp_path / "robot.usda")
    name, fitted = next(iter(summary_of(root)["parameters"]["friction"].items()))
    assert {each["name"]: each["friction"] for each in inspect(asset)["joints"]}[name] == pytest.approx(fitted["value"])
    again = run(python.with_name("sysid"), "run", "--verbose", cwd=root)
    assert again.returncode == 0 and stages_run(again) == []


def test_an_installed_page_holds_the_demo(tmp_path):
    with (
        serving(tmp_path / "work", python=installed_python(tmp_path, "wheel")) as served,
        opened(served.address) as tab,
    ):
        tab.press("Try the demo")
        tab.sees("7 joints")
    assert (tmp_path / "work/data/simulated/demo.mcap").is_file()
