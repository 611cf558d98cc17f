"""Findings carry their edits, and `sysid fix` applies them."""

import ast
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import plain_mujoco as plain
from sysid_pipeline import Workspace
from sysid_pipeline.support import changes
from sysid_pipeline.telemetry.ingest import interpret
from sysid_pipeline.telemetry.log import Field, Log, Table
from sysid_pipeline.telemetry.mapping import Mapping
from sysid_pipeline.telemetry.mending import mapping_values, with_value
from tests.support import LEG_JOINTS, REPOSITORY, as_json, leg_log, refused, succeed, summary_of, sysid


def test_a_sign_is_mended_once_however_often_it_is_fixed_and_the_users_mapping_stays(leg_files, tmp_path):
    log = leg_log(4, friction=0.25)
    log["position_command"] = log["position_command"] * [1, -1, 1]
    fields = "".join(f"{name}: {{field: {name}}}  # as logged\n" for name in log)
    (mapping := tmp_path / "mine.yaml").write_text(fields)
    options = ("--train", plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS), "--identify", "friction")
    done = sysid("fit", root := tmp_path / "work", "--robot", leg_files.robot, *options, "--mapping", mapping)
    assert done.returncode == 2 and f"sysid fix -C {root}" in done.stderr
    edit = {"file": "data/log.mapping.yaml", "key": "position_command.scale.elbow", "value": -1}
    assert summary_of(root)["findings"][0]["edits"] == [edit] == as_json("fix", "-C", root)["edits"]
    once = (root / edit["file"]).read_text()
    assert "position_command.scale.elbow = -1" in succeed("fix", "-C", root).stdout
    assert (
        (root / edit["file"]).read_text() == once and once.count("# as logged") == 5 and mapping.read_text() == fields
    )
    succeed("run", "-C", root)
    assert summary_of(root)["parameters"]["friction"]["elbow"]["value"] == pytest.approx(0.25, rel=0.02)
    assert "no edit" in refused("fix", "-C", root)


def test_a_step_with_a_decimal_point_is_set_whole(leg):
    workspace = Workspace(leg)
    workspace.edit({"simulation.timestep": 0.09, "robot.controller.explicit": ["*"]})
    (finding,) = (each for each in workspace.run(until="check")["findings"] if each["code"] == "unstable_drive")
    (edit,) = finding["edits"]
    assert 0 < edit["value"] < 0.09 and f"simulation.timestep={edit['value']}," in finding["fix"]
    assert workspace.fix()["edits"] == [edit] and workspace.compose().simulation.timestep == edit["value"]


def test_the_next_step_widens_a_bound_that_stopped_the_fit(leg):
    succeed("run", "-C", leg, "--save", "phases.fit.parameters.friction.bounds=[0,0.24]")
    summary = summary_of(leg)
    edits = {each["key"]: each["value"] for each in summary["next_edits"]}
    assert summary["next_action"] == "widen" and edits["phases.fit.parameters.friction.bounds"]["elbow"] == [0, 0.48]


VALUES = np.random.default_rng(0).normal(0, 0.003, (2, 6, 3))  # too small for a jump to be taken for a wrap
CHANNELS, JOINTS = ["position", "position_command"], ["a", "b.1", "c"]
LOG = Log(
    REPOSITORY / "made up",
    "",
    {
        "table": Table(
            "table",
            {"time": Field(np.arange(6)[:, None] / 100)}
            | {f"plain_{name}": Field(own) for name, own in zip(CHANNELS, VALUES)}
            | {f"named_{name}": Field(own, tuple(JOINTS), True) for name, own in zip(CHANNELS, VALUES)},
        )
    },
)
NUMBERS = st.sampled_from([1.0, -1.0, 0.5, [2.0, 1.0, -1.0], {"b.1": -1.0}])
CHANGES = st.one_of(
    st.builds(changes.rescale, *map(st.sampled_from, (CHANNELS, [-1, 4], [None, *JOINTS], [0, 0.25]))),
    st.builds(
        changes.swap_joints,
        st.permutations(JOINTS).map(lambda order: dict(zip(JOINTS, order))),
        st.sampled_from(["", *CHANNELS]),
    ),
    st.just(changes.swap_channels(*CHANNELS)),
)


def read(mapping):
    recording = interpret(LOG, Mapping.parse(json.loads(json.dumps(mapping)), "mapping"), None, "log")
    values = {name: dict(zip(recording.joints, recording.channels[name].values.T)) for name in CHANNELS}
    return values, recording.columns


@given(st.sampled_from(["plain", "named"]), NUMBERS, NUMBERS, st.lists(CHANGES, min_size=1, max_size=3))
def test_edits_change_the_signals_as_stated_and_twice_is_once(kind, scale, offset, stated):
    mapping = {name: {"field": f"{kind}_{name}", "scale": scale} for name in CHANNELS} | {"joints": JOINTS}
    mapping["position"]["offset"] = offset
    expected, columns = read(mapping)
    for each in stated:
        for name in CHANNELS:
            if each.action == "swap_joints" and each.key in ("", name):
                expected[name] = {each.value[joint]: values for joint, values in expected[name].items()}
            for joint in JOINTS if (each.action, each.key) == ("rescale", name) else ():
                if each.value["joint"] in (None, joint):
                    expected[name][joint] = expected[name][joint] * each.value["factor"] + each.value["offset"]
        if each.action == "swap_channels":
            expected = dict(zip(CHANNELS, (expected[name] for name in CHANNELS[::-1])))
    edits = mapping_values(stated, mapping, columns)
    for _ in range(2):
        for key, value in edits.items():
            mapping = with_value(mapping, key, value)
        found = read(mapping)[0]
        assert all(np.allclose(found[name][joint], expected[name][joint]) for name in CHANNELS for joint in JOINTS)


def test_no_code_searches_the_text_of_a_finding_or_an_error():
    def is_text(node):
        names = ("cause", "fix", "message")
        return (
            (isinstance(node, ast.Attribute) and node.attr in names)
            or (isinstance(node, ast.Subscript) and getattr(node.slice, "value", None) in (*names, "text"))
            or (isinstance(node, ast.Name) and node.id == "problem")
            or ast.unparse(node) == "str(error)"
        )

    searches = []
    for file in (REPOSITORY / "sysid_pipeline").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
                searched = node.comparators
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                reads = node.func.attr in ("search", "match", "findall", "startswith", "endswith", "split", "partition")
                searched = [node.func.value, *node.args] * reads
            else:
                continue
            searches += [f"{file.parent.name}/{file.name}" for each in searched if is_text(each)]
    # One only shortens a library's message. OpenUSD gives a composition error's file in no other form than its text.
    assert set(searches) == {"support/errors.py", "usd/stage.py"}
