# @package _global_
# Link inertials and joint terms of a robot that touches nothing.
defaults:
  - /phase: [inertial]

campaign: [inertial]
