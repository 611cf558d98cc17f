# @package _global_
# Friction and drive gains of a robot that touches nothing.
defaults:
  - /phase: [drive_calibration]

campaign: [drive_calibration]
