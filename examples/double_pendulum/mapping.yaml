# The logs hold raw and filtered copies of the motion. These are the raw ones.
position: [pos_meas1, pos_meas2]
velocity: [vel_meas1, vel_meas2]
effort: [tau_meas1, tau_meas2]
effort_command: [tau_con1, tau_con2]
joints: [Joint1, Joint2]
