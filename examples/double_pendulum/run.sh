#!/usr/bin/env bash
# A real torque-driven double pendulum, from a URDF whose inertias are about the wrong point.
# github.com/dfki-ric-underactuated-lab/double_pendulum (DFKI Underactuated Robotics Lab; BSD-3).
# Usage: run.sh DATASETS WORKSPACE
set -euo pipefail
sysid fit "$2" --robot "$1/double_pendulum/acrobot.urdf" --mapping "$(dirname "$0")/mapping.yaml" \
  --train "$1"/double_pendulum/trajectory_0{1,3,5}.csv --recipe full_inertial_inair
sysid evaluate -C "$2" "$1/double_pendulum/trajectory_02.csv" --window 0.5 --correction
