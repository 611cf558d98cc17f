"""Names in any script, in files as they are really saved."""

import json

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from sysid_pipeline import inspect
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.readers import read_log
from tests.support import leg_log, refused, succeed, sysid_process
from tests.test_floors import write_arm
from tests.test_logs import load

ROWS = "".join(f"{row / 100},{np.sin(row / 9):.5f},{np.cos(row / 9):.5f}\r\n" for row in range(200))


def joint_names(robot):
    return [joint["name"] for joint in inspect(robot)["joints"]]


@pytest.mark.parametrize("name", ["関節1", "关节1", "épaule", "плечо"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_model_keeps_its_joints_names(tmp_path, name, encoding):
    urdf, mjcf = write_arm(tmp_path, [(0, 0, 0)], ""), tmp_path / "leg.xml"
    urdf.write_bytes(('<?xml version="1.0"?>' + urdf.read_text().replace("joint1", name)).encode(encoding))
    mjcf.write_bytes(plain.legs_xml(1).replace('"elbow"', f'"{name}"').encode(encoding))
    assert joint_names(urdf) == [name] and joint_names(mjcf)[1] == name


def test_xml_is_read_as_it_declares_or_the_message_names_its_encoding(tmp_path):
    robot, text = tmp_path / "leg.xml", plain.legs_xml(1).replace('"elbow"', '"локоть"')
    robot.write_bytes(f'<?xml version="1.0" encoding="windows-1251"?>{text}'.encode("cp1251"))
    assert joint_names(robot)[1] == "локоть"
    robot.write_bytes(f'<?xml version="1.0" encoding="GBK"?>{text}'.encode("gbk"))
    assert "encoding" in refused("inspect", robot)
    robot.write_bytes(text.encode("cp1251"))
    assert "UTF-8" in refused("inspect", robot)


@pytest.mark.parametrize(
    "opening",
    [f'<?xml version="1.0" encoding="{name}"?>' for name in ("GB2312", "utf-16", "utf8")]
    + ['\ufeff\n<?xml version="1.0"?>', '<?xml encoding="utf-8"?>'],
)
def test_utf8_is_read_whatever_it_declares_as_mujoco_does(tmp_path, opening):
    (tmp_path / "leg.xml").write_bytes((opening + plain.legs_xml(1).replace('"elbow"', '"関節"')).encode())
    assert joint_names(tmp_path / "leg.xml")[1] == "関節"


def test_json_lines_cut_inside_a_character_lose_only_that_line(tmp_path):
    lines = "".join(f'{{"time": {row}, "position": [{row}], "note": "関"}}\n' for row in range(20))
    (tmp_path / "log.jsonl").write_bytes(lines.encode()[:-4])
    assert next(iter(read_log(tmp_path / "log.jsonl").tables.values())).rows == 19


def test_names_reach_the_export(tmp_path):
    names = ["関節1", "関節2", "関節3"]
    text = plain.legs_xml(1)
    for old, new in zip(("shoulder", "elbow", "wrist"), names):
        text = text.replace(f'"{old}"', f'"{new}"')
    (tmp_path / "leg.xml").write_text(text, encoding="utf-8")
    log = plain.write_csv(tmp_path / "log.csv", leg_log(3, friction=0.25), names)
    succeed("fit", tmp_path / "work", "--robot", tmp_path / "leg.xml", "--train", log, "--identify", "friction")
    succeed("export", "-C", tmp_path / "work", "--to", "mjcf", "--output", tmp_path / "out.xml")
    assert joint_names(tmp_path / "out.xml") == names


def test_names_print_on_a_console_that_lacks_their_letters(tmp_path):
    robot = write_arm(tmp_path, [(0, 0, 0)], "")
    robot.write_text(robot.read_text().replace("joint1", "関節1"), encoding="utf-8-sig")
    done = sysid_process("inspect", robot, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0 and "\\u95a2" in done.stdout, done.stderr


@pytest.mark.parametrize("boundary", [1 << 16, 1 << 20])
def test_a_character_across_any_boundary_changes_nothing(tmp_path, boundary):
    start = f"time,position.関節1,position.関節2\r\n{ROWS}".encode()
    padding = b"".join(b"#" + b"x" * 98 + b"\n" for _ in range((boundary - len(start)) // 100 - 1))
    head = (start + padding + b"#").ljust(boundary - 1, b"x")
    (tmp_path / "log.csv").write_bytes(head + "関\n".encode())
    assert load(tmp_path / "log.csv", robot=None).joints == ("関節1", "関節2")


@pytest.mark.parametrize(
    ("names", "encoding"),
    [(("关节1", "关节2"), "gbk"), (("関節1", "関節2"), "shift_jis"), (("épaule", "Hüfte"), "cp1252")],
)
def test_excels_encodings_are_read(tmp_path, names, encoding):
    (tmp_path / "log.csv").write_bytes(f"time,position.{names[0]},position.{names[1]}\r\n{ROWS}".encode(encoding))
    assert load(tmp_path / "log.csv", robot=None).joints == names


def test_a_mapping_states_any_other_encoding_and_a_refusal_says_so(tmp_path):
    log, mapping = tmp_path / "log.csv", tmp_path / "mapping.yaml"
    log.write_bytes(f"time,плечо,локоть\r\n{ROWS}".encode("cp1251"))
    text = "joints: [a, b]\nposition: {field: [плечо, локоть]}\n"
    mapping.write_text(text, encoding="utf-16")
    with pytest.raises(InputError, match=r"its encoding was taken to be .* state the `encoding`"):
        load(log, mapping, robot=None)
    mapping.write_text(f"encoding: cp1251\n{text}", encoding="utf-16")
    assert load(log, mapping, robot=None).position.values[0].tolist() == [0, 1]
    with pytest.raises(InputError, match="'klingon' is no encoding"):
        load(log, {"encoding": "klingon"}, robot=None)


@pytest.mark.parametrize("as_records", [False, True])
def test_numbers_saved_as_json_strings_are_numbers_and_names_stay_names(tmp_path, as_records):
    stamps = [str(1_780_000_000_000_000_001 + 10_000_000 * row) for row in range(50)]
    positions = [[str(row / 100), str(-row / 100)] for row in range(50)]
    content = {"time": stamps, "position": positions, "joint_names": ["1", "2"]}
    if as_records:
        content = [{"time": time, "position": row, "name": ["1", "2"]} for time, row in zip(stamps, positions)]
    (tmp_path / "log.json").write_text(json.dumps(content))
    recording = load(tmp_path / "log.json", robot=None)
    assert recording.joints == ("1", "2") and recording.position.time[1] == pytest.approx(0.01, abs=1e-12)
    assert recording.position.values[7].tolist() == [0.07, -0.07]


@pytest.mark.installation
def test_json_lines_may_be_larger_than_a_model(tmp_path):
    with (tmp_path / "log.jsonl").open("w") as file:
        for row in range(260):
            print(json.dumps({"time": row / 100, "position": [row]})[:-1] + " " * (1 << 20) + "}", file=file)
    assert next(iter(read_log(tmp_path / "log.jsonl").tables.values())).rows == 260
