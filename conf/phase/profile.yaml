# @package phases.profile
refit: true
parameters:
  target_acceleration: {when: useful}
solver: {optimizer: auto, seed: 0}
gate: {cost_falls_percent: 2}
