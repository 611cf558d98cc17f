"""The parts of the training data on which models are compared: without pushes, and with any contacts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.least_squares import independent_errors
from sysid_pipeline.fitting.selection import select_parameters
from sysid_pipeline.fitting.settings import FamilySettings
from sysid_pipeline.identification.disturbances.events import LENIENT, WHOLLY_EXPLAINED, Event, find_events
from sysid_pipeline.identification.disturbances.skipping import differ, within_cap
from sysid_pipeline.identification.disturbances.stumbles import find_stumbles
from sysid_pipeline.identification.disturbances.surface import Contacts, contacts_among, downwards, level_scene
from sysid_pipeline.identification.intervals import error_patterns
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.policy import SURFACE_EXPLAINS
from sysid_pipeline.identification.score import Advantage, Price, share_removed
from sysid_pipeline.identification.trials import Fit, Trials
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.rigid_body import robot_size
from sysid_pipeline.model.scene import LEVEL_SURFACE
from sysid_pipeline.model.touchers import NEAR

_SECONDS, _SECONDS_IN_MUJOCO = 100.0, 12.0
_SECONDS_STANDING = 8.0  # the ground joins the limbs, so each value needs a rollout of its own
_CONTACT_SHARE = 0.25  # of the excerpts, at most
_LEAD, _LONGEST = 0.7, 4.0  # s, of an excerpt around a contact
_ITERATIONS = 10


class Excerpts:
    """Kept in step with the outside forces that each better model shows."""

    def __init__(self, bench: ReplayBench) -> None:
        self.bench = bench
        self.seconds = self._affordable(bench)
        self.events: list[Event] = []
        self.skipped: list[Disturbance] = []
        self.proven = False  # that the contacts are real, however many or doubtful they are
        self._contacts: list[Event] = []
        self._benches: dict[str, ReplayBench] = {}

    def _affordable(self, bench: ReplayBench) -> float:
        seconds = _SECONDS if bench.fast_engine().name.startswith("featherstone") else _SECONDS_IN_MUJOCO
        return min(seconds, _SECONDS_STANDING) if self.bench.magnitudes.standing else seconds

    def chosen(self, model: Model | None = None) -> ReplayBench:
        """Contacts are few, and would mostly be missed, so each has an excerpt of its own, at its true weight."""
        if model and model.scene:
            self.seconds = self._affordable(model.on(self.bench))
        around = self._around(self._contacts)
        calm = self.bench.skipping([*self.skipped, *(each.record() for each in self._contacts)])
        calm = calm.excerpts(max(self.seconds - sum(each.duration for each in around), self.seconds / 2), abrupt=True)
        share = min(self.seconds / sum(each.chunk.duration for each in self.bench.training), 1.0)
        return replace(calm, chunks=[*calm.chunks, *(replace(each, weight=share * each.weight) for each in around)])

    def look(self, fit: Fit) -> bool:
        """Find the events under this fit, and say whether the excerpts must change."""
        bench = self._benches.setdefault(fit.model.setting, fit.model.on(self.bench))
        self.events = find_events(bench.training, bench.fast_engine(), fit.dynamics, LENIENT)
        # Whatever is left out here cannot show a missing effect, so it must be plainly a force or a contact.
        contacts = None if bench.robot.touching else contacts_among(self.events)
        plain = [
            each for each in self.events if each.push.share > WHOLLY_EXPLAINED or (contacts and each in contacts.events)
        ]
        chosen = {*within_cap(bench, plain, float("inf")), *(contacts.events if contacts and self.proven else ())}
        found = [each.record() for each in plain if each in chosen]
        found += [each for _, each in find_stumbles(bench.training, bench.fast_engine(), fit.dynamics)]
        if changed := differ(found, self.skipped):
            self.skipped = found
        return changed

    def keeps_contacts(self) -> bool:
        """Whether the last look found contacts, and could leave none of them out."""
        contacts = contacts_among(self.events)
        return contacts is not None and not any(each.record() in self.skipped for each in contacts.events)

    def try_surface(self, trials: Trials, fit: Fit) -> tuple[Model | None, Advantage] | None:
        """If there is cause to: the model with a surface, if that explains the contacts, and by how much."""
        if fit.problem.space.robot.touching or (contacts := contacts_among(self.events)) is None:
            return None
        own = trials.on(replace(self.bench, chunks=self._around(contacts.events)))
        without = own.as_it_is(fit.model)
        for model in self._surfaces(own, fit.model, contacts):
            advantage = Advantage.of(own.as_it_is(model).score, without.score, Price(0.0))
            if share_removed(advantage.gain) > SURFACE_EXPLAINS:
                return model, advantage
        return None, advantage

    def take_in_contacts(self) -> None:
        """For a model that has their surface."""
        self._contacts = contacts.events if (contacts := contacts_among(self.events)) else []
        self.skipped = [each for each in self.skipped if each not in map(Event.record, self._contacts)]

    def _surfaces(self, trials: Trials, model: Model, contacts: Contacts) -> Iterator[Model]:
        """A level plane, and then any. A sphere that stands in for a missing shape may move.

        A longer tool on a lower table fits as well unless it presses at very different angles, so at first the sphere
        moves only sideways, and by about the width of a finger.
        """
        for components, held in ((LEVEL_SURFACE, {"tip_held": downwards(contacts)}), (None, {})):
            placed = replace(model, scene=model.scene | level_scene(contacts.height) | held)
            sizes = replace(trials.whole.magnitudes, robot=placed.on(self.bench).robot)
            families = {"surface": FamilySettings(components=components), "tip": FamilySettings(when="useful")}
            added = select_parameters(families, sizes, "search")
            added = [replace(each, prior=self._finger()) if held and each.family == "tip" else each for each in added]
            yield trials.fit_part(placed.adding(added), added, _ITERATIONS)

    def _finger(self) -> float:
        """A prior's width (m), narrowed since a few contacts repeat one misfit over all their samples."""
        training = self.bench.training
        repeats = independent_errors(training) / error_patterns(training, self.bench.magnitudes.moves)
        return float(NEAR / 2 * robot_size(self.bench.robot) / np.sqrt(max(repeats, 1.0)))

    def _around(self, events: Sequence[Event]) -> list[Chunk]:
        parts: list[Chunk] = []
        for number, event in enumerate(sorted(events, key=lambda each: -each.severity)):
            if len(parts) < 2 or sum(each.duration for each in parts) < _CONTACT_SHARE * self.seconds:
                end = min(event.end + _LEAD, event.start + _LONGEST)
                part = event.experiment.chunk.between(event.start - _LEAD, end, f"contact.{number}")
                parts.append(replace(part, weight=part.weight * max(float(np.ptp(event.pressed)) / _LONGEST, 1.0)))
        return parts
