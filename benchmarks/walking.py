"""Legged robots that walk under public policies in plain MuJoCo, with a hidden load, gain, delay and friction.

The truth has a quarter of the model's step, a sampled PD law, and a noisy, biased IMU.
Usage: python -m benchmarks.walking DATASETS go2|g1 [COUNT [FIRST_SEED]] [--weighed]
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import mujoco
import numpy as np
import yaml

from benchmarks.plain_mujoco import Floats

MODELS = {"go2": "go2/go2.xml", "g1": "policies/g1/g1.xml"}
PERIOD, _STEP, _CONTROL_STEPS = 0.02, 0.0005, 2
Command = Callable[[float], Any]  # forward, sideways and turning speeds, at a time


class Hidden(NamedTuple):
    """What the model does not know."""

    load: float = 0.0  # kg
    gain: float = 1.0
    delay: float = 0.0  # s
    friction: float = 0.2  # N m, in every joint
    ground: float = 0.8

    @classmethod
    def drawn(cls, random: np.random.Generator) -> "Hidden":
        return cls(*random.uniform([0.5, 0.85, 0.002, 0.1, 0.5], [3.0, 1.05, 0.012, 0.5, 1.0]))


class PublicPolicy:
    """In the form that `sysid rehearse` takes."""

    period = PERIOD

    def __init__(self, folder: Path, command: Command) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        settings, options = yaml.safe_load((folder / "policy.yaml").read_text()), onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.network = onnxruntime.InferenceSession(str(folder / "policy.onnx"), options)
        self.joints, self.scale, self.command = settings["mjw_joint_names"], settings["action_scale"], command
        self.start, self.stiffness, self.damping, self.armature = (
            np.array(settings[f"mjw_joint_{name}"]) for name in ("pos", "stiffness", "damping", "armature")
        )
        self.action = 0 * self.start

    def __call__(self, state: Any) -> Floats:
        base = (state.base_velocity, state.base_angular_velocity, state.gravity, self.command(state.time))
        seen = np.concatenate([*base, state.position - self.start, state.velocity, self.action])
        self.action = self.network.run(None, {self.network.get_inputs()[0].name: seen[None].astype("f")})[0][0]
        return self.start + self.scale * self.action


def on_a_floor(file: Path) -> Any:
    """The `MjSpec`, without the meshes that were not published, and with a floor if it has none."""
    spec = mujoco.MjSpec.from_file(str(file))
    for each in [*(geom for geom in spec.geoms if geom.meshname), *spec.meshes]:
        spec.delete(each)
    if not spec.worldbody.geoms:
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    return spec


def true_robot(file: Path, policy: PublicPolicy, hidden: Hidden) -> Any:
    spec = on_a_floor(file)
    load = spec.worldbody.first_body().add_body(pos=[0.02, 0, 0.08], mass=hidden.load + 1e-9, inertia=[1e-9] * 3)
    load.explicitinertial, load.ipos = True, [0, 0, 0]
    model = spec.compile()
    dofs = [model.joint(name).dofadr[0] for name in policy.joints]
    model.dof_frictionloss[dofs], model.dof_armature[dofs] = hidden.friction, policy.armature
    model.geom_friction[:, 0], model.opt.timestep = hidden.ground, _STEP
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model


def standing(model: Any, policy: PublicPolicy) -> Any:
    """The `MjData`, at the policy's pose with the feet on the floor."""
    data = mujoco.MjData(model)
    data.qpos[[model.joint(name).qposadr[0] for name in policy.joints]] = policy.start
    mujoco.mj_kinematics(model, data)
    feet = (model.geom_type == mujoco.mjtGeom.mjGEOM_SPHERE) & (model.geom_contype > 0)
    data.qpos[2] -= (data.geom_xpos[feet, 2] - model.geom_size[feet, 0]).min()
    return data


def state_of(model: Any, data: Any, policy: PublicPolicy) -> Any:
    turn, joints = np.zeros(9), [model.joint(name).id for name in policy.joints]
    mujoco.mju_quat2Mat(turn, data.qpos[3:7])
    return SimpleNamespace(
        time=data.time,
        position=data.qpos[model.jnt_qposadr[joints]],
        velocity=data.qvel[model.jnt_dofadr[joints]],
        base_velocity=data.qvel[:3] @ turn.reshape(3, 3),
        base_angular_velocity=data.qvel[3:6].copy(),
        gravity=-turn[6:],
        turn=turn.reshape(3, 3),
    )


