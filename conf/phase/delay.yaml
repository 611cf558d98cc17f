# @package phases.delay
refit: true
parameters:
  delay: {}
solver: {optimizer: auto, seed: 0}
gate: {cost_falls_percent: 2}
