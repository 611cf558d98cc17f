# @package _global_
# A position servo with a high gear ratio: its drive and friction, then its firmware's profile, then its gears.
defaults:
  - /phase: [servo, profile, gears]

campaign: [servo, profile, gears]

simulation:
  friction: sticking
