"""The docs' commands run, and their lists are complete."""

import re
import shutil
import sys
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.browser import serving
from benchmarks.harness import recording_from
from benchmarks.manual import SERIES, commands_of, prepared, printed
from sysid_pipeline.cli.main import build_parser
from sysid_pipeline.estimation.terms.families import FAMILIES
from sysid_pipeline.telemetry.mcap_writer import write_controller_states
from sysid_pipeline.web import result_routes, run_routes, setup_routes
from tests.support import LEG_JOINTS, REPOSITORY, copy_demo, leg_log, run, succeed, summary_of


def page(name):
    return (REPOSITORY / name).read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.installation
def test_the_readme_and_the_tutorial_run(tmp_path):
    root = copy_demo(tmp_path)
    assert blocks("README.md", "sh") == ["make demo\nmake test\n"]
    # This environment stands in for the one that `make` would install, and this test is part of `make test`.
    (root / ".venv").symlink_to(sys.prefix)
    done = run("make", "--file", REPOSITORY / "Makefile", "--old-file", "setup", "demo", cwd=root)
    assert done.returncode == 0, done.stderr
    before = summary_of(root)["held_out"]["after"]["position_rmse"]
    done = run("bash", "-e", "-c", "".join(blocks("docs/tutorial.md", "sh")), cwd=root)
    assert done.returncode == 0, done.stdout + done.stderr
    assert summary_of(root)["held_out"]["after"]["position_rmse"] < 0.8 * before
    done = run(sys.executable, "-c", "".join(blocks("docs/python.md", "python")), cwd=root)
    assert done.returncode == 0, done.stderr

    (root / "arm.usda").symlink_to(root / "data/panda/panda.usda")
    own_robot = blocks("README.md", "text")[0].replace(
        "log.mcap", "data/simulated/demo.mcap align=0.536 robot.controller.feedforward=gravity"
    )
    done = run("bash", "-e", "-c", own_robot, cwd=root)
    assert done.returncode == 0 and (root / "arm_identified.xml").is_file(), done.stdout + done.stderr


# `test_lerobot`, `make test-engines` and `test_sweeps` run their like. The rest need ROS, Slurm or a person.
ELSEWHERE = ("sysid record", "ros2 ", "sysid install-engine", "sysid sweep --launcher", "sysid ui", "configure ->")


def test_no_block_of_commands_is_left_untested():
    run_here = {"README.md", "your-robot.md", "teams.md", "page.md"}
    files = [file.relative_to(REPOSITORY) for file in (REPOSITORY / "docs").glob("*.md") if file.name not in run_here]
    assert [each for file in files for each in blocks(file, "text") if not each.startswith(ELSEWHERE)] == []


@pytest.mark.installation
def test_the_other_pages_commands_run_on_a_simulated_leg(leg, tmp_path):
    def follow(script, folder, **variables):
        done = run("bash", "-e", "-c", script, cwd=folder, **variables)
        assert done.returncode == 0, script + done.stdout + done.stderr
        return done.stdout

    (tmp_path / "arm.xml").write_text(plain.legs_xml(1))
    (tmp_path / "go2").mkdir()
    np.savez(tmp_path / "go2/xing_traj_1.npz", joint_names=LEG_JOINTS, **leg_log(seed=1, friction=0.25, viscous=0.15))
    plain.write_csv(tmp_path / "loaded.csv", leg_log(friction=0.25), LEG_JOINTS)
    fit, payload = blocks("docs/your-robot.md", "text")
    follow(payload, tmp_path)
    shutil.rmtree(tmp_path / "my_arm")
    succeed("export", "-C", leg, "--to", "usd", "--output", tmp_path / "arm.usda")
    for seed, name in enumerate(("log", "other")):
        log = leg_log(seed=seed, friction=0.5)
        write_controller_states(tmp_path / f"{name}.mcap", recording_from(log, LEG_JOINTS), 1_780_000_000)
    follow(fit, tmp_path)
    history, sweeps, _ = blocks("docs/teams.md", "text")
    follow(history, leg.rename(tmp_path / "legs").parent)
    follow(sweeps, tmp_path / "legs")
    with serving(tmp_path / "legs") as served:
        address = urlsplit(served.address)
        answers = follow(
            blocks("docs/page.md", "text")[1],
            tmp_path,
            PORT=str(address.port),
            TOKEN=parse_qs(address.query)["token"][0],
        )
    assert "stage_started" in answers and "refused" not in answers


def test_every_finding_command_and_family_is_documented():
    source = "".join(file.read_text() for file in (REPOSITORY / "sysid_pipeline").rglob("*.py"))
    found = set(re.findall(r'(?:Finding|remark)\(\s*"(\w+)"', source))
    assert len(found) > 50 and [code for code in found if f"`{code}`" not in page("docs/troubleshooting.md")] == []
    commands = re.findall(r"^    (\S+)", build_parser().format_help().partition("commands:")[2], re.MULTILINE)
    assert len(commands) > 10 and [name for name in commands if f"`sysid {name}" not in page("docs/reference.md")] == []
    assert [name for name in FAMILIES if f"| `{name}` |" not in page("docs/parameters.md")] == []


def test_links_lead_somewhere():
    for file in (*REPOSITORY.glob("*.md"), *(REPOSITORY / "docs").glob("*.md")):
        for path, heading in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", file.read_text()):
            target = file.parent / path if path else file
            assert target.exists(), f"{file.name}: {path}"
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if heading else []
            assert heading in ["", *(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles)], (
                file.name
            )


def test_the_code_points_at_pages_that_exist():
    files = [file for folder in ("sysid_pipeline", "examples") for file in (REPOSITORY / folder).rglob("*.py")]
    named = {name for file in files for name in re.findall(r"docs/[\w-]+\.md", file.read_text())}
    assert len(named) > 5 and [name for name in named if not (REPOSITORY / name).is_file()] == []


def test_the_manual_does_not_grow():
    files = [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")]
    assert len(files) <= 28
    assert sum(len(file.read_text().split()) for file in files) <= 28_000


def gist(output):
    """The exit status and the trust; and the errors in mrad, N m or mm."""
    errors = re.findall(r"(?:position|torque|tool's) error is (\S+) (?:mrad|N m|mm)", output)
    return re.findall(r"^\[exit status \d+\]|^trust: \w+", output, re.MULTILINE), list(map(float, errors))


@pytest.mark.real
@pytest.mark.parametrize("series", SERIES, ids=lambda series: series[0])
def test_the_guides_commands_print_what_they_show(series, datasets, tmp_path):
    folder, commands = prepared(tmp_path, datasets), [each for guide in series for each in commands_of(guide)]
    assert commands
    for command, shown in commands:
        (verdict, errors), output = gist(shown), printed(command, folder)
        assert gist(output) == (verdict, pytest.approx(errors, rel=0.25)), f"{command}\n{output}"


def test_every_route_is_documented():
    paths = {each.path for module in (result_routes, run_routes, setup_routes) for each in module.ROUTES}
    patterns = [re.sub(r"{.*?}", "[A-Z]+", path) + "[`?]" for path in paths]
    assert len(paths) > 20 and [each for each in patterns if not re.search(each, page("docs/page.md"))] == []
