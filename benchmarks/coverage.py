"""How often the 95% intervals hold the true value, over seeded Panda fits."""

import numpy as np

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, posterior_at, problem_from, robot_from, searched
from sysid_pipeline.estimation.identifiability import assess
from sysid_pipeline.estimation.settings import ResidualSettings, SolverSettings

FITS = {0.0: 20, 0.85: 8}  # by the autocorrelation of the noise


def coverage(fits: int, autocorrelation: float, seconds: float = 24.0, search: bool = False) -> float:
    """Each fit has its own motion and its own noise. With `search`, the default recipe chooses its model."""
    robot = robot_from(plain.panda_xml(plain.PANDA_NOMINAL))
    truth = np.concatenate(list(plain.PANDA_TRUTH.values()))
    held = []
    for seed in range(fits):
        clean = plain.record(plain.panda_xml(plain.PANDA_TRUTH), *plain.multisine(seconds, plain.PANDA_HOME, seed))
        dataset = dataset_from(robot, plain.noisy(clean, seed, autocorrelation))
        problem = problem_from(dataset, "friction,viscous,armature", optimizer="levenberg_marquardt")
        names = problem.names
        if search:
            choice = searched(dataset, problem.space.parameters)
            problem = choice.model.problem(dataset, ResidualSettings(), SolverSettings())
            if problem.names != names:
                raise AssertionError(f"the search changed the model of clean log {seed}: {choice.path}")
        entries = assess(posterior_at(dataset, problem, problem.solve().values))["parameters"].values()
        held += [entry["low"] <= value <= entry["high"] for entry, value in zip(entries, truth)]
    return float(np.mean(held))


if __name__ == "__main__":
    for autocorrelation, fits in FITS.items():
        print(
            f"autocorrelation {autocorrelation}: "
            f"{coverage(fits, autocorrelation, search=True):.1%} of {21 * fits} intervals hold the true value"
        )
