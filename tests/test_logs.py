"""Readers, mappings and chunks."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.harness import recording_from
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.canonical import write_canonical
from sysid_pipeline.telemetry.chunking import SplitSettings, cut
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import JointFacts, load_mapping
from sysid_pipeline.telemetry.reading.registry import read_meaning
from tests import logs
from tests.support import LEG_JOINTS, as_json, codes, refused, succeed

ROBOT = [JointFacts(name, False, -2, 2, 30) for name in LEG_JOINTS]


def load(path, mapping=None, robot=ROBOT):
    return load_recording(path, load_mapping(mapping), robot)[0]


def assert_is_the_motion(recording, channels=("position", "velocity", "position_command"), expected=logs.LOG):
    assert list(recording.joints) == LEG_JOINTS and set(recording.channels) == set(channels)
    for name in channels:
        signal = recording.channels[name]
        assert np.allclose(signal.values, expected[name][: len(signal.time)], atol=1e-9)
        assert np.allclose(signal.time, expected["time"][: len(signal.time)], atol=1e-9)


@pytest.mark.parametrize("name", logs.FORMATS)
def test_every_format_is_read_with_no_mapping(tmp_path, name):
    recording = load(logs.FORMATS[name](tmp_path / "log"))
    assert_is_the_motion(recording)
    assert len(recording.position.time) == len(logs.TIME)


@pytest.mark.parametrize("name", [*logs.FORMATS, "lerobot"])
def test_damage_gives_data_or_a_message(tmp_path, name):
    whole, random = (logs.FORMATS.get(name) or logs.lerobot)(tmp_path / "log"), np.random.default_rng(0)
    files = [whole] if whole.is_file() else sorted(file for file in whole.rglob("*") if file.is_file())
    outcomes = set()
    for trial in range(24):
        victim = files[trial % len(files)]
        original = victim.read_bytes()
        damaged, place = bytearray(original), random.integers(len(original))
        if trial % 3 == 0:
            del damaged[place:]
        else:
            for place in random.integers(len(original), size=3 ** (trial % 4)):
                damaged[place] = random.integers(256)
        victim.write_bytes(damaged if trial else b"")
        try:
            recording = load(whole)
            list(read_meaning(recording, ROBOT).findings)
            outcomes.add(bool(cut(recording, SplitSettings())[0]))
        except InputError:
            outcomes.add("refused")
        victim.write_bytes(original)
    assert "refused" in outcomes


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_lerobot_episodes_and_units(tmp_path, version):
    dataset, channels = logs.lerobot(tmp_path / "set", version, scale=50), ("position", "position_command")
    with pytest.raises(InputError, match=r"(?s)states no unit.*unit: deg.*unit: normalized"):
        load(dataset)
    assert_is_the_motion(load(dataset, {"episodes": [1], "unit": "normalized"}), channels)
    assert np.allclose(
        load(dataset, {"episodes": [1], "unit": "deg"}).position.values, np.radians(50 * logs.LOG["position"])
    )
    assert len(cut(load(dataset, {"unit": "deg"}), SplitSettings())[0]) == 2
    with pytest.raises(InputError, match="unknown episode '7'"):
        load(dataset, {"episodes": [7]})


def test_pickles_are_never_loaded_and_bombs_are_refused(tmp_path):
    np.savez(tmp_path / "objects.npz", time=logs.TIME, q=np.array([{"a": 1}], dtype=object))
    with pytest.raises(InputError, match="unpickled"):
        load(tmp_path / "objects.npz", {"joints": ["elbow"], "position": "q"})
    with zipfile.ZipFile(tmp_path / "bomb.npz", "w") as archive, archive.open("q.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 100)})
    with pytest.raises(InputError, match="beyond the limit"):
        load(tmp_path / "bomb.npz")
    (tmp_path / "laughs.yaml").write_text(
        "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    )
    with pytest.raises(InputError, match="expands to more than"):
        load_mapping(tmp_path / "laughs.yaml")


@given(
    st.integers(0, 10**6),
    st.lists(
        st.text('ab ,;"=[].\u00e9<', min_size=1).map(lambda text: f"j{text}x"), min_size=1, max_size=3, unique=True
    ),
)
def test_the_canonical_csv_round_trips(tmp_path_factory, seed, joints):
    random, file = np.random.default_rng(seed), tmp_path_factory.mktemp("csv") / "log.csv"
    time = np.cumsum([0, *random.uniform(0.001, 0.02, 20)])
    channels = {
        name: Signal(time, random.normal(size=(21, len(joints))) * 10.0 ** random.integers(-6, 6))
        for name in ("position", "effort", "effort_command")
    }
    write_canonical(file, Recording("log", tuple(joints), channels, "link"))
    back = load(file, robot=None)
    assert back.joints == tuple(joints) and back.effort_meaning == "link"
    assert all(np.array_equal(back.channels[name].values, signal.values) for name, signal in channels.items())


def test_spreadsheet_habits_are_read_or_refused_but_never_dropped(tmp_path):
    file = tmp_path / "log.csv"
    rows = "".join(f"{step / 100},0.{step},0.2,3\n" for step in range(1, 9))
    file.write_text(f"time,position.hip,Position Command.Hip,effort_comand.hip\n{rows}")
    recording = load(file, robot=[JointFacts("hip", False, -2, 2, 30)])
    assert recording.joints == ("hip",) and np.all(recording.channels["position_command"].values == 0.2)
    assert [finding.code for finding in recording.findings] == ["unread_columns"]
    for first_row in ("#DIV/0!,0.1,0.2,3", "0,(0.1),0.2,3"):
        file.write_text(f"time,position.hip,position_command.hip,effort.hip\n{first_row}\n{rows}")
        with pytest.raises(InputError, match="line 2 is not a number"):
            load(file, robot=None)


def test_each_column_keeps_its_own_unit_and_a_current_is_no_torque(tmp_path):
    file, robot = tmp_path / "log.csv", [JointFacts("arm", False), JointFacts("jaw", True), JointFacts("tip", False)]
    header = "time,position.arm [deg],position.jaw [mm],position.tip,effort.arm [mA]\n"
    file.write_text(header + "".join(f"{step / 100},90,20,0.5,500\n" for step in range(9)))
    recording = load(file, robot=robot)
    assert np.allclose(recording.position.values, [np.pi / 2, 0.02, 0.5]) and recording.effort_meaning == "current"
    assert load(file, {"effort": {"scale": 2}}, robot).effort_meaning == "motor"
    with pytest.raises(InputError, match="'tip' is revolute"):
        load(file, {"unit": "mm"}, robot)
    file.write_text(file.read_text().replace("effort.", "effort_command."))
    with pytest.raises(InputError, match="torque constant"):
        load(file, robot=robot)
    np.savez(tmp_path / "log.npz", time=np.arange(9) / 100, a=np.zeros(9), b=np.zeros(8))
    with pytest.raises(InputError, match="8 and 9 rows"):
        load(tmp_path / "log.npz", {"position": {"field": ["a", "b"]}, "joints": ["arm", "tip"]}, robot)


def test_a_chunk_takes_its_recordings_role():
    settings = SplitSettings(role="validation", chunks=[{"name": "part", "start": 0.1}])
    assert [chunk.role for chunk in cut(recording_from(logs.LOG, LEG_JOINTS), settings)[0]] == ["validation"]


def test_isaac_column_map_manifest_and_events(tmp_path):
    file = logs.csv(tmp_path / "log")
    mapping = {
        "time_column": "time",
        "joint_names": LEG_JOINTS,
        "position_columns": [1, 2, 3],
        "velocity_columns": None,
        "command_columns": [f"position_command.{name}" for name in LEG_JOINTS],
    }
    assert_is_the_motion(load(file, mapping), ("position", "position_command"))
    phases = [
        {"name": "a", "split": "train", "purpose": "chirp"},
        {"name": "b", "split": "validation", "purpose": "steps"},
    ]
    (tmp_path / "collection_manifest.json").write_text(json.dumps({"phases": phases}))
    recording, settings = load(logs.ros2(tmp_path / "bag")), SplitSettings(manifest="collection_manifest.json")
    assert [chunk.name for chunk in cut(recording, settings, tmp_path)[0]] == ["all"]
    events = [("a", "start", 0.1), ("a", "end", 0.8), ("b", "start", 0.9), ("b", "end", 1.4)]
    rows = [
        {"phase": phase, "event": event, "monotonic_time": 77 + time, "wall_time": 1_780_000_000 + time}
        for phase, event, time in events
    ]
    (tmp_path / "phase_events.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = [
        (chunk.role, chunk.excitation, round(chunk.time[0], 2), len(chunk.time))
        for chunk in cut(recording, settings, tmp_path)[0]
    ]
    assert found == [("train", "chirp", 0.1, 70), ("validation", "steps", 0.9, 50)]


@given(st.floats(0.1, 0.9))
def test_a_split_uses_every_sample_once(share):
    train, held_out = cut(recording_from(logs.LOG, LEG_JOINTS), SplitSettings(holdout=share))[0]
    assert np.array_equal(np.concatenate([train.time, held_out.time]), logs.TIME)
    assert held_out.data.channels["position_command"].time[0] < held_out.time[0] - 0.1


@pytest.mark.parametrize("rest", [(0, 600), (6000, 0)])
def test_a_split_gives_both_sides_motion_when_the_recorder_ran_long(rest):
    log = {name: np.pad(values, (rest, (0, 0)), "edge") for name, values in logs.LOG.items() if name != "time"}
    log["time"] = np.arange(len(log["position"])) / 100
    chunks = cut(recording_from(log, LEG_JOINTS), SplitSettings(holdout=0.15))[0]
    assert all(np.ptp(chunk.data.position.values, axis=0).max() > 0.05 for chunk in chunks)
    assert sum(len(chunk.time) for chunk in chunks) == len(log["time"])


def test_stale_samples_are_left_out_and_are_no_jumps():
    rows = np.arange(len(logs.TIME))
    stale = (rows > 80) & (rows < 88)
    log = logs.LOG | {"position": logs.LOG["position"][np.where(stale, 80, rows)]}
    (chunk,), _ = cut(recording_from(log, LEG_JOINTS), SplitSettings())
    assert np.array_equal(np.isnan(chunk.data.position.values).all(axis=1), stale)


@pytest.mark.parametrize(
    ("chunks", "message"),
    [
        ([{"name": "a", "end": 1}, {"name": "b", "role": "validation", "start": 0.9}], "overlaps"),
        ([{"name": "a", "end": 9}], "but the recording"),
    ],
)
def test_chunks_that_overlap_or_overrun_are_refused(chunks, message):
    with pytest.raises(InputError, match=message):
        cut(recording_from(logs.LOG, LEG_JOINTS), SplitSettings(chunks=chunks))


def test_convert_shifts_once_and_never_overwrites(tmp_path):
    source = logs.ros2(tmp_path / "bag")
    succeed("convert", source, tmp_path / "out.csv", "--shift-commands", 0.03)
    commands = load(tmp_path / "out.csv").channels["position_command"]
    assert commands.time[0] == pytest.approx(0.03) and np.allclose(commands.values, logs.COMMANDS[:-3])
    succeed("convert", source, tmp_path / "rounded.csv", "--shift-commands", 0.002)
    rows = np.genfromtxt(tmp_path / "rounded.csv", delimiter=",", names=True, deletechars="")
    assert np.allclose(rows["position_command.elbow"][1:], logs.COMMANDS[:-1, 1])
    commands = load(tmp_path / "rounded.csv").channels["position_command"]
    assert commands.time[1] == pytest.approx(0.002) and np.allclose(commands.values[1:], logs.COMMANDS[:-1])
    assert "already shifted" in refused(
        "convert", tmp_path / "out.csv", tmp_path / "twice.csv", "--shift-commands", 0.03
    )
    assert "would change the source" in refused("convert", tmp_path / "out.csv", tmp_path / "out.csv")
    succeed("inspect", source, "--preview", tmp_path / "preview.png")
    assert (tmp_path / "preview.png").read_bytes().startswith(b"\x89PNG")


# The finding that each file must give, if any, beside the clean motion.
SAME_AS_CLEAN = {
    "shuffled_joints.mcap": set(),
    "gripper_interleaved.mcap": set(),
    "zero_stamps.mcap": {"no_stamps"},
    "late_arrival.mcap": set(),
    "duplicates.mcap": {"duplicates"},
    "nan_velocity.mcap": {"empty_channel"},
    "cut_short.mcap": {"cut_short"},
    "epoch_nanoseconds.csv": set(),
    "spreadsheet.csv": set(),
    "clean.csv": set(),
    "degrees.csv": set(),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_awkward_logs_read_as_the_clean_one(awkward_logs, name):
    table = np.loadtxt(awkward_logs / "clean.csv", delimiter=",", skiprows=1)
    clean = {
        "time": table[:, 0],
        "position": table[:, 1:4],
        "velocity": table[:, 4:7],
        "position_command": table[:, 7:],
    }
    recording = load(
        awkward_logs / name,
        awkward_logs / "bag_mapping.yaml" if name.endswith("mcap") else {"unit": "deg"} if "degrees" in name else None,
        None,
    )
    assert_is_the_motion(
        recording,
        [channel for channel in clean if channel != "time" and (channel, name) != ("velocity", "nan_velocity.mcap")],
        clean,
    )
    assert len(recording.position.time) == (128 if "cut" in name else 200)
    findings = list(read_meaning(recording, None).findings)
    assert codes(findings) == SAME_AS_CLEAN[name] and codes(findings, "warning", "error") <= {"cut_short"}


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("one_gap.csv", "missing_values", ["left out of the cost"]),
        ("degrees.csv", "degrees", ["degrees", "unit: deg"]),
        ("flipped_sign.csv", "flipped_sign", ["elbow", "scale: -1"]),
        ("slow_clock.csv", "velocity_mismatch", ["1.5 on every joint"]),
    ],
)
def test_faulty_logs_say_what_is_wrong(awkward_logs, name, code, words):
    (finding,) = as_json("inspect", awkward_logs / name)["findings"]
    assert finding["code"] == code and all(word in finding["message"] for word in words)


def test_one_gap_is_fitted_and_degrees_block_the_solve(awkward_logs, leg_files, tmp_path):
    options = ("--robot", leg_files.robot, "--identify", "friction,viscous")
    succeed(
        "fit", tmp_path / "gap", "--train", awkward_logs / "one_gap.csv", *options, "waive=[unexplained]"
    )  # it is another robot's
    assert "unit: deg" in refused(
        "fit", tmp_path / "deg", "--train", shutil.copy(awkward_logs / "degrees.csv", tmp_path), *options
    )
    assert not (tmp_path / "deg" / "runs" / "fit" / "solve" / "solution.json").exists()
