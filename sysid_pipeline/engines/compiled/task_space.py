"""The tool's pose, Jacobian and error, and Cartesian impedance on them: see `actuator.controllers.cartesian`.

These are plain functions of the records in `layout`. They compile for both engines, and also run on NumPy arrays.
"""

from sysid_pipeline.engines.compiled import spatial as sp
from sysid_pipeline.engines.compiled.layout import Drives, Joints, Lanes
from sysid_pipeline.engines.compiled.symbols import constant, root

# The series of atan(x) / x in x^2, which is good to 1e-11 up to the tangent of an eighth of a half turn.
_ARCTANGENT = tuple((-1) ** order / (2 * order + 1) for order in range(12, -1, -1))


def place_tool(drives: Drives, joints: Joints) -> None:
    """`tool_position`, `tool_rotation` and `jacobian` at the readings. A column is linear, then angular."""
    like = joints.reading[0]
    x, y, z = drives.chain_rotation[0]
    rotation, origin = (
        (sp.spread(like, x), sp.spread(like, y), sp.spread(like, z)),
        sp.spread(like, drives.chain_offset[0]),
    )
    for place in range(drives.chain_size):
        joint, axis = drives.chain_joint[place], (rotation[0][2], rotation[1][2], rotation[2][2])
        joints.jacobian[joint] = origin, axis
        if drives.chain_prismatic[place]:
            origin = sp.add(origin, sp.scale(axis, joints.reading[joint]))
        else:
            turn = sp.back(sp.sine_and_cosine(joints.reading[joint]))
            rotation = sp.about_z(rotation[0], turn), sp.about_z(rotation[1], turn), sp.about_z(rotation[2], turn)
        origin = sp.add(origin, sp.rotate(rotation, drives.chain_offset[place + 1]))
        rotation = sp.compose(rotation, drives.chain_rotation[place + 1])
    joints.tool_position[0], joints.tool_rotation[0] = origin, rotation
    for place in range(drives.chain_size):
        joint = drives.chain_joint[place]
        pivot, axis = joints.jacobian[joint]
        if drives.chain_prismatic[place]:
            joints.jacobian[joint] = axis, sp.spread(like, (0.0, 0.0, 0.0))
        else:
            joints.jacobian[joint] = sp.cross(axis, sp.subtract(origin, pivot)), axis


def _turned(quaternion: sp.Vector, scalar: Lanes, vector: sp.Vector) -> sp.Vector:
    """By a quaternion of any length."""
    twice = sp.scale(sp.cross(quaternion, vector), 2.0 / (sp.dot(quaternion, quaternion) + scalar * scalar))
    return sp.plus_cross(sp.add(vector, sp.scale(twice, scalar)), quaternion, twice)


def find_pose_error(joints: Joints) -> None:
    """`pose_error`, from the tool to `pose_target`. Its rotation is axis times angle."""
    target, columns = joints.pose_target, sp.transposed(joints.tool_rotation[0])
    quaternion, like = (target[3], target[4], target[5]), target[6]
    x = _turned(quaternion, like, sp.spread(like, (1.0, 0.0, 0.0)))
    y = _turned(quaternion, like, sp.spread(like, (0.0, 1.0, 0.0)))
    z = sp.cross(x, y)
    twice_sine = sp.plus_cross(sp.plus_cross(sp.cross(columns[0], x), columns[1], y), columns[2], z)
    half_cosine = root(0.25 * (1.0 + sp.dot(columns[0], x) + sp.dot(columns[1], y) + sp.dot(columns[2], z)) + 1e-9)
    # The axis times the tangent of a quarter of the angle, and then of an eighth.
    tangent = sp.scale(twice_sine, 0.25 / (half_cosine * (1.0 + half_cosine)))
    tangent = sp.scale(tangent, 1.0 / (1.0 + root(1.0 + sp.dot(tangent, tangent))))
    square = sp.dot(tangent, tangent)
    series = constant(square, 0.0)
    for term in range(len(_ARCTANGENT)):
        series = series * square + _ARCTANGENT[term]
    shift = sp.subtract((target[0], target[1], target[2]), joints.tool_position[0])
    joints.pose_error[0] = shift, sp.scale(tangent, 8.0 * series)


def _times(gains: sp.Spatial, pair: sp.Spatial) -> sp.Spatial:
    (a, b), (c, d) = gains, pair
    return (a[0] * c[0], a[1] * c[1], a[2] * c[2]), (b[0] * d[0], b[1] * d[1], b[2] * d[2])


def find_impedance_effort(drives: Drives, joints: Joints) -> None:
    """`law_effort` on the chain's joints, with any effort that is commanded beside it."""
    none = sp.spread(joints.reading[0], (0.0, 0.0, 0.0))
    error, slowness = joints.pose_error[0], (none, none)
    for place in range(drives.chain_size):
        joint = drives.chain_joint[place]
        column = joints.jacobian[joint]
        slowness = sp.add_spatial(slowness, sp.scale_spatial(column, joints.speed_target[joint] - joints.rate[joint]))
        if not drives.follows_pose:
            error = sp.add_spatial(error, sp.scale_spatial(column, joints.target[joint] - joints.reading[joint]))
    wrench = sp.add_spatial(_times(joints.tool_gains[0], error), _times(joints.tool_gains[1], slowness))
    for place in range(drives.chain_size):
        joint = drives.chain_joint[place]
        stiffness, damping, rest = joints.joint_gains[joint]
        spring = stiffness * ((rest if drives.follows_pose else joints.target[joint]) - joints.reading[joint])
        brake = damping * (joints.speed_target[joint] - joints.rate[joint])
        joints.law_effort[joint] = sp.power(joints.jacobian[joint], wrench) + spring + brake + joints.push[joint]
