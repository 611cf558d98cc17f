# @package phases.masses
refit: true
parameters:
  mass: {when: effort_known}  # without effort, masses trade off against gains
  com: {when: effort_known}
solver: {optimizer: auto, seed: 0}
gate: {cost_falls_percent: 5}
