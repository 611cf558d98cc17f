"""Mapping files: which field of a log is which channel of which joint."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from sysid_pipeline.model.recording import ALL_COMMANDS, JOINT_CHANNELS, POSES, EffortMeaning
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.settings import Settings, read_settings_file
from sysid_pipeline.telemetry.definitions import Definitions, read_definitions
from sysid_pipeline.telemetry.isaac_maps import from_isaac_map

CHANNELS = (*JOINT_CHANNELS, *POSES)
Joints = tuple[str | None, ...] | dict[str, str | None]  # for each column, or by the log's own names
Approach = Literal["from_measurement", "from_command", "from_stamp", "when_due"]
Numbers = float | tuple[float, ...] | dict[str, float]  # for all, for each column, or by joint


class JointFacts(NamedTuple):
    """The little that reading a log needs to know of the robot."""

    name: str
    prismatic: bool = False
    lower: float = -np.inf
    upper: float = np.inf
    effort_limit: float = np.inf
    motor: dict[str, float] | None = None  # each joint's share of its motor's angle, if that turns several


def joint_facts(robot: Robot) -> list[JointFacts]:
    """What reading a log needs to know of a robot's joints."""
    values = robot.dynamics
    return [
        JointFacts(
            joint.name,
            joint.prismatic,
            values.lower[index],
            values.upper[index],
            values.effort_limit[index],
            joint.motor or joint.tendon or None,
        )
        for index, joint in enumerate(robot.joints)
    ]


def facts_from_json(rows: list[list[Any]]) -> list[JointFacts]:
    """JSON holds an infinite limit as null."""
    return [
        JointFacts(**{key: value for key, value in zip(JointFacts._fields, row) if value is not None}) for row in rows
    ]


class TimeMap(Settings):
    """A mapping's `time`."""

    field: str | None = None
    source: str | None = None
    unit: str | None = None
    scale: Annotated[float, Field(gt=0)] = 1.0
    offset: float = 0.0
    rate: Annotated[float, Field(gt=0)] | None = None  # Hz, for a log with no usable stamps


class ChannelMap(Settings):
    """SI value = raw * unit * scale + offset."""

    field: str | tuple[str | None, ...] | None = None  # by default the channel's name
    alternatives: tuple[str, ...] = ()  # tried in order if `field` is absent or empty
    source: str | None = None
    unit: str | dict[str, str] | None = None
    scale: Numbers = 1.0
    offset: Numbers = 0.0
    value: Numbers | None = None
    slope_of: Literal["position_command"] | None = None  # rebuilds velocity targets that were sent and not logged
    joints: Joints | None = None  # if they differ from the mapping's
    time: str | None = None  # its own time field, if it differs from the mapping's
    unwrap: bool = False
    optional: bool = False  # its absence is a note, not an error
    meaning: EffortMeaning | None = None  # of effort
    link: str | None = None  # whose pose it is
    order: Literal["xyzw", "wxyz"] = "xyzw"  # of a pose's quaternion
    form: Literal["gravity"] | None = None  # base_orientation is the direction of gravity in the IMU's frame

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, given: Any) -> Any:
        return {"field": given} if isinstance(given, str | list) else given

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.field is not None and self.value is not None:
            raise ValueError("both `field` and `value` are given. Keep one.")
        if self.slope_of and len(self.model_dump(exclude_defaults=True)) > 1:
            raise ValueError(
                "`slope_of` takes its numbers from that channel, so it has no other settings. Remove them."
            )
        return self


class OptionMap(Settings):
    """One answer to a question: the values, by dotted key, in which it differs from the mapping as it stands."""

    label: str
    set: dict[str, Any] = {}


class QuestionMap(Settings):
    """Something that the log leaves open. With no options, the answer is a number for the key that it `asks_for`."""

    question: str
    options: tuple[OptionMap, ...] = ()
    asks_for: str | None = None


