"""Six simulated Feetech STS3215 servos on a pseudo-terminal, with MuJoCo behind them."""

import json
import os
import select
import threading
import time

import mujoco
import numpy as np

STEP = 2 * np.pi / 4095  # rad, as LeRobot takes it
MIDDLE, MODEL_NUMBER = 2048, 777
PING, READ, WRITE, SYNC_READ, SYNC_WRITE = 1, 2, 3, 0x82, 0x83
MODEL, LEAST, MOST, TORQUE, GOAL, PRESENT = 3, 9, 11, 40, 42, 56


class ServoBus:
    """`model` has a position actuator for each of its six joints. The last is the gripper.

    Unless they are `holding`, the servos start with their torque off, and with a goal left from some earlier use.
    Position read number `lost_read` is not answered.
    """

    def __init__(self, model, pose, holding=False, lost_read=None):
        self.model, self.data, self.contacts = model, mujoco.MjData(model), 0
        self.lost_read, self.reads, self.torque_cuts = lost_read, 0, 0
        self.goals = []  # rad, that the servos have run to
        self.data.qpos[:] = self.data.ctrl[:] = pose
        self.memory = [bytearray(256) for _ in range(6)]
        for servo, (lower, upper) in enumerate(model.jnt_range):
            ends = (lower, upper) if servo == 5 else (-min(-lower, upper), min(-lower, upper))
            for address, value in (
                (MODEL, MODEL_NUMBER),
                *zip((LEAST, MOST), MIDDLE + np.round(np.array(ends) / STEP)),
            ):
                self.put(servo, address, value)
            self.put(servo, GOAL, MIDDLE + pose[servo] / STEP * holding)
            self.memory[servo][TORQUE] = holding
        self.ours, self.theirs = os.openpty()
        self.port, self.started, self.closing = os.ttyname(self.theirs), None, threading.Event()
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def put(self, servo, address, value):
        self.memory[servo][address : address + 2] = round(value).to_bytes(2, "little")

    def get(self, servo, address):
        return int.from_bytes(self.memory[servo][address : address + 2], "little")

    def write_calibration(self, file):
        entries = {
            self.model.joint(servo).name: {"id": servo + 1, "drive_mode": 0, "homing_offset": 0}
            | {"range_min": self.get(servo, LEAST), "range_max": self.get(servo, MOST)}
            for servo in range(6)
        }
        file.write_text(json.dumps(entries))

    def catch_up(self):
        self.started = self.started or time.perf_counter()
        # A servo with no torque stays as it is, as if the arm were propped up.
        goals = [
            (self.get(servo, GOAL) - MIDDLE) * STEP if self.memory[servo][TORQUE] else self.data.ctrl[servo]
            for servo in range(6)
        ]
        if not np.array_equal(goals, self.data.ctrl):
            self.goals.append(goals)
        self.data.ctrl[:] = goals
        while self.data.time < time.perf_counter() - self.started:
            mujoco.mj_step(self.model, self.data)
            self.contacts += self.data.ncon
        for servo, position in enumerate(self.data.qpos):
            self.put(servo, PRESENT, MIDDLE + position / STEP)

    def reply(self, servo, content=b""):
        body = bytes([servo + 1, len(content) + 2, 0]) + bytes(content)
        return b"\xff\xff" + body + bytes([~sum(body) & 0xFF])

    def answer(self, servo, instruction, given):
        if instruction == SYNC_READ:
            self.reads += given[0] == PRESENT
            if self.reads == self.lost_read:
                return b""
            return b"".join(self.answer(each - 1, READ, given[:2]) for each in given[2:])
        if instruction == SYNC_WRITE:
            for first in range(2, len(given), given[1] + 1):
                self.answer(given[first] - 1, WRITE, given[:1] + given[first + 1 : first + 1 + given[1]])
            return b""
        if instruction == WRITE:
            self.torque_cuts += given[0] == TORQUE and not given[1]
            self.memory[servo][given[0] : given[0] + len(given) - 1] = given[1:]
        return self.reply(servo, self.memory[servo][given[0] : given[0] + given[1]] if instruction == READ else b"")

    def serve(self):
        waiting = b""
        while not self.closing.is_set():
            if select.select([self.ours], [], [], 0.001)[0]:
                waiting += os.read(self.ours, 4096)
            self.catch_up()
            while len(waiting) >= 4 and len(waiting) >= (end := 4 + waiting[3]):
                os.write(self.ours, self.answer(waiting[2] - 1, waiting[4], waiting[5 : end - 1]))
                waiting = waiting[end:]

    def close(self):
        self.closing.set()
        self.thread.join()
        os.close(self.ours)
        os.close(self.theirs)
