"""`sysid record`: prepare the player's job, run it here or in the robot's own Python, and label the log."""

import json
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sysid_pipeline.analysis.excitation.motions import one_by_one
from sysid_pipeline.operations.motion_files import COMMANDS, read_motion
from sysid_pipeline.operations.recording import player
from sysid_pipeline.operations.recording.way import WayFinder
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import plain, sha256, write_json
from sysid_pipeline.telemetry.canonical import sidecar_path

_OUR_DRIVERS = {name: Path(__file__).with_name(f"{name}_driver.py") for name in ("sim", "lerobot")}


@dataclass(frozen=True, eq=False)
class Session:
    """A recording that is ready to start. Nothing is connected until `run`."""

    folder: Path
    plan: Json
    driver: Path
    options: Mapping[str, str]
    log: Path
    python: Path | None
    find_way: WayFinder

    def run(self) -> Json:
        """Moves the robot. Returns the `log`, and the code and `reason` for which it `stopped` early, if any."""
        self.log.parent.mkdir(parents=True, exist_ok=True)
        job = plain({"plan": self.plan, "driver": str(self.driver), "options": self.options, "log": str(self.log)})
        outcome = self._elsewhere(job) if self.python else player.perform(job, self.find_way, report)
        if outcome["stopped"] == "driver":
            fix = "Check the driver and its options. If its library is in another Python, name that with --python."
            raise InputError(self.driver, f"the driver could not connect ({outcome['reason']})", fix)
        if outcome["marks"]:
            self._label(outcome)
        else:
            self.log.unlink(missing_ok=True)  # nothing was sent, so it holds no row
        return {"log": str(self.log) if outcome["marks"] else None} | {
            key: outcome[key] for key in ("stopped", "reason")
        }

    def _elsewhere(self, job: Json) -> Json:
        # Without the script's folder on its path, where our drivers' names could hide the robot's library.
        command = [str(self.python), "-c", "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')"]
        with subprocess.Popen(
            [*command, player.__file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, encoding="utf-8"
        ) as child:
            assert child.stdin and child.stdout
            print(json.dumps(job), file=child.stdin, flush=True)
            while True:
                try:
                    message = json.loads(child.stdout.readline() or "{}")
                    if "pose" in message:
                        print(json.dumps(self.find_way(message["pose"])), file=child.stdin, flush=True)
                    elif "say" in message:
                        report(message["say"])
                    else:
                        break
                except KeyboardInterrupt:
                    child.stdin.close()  # the player stops at that, and then says how it ended
        if "outcome" not in message:
            raise InputError(self.python, "the player ended without a word", "Check that this Python has NumPy.")
        return message["outcome"]

    def _label(self, outcome: Json) -> None:
        """The sidecar gives the log's chunks, its motion, and how long after each read its command was sent."""
        time = np.loadtxt(self.log, delimiter=",", skiprows=1, usecols=0, ndmin=1, encoding="utf-8")
        facts = {
            "sha256": sha256(self.log),
            "command_leads": {"position_command": -round(outcome["wait"], 6)},
            "motion": {"path": (self.folder / COMMANDS).resolve().as_posix(), "sha256": self.plan["sha256"]},
            "stopped": outcome["stopped"],
        }
        facts |= {"simulated": True} if self.driver == _OUR_DRIVERS["sim"] else {}
        if not outcome["stopped"]:
            # The first pass is slow, which shows friction well, so it is trained on too.
            training, validation = self.plan["chunks"]
            rows = len(self.plan["commands"])
            starts = (
                -rows - len(self.plan["first_pass_commands"]),
                round(validation["start"] * self.plan["rate"]) - rows,
            )
            first, split, last = (float(time[row] - time[0]) for row in (*starts, -1))
            chunks = [training | {"start": first, "end": split}, validation | {"start": split, "end": last + 1e-6}]
            facts |= {"clock": "start", "chunks": chunks}
        write_json(sidecar_path(self.log), facts)


def prepare(folder: Path, driver: str, log: Path, options: Mapping[str, str], python: Path | None) -> Session:
    """`driver` is a file, `sim` or `lerobot`. `options` are the keywords with which its `Driver` is made."""
    plan, commands = read_motion(folder)
    file = _OUR_DRIVERS.get(driver, Path(driver))
    if not file.is_file():
        raise InputError(
            file, "the driver does not exist", "Give a Python file with a class `Driver`, `sim` or `lerobot`."
        )
    if driver == "lerobot" and "port" not in options:
        raise InputError("--port", "the arm's serial port is not given", "Name it; `lerobot-find-port` shows it.")
    if log.exists() or log.suffix.lower() != ".csv":
        raise InputError(
            log, "a recording is written to a new CSV file, and replaces none", "Give a new name that ends in .csv."
        )
    first_pass = plan["limits"]["centre"] + one_by_one(plan["rate"], np.array(plan["first_pass"]))
    given = ({"motion": str(folder)} if driver in _OUR_DRIVERS else {}) | dict(options)
    plan |= {"commands": commands.values, "first_pass_commands": first_pass}
    return Session(folder, plan, file, given, log, python, WayFinder(folder, plan))
