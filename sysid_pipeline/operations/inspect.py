"""Describe a robot or a log as it was understood, and convert a log."""

from pathlib import Path

import numpy as np

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.operations.outputs import writing
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.canonical import command_leads, sidecar_path, write_canonical
from sysid_pipeline.telemetry.checks.lag import response_lag
from sysid_pipeline.telemetry.ingest import open_log
from sysid_pipeline.telemetry.loading import load_recording, understand
from sysid_pipeline.telemetry.mapping import joint_facts, load_mapping
from sysid_pipeline.telemetry.reading.registry import read_meaning


def describe_robot(robot: Robot) -> Json:
    """What `sysid inspect` shows of a robot."""
    values = robot.dynamics
    return {
        "name": robot.name,
        "floating_base": robot.floating,
        "timestep": robot.timestep,
        "gravity": robot.gravity,
        "mass": float(values.mass.sum()),
        "joints": [
            {
                "name": joint.name,
                "type": "prismatic" if joint.prismatic else "revolute",
                "link": robot.links[joint.link].name,
                "owner": joint.owner,
            }
            | values.of_joint(index)
            for index, joint in enumerate(robot.joints)
        ],
        "links": [
            {"name": link.name} | dict(zip(("mass", "com", "inertia"), values.of_link(index)))
            for index, link in enumerate(robot.links)
        ],
        "couplings": [
            each.description + ("" if each.elements else ", which no engine here simulates") for each in robot.couplings
        ]
        + [
            f"the motor of {joint.name}, which turns with {listing(joint.motor)}"
            for joint in robot.joints
            if joint.motor
        ],
        "findings": robot.findings,
    }


def _findings(recording: Recording, robot: Robot | None) -> list[Finding]:
    # Nothing here says whether a floating base hangs or stands.
    dynamics = robot if robot and not robot.floating else None
    return list(read_meaning(recording, joint_facts(robot) if robot else None, dynamics).findings)


def describe_log(path: Path, mapping_file: Path | Json | None, robot: Robot | None, preview: Path | None) -> Json:
    """A log whose mapping cannot be inferred is still listed, with the reason as a finding."""
    given = load_mapping(mapping_file)
    log = open_log(path, given, every_source=True)
    description: Json = {"path": str(path), "container": log.format, "sources": log.describe()}
    try:
        found = understand(log, given, robot, path.name)
        recording, mapping = found.confirmed(), found.mapping
    except InputError as error:
        if mapping_file or preview:
            raise
        return description | {
            "draft": error.draft,
            "questions": error.questions,
            "findings": [
                *log.findings,
                Finding("needs_mapping", "error", f"{error.cause}.", error.fix, error.where, error.changes),
            ],
        }
    if preview:
        from sysid_pipeline.report.figures import draw_signals

        with writing(preview, path, mapping_file if isinstance(mapping_file, Path) else None):
            draw_signals(preview, recording)
    channels = {
        name: {
            "samples": len(signal.time),
            "rate": 1 / signal.period,
            "joints": int(signal.present.sum()),
            "min": np.nanmin(signal.values),
            "max": np.nanmax(signal.values),
        }
        for name, signal in recording.channels.items()
    }
    return description | {
        "mapping": mapping.to_json(),
        "joints": recording.joints,
        "unused": recording.unused,
        "start": recording.origin,
        "duration": recording.position.time[-1],
        "channels": channels,
        "response_lag": response_lag(recording),
        "findings": _findings(recording, robot),
    }


def convert_log(
    path: Path, output: Path, mapping: Path | Json | None, robot: Robot | None, shift: float
) -> list[Finding]:
    """Write the canonical CSV, with commands moved `shift` seconds later."""
    recording, _ = load_recording(path, load_mapping(mapping), robot)
    if shift and recording.command_shift:
        raise InputError(
            path,
            f"its commands were already shifted by {recording.command_shift:g} s",
            "Convert the original log, with the total shift.",
        )
    findings = _findings(recording, robot)
    moved = recording.shifted(shift)
    with writing(output, path, mapping if isinstance(mapping, Path) else None):
        write_canonical(output, moved)
    if leads := command_leads(moved):
        cause = (
            f"Commands that fall between rows stand on the next row, about {1000 * max(leads.values()):.3g} ms later. "
            f"{sidecar_path(output).name} says so, and they are moved back when the CSV is read here."
        )
        findings.append(Finding("commands_resampled", "note", cause, "Keep the two files together."))
    return findings
