"""Tables as spreadsheets and recorders leave them, and their clocks."""

import csv
import datetime
import io

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.mapping import joint_facts
from tests.support import codes, refused
from tests.test_logs import load

NOON = datetime.datetime(2026, 3, 14, 12, 0, 5)


def saved(folder, rows, delimiter=",", encoding="utf-8", ending="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, **options).writerows(rows)
    (file := folder / "log.csv").write_bytes(text.getvalue().encode(encoding))
    return file


def spelled(number, decimals, style):
    thousands, mark = style
    return f"{number:_.{decimals}f}".replace(".", mark).replace("_", thousands)


NUMBER_STYLES = st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), ("\u00a0", ","), ("'", ".")])


@given(
    seed=st.integers(0, 10**6),
    style=NUMBER_STYLES,
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.lists(
        st.sampled_from([["Essai n\u00b0 3"], [], ["kp", 80, 80, 80], ["Exported", "2026-03-14"], ["# a, b"]])
    ),
    note=st.sampled_from(["ok", "two\nlines", 'a "word"', "1;2,3", ""]),
)
def test_a_table_reads_the_same_however_it_is_saved(
    tmp_path_factory, seed, style, delimiter, encoding, ending, quoting, titles, note
):
    if ending == "\r" and "\n" in note:
        quoting = csv.QUOTE_ALL  # Python's writer would leave that cell unquoted
    values = np.random.default_rng(seed).uniform(-2, 2, (30, 2)).round(4)
    rows = [
        [spelled(12_000 + 10 * step, 0, style), *(spelled(each, 4, style) for each in row), "ok" if step % 7 else note]
        for step, row in enumerate(values)
    ]
    header = ["Time (ms)", "position.a [\u00b0]", "position.b", "note"]
    file = saved(
        tmp_path_factory.mktemp("csv"), [*titles[:9], header, *rows], delimiter, encoding, ending, quoting=quoting
    )
    position = load(file, robot=None).position
    assert np.allclose(position.time, np.arange(30) / 100) and np.allclose(position.values, values * [np.pi / 180, 1])


def clock(pattern):
    return lambda seconds: (NOON + datetime.timedelta(seconds=seconds)).strftime(pattern)


CLOCKS = {
    "ms": lambda seconds: round(1e3 * seconds),
    "us since 1970": lambda seconds: 1_780_000_000 * 10**6 + round(1e6 * seconds),
    "ns since 1970": lambda seconds: 1_780_000_000 * 10**9 + round(1e9 * seconds),
    "s since 1970": lambda seconds: f"{1_780_000_000 + seconds:.6f}",
    "grouped ms": lambda seconds: f"{round(12_000 + 1e3 * seconds):,}",
    "spreadsheet days": lambda seconds: f"{46_085.5 + seconds / 86_400:.12f}",
    "iso": clock("%Y-%m-%dT%H:%M:%S.%fZ"),
    "german": clock("%d.%m.%Y %H:%M:%S,%f"),
    "american": clock("%m/%d/%Y %I:%M:%S.%f %p"),
    "time of day": clock("%H:%M:%S.%f"),
    "minutes": clock("%M:%S.%f"),
}


@pytest.mark.parametrize("kind", CLOCKS)
@given(rate=st.sampled_from([10, 50, 100, 250, 1000]), rows=st.integers(20, 200))
def test_time_is_read_rightly_or_the_message_gives_the_line_that_mends_it(tmp_path_factory, kind, rate, rows):
    table = [["time", "position.a"], *([CLOCKS[kind](step / rate), 0.5] for step in range(rows))]
    file = saved(folder := tmp_path_factory.mktemp("time"), table)
    try:
        recording = load(file, robot=None)
    except InputError as error:
        assert kind in ("ms", "grouped ms", "spreadsheet days")
        (folder / "mapping.yaml").write_text(error.fix.split("`")[1])
        recording = load(file, folder / "mapping.yaml", None)
    assert np.allclose(recording.position.time, np.arange(rows) / rate, atol=2e-6)


@pytest.mark.parametrize(
    ("header", "times", "message"),
    [
        ("time (ms)", [step / 100 for step in range(600)], r"(?s)would last 0\.00599 s.*unit: s"),
        ("time (s)", range(0, 6000, 10), r"(?s)10 s apart.*unit: ms"),
        ("time", ["1.78E+09"] * 600, "every sample has the same time"),
        (
            "time (ms)",
            [f"{12_000 + 10 * step:,}" for step in range(600)],
            "'12,000' on line 2 .* thousands or decimals",
        ),
    ],
)
def test_an_implausible_or_ambiguous_clock_is_named(tmp_path, header, times, message):
    with pytest.raises(InputError, match=message):
        load(saved(tmp_path, [[header, "position.a"], *([time, 1] for time in times)]), robot=None)


@given(st.integers(0, 10**6), st.integers(1, 14))
def test_a_file_that_ends_anywhere_in_its_last_row_keeps_no_part_of_it(tmp_path_factory, seed, lost):
    values = np.random.default_rng(seed).uniform(-1, 1, 20)
    rows = [["time", "position.a"], *([f"{step / 100:.2f}", f"{value:.6f}"] for step, value in enumerate(values))]
    file = saved(tmp_path_factory.mktemp("cut"), rows)
    file.write_bytes(file.read_bytes()[: -min(lost, len(",".join(rows[-1])))])
    recording = load(file, robot=None)
    assert np.allclose(recording.position.values[:, 0], values[: 20 if lost == 1 else 19], atol=1e-6)
    assert codes(recording.findings) == ({"cut_short"} if lost > 1 else set())


