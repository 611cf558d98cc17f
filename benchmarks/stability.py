"""Whether the search chooses the same model when nothing that matters has changed.

Usage: python -m benchmarks.stability DATASETS [ROBOT...]. Under `benchmarks.rollouts.AVX2`'s variables, it shows
whether the processor matters.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.harness import searched, without_dvc
from benchmarks.real_robots import campaigns
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.cli.main import main
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.search import candidates
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.chunk import Chunk


def chosen(dataset: Dataset, first: Sequence[Parameter]) -> list[str]:
    """The changes that the search keeps."""
    path = searched(dataset, first).path
    return sorted(step["change"] for step in path if step["outcome"] == "kept")


def _in_four_files(chunk: Chunk) -> Iterator[Chunk]:
    ends = np.linspace(chunk.time[0], chunk.time[-1], 5)
    for number in range(4):
        part = chunk.between(ends[number], ends[number + 1], chunk.name)
        yield replace(part, data=replace(part.data, name=f"{chunk.data.name}_{number}"))


def choices(dataset: Dataset, first: Sequence[Parameter]) -> Iterator[tuple[str, list[str]]]:
    """What is chosen after each change that should not matter."""
    dynamics = dataset.asset.dynamics
    yield "nudged by 1e-10", chosen(dataset.with_dynamics(replace(dynamics, mass=dynamics.mass * (1 + 1e-10))), first)
    parts = [part for chunk in dataset.chunks if chunk.role == "train" for part in _in_four_files(chunk)]
    yield "cut into four", chosen(replace(dataset, chunks=parts), first)
    usual = candidates.all_candidates()
    shuffled = [usual[index] for index in np.random.default_rng(0).permutation(len(usual))]
    with mock.patch.object(candidates, "all_candidates", return_value=shuffled):
        yield "candidates shuffled", chosen(dataset, first)


if __name__ == "__main__":
    for name in sys.argv[2:] or ("go2-xing", "so101"):
        with tempfile.TemporaryDirectory() as folder, without_dvc():
            main(["init", folder, *map(str, campaigns(Path(sys.argv[1]))[name][0])])
            main(["run", "-C", folder, "--until", "check"])
            files = WorkspaceFiles(folder)
            prepared = files.fitting_dataset("joints"), files.opened("joints")
            print(name, "as it is:", *chosen(*prepared), flush=True)
            for change, kept in choices(*prepared):
                print(name, f"{change}:", *kept, flush=True)
