"""What every engine offers, and the helpers that they share."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Literal, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np

from sysid_pipeline.engines.experiment import STENCIL, Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

# What acts on the commands or in the drive is done between their steps. Each simulator has its own friction.
EXTERNAL_SUPPORTS = ("sticking", "target_lag", "target_speed", "target_acceleration", "motor")

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Loss = Literal["squared", "soft_l1", "cauchy"]


class Motion(NamedTuple):
    """A slab of a rollout at the chunk's sample times. A candidate that diverged holds NaN or huge values."""

    samples: slice
    values: Floats  # (B, S, C, n): true position, velocity and, if the experiment asks for it, effort
    tangents: Floats | None = None  # the same shape: each candidate's derivative along its own direction


class Engine(Protocol):
    """A simulator that replays an experiment for a batch of candidates."""

    name: str
    fast: bool  # thousands of rollouts are affordable
    difference_step: float  # the smallest step, as a share of a parameter's range, that round-off does not spoil

    def refusal(self, experiment: Experiment) -> str | None:
        """What this engine cannot simulate in the experiment, if anything."""

    def rollout(self, experiment: Experiment, candidates: Dynamics) -> Iterator[Motion]:
        """The slabs of `experiment.slabs()`, in order."""


@runtime_checkable
class Differentiable(Protocol):
    """An engine that has exact derivatives."""

    def differentiate(self, experiment: Experiment, below: Dynamics, above: Dynamics) -> Iterator[Motion]:
        """Roll out midway between two nearby batches, with exact tangents along half their difference."""


class Target(NamedTuple):
    """A cost: the sum of the losses of weights (scale * rollout + offset - measured)."""

    measured: Floats  # (S, C, n)
    weights: Floats  # (S, C, n)
    scale: Floats  # (B, C, n)
    offset: Floats  # (B, C, n)
    loss: Loss
    loss_scale: float


@runtime_checkable
class Reducing(Protocol):
    """An engine that sums a cost where it simulates, since fetching the motion would take longer."""

    def costs(self, experiment: Experiment, candidates: Dynamics, target: Target) -> Floats:
        """(B,), NaN for a candidate that diverged."""


def thread_count() -> int:
    """All the cores that this process may use, unless SYSID_THREADS says fewer or more."""
    chosen = os.environ.get("SYSID_THREADS", "")
    if chosen.isdigit() and int(chosen):
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def sampled(experiment: Experiment, records: Floats) -> Iterator[Motion]:
    """Slabs for an engine that records every step, as (B, steps, C, n)."""
    for slab in experiment.slabs():
        first = experiment.sample_steps[slab.samples]
        weights = experiment.sample_weights[slab.samples][:, [0, 0, 1][: records.shape[2]]]
        with np.errstate(invalid="ignore", over="ignore"):
            values = sum(records[:, first + lag] * weights[:, :, lag, None] for lag in range(STENCIL))
        yield Motion(slab.samples, np.asarray(values))


def whole_rollout(engine: Engine, experiment: Experiment, dynamics: Dynamics) -> Floats:
    """(S, C, n) for one set of values, with position as the encoder reads it."""
    values = np.concatenate([motion.values[0] for motion in engine.rollout(experiment, dynamics.batch())])
    values[:, 0] += dynamics.encoder_bias[experiment.joints.simulated]
    return values


@cache
def _pool(level: str, threads: int, process: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(threads)


def in_threads(work: Callable[[Item], Answer], items: Sequence[Item], level: str = "chunks") -> list[Answer]:
    """`work` on each item, in order. Work that waits on other work must be at another `level`."""
    if min(len(items), thread_count()) < 2:
        return list(map(work, items))
    pool = _pool(level, thread_count(), os.getpid())
    return [each.result() for each in [pool.submit(copy_context().run, work, item) for item in items]]
