# @package _global_
# The mass, centre and inertia of an added load, with whatever joint terms the log needs.
defaults:
  - /phase: [payload]

campaign: [payload]
