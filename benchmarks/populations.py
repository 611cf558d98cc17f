"""How many rollouts CMA-ES takes to come within 10% of Levenberg-Marquardt's cost, on the Panda's 21 values."""

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, problem_from, robot_from

FAMILIES, SEEDS = "friction,viscous,armature", range(3)

if __name__ == "__main__":
    log = plain.noisy(plain.record(plain.panda_xml(plain.PANDA_TRUTH), *plain.multisine(24, plain.PANDA_HOME)))
    dataset = dataset_from(robot_from(plain.panda_xml(plain.PANDA_NOMINAL)), log)
    goal = 1.1 * problem_from(dataset, FAMILIES, optimizer="levenberg_marquardt").solve().cost
    for seed in SEEDS:
        trace = problem_from(dataset, FAMILIES, optimizer="cma_es", seed=seed, max_iterations=500).solve().trace
        print(next((row["evaluations"] for row in trace if row["best_cost"] <= goal), float("inf")))
