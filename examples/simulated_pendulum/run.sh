#!/usr/bin/env bash
# Known-truth recovery on a double pendulum. All data here is simulated, and nothing needs downloading.
# Usage: run.sh WORKSPACE
set -euo pipefail
here="$(dirname "$0")"
sysid init "$1" --robot "$here/pendulum.xml" --train "$here/motion.csv" --identify friction,stiffness,damping,mass
sysid simsim -C "$1"
