"""Chunks from Isaac Sim's `collection_manifest.json` and `phase_events.jsonl`."""

from pathlib import Path

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.telemetry.canonical import read_sidecar, sidecar_path
from sysid_pipeline.telemetry.readers.json_files import json_documents

MANIFEST, EVENTS = "collection_manifest.json", "phase_events.jsonl"
_CLOCKS = ("ros_time_sec", "wall_time", "monotonic_time")
_ROLES = {"train": "train", "training": "train", "val": "validation", "validation": "validation", "test": "test"}


def manifest_beside(recording: Path) -> Path | None:
    """The sidecar of a log that `sysid record` made; or a manifest with events, in its folder or the one above."""
    if "chunks" in read_sidecar(recording):
        return sidecar_path(recording)
    folders = [recording, recording.parent] if recording.is_dir() else [recording.parent]
    return next(
        (folder / MANIFEST for folder in folders if (folder / MANIFEST).is_file() and (folder / EVENTS).is_file()), None
    )


def listed_chunks(path: Path) -> list[Json]:
    """The chunks that a manifest lists outright, if it exists and does."""
    manifest = read_settings_file(path) if path.is_file() else None
    return manifest.get("chunks", []) if isinstance(manifest, dict) else []


def manifest_chunks(path: Path, recording: Recording) -> list[Json]:
    """Chunk settings in seconds from the recording's start. A manifest without events gives none.

    A manifest may instead list `chunks` outright, in the recording's own clock, as `sysid excite` writes.
    """
    manifest = read_settings_file(path)
    try:
        if "chunks" in manifest:
            offset = 0.0 if manifest.get("clock") == "start" else recording.origin
            return [
                chunk | {"start": chunk["start"] - offset, "end": chunk["end"] - offset} for chunk in manifest["chunks"]
            ]
        if not path.with_name(EVENTS).is_file():
            return []
        events = json_documents(path.with_name(EVENTS), [])
        return _paired(
            path,
            {phase["name"]: phase for phase in manifest["phases"]},
            [each for each in events if each.get("event") in ("start", "end")],
            recording,
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            path,
            f"not a chunk manifest with its events ({type(error).__name__}: {first_line(error)})",
            "See docs/logs.md for the format.",
        ) from None


def _paired(path: Path, phases: dict[str, Json], events: list[Json], recording: Recording) -> list[Json]:
    duration = float(recording.position.time[-1])
    stamped = [key for key in _CLOCKS if all(event.get(key) is not None for event in events)]
    clock = next(
        (key for key in stamped if any(-1 <= event[key] - recording.origin <= duration + 1 for event in events)), None
    )
    if events and clock is None:
        cause = f"no event falls within the recording, which starts at {recording.origin:.3f} s on its own clock"
        raise InputError(path.with_name(EVENTS), cause, "Check that the events belong to this recording.")
    chunks, started = list[Json](), {}
    for event in events:
        name, time = event["phase"], event[clock or ""] - recording.origin
        if event["event"] == "start":
            started[name] = time, event.get("split")
        elif name in started:
            start, split = started.pop(name)
            phase = phases.get(name, {})
            role = _ROLES.get(split or event.get("split") or phase.get("split") or "")
            repeat = sum(chunk["name"].partition("#")[0] == name for chunk in chunks)
            # Events are stamped by the sender, a little before or after the recorder's first and last sample.
            ends = {
                "start": max(start, 0.0) if start > -1 else start,
                "end": min(time, duration + 1e-6) if time < duration + 1 else time,
            }
            if role:
                chunks.append(
                    {
                        "name": f"{name}#{repeat + 1}" if repeat else name,
                        "role": role,
                        "excitation": phase.get("purpose") or name,
                    }
                    | ends
                )
    return chunks
