#!/usr/bin/env bash
# A real Dynamixel XL330 swinging a weight, from BAM's logs with no mapping. One setting of its gain is never fitted.
# github.com/Rhoban/bam (Rhoban; Apache-2.0). bench.xml is a pendulum of the logs' mass and length.
# Usage: run.sh DATASETS WORKSPACE
set -euo pipefail
sysid fit "$2" --robot "$1/xl330/bench.xml" --train "$1"/xl330/kp{100,800}_*.json --test "$1"/xl330/kp400_*.json \
  --recipe hobby_servo
sysid export -C "$2" --to bam --output "$2/xl330.json"
