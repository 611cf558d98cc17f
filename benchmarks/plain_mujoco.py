"""Robots and simulated logs made with MuJoCo alone.

Nothing here imports the package, so the tests use it as a reference.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Log = dict[str, Floats]  # `time` (S,), and channels (S, n)
Push = tuple[float, float, str, tuple[float, float, float]]  # from and to (s), the body, and the force (N)

NOISE = {"position": 1e-4, "velocity": 5e-3, "effort": 0.1}
PANDA_JOINTS = [f"joint{number}" for number in range(1, 8)]
PANDA_HOME = np.array([0, -0.4, 0, -2.0, 0, 1.8, 0.8])
PANDA_TRUTH = {
    "friction": np.array([1.2, 1.5, 0.9, 1.3, 0.7, 0.5, 0.4]),
    "viscous": np.array([1.6, 2.1, 1.3, 1.7, 0.9, 0.7, 0.6]),
    "armature": np.array([0.21, 0.26, 0.18, 0.23, 0.08, 0.07, 0.06]),
}
PANDA_NOMINAL = {"friction": np.full(7, 0.5), "viscous": np.full(7, 1.0), "armature": np.full(7, 0.1)}
# Position, quarter turns about x, mass, centre of mass and inertia, from Franka's robot description (Gaz et al., 2019).
_PANDA_LINKS = (
    ("0 0 .333", 0, 4.970684, ".003875 .002081 -.04762", ".70337 .70661 .009117 -.000139 .006772 .019169"),
    ("0 0 0", -1, 0.646926, "-.003141 -.02872 .003495", ".007962 .02811 .025995 -.003925 .010254 .000704"),
    ("0 -.316 0", 1, 3.228604, ".027518 .039252 -.066502", ".037242 .036155 .01083 -.004761 -.011396 -.012805"),
    (".0825 0 0", 1, 3.587895, "-.05317 .104419 .027454", ".025853 .019552 .028323 .007796 -.001332 .008641"),
    ("-.0825 .384 0", -1, 1.225946, "-.011953 .041065 -.038437", ".035549 .029474 .008627 -.002117 -.004037 .000229"),
    ("0 0 0", 1, 1.666555, ".060149 -.014117 -.010517", ".001964 .004354 .005433 .000109 -.001158 .000341"),
    (".088 0 0", 1, 0.735522, ".010517 -.004252 .061597", ".012516 .010027 .004815 -.000428 -.001196 -.000741"),
)
_PANDA_RANGES = (
    "-2.8973 2.8973",
    "-1.7628 1.7628",
    "-2.8973 2.8973",
    "-3.0718 -.0698",
    "-2.8973 2.8973",
    "-.0175 3.7525",
    "-2.8973 2.8973",
)
_PANDA_DRIVES = ((600, 30, 87), (600, 30, 87), (600, 30, 87), (600, 30, 87), (250, 10, 12), (150, 10, 12), (50, 5, 12))


def _document(name: str, bodies: str, drives: dict[str, tuple[float, float, float]]) -> str:
    actuators = "".join(
        f'<position name="{joint}" joint="{joint}" kp="{kp}" kv="{kv}" forcerange="{-most} {most}"/>'
        for joint, (kp, kv, most) in drives.items()
    )
    return (
        f'<mujoco model="{name}"><compiler angle="radian"/><option timestep="0.002" integrator="implicitfast"/>'
        f"<worldbody>{bodies}</worldbody><actuator>{actuators}</actuator></mujoco>"
    )


def panda_xml(terms: dict[str, Floats]) -> str:
    bodies = "".join(
        f'<body name="link{index + 1}" pos="{position}" quat="1 {turn} 0 0"><inertial '
        f'mass="{mass}" pos="{com}" fullinertia="{inertia}"/>'
        f'<joint name="{PANDA_JOINTS[index]}" range="{_PANDA_RANGES[index]}" frictionloss="{terms["friction"][index]}" '
        f'damping="{terms["viscous"][index]}" armature="{terms["armature"][index]}"/>'
        for index, (position, turn, mass, com, inertia) in enumerate(_PANDA_LINKS)
    )
    return _document("panda", bodies + "</body>" * 7, dict(zip(PANDA_JOINTS, _PANDA_DRIVES)))


def chain_xml(joints: int, friction: float = 0.1, viscous: float = 0.05, armature: float = 0.01) -> str:
    """One hanging chain, 1.2 m and 6 kg in all, whose joints j0, j1... turn about x and y by turns."""
    length, mass = 1.2 / joints, 6 / joints
    bodies = "".join(
        f'<body name="l{index}" pos="0 0 {-length}"><inertial mass="{mass}" pos="0 0 {-length / 2}" '
        f'diaginertia="{mass * 0.004} {mass * 0.004} {mass * 0.002}"/>'
        f'<joint name="j{index}" axis="{1 - index % 2} {index % 2} 0" range="-2 2" frictionloss="{friction}" '
        f'damping="{viscous}" armature="{armature}"/>'
        for index in range(joints)
    )
    return _document("chain", bodies + "</body>" * joints, {f"j{index}": (200, 5, 150) for index in range(joints)})


def legs_xml(legs: int, friction: float = 0.1, viscous: float = 0.05, armature: float = 0.01, gain: float = 1.0) -> str:
    """Hanging legs of three joints each, named shoulder, elbow and wrist, with a number if there are several."""
    bodies, drives = "", {}
    for leg in range(legs):
        for part, axis, position, mass in (
            ("shoulder", "1 0 0", f"{0.3 * leg} 0 1", 1.0),
            ("elbow", "0 1 0", "0 .08 -.05", 1.2),
            ("wrist", "0 1 0", "0 0 -.22", 0.4),
        ):
            name = f"{part}{leg if legs > 1 else ''}"
            bodies += (
                f'<body name="{name}_link" pos="{position}"><inertial mass="{mass}" '
                'pos=".01 .02 -.1" diaginertia=".006 .005 .002"/>'
                f'<joint name="{name}" axis="{axis}" range="-2 2" frictionloss="{friction}" '
                f'damping="{viscous}" armature="{armature}"/>'
            )
            drives[name] = (20 * gain, 1 * gain, 30)
        bodies += "</body>" * 3
    return _document("legs", bodies, drives)


_LIMBS = {  # where each starts, and each joint's axis, its link's mass and length, and its drive
    "leg": (
        "0 {side}.1 0",
        (("y", 1.4, 0.05), ("x", 1.5, 0.05), ("z", 1.7, 0.2), ("y", 1.9, 0.3), ("y", 0.1, 0.02), ("x", 0.6, 0.05)),
        (100, 3, 88),
    ),
    "arm": (
        "0 {side}.15 .3",
        (
            ("y", 0.7, 0.04),
            ("x", 0.6, 0.1),
            ("z", 0.7, 0.1),
            ("y", 0.6, 0.1),
            ("z", 0.1, 0.04),
            ("y", 0.5, 0.05),
            ("x", 0.3, 0.06),
        ),
        (40, 1.5, 25),
    ),
}
HUMANOID_JOINTS = [
    *(f"{side}_leg{number}" for side in ("left", "right") for number in range(6)),
    *(f"waist{number}" for number in range(3)),
    *(f"{side}_arm{number}" for side in ("left", "right") for number in range(7)),
]


def humanoid_xml(factors: Floats) -> str:
    """29 joints on a fixed pelvis. `factors` (3, 29) multiply each one's friction, viscous friction and armature."""
    terms, drives = dict(zip(HUMANOID_JOINTS, factors.T * [0.3, 0.2, 0.02])), {}

    def chain(
        name: str,
        start: str,
        links: tuple[tuple[str, float, float], ...],
        drive: tuple[float, float, float],
        inner: Callable[[], str] = str,
    ) -> str:
        opened = ""
        for number, (axis, mass, length) in enumerate(links):
            drives[joint := f"{name}{number}"] = drive
            friction, viscous, armature = terms[joint]
            opened += (
                f'<body name="{joint}_link" pos="{start}"><inertial mass="{mass}" pos=".01 0 {-length / 2}" '
                f'diaginertia="{mass * 0.004} {mass * 0.004} {mass * 0.002}"/>'
                f'<joint name="{joint}" frictionloss="{friction}" '
                f'axis="{" ".join(str(int(each == axis)) for each in "xyz")}" '
                f'damping="{viscous}" armature="{armature}"/>'
            )
            start = f"0 0 {-length}"
        return opened + inner() + "</body>" * len(links)

    def pair(limb: str) -> str:
        start, links, drive = _LIMBS[limb]
        return "".join(
            chain(f"{side}_{limb}", start.format(side=sign), links, drive)
            for side, sign in (("left", ""), ("right", "-"))
        )

    waist = (("z", 0.2, -0.04), ("x", 0.1, -0.02), ("y", 7.0, -0.3))
    bodies = pair("leg") + chain("waist", "0 0 .05", waist, (200, 6, 50), lambda: pair("arm"))
    return _document("humanoid", bodies, drives)


