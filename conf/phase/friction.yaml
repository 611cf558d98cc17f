# @package phases.friction
parameters:
  friction: {scale: [0.1, 1.5]}
solver: {optimizer: cma_es, population: 16, max_iterations: 48, patience: 48, seed: 0}
