# docs/tutorial.md
sysid run
sysid inspect data/panda/panda_friction.usda
sysid inspect data/simulated/demo.mcap --preview runs/preview.png
sysid run phases.damping.refit=true phases.damping.solver.optimizer=auto
sysid compare 1 2
sysid run --save phases.damping.refit=true phases.damping.solver.optimizer=auto
dvc repro
dvc metrics show
sysid evaluate data/simulated/demo.mcap
sysid audit runs/damping/gate/robot.usda
sysid export --to mjcf --output runs/panda.xml
sysid export --to ranges --output runs/ranges.yaml
sysid excite --parameters friction --rounds 10
