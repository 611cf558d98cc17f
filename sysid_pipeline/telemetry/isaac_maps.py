"""Isaac Sim's topic maps and column maps, to and from our mappings."""

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import unknown_name

_CHANNELS = {
    "position": "position",
    "velocity": "velocity",
    "command": "position_command",
    "torque": "effort",
    "end_effector_pose": "pose",
}
_MEANINGS = {"link_side": "link", "motor_side": "motor", "motor": "motor", "commanded": "commanded"}
# What Isaac Sim's maps mean when they list no fields.
_USUAL_FIELDS = {
    "position": ["feedback.positions", "actual.positions", "position"],
    "velocity": ["feedback.velocities", "actual.velocities", "velocity"],
    "command": ["reference.positions", "desired.positions", "position", "data"],
    "torque": ["feedback.effort", "actual.effort", "effort", "torque"],
    "end_effector_pose": ["pose"],
}


def from_isaac_map(content: Json, where: object) -> Json | None:
    """None if the content is not one of Isaac Sim's maps."""
    if not any(f"{name}_{kind}" in content for name in _CHANNELS for kind in ("topic", "columns")):
        return None
    mapping: Json = {"joints": content.get("joint_names") or None}
    if "time_column" in content:
        mapping["time"] = {"field": content["time_column"]}
    elif content.get("time_field") not in (None, "", "timestamp", "header.stamp"):  # those mean the message's own time
        mapping["time"] = {"field": content["time_field"]}
    if content.get("contact_force_topic") or content.get("contact_force_columns"):
        mapping["notes"] = ["Contact forces are not read, since nothing here simulates contact."]
    for theirs, ours in _CHANNELS.items():
        if columns := content.get(f"{theirs}_columns"):
            mapping[ours] = {"field": columns}
        elif topic := content.get(f"{theirs}_topic"):
            fields = content.get(f"{theirs}_fields") or _USUAL_FIELDS[theirs]
            first, *others = [fields] if isinstance(fields, str) else fields
            mapping[ours] = {
                "source": topic,
                "field": first,
                "alternatives": others,
                "optional": ours not in ("position", "position_command"),
            }
    semantics = content.get("torque_semantics") or "link_side"
    if semantics == "external" and mapping.pop("effort", None):
        mapping.setdefault("notes", []).append(
            "External torque is not read: it is what the robot's own model leaves over."
        )
    if "effort" in mapping:
        if semantics not in _MEANINGS:
            raise unknown_name(where, "torque_semantics", semantics, _MEANINGS)
        mapping["effort"]["meaning"] = _MEANINGS[semantics]
    return mapping


def column_map(joints: list[str], channels: list[str]) -> Json:
    """The column map of a canonical CSV. Isaac Sim takes any effort in it to be link-side."""
    columns = {
        f"{theirs}_columns": [f"{ours}.{joint}" for joint in joints]
        for theirs, ours in _CHANNELS.items()
        if ours in channels and ours != "pose"
    }
    return (
        {"time_column": "time", "joint_names": joints}
        | columns
        | ({"torque_semantics": "link_side"} if "effort" in channels else {})
    )
