"""Write a recording as a ROS 2 joint trajectory controller would publish it."""

from pathlib import Path
from typing import Any

import numpy as np
from mcap.writer import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.support.storage import replacing
from sysid_pipeline.telemetry.readers.ros_types import CONTROLLER_STATE, controller_state_definition

TOPIC = "/joint_trajectory_controller/controller_state"


def write_controller_states(path: Path, recording: Recording, epoch: int) -> None:
    """One message for each position sample, stamped from `epoch` seconds since 1970."""
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(get_types_from_msg(controller_state_definition("reference feedback error output"), CONTROLLER_STATE))
    types = store.types
    nothing = np.empty(0)
    time = recording.position.time
    position, velocity, effort = (recording.channels[name].values for name in ("position", "velocity", "effort"))
    commands = recording.channels["position_command"].held_at(time + 1e-6)

    def point(positions: np.ndarray = nothing, velocities: np.ndarray = nothing, efforts: np.ndarray = nothing) -> Any:
        return types["trajectory_msgs/msg/JointTrajectoryPoint"](
            positions, velocities, nothing, efforts, types["builtin_interfaces/msg/Duration"](0, 0)
        )

    with replacing(path) as scratch, scratch.open("wb") as file:
        writer = Writer(file)
        writer.start("ros2", "sysid-pipeline, simulated data")
        schema = writer.register_schema(
            CONTROLLER_STATE, "ros2msg", store.generate_msgdef(CONTROLLER_STATE, ros_version=2)[0].encode()
        )
        channel = writer.register_channel(TOPIC, "cdr", schema)
        for row, seconds in enumerate(time):
            stamp = epoch * 10**9 + round(seconds * 1e9)
            header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9)), "")
            points = (
                point(commands[row]),
                point(position[row], velocity[row], effort[row]),
                point(commands[row] - position[row]),
                point(),
            )
            writer.add_message(
                channel,
                stamp,
                bytes(
                    store.serialize_cdr(
                        types[CONTROLLER_STATE](header, list(recording.joints), *points), CONTROLLER_STATE
                    )
                ),
                stamp,
            )
        writer.finish()
