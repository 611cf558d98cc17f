"""The package outside its checkout: from a wheel and from a git URL."""

import shutil
import sys
import sysconfig

import pytest

from tests.support import BIN, REPOSITORY, run, summary_of

pytestmark = pytest.mark.installation


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_fits_the_go2(datasets, tmp_path, source):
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
