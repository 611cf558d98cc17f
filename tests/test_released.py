"""Programs written against a release, and workspaces made by it, keep working.

released/names_COMMIT.txt lists what that commit's docs, tests, benchmarks and stages imported, with the arguments.
released/workspace_COMMIT.tar.xz is a finished workspace of that commit, on a simulated log.
"""

import functools
import inspect
import re
import tarfile

import pytest

from sysid_pipeline import Workspace
from tests.support import BIN, REPOSITORY, as_json, run, stages_run, succeed, summary_of

RELEASED = REPOSITORY / "tests" / "released"


@pytest.mark.parametrize("listing", sorted(RELEASED.glob("names_*.txt")), ids=lambda file: file.stem)
def test_every_released_name_takes_the_same_arguments_at_the_same_path(listing):
    for line in listing.read_text().splitlines():
        module, path, arguments = re.fullmatch(r"([\w.]+):([\w.]+)(?:\((.*)\))?", line).groups()
        first, *rest = path.split(".")
        found = functools.reduce(getattr, rest, getattr(__import__(module, fromlist=[first]), first))
        if not arguments:
            continue
        released, present = arguments.split(", "), inspect.signature(found).parameters.values()
        positional = [each.name for each in present if each.kind == each.POSITIONAL_OR_KEYWORD]
        assert set(released) <= {each.name for each in present}, line
        assert positional[: len(released)] == released[: len(positional)], line
        required = {each.name for each in present if each.default is each.empty and "VAR" not in each.kind.name}
        assert required <= set(released), line


def test_a_released_path_gives_the_very_same_object():
    from sysid_pipeline.campaign.workspace import Workspace as ReleasedWorkspace
    from sysid_pipeline.model import errors
    from sysid_pipeline.support.errors import InputError

    assert errors.InputError is InputError and ReleasedWorkspace is Workspace
    with pytest.raises(ImportError):
        from sysid_pipeline.model.errors import NoSuchError  # noqa: F401


@pytest.fixture(params=sorted(RELEASED.glob("workspace_*.tar.xz")), ids=lambda file: file.name)
def released(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "workspace"


def test_a_released_workspace_opens_audits_evaluates_and_exports(released, tmp_path):
    workspace = Workspace(released)
    log = released / workspace.config.first_training.path
    assert workspace.audit()["verified"] and workspace.problem("joints").names
    assert as_json("evaluate", "-C", released, log)["position_rmse"] < 3e-4
    for target, name in (("mjcf", "a.xml"), ("usd", "a.usda"), ("ranges", "a.yaml"), ("isaaclab", "a.py")):
        succeed("export", "-C", released, "--to", target, "--output", tmp_path / name)
    assert as_json("audit", tmp_path / "a.usda")["verified"]


@pytest.mark.parametrize(
    "command", [("sysid", "run"), pytest.param(("dvc", "repro"), marks=pytest.mark.installation)], ids=" ".join
)
def test_a_released_workspace_reruns_on_its_own_pipeline_to_the_same_values(released, command):
    before, pipeline = summary_of(released), (released / "dvc.yaml").read_bytes()
    asset = (released / before["asset"]).read_bytes()
    done = run(BIN / command[0], command[1], cwd=released)
    assert done.returncode == 0 and "solve" in stages_run(done), done.stderr
    after = summary_of(released)
    assert [phase["accepted"] for phase in after["phases"]] == [phase["accepted"] for phase in before["phases"]]
    for family, entries in before["parameters"].items():
        for key, entry in entries.items():
            assert after["parameters"][family][key]["value"] == pytest.approx(entry["value"], rel=1e-3)
    assert (released / "dvc.yaml").read_bytes() == pipeline
    succeed("restore", "-C", released, 1)
    assert (released / before["asset"]).read_bytes() == asset
