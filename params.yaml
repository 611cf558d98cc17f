# Composed from conf/ by `sysid run` or `dvc repro`. Edit conf/, not this file.
format: 1
composed:
  conf: 76263b0beb1b4d1216b7958e6a7b33ffdea551c52ab04a98ebcc205893063f3f
  overrides: []
  settings: 7e7b3de1336d340a
plan:
  recordings:
    demo: {path: data/simulated/demo.mcap}
  order: [demo]
  simulated:
    demo: {path: data/simulated/demo.mcap, scenario: data/panda/scenario.yaml}
  phases:
    friction: {input: runs/source/asset}
    damping: {input: runs/friction/gate}
  result: runs/damping/gate
robot:
  prim: null
  variants: {}
  path: data/panda/panda_friction.usda
  base_rpy: [0.0, 0.0, 0.0]
  base: auto
  total_mass: null
  spheres: []
  controller:
    feedforward: gravity
    clamp: auto
    commands: auto
    stall_effort: null
    no_load_speed: null
    explicit: []
    passive: null
    hold: {}
    encoder: auto
    target_release: auto
  uncertainty: {mass: 0.1, com: 0.005, gain: 0.12, friction: 1.0, viscous: 1.0, armature: 1.0, damping: 1.0, delay: 0.01,
    clock: 0.02, period: 0.004, step: 0.35, velocity_lag: 0.003, effort_lag: 0.003, laws: 0.0, logging: 0.25}
  bam: null
recordings:
  demo:
    start: null
    end: null
    role: train
    weight: 1.0
    excitation: unspecified
    holdout: 0.0
    chunks:
    - {start: 1.5, end: 21.5, name: train, role: train, weight: 1.0, excitation: multisine, stiffness: null, damping: null}
    - {start: 21.5, end: 33.5, name: validation, role: validation, weight: 1.0, excitation: other_multisine, stiffness: null,
      damping: null}
    manifest: null
    clock: start
    exclude: []
    base: null
    path: data/simulated/demo.mcap
    mapping: data/panda/topic_map.yaml
    align: null
    unit: null
    simulate: data/panda/scenario.yaml
campaign: [friction, damping]
phases:
  friction:
    parameters:
      friction:
        scale: [0.1, 1.5]
    refit: false
    retry: []
    required: false
    residuals:
      weights: {}
      loss: squared
      loss_scale: 3.0
      settle: 0.2
      skip_disturbances: true
      base: any
    solver:
      optimizer: cma_es
      search: false
      search_without: []
      seed: 0
      max_iterations: 48
      max_evaluations: null
      population: 16
      tolerance: 0.0001
      patience: 48
      step: null
      restarts: 3
    gate:
      cost_falls_percent: 0.0
      improve_percent: {}
      worsen_percent: {position: 2.0}
      joint_worsen_percent: null
      no_bound_hits: false
      no_regression: false
      parity: null
  damping:
    parameters:
      damping:
        scale: [0.5, 1.5]
    refit: false
    retry: []
    required: false
    residuals:
      weights: {}
      loss: squared
      loss_scale: 3.0
      settle: 0.2
      skip_disturbances: true
      base: any
    solver:
      optimizer: cma_es
      search: false
      search_without: []
      seed: 0
      max_iterations: 48
      max_evaluations: null
      population: 16
      tolerance: 0.0001
      patience: 48
      step: null
      restarts: 3
    gate:
      cost_falls_percent: 0.0
      improve_percent: {effort: 10.0}
      worsen_percent: {position: 2.5, velocity: 2.5}
      joint_worsen_percent: null
      no_bound_hits: true
      no_regression: false
      parity: null
align: auto
simulation: {engine: auto, friction: auto, timestep: auto, window: auto}
waive: []
analysis: {enabled: true, refit_iterations: 0}
parity:
  engines: [newton]
  difference: 0.005
  error_percent: 25.0
  error_slack: 0.001
simsim:
  truth: {}
  noise: {position: 0.0001, velocity: 0.005, effort: 0.02}
  tolerance: {}
  timestep: null
  seed: 0
