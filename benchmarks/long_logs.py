"""Time and memory of a 60-parameter fit of 12 joints at 200 Hz, as the log grows to 20 minutes."""

import sys

import numpy as np

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, fastest, in_new_process, peak_gigabytes, problem_from, robot_from

MINUTES = (2, 20)


def measure(minutes: float) -> None:
    truth = plain.legs_xml(4, friction=0.2, viscous=0.1, armature=0.02, gain=0.8).replace(
        'timestep="0.002"', 'timestep="0.0025"'
    )
    log = plain.noisy(plain.record(truth, *plain.multisine(60 * minutes, np.zeros(12), rate=200), delay=0.01))
    nominal = robot_from(plain.legs_xml(4).replace('timestep="0.002"', 'timestep="0.0025"'))
    problem = problem_from(
        dataset_from(nominal, log),
        {"friction": {}, "viscous": {}, "armature": {}, "gain": {}, "delay": {"shared": False}},
    )
    seconds, solution = fastest(problem.solve, 2)
    print(seconds, solution.evaluations, peak_gigabytes(), solution.cost)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(float(sys.argv[1]))
        sys.exit()
    times = []
    for minutes in MINUTES:
        seconds, rollouts, peak, cost = in_new_process("benchmarks.long_logs", minutes)
        times.append(seconds)
        rate = 1000 * seconds / rollouts / minutes
        print(
            f"{minutes} min: {seconds:.1f} s for {rollouts:.0f} rollouts, {rate:.1f} ms "
            f"for each minute rolled out; peak {peak:.2f} GB; cost {cost:.2f}"
        )
    print(f"{MINUTES[1] / MINUTES[0]:.0f}x the data takes {times[1] / times[0]:.1f}x the time")
