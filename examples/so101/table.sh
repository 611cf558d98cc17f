#!/usr/bin/env bash
# A real SO-101 arm that presses on its table in three of seven logs. The table is found and fitted with the rest.
# Logs: github.com/isaac-sim2real/sage. Model: github.com/TheRobotStudio/SO-ARM100 (both Apache-2.0).
# Usage: table.sh DATASETS WORKSPACE
set -euo pipefail
sysid fit "$2" --robot "$1/so101/so101_new_calib.xml" --mapping "$(dirname "$0")/mapping.yaml" \
  --train "$1"/so101/{chirp_sweep,prbs_excitation,step_response,friction_gravity} \
  "$1"/so101/{diagonal_sweep,hold_under_gravity,hover_positions}
sysid evaluate -C "$2" "$1/so101/random_waypoints"
sysid evaluate -C "$2" "$1/so101/figure_eight"
