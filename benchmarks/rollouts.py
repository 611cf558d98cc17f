"""`problem.cost` against a bare `mujoco.batch` rollout of the same candidates, on the same cores."""

import os
import platform
import subprocess
import sys
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from mujoco.batch import Batch

from benchmarks import plain_machines as machines
from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, fastest, problem_from, recording_from, robot_from
from sysid_pipeline.engines.base import thread_count
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.settings import SimulationSettings
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller


def compare(label: str, xml: str, centre: plain.Floats, count: int, steps: int, **effects: float) -> None:
    time, commands = plain.multisine(steps * 0.002, centre, reach=0.4)
    dataset = dataset_from(robot_from(xml), plain.noisy(plain.record(xml, time, commands)))
    problem = problem_from(
        dataset.with_dynamics(dataset.robot.dynamics.with_values(**effects)), "friction,viscous,armature"
    )
    candidates = problem.initial * np.random.default_rng(0).uniform(0.5, 2, (count, len(problem.names)))
    model = mujoco.MjModel.from_xml_string(xml)
    control = np.tile(np.repeat(commands, 5, axis=0), (count, 1, 1))
    batch = _batch(model, count)
    for field, values in zip(("frictionloss", "damping", "armature"), np.split(candidates, 3, axis=1)):
        batch.expand(f"dof_{field}")[:] = values
    batch.set_const()
    _race(label, problem, candidates, batch, commands[0], control)


def _batch(model: Any, count: int) -> Batch:
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    return Batch(model, count, thread_count())


def _race(
    label: str, problem: Problem, candidates: plain.Floats, batch: Batch, start: plain.Floats, control: plain.Floats
) -> None:
    count, steps = control.shape[:2]

    def bare() -> None:
        batch.reset()
        batch.qpos[:] = start
        batch.rollout(steps, control)

    theirs, _ = fastest(bare)
    ours, _ = fastest(lambda: problem.cost(candidates), 7)
    print(
        f"{label}, {count} candidates of {steps} steps: "
        f"mujoco.batch {theirs:.3f} s, problem.cost {ours:.4f} s, {theirs / ours:.0f}x"
    )


def compare_machine(label: str, xml: str, log: plain.Log, joints: list[str], **controller: Any) -> None:
    """`mujoco.batch` has no Cartesian law, so it runs the same arm under joint servos, and is spared that work."""
    model, count = mujoco.MjModel.from_xml_string(xml), 64
    steps = round(len(log["time"]) * (log["time"][1] - log["time"][0]) / model.opt.timestep)
    control = np.repeat(log["position_command"][:, : model.nu], steps // len(log["time"]), axis=0)
    chunk = Chunk("all", "train", recording_from(plain.noisy(log, levels={"position": 1e-4}), joints))
    simulation = SimulationSettings(timestep=model.opt.timestep)
    problem = problem_from(Dataset(robot_from(xml), [chunk], Controller(**controller), simulation), "friction,viscous")
    candidates = problem.initial * np.random.default_rng(0).uniform(0.5, 2, (count, len(problem.names)))
    _race(label, problem, candidates, _batch(model, count), model.qpos0, np.tile(control, (count, 1, 1)))


def compare_machines() -> None:
    joints = [*machines.ANKLE_MOTORS, "pitch", "roll"]
    log = machines.servo_log(machines.ankle_xml(), joints, 24)
    log["position_command"] = np.pad(log["position_command"], ((0, 0), (0, 2)), constant_values=np.nan)
    compare_machine("An ankle with two rods", machines.ankle_xml(), log, joints)
    servos = "".join(f'<position joint="{joint}" kp="200" kv="5"/>' for joint in machines.ARM_JOINTS)
    arm = machines.ARM.replace("</mujoco>", f"<actuator>{servos}</actuator></mujoco>")
    log = machines.impedance_log(12, on_poses=False)
    compare_machine("An arm under Cartesian impedance", arm, log, machines.ARM_JOINTS, cartesian=machines.IMPEDANCE)


def go2_xml(file: Path) -> str:
    """The published model on a stand, with its logs' PD gains and no meshes."""
    spec = mujoco.MjSpec.from_file(str(file))
    for part in (*spec.geoms, *spec.meshes, *spec.keys, *spec.sensors, spec.joints[0]):
        spec.delete(part)
    for actuator in spec.actuators:
        actuator.forcerange, actuator.ctrllimited = actuator.ctrlrange, False
        actuator.set_to_position(kp=20, kv=1.5)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_PYRAMIDAL
    spec.compile()
    return spec.to_xml()


AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}


def on_avx2() -> None:
    """The same again, with our kernel held to the vectors that most laptops have. MuJoCo uses no wider ones."""
    print("With AVX2 alone:", flush=True)
    subprocess.run([sys.executable, "-m", "benchmarks.rollouts"], env=os.environ | AVX2, check=True)


if __name__ == "__main__":
    panda = plain.panda_xml(plain.PANDA_TRUTH)
    compare("Panda", panda, plain.PANDA_HOME, 64, 12_000)
    compare("Panda", panda, plain.PANDA_HOME, 16, 800)
    effects = {"sticking": 1, "stiction_excess": 0.2, "target_acceleration": 40.0}
    compare("Panda with sticking, stiction and a profile", panda, plain.PANDA_HOME, 64, 12_000, **effects)
    compare_machines()
    if datasets := os.environ.get("SYSID_DATASETS"):
        compare("Go2", go2_xml(Path(datasets) / "go2" / "go2.xml"), np.tile([0.0, 0.9, -1.8], 4), 64, 12_000)
    else:
        print("Go2 skipped: SYSID_DATASETS is not set")
    if "--avx2" in sys.argv and platform.machine() == "x86_64":
        on_avx2()
