"""Plays a motion through a driver, and owns every safety rule, so that no driver can forget one.

It needs only NumPy, so the robot's own Python can run it. It then talks to `sysid record` in lines of JSON.
"""

import _thread
import contextlib
import csv
import gc
import json
import os
import queue
import runpy
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import numpy as np

Array = Any  # (n,) rad or m, in the plan's order of joints
# Given the pose, the rows of a checked way to the start, or the reason that there is none.
FindWay = Callable[[dict[str, float]], Any]
_LATE = 2.5  # periods that one read or send may take
_STALLED = 0.5  # s between two reads
_BEYOND = 0.05  # of a range, by which a joint may rest past its limit before it has moved
_LEAST_SAG = 0.005  # rad, below which a sag says nothing of a joint's sign


class Stop(Exception):
    """A safety rule ends the motion. `code` names the rule."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Player:
    """`plan` is a motion's chunks.json, with its `commands` and `first_pass_commands` as rows."""

    def __init__(self, plan: dict[str, Any], driver: Any, log: TextIO) -> None:
        self.plan, self.driver, self.log, self.joints = plan, driver, log, plan["joints"]
        self.period = 1 / plan["rate"]
        # A simulated robot may bring a clock of its own, so that nobody waits for it.
        self.now, self.sleep = getattr(driver, "now", time.perf_counter), getattr(driver, "sleep", time.sleep)
        self.columns: list[int] = []
        self.channels: list[str] = []
        self.pose: Array = None  # as last read, of all the driver's joints
        self.others: Array = None  # the targets of all its joints, in which the moved ones are replaced
        self.sent: Array = None
        self.origin = self.due = self.read_at = 0.0
        self.marks: dict[str, float] = {}  # s, when each part began
        self.waits: list[float] = []  # s from each read to its send

    def _read(self) -> dict[str, Array]:
        asked = self.now()
        try:
            given = self.driver.read()
            state = {
                name: np.array(given[name], dtype=float)
                for name in ("position", "velocity", "effort")
                if given.get(name) is not None
            }
        except Exception as error:
            raise Stop("failed_read", f"reading the robot failed ({type(error).__name__}: {error})") from error
        if (
            np.shape(state.get("position", ())) != (len(self.driver.joints),)
            or not np.isfinite(state["position"]).all()
        ):
            raise Stop("failed_read", "a read did not give one finite position for each joint")
        self.pose, took = state["position"], self.now() - asked
        if self.sent is not None and (took > _LATE * self.period or asked - self.read_at > _STALLED + self.period):
            raise Stop("late_read", f"a read came {1000 * (self.now() - self.read_at):.0f} ms after the last")
        self.read_at = asked + took / 2
        return state

    def _send(self, targets: Array) -> Array:
        whole = self.others.copy()
        whole[self.columns] = targets
        sent = self.driver.send(whole)
        return np.array(whole if sent is None else sent, dtype=float)[self.columns]

    def _step(self, targets: Array, limits: Array) -> Array:
        """Read, check, send and log one row. Returns the position."""
        self.sleep(max(self.due - self.now(), 0.0))
        # After a hiccup the motion goes on from where it was, and does not jump to catch up.
        self.due = max(self.due, self.now() - self.period / 2) + self.period
        state = self._read()
        position, sent, asked = self.pose[self.columns], None, self.now()
        try:
            self._check(position, limits)
            sent = self.sent = self._send(targets)
        finally:
            sent_at = (asked + self.now()) / 2
            rows = [state.get(name, np.nan * self.pose)[self.columns] for name in self.channels]
            self._write(
                [
                    self.read_at - self.origin,
                    *np.concatenate([*rows, self.sent if sent is None else sent]),
                    sent_at - self.origin,
                ]
            )
        self.waits.append(sent_at - self.read_at)
        if self.now() - asked > _LATE * self.period:
            raise Stop("late_read", f"sending one command took {1000 * (self.now() - asked):.0f} ms")
        return position

    def _write(self, row: list[Any]) -> None:
        csv.writer(self.log, lineterminator="\n").writerow(
            each if isinstance(each, str) else f"{each:.9g}" for each in row
        )
        self.log.flush()

    def _check(self, position: Array, limits: Array) -> None:
        for name, now, wanted, most, lower, upper in zip(
            self.joints, position, self.sent, self.plan["most_tracking_error"], *limits
        ):
            if not lower <= now <= upper:
                raise Stop("limit", f"{name} reached {now:.3f}, and must stay within {lower:.3f} to {upper:.3f}")
            if abs(now - wanted) > most:
                cause = f"{name} is at {now:.3f}, but was told {wanted:.3f}; at most {most:.3f} may lie between"
                raise Stop("tracking_error", f"{cause}. Something may be in its way, or its sign or zero is wrong")

    def _follow(self, part: str, rows: Array, limits: Array) -> Array:
        self.marks[part] = max(self.due, self.now()) - self.origin
        return np.array([self._step(row, limits) for row in np.array(rows)])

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

    def _begin(self) -> None:
        names = list(self.driver.joints)
        if missing := [name for name in self.joints if name not in names]:
            cause = f"the driver has no joint named {', '.join(missing)}; it has {', '.join(names)}"
            raise Stop("unknown_joint", f"{cause}. Use the model's names, or design with --joints")
        self.columns = [names.index(name) for name in self.joints]
        self.channels = list(self._read())
        self.others = self.pose.copy()
        columns = [f"{channel}.{name}" for channel in (*self.channels, "position_command") for name in self.joints]
        self._write(["time", *columns, "sent_at"])

    def play(self, find_way: FindWay, say: Callable[[str], object]) -> None:
        """The way to the start, the first pass, and the motion. Raises `Stop`."""
        self._begin()
        lower, upper = (
            np.array([end if each is None else each for each in row])
            for row, end in zip(self.plan["joint_limits"], (-np.inf, np.inf))
        )
        found, slack = self.pose.copy(), _BEYOND * np.nan_to_num(upper - lower, posinf=0.0)
        resting = found[self.columns]
        for name, now, least, most in zip(self.joints, resting, lower - slack, upper + slack):
            if not least <= now <= most:
                cause = f"{name} reads {now:.3f}, which is outside the model's range"
                raise Stop("wrong_zero", f"{cause}. Check its zero, sign and unit in the driver")
        way = find_way(dict(zip(self.driver.joints, found.tolist())))
        if isinstance(way, str):
            raise Stop("no_way", way)
        self._read()
        if (np.abs(self.pose[self.columns] - resting) > np.array(self.plan["most_tracking_error"]) / 3).any():
            raise Stop(
                "no_way", "the robot moved while its way was being checked. Let it come to rest, and start again"
            )
        self.sent = resting
        self.origin = self.due = self.now()
        say("moving slowly to the start pose")
        self._follow("way", way, (np.minimum(lower, resting - slack), np.maximum(upper, resting + slack)))
        for joint, rows in enumerate(np.split(np.array(self.plan["first_pass_commands"]), len(self.joints))):
            say(f"first pass: {self.joints[joint]} alone, first in its positive direction")
            self._check_joint(joint, rows[:, joint], self._follow(f"pass {joint}", rows, (lower, upper))[:, joint])
        say("playing the motion")
        self._follow("motion", self.plan["commands"], (lower, upper))

    def hold(self, *, where_it_is: bool) -> None:
        """Stay at the last target; or stop pushing towards it, and stay at the last pose that was read."""
        if self.sent is not None:
            self._send(self.pose[self.columns] if where_it_is else self.sent)