def multisine(
    seconds: float, centre: Floats, seed: int = 0, rate: float = 100.0, reach: float = 0.5, highest: float = 2.0
) -> tuple[Floats, Floats]:
    """Times, and position commands that fade in from `centre`."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    waves = np.zeros((len(time), len(centre)))
    for frequency in np.geomspace(0.12, highest, 6):
        own = frequency * random.uniform(0.85, 1.15, len(centre))
        waves += np.sin(2 * np.pi * own * time[:, None] + random.uniform(0, 2 * np.pi, len(centre))) / frequency**0.7
    return time, centre + reach * np.sin(np.pi / 2 * np.minimum(time, 1))[:, None] ** 2 * waves / np.abs(waves).max(
        axis=0
    )


def record(
    xml: str,
    time: Floats,
    commands: Floats,
    delay: float = 0.0,
    start: Floats | None = None,
    pushes: Sequence[Push] = (),
) -> Log:
    """Hold each command, and log the state and the actuators' effort at each command's time. No noise."""
    model = mujoco.MjModel.from_xml_string(xml)
    data, step = mujoco.MjData(model), model.opt.timestep
    data.qpos[: commands.shape[1]] = commands[0] if start is None else start
    every = round((time[1] - time[0]) / step)
    late = round(delay / step)
    rows = []
    for index in range(len(time) * every):
        data.ctrl[:] = commands[max(index - late, 0) // every]
        for begins, ends, body, force in pushes:
            if index in (round(begins / step), round(ends / step)):
                data.body(body).xfrc_applied[:3] = force if index < round(ends / step) else 0.0
        state = (data.qpos[: model.nu].copy(), data.qvel[: model.nu].copy()) if index % every == 0 else None
        mujoco.mj_step(model, data)
        if state:
            rows.append((*state, data.qfrc_actuator[: model.nu].copy()))
    return {"time": time, "position_command": commands} | dict(zip(NOISE, np.moveaxis(rows, 1, 0)))


def noisy(log: Log, seed: int = 0, autocorrelation: float = 0.0, levels: dict[str, float] = NOISE) -> Log:
    """Channels that `levels` lacks are dropped."""
    from scipy.signal import lfilter

    random = np.random.default_rng(seed)
    result = {name: values for name, values in log.items() if name not in NOISE}
    for name, level in levels.items():
        white = random.normal(0, level, log[name].shape)
        result[name] = log[name] + lfilter([np.sqrt(1 - autocorrelation**2)], [1, -autocorrelation], white, axis=0)
    return result


def write_csv(path: Path, log: Log, joints: list[str]) -> Path:
    channels = [name for name in log if name != "time"]
    header = ",".join(["time", *(f"{name}.{joint}" for name in channels for joint in joints)])
    np.savetxt(
        path,
        np.column_stack([log["time"], *(log[name] for name in channels)]),
        delimiter=",",
        header=header,
        comments="",
        fmt="%.12g",
    )
    return path