@given(st.lists(st.sampled_from([*',;\t"\n\r #.-e[]:/\0', "0", "12", "0.5", "1,5", "nan", "time", "position.a"])))
def test_any_text_gives_data_or_a_plain_message(tmp_path_factory, pieces):
    file = tmp_path_factory.mktemp("text") / "log.csv"
    for text in ("".join(pieces), f"time,position.a\n0,1\n0.01,2\n{''.join(pieces)}\n0.5,3\n"):
        file.write_text(text)
        try:
            assert (np.diff(load(file, robot=None).position.time) > 0).all()
        except InputError as error:
            assert "cannot be read as" not in error.cause


def test_a_stray_quotation_mark_does_not_swallow_rows(tmp_path):
    rows = "".join(f"{step / 100},0.5,{'ok' if step != 20 else chr(34) + 'oops'}\n" for step in range(40))
    (file := tmp_path / "log.csv").write_text(f"time,position.a,note\n{rows}")
    with pytest.raises(InputError, match="quotation mark on line 22"):
        load(file, robot=None)


@pytest.mark.parametrize("name", ["log.csv", "log.mcap", "bag/log.db3", "log.npz", "robot.usd", "robot.urdf"])
def test_a_git_lfs_pointer_is_named(tmp_path, name):
    (file := tmp_path / name).parent.mkdir(exist_ok=True)
    file.write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 123456\n")
    assert "Git LFS pointer" in refused("inspect", tmp_path / name.partition("/")[0])


@pytest.fixture
def tables(awkward_logs):
    return awkward_logs / "tables"


@pytest.mark.parametrize(
    ("name", "rows", "found"),
    [
        ("thousands", 600, set()),
        ("cut_in_cell", 599, {"cut_short"}),
        ("title_numbers", None, set()),
        ("note_newline", None, set()),
    ],
)
def test_awkward_tables_read_as_the_clean_one(tables, name, rows, found):
    clean, recording = (
        np.loadtxt(tables / "clean.csv", delimiter=",", skiprows=1),
        load(tables / f"{name}.csv", robot=None),
    )
    read = np.column_stack([recording.position.time, *(each.values for each in recording.channels.values())])
    assert np.allclose(read, clean[: rows or len(read)]) and len(read) > 30 and codes(recording.findings) == found


def test_spreadsheet_days_and_a_row_of_units(tables):
    with pytest.raises(InputError, match="spreadsheet's day number"):
        load(tables / "excel_days.csv", robot=None)
    assert load(tables / "excel_days.csv", {"time": {"unit": "day"}}, None).position.time[-1] == pytest.approx(5.99)
    degrees, recording = (
        np.loadtxt(tables / "units_dps.csv", delimiter=",", skiprows=2),
        load(tables / "units_dps.csv", robot=None),
    )
    assert np.allclose(recording.position.values, np.radians(degrees[:, 1:3]))
    assert np.allclose(recording.channels["velocity"].values, np.radians(degrees[:, 5:]))


def test_an_appended_log_is_read_by_its_own_header(tables):
    lines = (tables / "appended_reordered.csv").read_text().splitlines()
    first, second = (np.loadtxt(part, delimiter=",") for part in (lines[1:21], lines[22:]))
    position = load(tables / "appended_reordered.csv", robot=None).position
    assert np.array_equal(position.values, np.vstack([first[:, [1, 2]], second[:, [2, 1]]]))


def test_a_ur_recorders_scalars_are_no_velocities(tables):
    robot, file = joint_facts(load_robot(tables.parent / "setups" / "arm.xml")), tables / "rtde_speed_scaling.csv"
    assert np.array_equal(load(file, robot=robot).channels["velocity"].values, np.loadtxt(file, skiprows=1)[:, 7:9])


@pytest.mark.parametrize("unit", ["normalized", "deg"])
def test_lerobots_gripper_is_a_percentage(tables, unit):
    robot = joint_facts(load_robot(tables / "lerobot_gripper.urdf"))
    gripper = load(tables / "lerobot_gripper", {"unit": unit}, robot).channels["position_command"].values[:, 1]
    assert (gripper.min(), gripper.max()) == pytest.approx((-0.17, 1.75), abs=0.02)


def test_a_point_among_decimal_commas_is_never_silently_a_thousand(tmp_path):
    rows = [[f"{100 + step / 50:.3f}", "0,5", "2.383"] for step in range(30)]
    file = saved(tmp_path, [["time", "position.a", "position_command.a"], *rows], ";")
    assert load(file, {"position_command": None}, None).position.time[-1] == pytest.approx(0.58)
    with pytest.raises(InputError, match=r"'2\.383' on line 2 could be thousands"):
        load(file, robot=None)


def test_each_hdf5_group_has_its_own_names_and_units(tmp_path):
    with h5py.File(tmp_path / "log.h5", "w") as file:
        file["time"] = np.arange(30) / 100
        file["command/joint_names"], file["command/position"] = ["b", "a"], np.tile([0.2, 0.1], (30, 1))
        file["state/position"] = np.degrees(np.tile([0.1, 0.2], (30, 1)))
        file["state/position"].attrs.update(units="deg", joint_names=["a", "b"])
    channels = load(tmp_path / "log.h5", robot=None).channels
    assert np.allclose(channels["position"].values, channels["position_command"].values)
