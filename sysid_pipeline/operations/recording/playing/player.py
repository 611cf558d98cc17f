"""The way to the start, the first pass and the motion, with the rules that stop them."""

from __future__ import annotations

import contextlib
import csv
import threading
from typing import Any, Callable, TextIO

import numpy as np

from .guard import Array, Guard
from .link import LATE, Link, Miss, Stop
from .standstill import Standstill

_MOST_MISSES = 3  # periods in a row
_STALLED = 0.5  # s by which the player itself may wake late
_RESTING_READS = 5  # whose median is the pose at rest, so that no single reading becomes a target
_BEYOND = 0.05  # of a range, by which a joint may rest past its limit before it has moved
_LEAST_SAG = 0.005  # rad, below which a sag says nothing of a joint's sign


class Player:
    """`plan` is a motion's chunks.json, with its `commands` and `first_pass_commands` as rows.

    It also has each moved joint's `most_step` from one target to the next, and its `slow_step`.
    """

    def __init__(self, plan: dict[str, Any], link: Link, log: TextIO, interrupted: threading.Event) -> None:
        self.plan, self.link, self.log, self.interrupted = plan, link, log, interrupted
        self.joints = plan["joints"]
        missing = [name for name in self.joints if name not in link.joints]
        if missing:
            cause = f"the driver has no joint named {', '.join(missing)}; it has {', '.join(link.joints)}"
            raise Stop("unknown_joint", f"{cause}. Use the model's names, or design with --joints")
        self.moved = [link.joints.index(name) for name in self.joints]
        # JSON holds an infinite limit as null.
        ranges = np.array([plan["ranges"].get(name, [None, None]) for name in link.joints], dtype=float)
        self.lower, self.upper = np.where(np.isnan(ranges), [-np.inf, np.inf], ranges).T
        self.channels: list[str] = []
        self.late_sends = 0  # in a row
        self.last_position: Array = None  # of the driver's joints
        self.stuck_at: Array = None  # likewise: where a joint that no longer follows is, and NaN for the others
        self.standstill: Standstill | None = None  # once the first pass has shown what each joint follows
        self.origin = self.due = link.now()

    @property
    def guard(self) -> Guard:
        """That of the link, which it has once the robot's pose is known."""
        assert self.link.guard is not None
        return self.link.guard

    def play(self, find_way: Callable[[dict[str, float]], Any], say: Callable[[str], object]) -> None:
        """`find_way` gives the rows of a checked way from a pose to the start, or why there is none. Raises `Stop`."""
        resting = self._resting_pose()
        slack = _BEYOND * np.nan_to_num(self.upper - self.lower, posinf=0.0)
        for name, position, least, most in zip(self.link.joints, resting, self.lower - slack, self.upper + slack):
            if not least <= position <= most:
                cause = f"{name} reads {position:.3f}, which is outside the model's range"
                raise Stop("wrong_zero", f"{cause}. Check its zero, sign and unit in the driver")
        way = find_way(dict(zip(self.link.joints, resting.tolist())))
        self._require_uninterrupted()
        if isinstance(way, str):
            raise Stop("no_way", way)
        tolerance = self._spread(self.plan["most_tracking_error"], max(self.plan["most_tracking_error"]))
        if (np.abs(self._resting_pose() - resting) > tolerance / 3).any():
            cause = "the robot moved while its way was being checked"
            raise Stop("no_way", f"{cause}. Let it come to rest, and start again")

        self.link.guard = Guard(resting, self.lower, self.upper, self._spread(self.plan["most_step"], 0.0))
        self.last_position = resting
        columns = [f"{channel}.{name}" for channel in (*self.channels, "position_command") for name in self.joints]
        self._write(["time", *columns, "sent_at"])
        self.origin = self.due = self.link.now()
        say("moving slowly to the start pose")
        self._follow(way, (np.minimum(self.lower, resting - slack), np.maximum(self.upper, resting + slack)))
        for joint, rows in enumerate(np.split(np.array(self.plan["first_pass_commands"]), len(self.joints))):
            say(f"first pass: {self.joints[joint]} alone, first in its positive direction")
            self._check_joint(joint, rows[:, joint], self._follow(rows, (self.lower, self.upper))[:, joint])
        say("playing the motion")
        self.standstill = Standstill(np.array(self.plan["first_pass"]), self.link.now(), self.guard.target[self.moved])
        self._follow(self.plan["commands"], (self.lower, self.upper))

    def hold(self) -> None:
        """After a stop, stay at the last target.

        A stuck joint would go on pushing, so its target eases back to where it is. That moves nothing if the reading
        is true. In case it is not, the target goes slowly, and only where that joint has already been sent.
        """
        if self.link.guard is None or not self.guard.has_sent:
            return
        goal = self.guard.target
        if self.stuck_at is not None:
            goal = np.where(np.isnan(self.stuck_at), goal, np.clip(self.stuck_at, self.guard.least, self.guard.most))
        count = np.ceil(np.abs(goal - self.guard.target)[self.moved] / self.plan["slow_step"]).max()
        with contextlib.suppress(Miss):  # a link that is down leaves the robot at its last target
            for targets in np.linspace(self.guard.target, goal, int(count) + 1):
                self._wait_for_next_period()
                self.link.send(targets)

    def _spread(self, values: Any, others: Any) -> Array:
        """Values of the moved joints, among those of all the driver's other joints."""
        whole = np.zeros(len(self.link.joints)) + others
        whole[self.moved] = values
        return whole

    def _wait_for_next_period(self) -> float:
        """Returns how late it is, in s. After a hiccup the motion goes on from where it was, and does not catch up."""
        due = max(self.due, self.link.now())
        self.link.sleep(max(due - self.link.now(), 0.0))
        now = self.link.now()
        self.due = max(self.due, now - self.link.period / 2) + self.link.period
        return now - due

    def _require_uninterrupted(self) -> None:
        if self.interrupted.is_set():
            raise Stop("interrupted", "it was interrupted")

    def _next_period(self, attempt: Callable[..., Array], *arguments: Any) -> Array:
        """Do something once a period, until it works."""
        misses = 0
        while True:
            late = self._wait_for_next_period()
            self._require_uninterrupted()
            if late > _STALLED and self.link.guard:
                raise Stop("late_read", f"this computer paused the motion for {1000 * late:.0f} ms")
            try:
                return attempt(*arguments)
            except Miss:
                misses += 1
                if misses == _MOST_MISSES:
                    raise

    def _resting_pose(self) -> Array:
        states = [self._next_period(self.link.read)[1] for _ in range(_RESTING_READS)]
        self.channels = list(states[-1])
        return np.median([state["position"] for state in states], axis=0)

    def _follow(self, rows: Any, limits: tuple[Array, Array]) -> Array:
        """Send rows (T, n) of the moved joints' targets, and return their positions (T, n)."""
        return np.array([self._next_period(self._step, row, limits) for row in rows])

    def _step(self, row: Array, limits: tuple[Array, Array]) -> Array:
        """Read, check, send and log one row."""
        read_at, state = self.link.read()
        try:
            self._check(state["position"], limits)
            self._check_moving(read_at, state["position"])
        except Stop:
            self._log(read_at, state, self.guard.target, read_at)
            raise
        self.last_position, asked = state["position"], self.link.now()
        sent = self.link.send(self._spread(row, self.guard.target))
        took = self.link.now() - asked
        self._log(read_at, state, sent, asked + took / 2)
        self.late_sends = self.late_sends + 1 if took > LATE * self.link.period else 0
        if self.late_sends == _MOST_MISSES:
            raise Stop("late_read", f"sending one command took {1000 * took:.0f} ms")
        return state["position"][self.moved]

    def _log(self, read_at: float, state: dict[str, Array], sent: Array, sent_at: float) -> None:
        channels = [state.get(name, np.nan * sent)[self.moved] for name in self.channels]
        numbers = [read_at - self.origin, *np.concatenate([*channels, sent[self.moved]]), sent_at - self.origin]
        self._write([f"{number:.9g}" for number in numbers])

    def _write(self, cells: list[str]) -> None:
        csv.writer(self.log, lineterminator="\n").writerow(cells)
        self.log.flush()

    def _check(self, position: Array, limits: tuple[Array, Array]) -> None:
        """Against the targets that the driver was given. What it says that it sent could hide a jam."""
        for name, column, most in zip(self.joints, self.moved, self.plan["most_tracking_error"]):
            now, told, lower, upper = position[column], self.guard.target[column], limits[0][column], limits[1][column]
            if not lower <= now <= upper:
                raise Stop("limit", f"{name} reached {now:.3f}, and must stay within {lower:.3f} to {upper:.3f}")
            if abs(now - told) > most:
                if abs(now - self.last_position[column]) <= self.guard.step[column]:  # a leap may be a false reading
                    self.stuck_at = np.where(np.arange(len(position)) == column, now, np.nan)
                cause = f"{name} is at {now:.3f}, but was told {told:.3f}; at most {most:.3f} may lie between"
                raise Stop("tracking_error", f"{cause}. Something may be in its way, or its sign or zero is wrong")

    def _check_moving(self, read_at: float, position: Array) -> None:
        if self.standstill is None:
            return
        stuck = self.standstill.stuck(read_at, position[self.moved], self.guard.target[self.moved])
        if stuck.any():
            self.stuck_at = self._spread(np.where(stuck, position[self.moved], np.nan), np.nan)
            cause = f"{self.joints[stuck.argmax()]} stands still while its target moves"
            raise Stop("tracking_error", f"{cause}. Something may be in its way, or its encoder has stopped")

    def _check_joint(self, joint: int, commands: Array, positions: Array) -> None:
        """From a pass in which this joint alone moved, to both sides."""
        name, sag, wanted = self.joints[joint], self.plan["sag"][joint], commands - commands.mean()
        follows = wanted @ (positions - positions.mean()) / (wanted @ wanted)
        # Friction keeps the joint equally short of both ends, so it cancels here, as it would not in a mean over time.
        offset = (positions.max() + positions.min() - commands.max() - commands.min()) / 2
        if follows < -0.2:
            raise Stop("reversed_joint", f"{name} moves against its commands. Correct its sign in the driver")
        if follows < 0.2:
            raise Stop("joint_not_moving", f"{name} hardly moves. Check its power, and the driver's order of joints")
        if abs(offset) > self.plan["most_tracking_error"][joint] / 2:
            raise Stop("wrong_zero", f"{name} reads {offset:+.3f} from its commands. Check its zero in the driver")
        if offset * sag < 0 and abs(offset) > max(abs(sag) / 2, _LEAST_SAG):
            cause = f"{name} sags by {offset:+.3f}, where gravity would make the model's sag by {sag:+.3f}"
            raise Stop("reversed_joint", f"{cause}. Its sign or zero is not the model's, or the base is tilted")
