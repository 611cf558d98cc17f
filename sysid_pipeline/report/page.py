"""runs/report.html: one offline file, drawn by the components that the guided page uses."""

from collections.abc import Sequence
from pathlib import Path

from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.assets.visuals import Visuals
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.report.artifacts import Artifacts
from sysid_pipeline.report.bundle import FRONTEND, bundled
from sysid_pipeline.report.replays import replays
from sysid_pipeline.report.scene import scene_of
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.storage import plain, write_text

_MOST_FACES = 30_000
_OF_A_SOLUTION = ("reason", "evaluations", "engine", "timestep", "path", "trace")
_OF_A_RECORDING = ("duration", "rate", "channels", "alignment", "response_lag", "sha256", "chunks")


def _joints(robot: Robot) -> list[Json]:
    return [
        {"name": joint.name, "type": "prismatic" if joint.prismatic else "revolute"} | robot.dynamics.of_joint(index)
        for index, joint in enumerate(robot.joints)
    ]


def report_content(
    summary: Summary, artifacts: Artifacts, robot: Robot | None, visuals: Visuals, chunks: Sequence[Chunk]
) -> Json:
    """All that the report shows. `robot` is the final asset's, or None if it could not be read."""
    return plain(
        {
            "summary": summary,
            "robot": robot and {"name": robot.name, "joints": _joints(robot), "mass": robot.dynamics.mass.sum()},
            "scene": robot and scene_of(robot, visuals, _MOST_FACES),
            "recordings": {
                name: {key: dict(each)[key] for key in _OF_A_RECORDING} for name, each in artifacts.recordings.items()
            },
            "solves": [
                {"name": phase.name} | {key: dict(phase.solution).get(key) for key in _OF_A_SOLUTION}
                for phase in artifacts.phases
                if phase.solution and (phase.solution["trace"] or "calibration" in phase.solution)
            ],
            "scores": {
                when: found[1]["roles"] if found else {}
                for when, found in (("before", artifacts.before), ("after", artifacts.after))
            },
            "chunks": replays(artifacts, robot, chunks) if robot and chunks else [],
        }
    )


def write_report(path: Path, content: Json) -> None:
    """Write the page."""
    summary, name = content["summary"], content["robot"]["name"] if content["robot"] else "Robot"
    verdict = "stopped" if summary["stopped"] else "was accepted" if summary["accepted"] else "was rejected"
    write_text(
        path, bundled(f"{name}: system identification", FRONTEND / "report.js", (), content, f"The run {verdict}.")
    )
