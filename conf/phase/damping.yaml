# @package phases.damping
parameters:
  damping: {scale: [0.5, 1.5]}
solver: {optimizer: cma_es, population: 16, max_iterations: 48, patience: 48, seed: 0}
gate:
  cost_falls_percent: 0
  improve_percent: {effort: 10}
  worsen_percent: {position: 2.5, velocity: 2.5}
  no_bound_hits: true
