"""How the logged commands became motor effort."""

from collections.abc import Mapping
from typing import Literal

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Joint
from sysid_pipeline.support.settings import PerJoint, Settings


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
