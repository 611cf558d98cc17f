#!/usr/bin/env bash
# A real Unitree Go2 with its legs in the air: fitted on one lab's log, tried on another's with other gains.
# Logs: github.com/RX-00/sim2real-robot-identification (DLS Lab, IIT, and Roy Xing; BSD-3), saved from .pt as .npz.
# USD: github.com/johnnynunez-nv/newton-assets.
# Usage: run.sh DATASETS WORKSPACE
set -euo pipefail
sysid fit "$2" --robot "$1/usd/go2/go2.usda" --train "$1/go2/iit_2026-04.npz" \
  --identify friction,viscous,armature,gain,delay
sysid evaluate -C "$2" "$1/go2/xing_traj_8.npz"
