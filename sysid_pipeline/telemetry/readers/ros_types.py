"""Decoders for ROS and JSON messages, from a bag's own definitions or from built-in ones."""

import json
from contextlib import suppress
from typing import Any

from sysid_pipeline.telemetry.definitions import Definitions
from sysid_pipeline.telemetry.readers.messages import Decoder

CONTROLLER_STATE = "control_msgs/msg/JointTrajectoryControllerState"


def controller_state_definition(points: str, multi_dof: str = "", tail: str = "") -> str:
    """The text of one version of JointTrajectoryControllerState."""
    lines = ["std_msgs/Header header", "string[] joint_names"]
    lines += [f"trajectory_msgs/JointTrajectoryPoint {name}" for name in points.split()]
    lines += ["string[] multi_dof_joint_names"] if multi_dof else []
    lines += [f"trajectory_msgs/MultiDOFJointTrajectoryPoint multi_dof_{name}" for name in multi_dof.split()]
    return "\n".join([*lines, tail])


# Bags from before ROS 2 Iron embed no definitions, and this message has changed between distributions.
_NEW, _OLD = "reference feedback error output", "desired actual"
_VERSIONS = (
    controller_state_definition(f"{_NEW} {_OLD}", f"{_NEW} {_OLD}"),
    controller_state_definition(_NEW, _NEW, "float64 speed_scaling_factor"),
    controller_state_definition(_NEW, _NEW),
    controller_state_definition(f"{_OLD} error", f"{_OLD} error"),
    controller_state_definition(f"{_OLD} error"),
)


def _ros_decoder(
    kind: str, encoding: str, definition: str, is_idl: bool, with_standard_types: bool, supplied: Definitions
) -> Decoder | None:
    from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS2_HUMBLE if with_standard_types else Stores.EMPTY)
    if is_idl:
        for part in definition.split("=" * 80 + "\n"):
            if part.strip():
                store.register(get_types_from_idl(part.partition("\n")[2] if part.startswith("IDL: ") else part))
    elif definition:
        store.register(get_types_from_msg(definition, kind))
    for name, text in supplied.items() if with_standard_types else ():
        if name not in store.types:
            store.register(get_types_from_msg(text, name))
    store.get_msgdef(kind)
    deserialise: Any = store.deserialize_ros1 if encoding == "ros1" else store.deserialize_cdr
    return lambda payload: deserialise(payload, kind)


def _first_that_fits(decoders: list[Decoder]) -> Decoder:
    def decode(payload: bytes) -> Any:
        for index, candidate in enumerate(decoders):
            with suppress(Exception):
                message = candidate(payload)
                decoders.insert(0, decoders.pop(index))
                return message
        raise ValueError("no known version of the message fits")

    return decode


def make_decoder(
    kind: str, encoding: str, definition: str = "", is_idl: bool = False, supplied: Definitions | None = None
) -> Decoder | None:
    """None if the type is unknown or its encoding is not CDR, ROS 1 or JSON. A bag's own definition comes first."""
    if encoding == "json":
        return json.loads
    if encoding not in ("cdr", "ros1"):
        return None
    kind = kind if "/msg/" in kind else kind.replace("/", "/msg/", 1)
    if not definition.strip() and kind == CONTROLLER_STATE and kind not in (supplied or ()):
        return _first_that_fits([each for text in _VERSIONS if (each := make_decoder(kind, encoding, text))])
    for with_standard_types in (False, True) if encoding == "cdr" else (False,):
        with suppress(Exception):  # an incomplete or damaged definition leaves the topic listed, but not decoded
            return _ros_decoder(
                kind, encoding, definition.strip() and definition, is_idl, with_standard_types, supplied or {}
            )
    return None
