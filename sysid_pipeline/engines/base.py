"""What every engine offers, and the helpers that they share."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Literal, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np

from sysid_pipeline.engines.experiment import STENCIL, Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

# What acts on the commands or in the drive is done between their steps. Each simulator has its own friction.
EXTERNAL_SUPPORTS = ("sticking", "target_lag", "target_speed", "target_acceleration", "motor")

_ENOUGH = 4  # items for each thread, with which unequal ones leave a core idle only briefly
_depth = ContextVar[int | None]("depth", default=0)  # of `in_threads`; None where all cores are busy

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


def samples_from(experiment: Experiment, records: Floats, samples: slice, first_step: int = 0) -> Motion:
    """For an engine that records every step from `first_step` on, as (B, steps, C, n)."""
    first = experiment.sample_steps[samples] - first_step
    weights = experiment.sample_weights[samples][:, [0, 0, 1][: records.shape[2]]]
    with np.errstate(invalid="ignore", over="ignore"):
        values = sum(records[:, first + lag] * weights[:, :, lag, None] for lag in range(STENCIL))
    return Motion(samples, np.asarray(values))


def whole_rollout(engine: Engine, experiment: Experiment, dynamics: Dynamics) -> Floats:
    """(S, C, n) for one set of values, with position as the encoder reads it."""
    values = np.concatenate([motion.values[0] for motion in engine.rollout(experiment, dynamics.batch())])
    values[:, 0] += dynamics.encoder_bias[experiment.joints.simulated]
    return values


@cache
def _pool(depth: int, threads: int, process: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(threads)


def in_threads(work: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    """`work` on each item, in order.

    Work may call this in turn. That gets further threads only if the outer items are too few to keep all cores busy.
    """
    depth, threads = _depth.get(), thread_count()
    if depth is None or min(len(items), threads) < 2:
        return list(map(work, items))

    def nested(item: Item) -> Answer:
        _depth.set(None if len(items) >= _ENOUGH * threads else depth + 1)
        return work(item)

    # Work that waits on other work must not share its pool.
    pool = _pool(depth, threads, os.getpid())
    futures = [pool.submit(copy_context().run, nested, item) for item in items]
    try:
        return [each.result() for each in futures]
    finally:
        for each in futures:
            each.cancel()
