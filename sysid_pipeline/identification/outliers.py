"""Decide, once for a phase, which stretches of every recording are left out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.fitting.bench import BRIEF_SECONDS, ReplayBench
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.identification.disturbances.events import (
    LENIENT,
    STRICT,
    Event,
    Threshold,
    find_events,
    find_suspects,
)
from sysid_pipeline.identification.disturbances.skipping import also_before, differ, disturbance_findings, within_cap
from sysid_pipeline.identification.disturbances.stumbles import find_stumbles, stumble_findings
from sysid_pipeline.identification.disturbances.surface import surface_findings
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.trials import Trials
from sysid_pipeline.support.findings import Finding

_ROUNDS, _ITERATIONS = 3, 8


class LeftOut(NamedTuple):
    """What is left out, and what the user is told."""

    training: list[Disturbance]
    held_out: list[Disturbance]
    findings: list[Finding]


def _events(bench: ReplayBench, model: Model, threshold: Threshold, *, training: bool = False) -> list[Event]:
    """`bench` has the model's controller and scene, and the model starts at its fitted values."""
    space = model.space(bench, bench.magnitudes)
    experiments = bench.training if training else bench.experiments()
    return find_events(experiments, bench.fast_engine(), space.dynamics(space.initial[None])[0], threshold)


def refit_without_pushes(bench: ReplayBench, model: Model, residuals: ResidualSettings, journal: Journal) -> Model:
    """A robust fit: the model, refitted without whatever looks like a push."""
    own, skipped = model.on(bench), list[Disturbance]()
    space = model.space(own, own.magnitudes)
    if not any(find_suspects(own.training, own.fast_engine(), space.dynamics(space.initial[None])[0], LENIENT)):
        return model
    # Squared errors bend a fit to hard pushes, until what is left of them does not look like a force.
    softened = residuals.model_copy(update={"loss": "cauchy"})
    model = Trials(bench.excerpts(BRIEF_SECONDS), bench, softened, journal).fit(model, _ITERATIONS).model
    for _ in range(_ROUNDS):
        # Doubtful ones too: only a fit that has not bent to them can show which are forces.
        events = [replace(each, doubtful=False) for each in _events(own, model, LENIENT, training=True)]
        suspected = [each.record() for each in within_cap(own, events, float("inf"))]
        if not differ(suspected, skipped):
            break
        skipped = suspected
        trials = Trials(bench.skipping(skipped).excerpts(BRIEF_SECONDS), bench, softened, journal)
        model = trials.fit(model, _ITERATIONS).model
    return model


def left_out_under(bench: ReplayBench, model: Model, *, searched: bool = False) -> LeftOut:
    """Under a model that was fitted robustly. `bench` holds the phase's input asset, with nothing found left out."""
    own = model.on(bench)
    found = left_out_of(bench, events := _events(own, model, STRICT))
    # A fit that has bent to a surface shows only the hardest contacts plainly.
    forces = any(each.is_a_force for each in events)
    contacts = [each for each in _events(own, model, LENIENT) if each.is_a_force] if forces else []
    space = model.space(own, own.magnitudes)
    stumbles = find_stumbles(own.experiments(), own.fast_engine(), space.dynamics(space.initial[None])[0])
    return LeftOut(
        found.training + [each for role, each in stumbles if role == "train"],
        found.held_out + [each for role, each in stumbles if role != "train"],
        [*found.findings, *surface_findings(contacts, searched), *stumble_findings([each for _, each in stumbles])],
    )


def left_out_of(bench: ReplayBench, events: Sequence[Event]) -> LeftOut:
    """`bench` holds the robot from before the fit, on the events' chunks."""
    events = also_before(bench, [each for each in events if not each.doubtful])
    chosen = within_cap(bench, events)
    skipped, kept = ([each.record() for each in events if (each in chosen) == side] for side in (True, False))
    training = [each.record() for each in chosen if each.experiment.chunk.role == "train"]
    findings = list(disturbance_findings(skipped, kept))
    return LeftOut(training, [each for each in skipped if each not in training], findings)
