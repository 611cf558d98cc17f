#!/usr/bin/env bash
# From a simulated Go2's walking log, with a hidden load, gain, delay and friction, to a rehearsed export.
# Usage: walking.sh DATASETS WORKSPACE. DATASETS has go2/go2.xml and policies/go2. It needs onnxruntime.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
mkdir -p "$2/data"
mass="$(PYTHONPATH="$here/../.." python -c 'import pathlib, sys; from benchmarks.walking import simulated_walk
print(round(simulated_walk(pathlib.Path(sys.argv[1]), "go2", 0, pathlib.Path(sys.argv[2]))[1], 2))' "$1" "$2/data/walk.npz")"
sysid fit "$2" "robot.total_mass=$mass" --robot "$1/go2/go2.xml" --train "$2/data/walk.npz"
POLICY_DIR="$1/policies/go2" sysid rehearse -C "$2" --policy "$here/policy.py"
sysid export -C "$2" --to mjcf --output "$2/go2_fitted.xml"
