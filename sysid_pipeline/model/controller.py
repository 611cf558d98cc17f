"""How the logged commands became motor effort."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import NonNegativeFloat, model_validator

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Joint
from sysid_pipeline.support.settings import PerJoint, Settings

Gain = NonNegativeFloat | None  # None is fitted
Gains = Gain | tuple[Gain, ...]


class Cartesian(Settings):
    """Cartesian impedance. Values that are left out are fitted. The joints' are listed from the base to the tool."""

    link: str | None = None  # by default the one that follows the log's targets
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)  # m, of the tool in that link's frame
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)  # rad, likewise
    stiffness: Gains = None  # N/m along the base's x, y and z, then N m/rad about them
    damping: Gains = None
    joint_stiffness: Gains | dict[str, NonNegativeFloat] = None
    joint_damping: Gains | dict[str, NonNegativeFloat] = None
    rest: tuple[float, ...] | dict[str, float] | None = None  # rad, toward which the joints' springs pull


class Controller(Settings):
    """`auto` means what the asset says: its gravity compensation, and its DC-motor curve if it has one."""

    feedforward: Literal["auto", "none", "gravity", "inverse_dynamics"] = "auto"
    clamp: Literal["auto", "none", "max_effort", "dc_motor"] = "auto"
    commands: Literal["auto", "hold", "interpolate"] = "auto"
    stall_effort: PerJoint | None = None  # N m, for dc_motor; by default the effort limit
    no_load_speed: PerJoint | None = None  # rad/s, for dc_motor; by default the asset's velocity limit
    explicit: tuple[str, ...] = ()  # joints whose damping is explicit, as a Newton actuator's is; * for all
    passive: tuple[str, ...] | None = None  # joints with no command that swing freely; by default those seen to move
    hold: dict[str, float] = {}  # rad, where joints that the log lacks are held; by default at zero
    # With backlash or elasticity. Under `both`, the motor's encoder closes the loop and the link's is logged.
    encoder: Literal["auto", "motor", "link", "both"] = "auto"
    target_release: Literal["auto", "none"] | float = "auto"  # s after which an unchanged goal skips the profile
    cartesian: Cartesian | None = None
    file: str | None = None  # a Python file with a class `Controller`

    @model_validator(mode="after")
    def _one_law(self) -> Self:
        if self.cartesian and self.file:
            raise ValueError("both `cartesian` and `file` are given. Keep one.")
        return self

    @property
    def states_a_law(self) -> bool:
        """Whether the config names a law, so that nothing may take each joint to follow a target of its own."""
        return bool(self.cartesian or self.file)

    def within(self, root: Path) -> "Controller":
        """With its file's path taken from a workspace's folder."""
        return self.model_copy(update={"file": str(root / self.file)}) if self.file else self

    def with_found(self, found: Mapping[str, str]) -> "Controller":
        """With the settings that a model search found, where the config leaves them `auto`."""
        open_keys = {key: value for key, value in found.items() if getattr(self, key) == "auto"}
        return self.model_copy(update=open_keys) if open_keys else self

    def interpolates(self, data: Recording) -> bool:
        """By default a command is held, but a measured effort that stands in for one is a smooth signal's samples."""
        return data.replays_effort if self.commands == "auto" else self.commands == "interpolate"

    def is_explicit(self, joint: str) -> bool:
        """Whether the config makes this joint's damping explicit."""
        return "*" in self.explicit or joint in self.explicit

    def compensates_by_motor(self, joint: Joint) -> bool:
        """Whether gravity compensation is motor effort at this joint. Only the asset's own can be an outside force."""
        return self.feedforward != "auto" or joint.motor_compensates
