"""Replay logs that the fit never saw inside a trainer, and print its errors beside the fit's own."""

import argparse
import json
import runpy
from pathlib import Path
from typing import Any

import numpy as np
import torch


def replay(trainer: Any, log: dict[str, Any]) -> Any:
    """(E,) each environment's RMS error, rad. The robot is reset wherever the fit's replay restarted."""
    robots, restarts = trainer.actuator.robots, {step: row for row, step in enumerate(log["restart_steps"].tolist())}

    def arrays(prefix: str) -> dict[str, Any]:
        return {name.removeprefix(prefix): robots.array(rows) for name, rows in log.items() if name.startswith(prefix)}

    settings = arrays("set.")
    kept = {name: robots.values[name].clone() for name in settings}
    changes, shown = {step: row for row, step in enumerate(log["setting_steps"].tolist())}, []
    for step, commands in enumerate(robots.array(log["commands"])):
        for name, rows in settings.items() if step in changes else ():
            robots.values[name][:] = torch.where(rows[changes[step]].isnan(), kept[name], rows[changes[step]])
        if step in restarts:
            robots.resumed = {name: rows[restarts[step]] for name, rows in arrays("resume.").items()}
            reading, velocity = robots.array(log["restart_state"][restarts[step]])
            base = robots.array(log["restart_base"][restarts[step]]) if "restart_base" in log else None
            trainer.reset(reading + robots.zero, velocity + robots.zero, base)
            # The log has the encoders' readings. The links are off by the bias and by the gears' twist.
            trainer.reset(2 * reading - trainer.actuator.read(), velocity + robots.zero, base)
        shown.append(trainer.actuator.read())
        trainer.step(*(command + robots.zero for command in commands))
    for name, values in kept.items():
        robots.values[name][:] = values
    records, weights = torch.stack(shown).cpu().numpy(), log["sample_weights"]
    sampled = np.einsum("sk,sken->esn", weights, records[log["sample_steps"][:, None] + np.arange(weights.shape[1])])
    measured = np.isfinite(log["position"])
    return np.sqrt(np.mean((sampled[:, measured] - log["position"][measured]) ** 2, axis=1))


def first_steps(log: dict[str, Any], steps: float) -> dict[str, Any]:
    """The log's start. At least one sample is kept."""
    count = max(int((log["sample_steps"] < steps).sum()), 1)
    kept = {name: log[name][:count] for name in ("position", "replayed", "sample_steps", "sample_weights")}
    return log | kept | {"commands": log["commands"][: kept["sample_steps"][-1] + log["sample_weights"].shape[1]]}


def compare(make_trainer: Any) -> None:
    """The first environment keeps the fitted robot, and the others get those of `events()`."""
    parser = argparse.ArgumentParser(description="Replay held-out logs in this trainer, beside the fit's own replay.")
    parser.add_argument("--draws", type=int, default=32, help="how many of the drawn robots to replay (default: 32)")
    parser.add_argument("--seconds", type=float, default=np.inf, help="replay only so much of each log")
    parser.add_argument("--device", default="cuda:0" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--json", action="store_true", help="print the errors as one line of JSON, in rad")
    options, folder = parser.parse_args(), Path(__file__).parent / "replay"
    scene = json.loads((folder / "scene.json").read_text(encoding="utf-8"))

    def load_module() -> dict[str, Any]:
        return runpy.run_path(str(folder.parent / scene["module"]))

    trainer, rows = make_trainer(load_module, scene, 1 + options.draws, options.device), []
    for number, name in enumerate(scene["logs"]):
        log = first_steps(dict(np.load(folder / f"{number}.npz")), options.seconds / trainer.actuator.robots.timestep)
        ours = float(np.sqrt(np.nanmean((log["replayed"] - log["position"]) ** 2)))
        fitted, *drawn = np.nan_to_num(replay(trainer, log), nan=np.inf).tolist()
        rows.append({"log": name, "fit": ours, "export": fitted, "draws": drawn})
    if options.json:
        print(json.dumps(rows))
        return
    print(f"\n{'RMS error, mrad or mm':32}{'the fit':>10}{'here':>10}{'median draw':>14}{'worst draw':>13}")
    for row in rows:
        median, worst = (1000 * figure(row["draws"] or np.nan) for figure in (np.median, np.max))
        print(f"{row['log']:32}{1000 * row['fit']:10.3f}{1000 * row['export']:10.3f}{median:14.3f}{worst:13.3f}")