def perform(job: dict[str, Any], find_way: FindWay, say: Callable[[str], object]) -> dict[str, Any]:
    """Connect, play and stop. Returns the `stopped` code and `reason`, if any, and the `marks` of each part."""
    try:
        driver = runpy.run_path(job["driver"])["Driver"](**job["options"])
    except Exception as error:
        return {"stopped": "driver", "reason": f"{type(error).__name__}: {error}", "marks": {}, "wait": 0.0}
    outcome: dict[str, Any] = {"stopped": None, "reason": ""}
    with contextlib.ExitStack() as ending:
        ending.callback(_guarded, driver.stop, outcome)
        player = Player(
            job["plan"], driver, ending.enter_context(Path(job["log"]).open("x", newline="", encoding="utf-8"))
        )
        gc.freeze()  # a full collection can take several periods
        try:
            player.play(find_way, say)
        except Stop as stop:
            outcome |= {"stopped": stop.code, "reason": str(stop)}
        except KeyboardInterrupt:
            outcome |= {"stopped": "interrupted", "reason": "it was interrupted"}
        except Exception as error:
            outcome |= {"stopped": "error", "reason": f"{type(error).__name__}: {error}"}
        if outcome["stopped"]:
            _guarded(lambda: player.hold(where_it_is=outcome["stopped"] in ("tracking_error", "limit")), outcome)
    return outcome | {"marks": player.marks, "wait": float(np.median(player.waits or [0.0]))}


def _guarded(step: Callable[[], object], outcome: dict[str, Any]) -> None:
    """Neither a failure nor a second Ctrl-C may keep the next step of stopping from being tried."""
    try:
        step()
    except (Exception, KeyboardInterrupt) as error:
        outcome["reason"] += f"{'. ' * bool(outcome['reason'])}Stopping failed too ({type(error).__name__}: {error})"
        outcome["stopped"] = outcome["stopped"] or "error"


def _serve() -> None:
    # A driver's own printing must not be taken for a message.
    messages = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def interrupt(*_: object) -> None:
        """Only once, since Ctrl-C reaches this process twice, and stopping must not be cut short."""
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, interrupt)

    def tell(**message: Any) -> None:
        print(json.dumps(message), file=messages, flush=True)

    def listen() -> None:
        """`sysid record` closes this pipe when it is interrupted, and so does its death."""
        for line in orders:
            answers.put(json.loads(line))
        _thread.interrupt_main()
        answers.put("it was interrupted")

    def find_way(pose: dict[str, float]) -> Any:
        tell(pose=pose)
        return answers.get()

    orders, answers = os.fdopen(os.dup(0), encoding="utf-8"), queue.Queue[Any]()
    threading.Thread(target=listen, daemon=True).start()
    outcome = perform(answers.get(), find_way, lambda text: tell(say=text))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tell(outcome=outcome)


if __name__ == "__main__":
    _serve()
