"""How often the draft mapping is right when a log's names say nothing, and how often a sound log is blamed.

Usage: python -m benchmarks.renamed_logs DATASETS [COUNT [FIRST_SEED]]. Half of the renamed logs are real, and half are
of simulated arms. There are half as many sound logs, all simulated, of arms with a load or with one wrong link.
"""

import string
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from benchmarks.harness import recording_from, robot_from
from benchmarks.plain_mujoco import Floats, Log
from benchmarks.random_arms import Conditions, draw_arm, simulate
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.ingest import open_log
from sysid_pipeline.telemetry.loading import understand
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts, load_mapping
from sysid_pipeline.telemetry.reading.registry import read_meaning

_CHANNELS = ("position", "position_command", "velocity", "effort")
_MOST_ROWS = 6000
_FR3 = Path(__file__).parents[1] / "examples/fr3/mapping.yaml"
# The robot, its logs, and the mapping that reads them as their owners saved them.
_REAL: tuple[tuple[str, str, str | Path | dict[str, object]], ...] = (
    ("go2/go2.xml", "go2/*.npz", {}),
    ("go2_stops/go2.urdf", "go2_stops/*.csv", {"time": {"rate": 200}}),
    ("go2_trot/go2.urdf", "go2_trot/trot.npz", {}),
    ("so101/so101_new_calib.xml", "so101/*/", "so101/mapping.yaml"),
    ("xl330/bench.xml", "xl330/kp*", {}),
    ("sts3250/bench.xml", "sts3250/*.json", {}),
    ("double_pendulum/acrobot.urdf", "double_pendulum/*.csv", "double_pendulum/mapping.yaml"),
    ("acromonk/acromonk.urdf", "acromonk/*.csv", {}),
    ("simple_pendulum/dfki_simple_pendulum.urdf", "simple_pendulum/*/*meas*.csv", {}),
    ("fr3/fr3.xml", "fr3/*.npz", _FR3),
    ("gen3/gen3.urdf", "gen3/*.csv", {}),
    ("kbot/kbot.xml", "kbot/*.csv", {}),
    ("widowx/wx200.urdf", "widowx/*.bag", {}),
)


@cache
def real_logs(datasets: Path) -> list[tuple[Path, Path, Mapping]]:
    """Each robot's first log, then each one's second, and so on."""
    found = []
    for robot, pattern, stated in _REAL:
        mapping = load_mapping(stated if isinstance(stated, dict) else datasets / stated)
        found += [(turn, datasets / robot, log, mapping) for turn, log in enumerate(sorted(datasets.glob(pattern)))]
    return [entry[1:] for entry in sorted(found, key=lambda entry: entry[0])]


