"""The schema of a campaign's config, as it stands in params.yaml."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from sysid_pipeline.actuator.transmissions.settings import TransmissionConfig
from sysid_pipeline.assets.formats import Selection
from sysid_pipeline.campaign.plugins import load_plugins
from sysid_pipeline.estimation.gate import ParitySettings
from sysid_pipeline.estimation.phase import PhaseConfig
from sysid_pipeline.estimation.settings import (
    AnalysisConfig,
    Positive,
    SimulationSettings,
    Uncertainty,
)
from sysid_pipeline.known_truth.recovery import SimsimSettings
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.placement import PLACEMENT
from sysid_pipeline.model.touchers import Sphere
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import choices
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.telemetry.chunking import SplitSettings
from sysid_pipeline.telemetry.readers import log_root

# Names become folders, DVC stage names and shell arguments.
SAFE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
REWRITTEN_FOLDERS = ("inputs", "source", "ingest", "align", "chunk", "analysis", "sweep", "simsim", "checkpoints")
_RESERVED = (*REWRITTEN_FOLDERS, "excite")  # under runs/, beside each phase's

Align = Literal["none", "auto"] | float


class RobotConfig(Selection):
    """The config's `robot`."""

    path: str
    base_rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)  # rad; the tilt of the stand
    base: Literal["auto", "fixed", "free"] = "auto"  # free stands it on the ground, and auto does if its legs carry it
    total_mass: Positive | None = None  # kg, of the whole robot on a scale
    spheres: tuple[Sphere, ...] = ()  # that can touch a surface, beside the model's own collision shapes
    transmissions: dict[str, TransmissionConfig] = {}  # by any name; what the model does not say of them
    controller: Controller = Controller()
    uncertainty: Uncertainty = Uncertainty()
    bam: str | dict[str, str] | None = None  # BAM's parameter file for every joint, or by joint, as starting values

    @property
    def bam_files(self) -> dict[str, str]:
        """By joint name or glob."""
        return {"*": self.bam} if isinstance(self.bam, str) else self.bam or {}


class RecordingConfig(SplitSettings):
    """One entry of `recordings`."""

    path: str
    mapping: str | Json | None = None  # a file, or the mapping itself; by default inferred
    align: Align | None = None  # by default the campaign's
    unit: str | None = None  # which physical robot made it
    simulate: str | None = None  # a scenario file, from which the `generate` stage writes `path`

    @field_validator("unit", mode="before")
    @classmethod
    def _folder_name(cls, unit: Any) -> str | None:
        """A serial number is as good as a name."""
        if unit is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", str(unit)):
            raise ValueError(f"'{unit}' cannot name a unit. Use letters, digits, _ and -.")
        return None if unit is None else str(unit)

    @field_validator("path")
    @classmethod
    def _whole_log(cls, path: str) -> str:
        """DVC must track all that the reader reads."""
        return path if log_root(Path(path)) == Path(path) else log_root(Path(path)).as_posix()


class CalibrationConfig(Settings):
    """The config's `calibration`. With it, the recordings are poses, and the one phase fits `placement`."""

    link: str  # that carries the tip or the marker
    spacing: Positive | None = None  # m between the two places of each folder that has two


