#!/usr/bin/env bash
# The same logs with the default recipe, from the published MJCF with its friction, damping and armature removed.
# Usage: from_zero.sh DATASETS WORKSPACE
set -euo pipefail
mkdir -p "$2/data"
sed -E 's/ (damping|armature|frictionloss)="[^"]*"//g' "$1/go2/go2.xml" > "$2/data/go2.xml"
sysid fit "$2" --robot "$2/data/go2.xml" --train "$1/go2/iit_2026-04.npz"
sysid evaluate -C "$2" "$1/go2/xing_traj_8.npz"
