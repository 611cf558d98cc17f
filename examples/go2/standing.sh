#!/usr/bin/env bash
# A simulated Go2 that stands, squats and sways with 3 kg on its trunk. The load is found from commands and motion.
# Model: github.com/RX-00/sim2real-robot-identification (DLS Lab, IIT, and Roy Xing; BSD-3).
# Usage: standing.sh DATASETS WORKSPACE [base_pose|base_orientation]
set -euo pipefail
log="$(mktemp -d)/simulated_standing.csv"
python "$(dirname "$0")/simulate_standing.py" "$1/go2/go2.xml" "$log" "${3:-base_orientation}"
sysid fit "$2" --robot "$1/go2/go2.xml" --train "$log" --copy --recipe payload robot.base=free
rm -r "$(dirname "$log")"
