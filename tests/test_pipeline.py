"""What gates pass on, and how bad input ends."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.campaign.stages import replay
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.storage import sha256
from tests import logs, support
from tests.support import (
    LEG_JOINTS,
    as_json,
    codes,
    edit,
    leg_log,
    refused,
    succeed,
    summary_of,
    sysid,
)

ASSET = "runs/fit/gate/robot.usda"


def test_a_fit_recovers_the_truth_and_fills_the_summary(fitted_leg):
    summary = summary_of(fitted_leg)
    assert (
        summary["format"] == 1
        and summary["accepted"]
        and summary["asset"] == ASSET
        and summary["alignment"] == {"log": 0.0}
    )
    assert summary["held_out"]["after"]["position_rmse"] < 2e-4 < summary["held_out"]["before"]["position_rmse"]
    elbow = summary["parameters"]["friction"]["elbow"]
    assert (
        elbow["initial"] == 0.1 and elbow["low"] < elbow["value"] < elbow["high"] and elbow["verdict"] == "identifiable"
    )
    assert elbow["value"] == pytest.approx(0.25, rel=0.01) and not codes(summary["findings"], "warning", "error")
    assert as_json("inspect", fitted_leg / ASSET)["joints"][1]["friction"] == elbow["value"]


def test_the_python_api_sees_the_solve_stages_problem(fitted_leg):
    problem = Workspace(fitted_leg).problem("fit", engine="featherstone")
    values = problem.solve().values
    assert values[1] == pytest.approx(summary_of(fitted_leg)["parameters"]["friction"]["elbow"]["value"], rel=1e-9)
    assert problem.jacobian(values).shape == (problem.residuals(values[None]).shape[1], len(problem.names))
    assert np.allclose(
        Workspace(fitted_leg).problem("fit", engine="mujoco").cost(values[None]), problem.cost(values[None])
    )


def test_a_rejected_phase_passes_its_input_on(leg):
    strict = (
        "campaign=[fit,second]",
        "phases.second.parameters.armature={}",
        "phases.second.gate.cost_falls_percent=50",
    )
    succeed("run", "-C", leg, *strict)
    summary = summary_of(leg)
    assert [phase["accepted"] for phase in summary["phases"]] == [True, False] and "armature" not in summary[
        "parameters"
    ]
    assert (leg / summary["asset"]).read_bytes() == (leg / ASSET).read_bytes()
    done = sysid("audit", leg / "runs/second/apply/robot.usda")
    assert done.returncode == 3 and "phase 'second' was rejected" in done.stdout
    done = sysid("run", "-C", leg, *strict, "phases.second.required=true")
    assert done.returncode == 3 and "required phase 'second'" in done.stderr and not summary_of(leg)["accepted"]
    assert "The run stopped." in (leg / "runs/report.html").read_text()


def test_a_fit_that_is_worse_on_held_out_data_exits_3(leg_files, tmp_path):
    other = plain.write_csv(tmp_path / "other.csv", support.leg_log(3, seed=1), support.LEG_JOINTS)
    done = sysid(
        "fit",
        tmp_path / "work",
        "--robot",
        leg_files.robot,
        "--train",
        leg_files.log,
        "--validation",
        other,
        "--identify",
        "friction",
    )
    assert (
        done.returncode == 3
        and "no phase was accepted" in done.stdout
        and "The run was rejected." in (tmp_path / "work/runs/report.html").read_text()
    )
    assert sysid("export", "-C", tmp_path / "work", "--to", "mjcf", "--output", tmp_path / "out.xml").returncode == 3


def test_the_stepwise_recipe_keeps_only_what_helps(tmp_path):
    (robot := tmp_path / "it's ${a} leg.xml").write_text(plain.legs_xml(1))
    log = support.leg_log(gain=0.7, delay=0.014, friction=0.2) | {
        "stiffness": np.full((800, 3), 20.0),
        "damping": np.ones((800, 3)),
    }
    succeed(
        "fit",
        tmp_path / "work",
        "--robot",
        robot,
        "--train",
        plain.write_csv(tmp_path / "1 $(log).csv", log, support.LEG_JOINTS),
        "--recipe",
        "stepwise",
    )
    summary = summary_of(tmp_path / "work")
    assert [phase["accepted"] for phase in summary["phases"]] == [True, True, True, False]
    assert summary["parameters"]["gain"]["wrist"]["value"] == pytest.approx(0.7, rel=0.01)
    assert summary["parameters"]["delay"]["all"]["value"] == pytest.approx(0.014, rel=0.02)
    assert as_json("evaluate", "-C", tmp_path / "work", tmp_path / "1 $(log).csv")["position_rmse"] < 2e-4


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"--train": "absent.csv"}, "absent.csv: the file does not exist"),
        ({"--robot": "absent.urdf"}, "absent.urdf: the file does not exist"),
        ({"--train": "misspelt.csv"}, "Which joint is each.\\s+1. .*elbo is elbow"),
        ({"--train": "no_commands.csv"}, "no commands.*position_command"),
        ({"--identify": "fricton"}, "Did you mean 'friction'"),
        ({"": "phases.fit.solver.sead=1"}, "unknown key 'sead'. Did you mean 'seed'"),
        ({"": "phases.fti.solver.seed=1"}, "Did you mean 'fit'"),
        ({"": "phases.fit.parameters.friction.bounds=[2,1]"}, "inverted.*lower bound first"),
        ({"": "recordings.log.holdout=0"}, "no_held_out"),
        ({"--validation": "log.csv"}, "held_out_overlap"),
    ],
)
def test_bad_input_exits_2_with_the_cause_and_the_fix(tmp_path, change, words):
    support.write_leg(tmp_path)
    (tmp_path / "misspelt.csv").write_text((tmp_path / "log.csv").read_text().replace("elbow", "elbo"))
    (tmp_path / "no_commands.csv").write_text(
        (tmp_path / "log.csv").read_text().replace("position_command", "unused").replace("effort", "idle")
    )
    options = {"--robot": "leg.xml", "--train": "log.csv", "--identify": "friction"} | change
    assert re.search(
        words, refused("fit", "work", *(word for pair in options.items() for word in pair if word), cwd=tmp_path)
    )


def test_a_shifted_file_is_not_shifted_again_unless_waived(leg, leg_files):
    succeed("convert", leg_files.log, leg / "shifted" / "log.csv", "--shift-commands", 0.01)
    shutil.copytree(leg / "shifted", leg / "data/log", dirs_exist_ok=True)
    assert "shifted_twice" in refused("run", "-C", leg, "align=-0.01")
    succeed("run", "-C", leg, "align=-0.01", "waive=[shifted_twice]")
    assert summary_of(leg)["alignment"]["log"] == -0.01 and "shifted_twice" in codes(
        summary_of(leg)["findings"], "warning"
    )


def test_a_second_run_is_turned_away(leg):
    before = (leg / "params.yaml").read_bytes()
    with exclusive(leg):
        assert "another run" in refused("run", "-C", leg, "align=0.01")
    assert (leg / "params.yaml").read_bytes() == before


def test_a_run_waits_for_a_reader_that_is_updating_the_history(tmp_path):
    def start_run():
        with exclusive(tmp_path):
            return "started"

    with ThreadPoolExecutor(1) as pool:
        with exclusive(tmp_path, tidying=True):
            run = pool.submit(start_run)
            assert not wait([run], timeout=0.2).done
        assert run.result() == "started"


def test_episodes_that_are_both_fitted_and_held_out_are_refused(leg_files, tmp_path):
    dataset, root = logs.lerobot(tmp_path / "set", scale=50), tmp_path / "work"
    (tmp_path / "map.yaml").write_text("{unit: normalized, episodes: [0]}")
    files = (
        "--robot",
        leg_files.robot,
        "--train",
        dataset,
        "--validation",
        dataset,
        "--mapping",
        tmp_path / "map.yaml",
    )
    succeed("init", root, *files, "--identify", "friction")
    edit(root / "data/set_2.mapping.yaml", "episodes: [0]", "episodes: [0, 1]")
    assert "held_out_overlap" in refused("run", "-C", root)
    edit(root / "data/set_2.mapping.yaml", "episodes: [0, 1]", "episodes: [1]")
    sysid("run", "-C", root)
    assert summary_of(root)["stopped"] is None


def test_the_asset_takes_the_gains_of_whichever_recording_comes_first(leg_files, tmp_path):
    files = []
    for name, gain in (("soft", 0.5), ("stiff", 1.0)):
        log = leg_log(4, friction=0.25, gain=gain)
        log |= {"stiffness": np.full((400, 3), 20 * gain), "damping": np.full((400, 3), gain)}
        files.append(plain.write_csv(tmp_path / f"{name}.csv", log, LEG_JOINTS))
    root = tmp_path / "work"

    def stiffness():
        return as_json("inspect", root / summary_of(root)["asset"])["joints"][0]["stiffness"]

    succeed("fit", root, "--robot", leg_files.robot, "--train", *files, "--identify", "friction")
    assert stiffness() == 10
    edit(root / "conf/config.yaml", "soft, stiff", "stiff, soft")
    succeed("run", "-C", root)
    assert stiffness() == 20


def test_evaluate_says_when_nothing_gives_the_gains(leg_files, tmp_path):
    (tmp_path / "limp.xml").write_text(leg_files.robot.read_text().replace('kp="20.0"', 'kp="0"'))
    done = succeed("evaluate", leg_files.log, "--asset", "limp.xml", "--json", cwd=tmp_path)
    assert "no_gains" in codes(json.loads(done.stdout)["findings"], "error")


def test_held_out_data_at_rest_is_reported(leg_files, tmp_path):
    time, commands = plain.multisine(2, np.zeros(3))
    rest = plain.write_csv(tmp_path / "rest.csv", plain.record(plain.legs_xml(1), time, 0 * commands), LEG_JOINTS)
    rest.write_text("\n".join(line for number, line in enumerate(rest.read_text().split("\n")) if not 0 < number < 100))
    files = ("--robot", leg_files.robot, "--train", leg_files.log, "--validation", rest)
    sysid("fit", tmp_path / "work", *files, "--identify", "friction")
    assert "held_out_still" in codes(summary_of(tmp_path / "work")["findings"], "warning")


def test_a_baseline_takes_the_last_phases_replay_only_if_it_is_the_same(leg, monkeypatch):
    scored, score = [], replay._score
    monkeypatch.setattr(
        replay, "_score", lambda *given: scored.append(given[3].relative_to(leg).as_posix()) or score(*given)
    )
    phases = ["campaign=[fit,more]", "phases.more.parameters=[armature]"]
    succeed("run", "-C", leg, *phases)
    taken = sha256(leg / "runs/more/baseline")
    assert "runs/more/replay" in scored and "runs/more/baseline" not in scored
    (leg / "runs/fit/replay/inputs.json").unlink()
    replay.baseline(WorkspaceFiles(leg), "more")
    assert scored.pop() == "runs/more/baseline" and sha256(leg / "runs/more/baseline") == taken
    succeed("run", "-C", leg, *phases, "phases.more.residuals.loss=cauchy")
    assert "runs/more/baseline" in scored
