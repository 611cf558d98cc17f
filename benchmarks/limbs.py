"""The time for one Jacobian as a robot gains limbs, each of three joints with three values."""

import numpy as np

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, fastest, problem_from, robot_from

LIMBS = (1, 2, 4, 8, 16)


def seconds(limbs: int) -> float:
    xml = plain.legs_xml(limbs, friction=0.2, viscous=0.1, armature=0.02)
    log = plain.noisy(plain.record(xml, *plain.multisine(24, np.zeros(3 * limbs))))
    problem = problem_from(dataset_from(robot_from(xml), log), "friction,viscous,armature")
    return fastest(lambda: problem.normal_equations(problem.initial), 9)[0]


if __name__ == "__main__":
    times = [seconds(limbs) for limbs in LIMBS]
    for limbs, each in zip(LIMBS, times):
        print(f"{limbs} limbs: {1000 * each:.1f} ms, {each / times[0]:.1f}x one limb")
