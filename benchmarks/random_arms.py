"""Random arms of two to seven joints, and their simulated logs. Plain MuJoCo: nothing here imports the product."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import mujoco
import numpy as np

from benchmarks.plain_mujoco import Floats, Log, multisine

TERMS = ("friction", "viscous", "armature")
STEP, RATE = 0.002, 100.0  # s, Hz


@dataclass(frozen=True)
class Arm:
    """A chain that hangs from a fixed base. Arrays have a row for each joint, and are in SI."""

    axes: Floats
    lengths: Floats
    mass: Floats
    com: Floats
    stiffness: Floats
    damping: Floats
    friction: Floats
    viscous: Floats
    armature: Floats
    gain: Floats
    load: float = 0.0  # kg, in a ball of 3 cm at the arm's end
    inertia_factors: Floats | None = None  # on each link's moments of inertia

    @property
    def joints(self) -> list[str]:
        return [f"joint{number + 1}" for number in range(len(self.mass))]

    def xml(self, step: float = STEP) -> str:
        def text(values: Floats) -> str:
            return " ".join(f"{each:.9g}" for each in np.ravel(values))

        bodies, drives = "", ""
        for index, name in enumerate(self.joints):
            moments = self.mass[index] * (self.lengths[index] ** 2 / 12 * np.array([1, 1, 0]) + 5e-4)
            moments *= 1.0 if self.inertia_factors is None else self.inertia_factors[index]
            bodies += (
                f'<body name="link{index + 1}" pos="0 0 {-self.lengths[index - 1] * (index > 0):.9g}">'
                f'<inertial mass="{text(self.mass[index])}" pos="{text(self.com[index])}" '
                f'diaginertia="{text(moments)}"/>'
                f'<joint name="{name}" axis="{text(self.axes[index])}" frictionloss="{text(self.friction[index])}" '
                f'damping="{text(self.viscous[index])}" armature="{text(self.armature[index])}"/>'
            )
            gains = self.gain[index] * np.array([self.stiffness[index], self.damping[index]])
            drives += f'<position joint="{name}" kp="{text(gains[0])}" kv="{text(gains[1])}"/>'
        if self.load:
            bodies += f'<body pos="0 0 {-self.lengths[-1]:.9g}"><geom size="0.03" mass="{self.load}"/></body>'
        return (
            f'<mujoco model="arm"><compiler angle="radian"/><option timestep="{step}" integrator="implicitfast"/>'
            f"<worldbody>{bodies}{'</body>' * len(self.mass)}</worldbody><actuator>{drives}</actuator></mujoco>"
        )


def draw_arm(random: np.random.Generator) -> tuple[Arm, Arm]:
    """The model that a user would have, and the robot, whose joint terms are otherwise."""
    count = int(random.integers(2, 8))
    axes = np.eye(3)[random.choice(3, count, p=[0.25, 0.55, 0.2])]
    axes[1] = np.eye(3)[1]
    lengths = random.uniform(0.6, 1.4, count) * 0.7 / count
    mass = random.uniform(0.7, 1.3, count) * np.linspace(2.0, 0.6, count)
    com = np.column_stack([random.normal(0, 0.015, (count, 2)), -lengths * random.uniform(0.35, 0.6, count)])
    zeros, ones = np.zeros(count), np.ones(count)
    bare = mujoco.MjModel.from_xml_string(Arm(axes, lengths, mass, com, ones, ones, zeros, zeros, zeros, ones).xml())
    armature = random.uniform(0.01, 0.04, count) + random.uniform(0.03, 0.15, count) * bare.dof_M0
    inertia, frequency = bare.dof_M0 + armature, 2 * np.pi * random.uniform(2.0, 4.0, count)
    stiffness = np.maximum(inertia * frequency**2, 10.0)
    damping = 2 * random.uniform(0.35, 0.7, count) * np.sqrt(stiffness * inertia)
    friction = stiffness * random.uniform(0.004, 0.015, count)
    truth = Arm(
        axes,
        lengths,
        mass,
        com,
        stiffness,
        damping,
        friction,
        damping * random.uniform(0.08, 0.3, count),
        armature,
        ones,
    )
    guesses = {name: getattr(truth, name) * random.uniform(0.3, 1.8, count) for name in TERMS}
    return replace(truth, **guesses), truth


@dataclass
class Conditions:
    """How a robot runs, beyond its values. Each function is called at every step, with the time and `MjData`."""

    step: float = STEP
    control_period: float | None = None  # s; the PD law's output is then held in between
    delay: float = 0.0
    velocity_targets: bool = False
    clip: float = np.inf  # rad from the position, to which a goal is clipped as it is sent
    strength: list[Callable[[float], Floats]] = field(default_factory=list)  # (J,) factors on the drives' gains
    torque: list[Callable[[Floats], Floats]] = field(default_factory=list)  # (J,) N m, from the positions


def simulate(arm: Arm, random: np.random.Generator, seconds: float, conditions: Conditions) -> Log:
    """Commands, and noisy position, velocity and effort, at `RATE`."""
    count = len(arm.mass)
    time, commands = multisine(seconds, np.zeros(count), int(random.integers(1 << 30)), RATE, random.uniform(0.5, 1.0))
    commands = commands + random.uniform(-0.4, 0.4, count) * np.sin(np.pi / 2 * np.minimum(time, 1))[:, None] ** 2
    model = mujoco.MjModel.from_xml_string(arm.xml(conditions.step))
    data, every = mujoco.MjData(model), round(1 / RATE / conditions.step)
    gains, biases = model.actuator_gainprm.copy(), model.actuator_biasprm.copy()
    leads = np.gradient(commands, time, axis=0) * arm.damping / arm.stiffness * conditions.velocity_targets
    sampled = round(conditions.control_period / conditions.step) if conditions.control_period else 0
    if sampled:
        model.actuator_gainprm[:, 0], model.actuator_biasprm[:] = 1.0, 0.0
    sent, rows, late = commands.copy(), [], round(conditions.delay / conditions.step)
    for index in range(len(time) * every):
        row, logged = index // every, index % every == 0
        if logged:
            sent[row] = data.qpos + np.clip(commands[row] - data.qpos, -conditions.clip, conditions.clip) + leads[row]
            state = data.qpos.copy(), data.qvel.copy()
            if conditions.strength:
                factors = np.prod([each(data.time) for each in conditions.strength], axis=0)[:, None]
                model.actuator_gainprm, model.actuator_biasprm = gains * factors, biases * factors
        target = sent[max(index - late, 0) // every]
        if not sampled:
            data.ctrl = target
        elif index % sampled == 0:
            data.ctrl = arm.gain * (arm.stiffness * (target - data.qpos) - arm.damping * data.qvel)
        if conditions.torque:
            data.qfrc_applied = sum(each(data.qpos) for each in conditions.torque)
        mujoco.mj_step(model, data)
        if logged:
            rows.append((*state, data.qfrc_actuator.copy()))
    levels = {"position": 1e-4, "velocity": 5e-3, "effort": 0.01}
    measured = zip(levels.items(), np.moveaxis(rows, 1, 0))
    noisy = {name: values + random.normal(0, level, values.shape) for (name, level), values in measured}
    return {"time": time, "position_command": commands} | noisy
