"""`sysid record`: prepare the player's job, have it played, and label the log."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sysid_pipeline.model.motions import one_by_one
from sysid_pipeline.operations.motion_files import COMMANDS, PLAN, read_plan
from sysid_pipeline.operations.motion_setup import require_same_files
from sysid_pipeline.operations.recording.player_process import play
from sysid_pipeline.operations.recording.way import WayFinder
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import plain, sha256, write_json
from sysid_pipeline.telemetry.canonical import sidecar_path
from sysid_pipeline.telemetry.command_table import read_commands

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
        self.log.touch(exist_ok=False)  # from here on, the file is ours to write and to remove
        job = plain({"plan": self.plan, "driver": str(self.driver), "options": self.options, "log": str(self.log)})
        try:
            outcome = play(job, self.python, self.find_way)
        finally:
            rows = self.log.read_text(encoding="utf-8").splitlines()[1:]
            if not rows:
                self.log.unlink()
        if not rows and outcome["stopped"] in ("driver", "vanished"):
            fix = (
                "Check the driver and its options. If its library is in another Python, name that with --python; "
                "it needs Python 3.8 or later, and NumPy."
            )
            cause = f"the driver did not start ({outcome['reason'].rstrip('.')})"
            raise InputError(self.driver, cause, fix)
        if rows:
            self._label(outcome, *np.loadtxt(rows, delimiter=",", usecols=(0, -1), ndmin=2).T)
        return {"log": str(self.log) if rows else None, "stopped": outcome["stopped"], "reason": outcome["reason"]}

    def _label(self, outcome: Json, time: Floats, sent_at: Floats) -> None:
        """The sidecar gives the log's chunks, its motion, and how long after each read its command was sent."""
        facts = {
            "sha256": sha256(self.log),
            "command_leads": {"position_command": -round(float(np.median(sent_at - time)), 6)},
            "motion": {"path": (self.folder / COMMANDS).resolve().as_posix(), "sha256": self.plan["sha256"]},
            "stopped": outcome["stopped"],
        }
        facts |= {"simulated": True} if self.driver == _OUR_DRIVERS["sim"] else {}
        if outcome["complete"]:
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
    plan = read_plan(folder)
    require_same_files(folder, plan)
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
    tolerances = np.array(plan["most_tracking_error"], dtype=float)
    if tolerances.shape != (len(plan["joints"]),) or not (tolerances > 0).all():
        raise InputError(folder / PLAN, "`most_tracking_error` is not a positive number for each joint", "Correct it.")
    commands = read_commands(folder / COMMANDS)[1].values
    first_pass = plan["limits"]["centre"] + one_by_one(plan["rate"], np.array(plan["first_pass"]))
    rows = np.vstack([first_pass, commands])
    find_way = WayFinder(folder, plan, rows)
    slow_step = find_way.speeds[find_way.moved] / plan["rate"]
    most_step = np.maximum(np.abs(np.diff(rows, axis=0)).max(axis=0), slow_step)
    plan |= {"commands": commands, "first_pass_commands": first_pass, "slow_step": slow_step, "most_step": most_step}
    given = ({"motion": str(folder)} if driver in _OUR_DRIVERS else {}) | dict(options)
    return Session(folder, plan, file, given, log, python, find_way)
