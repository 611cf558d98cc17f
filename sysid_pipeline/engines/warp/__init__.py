"""MuJoCo Warp: one world for each candidate, on a GPU if there is one."""