class Mapping(Settings):
    """Which field of a log is which channel. docs/logs.md describes it."""

    joints: Joints | None = None
    unit: str | None = None  # of every angle and angular speed that states none
    episodes: tuple[int, ...] | None = None  # of a LeRobot dataset, or of a JSON list of them
    encoding: str | None = None  # of a table of text, by any name that Python knows, such as cp1251
    notes: tuple[str, ...] = ()  # shown with the findings
    definitions: Definitions = {}  # of ROS messages; a mapping file may give paths in their place
    trajectories: Literal["auto"] | Approach = "auto"  # how the controller sets off toward a trajectory's first point
    # The columns are the motors': those of the robot's transmissions, or these sums of joints.
    motor_angles: bool | dict[str, dict[str, float]] = False
    time: TimeMap = TimeMap()
    position: ChannelMap | None = None
    velocity: ChannelMap | None = None
    effort: ChannelMap | None = None
    position_command: ChannelMap | None = None
    velocity_command: ChannelMap | None = None
    effort_command: ChannelMap | None = None
    stiffness: ChannelMap | None = None
    damping: ChannelMap | None = None
    duty_gain: ChannelMap | None = None
    voltage: ChannelMap | None = None
    max_duty: ChannelMap | None = None
    torque_enable: ChannelMap | None = None
    pose: ChannelMap | None = None
    pose_command: ChannelMap | None = None
    point: ChannelMap | None = None
    base_pose: ChannelMap | None = None
    base_orientation: ChannelMap | None = None
    base_angular_velocity: ChannelMap | None = None
    base_acceleration: ChannelMap | None = None
    imu_rpy: tuple[float, float, float] | None = None  # rad; how the IMU is turned in the base's frame
    questions: dict[str, QuestionMap] = {}  # while any is open, the log is not read

    @property
    def channels(self) -> dict[str, ChannelMap]:
        """Those that are read from the log or stated, by name."""
        return {name: entry for name in CHANNELS if (entry := getattr(self, name)) is not None and not entry.slope_of}

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"'{name}' is no encoding of text. Use one such as utf-8, cp1252, gbk or cp932.") from None
        return name

    @model_validator(mode="after")
    def _only_speeds_are_slopes(self) -> Self:
        if wrong := [
            name
            for name in CHANNELS
            if name != "velocity_command" and getattr(self, name) and name not in self.channels
        ]:
            raise ValueError(f"{wrong[0]} has `slope_of`, which only velocity_command takes. Give it a `field`.")
        return self

    @property
    def stated(self) -> set[str]:
        """The channels whose field or source it names."""
        return {name for name, entry in self.channels.items() if entry.field is not None or entry.source is not None}

    @property
    def left_out(self) -> set[str]:
        """The channels that it sets to null, and that are therefore not looked for."""
        return {name for name in CHANNELS if name in self.model_fields_set and getattr(self, name) is None}

    @property
    def complete(self) -> bool:
        """Whether it names the position and a command. It is then taken as the list of all the channels to read."""
        return "position" in self.stated and bool(self.stated & set(ALL_COMMANDS))

    @property
    def open_questions(self) -> dict[str, QuestionMap]:
        """One that asks for the rate is answered by stating any clock."""
        has_clock = bool(self.time.rate or self.time.field)
        return {key: asked for key, asked in self.questions.items() if not (asked.asks_for and has_clock)}

    def to_json(self) -> Json:
        """As a mapping file holds it."""
        return self.model_dump(mode="json", exclude_defaults=True)


def load_mapping(given: Path | Json | None) -> Mapping:
    """From our YAML, from an Isaac Sim topic or column map, or from the same as plain data."""
    if isinstance(given, Path) and not given.is_file():
        raise InputError(given, "the mapping file does not exist", "Check the path.")
    content, where = (read_settings_file(given), given) if isinstance(given, Path) else (given, "mapping")
    if not isinstance(content, dict | None):
        raise InputError(where, "a mapping must be a set of keys and values", "See docs/logs.md for the format.")
    if content and isinstance(paths := content.get("definitions"), str | list):
        folder = given.parent if isinstance(given, Path) else Path()
        found = [read_definitions(folder / Path(str(each)).expanduser()) for each in np.atleast_1d(paths)]
        content = content | {"definitions": {name: text for each in found for name, text in each.items()}}
    return Mapping.parse(from_isaac_map(content or {}, where) or content or {}, where)
