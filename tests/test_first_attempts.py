"""A first command that fails loses nothing and can be corrected. Oversized input is refused unexpanded."""

import gzip
import sys
import zipfile

import h5py
import numpy as np
import pytest
from scipy.io import savemat

from benchmarks import plain_mujoco as plain
from benchmarks.harness import recording_from
from sysid_pipeline.telemetry.reading.registry import read_meaning
from tests import support
from tests.support import BIN, LEG_JOINTS, codes, edit, refused, run, succeed, summary_of


def test_a_refused_init_writes_nothing(leg_files, tmp_path):
    (tmp_path / "wrong.yaml").write_text("position: {field: nowhere}")
    for more in (["--mapping", tmp_path / "wrong.yaml"], ["robot.bam=absent.json"], ["simulation.timestep=2e-7"]):
        refused("init", tmp_path / "work", "--robot", leg_files.robot, "--train", leg_files.log, *more)
        assert not (tmp_path / "work").exists()
    (tmp_path / "work" / "data" / "log").mkdir(parents=True)
    (tmp_path / "work" / "data" / "log" / "log.csv").write_text("mine")
    assert "another file" in refused("init", tmp_path / "work", *leg_files.fit_options)
    assert [file.name for file in (tmp_path / "work").rglob("*")] == ["data", "log", "log.csv"]


def test_a_failed_fit_can_be_repeated_unless_its_config_was_edited(leg_files, tmp_path):
    log = {
        name: values if name == "time" else np.degrees(values) for name, values in support.leg_log(friction=0.2).items()
    }
    log.pop("effort", None)
    file = plain.write_csv(tmp_path / "log.csv", log, LEG_JOINTS)
    command = ("fit", tmp_path / "work", "--robot", leg_files.robot, "--train", file, "--identify", "friction")
    assert "unit: deg" in refused(*command)
    (tmp_path / "degrees.yaml").write_text("unit: deg")
    edit(tmp_path / "work/conf/phase/fit.yaml", "seed: 0", "seed: 1")
    assert "conf/phase/fit.yaml has been edited" in refused(*command, "--mapping", tmp_path / "degrees.yaml")
    edit(tmp_path / "work/conf/phase/fit.yaml", "seed: 1", "seed: 0")
    succeed(*command, "--mapping", tmp_path / "degrees.yaml")
    assert summary_of(tmp_path / "work")["parameters"]["friction"]["elbow"]["value"] == pytest.approx(0.2, rel=0.05)
    assert "already has" in refused(*command)


def test_a_phase_file_without_its_package_line_is_named(leg):
    (leg / "conf/phase/mine.yaml").write_text("parameters: {viscous: {}}\n")
    edit(leg / "conf/recipe/custom.yaml", "[fit]", "[fit, mine]")
    assert "mine.yaml: it does not say where its keys belong" in (message := refused("run", "-C", leg))
    assert "`# @package phases.mine`" in message


@pytest.mark.parametrize("seed", range(3))
def test_many_joints_that_move_alike_are_not_called_swapped_until_two_are(seed):
    random, time = np.random.default_rng(seed), np.arange(600) / 100
    phases, lags, sags = random.uniform(0, 6, 100), random.uniform(0.02, 0.3, 100), random.normal(0, 0.15, 100)
    commands = 0.2 * np.sin(4 * time[:, None] + phases)
    log = {
        "time": time,
        "position": 0.2 * np.sin(4 * (time[:, None] - lags) + phases) + sags,
        "position_command": commands,
    }
    names = [f"j{number}" for number in range(100)]
    assert "swapped_joints" not in codes(list(read_meaning(recording_from(log, names), None).findings))
    log["position_command"][:, [3, 7]] = log["position"][:, [7, 3]] = 0.5 * np.sin(time[:, None] * [7, 2])
    assert "swapped_joints" in codes(list(read_meaning(recording_from(log, names), None).findings))


def chain(joints, timestep=0.002):
    body = '<body pos="0.1 0 0"><joint name="j{}" axis="0 1 0"/><geom size="0.03"/></body>'
    bodies = "".join(map(body.format, range(joints)))
    return f'<mujoco><option timestep="{timestep}"/><worldbody>{bodies}</worldbody></mujoco>'


def zeros_npz(file, method):
    with zipfile.ZipFile(file, "w", method) as archive, archive.open("q.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "|i1", "fortran_order": False, "shape": (10**7, 10)})
        member.write(bytes(10**8))


def empty_hdf5(file):
    with h5py.File(file, "w") as stored:
        stored.create_dataset("q", (10**8, 7), float, chunks=True)


def usd_chain(file):
    link = 'def Xform "b{0}" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {{}}\ndef PhysicsRevoluteJoint "j{0}" {{\n'
    link += "rel physics:body0 = </b{1}>\nrel physics:body1 = </b{0}>\n}}\n"
    file.write_text("#usda 1.0\n" + "".join(link.format(number, max(number - 1, 0)) for number in range(3000)))


MACROS = "".join(f'<xacro:macro name="m{n + 1}">{f"<xacro:m{n}/>" * 10}</xacro:macro>' for n in range(9))
OVERSIZED = {
    "deflated.npz": lambda file: zeros_npz(file, zipfile.ZIP_DEFLATED),
    "bzip2.npz": lambda file: zeros_npz(file, zipfile.ZIP_BZIP2),
    "zeros.csv.gz": lambda file: file.write_bytes(gzip.compress(b"time,q\n") + gzip.compress(b"0,0\n" * 10**6) * 500),
    "zeros.mat": lambda file: savemat(file, {"q": np.zeros((10**7, 10), np.int8)}, do_compression=True),
    "empty.h5": empty_hdf5,
    "joints.xml": lambda file: file.write_text(chain(500)),
    "step.xml": lambda file: file.write_text(chain(3, 2e-7)),
    "copies.xml": lambda file: file.write_text(
        chain(1)
        .replace("<body", '<replicate count="9999">' * 2 + "<body")
        .replace("</body>", "</body>" + "</replicate>" * 2)
    ),
    "joints.usda": usd_chain,
    "macros.xacro": lambda file: file.write_text(
        f'<robot xmlns:xacro="http://www.ros.org/wiki/xacro">'
        f'<xacro:macro name="m0"><a/></xacro:macro>{MACROS}<xacro:m9/></robot>'
    ),
}


@pytest.mark.installation
@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_input_is_refused_within_a_gigabyte(leg_files, tmp_path, name):
    OVERSIZED[name](file := tmp_path / name)
    robot, log = (file, leg_files.log) if name.endswith(("xml", "usda", "xacro")) else (leg_files.robot, file)
    cap = "--data" if name.endswith("usda") else "--as"  # OpenUSD reserves more addresses than that, and uses few
    done = run("prlimit", f"{cap}={2**30}", BIN / "sysid", "fit", tmp_path / "work", "--robot", robot, "--train", log)
    assert done.returncode == 2 and "limit" in done.stderr and name in done.stderr and "Traceback" not in done.stderr


def test_the_so101_needs_only_the_first_answers(datasets, tmp_path):
    logs = [datasets / "so101" / name for name in ("chirp_sweep", "step_response")]
    command = ("fit", tmp_path / "work", "--robot", datasets / "so101/so101_new_calib.xml", "--train", *logs)
    first = support.sysid(*command)
    assert first.returncode == 2 and "To take each first answer: sysid fix" in first.stderr
    assert first.stderr.count("Columns with no names") == 1 and "wrist_roll, null]" in first.stderr
    succeed("fix", "-C", tmp_path / "work")
    succeed("run", "-C", tmp_path / "work", "--until", "check")
