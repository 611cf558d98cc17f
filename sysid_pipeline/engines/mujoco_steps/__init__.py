"""A compiled loop around MuJoCo's own `mj_step`, so that the actuator's effects cost no Python call for each step."""
