"""The MuJoCo engine's own records. `compiled.layout` says how to read them."""

from typing import NamedTuple

from sysid_pipeline.engines.compiled.layout import FloatArray, IntArray

# After the addresses of a simulation's `MjModel` and `MjData` come those of these arrays.
MODEL_ARRAYS = (
    *("dof_frictionloss", "dof_damping", "dof_armature"),
    *("tendon_frictionloss", "tendon_damping", "tendon_armature"),
    "actuator_biasprm",
)
DATA_ARRAYS = (
    "qpos",
    "qvel",
    "qacc",
    "ctrl",
    "qfrc_applied",
    "qfrc_bias",
    "qfrc_constraint",
    "qfrc_passive",
    "qfrc_gravcomp",
)
ADDRESSES = 2 + len(MODEL_ARRAYS) + len(DATA_ARRAYS)


class Library(NamedTuple):
    """MuJoCo's functions, and where the simulated joints are in its arrays. Actuators are in the joints' order."""

    mj_step: int
    mj_kinematics: int
    mj_com_pos: int
    mj_passive: int
    compensates: int
    has_contact: int
    bias_stride: int
    places: IntArray  # in qpos
    dofs: IntArray
    motors: IntArray  # see `motor_rows`
    balls: int
    ball_places: IntArray  # balls * 7: four in qpos, then three in qvel
    ball_states: FloatArray  # restarts * balls * 7


class Simulations(NamedTuple):
    """One for each of a block's first lanes."""

    used: int
    addresses: IntArray  # used * ADDRESSES
