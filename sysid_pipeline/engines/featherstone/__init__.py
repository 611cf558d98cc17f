"""The fast engine: MuJoCo's step for trees and spheres on a plane, with one candidate in each SIMD lane.

Read `rigid_tree`, `constraints`, `contacts` and `kernel` for the dynamics; `spatial` for their arithmetic; `layout`,
`packing` and `engine` for how Python reaches them.
"""