class Config(Settings):
    """A whole campaign. docs/reference.md describes each key."""

    robot: RobotConfig
    recordings: dict[str, RecordingConfig]
    campaign: tuple[str, ...]
    phases: dict[str, PhaseConfig]
    align: Align = "none"
    simulation: SimulationSettings = SimulationSettings()
    waive: tuple[str, ...] = ()
    analysis: AnalysisConfig = AnalysisConfig()
    parity: ParitySettings = ParitySettings()
    simsim: SimsimSettings = SimsimSettings()
    calibration: CalibrationConfig | None = None
    plugins: tuple[str, ...] = ()  # Python files or modules, with the user's own readers and effects

    @classmethod
    def with_plugins(cls, content: Any, where: object, root: Path) -> Self:
        """As `parse`, once the config's plugins are loaded, since its phases may name their families."""
        named = content.get("plugins") if isinstance(content, dict) else None
        load_plugins(list(map(str, named)) if isinstance(named, list) else (), root)
        return cls.parse(content, where)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_members(cls, given: Any) -> Any:
        """An override with a misspelt name would otherwise be reported as a new phase that lacks a key."""
        for group, needed in (("phases", "parameters"), ("recordings", "path")):
            members = given.get(group) if isinstance(given, dict) else None
            whole = (
                [name for name, entry in members.items() if isinstance(entry, dict) and needed in entry]
                if isinstance(members, dict)
                else []
            )
            if whole and (strangers := [name for name in members or () if name not in whole]):
                raise ValueError(
                    f"{group}.{strangers[0]} is unknown, or has no `{needed}`. {choices(strangers[0], whole)}"
                )
        return given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in (*self.recordings, *self.phases):
            if not SAFE_NAME.fullmatch(name) or (name in self.phases and name in _RESERVED):
                raise ValueError(
                    f"'{name}' cannot name a recording or phase. "
                    f"Use letters, digits, _ and -, and none of {', '.join(_RESERVED)}."
                )
        for name in self.campaign:
            if name not in self.phases:
                raise ValueError(f"campaign has the unknown phase '{name}'. {choices(name, self.phases)}")
        for name, phase in self.phases.items():
            for other in set(phase.retry) - set(self.phases):
                raise ValueError(f"phases.{name}.retry has the unknown phase '{other}'. {choices(other, self.phases)}")
        if not self.recordings or not self.campaign or len(set(self.campaign)) < len(self.campaign):
            raise ValueError(
                "a campaign needs a recording and a phase, and may run each phase once. "
                "Correct `recordings` or `campaign`."
            )
        return self

    @model_validator(mode="after")
    def _geometry_or_dynamics(self) -> Self:
        families = [list(self.phases[name].parameters) for name in self.campaign]
        if not self.calibration:
            if any(PLACEMENT in listed for listed in families):
                raise ValueError(
                    f"`{PLACEMENT}` is fitted to poses of the tool, and not to motion. Use `sysid calibrate`."
                )
            return self
        if families != [[PLACEMENT]]:
            raise ValueError(
                f"a calibration has one phase, which fits `{PLACEMENT}` alone. "
                "To fit the dynamics too, give its asset to `sysid fit`."
            )
        stated = self.phases[self.campaign[0]].parameters[PLACEMENT].model_dump(exclude_defaults=True)
        unused = [f"{PLACEMENT}.{key}" for key in stated if key not in ("joints", "components")]
        for name, recording in self.recordings.items():
            stated = recording.model_dump(exclude_defaults=True, exclude={"path", "mapping", "role", "holdout"})
            unused += [f"recordings.{name}.{key}" for key in stated]
        if unused:
            raise ValueError(f"{unused[0]} has no meaning in a calibration. Remove it.")
        return self

    def align_of(self, recording: str) -> Align:
        """A recording's own alignment, or else the campaign's."""
        own = self.recordings[recording].align
        return self.align if own is None else own

    def recording(self, name: str) -> RecordingConfig:
        """A recording's settings, with its own base or else the robot's."""
        own = self.recordings[name]
        return own if own.base else own.model_copy(update={"base": self.robot.base})

    def input_of(self, phase: str) -> str:
        """The folder that holds a phase's input asset."""
        place = self.campaign.index(phase)
        return f"runs/{self.campaign[place - 1]}/gate" if place else "runs/source/asset"

    @property
    def result(self) -> str:
        """The folder that holds the final asset."""
        return f"runs/{self.campaign[-1]}/gate"

    @property
    def first_training(self) -> RecordingConfig:
        """The first recording whose role is `train`, or else the first."""
        recordings = list(self.recordings.values())
        return next((each for each in recordings if each.role == "train"), recordings[0])

    def plan(self) -> Json:
        """The names and paths from which dvc.yaml builds its stages."""
        return {
            "recordings": {name: {"path": each.path} for name, each in self.recordings.items()},
            "order": list(self.recordings),  # it decides whose gains are written, and DVC ignores a dict's
            "simulated": {
                name: {"path": each.path, "scenario": each.simulate}
                for name, each in self.recordings.items()
                if each.simulate
            },
            "phases": {name: {"input": self.input_of(name)} for name in self.campaign},
            "result": self.result,
        }
