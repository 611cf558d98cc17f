"""Decide which stretches are left out. Every threshold comes from the training data alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.outliers.events import LENIENT, STRICT, Event, find_events
from sysid_pipeline.estimation.outliers.skipping import also_before, disturbance_findings, within_cap
from sysid_pipeline.estimation.outliers.stumbles import find_stumbles, stumble_findings
from sysid_pipeline.estimation.outliers.surface import surface_findings
from sysid_pipeline.support.findings import Finding


@dataclass(frozen=True)
class Outliers:
    """What was found in some chunks."""

    pushes: list[Disturbance] = field(default_factory=list)
    too_long: list[Disturbance] = field(default_factory=list)  # or too many; these stay in
    stumbles: list[Disturbance] = field(default_factory=list)
    contacts: list[Event] = field(default_factory=list)  # that may share a surface

    @property
    def left_out(self) -> list[Disturbance]:
        """The stretches that no fit should use."""
        return self.pushes + self.stumbles

    def __add__(self, other: "Outliers") -> "Outliers":
        return Outliers(**{name: found + getattr(other, name) for name, found in vars(self).items()})

    def findings(self, *, searched: bool = False) -> list[Finding]:
        """What the user is told. `searched` says that a search has already tried a surface."""
        return [
            *disturbance_findings(self.pushes, self.too_long),
            *surface_findings(self.contacts, searched),
            *stumble_findings(self.stumbles),
        ]


def find_outliers(dataset: Dataset, model: Model, roles: Collection[str]) -> Outliers:
    """In the chunks of these roles, under a model that has not bent to them. `dataset` has the robot before the fit."""
    prepared = model.on(dataset)
    replayed = prepared.experiments(), prepared.fast_engine(), model.dynamics(prepared, dataset.magnitudes)

    def wanted(events: Sequence[Event]) -> list[Event]:
        return [event for event in events if event.experiment.chunk.role in roles]

    events = wanted(find_events(*replayed, STRICT))
    # A fit that has bent to a surface shows only the hardest contacts plainly.
    lenient = wanted(find_events(*replayed, LENIENT)) if any(event.is_a_force for event in events) else []
    stumbles = [stretch for role, stretch in find_stumbles(*replayed) if role in roles]
    return among(dataset, events) + Outliers(
        stumbles=stumbles, contacts=[event for event in lenient if event.is_a_force]
    )


def among(dataset: Dataset, events: Sequence[Event]) -> Outliers:
    """The events that are beyond doubt, and that the dataset's own robot, from before the fit, gets wrong too."""
    events = also_before(dataset, [event for event in events if not event.doubtful])
    chosen = within_cap(dataset, events)
    return Outliers([event.record() for event in chosen], [event.record() for event in events if event not in chosen])
