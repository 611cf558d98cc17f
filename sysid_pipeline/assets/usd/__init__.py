"""USD stages: reading a robot, and writing the result as a layer over it."""
