"""The demo, its report in a browser, and the same fit from a RunSpec."""

import json
import shutil

import numpy as np
import pytest
import yaml

from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.params import conf_digest, read_params
from tests.support import REPOSITORY, as_json, edit, stages_run, succeed, summary_of, sysid

pytestmark = pytest.mark.installation  # these run whole campaigns through real DVC


def values(summary, family):
    return np.array([entry["value"] for entry in summary["parameters"][family].values()])


def test_the_committed_params_are_composed_from_conf():
    params = read_params(REPOSITORY)
    assert params.conf_digest == conf_digest(REPOSITORY) and params.plan == compose_config(REPOSITORY).plan()


def test_both_phases_are_accepted_and_the_offset_is_found(demo):
    summary, truth = summary_of(demo), yaml.safe_load((demo / "data/panda/scenario.yaml").read_text())["truth"]
    assert [(phase["name"], phase["accepted"]) for phase in summary["phases"]] == [
        ("friction", True),
        ("damping", True),
    ]
    assert summary["alignment"]["demo"] == pytest.approx(0.536, abs=0.002)
    assert np.allclose(values(summary, "friction"), list(truth["friction"].values()), rtol=0.2)
    assert np.allclose(values(summary, "damping"), list(truth["damping"].values()), rtol=0.05)
    assert {entry["phase"] for entry in as_json("audit", demo / summary["asset"])["values"].values()} == {
        "friction",
        "damping",
    }


def test_a_change_to_a_sublayer_invalidates(demo, tmp_path):
    root = shutil.copytree(demo, tmp_path / "demo")
    edit(root / "data/panda/panda.usda", "without a hand", "with no hand")
    assert {"source", "check", "solve"} <= set(
        stages_run(sysid("run", "-C", root, "campaign=[friction]", "phases.friction.solver.max_iterations=3", dvc=True))
    )


def test_a_runspec_gives_the_demos_friction_and_goes_back(demo, tmp_path):
    epoch, summary = 1_780_000_000, summary_of(demo)
    chunks = [
        {"name": role, "role": role, "start": epoch + start, "end": epoch + end, "weight": 1.0}
        for role, start, end in (("train", 1.5, 21.5), ("validation", 21.5, 33.5))
    ]
    spec = {
        "schema_version": 2,
        "stage": {"input_path": str(demo / "data/panda/panda_friction.usda")},
        "telemetry": {
            "source_type": "mcap",
            "source_path": str(demo / "data/simulated/demo.mcap"),
            "mapping_path": shutil.copy(demo / "data/panda/topic_map.yaml", tmp_path) and "topic_map.yaml",
            "command_alignment_seconds": summary["alignment"]["demo"],
            "chunks": chunks,
        },
        "simulation": {"robot_prim_path": "/panda", "parallel_clones": True, "newton": {"feedforward": "gravity"}},
        "parameters": {
            "selected": [
                {"param_type": "joint_friction", "dof_index": index, "initial": 1, "min": 0.1, "max": 1.5}
                for index in range(7)
            ]
        },
        "solver": {
            "optimizer": "cma_es",
            "max_iterations": 48,
            "cma_population_size": 16,
            "cma_seed": 0,
            "max_rollout_steps": 800,
        },
    }
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    listed = succeed("import-runspec", tmp_path / "spec.json", tmp_path / "work").stdout
    assert "parallel_clones" in listed and "max_rollout_steps" in listed and "cma_seed" not in listed
    succeed("run", "-C", tmp_path / "work", "~phases.fit.residuals.weights")  # the demo weighs by noise
    assert np.allclose(values(summary_of(tmp_path / "work"), "friction"), values(summary, "friction"), rtol=0.01)

    succeed("export", "-C", demo, "--to", "runspec", "--output", tmp_path / "back.json")
    succeed("import-runspec", tmp_path / "back.json", tmp_path / "back", "phases.fit.solver.optimizer=auto")
    succeed("run", "-C", tmp_path / "back")
    assert set(summary_of(tmp_path / "back")["parameters"]) == {"friction", "damping"}
