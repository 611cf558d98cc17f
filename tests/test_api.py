"""The library's calls, events, errors and history."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pydantic import TypeAdapter

from benchmarks import plain_mujoco as plain
from sysid_pipeline import InputError, SysidError, Workspace
from sysid_pipeline.artifacts.analysis import Analysis, Check
from sysid_pipeline.artifacts.history import RunRecord
from sysid_pipeline.artifacts.provenance import Provenance
from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.artifacts.scores import Scores
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.artifacts.verdicts import VerdictFile
from sysid_pipeline.campaign.config.params import is_composed, note_composed
from sysid_pipeline.campaign.execution import progress
from sysid_pipeline.campaign.execution.progress import PHASE_STAGES
from sysid_pipeline.cli import progress_bar
from sysid_pipeline.support.events import (
    FindingRaised,
    Iteration,
    Message,
    Progress,
    StageCached,
    StageProgress,
    StageStarted,
    as_line,
    listening,
)
from tests.support import (
    LEG_JOINTS,
    as_json,
    edit,
    leg_log,
    refused,
    stages_run,
    succeed,
    summary_of,
    sysid,
)

ASSET = "runs/fit/gate/robot.usda"


def test_a_run_tells_its_events_and_prints_nothing(leg_files, tmp_path, capfd):
    workspace = Workspace.create(tmp_path / "work", robot=leg_files.robot, train=[leg_files.log], identify=["friction"])
    events = []
    check = workspace.run(until="check", on_event=events.append)
    assert check["rank"] == 3 and not (workspace.runs / "fit/solve").exists() and workspace.history() == []
    events.clear()
    summary = workspace.run(["phases.fit.solver.seed=1"], on_event=events.append)
    stages = {kind: [each.stage for each in events if isinstance(each, kind)] for kind in (StageCached, StageStarted)}
    assert stages[StageCached] == ["source", "ingest", "align", "chunk", "check"]
    assert stages[StageStarted] == ["configure", *PHASE_STAGES[1:], "analyse", "report"]
    costs = [each.cost for each in events if isinstance(each, Iteration) and each.stage == "solve"]
    shares = [each.share for each in events if isinstance(each, Progress)]
    assert costs == sorted(costs, reverse=True) and costs[-1] < costs[0]
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1) and len(set(shares)) > 14
    told = [each.message for each in events if isinstance(each, FindingRaised)]
    assert told and sorted(told) == sorted(each["message"] for each in summary["findings"])
    assert capfd.readouterr() == ("", "")


def test_the_time_left_follows_the_solves_pace(monkeypatch):
    events, now = [], [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with listening(events.append):
        run = progress.RunProgress({"recordings": {}, "simulated": {}, "phases": {"a": {}, "b": {}}}, None)
    run(StageStarted("solve", "a"))
    now[0] = 20.0
    run(StageProgress("solve", "a", 0.25))
    # 60 s remain of this solve, and the next is taken to last 80 s too.
    assert events[-1].seconds_left == pytest.approx(140) and "about 2 min left" in as_line(events[-1])


def test_a_long_run_shows_a_bar_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress_bar, "_QUICK_SECONDS", 0)
    with progress_bar.progress_bar() as bar:
        bar(Progress("solve", "fit", 0.5, 30.0))
        bar(Message(None, None, "saved [stiffness]"))
    shown = capsys.readouterr().err
    assert "about 30 s left" in shown and "Fitting" in shown and "saved [stiffness]" in shown


def test_a_config_is_composed_again_when_anything_behind_it_changes(leg):
    note_composed(leg, [])
    assert is_composed(leg, []) and not is_composed(leg, ["align=auto"])
    for file in (leg / "params.yaml", leg / "conf/phase/fit.yaml"):
        file.write_text(f"{file.read_text()}# edited\n")
        assert not is_composed(leg, [])
        note_composed(leg, [])
    (leg / "conf/extra.yaml").write_text("align: ${oc.env:ALIGN}")
    note_composed(leg, [])
    assert not is_composed(leg, [])


def test_events_are_printed_as_json_lines(leg):
    lines = [json.loads(line) for line in succeed("run", "-C", leg, "--events").stdout.splitlines()]
    assert {"stage_started", "iteration", "progress"} <= {line["event"] for line in lines} and lines[-1]["share"] == 1


def test_traces_hold_the_log_and_give_the_summarys_errors(fitted_leg, leg_files):
    frame = Workspace(fitted_leg).traces("log")
    logged, elbow = np.genfromtxt(leg_files.log, delimiter=",", names=True), frame[frame.joint == "elbow"]
    assert np.allclose(elbow.measured, logged["positionelbow"]) and np.allclose(elbow.time, logged["time"])
    assert np.allclose(elbow.command, logged["position_commandelbow"])
    held_out = frame[frame.role == "validation"]
    for when, figures in summary_of(fitted_leg)["held_out"].items():
        assert np.sqrt(np.mean((held_out[when] - held_out.measured) ** 2)) == pytest.approx(figures["position_rmse"])


def test_edits_keep_comments_and_a_bad_one_changes_nothing(leg):
    workspace, file = Workspace(leg), leg / "conf/phase/fit.yaml"
    edit(file, "parameters:", "# measured on the bench\nparameters:")
    workspace.edit(
        {"phases.fit.parameters.friction.bounds": [0, 2], "align": 0.01}, unset=["phases.fit.parameters.viscous"]
    )
    config, text = workspace.compose(), file.read_text()
    assert "# measured on the bench" in text and "@package phases.fit" in text and config.align == 0.01
    assert list(config.phases["fit"].parameters) == ["friction"]
    with pytest.raises(InputError) as refusal:
        workspace.edit({"align": "none", "phases.fit.solver.seed": "many"})
    assert (refusal.value.file, refusal.value.key) == (str(file), "phases.fit.solver.seed")
    assert file.read_text() == text and workspace.compose() == config
    workspace.edit(["recipe=manipulator"])
    assert workspace.compose().campaign == ("manipulator",)


def test_a_stages_error_keeps_its_parts_across_processes(leg):
    Workspace(leg).edit({"phases.fit.parameters.friction.joints": ["elbo"]})
    with pytest.raises(InputError) as refusal:
        Workspace(leg).run()
    error = pickle.loads(pickle.dumps(refusal.value))
    assert error.file == str(leg / "conf/phase/fit.yaml") and error.key.startswith("phases.fit.parameters.friction")
    assert "elbo" in error.cause and "Did you mean 'elbow'" in error.fix and str(error) == str(refusal.value)


def test_threads_get_their_own_config(leg, tmp_path):
    workspaces = [Workspace(leg), Workspace(shutil.copytree(leg, tmp_path / "other"))]
    for seed, workspace in enumerate(workspaces):
        workspace.edit({"phases.fit.solver.seed": seed})
    with ThreadPoolExecutor(2) as pool:
        seeds = pool.map(lambda workspace: workspace.compose().phases["fit"].solver.seed, workspaces * 6)
        assert list(seeds) == [0, 1] * 6
        list(pool.map(lambda workspace: workspace.run(), workspaces))
    assert [workspace.audit()["phases"][0]["seed"] for workspace in workspaces] == [0, 1]


def test_add_run_compare_and_restore(leg, tmp_path):
    first, conf = (leg / ASSET).read_bytes(), (leg / "conf/config.yaml").read_text()
    second_day = plain.write_csv(tmp_path / "day 2.csv", leg_log(seed=1, friction=0.3, viscous=0.15), LEG_JOINTS)
    succeed("add", "-C", leg, "--train", second_day)
    assert "already the recording 'day_2'" in refused("add", "-C", leg, "--test", second_day)
    succeed("run", "-C", leg, "phases.fit.gate.worsen_percent.position=50", dvc=True)
    assert (leg / ASSET).read_bytes() != first
    result = as_json("compare", "-C", leg, 1, 2)
    assert result["data"]["day_2"][0] is None and result["config"]["phases.fit.gate.worsen_percent.position"] == [2, 50]
    one, two = result["parameters"]["friction"]["elbow"]
    assert one["high"] < 0.26 < two["value"]
    own, new = ([each["position_rmse"] for each in pair] for pair in list(result["held_out"].values())[1:])
    assert own[0] == pytest.approx(result["runs"][0]["held_out"]["after"]["position_rmse"])
    assert own[0] < own[1] and new[0] > new[1] and "not used" in succeed("compare", "-C", leg, 1, 2).stdout

    edit(leg / "conf/config.yaml", "waive: []", "waive: [never_run]")
    assert "Edits that no run had used" in succeed("restore", "-C", leg, 1).stderr
    assert (leg / ASSET).read_bytes() == first and (leg / "conf/config.yaml").read_text() == conf
    assert "never_run" in next(leg.glob("history/unsaved_*/conf/config.yaml")).read_text()
    assert stages_run(succeed("run", "-C", leg, dvc=True)) == [] and Workspace(leg).audit()["verified"]
    succeed("restore", "-C", leg, 2)
    assert stages_run(succeed("run", "-C", leg, dvc=True)) == []
    assert [(run["number"], run["current"]) for run in as_json("history", "-C", leg)["runs"]] == [(1, False), (2, True)]


def test_a_rejected_run_never_costs_an_accepted_one(leg, tmp_path):
    first = (leg / ASSET).read_bytes()
    done = sysid("run", "-C", leg, "phases.fit.gate.cost_falls_percent=99.99")
    assert done.returncode == 3 and "Run 1 was accepted and is kept" in done.stdout and "unchanged" not in done.stdout
    assert [run["accepted"] for run in Workspace(leg).history()] == [True, False]
    export = ("export", "-C", leg, "--to", "usd", "--output", tmp_path / "robot.usda")
    assert sysid(*export).returncode == 3 and "from run 1" in succeed(*export, "--run", 1).stdout
    assert Workspace(leg).restore(1)["accepted"] and (leg / ASSET).read_bytes() == first
    with pytest.raises(SysidError, match="unknown run '7'"):
        Workspace(leg).restore(7)


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        ("runs/summary.json", Summary),
        ("runs/chunk/log/chunks.json", RecordingReport),
        ("runs/fit/check/check.json", Check),
        ("runs/fit/replay/scores.json", Scores),
        ("runs/fit/solve/solution.json", SolutionRecord),
        ("runs/fit/gate/verdict.json", VerdictFile),
        ("runs/fit/gate/robot.provenance.json", Provenance),
        ("runs/analysis/analysis.json", Analysis),
        ("history/run-*.json", RunRecord),
    ],
)
def test_a_stages_file_is_exactly_its_declared_type(fitted_leg, file, kind):
    content = json.loads(
        next(fitted_leg.glob(file)).read_text(),
        object_hook=lambda node: {key: node[key] for key in node if key != "format"},
    )
    assert TypeAdapter(kind).validate_python(content) == content
