"""runs/report.html: one offline file. Tables are rendered here, and charts by its own script from embedded data."""

import math
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.report.artifacts import Artifacts
from sysid_pipeline.report.chart_data import chart_data
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import plain, write_text


def number(value: float | None, digits: int = 3) -> str:
    """A figure as a table shows it."""
    if value is None or not math.isfinite(value):
        return "\N{EN DASH}"
    return f"{value:.0f}" if 1000 <= abs(value) < 1e6 else f"{value:.{digits}g}"


def change(before: float | None, after: float | None) -> str:
    """The relative change, as a signed percentage."""
    return f"{after / before - 1:+.0%}" if before and after is not None else ""


def interval_bar(entry: Json) -> dict[str, float]:
    """Places in percent along a bar that spans the start, the result and its interval, and any bound that is near."""
    marks = {key: entry[key] for key in ("initial", "value", "low", "high") if entry[key] is not None}
    least, most = min(marks.values()), max(marks.values())
    room = 0.35 * (most - least) or 0.05 * (entry["bounds"][1] - entry["bounds"][0])
    start = min(least, max(entry["bounds"][0], least - room))
    stop = max(most, min(entry["bounds"][1], most + room))
    marks |= {key: bound for key, bound in zip(("lower", "upper"), entry["bounds"]) if start <= bound <= stop}
    return {key: round(3 + 94 * (value - start) / (stop - start or 1.0), 1) for key, value in marks.items()}


def write_report(path: Path, summary: Summary, artifacts: Artifacts, robot: Robot | None) -> None:
    """Write the page."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"number": number, "interval_bar": interval_bar}
    scores: dict[str, Any] = {
        when: found[1]["roles"] if (found := getattr(artifacts, when)) else {} for when in ("before", "after")
    }
    page = environment.get_template("report.html").render(
        summary=plain(summary),
        artifacts=artifacts,
        robot=robot,
        scores=scores,
        change=change,
        charts=plain(chart_data(artifacts, robot)),
    )
    write_text(path, page)
