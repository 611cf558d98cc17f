"""Find where an outside force acts on the robot, and whether a surface explains it."""
