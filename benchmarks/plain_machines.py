"""Robots with other controllers and transmissions, simulated in plain MuJoCo with nothing of the pipeline."""

from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from benchmarks.plain_mujoco import Floats, Log, multisine

Law = Callable[[Any, Any, int], Floats]  # the joints' efforts, from the model, its data and the row of the commands

ARM_JOINTS = ["turn", "lift", "reach", "bend", "twist"]
ARM_REST = np.array([0.2, -0.5, 0.02, 1.1, 0.3])
# A tilted base, a slide, axes off their links' origins, and a tool that is turned on the last link.
ARM = """<mujoco><compiler angle="radian"/><option timestep="0.001" integrator="implicitfast"/>
<default><geom type="capsule" size=".03" contype="0" conaffinity="0"/>
<joint frictionloss=".3" damping=".2" armature=".05"/></default>
<worldbody><body name="base" pos=".1 0 .5" euler=".1 -.2 .4"><geom size=".05" type="sphere"/>
<body name="column"><joint name="turn"/><geom fromto="0 0 0 0 0 .2"/>
<body name="upper" pos="0 0 .2"><joint name="lift" axis="0 1 0" pos=".02 0 0"/><geom fromto="0 0 0 .3 0 0"/>
<body name="boom" pos=".3 0 0"><joint name="reach" type="slide" axis="1 0 0"/><geom fromto="0 0 0 .1 0 0"/>
<body name="fore" pos=".1 0 0"><joint name="bend" axis="0 1 .2"/><geom fromto="0 0 0 .25 0 0"/>
<body name="hand" pos=".25 0 0"><joint name="twist" axis="1 0 0"/><geom fromto="0 0 0 .05 .05 0"/>
<body name="tool" pos=".1 0 .02" euler=".3 0 .5"/></body></body></body></body></body></body></worldbody></mujoco>"""
IMPEDANCE = {
    "link": "tool",
    "stiffness": [300, 200, 400, 10, 15, 20],
    "damping": [20, 25, 30, 1, 0.5, 0.8],
    "joint_stiffness": [4, 5, 200, 3, 2],
    "joint_damping": 0.5,
    "rest": ARM_REST.tolist(),
}
ANKLE_MOTORS = ["hip", "left", "right"]


def ankle_xml(rod_mass: float = 0.005, friction: float = 0.2, ball_damping: float = 0.0) -> str:
    """A hip, and a foot of 0.7 kg that two cranks tilt through rods."""

    def crank(name: str, side: float, height: float) -> str:
        return f"""<body name="{name}_crank" pos="0 {side} {height}"><geom fromto="0 0 0 .05 0 0" mass=".03"/>
        <joint name="{name}" axis="0 1 0" armature=".015" damping=".1" frictionloss="{friction}"/>
        <body name="{name}_rod" pos=".05 0 0"><joint type="ball" damping="{ball_damping}" armature="1e-7"/>
        <geom fromto="0 0 0 0 0 {-0.35 - height}" size=".004" mass="{rod_mass}"/></body></body>"""

    return f"""<mujoco><compiler angle="radian"/><option timestep="0.002" integrator="implicitfast"/>
    <default><geom type="capsule" size=".01" contype="0" conaffinity="0"/>
    <equality solref=".004 1" solimp=".999 .999 .001"/></default><worldbody><body name="leg" pos="0 0 1">
    <joint name="hip" axis="0 1 0" armature=".03" damping=".2" frictionloss=".3"/>
    <geom fromto="0 0 0 0 0 -.35" mass="2"/>
    {crank("left", 0.04, -0.12)}{crank("right", -0.04, -0.2)}
    <body name="cross" pos="0 0 -.35"><joint name="pitch" axis="0 1 0" range="-1.2 1.2"/>
    <geom type="sphere" mass=".05"/>
    <body name="foot"><joint name="roll" axis="1 0 0" range="-1.2 1.2"/>
    <geom type="box" size=".1 .04 .02" pos="-.02 0 -.03" mass=".7"/></body></body></body></worldbody>
    <equality><connect body1="left_rod" body2="foot" anchor="0 0 -.23"/>
    <connect body1="right_rod" body2="foot" anchor="0 0 -.15"/></equality>
    <actuator><position joint="hip" kp="50" kv="2"/><position joint="left" kp="25" kv=".7"/>
    <position joint="right" kp="25" kv=".7"/></actuator></mujoco>"""


