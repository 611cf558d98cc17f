#!/usr/bin/env bash
# A real WidowX 200 from a ROS 1 bag, with no mapping. Only the waist is commanded, and the URDF states no gains.
# github.com/Interbotix/interbotix_ros_manipulators (Trossen Robotics; BSD-3), with the URDF expanded from its xacro.
# Usage: run.sh DATASETS WORKSPACE
set -euo pipefail
sysid fit "$2" --robot "$1/widowx/wx200.urdf" --train "$1/widowx/waist_diagnostics.bag"
