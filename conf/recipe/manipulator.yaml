# @package _global_
# Drive and rigid-body terms of an arm, together.
defaults:
  - /phase: [manipulator]

campaign: [manipulator]
