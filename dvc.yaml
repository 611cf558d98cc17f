# The pipeline. Edit conf/, not this file or params.yaml; then run `sysid run` or `dvc repro`.
# `plan` holds only names and paths, because DVC expands ${...} before `configure` has run.
stages:
  configure:
    desc: Compose conf/ into params.yaml, and fingerprint the code and the files that DVC cannot list.
    cmd: python stages/configure.py
    always_changed: true
    outs:
      - runs/inputs:
          cache: false

  source:
    desc: The first asset, a layer over the user's robot that changes no physics.
    cmd: python stages/source.py
    deps: [stages/source.py, runs/inputs/code/source.json, runs/inputs/robot.json]
    params: [robot.path, robot.prim, robot.variants]
    outs: [runs/source/asset]

  generate:
    foreach: ${plan.simulated}
    do:
      desc: Simulate a recording from hidden true values.
      cmd: python stages/generate.py ${key}
      deps: [stages/generate.py, runs/inputs/code/generate.json, runs/source/asset/robot.usda, "${item.scenario}"]
      params: [robot.controller, robot.base_rpy]
      outs: ["${item.path}"]

  ingest:
    foreach: ${plan.recordings}
    do:
      desc: Read a log into SI units.
      cmd: python stages/ingest.py ${key}
      deps:
        - stages/ingest.py
        - runs/inputs/code/ingest.json
        - runs/inputs/ingest/${key}.json
        - runs/source/asset/joints.json
        - ${item.path}
      params:
        - recordings.${key}.mapping
      outs:
        - runs/ingest/${key}

  align:
    foreach: ${plan.recordings}
    do:
      desc: Move the commands by a stated or estimated offset.
      cmd: python stages/align.py ${key}
      deps:
        - stages/align.py
        - runs/inputs/align/${key}.json
        - runs/ingest/${key}
      outs:
        - runs/align/${key}

  chunk:
    foreach: ${plan.recordings}
    do:
      desc: Check the log, and cut it into training and held-out chunks.
      cmd: python stages/chunk.py ${key}
      deps:
        - stages/chunk.py
        - runs/inputs/code/chunk.json
        - runs/inputs/chunk/${key}.json
        - runs/source/asset/joints.json
        - runs/align/${key}
      params:
        - recordings.${key}
      outs:
        - runs/chunk/${key}

  check:
    foreach: ${plan.phases}
    do:
      desc: Block what cannot run, and say what the data can determine.
      cmd: python stages/check.py ${key}
      deps:
        - stages/check.py
        - runs/inputs/code/check.json
        - runs/chunk
        - ${item.input}/robot.usda
        - ${item.input}/rejected.json
      params:
        - plan.order
        - robot.controller
        - robot.base_rpy
        - simulation
        - waive
        - phases.${key}.parameters
        - phases.${key}.refit
        - phases.${key}.retry
        - phases.${key}.residuals
      outs:
        - runs/${key}/check

  baseline:
    foreach: ${plan.phases}
    do:
      desc: Score the phase's input asset.
      cmd: python stages/baseline.py ${key}
      deps:
        - stages/baseline.py
        - runs/inputs/code/baseline.json
        - runs/chunk
        - ${item.input}/robot.usda
        - runs/${key}/check/passed.json
      params:
        - plan.order
        - robot.controller
        - robot.base_rpy
        - simulation
        - phases.${key}.residuals
      outs:
        - runs/${key}/baseline

  solve:
    foreach: ${plan.phases}
    do:
      desc: Fit the parameters to the training chunks.
      cmd: python stages/solve.py ${key}
      deps:
        - stages/solve.py
        - runs/inputs/code/solve.json
        - runs/chunk
        - ${item.input}/robot.usda
        - runs/${key}/check/parameters.json
        - runs/${key}/baseline
      params:
        - plan.order
        - robot.controller
        - robot.base_rpy
        - simulation
        - waive
        - phases.${key}.residuals
        - phases.${key}.solver
      outs:
        - runs/${key}/solve/solution.json
      plots:
        - runs/${key}/solve/trace.csv:
            x: iteration
            y: best_cost
            title: ${key}, training cost

  apply:
    foreach: ${plan.phases}
    do:
      desc: Write the candidate asset, with its provenance.
      cmd: python stages/apply.py ${key}
      deps:
        - stages/apply.py
        - runs/inputs/code/apply.json
        - runs/chunk
        - ${item.input}/robot.usda
        - runs/${key}/solve/solution.json
      params:
        - plan.order
        - phases.${key}.parameters
        - phases.${key}.refit
        - phases.${key}.retry
      outs:
        - runs/${key}/apply

  replay:
    foreach: ${plan.phases}
    do:
      desc: Score the candidate, read back from its file.
      cmd: python stages/replay.py ${key}
      deps:
        - stages/replay.py
        - runs/inputs/code/replay.json
        - runs/chunk
        - runs/${key}/apply/robot.usda
      params:
        - plan.order
        - robot.controller
        - robot.base_rpy
        - simulation
        - phases.${key}.residuals
      outs:
        - runs/${key}/replay

  gate:
    foreach: ${plan.phases}
    do:
      desc: Pass on the candidate if the held-out data accepts it, and the phase's input if not.
      cmd: python stages/gate.py ${key}
      deps:
        - stages/gate.py
        - runs/inputs/code/gate.json
        - ${item.input}/robot.usda
        - ${item.input}/verdict.json
        - ${item.input}/rejected.json
        - runs/${key}/check
        - runs/${key}/baseline
        - runs/${key}/solve/solution.json
        - runs/${key}/apply
        - runs/${key}/replay
      params:
        - waive
        - phases.${key}.gate
        - phases.${key}.required
      outs:
        - runs/${key}/gate/robot.usda
        - runs/${key}/gate/robot.provenance.json
        - runs/${key}/gate/verdict.json
        - runs/${key}/gate/rejected.json
      metrics:
        - runs/${key}/gate/metrics.json
      plots:
        - runs/${key}/gate/joints.csv:
            template: bar_horizontal
            x: position_rmse
            y: joint
            title: ${key}, held-out error before and after

  analyse:
    desc: Intervals, verdicts and advice for the whole campaign.
    cmd: python stages/analyse.py
    deps: [stages/analyse.py, runs/inputs/code/analyse.json, runs/chunk, "${plan.result}/robot.usda", "${plan.result}/verdict.json"]
    params: [plan.order, analysis]
    outs: [runs/analysis]

  report:
    desc: The summary and the report.
    cmd: python stages/report.py
    deps: [stages/report.py, runs/inputs/code/report.json, runs/chunk, "${plan.result}/verdict.json", runs/analysis]
    outs: [runs/summary.json, runs/report.html]
