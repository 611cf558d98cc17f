"""Say what the logs were taken to be, before anything is fitted to them."""

from collections.abc import Iterator
from typing import Any

from sysid_pipeline.actuator.controllers.registry import law_for
from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.torque_findings import in_words
from sysid_pipeline.model.recording import JOINT_CHANNELS, POSES
from sysid_pipeline.model.supports import least_held
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import listing

_NAMES_SHOWN = 12


def understood(dataset: Dataset, recordings: dict[str, RecordingReport]) -> list[str]:
    """A few lines for each recorder: its rate, the columns used and unused, the units, the gains and the base."""
    recorders: dict[tuple[str, ...], list[str]] = {}
    for name, report in recordings.items():
        recorders.setdefault(tuple(_lines(dataset, name, report)), []).append(name)
    lines = []
    for said, names in recorders.items():
        seconds = sum(recordings[name]["duration"] for name in names)
        lines.append(f"{listing(names, 2)}: {seconds:.3g} s at {recordings[names[0]]['rate']:.3g} Hz")
        lines += [f"  {line}" for line in said]
    return lines


def _lines(dataset: Dataset, name: str, report: RecordingReport) -> Iterator[str]:
    mapping = report["mapping"]
    read = [channel for channel in (*JOINT_CHANNELS, *POSES) if mapping.get(channel, {}).get("value") is None]
    used = [_channel(channel, mapping[channel]) for channel in read if channel in mapping]
    yield f"Used: {'; '.join(used)}. Angles are in {mapping.get('unit', 'rad')} unless it says otherwise."
    if report.get("unused"):
        yield f"Unused: {listing(report['unused'], _NAMES_SHOWN)}."
    chunks = [chunk for chunk in dataset.chunks if chunk.data.name == name]
    if chunks and chunks[0].by_torque:
        yield in_words(chunks[0])
        return
    if "stiffness" in mapping:
        gains = "come from the mapping" if "value" in mapping["stiffness"] else "come from the log"
    elif any("stiffness" in chunk.data.channels for chunk in chunks):
        gains = "come from the config's chunks"
    else:
        gains = (
            "come from the model" if dataset.robot.dynamics.stiffness.any() else "are in neither the log nor the model"
        )
    base = least_held(*(chunk.support for chunk in chunks)).description
    law = law_for(dataset.robot, dataset.controller, chunks[0].data) if chunks else None
    if law and law.joints:
        on_tool = f", with its tool on {dataset.robot.links[law.tool.link].name}" if law.tool else ""
        unknown = f" {len(law.values)} of its values are fitted." if law.values else ""
        yield f"It is replayed with {law.description}{on_tool}.{unknown} The base {base}."
    else:
        yield f"The drives' gains {gains}. The base {base}."


def _channel(channel: str, entry: Json) -> str:
    if "slope_of" in entry:
        return f"{channel} as the slope of {entry['slope_of']}"
    fields: Any = entry.get("field", channel)
    names = [fields] if isinstance(fields, str) else [name for name in fields if name]
    text = listing(names) if len(names) < 3 else f"{names[0]} to {names[-1]}"
    text += f" in {entry['source']}" if "source" in entry else ""
    settings = [f"{key} {entry[key]}" for key in ("unit", "scale", "offset", "meaning") if key in entry]
    origin = "" if text == channel else f" from {text}"
    return f"{channel}{origin}{f' ({listing(settings)})' * bool(settings)}"
