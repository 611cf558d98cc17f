# @package phases.gears
refit: true
parameters:
  load_friction: {when: useful}
  stiction: {}
solver: {optimizer: auto, seed: 0}
gate: {cost_falls_percent: 2}
