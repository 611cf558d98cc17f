"""The fast engine: the MuJoCo engine's step for fixed-base trees, with one candidate in each SIMD lane.

Read `rigid_tree`, `actuator`, `constraints` and `kernel` for the dynamics; `lanes` and `spatial` for their
arithmetic; `layout`, `packing`, `softness`, `compiler` and `engine` for how Python reaches them.
"""