def run(model: Any, time: Floats, joints: list[str], law: Law, start: Floats | None = None) -> Log:
    """The position and velocity of these joints at each time, under efforts that are found anew at every step."""
    data = mujoco.MjData(model)
    places, dofs = np.transpose([(model.joint(name).qposadr[0], model.joint(name).dofadr[0]) for name in joints])
    if start is not None:
        data.qpos[places] = start
    rows = []
    for row in range(len(time)):
        rows.append((data.qpos[places], data.qvel[dofs]))
        for _ in range(round((time[1] - time[0]) / model.opt.timestep)):
            data.qfrc_applied[dofs] = law(model, data, row)
            mujoco.mj_step(model, data)
    return {"time": time, "position": np.array(rows)[:, 0], "velocity": np.array(rows)[:, 1]}


def servo_log(xml: str, joints: list[str], seconds: float, reach: float = 0.3, seed: int = 0) -> Log:
    """Under the model's own actuators. `position_command` has their controls."""
    model = mujoco.MjModel.from_xml_string(xml)
    time, targets = multisine(seconds, np.zeros(model.nu), reach=reach, seed=seed)

    def law(_: Any, data: Any, row: int) -> Floats:
        data.ctrl[:] = targets[row]
        return np.zeros(len(joints))

    return run(model, time, joints, law) | {"position_command": targets}


def _tool(model: Any, data: Any, position: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Its position, quaternion (wxyz) and Jacobian in the base's frame, and the effort that holds the arm."""
    jacobian, weight = np.zeros((2, 3, model.nv)), np.zeros(model.nv)
    data.qpos[:] = position
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    mujoco.mj_rne(model, data, 0, weight)
    base, tool, turn = data.body("base"), data.body("tool"), np.zeros(4)
    mujoco.mj_jacBody(model, data, jacobian[0], jacobian[1], tool.id)
    to_base = base.xmat.reshape(3, 3).T
    mujoco.mju_mat2Quat(turn, (to_base @ tool.xmat.reshape(3, 3)).ravel())
    return to_base @ (tool.xpos - base.xpos), turn, np.vstack(to_base @ jacobian), weight


def impedance_log(seconds: float, *, on_poses: bool, xml: str = ARM, seed: int = 0) -> Log:
    """`ARM` under `IMPEDANCE` with its weight fed forward, on pose targets or on joint targets."""
    model, gains = mujoco.MjModel.from_xml_string(xml), {name: np.array(value) for name, value in IMPEDANCE.items()}
    time, offsets = multisine(seconds, np.zeros(5), reach=0.5, seed=seed)
    targets = ARM_REST + offsets * [1, 1, 0.1, 1, 1]
    at_rest = mujoco.MjData(model)
    poses = [_tool(model, at_rest, target)[:2] for target in targets]

    def law(_: Any, data: Any, row: int) -> Floats:
        place, turn, jacobian, weight = _tool(model, at_rest, data.qpos)
        stretch = (gains["rest"] if on_poses else targets[row]) - data.qpos
        error = jacobian @ stretch
        if on_poses:
            mujoco.mju_subQuat(error[3:], poses[row][1], turn)
            mujoco.mju_rotVecQuat(error[3:], error[3:].copy(), turn)
            error[:3] = poses[row][0] - place
        wrench = gains["stiffness"] * error - gains["damping"] * (jacobian @ data.qvel)
        return wrench @ jacobian + gains["joint_stiffness"] * stretch - gains["joint_damping"] * data.qvel + weight

    log = run(model, time, ARM_JOINTS, law, ARM_REST)
    if on_poses:
        return log | {"pose_command": np.array([[*place, *np.roll(turn, -1)] for place, turn in poses])}
    return log | {"position_command": targets}


# Of the simulated Panda in tests/inputs/files/machines.
PANDA_TRUTH = {
    "friction": (0.7, 1.6, 0.8, 1.5, 0.45, 0.65, 0.4),
    "viscous": (0.5, 0.9, 0.4, 0.6, 0.15, 0.3, 0.1),
    "armature": (0.3, 0.3, 0.25, 0.25, 0.1, 0.1, 0.05),
}
PANDA_GAINS = [
    "+robot.controller.cartesian={stiffness: [400, 400, 400, 30, 30, 30], damping: [40, 40, 40, 2, 2, 2], "
    "joint_stiffness: 5, joint_damping: 1, rest: [0, -0.4, 0, -2.1, 0, 1.8, 0.7]}"
]
