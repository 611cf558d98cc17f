# @package _global_
# The demo: joint friction, then drive damping under a strict gate.
defaults:
  - /phase: [friction, damping]

campaign: [friction, damping]
