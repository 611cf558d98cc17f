"""The parts of the training data on which models are fitted and compared: without pushes, and with any contacts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.linear_model import log_ratio
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.outliers.events import LENIENT, WHOLLY_EXPLAINED, Event, find_events
from sysid_pipeline.estimation.outliers.skipping import differ, within_cap
from sysid_pipeline.estimation.outliers.stumbles import find_stumbles
from sysid_pipeline.estimation.outliers.surface import Contacts, contacts_among, downwards, level_scene
from sysid_pipeline.estimation.settings import FamilySettings, ResidualSettings
from sysid_pipeline.estimation.terms.selection import select_parameters
from sysid_pipeline.estimation.trials import Fit, Trials
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.rigid_body import robot_size
from sysid_pipeline.model.scene import LEVEL_SURFACE
from sysid_pipeline.model.touchers import NEAR

_CONTACT_SHARE = 0.25  # of the excerpts, at most
_LEAD, _LONGEST = 0.7, 4.0  # s, of an excerpt around a contact
_FORECAST_SECONDS = 25.0  # a judgement: about as long as a short log, on which a whole search runs
_ITERATIONS = 10
_ROUNDS = 3
# The gain that a surface must have around the contacts: half their squared error. Pushes that resemble them leave more.
_SURFACE_EXPLAINS = np.log(2.0)


class Excerpts:
    """Of a dataset that has only training chunks. `trials` fits on them."""

    def __init__(self, dataset: Dataset, residuals: ResidualSettings, journal: Journal) -> None:
        self.dataset = dataset
        self.seconds = dataset.affordable_seconds
        self.events: list[Event] = []
        self.skipped: list[Disturbance] = []
        self.proven = False  # that the contacts are real, however many or doubtful they are
        self._contacts: list[Event] = []
        self._datasets: dict[str, Dataset] = {}
        self.trials = Trials(self._chosen(self.seconds), dataset, residuals, journal, self._for_forecasts())

    def _for_forecasts(self) -> Dataset | None:
        """Misfit says no more for being repeated, so a part of long excerpts will do to rank the candidates."""
        seconds = min(self.seconds, sum(chunk.duration for chunk in self.dataset.chunks))
        return (
            self._chosen(_FORECAST_SECONDS) if seconds > 2 * _FORECAST_SECONDS and not self.dataset.by_torque else None
        )

    def _chosen(self, seconds: float) -> Dataset:
        """Contacts are few, and would mostly be missed, so each has an excerpt of its own, at its true weight."""
        around = self._around(self._contacts)
        calm = self.dataset.skipping([*self.skipped, *(event.record() for event in self._contacts)])
        calm = calm.excerpts(max(seconds - sum(chunk.duration for chunk in around), seconds / 2), abrupt=True)
        share = min(seconds / sum(chunk.duration for chunk in self.dataset.chunks), 1.0)
        weighted = [replace(chunk, weight=share * chunk.weight) for chunk in around]
        return replace(calm, chunks=[*calm.chunks, *weighted]) if weighted else calm

    def _choose_again(self, model: Model) -> None:
        if model.scene:
            self.seconds = model.on(self.dataset).affordable_seconds
        self.trials = self.trials.on(self._chosen(self.seconds), self._for_forecasts())

    def leave_out(self, stretches: list[Disturbance], model: Model) -> None:
        """These stretches, in place of any that were left out before."""
        if stretches != self.skipped:
            self.skipped = stretches
            self._choose_again(model)

    def undisturbed(self, model: Model) -> Model:
        """A fitted model, refitted without any outside force that it shows. Any family would bend to one."""
        for _ in range(_ROUNDS if self.trials.residuals.skip_disturbances else 0):
            found = self._outside_forces(model)
            if not differ(found, self.skipped):
                break
            self.leave_out(found, model)
            model = self.trials.fit(model).model
        return model

    def _outside_forces(self, model: Model) -> list[Disturbance]:
        """Whatever is left out here cannot show a missing effect, so it must be plainly a force or a contact."""
        dataset = self._datasets.setdefault(model.setting, model.on(self.dataset))
        replayed = dataset.training, dataset.fast_engine(), model.dynamics(dataset, self.dataset.magnitudes)
        self.events = find_events(*replayed, LENIENT)
        contacts = None if dataset.robot.touching else contacts_among(self.events)
        at_one_height = contacts.events if contacts else []
        plain = [event for event in self.events if event.push.share > WHOLLY_EXPLAINED or event in at_one_height]
        chosen = {*within_cap(dataset, plain, float("inf")), *(at_one_height if self.proven else ())}
        return [event.record() for event in plain if event in chosen] + [found for _, found in find_stumbles(*replayed)]

    def keeps_contacts(self) -> bool:
        """Whether the last look found contacts, and could leave none of them out."""
        contacts = contacts_among(self.events)
        return contacts is not None and not any(event.record() in self.skipped for event in contacts.events)

    def try_surface(self, fit: Fit) -> tuple[Model | None, float] | None:
        """If there is cause to: the model with a surface, if that explains the contacts, and its gain around them."""
        contacts = contacts_among(self.events)
        if fit.problem.space.robot.touching or contacts is None:
            return None
        trials = self.trials.on(replace(self.dataset, chunks=self._around(contacts.events)))
        without = trials.as_it_is(fit.model)
        layout = trials.layout(without)
        errors = layout.errors(without.residuals)
        trials.weigh_by(without)
        for model in self._surfaces(trials, fit.model, contacts):
            gain = log_ratio(errors.mean_square, layout.sums(trials.as_it_is(model).residuals ** 2), errors.counts)
            if gain > _SURFACE_EXPLAINS:
                return model, gain
        return None, gain

    def take_in_contacts(self, model: Model) -> None:
        """For a model that has their surface."""
        contacts = contacts_among(self.events)
        self._contacts = contacts.events if contacts else []
        self.skipped = [stretch for stretch in self.skipped if stretch not in map(Event.record, self._contacts)]
        self._choose_again(model)

    def _surfaces(self, trials: Trials, model: Model, contacts: Contacts) -> Iterator[Model]:
        """A level plane, and then any. A sphere that stands in for a missing shape may move.

        A longer tool on a lower table fits as well unless it presses at very different angles, so at first the sphere
        moves only sideways, and by about the width of a finger.
        """
        finger = NEAR / 2 * robot_size(self.dataset.robot)
        for components, held in ((LEVEL_SURFACE, {"tip_held": downwards(contacts)}), (None, {})):
            placed = replace(model, scene=model.scene | level_scene(contacts.height) | held)
            sizes = replace(trials.whole.magnitudes, robot=placed.on(self.dataset).robot)
            tip = FamilySettings(when="useful", prior=finger if held else "auto")
            added = select_parameters({"surface": FamilySettings(components=components), "tip": tip}, sizes, "search")
            yield trials.fit_part(placed.adding(added), added, _ITERATIONS)

    def _around(self, events: Sequence[Event]) -> list[Chunk]:
        parts: list[Chunk] = []
        for number, event in enumerate(sorted(events, key=lambda event: -event.severity)):
            if len(parts) < 2 or sum(part.duration for part in parts) < _CONTACT_SHARE * self.seconds:
                end = min(event.end + _LEAD, event.start + _LONGEST)
                part = event.experiment.chunk.between(event.start - _LEAD, end, f"contact.{number}")
                parts.append(replace(part, weight=part.weight * max(float(np.ptp(event.pressed)) / _LONGEST, 1.0)))
        return parts
