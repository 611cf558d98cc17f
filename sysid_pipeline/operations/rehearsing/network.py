"""A trained network as a policy: its observations and actions, from mjlab's metadata or from a YAML file."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from sysid_pipeline.engines.closed_loop import State
from sysid_pipeline.operations.rehearsing.policy import Ask, Declared, Policy
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.settings import Settings

_USUAL_PERIOD = 0.02  # s, that of mjlab's and Isaac Lab's own locomotion tasks
_USUAL_COMMAND = (0.5, 0.0, 0.0)  # m/s forward and sideways, and rad/s
# By mjlab's and Isaac Lab's names: a field of `State`, or the `action` or the `command`.
_OBSERVED = {
    "base_lin_vel": "base_velocity",
    "base_ang_vel": "base_angular_velocity",
    "projected_gravity": "gravity",
    "joint_pos": "position",
    "joint_vel": "velocity",
    "actions": "action",
    "command": "command",
    "velocity_commands": "command",
}
_OF_THE_BASE = ("base_velocity", "base_angular_velocity", "gravity")


class Observation(Settings):
    """One term. It is clipped and then scaled, and its last `history` values are given, oldest first."""

    name: str
    scale: float | list[float] = 1.0
    clip: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    history: Annotated[int, Field(ge=0, le=1000)] = 1


class Network(Declared):
    """A policy's YAML file. `joint_pos` is observed less `start`, and a target is `start` plus the scaled action."""

    network: str = ""  # its file, from this one
    returns_pose: Literal[False] = False
    observations: list[str | Observation]
    action_joints: list[str] | None = None  # if not all the `joints`
    action_scale: float | list[float] = 1.0
    clip_actions: Annotated[float, Field(gt=0)] | None = None
    command: list[float] = list(_USUAL_COMMAND)


def _from_metadata(metadata: dict[str, str], *, with_gains: bool) -> Json:
    """mjlab writes each list with commas, and a list within one with semicolons."""

    def numbers(text: str, separator: str = ",") -> Any:
        found = [float(part) for part in text.split(separator)]
        return found if len(found) > 1 else found[0]

    keys = {"start": "default_joint_pos", "action_scale": "action_scale"}
    keys |= {"stiffness": "joint_stiffness", "damping": "joint_damping"} if with_gains else {}
    stated: Json = {key: numbers(metadata[name]) for key, name in keys.items() if metadata.get(name)}
    if "joint_names" in metadata:
        stated |= {"joints": metadata["joint_names"].split(","), "start": np.ravel(stated.get("start", [])).tolist()}
    if "observation_names" in metadata:
        stated["observations"] = [{"name": name} for name in metadata["observation_names"].split(",")]
        for key, name in (("scale", "scale"), ("clip", "clip"), ("history", "history_length")):
            texts = metadata.get(f"observation_terms_{name}", "")
            for term, text in zip(stated["observations"], filter(None, texts.split(","))):
                term[key] = np.nan_to_num(numbers(text, ";")).tolist()
    return stated


def network_policy(file: Path, given: Json, ask: Ask, *, has_base: bool, with_gains: bool) -> Policy:
    """`given` is what the user says, which goes before the metadata. `with_gains`: the metadata's are the robot's."""
    described = ask("describe")
    try:
        stated = _from_metadata(described["metadata"], with_gains=with_gains) | given
    except ValueError as error:
        raise InputError(file, f"its metadata is not as mjlab writes it ({error})", "Export it again.") from None
    missing = [key for key in ("joints", "start", "observations") if key not in stated]
    if missing:
        fix = "Give --policy a YAML file that names the network and has those keys: see docs/walking.md."
        raise InputError(file, f"it does not state its {listing(missing)}", fix)
    settings = Network.parse({"period": _USUAL_PERIOD} | stated, file)
    terms = [Observation(name=term) if isinstance(term, str) else term for term in settings.observations]
    for term in terms:
        if term.name not in _OBSERVED:
            raise unknown_name(file, "observation", term.name, _OBSERVED)
        if _OBSERVED[term.name] in _OF_THE_BASE and not has_base:
            cause = f"it observes {term.name}, but this robot's base is fixed"
            raise InputError(file, cause, "Rehearse it on a model with a free base, and with `robot.base` not fixed.")
    for name in set(settings.action_joints or ()) - set(settings.joints):
        raise unknown_name(file, "joint", name, settings.joints)
    assumed = [f"It runs every {_USUAL_PERIOD:g} s: if not, give `period` in a YAML file."] * ("period" not in stated)
    if "command" not in stated and any(_OBSERVED[term.name] == "command" for term in terms):
        assumed.append(f"It is told to go forward at {_USUAL_COMMAND[0]:g} m/s: give --command for another.")

    def started() -> Callable[[State], Floats]:
        ask("start")
        return _Rollout(file, settings, terms, ask, described["inputs"])

    return Policy(settings, started, tuple(assumed))


class _Rollout:
    def __init__(
        self, file: Path, settings: Network, terms: Sequence[Observation], ask: Ask, inputs: int | None
    ) -> None:
        self.file, self.settings, self.terms, self.ask, self.inputs = file, settings, terms, ask, inputs
        self.moved = [settings.joints.index(name) for name in settings.action_joints or settings.joints]
        self.action = np.zeros(len(self.moved))
        self.histories = [deque[Floats]([], max(term.history, 1)) for term in terms]

    def _scaled(self, values: Floats, scale: float | list[float], name: str) -> Floats:
        if isinstance(scale, list) and len(scale) != len(values):
            cause = f"{name} has {len(values)} numbers, and its scale has {len(scale)}"
            raise InputError(self.file, cause, "Give one scale, or one for each.")
        return values * np.asarray(scale)

    def __call__(self, state: State) -> Floats:
        settings = self.settings
        known = state._asdict() | {"position": state.position - settings.start}
        known |= {"action": self.action, "command": np.array(settings.command)}
        for term, history in zip(self.terms, self.histories):
            value = known[_OBSERVED[term.name]]
            value = self._scaled(
                np.clip(value, term.clip[0], term.clip[1]) if term.clip else value, term.scale, term.name
            )
            history.extend([value] * (1 if history else max(term.history, 1)))
        seen = np.concatenate([value for history in self.histories for value in history])
        if self.inputs not in (None, 1, len(seen)):
            cause = f"the network takes {self.inputs} numbers, and its observations come to {len(seen)}"
            raise InputError(self.file, cause, "Check the observations, their history, and the command's length.")
        self.action = np.ravel(self.ask("act", seen))
        if len(self.action) != len(self.moved):
            cause = f"the network returns {len(self.action)} actions, for {len(self.moved)} joints"
            raise InputError(self.file, cause, "Name the joints that it moves as `action_joints`, in a YAML file.")
        if settings.clip_actions:
            self.action = np.clip(self.action, -settings.clip_actions, settings.clip_actions)
        commands = np.array(settings.start) * (not settings.returns_torque)
        commands[self.moved] += self._scaled(self.action, settings.action_scale, "the action")
        return commands
