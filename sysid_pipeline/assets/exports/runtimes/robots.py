"""The identified actuators of a trainer's E environments, in torch. Each environment may have another robot."""

from typing import Any

import torch

from .drives import Drives, Signals
from .numbers import BODIES, DRAWS, GRAVITY, INERTIALS, JOINTS, STEPS, VALUES


def is_needed(name: str) -> bool:
    """Whether any of this robot's effects reads a signal."""
    return any(name in reads for hook in STEPS.values() for _, reads, _, _ in hook)


class Weight:
    """The effort that holds one of the sets of links in BODIES still, on an upright base."""

    def __init__(self, bodies: Any, array: Any) -> None:
        self.bodies = [(parent, slides, *map(array, numbers)) for parent, slides, *numbers in bodies]
        self.lift, self.along = -array(GRAVITY), array([0.0, 0.0, 1.0])
        self.cosine, self.sine = array([[1, 0, 0], [0, 1, 0], [0, 0, 0]]), array([[0, -1, 0], [1, 0, 0], [0, 0, 0]])

    def __call__(self, position: Any) -> Any:
        """(E, n) N m, at positions (E, n). Each joint turns about its body's z, or slides along it."""
        efforts, turns, lifts = torch.zeros_like(position), [], list[Any]()
        for joint, (parent, slides, axes, _, _, _) in enumerate(self.bodies):
            angle = position[:, joint, None, None] * (not slides)
            turns.append(axes.T @ (angle.cos() * self.cosine + angle.sin() * self.sine + self.along.diag()))
            lifts.append((lifts[parent] if parent >= 0 else self.lift[None]) @ turns[-1])
        masses, moments = ([body[field] for body in self.bodies] for field in (4, 5))
        for joint, (parent, slides, axes, place, _, _) in reversed(list(enumerate(self.bodies))):
            lift, moment = lifts[joint][:, 0], moments[joint].expand(len(position), 3)
            efforts[:, joint] = masses[joint] * lift[:, 2] if slides else torch.linalg.cross(moment, lift)[:, 2]
            if parent >= 0:
                place = place + slides * position[:, joint, None] * axes[2]
                moments[parent] = moments[parent] + (turns[joint] @ moment[..., None])[..., 0] + masses[joint] * place
                masses[parent] = masses[parent] + masses[joint]
        return efforts


class Robots:
    """`values` holds each value by name, (E, n) in the order of JOINTS. You may change them in place.

    A trainer also computes its actuators when it resets, with no step after. So `compute` changes nothing, and
    `advance` keeps its result once the step has been taken.
    """

    def __init__(self, environments: int, timestep: float, device: Any) -> None:
        self.device, self.drives = device, Drives(self.array)
        self.values = {name: self.array([rows] * environments) for name, rows in VALUES.items()}
        self.inertials = {link: self.array([row] * environments) for link, row in INERTIALS.items()}
        self.weights = {name: Weight(bodies, self.array) for name, bodies in BODIES.items()}
        self.timestep, self.zero = timestep, self.array([[0.0] * len(JOINTS)] * environments)
        self.is_new, self.any_is_new = torch.ones((environments, 1), dtype=torch.bool, device=device), True
        self.state: Signals = {}
        self.computed: Signals = {}
        self.resumed: Signals = {}  # what integrators start from, in a replay that begins in the middle of a motion

    def array(self, numbers: Any) -> Any:
        """On the trainer's device."""
        return torch.tensor(numbers, dtype=torch.float32, device=self.device)

    def draw(self, env_ids: Any = None) -> Any:
        """Give each of these environments one of DRAWS, as evenly as they go. Returns which."""
        chosen = slice(None) if env_ids is None else env_ids
        count, device = len(self.is_new[chosen]), self.device
        rows = torch.randperm(DRAWS["count"], device=device)[torch.arange(count, device=device) % DRAWS["count"]]
        for kind, arrays in (("values", self.values), ("inertials", self.inertials)):
            for name, drawn in DRAWS[kind].items():
                arrays[name][chosen] = self.array(drawn)[rows]
        self.reset(env_ids)
        return rows

    def reset(self, env_ids: Any = None) -> None:
        """Their actuators start afresh at the next step, from the state that the joints have then."""
        self.is_new[slice(None) if env_ids is None else env_ids] = True
        self.any_is_new = True

    def weight(self, name: str, position: Any) -> Any:
        """(E, n) N m that holds the `fitted` links, or those that the controller has `carried`."""
        return self.weights[name](position) if name in self.weights else self.zero

    def _earlier_commands(self, commands: Any, reading: Any, velocity: Any, load: Any) -> list[Any]:
        """What a robot that was just reset had been sent: its first commands, as far as they keep it as it is."""
        values, (target, *others) = self.values, commands
        stiffness = (values["gain"] * values["stiffness"]).clamp(min=1e-9)
        needed = load + (values["gain"] * values["damping"] + values["viscous"]) * velocity
        least, most = needed.clamp(max=0.0) - values["friction"], needed.clamp(min=0.0) + values["friction"]
        moves = (velocity != 0).any(dim=1, keepdim=True)
        return [
            reading + (target - reading).clamp(least / stiffness, most / stiffness),
            *(moves * sent for sent in others),
        ]

    def _signals(self, commands: Any, state: Any) -> Signals:
        values = self.values | {"timestep": self.timestep}
        if not self.any_is_new:
            return self.state | values
        position, velocity = state
        reading, load = position + values["encoder_bias"], self.weight("fitted", position)
        carried = self.weight("carried", position)
        earlier = self._earlier_commands(commands, reading, velocity, load - carried)
        steps = int(self.values["delay"].max() / self.timestep) + 2
        kept = len(self.state.get("history", ()))
        if 0 < kept < steps:  # a delay has been made longer
            self.state["history"] = self.state["history"][torch.arange(steps).clamp(max=kept - 1)]
        new = self.drives.restarted(
            values | self.resumed, earlier, (reading, velocity), load, carried, max(steps, kept)
        )
        remaining = (self.state.keys() & new.keys()) - values.keys() - {"ages"}
        return new | {name: torch.where(self.is_new, new[name], self.state[name]) for name in remaining}

    def compute(self, commands: Any, state: Any, outside: Any = None) -> Signals:
        """This step's signals: see `Drives.stepped`. `outside` (N m) is the last step's gravity, motion and contact."""
        signals, position = self._signals(commands, state), state[0]
        spring = signals["spring"] * (signals["spring_rest"] - position)
        if outside is not None:
            signals["outside"] = torch.where(self.is_new, 0.0, outside + spring + self.state.get("lifted", 0.0))
        self.computed = self.drives.stepped(signals, commands, state, self.weight("carried", position))
        return self.computed | {"lifted": self.computed["lifted"] + spring}

    def advance(self) -> None:
        """The simulator has taken the step that was last computed."""
        if self.computed:
            self.state, self.computed = self.computed, {}
            if self.any_is_new:
                self.is_new[:], self.any_is_new = False, False

    def read(self, state: Any) -> Any:
        """(E, n) the positions that the encoders show, rad, with their bias and the play of the gears."""
        return self.drives.reading(self._signals((state[0], self.zero, self.zero), state), state)
