"""Find out what the used part of a recording means, and cut it, so mended, into chunks."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.checks.lag import response_lag
from sysid_pipeline.telemetry.chunking import SplitSettings, cut, excluded_stretches, within_span
from sysid_pipeline.telemetry.mapping import JointFacts
from sysid_pipeline.telemetry.reading.evidence import Evidence, Setting
from sysid_pipeline.telemetry.reading.ground import with_base_decided
from sysid_pipeline.telemetry.reading.registry import read_meaning
from sysid_pipeline.telemetry.reading.residual import needs_torque, obstacle, too_stiff


class Cut(NamedTuple):
    """A recording's chunks, the part of it that they span, and what was found."""

    chunks: list[Chunk]
    used: Recording
    findings: list[Finding]

    def described(self, whole: Recording) -> Json:
        """The part of a recording's report that needs none of its files."""
        return {
            "origin": whole.origin,
            "duration": whole.position.time[-1],
            "rate": 1 / whole.position.period,
            "channels": list(whole.channels),
            "response_lag": response_lag(self.used),
            "chunks": [chunk.describe() for chunk in self.chunks],
            "findings": self.findings,
        }


def read_and_cut(
    recording: Recording,
    settings: SplitSettings,
    joints: Sequence[JointFacts],
    robot: Robot,
    waived: Collection[str] = (),
    root: Path = Path(),
    controller: Controller | None = None,
) -> Cut:
    """`root` is what a relative manifest path is relative to."""
    settings, of_the_base = with_base_decided(settings, recording, robot)
    chunks, findings = cut(recording, settings, root)
    findings += of_the_base
    span = min(each.time[0] for each in chunks), max(each.time[-1] for each in chunks)
    used = replace(within_span(recording, *span), skipped=tuple(excluded_stretches(recording, settings)))
    hanging = None if settings.base == "free" or of_the_base else robot
    has_a_law = bool(controller and controller.states_a_law and used.commanded.any())
    if has_a_law and settings.residual == "auto":
        settings = settings.model_copy(update={"residual": "replay"})
    by_torque = _is_by_torque(used, settings, Setting({joint.name: joint for joint in joints}, hanging, False))
    read = read_meaning(
        used,
        joints,
        hanging,
        without_commands=by_torque or has_a_law,
        gains_vary=any(each.stiffness is not None or each.damping is not None for each in settings.chunks),
        waived=waived,
    )
    if read.channels != used.channels or read.skipped != used.skipped:
        chunks = cut(_spliced(recording, used, read), settings, root)[0]
    is_copied = any(finding.code == "copied_commands" for finding in read.findings)
    stiff = too_stiff(used) if settings.residual == "auto" and not is_copied else []
    if stiff and stiff[0].code not in waived:  # whatever else was found in so small a tracking error is only noise
        read = replace(read, findings=())
    findings += stiff
    by_torque = by_torque and not obstacle(read, hanging)
    chunks = [replace(chunk, by_torque=by_torque, load=settings.load) for chunk in chunks]
    return Cut(chunks, read, [*read.findings, *(finding.of(recording.name) for finding in findings)])


def _is_by_torque(recording: Recording, settings: SplitSettings, setting: Setting) -> bool:
    if settings.residual == "auto":
        return needs_torque(Evidence(recording, setting))
    reason = obstacle(recording, setting.robot)
    if settings.residual == "torque" and reason:
        raise InputError(
            recording.name, f"it cannot be fitted by torque, since {reason}", "Set its `residual` to auto."
        )
    return settings.residual == "torque"


def _spliced(whole: Recording, used: Recording, read: Recording) -> Recording:
    """The whole recording with the mends of its used part, since the settings' times count in the whole."""
    channels = dict(read.channels)
    for name, signal in channels.items():
        if name in used.channels and len(used.channels[name].time) < len((original := whole.channels[name]).time):
            values, first = original.values.copy(), original.time.searchsorted(signal.time[0])
            values[first : first + len(signal.time)] = signal.values
            channels[name] = replace(original, values=values)
    return replace(whole, channels=channels, skipped=read.skipped[len(used.skipped) :])
