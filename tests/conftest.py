import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from tests import support
from tests.inputs import write_inputs

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=2000, database=None, derandomize=False)
settings.load_profile("quick")
os.environ["DVC_NO_ANALYTICS"] = "1"


@pytest.fixture(scope="session")
def datasets():
    if not (folder := os.environ.get("SYSID_DATASETS")):
        pytest.skip("SYSID_DATASETS does not name the folder of public recordings")
    return Path(folder)


@pytest.fixture(scope="session")
def awkward_logs(tmp_path_factory):
    """The folder that tests/inputs/README.md describes. All workers share it, so a test must not change it."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    folder = shared / "inputs"
    with FileLock(shared / "inputs.lock"):
        if not folder.exists():
            write_inputs(tmp_path_factory.mktemp("unfinished") / "inputs").rename(folder)
    return folder


@pytest.fixture(scope="session")
def leg_files(tmp_path_factory):
    """A nominal leg, and a simulated log of one with more friction."""
    return support.write_leg(tmp_path_factory.mktemp("leg"))


@pytest.fixture(scope="session")
def fitted_leg(tmp_path_factory, leg_files):
    root = tmp_path_factory.mktemp("fitted") / "work"
    support.succeed("fit", root, *leg_files.fit_options, dvc=True)
    return root


@pytest.fixture
def leg(tmp_path, fitted_leg):
    """A finished workspace that a test may change. It has been moved, which must not matter."""
    return Path(shutil.copytree(fitted_leg, tmp_path / "moved here"))


@pytest.fixture
def tab(leg):
    """The guided page of `leg`, in Chromium."""
    from benchmarks.browser import serving
    from tests.pages import opened

    with serving(leg) as served, opened(served.address, webgl=False) as page:
        yield page


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    root = support.copy_demo(tmp_path_factory.mktemp("demo"))
    support.succeed("run", "-C", root)
    return root


@pytest.fixture(scope="session")
def go2(tmp_path_factory, datasets):
    root = tmp_path_factory.mktemp("go2") / "work"
    support.run_example("go2/run.sh", datasets, root)
    return root
