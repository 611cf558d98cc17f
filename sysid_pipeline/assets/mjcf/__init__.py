"""MJCF, read from the model that MuJoCo compiles."""
