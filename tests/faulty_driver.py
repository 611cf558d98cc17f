"""A simulated robot that is where it was last told to be, and that has a `fault` from its `at`th read on.

The fault lasts for `reads` reads, or for good. Each target that it is given is a line of JSON in the `diary`, and so is
its `stop`. This file runs on Python 3.8.
"""

import ctypes
import json
import os
import sys
import time
from pathlib import Path

import numpy as np

MISREADINGS = {"pushed": 0.5, "limit": 3.0, "wrap": 2 * np.pi, "nan": np.nan, "zero": 0.13, "vanish_in_hold": 3.0}


class Driver:
    joints = ("wrist", "elbow", "shoulder")

    def __init__(self, diary, fault="", at="0", reads="inf", pose="0,0,0", clock="simulated", echo="", size=""):
        self.diary, self.echo, self.reads, self.time = Path(diary), echo, 0, 0.0
        self.kind, self.first, self.last = fault, int(at), int(at) + float(reads)
        self.pose = np.array(pose.split(","), float)
        self.misreading = float(size) if size else MISREADINGS.get(fault, 0.0)
        if clock == "simulated":
            self.now, self.sleep = lambda: self.time, self.wait
        self.diary.touch()

    @property
    def fault(self):
        return self.kind if self.first < self.reads <= self.last else ""

    def wait(self, seconds):
        self.time += seconds

    def note(self, **entry):
        with self.diary.open("a") as file:
            print(json.dumps(entry), file=file)

    def read(self):
        self.reads += 1
        if self.fault == "exception":
            raise ConnectionError("no status packet")
        if self.fault == "ctrl_c":
            raise KeyboardInterrupt
        if self.fault == "exit":
            sys.exit("the library gave up")
        if self.fault == "vanish":
            os._exit(0)
        if self.fault == "block":
            time.sleep(600)
        if self.fault == "block_in_c":
            ctypes.PyDLL(None).sleep(600)  # which keeps Python's lock
        self.wait(0.1 * (self.fault == "late"))
        return {"position": self.pose + np.array([0, self.misreading if self.fault else 0, 0])}

    def send(self, targets):
        if self.fault == "vanish_in_hold":
            os._exit(0)
        if self.fault == "failed_send":
            raise OSError("the bus is busy")
        if self.fault == "block_send":
            time.sleep(600)
        self.note(reads=self.reads, targets=targets.tolist())
        if self.echo == "clipped":
            targets = np.clip(targets, self.pose - 0.1, self.pose + 0.1)
        elbow = {"reversed": -targets[1], "dead": 0.0, "jam": self.pose[1]}.get(self.fault, targets[1])
        self.pose = np.array([targets[0], elbow, targets[2]])
        if self.echo == "true":
            return True
        return targets + np.array([0, np.nan if self.echo == "nan" else 0, 0])

    def stop(self):
        self.note(stopped=True)
        if self.kind == "failed_stop":
            raise OSError("the port is closed")
        if self.kind == "block_stop":
            time.sleep(600)
