"""Everything between a command and a joint's torque, one effect a file. `effect` says how to write one."""
