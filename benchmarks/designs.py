"""First motions, each played in plain MuJoCo on a robot drawn from the priors; and what a second round gains.

Usage: python -m benchmarks.designs DATASETS [COUNT]
"""

import copy
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import mujoco
import numpy as np

import sysid_pipeline
from benchmarks import plain_mujoco as plain
from benchmarks.harness import without_dvc


class Played(NamedTuple):
    lowest: float  # m, of any link's origin or centre, or of the named geom
    to_limits: float  # rad, the least distance
    contacts: int


def played(model: Any, folder: Path, random: np.random.Generator, geom: tuple[str, float] | None = None) -> Played:
    """A PD law at each step, with the gains that the design states, on other masses, gains and joint terms."""
    plan, model = json.loads((folder / "chunks.json").read_text()), copy.copy(model)
    designed = mujoco.MjModel.from_xml_path(str(folder / "designed_for.xml"))
    joints = [model.joint(name).id for name in plan["joints"]]
    places, dofs, count = model.jnt_qposadr[joints], model.jnt_dofadr[joints], len(joints)
    drives = [designed.actuator(name).id for name in plan["joints"]]
    stiffness, damping = -designed.actuator_biasprm[drives, 1:3].T * random.normal(1, 0.12, count)
    limits = np.where(designed.actuator_forcelimited[drives], designed.actuator_forcerange[drives, 1], np.inf)
    heavier = random.normal(1, 0.1, model.nbody)
    model.body_mass[:], model.body_inertia[:] = heavier * model.body_mass, heavier[:, None] * model.body_inertia
    model.body_ipos[1:] += random.normal(0, 0.005, (model.nbody - 1, 3))
    model.body_sameframe[:] = model.geom_sameframe[:] = model.body_simple[:] = 0
    for field in (model.dof_frictionloss, model.dof_damping, model.dof_armature):
        field[dofs] *= np.maximum(random.normal(1, 1, count), 0.3)
    model.dof_armature[np.setdiff1d(np.arange(model.nv), dofs)] = 1e9  # which holds the base, and the other joints
    model.actuator_gainprm[:] = model.actuator_biasprm[:] = 0
    model.opt.timestep, data = 0.0005, mujoco.MjData(model)
    mujoco.mj_setConst(model, data)
    commands = np.loadtxt(folder / "commands.csv", delimiter=",", skiprows=1)[:, 1:]
    data.qpos[places], lowest, nearest, contacts = commands[0], np.inf, np.inf, 0
    for target in commands:
        for _ in range(round(1 / plan["rate"] / model.opt.timestep)):
            effort = stiffness * (target - data.qpos[places]) - damping * data.qvel[dofs]
            data.qfrc_applied[dofs] = np.clip(effort, -limits, limits)
            mujoco.mj_step(model, data)
        moved = model.body_weldid > 0
        points = [data.xpos[moved], data.xipos[moved], data.site_xpos[moved[model.site_bodyid]]]
        lowest = min(lowest, data.geom(geom[0]).xpos[2] - geom[1] if geom else np.vstack(points)[:, 2].min())
        nearest = min(nearest, (np.array([1, -1]) * (data.qpos[places, None] - model.jnt_range[joints])).min())
        contacts += data.ncon
    return Played(float(lowest), float(nearest), contacts)


def without_meshes(file: Path) -> Any:
    """The published models lack their mesh files."""
    spec = mujoco.MjSpec.from_file(str(file))
    for each in [*(geom for geom in spec.geoms if geom.meshname), *spec.meshes]:
        spec.delete(each)
    return spec.compile()


def second_round(folder: Path, robot: Path, floor: float | None) -> tuple[float, float]:
    """The widest interval, over its value, among those that the second design aims at: before and after it."""
    sysid_pipeline.excite(robot, folder / "first", floor=floor)
    sysid_pipeline.record(folder / "first", "sim", folder / "first.csv", confirm=bool)
    with without_dvc():
        workspace = sysid_pipeline.Workspace.create(folder / "work", robot=robot, train=folder / "first.csv")
        before = workspace.run()["parameters"]
        aims = workspace.excite(folder / "second", floor=floor, seed=1)["predicted"]
        # The simulated robot is drawn about the first design's model.
        options = {"like": str(folder / "first/designed_for.xml")}
        sysid_pipeline.record(folder / "second", "sim", folder / "second.csv", confirm=bool, options=options)
        workspace.add(train=folder / "second.csv")
        after = workspace.run()["parameters"]
    keys = [(family, key) for name in aims for family, _, key in [name.partition(".")] if key in after.get(family, {})]
    family, key = max(keys, key=lambda each: before[each[0]][each[1]]["relative_interval"])
    print(f"second round: {family}.{key}, predicted {aims[f'{family}.{key}']:.1%}")
    return before[family][key]["relative_interval"], after[family][key]["relative_interval"]


if __name__ == "__main__":
    data, count = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 20
    with tempfile.TemporaryDirectory() as scratch:
        (panda := Path(scratch) / "panda.xml").write_text(plain.panda_xml(plain.PANDA_NOMINAL))
        robots = ((data / "so101/so101_new_calib.xml", 0.0), (panda, 0.0), (data / "go2/go2.xml", None))
        for number in range(count):
            (robot, floor), motion, start = robots[number % 3], Path(scratch) / str(number), time.perf_counter()
            sysid_pipeline.excite(robot, motion, floor=floor, seed=number)
            seconds = time.perf_counter() - start
            print(
                f"{robot.stem}: {seconds:.0f} s,",
                played(without_meshes(robot), motion, np.random.default_rng(number)),
                flush=True,
            )
        for robot, floor in robots:
            widths = second_round(Path(scratch) / robot.stem, robot, floor)
            print("{}: from {:.1%} to {:.1%}".format(robot.stem, *widths), flush=True)
