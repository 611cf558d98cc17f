# The user's files, which the docs take for granted.
root=$PWD
mkdir own && cd own
cp "$root/data/panda/panda.usda" arm.usda
sysid convert "$root/data/simulated/demo.mcap" loaded.csv --shift-commands 0.536
cp "$root/data/simulated/demo.mcap" log.mcap
head -n 400 loaded.csv > second_day.csv
demo="align=0.536 robot.controller.feedforward=gravity"

# README.md
sysid fit my_arm --robot arm.usda --train log.mcap $demo --identify friction,damping
sysid export -C my_arm --to mjcf --output arm_identified.xml

# docs/jobs.md
sysid fit weighed --robot arm.usda --train loaded.csv --recipe payload robot.controller.feedforward=gravity

# docs/teams.md
cd my_arm
sysid add --train ../second_day.csv
# Cut off from its sidecar, this log has its commands one row late. CHANGELOG.md gives the waiver as the upgrade step.
sysid run recordings.second_day.align=none 'waive=[command_not_logged]'
sysid history
sysid compare 1 2
sysid restore 1
sysid sweep 'phases.fit.parameters.friction.bounds=[0,1],[0,5]' phases.fit.solver.seed=0
