#!/usr/bin/env bash
# A real SO-101 arm, whose model states a servo gain about 50 times too stiff.
# Logs: github.com/isaac-sim2real/sage. Model: github.com/TheRobotStudio/SO-ARM100, as USD in
# github.com/johnnynunez-nv/newton-assets (all Apache-2.0).
# Usage: run.sh DATASETS WORKSPACE
set -euo pipefail
sysid fit "$2" --robot "$1/usd/so101/so101.usda" --mapping "$(dirname "$0")/mapping.yaml" \
  --train "$1"/so101/{chirp_sweep,prbs_excitation,step_response,friction_gravity}
sysid evaluate -C "$2" "$1/so101/random_waypoints"
sysid evaluate -C "$2" "$1/so101/figure_eight"
