"""What a sweep's jobs found, as a table and a plot."""

import shlex
from pathlib import Path

from sysid_pipeline.artifacts.scores import main_channel, main_error
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import read_artifact, read_json, write_csv

_STATUSES = ("accepted", "rejected", "failed")
_SEEDED = "CMA-ES, Bayesian optimisation and Adam's restarts use it; `auto` only where its first descent stops short"


def write_table(root: Path, combinations: list[list[str]]) -> list[Json]:
    """Writes runs/sweep.csv and runs/sweep.png from the jobs in runs/sweep, and returns the rows, best first."""
    from sysid_pipeline.report.figures import draw_spread

    folder = root / "runs" / "sweep"
    rows = [_row(folder / str(number), number, each) for number, each in enumerate(combinations)]
    _report_idle_seeds(rows, combinations)
    # Held-out error, unlike cost, means the same under any weights.
    rows.sort(key=lambda row: (_STATUSES.index(row["status"]), main_error(row) or float("inf")))
    rows = [row | {"rank": rank} for rank, row in enumerate(rows, 1)]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    write_csv(root / "runs" / "sweep.csv", columns, [[row.get(column) for column in columns] for row in rows])
    accepted = [folder / str(row["job"]) / "runs" / "summary.json" for row in rows if row["status"] == "accepted"]
    draw_spread(root / "runs" / "sweep.png", [read_artifact(file, Summary) for file in accepted])
    return rows


def _stated(overrides: list[str]) -> dict[str, str]:
    return dict(line.lstrip("+").partition("=")[::2] for line in overrides)


def _row(folder: Path, number: int, overrides: list[str]) -> Json:
    unfinished = {"message": "the job did not finish", "rejected": False}
    failure = read_json(folder / "job.json")["failure"] if (folder / "job.json").is_file() else unfinished
    judged = (not failure or failure["rejected"]) and (folder / "runs" / "summary.json").is_file()
    summary = read_json(folder / "runs" / "summary.json") if judged else {}
    status = "accepted" if summary.get("accepted") and not failure else "rejected" if summary else "failed"
    figures = summary.get("held_out", {}).get("after", {})
    values = {
        f"{family}.{key}": entry["value"]
        for family, entries in summary.get("parameters", {}).items()
        for key, entry in entries.items()
    }
    reasons = summary.get("trust", {}).get("reasons", []) if status == "rejected" else []
    turned_down = [each for each in summary.get("phases", ()) if not each["accepted"] and not each["skipped"]]
    if status == "rejected" and turned_down:
        # The summary speaks of the asset that was kept. A sweep is about what each job would have made.
        job, phase, reasons = WorkspaceFiles(folder), turned_down[-1]["name"], turned_down[-1]["reasons"]
        if (job.runs / phase / "replay" / "scores.json").is_file():
            held_out: Json = dict(job.scores(phase, "replay")["roles"].get("validation", {}))
            figures = {key: value for key, value in held_out.items() if key == "cost" or key.endswith("_rmse")}
            solution = job.solution(phase)
            values |= dict(zip(solution.get("names", ()), solution["values"]))
    row: Json = {"rank": None, "job": number, "status": status} | _stated(overrides)
    row |= {f"{main_channel(figures)}_rmse": None, "cost": None} | figures
    row |= {"overrides": shlex.join(overrides), "error": failure and failure["message"], "reasons": "; ".join(reasons)}
    return row | values


def _report_idle_seeds(rows: list[Json], combinations: list[list[str]]) -> None:
    finished = [(_stated(each), row["cost"]) for each, row in zip(combinations, rows) if row["cost"] is not None]
    for key in dict.fromkeys(key for stated, _ in finished for key in stated if key.endswith("solver.seed")):
        settings = [repr(stated | {key: ""}) for stated, _ in finished]
        outcomes = {(setting, cost) for setting, (_, cost) in zip(settings, finished)}
        if len(outcomes) == len(set(settings)) < len(settings):
            report(f"{key} changed nothing, so equal results are no sign of a robust fit. {_SEEDED}.")