def _source(datasets: Path, seed: int, random: np.random.Generator) -> tuple[str, Robot, tuple[str, ...], Log]:
    if seed % 2:
        model, arm = draw_arm(random)
        log = simulate(arm, random, 12.0, Conditions(delay=random.uniform(0, 0.02)))
        log = {name: values for name, values in log.items() if name not in _CHANNELS[2:] or random.random() < 0.7}
        return f"{len(arm.mass)} joints", robot_from(model.xml()), tuple(arm.joints), log
    file, path, mapping = real_logs(datasets)[seed // 2 % len(real_logs(datasets))]
    robot = load_robot(file)
    recording = understand(open_log(path, mapping), mapping, robot, path.name).recording
    assert recording is not None
    time, log = recording.position.time[:_MOST_ROWS], {}
    for name in (name for name in _CHANNELS if recording.has(name).all()):
        signal = recording.channels[name]
        log[name] = signal.held_at(time + 1e-9) if name.endswith("command") else signal.interpolated_at(time)
    return str(path.relative_to(datasets)), robot, recording.joints, log | {"time": time}


def _decoys(log: Log, random: np.random.Generator) -> list[Floats]:
    """Each is (N, J) or (N, 1)."""
    position = log["position"]
    count, joints = position.shape
    every = [
        np.round(35 + np.cumsum(random.normal(0.002, 0.02, (count, joints)), axis=0)),  # temperatures
        24 + random.normal(0, 0.1, (count, 1)),  # the supply's voltage
        np.arange(count)[:, None] * 1.0,  # a row counter
        np.ones((count, joints)),  # modes
        position[0] + lfilter([0.3], [1, -0.7], position - position[0], axis=0),  # filtered positions
        log.get("position_command", 2 * position[0] - position) - position,  # tracking errors
    ]
    return [every[place] for place in random.choice(len(every), random.integers(1, 4), replace=False)]


def _write_renamed(path: Path, log: Log, joints: tuple[str, ...], robot: Robot, random: np.random.Generator) -> str:
    """Columns are named by a nonsense word and a joint's name or number. Or else each has a word of its own."""

    def word() -> str:
        return "".join(random.choice(list(string.ascii_lowercase), 7))

    is_whole = len(joints) == len(robot.joints)
    style = random.choice(["names", "numbers", "words"], p=[0.4, 0.4, 0.2]) if is_whole else "names"
    order = np.argsort([robot.joint_names.index(joint) for joint in joints])
    blocks = [log[name] for name in _CHANNELS if name in log] + _decoys(log, random)
    steps = np.diff(log["time"])
    keeps_clock = "velocity" not in log or steps.max() > 3 * steps.mean() or random.random() < 0.7
    clock = log["time"][:, None] * random.choice([1, 1000]) if keeps_clock else None
    blocks += [] if clock is None else [clock]
    columns = {}
    for block in (blocks[place] for place in random.permutation(len(blocks))):
        stem = word()
        for number, column in enumerate(order if block.shape[1] == len(joints) else [0]):
            name = {"names": f"{stem}_{joints[column]}", "numbers": f"{stem}{number}", "words": word()}[style]
            columns[
                name if block.shape[1] == len(joints) and len(robot.joints) > 1 and block is not clock else stem
            ] = block[:, column]
    names = list(columns) if style == "words" else list(random.permutation(list(columns)))
    table = np.column_stack([columns[name] for name in names])
    np.savetxt(path, table, fmt="%.12g", delimiter=",", header=",".join(names), comments="")
    return f"{style}{'' if keeps_clock else ', no clock'}"


def _faults(read: Recording, log: Log, joints: tuple[str, ...]) -> list[str]:
    """The channels that are misread or missing. An effort may be missing, since a fit is sound without it."""
    if set(read.joints) != set(joints):
        return ["joints"]
    faults = ["time"] if abs(read.position.time[-1] / np.ptp(log["time"]) - 1) > 0.02 else []
    order = [read.joints.index(joint) for joint in joints]
    for name in {*read.channels, *log} - {"time"} - ({"effort"} - set(read.channels)):
        if name not in read.channels or name not in log:
            faults.append(f"{name} {'missing' if name in log else 'invented'}")
        elif not np.allclose(np.nanstd(read.channels[name].values, axis=0)[order], log[name].std(axis=0), 1e-3, 1e-6):
            faults.append(name)
    return faults


def renamed(datasets: Path, seed: int) -> str:
    """`right`; or else `asked`, `refused` or `wrong without a question`."""
    random = np.random.default_rng(seed)
    name, robot, joints, log = _source(datasets, seed, random)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "log.csv"
        style = _write_renamed(path, log, joints, robot, random)
        try:
            found = understand(open_log(path, Mapping()), Mapping(), robot, "log")
            faults = _faults(found.recording, log, joints) if found.recording else ["no clock"]
            ended = "right" if not faults else "asked" if found.mapping.open_questions else "wrong without a question"
        except InputError as error:
            faults, ended = [error.cause[:60]], "refused"
    if faults:
        print(f"{ended}: seed {seed}, {name}, {style}: {faults}", flush=True)
    return ended


def blamed(seed: int) -> bool:
    """Whether a sound log is refused, of an arm that carries a load or has one link unlike its model's."""
    random = np.random.default_rng(seed)
    model, arm = draw_arm(random)
    link = np.arange(len(arm.mass)) == random.integers(len(arm.mass))
    factor = np.exp(random.uniform(np.log(1.5), np.log(10)) * random.choice([-1, 1]))
    kind = ("load", "mass", "load", "centre", "inertia")[seed % 5]
    if kind == "load":
        arm = replace(arm, load=random.uniform(0.2, 2.5))
    elif kind == "mass":
        model = replace(model, mass=model.mass * np.where(link, factor, 1.0))
    elif kind == "centre":
        model = replace(model, com=model.com + link[:, None] * random.normal(0, 0.3, 3) * arm.lengths[:, None])
    else:
        model = replace(model, inertia_factors=np.where(link, max(factor, 1 / factor) ** 2, 1.0))
    log = simulate(arm, random, 16.0, Conditions())
    log = {name: values for name, values in log.items() if name not in _CHANNELS[2:] or random.random() < 0.5}
    robot = robot_from(model.xml())
    findings = read_meaning(recording_from(log, arm.joints), joint_facts(robot), robot).findings
    errors = [finding.code for finding in findings if finding.severity == "error"]
    if errors:
        print(f"blamed: seed {seed}, {len(arm.mass)} joints, {kind}: {errors}", flush=True)
    return bool(errors)


if __name__ == "__main__":
    datasets, (count, first) = Path(sys.argv[1]), (*map(int, sys.argv[2:]), *(200, 0)[len(sys.argv) - 2 :])
    with ProcessPoolExecutor(2) as pool:
        ends = Counter(pool.map(partial(renamed, datasets), range(first, first + count)))
        refusals = sum(pool.map(blamed, range(first, first + count // 2)))
    print(f"of {count} renamed logs: {dict(ends)}; of {count // 2} sound ones, {refusals} are blamed")
