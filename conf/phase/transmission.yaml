# @package phases.transmission
refit: true
parameters:
  backlash: {}
  elasticity: {}
solver: {optimizer: auto, seed: 0}
gate: {cost_falls_percent: 5}