def walk(model: Any, policy: PublicPolicy, hidden: Hidden, seconds: float) -> dict[str, Floats]:
    """The exact log at the policy's rate, which ends if the robot falls."""
    data, joints = standing(model, policy), [model.joint(name).id for name in policy.joints]
    places, dofs, height = model.jnt_qposadr[joints], model.jnt_dofadr[joints], data.qpos[2]
    motors = [list(model.actuator_trnid[:, 0]).index(joint) for joint in joints]
    targets, rows, every = [policy.start], [], round(PERIOD / _STEP)
    for step in range(round(seconds / _STEP)):
        if step % every == 0:
            state = state_of(model, data, policy)
            if data.qpos[2] < height / 2 or state.gravity[2] > -0.5:
                break
            targets.append(policy(state))
            felt = data.qacc[:3] @ state.turn - 9.81 * state.gravity
            rows.append(
                (
                    state.position,
                    state.velocity,
                    targets[-1],
                    data.qpos[[4, 5, 6, 3]],
                    state.base_angular_velocity,
                    felt,
                    data.qpos[:3].copy(),
                    data.qvel[:3].copy(),
                )
            )
        if step % _CONTROL_STEPS == 0:
            error = targets[max((step - round(hidden.delay / _STEP)) // every + 1, 0)] - data.qpos[places]
            data.ctrl[motors] = hidden.gain * (policy.stiffness * error - policy.damping * data.qvel[dofs])
        mujoco.mj_step(model, data)
    names = ("joint_pos", "joint_vel", "joint_pos_target", "imu_quat", "imu_gyro", "imu_acc", "place", "speed")
    return {"time": PERIOD * np.arange(len(rows))} | dict(zip(names, map(np.array, zip(*rows))))


def wandering(random: np.random.Generator) -> Command:
    """A new command every two seconds."""
    commands = random.uniform([-0.3, -0.3, -0.6], [0.8, 0.3, 0.6], (100, 3))
    return lambda time: commands[int(time / 2)]


def write_log(path: Path, log: dict[str, Floats], policy: PublicPolicy, random: np.random.Generator) -> Path:
    """As the robot's own sensors would have it."""
    noise = {"joint_pos": 2e-4, "joint_vel": 0.02, "imu_quat": 5e-4, "imu_gyro": 0.01, "imu_acc": 0.1}
    bias = {"imu_gyro": random.normal(0, 0.005, 3), "imu_acc": random.normal(0, 0.05, 3)}
    measured = {
        name: log[name] + random.normal(0, size, log[name].shape) + bias.get(name, 0) for name, size in noise.items()
    }
    tilt = np.array([1, *random.normal(0, 0.005, 2), 0])
    for row in measured["imu_quat"]:
        turned = np.zeros(4)
        mujoco.mju_mulQuat(turned, row[[3, 0, 1, 2]], tilt)
        row[:] = turned[[1, 2, 3, 0]] / np.linalg.norm(turned)
    stated = {"joint_names": np.array(policy.joints), "kp": policy.stiffness, "kd": policy.damping}
    np.savez(path, time=log["time"], joint_pos_target=log["joint_pos_target"], **measured, **stated)
    return path


def simulated_walk(data: Path, name: str, seed: int, path: Path, seconds: float = 20.0) -> tuple[Hidden, float]:
    """Writes an npz log. Returns what is hidden in it, and the robot's whole mass."""
    random = np.random.default_rng(seed)
    hidden, policy = Hidden.drawn(random), PublicPolicy(data / "policies" / name, wandering(random))
    model = true_robot(data / MODELS[name], policy, hidden)
    write_log(path, walk(model, policy, hidden, seconds), policy, random)
    return hidden, float(model.body_mass.sum())


def held(parameters: dict[str, Any], hidden: Hidden, armature: float) -> list[bool]:
    """For each fitted value that has a truth: whether its interval or range holds that."""
    truth = {"friction": hidden.friction, "gain": hidden.gain, "delay": hidden.delay, "armature": armature}
    pairs = [(entry, true) for family, true in truth.items() for entry in parameters.get(family, {}).values()]
    pairs += [(entry, hidden.load) for key, entry in parameters.get("payload", {}).items() if key.endswith(".mass")]
    pairs += [(entry, hidden.ground) for key, entry in parameters.get("surface", {}).items() if key == "plane.friction"]
    return [entry["low"] <= true <= entry["high"] for entry, true in pairs]


def trial(data: Path, name: str, seed: int, folder: Path, *, weighed: bool) -> tuple[list[bool], list[bool]]:
    from benchmarks.harness import measured, sysid
    from sysid_pipeline.support.storage import read_json

    hidden, mass = simulated_walk(data, name, seed, folder / "walk.npz")
    options = [*[f"robot.total_mass={mass:.2f}"] * weighed, "--robot", data / MODELS[name]]
    seconds, gigabytes = measured("fit", folder / "work", *options, "--train", folder / "walk.npz")
    summary = read_json(folder / "work/runs/summary.json")
    sysid("export", "-C", folder / "work", "--to", "ranges", "--output", folder / "ranges.json")
    found = [held(each["parameters"], hidden, 0.1) for each in (summary, read_json(folder / "ranges.json"))]
    gains = [each["value"] for each in summary["parameters"].get("gain", {}).values()] or [1.0]
    print(
        f"seed {seed}: {seconds:.0f} s, {gigabytes:.1f} GB, "
        f"held-out {1000 * summary['held_out']['after']['position_rmse']:.1f} mrad, "
        f"{sum(found[0])} of {len(found[0])} in their intervals, gain {np.mean(gains) / hidden.gain - 1:+.1%} off",
        flush=True,
    )
    return found[0], found[1]


if __name__ == "__main__":
    datasets, robot, *numbers = [word for word in sys.argv[1:] if word != "--weighed"]
    count, first = (*map(int, numbers), *(10, 0)[len(numbers) :])
    intervals, ranges = [], []
    for number in range(first, first + count):
        with tempfile.TemporaryDirectory() as scratch:
            own = trial(Path(datasets), robot, number, Path(scratch), weighed="--weighed" in sys.argv)
        intervals, ranges = intervals + own[0], ranges + own[1]
    print(
        f"{len(intervals)} values: {np.mean(intervals):.0%} in their intervals, {np.mean(ranges):.0%} in their ranges"
    )
